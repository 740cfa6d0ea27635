//! A micro:bit in QEMU with a probe and a serial line, and a folder of scripts.

mod command;
mod cortex_m;
mod gdb;
mod line;
mod qemu_probe;

use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard};

pub use probe_rs::probe::list::Accessibility;
use puce_boards::Board;
use puce_firmware::qemu::{Pace, Process, Qemu};

pub use self::command::Running;
use self::cortex_m::CortexM;
use self::gdb::Gdb;
pub use self::line::Line;
pub use self::qemu_probe::lister;
use crate::command::Folder;

/// The bytes of flash on the chip.
pub const FLASH_SIZE: usize = 256 * 1024;
/// Where the stock firmware keeps its two scripts.
pub const SLOTS: [std::ops::Range<usize>; 2] = [0x28000..0x2C000, 0x2C000..0x30000];

/// The stock firmware's ELF file.
pub fn firmware(key: Option<[u8; 32]>) -> PathBuf {
    puce_firmware::stock::firmware_trusting(board(), key).unwrap()
}

fn board() -> &'static Board {
    Board::named("microbit").unwrap()
}

/// The board, which runs until this is dropped.
pub struct Rig {
    /// The cable on its serial port.
    pub line: Line,
    uart: UnixStream,
    chip: qemu_probe::Shared,
    folder: Folder,
    _qemu: Process,
}

impl Rig {
    /// A chip fresh from the factory.
    pub fn blank() -> Self {
        // Built now, so that no command is kept waiting for it.
        firmware(None);
        Self::start(None, Pace::RealTime)
    }

    /// A chip that has this firmware already, and no script.
    pub fn with(firmware: &Path) -> Self {
        Self::start(Some(firmware), Pace::RealTime)
    }

    /// The same, at about the real chip's speed: 64 ns for each instruction.
    pub fn paced(firmware: &Path) -> Self {
        Self::start(Some(firmware), Pace::Chip)
    }

    fn start(firmware: Option<&Path>, pace: Pace) -> Self {
        let folder = Folder::empty();
        // No semihosting: a real board has nobody to answer it.
        let mut qemu = Qemu::new(board().emulated().unwrap(), firmware, pace);
        // The processor waits for the probe.
        qemu.command.arg("-S").current_dir(folder.root()).stdout(Stdio::null());
        let listeners = ["gdb", "serial"].map(|name| {
            qemu.command.arg(format!("-{name}")).arg(format!("unix:{name}"));
            UnixListener::bind(folder.path(name)).unwrap()
        });
        let qemu = qemu.start().unwrap();
        let [gdb, uart] = listeners.map(|listener| listener.accept().unwrap().0);
        let mut chip = CortexM::new(Gdb::new(gdb).unwrap());
        // QEMU's flash starts as zeros, where a chip's is erased.
        chip.plant(0, &vec![0xFF; FLASH_SIZE]).unwrap();
        chip.power_cycle().unwrap();
        Self { line: Line::new(&uart), uart, chip: Arc::new(Mutex::new(chip)), folder, _qemu: qemu }
    }

    /// The processor, as the probe sees it.
    pub fn chip(&self) -> MutexGuard<'_, CortexM> {
        self.chip.lock().unwrap()
    }

    /// The time on the chip's timer, when the firmware last read it. It wraps after nine minutes.
    pub fn microseconds(&self) -> u32 {
        const TIMER0_CAPTURE: u32 = 0x4000_8540;
        u32::from_le_bytes(self.chip().read(TIMER0_CAPTURE, 4).unwrap().try_into().unwrap()) / 8
    }

    /// The whole of the chip's flash.
    pub fn flash(&self) -> Vec<u8> {
        let pages = (0..FLASH_SIZE as u32).step_by(1024);
        pages.flat_map(|page| self.chip().read(page, 1024).unwrap()).collect()
    }

    /// Plugs in another serial cable.
    pub fn new_line(&mut self) {
        self.line = Line::new(&self.uart);
    }

    /// The path of a file in the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path(name)
    }

    /// Writes a file in the folder.
    pub fn save(&self, name: &str, text: impl AsRef<[u8]>) {
        self.folder.write(name, text);
    }

    /// Starts a command with one probe plugged in. `./name` is in the folder, `PORT` is the serial
    /// line, and the board is a micro:bit unless the command names a firmware.
    pub fn puce(&self, command: &str) -> Running {
        self.puce_with(command, &[Accessibility::Accessible])
    }

    /// The same, with these probes plugged in.
    pub fn puce_with(&self, command: &str, probes: &'static [Accessibility]) -> Running {
        let board = if command.contains("--firmware") { "" } else { "--board microbit" };
        let words =
            command.split_whitespace().chain(board.split_whitespace()).map(|word| {
                match word.strip_prefix("./") {
                    Some(name) => self.path(name).display().to_string(),
                    None if word == "PORT" => self.line.port.clone(),
                    None => word.into(),
                }
            });
        let chip = self.chip.clone();
        Running::start(&words.collect::<Vec<_>>(), move || lister(Some(&chip), probes))
    }

    /// Flashes this text, with more arguments.
    pub fn send(&self, script: &str, arguments: &str) -> Running {
        self.save("main.puce", script);
        self.puce(&format!("flash ./main.puce {arguments}"))
    }
}
