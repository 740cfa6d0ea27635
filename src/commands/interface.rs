//! `puce interface`.

use std::io::Write;
use std::path::PathBuf;

use puce_base::output;
use puce_firmware::interface::Interface;
use puce_simulator::Simulator;

/// Print the functions that a firmware offers to scripts, as text that `--firmware` accepts
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  puce interface firmware.elf > firmware.puce\n  puce interface"
)]
pub struct Args {
    /// The firmware's ELF file [default: the simulator, with its `sim` module]
    #[arg(value_name = "FW.elf")]
    firmware: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> puce_base::Result {
        let text = match self.firmware {
            Some(path) => Interface::read(&path)?.text,
            None => Simulator::interface() + &Simulator::test_interface(),
        };
        Ok(writeln!(output(), "{}", text.trim_end())?)
    }
}
