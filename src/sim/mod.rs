//! The simulator: the real VM and hardware modules, over simulated devices and virtual time.

mod buses;
mod clock;
mod controls;
mod devices;
mod plot;
mod run;
mod scenario;
mod session;
mod signal;
mod simulator;
mod timeline;
mod trace;
mod view;
mod waveform;
mod wires;
mod world;

use std::path::PathBuf;

pub use run::{load, run, wiring};
pub use scenario::Scenario;
pub use session::{Ending, Engine, Session};
pub use simulator::Simulator;
pub use world::Wiring;

use crate::script::MessageFormat;
use crate::{Error, Result, files, note};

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
        session.trace = (self.trace.is_some() || self.plot.is_some()).then(Default::default);
        session.show_signals();
        session
    }

    /// Shows the summary of a run that has ended, and writes its trace and its plot.
    pub fn finish(&self, session: &Session<'_>, title: &str) -> Result {
        let end = session.simulator.time();
        if let Some(view) = &session.view {
            view.summary(end).lines().for_each(note);
        }
        if let Some((path, trace)) = self.trace.as_ref().zip(session.trace.as_ref()) {
            let mut text = Vec::new();
            waveform::write(trace, end, !session.is_over(), &mut text)?;
            files::write(path, &text)?;
        }
        if let Some((path, trace)) = self.plot.as_ref().zip(session.trace.as_ref()) {
            let mut text = Vec::new();
            plot::write(trace, end, title, &mut text)?;
            files::write(path, &text)?;
        }
        Ok(())
    }
}
