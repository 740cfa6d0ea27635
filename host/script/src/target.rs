//! What a script is compiled for: which functions it may call, and how much RAM it has.

use std::path::{Path, PathBuf};

use puce_base::{Error, Result};
use puce_boards::{Board, Origin, Wiring};
use puce_compiler::{Options, no_imports};
use puce_firmware::interface::Interface;
use puce_firmware::stock;
use puce_simulator::Simulator;

use crate::project::Project;

/// A board, a firmware, both, or with neither the simulator.
#[derive(Clone, Debug)]
pub struct Target {
    /// The board, if one was chosen.
    pub board: Option<&'static Board>,
    /// The file of a firmware other than the board's stock one: an ELF file or its text export.
    pub firmware: Option<PathBuf>,
    /// The functions that scripts may call, as Puce declarations.
    pub interface: String,
    /// The bytes of RAM that a script may use, if there is a limit.
    pub ram: Option<u32>,
}

impl Target {
    /// A stock board or the simulator. A board that has no firmware gets the simulator's functions.
    pub fn stock(board: Option<&'static Board>) -> Self {
        let interface = match board.map(|board| &board.origin) {
            Some(&Origin::Stock { interface }) => interface.into(),
            Some(Origin::Own { .. }) | None => Simulator::interface(),
        };
        Self { board, firmware: None, interface, ram: board.map(|board| board.script_ram) }
    }

    /// The target with this board and firmware, or else with the firmware that the board's
    /// description names. A firmware that is a crate's folder is built.
    pub fn new(board: Option<&'static Board>, firmware: Option<&Path>) -> Result<Self> {
        if firmware.is_none()
            && let Some(Origin::Own { file, firmware: Some(own) }) = board.map(|it| &it.origin)
        {
            let mut target = Self::new(board, Some(own));
            if let Err(Error::Refused { message, .. }) = &mut target {
                *message = format!("{}: `firmware`: {message}", file.display());
            }
            return target;
        }
        let firmware = match (firmware, board) {
            (None, _) => return Ok(Self::stock(board)),
            (Some(file), _) if !file.is_dir() => file.to_owned(),
            (Some(folder), Some(board)) => stock::build_crate(folder, board)?,
            (Some(folder), None) => {
                let folder = folder.display();
                return Err(Error::Usage(format!(
                    "building the firmware in {folder} needs --board"
                )));
            }
        };
        let Interface { text, ram } = Interface::read(&firmware)?;
        let ram = ram.or(board.map(|board| board.script_ram));
        Ok(Self { board, firmware: Some(firmware), interface: text, ram })
    }

    /// The target that the `puce.toml` above a script chooses.
    pub fn of_script(path: &Path) -> Result<Self> {
        let project = Project::find(path)?;
        Self::new(project.board, project.firmware.as_deref())
    }

    /// The board, if its description holds. A stock board's holds only for its stock firmware.
    pub fn described(&self) -> Option<&'static Board> {
        self.board.filter(|board| self.firmware.is_none() || !board.is_stock())
    }

    /// The devices that it has, or all of the simulator's if nothing describes them.
    pub fn wiring(&self) -> &'static Wiring {
        self.described().map_or(&Wiring::ALL, |board| &board.wiring)
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        match (self.described(), self.firmware.as_deref().and_then(Path::file_name)) {
            (Some(board), _) => board.name.into(),
            (None, Some(file)) => file.display().to_string(),
            (None, None) => "the simulator".into(),
        }
    }

    /// The canonical signatures of its functions.
    pub fn signatures(&self) -> Vec<String> {
        let options = Options { interface: self.interface.clone(), ..Options::default() };
        let program = puce_compiler::check("", "", &options, &mut no_imports).program;
        program.into_iter().flat_map(|program| program.imports).map(|f| f.canonical).collect()
    }

    /// The hashes of those signatures, by which an image names what it needs.
    pub fn functions(&self) -> Vec<u32> {
        self.signatures().iter().map(|signature| puce_vm::signature_hash(signature)).collect()
    }

    /// The ELF file of the firmware that runs on `board`.
    pub fn elf(&self, board: &Board) -> Result<PathBuf> {
        self.firmware.clone().map_or_else(|| stock::firmware(board), Ok)
    }
}
