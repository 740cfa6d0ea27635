//! The run loop: gives a script its slices, waits between them, and passes on what happens.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use puce_base::run::{Fault, Outcome, Request};
use puce_base::{Error, Result, note};
use puce_boards::Wiring;
use puce_vm::{Firmware, StartError, Status, Vm};

use crate::clock::{self, POLL_FUEL, SLICE_FUEL};
use crate::trace::{self, Trace};
use crate::view::View;
use crate::world::Output;
use crate::{Scenario, Simulator, timeline};
use crate::{plot, waveform};

/// Runs a script for some fuel: [`Vm::run`], or a back end that stands in for it.
pub type Engine<'a> = &'a mut dyn FnMut(&mut Vm<'_, Simulator>, &mut Simulator, u32) -> Status;

/// In real time, the longest wait between two looks at the flag that stops a run.
const LONGEST_NAP: u64 = 50_000;

/// A script's durations are signed, so its clock ends here.
const END_OF_TIME: u64 = i64::MAX as u64;

/// Beside a scenario, the most fuel between two reports, since one transfer can outlast any
/// number of the scenario's events.
const SCENARIO_STRIDE: u32 = 100;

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
    pub(crate) view: Option<View>,
    pub(crate) trace: Option<Trace>,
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

    /// From now on, records every wire.
    pub fn record(&mut self) {
        self.trace = Some(Trace::default());
    }

    /// Each signal that is being shown, as one line for the whole run.
    pub fn summary(&self) -> String {
        self.view.as_ref().map(|view| view.summary(self.simulator.time())).unwrap_or_default()
    }

    /// What has been [recorded](Self::record), as a VCD file.
    pub fn waveform(&self) -> io::Result<Vec<u8>> {
        let (mut file, end) = (Vec::new(), self.simulator.time());
        self.trace
            .iter()
            .try_for_each(|it| waveform::write(it, end, !self.is_over(), &mut file))?;
        Ok(file)
    }

    /// The same, as an SVG file.
    pub fn plot(&self, title: &str) -> io::Result<Vec<u8>> {
        let (mut file, end) = (Vec::new(), self.simulator.time());
        self.trace.iter().try_for_each(|trace| plot::write(trace, end, title, &mut file))?;
        Ok(file)
    }

    /// Says that the recording is full, and when it filled.
    pub fn why_exhausted(&self) -> String {
        let (time, most) = (clock::seconds(self.simulator.time()), trace::CAPACITY);
        format!("the run stopped at {time}: a trace holds {most} events and bytes")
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
        scenario: Option<Scenario>,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<Ending> {
        let micros = |limit: Duration| limit.as_micros().try_into().unwrap_or(u64::MAX);
        let mut world = self.simulator.world.borrow_mut();
        world.limit = request.limit.map_or(u64::MAX, micros).min(END_OF_TIME);
        world.scenario = scenario.map(Box::new);
        drop(world);
        let ending = self.take_turns(script, request, out);
        // It holds the world too, so neither would ever be dropped.
        let scenario = self.simulator.world.borrow_mut().scenario.take();
        let ending = ending?;
        self.simulator.end_line();
        self.report(out)?;
        Ok(scenario.and_then(|it| it.inspect(fault)).map_or(ending, Ending::Scenario))
    }

    /// Whether the run has reached its limit of time.
    pub(crate) fn is_over(&self) -> bool {
        self.simulator.world.borrow().is_over()
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    fn take_turns(
        &mut self,
        script: &mut Vm<'_, Simulator>,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<Ending> {
        let mut call = request.call.as_ref();
        let mut status = Status::OutOfFuel;
        loop {
            if let Some(ending) = self.wait(status, out)? {
                return Ok(ending);
            }
            status = self.slice(script, request.fuel, out)?;
            let ended = match request.call {
                Some(_) => call.is_none(),
                None => status == Status::Finished && !self.is_over(),
            };
            // A call that has returned is not undone by what its tasks did after it.
            if let Some(cells) = script.result().filter(|_| ended) {
                return Ok(Ending::Script(Outcome::Finished(cells.into())));
            }
            if self.is_over() {
                return Ok(Ending::Script(Outcome::TimeUp));
            }
            if let Some(fault) = fault(script, status) {
                self.simulator.stop();
                return Ok(Ending::Script(Outcome::Faulted(fault)));
            }
            if let Some(entry) = call {
                match script.start(entry.hash, &entry.cells) {
                    Ok(()) => (call, status) = (None, Status::OutOfFuel),
                    Err(StartError::Busy) => {}
                    Err(error) => return Err(Error::refused(error)),
                }
            }
        }
    }

    /// Lets time pass until a script with this status has something to do, or the run ends.
    fn wait(&mut self, status: Status, out: &mut dyn Write) -> Result<Option<Ending>> {
        let (shared, start) = (self.simulator.world.clone(), self.simulator.time());
        let wake = || match status {
            Status::Waiting { .. } if shared.borrow().input_changed => 0,
            _ => clock::wake_time(status),
        };
        loop {
            let world = shared.borrow();
            let until = match self.paced_from {
                Some(_) => wake().min(world.now + LONGEST_NAP),
                // Nothing will ever happen. The clock stays, for the next script on this chip.
                None if wake().min(world.next_outside()).min(world.limit) >= END_OF_TIME => {
                    return Ok(Some(Ending::Script(Outcome::TimeUp)));
                }
                None => wake(),
            };
            drop(world);
            timeline::step(&shared, until);
            self.report(out)?;
            if self.is_interrupted() {
                return Ok(Some(Ending::Interrupted));
            }
            if self.patience == 0 || self.trace.as_ref().is_some_and(Trace::is_full) {
                return Ok(Some(Ending::Exhausted));
            }
            if self.is_over() {
                return Ok(Some(Ending::Script(Outcome::TimeUp)));
            }
            if self.simulator.time() >= wake() {
                break;
            }
        }
        let world = &mut *shared.borrow_mut();
        world.input_changed = false;
        // A wait of no time is part of a polling loop, which must go on moving the clock.
        if world.now > start {
            world.script_pace.rest(world.now);
            world.polled.clear();
        }
        Ok(None)
    }

    /// Gives the script one slice, and lets its computing take time if it uses all of it.
    fn slice(
        &mut self,
        script: &mut Vm<'_, Simulator>,
        fuel: u32,
        out: &mut dyn Write,
    ) -> Result<Status> {
        let shared = self.simulator.world.clone();
        let readings = || shared.borrow().script_pace.readings;
        let (start, at_start) = (self.simulator.time(), readings());
        let mut status = self.spend(script, SLICE_FUEL - POLL_FUEL, fuel, out)?;
        if status == Status::OutOfFuel {
            let near_end = readings();
            status = self.spend(script, POLL_FUEL, fuel, out)?;
            // The time must not land in the middle of a busy-wait.
            if status == Status::OutOfFuel && readings() == near_end {
                let passed = self.simulator.time() - start;
                timeline::compute(&shared, clock::computing_time(passed, near_end - at_start));
            }
        }
        let effort = if status == Status::OutOfFuel { SLICE_FUEL.into() } else { WAKE_EFFORT };
        self.patience = self.patience.saturating_sub(effort);
        Ok(status)
    }

    /// Runs the script for at most `total` fuel, in portions of at most `fuel`.
    fn spend(
        &mut self,
        script: &mut Vm<'_, Simulator>,
        total: u32,
        fuel: u32,
        out: &mut dyn Write,
    ) -> Result<Status> {
        let stride = match (self.paced_from, &self.simulator.world.borrow().scenario) {
            (Some(_), _) => 1,
            (None, Some(_)) => SCENARIO_STRIDE,
            (None, None) => total,
        };
        let (mut left, mut status) = (total, Status::OutOfFuel);
        while left > 0 && status == Status::OutOfFuel {
            let portion = fuel.clamp(1, left.min(stride));
            left -= portion;
            status = match &mut self.engine {
                Some(engine) => engine(script, &mut self.simulator, portion),
                None => script.run(&mut self.simulator, portion),
            };
            self.report(out)?;
            if self.is_interrupted() {
                break;
            }
        }
        Ok(status)
    }

    /// Passes on what has been printed and what has happened, in order, and never ahead of time.
    fn report(&mut self, out: &mut dyn Write) -> Result {
        let world = &mut *self.simulator.world.borrow_mut();
        if let Some((start, origin)) = self.paced_from {
            let due = Duration::from_micros(world.now - origin);
            std::thread::sleep(due.saturating_sub(start.elapsed()));
        }
        if world.log.is_empty() {
            return Ok(());
        }
        for output in world.log.drain(..) {
            match output {
                Output::Text(text) => out.write_all(text.as_bytes())?,
                Output::Event(mut event) => {
                    event.value.truncate(world.limit.saturating_sub(event.at));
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
