//! Everything around the inner loop: fuel, tasks, services and faults.

mod services;
mod task;
mod turns;

pub(crate) use task::Task;

use crate::image::{ExportRow, HandlerRow, Image};
use crate::machine::{Link, Machine, Stop};
use crate::{FaultKind, Host, LoadError, StartError, Status, stay_small};
use task::State;
use turns::Turn;

/// What the machine is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The next task is yet to be chosen.
    Between,
    /// The registers are the current task's.
    Running,
    /// The registers are those of the fault that stopped the script.
    Faulted,
}

pub(crate) struct Scheduler<'a> {
    pub machine: Machine,
    handlers: &'a [[u8; HandlerRow::BYTES]],
    exports: &'a [[u8; ExportRow::BYTES]],
    /// Fuel that was used before it was given.
    debt: u32,
    /// The last fault, and its message as a reference and a length.
    fault: FaultKind,
    pub message: [u32; 2],
    /// The task whose result is kept: the outermost code, until an entry point is started.
    awaited: u8,
    entry_task: u8,
    current: u8,
    living: u8,
    phase: Phase,
    /// Whether the outermost code has ended or waited.
    settled: bool,
    /// Whether any task is [blocked](State::BLOCKED).
    has_blocked: bool,
    /// Set during a run. It stays set if the firmware panics, which leaves the registers stale.
    is_entered: bool,
}

impl<'a> Scheduler<'a> {
    /// As for [`Machine::load`]. The outermost code is yet to be [launched](Self::launch).
    #[inline(never)]
    pub fn load(image: &'a [u8], ram: &mut [u32], firmware: &[Link]) -> Result<Self, LoadError> {
        let body = &Image::parse(image)?.body;
        Ok(Self {
            machine: Machine::load(body, ram, firmware)?,
            handlers: HandlerRow::table(body.handlers),
            exports: ExportRow::table(body.exports),
            debt: 0,
            fault: FaultKind::Failed,
            message: [0; 2],
            awaited: 0,
            entry_task: body.entry_task as u8,
            current: 0,
            living: 0,
            phase: Phase::Between,
            settled: false,
            has_blocked: false,
            is_entered: false,
        })
    }

    pub fn start(&mut self, hash: u32, args: &[u32]) -> Result<(), StartError> {
        let mut exports = self.exports.iter().map(ExportRow::read).inspect(|_| stay_small());
        let function =
            exports.find(|export| export.hash == hash).ok_or(StartError::Unknown)?.function;
        let task = self.entry_task;
        if self.phase == Phase::Faulted || cfg!(panic = "unwind") && self.is_entered {
            return Err(StartError::Faulted);
        }
        if !self.settled || self.machine.task(task).state != State::IDLE {
            return Err(StartError::Busy);
        }
        self.launch_with(task, function.into(), args, 0).ok_or(StartError::Unknown)?;
        self.awaited = task;
        if self.living == 1 {
            self.switch_to(task);
        }
        Ok(())
    }

    #[inline]
    pub fn result(&mut self) -> Option<[u32; 2]> {
        (self.machine.task(self.awaited).state == State::IDLE)
            .then(|| self.machine.result(self.awaited))
    }

    pub fn backtrace(&self) -> impl Iterator<Item = u32> {
        (self.phase != Phase::Between)
            .then(|| self.machine.calls(self.current))
            .into_iter()
            .flatten()
    }

    /// Not generic, so that it is compiled with this crate's settings, once for all firmwares.
    pub fn run_interpreted(&mut self, host: &mut dyn Host, fuel: u32) -> Status {
        self.run(host, fuel, Machine::execute)
    }

    pub fn run(
        &mut self,
        host: &mut dyn Host,
        fuel: u32,
        engine: impl FnMut(&mut Machine) -> Stop,
    ) -> Status {
        if cfg!(panic = "unwind") && core::mem::replace(&mut self.is_entered, true) {
            (self.phase, self.fault, self.message) = (Phase::Faulted, FaultKind::Firmware, [0; 2]);
        }
        let status = self.schedule(host, fuel, engine);
        self.is_entered = false;
        status
    }

    #[inline(always)]
    fn schedule(
        &mut self,
        host: &mut dyn Host,
        fuel: u32,
        mut engine: impl FnMut(&mut Machine) -> Stop,
    ) -> Status {
        *self.machine.fuel() = fuel;
        if self.debt > 0 {
            core::hint::cold_path();
            let debt = core::mem::take(&mut self.debt);
            self.charge(debt);
        }
        // Whether anything has happened that could end a firmware call's wait.
        let mut news = true;
        loop {
            let stop = match self.phase {
                Phase::Running if *self.machine.fuel() == 0 => return Status::OutOfFuel,
                Phase::Running => {
                    news = true;
                    self.machine.lend(host);
                    engine(&mut self.machine)
                }
                Phase::Between if self.living == 0 => return Status::Finished,
                Phase::Between => match self.next_task(host, core::mem::take(&mut news)) {
                    Turn::Runs => continue,
                    Turn::Stops(stop) => stop,
                    Turn::Nobody => return self.idle_status(),
                },
                Phase::Faulted => return Status::Faulted(self.fault),
            };
            match stop {
                Stop::OutOfFuel => {}
                Stop::Finish => self.finish(),
                Stop::Serve(service) => self.serve(host, service),
                Stop::Fault(kind) => self.raise(kind, 0, 0),
                Stop::Wait(import) => {
                    self.block(host, import);
                    // Asking again is free: it happens once for each slice or switch that was paid.
                    self.charge(news.into());
                }
            }
        }
    }

    /// Takes fuel, and what there is not as a debt.
    fn charge(&mut self, amount: u32) {
        let fuel = self.machine.fuel();
        if let Some(left) = fuel.checked_sub(amount) {
            *fuel = left;
        } else {
            self.debt = self.debt.saturating_add(amount - core::mem::take(fuel));
        }
    }

    /// Goes on at the innermost handler, or stops the script.
    #[cold]
    #[inline(never)]
    fn raise(&mut self, kind: FaultKind, message: u32, bytes: u32) {
        (self.fault, self.message) = (kind, [message, bytes]);
        let handler_at = |offset: u32| {
            let after = self.handlers.partition_point(|row| HandlerRow::read(row).end <= offset);
            self.handlers.get(after).map(HandlerRow::read).filter(|row| row.start <= offset)
        };
        let caught = (self.machine.calls(self.current).enumerate())
            .find_map(|(depth, offset)| Some((depth, handler_at(offset)?)));
        match caught.filter(|_| kind != FaultKind::StackFull) {
            Some((depth, handler)) => {
                self.machine.catch(depth, handler);
                self.charge(1 + depth as u32);
            }
            None => self.phase = Phase::Faulted,
        }
    }
}
