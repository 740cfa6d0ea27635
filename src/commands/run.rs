//! `puce run`.

use std::ffi::OsString;
use std::time::Duration;

use puce_base::run::DEFAULT_FUEL;
use puce_base::{Error, Result};
use puce_boards::Board;
use puce_runner::launch::{BackEnd, Launch};
use puce_runner::simulation;

/// Run a script on the simulator, or on a board that QEMU emulates
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce run blink.puce --for 3s --plot blink.svg
  puce run blink.puce --qemu microbit --for 3s
  puce run crc.puce --qemu mps2-an386 --count --call run 12
  puce run sensor.puce --qemu mps2-an386 -- -device tmp105,bus=i2c,address=0x48

Exit status: 0 done, 1 refused, 2 wrong usage, 3 the script faulted.")]
pub struct Args {
    #[command(flatten)]
    script: puce_script::Options,
    /// Run on this board's firmware under QEMU: a name from `puce boards`, or the path of a
    /// board.toml [default: the board in puce.toml]
    #[arg(long, value_name = "BOARD", value_parser = puce_script::board_parser())]
    qemu: Option<Option<&'static Board>>,
    /// Run on the simulator as x86-64 machine code, which `cc` assembles
    #[arg(long, conflicts_with_all = ["qemu", "profile"])]
    native: bool,
    /// Stop when the script's clock reaches this time, such as 500ms, 10s or 24h
    #[arg(long = "for", value_name = "TIME", value_parser = puce_script::time)]
    limit: Option<Duration>,
    /// After the outermost code, call this `pub fn` and print its result
    #[arg(long, num_args = 1.., value_names = ["NAME", "ARG"], allow_negative_numbers = true)]
    call: Vec<String>,
    /// Under QEMU, count the processor's instructions in the call, or else in the whole script
    #[arg(long, conflicts_with = "realtime")]
    count: bool,
    /// On the simulator, show which functions and lines cost the most
    #[arg(long)]
    profile: bool,
    /// The fuel in each slice that the VM is given
    #[arg(long, default_value_t = DEFAULT_FUEL, value_parser = clap::value_parser!(u32).range(1..))]
    fuel: u32,
    #[command(flatten)]
    simulator: simulation::Options,
    /// More arguments for QEMU, such as devices and serial ports
    #[arg(last = true, value_name = "QEMU ARGUMENT")]
    qemu_arguments: Vec<OsString>,
}

impl Args {
    pub fn run(mut self) -> Result {
        let emulated = self.emulated_board()?;
        self.script.board = emulated.or(self.script.board);
        self.script.may_be_module = true;
        self.simulator.message_format = self.script.message_format;
        let back_end = match emulated {
            Some(board) => BackEnd::Qemu { board, arguments: self.qemu_arguments },
            None if self.native => BackEnd::Native,
            None if self.profile => BackEnd::Profiled,
            None => BackEnd::Interpreted,
        };
        let Self { script, simulator, call, fuel, limit, count, .. } = self;
        Launch { script, back_end, simulator, call, fuel, limit, count }.run()
    }

    /// The board to emulate, if any. Refuses the options that do not go with that choice.
    fn emulated_board(&self) -> Result<Option<&'static Board>> {
        let usage = |message: &str| Err(Error::Usage(message.into()));
        let simulation::Options { scenario, trace, plot, .. } = &self.simulator;
        let simulated =
            self.native || self.profile || scenario.is_some() || trace.is_some() || plot.is_some();
        let project = self.script.project()?;
        let Some(asked) = self.qemu.or((project.qemu && !simulated).then_some(None)) else {
            return match (self.count, self.qemu_arguments.is_empty()) {
                (true, _) => usage("--count needs --qemu BOARD"),
                (_, false) => usage("what follows `--` is for QEMU, and needs --qemu BOARD"),
                _ => Ok(None),
            };
        };
        if simulated {
            return usage(
                "--profile, --scenario, --trace and --plot need the simulator, not --qemu",
            );
        }
        self.script.emulated(asked).map(Some)
    }
}
