//! The emulated boards, each kept running to take one trial after another.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use puce_base::tools;
use puce_boards::Board;
use puce_firmware::qemu::{Pace, Process, Qemu};
use puce_trials::{Trial, Verdict};

const NAMES: [&str; 3] = ["microbit", "mps2-an386", "riscv32-virt"];

/// The firmware of `firmware/trials` for a board, with these features of its own.
fn firmware(board: &Board, features: &str) -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("trials");
    let mut cargo = Command::new("cargo");
    cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/firmware/trials"));
    cargo.args(["build", "--release", "--locked", "--target", board.target, "--features"]);
    cargo
        .arg(format!("board,puce-harness/{},{features}", board.name))
        .arg("--target-dir")
        .arg(&target);
    tools::run(cargo.env_remove("RUSTFLAGS"), tools::INSTALL_RUST).unwrap();
    let copy = target.join(format!("{}-{features}.elf", board.name));
    std::fs::copy(target.join(board.target).join("release/puce-trials"), &copy).unwrap();
    copy
}

/// A board under QEMU.
pub struct Emulated {
    pub name: String,
    process: Process,
    verdicts: BufReader<ChildStdout>,
}

impl Emulated {
    /// One of each processor, and then the slowest with the `small` interpreter.
    pub fn all() -> Vec<Self> {
        static FIRMWARES: LazyLock<Vec<(&Board, &str, PathBuf)>> = LazyLock::new(|| {
            let builds = NAMES.map(|name| (name, "")).into_iter().chain([(NAMES[0], "small")]);
            let boards = builds.map(|(name, features)| (Board::named(name).unwrap(), features));
            boards.map(|(board, features)| (board, features, firmware(board, features))).collect()
        });
        FIRMWARES.iter().map(|(board, features, elf)| Self::start(board, features, elf)).collect()
    }

    fn start(board: &Board, features: &str, elf: &Path) -> Self {
        let mut qemu =
            Qemu::new(board.emulated().unwrap(), Some(elf), Pace::Repeatable).with_semihosting();
        // The micro:bit gets this much RAM, so that its processor meets large scripts too.
        qemu.command.args(["-global", "nrf51-soc.sram-size=0x40000"]);
        qemu.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = qemu.start().unwrap();
        let verdicts = BufReader::new(process.stdout.take().unwrap());
        Self { name: format!("{} {features}", board.name).trim_end().into(), process, verdicts }
    }

    pub fn run(&mut self, trial: &Trial<'_>) -> Verdict {
        let encoded = postcard::to_stdvec(trial).unwrap();
        let framed = [&(encoded.len() as u32).to_le_bytes(), &encoded[..]].concat();
        self.process.stdin.as_mut().unwrap().write_all(&framed).unwrap();
        let mut answer = Vec::new();
        self.verdicts.read_until(0, &mut answer).unwrap();
        let verdict: Verdict = postcard::from_bytes_cobs(&mut answer)
            .unwrap_or_else(|_| panic!("the firmware on {} has crashed", self.name));
        assert!(verdict.are_guards_whole, "on {}", self.name);
        verdict
    }
}
