//! `puce test`.

use std::time::Duration;

use puce_base::Result;
use puce_boards::Board;
use puce_runner::batch::Batch;

/// Run the `test` blocks of a script, or of all the scripts in a folder
#[derive(clap::Args)]
#[command(
    mut_arg("file", |file| file.index(1).value_name("PATH").help("A script or a folder [default: .]")),
    after_help = "Examples:
  puce test
  puce test thermostat.puce heater
  puce test --qemu microbit

Exit status: 0 all passed, 1 refused or a test could not run, 2 wrong usage, 3 a test failed."
)]
pub struct Args {
    #[command(flatten)]
    script: puce_script::Options,
    /// Run only the tests whose names contain this
    #[arg(index = 2)]
    filter: Option<String>,
    /// Run on this board's firmware under QEMU, ignoring tests that use `sim`: a name from `puce
    /// boards`, or the path of a board.toml [default: the board in puce.toml]
    #[arg(long, value_name = "BOARD", value_parser = puce_script::board_parser())]
    qemu: Option<Option<&'static Board>>,
    /// Run as x86-64 machine code, which `cc` assembles
    #[arg(long, conflicts_with = "qemu")]
    native: bool,
    /// Fail a test when its clock reaches this time [default: when it seems endless]
    #[arg(long = "for", value_name = "TIME", value_parser = puce_script::time)]
    limit: Option<Duration>,
}

impl Args {
    pub fn run(self) -> Result {
        let Self { script, filter, qemu, native, limit } = self;
        Batch { script, filter, qemu, native, limit }.run()
    }
}
