//! The run loop: gives a script its slices, waits between them, and passes on what happens.

use std::io::{self, Write};
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use puce_base::run::{Fault, Outcome, Request};
use puce_base::{Error, Result, note};
use puce_boards::Wiring;
use puce_vm::run::{End, Goal, Wake};
use puce_vm::{Status, Vm};

use crate::chip::Chip;
use crate::clock::{self, POLL_FUEL, SLICE_FUEL};
use crate::controls::Controls;
use crate::scenario::Scenario;
use crate::simulator::Simulator;
use crate::trace::{self, Trace};
use crate::view::View;
use crate::world::{Output, Shared};
use crate::{plot, timeline, waveform};

/// Runs a script for some fuel: [`Vm::run`], or a back end that stands in for it.
pub type Engine<'a, C = Simulator> = &'a mut dyn FnMut(&mut Vm<'_, C>, &mut C, u32) -> Status;

/// In real time, the longest wait between two looks at the flag that stops a run.
const LONGEST_NAP: u64 = 50_000;

/// A script's durations are signed, so its clock ends here.
const END_OF_TIME: u64 = i64::MAX as u64;

/// Beside a scenario, the most fuel between two reports, since one transfer can outlast any
/// number of the scenario's events.
const SCENARIO_STRIDE: u32 = 100;

/// What a slice that ends in a wait counts for in [`Session::effort_left`], in units of fuel.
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
    /// [`Session::effort_left`] ran out, or the trace is full.
    Exhausted,
}

/// A simulated chip, and those who watch it.
pub struct Session<'a, C = Simulator> {
    /// The chip. It keeps its state from one script to the next.
    pub chip: C,
    world: Shared,
    /// Stops the run once it is set.
    pub interrupt: Option<&'a AtomicBool>,
    /// Roughly the fuel after which to give up.
    pub effort_left: u64,
    /// Stands in for the interpreter, for the script but not for its scenario.
    pub engine: Option<Engine<'a, C>>,
    /// The time after which the run is interrupted. Unlike a limit, it loses nothing, so the run can
    /// go on later.
    pub(crate) pause_at: Option<u64>,
    /// A moment on both clocks, if virtual time is to keep pace with the wall clock.
    paced_from: Option<(Instant, u64)>,
    view: Option<View>,
    trace: Option<Trace>,
}

impl Session<'_> {
    /// A fresh simulator with these devices, which nobody watches.
    pub fn new(wiring: &'static Wiring) -> Self {
        Self::on(Simulator::with(&Controls::new(wiring)))
    }
}

impl<C: Chip> Session<'_, C> {
    /// A session on this chip, which nobody watches.
    pub fn on(mut chip: C) -> Self {
        Self {
            world: chip.core().world.clone(),
            chip,
            pause_at: None,
            interrupt: None,
            effort_left: u64::MAX,
            engine: None,
            paced_from: None,
            view: None,
            trace: None,
        }
    }

    /// The chip's pins and buses, from outside.
    pub fn controls(&self) -> Controls {
        Controls(self.world.clone())
    }

    /// The virtual time, in microseconds.
    pub fn time(&self) -> u64 {
        self.world.borrow().now
    }

    /// From now on, keeps to the wall clock.
    pub fn pace_from_now(&mut self) {
        self.paced_from = Some((Instant::now(), self.time()));
    }

    /// From now on, records every wire.
    pub fn record(&mut self) {
        self.trace = Some(Trace::default());
    }

    /// Each signal that is being shown, as one line for the whole run.
    pub fn summary(&self) -> String {
        self.view.as_ref().map(|view| view.summary(self.time())).unwrap_or_default()
    }

    /// What has been [recorded](Self::record), as a VCD file.
    pub fn waveform(&self) -> io::Result<Vec<u8>> {
        let (mut file, end) = (Vec::new(), self.time());
        self.trace
            .iter()
            .try_for_each(|it| waveform::write(it, end, !self.is_over(), &mut file))?;
        Ok(file)
    }

    /// The same, as an SVG file.
    pub fn plot(&self, title: &str) -> io::Result<Vec<u8>> {
        let (mut file, end) = (Vec::new(), self.time());
        self.trace.iter().try_for_each(|trace| plot::write(trace, end, title, &mut file))?;
        Ok(file)
    }

    /// Says that the recording is full, and when it filled.
    pub fn why_exhausted(&self) -> String {
        let (time, most) = (clock::seconds(self.time()), trace::CAPACITY);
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
        script: &mut Vm<'_, C>,
        scenario: Option<Scenario>,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<Ending> {
        let mut world = self.world.borrow_mut();
        world.limit = request.limit.map_or(u64::MAX, clock::micros).min(END_OF_TIME);
        world.scenario = scenario.map(|scenario| Box::new(scenario) as _);
        drop(world);
        let ending = self.take_turns(script, request, out);
        // It holds the world too, so neither would ever be dropped.
        let scenario = self.world.borrow_mut().scenario.take();
        let ending = ending?;
        self.flush(out)?;
        Ok(scenario.and_then(|it| it.fault()).map_or(ending, Ending::Scenario))
    }

    /// Passes on all that has been printed, even of a line that has not ended.
    pub(crate) fn flush(&mut self, out: &mut dyn Write) -> Result {
        self.chip.core().end_line();
        self.report(out)
    }

    /// Whether the run has reached its limit of time.
    fn is_over(&self) -> bool {
        self.world.borrow().is_over()
    }

    fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
            || self.pause_at.is_some_and(|time| self.time() > time)
    }

    fn take_turns(
        &mut self,
        script: &mut Vm<'_, C>,
        request: &Request,
        out: &mut dyn Write,
    ) -> Result<Ending> {
        let mut goal = match &request.call {
            Some(call) => Goal::Call { hash: call.hash, arguments: &call.cells },
            None => Goal::End,
        };
        let mut wake = Wake::Now;
        let end = loop {
            if let Some(ending) = self.wait(wake, out)? {
                return Ok(ending);
            }
            let status = self.slice(script, request.fuel, out)?;
            match goal.after_slice(script, status, self.is_over()) {
                Continue(next) => wake = next,
                Break(end) => break end,
            }
        };
        Ok(Ending::Script(match end {
            End::Finished(cells) => Outcome::Finished(cells.into()),
            End::TimeUp => Outcome::TimeUp,
            End::Faulted(kind) => {
                self.chip.stop();
                Outcome::Faulted(Fault::of(script, kind))
            }
            End::NotStarted(error) => return Err(Error::refused(error)),
        }))
    }

    /// Lets time pass until the script has something to do, or the run ends.
    pub(crate) fn wait(&mut self, wake: Wake, out: &mut dyn Write) -> Result<Option<Ending>> {
        let (shared, start) = (self.world.clone(), self.time());
        let due = || wake.time(if shared.borrow().input_changed { 0 } else { u64::MAX });
        let pause = self.pause_at.unwrap_or(u64::MAX);
        let ending = loop {
            let world = shared.borrow();
            let until = due().min(pause);
            let until = match self.paced_from {
                Some(_) => until.min(world.now + LONGEST_NAP),
                // Nothing will ever happen. The clock stays, for the next script on this chip.
                None if until.min(world.next_outside()).min(world.limit) >= END_OF_TIME => {
                    return Ok(Some(Ending::Script(Outcome::TimeUp)));
                }
                None => until,
            };
            drop(world);
            timeline::step(&shared, until);
            self.report(out)?;
            if self.is_interrupted() {
                return Ok(Some(Ending::Interrupted));
            }
            if self.effort_left == 0 || self.trace.as_ref().is_some_and(Trace::is_full) {
                return Ok(Some(Ending::Exhausted));
            }
            if self.is_over() {
                return Ok(Some(Ending::Script(Outcome::TimeUp)));
            }
            match self.time() {
                now if now >= due() => break None,
                now if now >= pause => break Some(Ending::Interrupted),
                _ => {}
            }
        };
        let world = &mut *shared.borrow_mut();
        world.input_changed = false;
        // A wait of no time is part of a polling loop, which must go on moving the clock.
        if world.now > start {
            world.script_readings.rest(world.now);
            world.polled.clear();
        }
        Ok(ending)
    }

    /// Gives the script one slice, and lets its computing take time if it uses all of it.
    fn slice(&mut self, script: &mut Vm<'_, C>, fuel: u32, out: &mut dyn Write) -> Result<Status> {
        let shared = self.world.clone();
        let readings = || shared.borrow().script_readings.count;
        let (start, at_start) = (self.time(), readings());
        let mut status = self.spend(script, SLICE_FUEL - POLL_FUEL, fuel, out)?;
        if status == Status::OutOfFuel && !self.is_interrupted() {
            let near_end = readings();
            status = self.spend(script, POLL_FUEL, fuel, out)?;
            // The time must not land in the middle of a busy-wait.
            if status == Status::OutOfFuel && readings() == near_end {
                let passed = self.time() - start;
                timeline::compute(&shared, clock::computing_time(passed, near_end - at_start));
            }
        }
        let effort = if status == Status::OutOfFuel { SLICE_FUEL.into() } else { WAKE_EFFORT };
        self.effort_left = self.effort_left.saturating_sub(effort);
        Ok(status)
    }

    /// Runs the script for at most `total` fuel, in portions of at most `fuel`.
    fn spend(
        &mut self,
        script: &mut Vm<'_, C>,
        total: u32,
        fuel: u32,
        out: &mut dyn Write,
    ) -> Result<Status> {
        let stride = match self.world.borrow().scenario {
            _ if self.paced_from.is_some() || self.pause_at.is_some() => 1,
            Some(_) => SCENARIO_STRIDE,
            None => total,
        };
        let (mut left, mut status) = (total, Status::OutOfFuel);
        while left > 0 && status == Status::OutOfFuel {
            let portion = fuel.clamp(1, left.min(stride));
            left -= portion;
            status = match &mut self.engine {
                Some(engine) => engine(script, &mut self.chip, portion),
                None => script.run(&mut self.chip, portion),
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
        let world = &mut *self.world.borrow_mut();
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
