//! What flashing needs from a firmware's ELF file.

use std::path::{Path, PathBuf};

use object::elf::{PT_LOAD, SHF_ALLOC};
use object::read::elf::{ElfFile32, ProgramHeader, SectionHeader};
use object::{Endianness, Object, ObjectSection, ObjectSymbol};
use puce_base::{Context, Error, Result, files};
use puce_update::Config;

/// A firmware that takes scripts.
#[cfg_attr(not(feature = "probe"), expect(dead_code, reason = "most of it is for a probe"))]
pub struct Elf {
    /// Where it came from.
    pub path: PathBuf,
    /// The whole file.
    pub bytes: Vec<u8>,
    /// What it puts in flash: addresses and their bytes.
    pub contents: Vec<(u64, Vec<u8>)>,
    /// Its slots, RAM and key.
    pub config: Config,
    /// The address of their record.
    pub record: u64,
    /// The address of its RTT control block.
    pub rtt: Option<u64>,
    /// The checksum of its machine code, as it reports over a serial line.
    pub build: Option<u32>,
}

impl Elf {
    /// Reads a firmware, which must have published its [`Config`].
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let bytes = files::read(path)?;
        let file = ElfFile32::<Endianness>::parse(&*bytes)
            .context(format_args!("{name} is not the ELF file of a 32-bit firmware"))?;
        let address = |symbol| file.symbol_by_name(symbol).map(|symbol| symbol.address());
        let bytes_at = |start, length| {
            file.sections().filter(is_loaded).find_map(|s| s.data_range(start, length).ok()?)
        };
        let (record, config) = address(Config::SYMBOL)
            .and_then(|at| {
                Some((at, Config::from_record(bytes_at(at, Config::RECORD_SIZE as u64)?)?))
            })
            .ok_or_else(|| {
                Error::refused(format_args!("{name} does not say where its script slots are"))
                    .with_remedy("add `puce_update::publish!(CONFIG)` to it: see docs/updates.md")
            })?;
        let build = address("__stext").zip(address("__etext")).and_then(|(start, end)| {
            bytes_at(start, end.checked_sub(start)?).map(puce_update::checksum)
        });
        let (contents, rtt) = (contents(&file), address("_SEGGER_RTT"));
        Ok(Self { path: path.into(), bytes, contents, config, record, rtt, build })
    }
}

fn is_loaded(section: &object::read::elf::ElfSection32<'_, '_>) -> bool {
    let flags = section.elf_section_header().sh_flags(section.elf_file().endian());
    flags & SHF_ALLOC != 0 && section.file_range().is_some_and(|(_, size)| size > 0)
}

/// Each section at its load address. Whole segments would bring the file's own headers along.
fn contents(file: &ElfFile32<'_>) -> Vec<(u64, Vec<u8>)> {
    let endian = file.endian();
    let load_address = |offset: u64| {
        let mut segments = file.elf_program_headers().iter();
        segments.find_map(|segment| {
            let (start, size) = segment.file_range(endian);
            (segment.p_type(endian) == PT_LOAD && (start..start + size).contains(&offset))
                .then(|| u64::from(segment.p_paddr(endian)) + offset - start)
        })
    };
    let placed = file.sections().filter(is_loaded).filter_map(|section| {
        Some((load_address(section.file_range()?.0)?, section.data().ok()?.to_vec()))
    });
    placed.collect()
}
