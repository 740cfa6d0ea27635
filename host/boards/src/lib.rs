//! Boards, each as its `board.toml` describes it: the stock ones, and the user's own.

mod description;
mod limits;
mod listing;
mod lookup;
mod wiring;

use std::path::PathBuf;

use itertools::Itertools;
use puce_base::{Error, Result};

pub use limits::{Bauds, Limits, Parity};
pub use lookup::FILE_NAME;
pub use wiring::{BUSES, CHANNELS, PINS, Wiring};

/// A board. Its description is read once and kept until the program ends.
#[derive(Debug)]
pub struct Board {
    /// The name of its description's folder, or of the file if that is not `board.toml`.
    pub name: &'static str,
    /// The hardware, in one line.
    pub summary: &'static str,
    /// Where its pins and buses are, in words.
    pub peripherals: &'static [&'static str],
    /// The pins and buses that scripts may use.
    pub wiring: Wiring,
    /// What its firmware can do with them.
    pub limits: Limits,
    /// The Rust target that its firmware is built for.
    pub target: &'static str,
    /// The chip's name in probe-rs, if a probe can flash it.
    pub chip: Option<&'static str>,
    /// How QEMU emulates it, if it does.
    pub machine: Option<Machine>,
    /// The bytes of RAM that the firmware lends to a script.
    pub script_ram: u32,
    /// The bytes of flash that an image may take.
    pub script_flash: u32,
    /// Where its description and its firmware come from.
    pub origin: Origin,
}

/// Where a board's description and its firmware come from.
#[derive(Debug)]
pub enum Origin {
    /// From `firmware/boards/NAME`, the package `puce-NAME`, which `puce` carries.
    Stock {
        /// The functions that the firmware provides, as Puce declarations.
        interface: &'static str,
    },
    /// From the user.
    Own {
        /// The description.
        file: PathBuf,
        /// The firmware that it names: an ELF file, a crate's folder, or an interface as text.
        firmware: Option<PathBuf>,
    },
}

/// A machine that QEMU emulates.
#[derive(Debug)]
pub struct Machine {
    /// The QEMU executable.
    pub program: &'static str,
    /// The Debian package that holds it.
    pub package: &'static str,
    /// The arguments that select the machine.
    pub arguments: &'static [&'static str],
}

impl Machine {
    /// How to install the QEMU that emulates it.
    pub fn remedy(&self) -> String {
        if cfg!(target_os = "macos") {
            return "run `brew install qemu`".into();
        }
        format!("run `sudo apt-get install {}`, or your system's equivalent", self.package)
    }
}

impl Board {
    /// Whether `puce` carries its firmware.
    pub fn is_stock(&self) -> bool {
        matches!(self.origin, Origin::Stock { .. })
    }

    /// The machine on which QEMU emulates this board.
    pub fn emulated(&self) -> Result<&Machine> {
        self.machine.as_ref().ok_or_else(|| match &self.origin {
            Origin::Stock { .. } => Error::Usage(format!(
                "QEMU does not emulate {}; it does emulate {}",
                self.name,
                Self::stock_emulated().map(|board| board.name).join(", ")
            )),
            Origin::Own { file, .. } => {
                Error::refused(format!("{} names no QEMU machine", file.display()))
                    .with_remedy("add a `[qemu]` table with `program` and `machine`")
            }
        })
    }
}

/// Two paths that lead to one description are one board.
impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        use puce_base::files::real_path;
        match (&self.origin, &other.origin) {
            (Origin::Stock { .. }, Origin::Stock { .. }) => self.name == other.name,
            (Origin::Own { file: a, .. }, Origin::Own { file: b, .. }) => {
                real_path(a) == real_path(b)
            }
            _ => false,
        }
    }
}
