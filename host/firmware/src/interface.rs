//! Reads what a firmware offers to scripts, from its ELF file or from a text export of it.

use std::path::Path;

use itertools::Itertools;
use object::{Object, ObjectSection};
use puce_base::{Context, Error, Result, files};
use puce_vm::embed::SECTION;

/// What a firmware offers to scripts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    /// Its functions, as Puce declarations. This is the text export.
    pub text: String,
    /// The bytes of RAM that it lends, if it says.
    pub ram: Option<u32>,
}

impl Interface {
    /// The interface in an ELF file, or in a text file.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, bytes) = (path.to_string_lossy(), files::read(path)?);
        if !bytes.starts_with(&object::elf::ELFMAG) {
            let remedy = "name a firmware's ELF file, or its text export";
            let text = files::decode(&name, bytes).map_err(|error| error.with_remedy(remedy))?;
            return Self::from_text(text).context(name);
        }
        let elf =
            object::File::parse(&*bytes).context(format_args!("{name} is a damaged ELF file"))?;
        let section = elf.section_by_name(SECTION).ok_or_else(|| {
            Error::refused(format!(
                "{name} has no section `{SECTION}`, so it offers scripts nothing"
            ))
            .with_remedy("put `#[puce_vm::firmware]` on an `impl` block, and link with -Tpuce.x")
        })?;
        let text = str::from_utf8(section.data().context(&name)?).context(&name)?;
        // A firmware with several VMs may have several tables, which share some functions.
        let text: String = text.split_inclusive("\n\n").unique().collect();
        Self::from_text(text.trim_end().to_owned() + "\n").context(name)
    }

    /// The interface that this text exports.
    pub fn from_text(text: String) -> Result<Self> {
        let ram = puce_compiler::interface::ram_limit(&text).map_err(Error::refused)?;
        Ok(Self { text, ram })
    }
}
