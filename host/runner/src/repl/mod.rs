//! The REPL: reads an entry, compiles it, and runs it on a simulated chip that lasts the session.

mod entries;
mod input;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use puce_base::run::{Outcome, Request};
use puce_base::{Context, Error, Result, note};
use puce_compiler::Level;
use puce_compiler::session::{Session, Storage};
use puce_compiler::syntax::with_deep_stack;
use puce_script::{Disk, MessageFormat, Script, Source, Target};
use puce_simulator::{Ending, Simulator};
use puce_vm::{Firmware, Vm};
use signal_hook::consts::SIGINT;
use signal_hook::flag;

use entries::Entries;
use input::Input;

/// The cells of RAM that an entry gets beyond its needs, for recursion.
const SPARE_CELLS: usize = 1 << 18;

/// A session, and the chip that it runs on.
pub struct Repl<'a, 'chip> {
    target: &'a Target,
    session: Session<'a>,
    chip: puce_simulator::Session<'chip>,
}

/// Runs entries from standard input until it ends.
pub fn run(target: &Target, history: Option<PathBuf>) -> Result {
    let mut entries = Entries::new(Input::new(history)?);
    let is_terminal = entries.input.is_terminal();
    // Ctrl-C stops an entry that is running. At any other time it does what it does to any program.
    let [is_idle, interrupt] = [true, false].map(|value| Arc::new(AtomicBool::new(value)));
    flag::register_conditional_default(SIGINT, is_idle.clone())
        .and_then(|_| flag::register(SIGINT, interrupt.clone()))
        .context("cannot handle Ctrl-C")?;

    if is_terminal {
        note(format_args!(
            "Puce {} on {}. Ctrl-D leaves.",
            env!("CARGO_PKG_VERSION"),
            target.name()
        ));
    }
    open(target, &interrupt, |repl| {
        while let Some(entry) = entries.next()? {
            interrupt.store(false, Ordering::Relaxed);
            is_idle.store(false, Ordering::Relaxed);
            if is_terminal {
                repl.chip.pace_from_now();
            }
            let outcome = entry.and_then(|entry| repl.enter(&entry, &mut io::stdout().lock()));
            is_idle.store(true, Ordering::Relaxed);
            match outcome {
                Ok(()) => {}
                Err(Error::OutputClosed) => return Err(Error::OutputClosed),
                Err(error) => error.show(),
            }
        }
        Ok(())
    })
}

/// Lends `work` a new session, whose entries stop when `interrupt` is set.
pub fn open<T>(
    target: &Target,
    interrupt: &AtomicBool,
    work: impl FnOnce(&mut Repl<'_, '_>) -> T,
) -> T {
    let mut options =
        Source::new(Path::new(""), String::new(), target.clone(), Level::None).options;
    // As in a scenario, the `sim` module sets the chip's inputs.
    options.interface =
        format!("{}\n{}", options.interface, std::mem::take(&mut options.test_interface));
    let mut chip = puce_simulator::Session::new(target.wiring());
    chip.interrupt = Some(interrupt);
    chip.show_signals();
    // One stack for the whole session spares each entry the making of its own.
    with_deep_stack(|| {
        let (mut storage, mut disk) = (Storage::default(), Disk);
        work(&mut Repl { target, session: Session::new(&mut storage, &options, &mut disk), chip })
    })
}

impl Repl<'_, '_> {
    /// Compiles and runs one entry, which prints to `out`.
    pub fn enter(&mut self, entry: &str, out: &mut dyn Write) -> Result {
        if entry.trim().is_empty() {
            return Ok(());
        }
        let (diagnostics, step) = self.session.compile(entry.trim_end());
        MessageFormat::Human.show(&diagnostics, self.session.sources())?;
        let step = step.ok_or(Error::Reported)?;
        let (image, target) = (step.executable.image.clone(), self.target.clone());
        let script = Script { image, signature: None, debug: None, target };

        let mut ram = vec![0; script.ram()? / 4 + SPARE_CELLS];
        let mut vm = Vm::load(&script.image, &mut ram, Simulator::FUNCTIONS).map_err(|error| {
            script.load_error_among(error, step.imports.iter().map(|it| it.canonical.clone()))
        })?;
        self.session.restore(&step, &mut vm);
        let ending = self.chip.play(&mut vm, None, &Request::default(), out);
        self.session.finish(&step, &mut vm);
        out.flush()?;
        match ending? {
            Ending::Script(Outcome::Finished(_)) => Ok(()),
            Ending::Script(Outcome::Faulted(fault)) => Err(puce_script::explain(
                &fault,
                &step.executable.debug_map,
                self.session.sources(),
            )),
            Ending::Interrupted => Err(Error::Faulted("interrupted".to_owned())),
            _ => Err(Error::refused("this would wait for ever, so it was stopped")),
        }
    }
}
