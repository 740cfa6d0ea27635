//! Runs a compiled script on the simulator.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use puce_base::run::{Outcome, Request};
use puce_base::{Context, Error, Result, files, note};
use puce_boards::Wiring;
use puce_compiler::Level;
use puce_script::{MessageFormat, Script, Source, Target};
use puce_simulator::{Ending, Engine, Scenario, Session, Simulator};
use puce_vm::{Firmware, LoadError, Vm};
use signal_hook::consts::SIGINT;

/// The bytes of RAM that a script gets beyond its needs when no board sets a limit.
const SPARE_RAM: usize = 1 << 20;

/// How to simulate.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "simulator")]
pub struct Options {
    /// Keep to the wall clock, instead of jumping over every wait
    #[arg(long)]
    pub realtime: bool,
    /// Run this Puce file beside the script, to set its inputs through the `sim` module
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,
    /// Record pins, PWM, ADC and buses for GTKWave or PulseView
    #[arg(long, value_name = "OUT.vcd")]
    pub trace: Option<PathBuf>,
    /// Draw pins, PWM, ADC and buses as a timing diagram
    #[arg(long, value_name = "OUT.svg")]
    pub plot: Option<PathBuf>,
    /// How to write the scenario's compile errors.
    #[arg(skip)]
    pub message_format: MessageFormat,
}

impl Options {
    /// Refuses a trace or a plot that could not be written, or would destroy another file.
    pub fn check_outputs(&self) -> Result {
        const TRACE: &[u8] = b"$timescale 1 us $end\n$scope module puce $end";
        const PLOT: &[u8] = br#"<svg xmlns="http://www.w3.org/2000/svg" width="960" height=""#;
        self.trace.iter().try_for_each(|path| files::check_output(path, "vcd", &[TRACE]))?;
        self.plot.iter().try_for_each(|path| files::check_output(path, "svg", &[PLOT]))?;
        match self.trace.as_ref().zip(self.plot.as_ref()) {
            Some((trace, plot)) if files::real_path(trace) == files::real_path(plot) => {
                Err(Error::Usage("--trace and --plot name the same file".into()))
            }
            _ => Ok(()),
        }
    }

    /// A fresh chip, watched as these options ask.
    pub fn session<'a>(&self, wiring: &'static Wiring) -> Session<'a> {
        let mut session = Session::new(wiring);
        if self.realtime {
            session.pace_from_now();
        }
        if self.trace.is_some() || self.plot.is_some() {
            session.record();
        }
        session.show_signals();
        session
    }

    /// Shows the summary of a run that has ended, and writes its trace and its plot.
    pub fn finish(&self, session: &Session<'_>, title: &str) -> Result {
        session.summary().lines().for_each(note);
        if let Some(path) = &self.trace {
            files::write(path, &session.waveform()?)?;
        }
        self.plot.iter().try_for_each(|path| files::write(path, &session.plot(title)?))
    }
}

/// Runs a script as asked, with `engine` in place of the interpreter if there is one.
pub fn run(
    script: &Script,
    request: &Request,
    options: &Options,
    engine: Option<Engine<'_>>,
    out: &mut dyn Write,
) -> Result<Outcome> {
    let scenario = options.scenario.as_deref();
    let scenario = scenario.map(|it| compile_scenario(it, options.message_format)).transpose()?;
    let mut ram = Vec::new();
    let mut vm = load(script, &mut ram)?;

    options.check_outputs()?;
    // Ctrl-C is how an endless script ends, and must not cost its trace.
    let interrupt = Arc::new(AtomicBool::new(false));
    if options.trace.is_some() || options.plot.is_some() {
        signal_hook::flag::register(SIGINT, interrupt.clone()).context("cannot catch Ctrl-C")?;
    }

    let mut session = options.session(script.target.wiring());
    session.engine = engine.map(|engine| engine as Engine<'_>);
    session.interrupt = Some(&interrupt);
    let beside = scenario.as_ref().map(|it| {
        let loaded = Scenario::new(it.image.clone(), lent_ram(it)?, &session.controls());
        loaded.map_err(|error| it.load_error(error))
    });
    let ending = session.play(&mut vm, beside.transpose()?, request, out);
    let main = script.debug.as_ref().and_then(|debug| debug.sources.files().next());
    let title = main.and_then(|(_, file)| Path::new(file.name()).file_name());
    options.finish(&session, &title.unwrap_or_default().to_string_lossy())?;
    match ending? {
        Ending::Script(outcome) => Ok(outcome),
        Ending::Scenario(fault) => Err(scenario.as_ref().unwrap_or(script).fault_error(&fault)),
        Ending::Interrupted => {
            signal_hook::low_level::emulate_default_handler(SIGINT).context("cannot end")?;
            Ok(Outcome::TimeUp)
        }
        Ending::Exhausted => {
            Err(Error::refused(session.why_exhausted())
                .with_remedy("end it sooner with --for TIME"))
        }
    }
}

/// Links a script to the simulator, and lends it as much of `ram` as its target has.
pub fn load<'a>(script: &'a Script, ram: &'a mut Vec<u32>) -> Result<Vm<'a, Simulator>> {
    *ram = vec![0; lent_ram(script)? / 4];
    Vm::load(&script.image, ram, Simulator::FUNCTIONS).map_err(|error| match error {
        LoadError::MissingFunction(_) if script.target.firmware.is_some() => {
            let simulated = Script { target: Target::stock(None), ..script.clone() };
            simulated.load_error(error).with_remedy("run it on that firmware, with --qemu BOARD")
        }
        _ => script.load_error(error),
    })
}

fn lent_ram(script: &Script) -> Result<usize> {
    Ok(script.target.ram.map_or(script.ram()? + SPARE_RAM, |bytes| bytes as usize))
}

fn compile_scenario(path: &Path, format: MessageFormat) -> Result<Script> {
    let mut source = Source::read(path, Target::stock(None), Level::Speed)?;
    source.options.interface += &std::mem::take(&mut source.options.test_interface);
    source.compile(format)
}
