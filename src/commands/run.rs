//! `puce run`.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use puce_base::run::{DEFAULT_FUEL, Outcome, Request};
use puce_base::{Error, Result, note};
use puce_boards::Board;
use puce_firmware::qemu;
use puce_runner::native::Assembled;
use puce_runner::profile::Profile;
use puce_runner::simulation;
use puce_script::Script;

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
    /// Run on this board's firmware under QEMU [default: the board in puce.toml]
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
        self.simulator.message_format = self.script.message_format;
        self.script.may_be_module = true;
        let script = self.script.load()?;
        script.check_fit()?;

        let entry = self.call.first().map(|name| script.entry(name)).transpose();
        if entry.is_err() && !self.script.is_image()? {
            self.refuse_as_program()?;
        }
        let entry = entry?;
        let call = entry.as_ref().map(|entry| entry.call(&self.call[1..])).transpose()?;
        let request = Request { call, fuel: self.fuel, limit: self.limit };

        let stdout = io::stdout().lock();
        // Someone is watching a terminal or QEMU's slow output line by line; a pipe wants speed.
        let size = if stdout.is_terminal() || emulated.is_some() { 0 } else { 1 << 16 };
        let mut out = BufWriter::with_capacity(size, stdout);
        let (outcome, instructions) = match emulated {
            Some(board) => self.emulate(board, &script, &request, &mut out)?,
            None => (self.simulate(&script, &request, &mut out)?, 0),
        };
        if let (Outcome::Finished(cells), Some(entry)) = (&outcome, &entry) {
            out.write_all(entry.show_result(cells, &script.parsed()?).as_bytes())?;
        }
        let flushed = out.flush();
        if self.count {
            note(format_args!("instructions: {instructions}"));
        }
        match outcome {
            Outcome::Faulted(fault) => Err(script.fault_error(&fault)),
            Outcome::TimeUp if entry.is_some() => {
                Err(Error::refused("the time was up before the call returned"))
            }
            Outcome::Finished(_) | Outcome::TimeUp => Ok(flushed?),
        }
    }

    /// Shows why a `pub fn` of a file that passed for a module is no entry point, if one is not.
    fn refuse_as_program(&self) -> Result {
        let checked = puce_script::Options { may_be_module: false, ..self.script.clone() }
            .source()?
            .checked();
        match checked.program {
            Some(_) => Ok(()),
            None => self.script.message_format.show(&checked.diagnostics, &checked.sources),
        }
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

    fn emulate(
        &self,
        board: &Board,
        script: &Script,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<(Outcome, u64)> {
        let (realtime, arguments) = (self.simulator.realtime, self.qemu_arguments.clone());
        let options = qemu::Options { realtime, arguments };
        let elf = script.target.elf(board)?;
        let report = qemu::run(&elf, board.emulated()?, &script.image, request, &options, out)?;
        Ok((report.outcome, report.instructions))
    }

    fn simulate(&self, script: &Script, request: &Request, out: &mut dyn Write) -> Result<Outcome> {
        if self.native {
            return Assembled::new(script)?.run(request, &self.simulator, out);
        }
        if !self.profile {
            return simulation::run(script, request, &self.simulator, None, out);
        }
        let debug = script.debug.as_ref();
        let debug = debug.ok_or_else(|| Error::refused("--profile needs the image's .map file"))?;
        let mut profile = Profile::default();
        let engine: puce_simulator::Engine<'_> =
            &mut |vm, host, fuel| vm.run_traced(host, fuel, &mut |offset| profile.count(offset));
        let outcome = simulation::run(script, request, &self.simulator, Some(engine), out)?;
        note(profile.report(debug).trim_end());
        Ok(outcome)
    }
}
