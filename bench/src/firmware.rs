//! Puce on an emulated board, in the firmware of `firmware/bench`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use object::{Object, ObjectSection};
use puce_base::run::{Call, Request};
use puce_base::{Context, Error, Result, files};
use puce_boards::Board;
use puce_compiler::Level;
use puce_firmware::events::Event;
use puce_firmware::qemu::Emulator;
use puce_script::{MessageFormat, Script, Source, Target};

use crate::workloads::Workload;
use crate::{FIRMWARE, cargo};

/// How the VM is built.
#[derive(Clone, Copy)]
pub enum Build {
    /// Cargo's release profile as it comes.
    Ordinary,
    /// The same VM, with `opt-level = "s"` and LTO.
    OptimisedForSize,
    /// That profile, with the VM's `small` feature.
    Small,
}

impl Build {
    fn build(self, package: &str, board: &Board, feature: Option<&str>) -> Result<PathBuf> {
        let (profile, small) = match self {
            Self::Ordinary => ("release", None),
            Self::OptimisedForSize => ("size", None),
            Self::Small => ("size", Some("small")),
        };
        let features: Vec<_> = feature.into_iter().chain(small).collect();
        Ok(cargo(FIRMWARE, package, Some(board.target), profile, &features)?.join(package))
    }

    /// The bytes of flash that the VM takes, with every helper that it pulls in.
    pub fn flash(self, board: &Board) -> Result<u64> {
        let elf = files::read(&self.build("puce-footprint", board, None)?)?;
        let elf = object::File::parse(&*elf).context("the footprint")?;
        let sections = [".text", ".rodata", ".data"].into_iter();
        Ok(sections.filter_map(|name| elf.section_by_name(name)).map(|s| s.size()).sum())
    }
}

/// The benchmark's firmware, built for one board.
pub struct Firmware {
    board: &'static Board,
    /// A copy, since the next build in the same profile overwrites cargo's.
    elf: tempfile::NamedTempFile,
}

/// What the firmware measured, by name: `load`, `load-stack`, `run`, `run-stack` and `vm`.
pub type Costs = HashMap<String, f64>;

impl Firmware {
    /// Builds it, or brings it up to date.
    pub fn new(board: &str, build: Build) -> Result<Self> {
        let board = Board::named(board)?;
        let elf = tempfile::NamedTempFile::new()?;
        let feature = format!("puce-harness/{}", board.name);
        std::fs::copy(build.build("bench-firmware", board, Some(&feature))?, &elf)?;
        Ok(Self { board, elf })
    }

    /// Runs a workload, and checks its result.
    pub fn run(&self, workload: &Workload, level: Level) -> Result<Costs> {
        let script = compile(&workload.source("puce"), level)?;
        let (result, costs) = self.call(&script, "run", workload.n, 1).context(&workload.name)?;
        workload.check(self.board.name, result).map(|()| costs)
    }

    /// Calls the script's `pub fn name(n: int) -> int`, `repeats` times over.
    pub fn call(&self, script: &Script, name: &str, n: i32, repeats: u32) -> Result<(i32, Costs)> {
        let hash = puce_vm::signature_hash(&format!("{name}(int)->int"));
        let call = Some(Call { hash, cells: vec![repeats, n as u32] });
        let (request, machine) = (Request { call, ..Request::default() }, self.board.emulated()?);
        let mut emulator = Emulator::start(
            self.elf.path(),
            machine,
            &script.image,
            &request,
            &Default::default(),
        )?;
        let mut costs = Costs::new();
        loop {
            match emulator.next_event()? {
                Event::Finished(cells) => return Ok((cells[0] as i32, costs)),
                Event::Faulted(fault) => return Err(script.fault_error(&fault)),
                Event::Log(line) => {
                    for (name, figure) in line.split(' ').tuples() {
                        costs.insert(name.into(), figure.parse().context(&line)?);
                    }
                }
                other => return Err(Error::refused(format!("the firmware said {other:?}"))),
            }
        }
    }
}

/// Compiles a script that declares its own `extern fn`s.
pub fn compile(path: &Path, level: Level) -> Result<Script> {
    Source::read(path, Target::stock(None), level)?.compile(MessageFormat::Human)
}
