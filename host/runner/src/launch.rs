//! Runs one script on one back end, with its output on standard output.

use std::ffi::OsString;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use puce_base::run::{Outcome, Request};
use puce_base::{Error, Result, note};
use puce_boards::Board;
use puce_firmware::qemu;
use puce_script::Script;

use crate::native::Assembled;
use crate::profile::Profile;
use crate::simulation;

/// What runs a script.
pub enum BackEnd {
    /// The VM, on the simulator.
    Interpreted,
    /// The same, with a report of what cost the most.
    Profiled,
    /// Machine code, on the simulator.
    Native,
    /// A firmware under QEMU.
    Qemu {
        /// The board to emulate.
        board: &'static Board,
        /// More arguments for QEMU.
        arguments: Vec<OsString>,
    },
}

/// One run of a script.
pub struct Launch {
    /// The script, and how to compile it.
    pub script: puce_script::Options,
    /// What runs it.
    pub back_end: BackEnd,
    /// The simulator's options. QEMU heeds only `realtime`.
    pub simulator: simulation::Options,
    /// A `pub fn` to call after the outermost code, and its arguments. Empty for no call.
    pub call: Vec<String>,
    /// The fuel in each slice.
    pub fuel: u32,
    /// The time on the script's clock at which it stops.
    pub limit: Option<Duration>,
    /// Whether to report the instructions that QEMU counted.
    pub count: bool,
}

impl Launch {
    /// Compiles the script, runs it, and prints the call's result.
    pub fn run(&self) -> Result {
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
        let is_emulated = matches!(self.back_end, BackEnd::Qemu { .. });
        let size = if stdout.is_terminal() || is_emulated { 0 } else { 1 << 16 };
        let mut out = BufWriter::with_capacity(size, stdout);
        let (outcome, instructions) = self.execute(&script, &request, &mut out)?;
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

    /// How the run ended, and the processor's instructions if they were counted.
    fn execute(
        &self,
        script: &Script,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<(Outcome, u64)> {
        let outcome = match &self.back_end {
            BackEnd::Interpreted => simulation::run(script, request, &self.simulator, None, out)?,
            BackEnd::Profiled => self.profile(script, request, out)?,
            BackEnd::Native => Assembled::new(script)?.run(request, &self.simulator, out)?,
            BackEnd::Qemu { board, arguments } => {
                let (realtime, arguments) = (self.simulator.realtime, arguments.clone());
                let options = qemu::Options { realtime, arguments };
                let (elf, machine) = (script.target.elf(board)?, board.emulated()?);
                let report = qemu::run(&elf, machine, &script.image, request, &options, out)?;
                return Ok((report.outcome, report.instructions));
            }
        };
        Ok((outcome, 0))
    }

    fn profile(&self, script: &Script, request: &Request, out: &mut dyn Write) -> Result<Outcome> {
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
