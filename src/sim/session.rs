//! The run loop: gives a script and its scenario their turns, and moves virtual time on.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use puce_vm::{Firmware, StartError, Status, Vm};

use super::Simulator;
use super::clock::SLICE_FUEL;
use super::trace::Trace;
use super::view::View;
use super::world::{Output, Wiring};
use crate::run::{Fault, Outcome, Request};
use crate::{Error, Result, note};

/// Runs a script for some fuel: [`Vm::run`], or a back end that stands in for it.
pub type Engine<'a> = &'a mut dyn FnMut(&mut Vm<'_, Simulator>, &mut Simulator, u32) -> Status;

/// In real time, the longest wait between two looks at the flag that stops a run.
const LONGEST_NAP: u64 = 50_000;

/// What a slice that ends in a wait counts for in [`Session::patience`], in units of fuel.
const WAKE_EFFORT: u64 = 100;

/// Why [`Session::play`] came back.
#[derive(Debug, PartialEq)]
pub enum Ending {
    /// The script ended, one way or another, or its time was up.
    Script(Outcome),
    /// The scenario faulted.
    Scenario(Fault),
    /// [`Session::interrupt`] was set.
    Interrupted,
    /// [`Session::patience`] ran out, or the trace is full.
    Exhausted,
}

/// A simulated chip, and those who watch it.
pub struct Session<'a> {
    /// The chip. It keeps its state from one script to the next.
    pub simulator: Simulator,
    /// Stops the run once it is set.
    pub interrupt: Option<&'a AtomicBool>,
    /// Roughly the fuel after which to give up.
    pub patience: u64,
    /// Stands in for the interpreter, for the script but not for its scenario.
    pub engine: Option<Engine<'a>>,
    /// A moment on both clocks, if virtual time is to keep pace with the wall clock.
    paced_from: Option<(Instant, u64)>,
    pub(super) view: Option<View>,
    pub(super) trace: Option<Trace>,
}

/// When a script next has something to do, or `None` if that is at once.
fn wake_time(status: Status) -> Option<u64> {
    match status {
        Status::OutOfFuel => None,
        Status::Asleep { until } | Status::Waiting { until: Some(until) } => Some(until),
        _ => Some(u64::MAX),
    }
}

fn fault(vm: &Vm<'_, Simulator>, status: Status) -> Option<Fault> {
    let Status::Faulted(kind) = status else { return None };
    Some(Fault::new(kind, vm.fault_message(), vm.backtrace().collect()))
}

impl Session<'_> {
    /// A fresh chip with these devices, which nobody watches.
    pub fn new(wiring: &'static Wiring) -> Self {
        Self {
            simulator: Simulator::new(wiring),
            interrupt: None,
            patience: u64::MAX,
            engine: None,
            paced_from: None,
            view: None,
            trace: None,
        }
    }

    /// From now on, keeps to the wall clock.
    pub fn pace_from_now(&mut self) {
        self.paced_from = Some((Instant::now(), self.simulator.time()));
    }

    /// From now on, shows pins and buses on standard error.
    pub fn show_signals(&mut self) {
        self.view = Some(View::new(self.paced_from.is_some()));
    }

    /// Runs a script as asked, beside its scenario, and writes what both print to `out`.
    ///
    /// At any one time the scenario goes first, so the script sees the inputs for that time.
    pub fn play(
        &mut self,
        script: &mut Vm<'_, Simulator>,
        mut scenario: Option<&mut Vm<'_, Simulator>>,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<Ending> {
        let micros = |limit: Duration| limit.as_micros().try_into().unwrap_or(u64::MAX);
        // A script's durations are signed.
        let limit = request.limit.map_or(u64::MAX, micros).min(i64::MAX as u64);
        let mut call = request.call.as_ref();
        let mut script_wake = Some(self.simulator.time());
        loop {
            let mut scenario_wake = Some(u64::MAX);
            if let Some(scenario) = scenario.as_deref_mut() {
                let next_event = script_wake.unwrap_or(u64::MAX).min(limit);
                let status = self.slice(scenario, false, request.fuel, next_event, out)?;
                if let Some(fault) = fault(scenario, status) {
                    return Ok(Ending::Scenario(fault));
                }
                scenario_wake = wake_time(status);
            }

            self.simulator.world.borrow_mut().stirred = false;
            let next_event = scenario_wake.unwrap_or(u64::MAX).min(limit);
            let status = self.slice(script, true, request.fuel, next_event, out)?;
            script_wake = wake_time(status);
            let ended = match request.call {
                Some(_) => call.is_none(),
                None => status == Status::Finished,
            };
            // A call that has returned is not undone by what its tasks did after it.
            if let Some(cells) = script.result().filter(|_| ended) {
                return Ok(Ending::Script(Outcome::Finished(cells.into())));
            }
            if let Some(fault) = fault(script, status) {
                self.simulator.stop();
                self.report(out)?;
                return Ok(Ending::Script(Outcome::Faulted(fault)));
            }
            if let Some(entry) = call {
                match script.start(entry.hash, &entry.cells) {
                    Ok(()) => (call, script_wake) = (None, None),
                    Err(StartError::Busy) => {}
                    Err(error) => return Err(Error::refused(error)),
                }
            }

            if self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed)) {
                return Ok(Ending::Interrupted);
            }
            if self.patience == 0 || self.trace.as_ref().is_some_and(Trace::is_full) {
                return Ok(Ending::Exhausted);
            }
            let stirred = self.simulator.world.borrow().stirred;
            if let Some(wake) = script_wake.min(scenario_wake).filter(|_| !stirred) {
                self.skip_to(wake.min(limit));
            }
            self.keep_pace();
            if self.simulator.time() >= limit {
                return Ok(Ending::Script(Outcome::TimeUp));
            }
        }
    }

    /// Gives a VM one slice, in portions of `fuel`.
    fn slice(
        &mut self,
        vm: &mut Vm<'_, Simulator>,
        is_script: bool,
        fuel: u32,
        next_event: u64,
        out: &mut dyn Write,
    ) -> Result<Status> {
        self.simulator.world.borrow_mut().clock.begin_slice(next_event);
        let (mut left, mut status) = (SLICE_FUEL, Status::OutOfFuel);
        while left > 0 && status == Status::OutOfFuel {
            let portion = fuel.clamp(1, left);
            left -= portion;
            status = match self.engine.as_mut().filter(|_| is_script) {
                Some(engine) => engine(vm, &mut self.simulator, portion),
                None => vm.run(&mut self.simulator, portion),
            };
        }
        let busy = status == Status::OutOfFuel;
        if busy {
            self.simulator.world.borrow_mut().clock.end_busy_slice();
        }
        let effort = if busy { SLICE_FUEL.into() } else { WAKE_EFFORT };
        self.patience = self.patience.saturating_sub(effort);
        self.report(out)?;
        Ok(status)
    }

    fn skip_to(&mut self, time: u64) {
        let step = if self.paced_from.is_some() { LONGEST_NAP } else { u64::MAX };
        let time = time.min(self.simulator.time().saturating_add(step));
        self.simulator.world.borrow_mut().clock.skip_to(time);
    }

    fn keep_pace(&self) {
        if let Some((start, origin)) = self.paced_from {
            let due = Duration::from_micros(self.simulator.time() - origin);
            std::thread::sleep(due.saturating_sub(start.elapsed()));
        }
    }

    /// Passes on what has been printed and what has happened, in order.
    fn report(&mut self, out: &mut dyn Write) -> Result {
        for output in self.simulator.world.borrow_mut().log.drain(..) {
            match output {
                Output::Text(text) => out.write_all(text.as_bytes())?,
                Output::Event(event) => {
                    if let Some(line) = self.view.as_mut().and_then(|view| view.line(&event)) {
                        out.flush()?;
                        note(line);
                    }
                    if let Some(trace) = &mut self.trace {
                        trace.push(event);
                    }
                }
            }
        }
        // An endless script ends by being killed, which must not cost its last lines.
        Ok(out.flush()?)
    }
}
