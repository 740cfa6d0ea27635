//! The REPL: reads an entry, compiles it, and runs it on a simulated chip that lasts the session.

mod input;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use puce_compiler::Level;
use puce_compiler::session::{Attempt, Session};
use puce_vm::{Firmware, Vm};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use crate::run::{Outcome, Request};
use crate::script::{DebugInfo, MessageFormat, Script, Source, Target, load_import};
use crate::sim::{self, Ending, Simulator, Wiring};
use crate::{Context, Error, Result};
use input::Input;

/// The cells of RAM that an entry gets beyond its needs, for recursion.
const SPARE_CELLS: usize = 1 << 18;

struct Repl<'a> {
    target: &'a Target,
    session: Session,
    chip: sim::Session<'a>,
}

/// Runs entries from standard input until it ends.
pub fn run(target: &Target, history: Option<PathBuf>) -> Result {
    let mut input = Input::new(history)?;
    // Ctrl-C stops an entry that is running. At any other time it does what it does to any program.
    let [is_idle, interrupt] = [true, false].map(|value| Arc::new(AtomicBool::new(value)));
    flag::register_conditional_default(SIGINT, is_idle.clone())
        .and_then(|_| flag::register(SIGINT, interrupt.clone()))
        .context("cannot handle Ctrl-C")?;

    let mut options =
        Source::new(Path::new(""), String::new(), target.clone(), Level::None).options;
    // As in a scenario, the `sim` module sets the chip's inputs.
    options.interface =
        format!("{}\n{}", options.interface, std::mem::take(&mut options.test_interface));
    let mut chip = sim::Session::new(target.board.map_or(&Wiring::ALL, |board| &board.wiring));
    chip.interrupt = Some(&interrupt);
    chip.show_signals();
    let mut repl = Repl { target, session: Session::new(options), chip };

    if input.is_terminal() {
        let version = env!("CARGO_PKG_VERSION");
        writeln!(io::stderr(), "Puce {version} on {}. Ctrl-D leaves.", target.name())?;
    }
    while let Some(entry) = input.next()? {
        interrupt.store(false, Ordering::Relaxed);
        is_idle.store(false, Ordering::Relaxed);

        if input.is_terminal() {
            repl.chip.pace_from_now();
        }
        let outcome = entry.and_then(|entry| repl.enter(&entry));
        is_idle.store(true, Ordering::Relaxed);
        match outcome {
            Ok(()) => {}
            Err(Error::OutputClosed) => return Err(Error::OutputClosed),
            Err(error) => anstream::stderr().write_all(error.report().as_bytes())?,
        }
    }
    Ok(())
}

impl Repl<'_> {
    fn enter(&mut self, entry: &str) -> Result {
        if entry.trim().is_empty() {
            return Ok(());
        }
        let Attempt { sources, diagnostics, step } = self.session.compile(entry, &mut load_import);
        MessageFormat::Human.show(&diagnostics, &sources)?;
        let step = step.ok_or(Error::Reported)?;
        let debug = DebugInfo {
            sources,
            map: step.executable.debug_map.clone(),
            entries: Vec::new(),
            imports: step.imports.clone(),
        };
        let script = Script {
            signature: None,
            image: step.executable.image.clone(),
            debug: Some(debug),
            target: self.target.clone(),
        };

        let mut ram = vec![0; script.ram()? / 4 + SPARE_CELLS];
        let mut vm = Vm::load(&script.image, &mut ram, Simulator::FUNCTIONS)
            .map_err(|error| script.load_error(error))?;
        self.session.restore(&step, &mut vm);
        let mut out = io::stdout().lock();
        let ending = self.chip.play(&mut vm, None, &Request::default(), &mut out);
        self.session.finish(step, &mut vm);
        out.flush()?;
        match ending? {
            Ending::Script(Outcome::Finished(_)) => Ok(()),
            Ending::Script(Outcome::Faulted(fault)) => Err(script.fault_error(&fault)),
            Ending::Interrupted => Err(Error::Faulted("interrupted".to_owned())),
            _ => Err(Error::refused("this would wait for ever, so it was stopped")),
        }
    }
}
