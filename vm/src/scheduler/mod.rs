//! Everything around the inner loop: fuel, tasks, services and faults.
//!
//! Each job is done in pieces of bounded size, and a piece starts only while there is work left.
//!
//! The machine's `unsafe` functions rely on two invariants, which only this module can break:
//!
//! - **Phase**: the registers are as the [`Phase`] says.
//! - **Tasks**: every task number here exists, and a task that is neither idle nor current has been
//!   prepared or suspended. A blocked or waiting one was suspended in a call of its `import`.
#![allow(unsafe_code)]

mod faults;
mod pieces;
mod services;
mod switching;
mod turn;

pub(crate) use turn::Turn;

use crate::fuel::{Chore, MAX_FUEL, WORK_PER_FUEL};
use crate::image::{ExportRow, HandlerRow, Image};
use crate::machine::{Link, Machine, NO_WORK, Stop};
use crate::{FaultKind, Host, LoadError, StartError, Status, stay_small};
use switching::{Round, Search};
use turn::State;

/// What the machine is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The next task is yet to be chosen.
    Between,
    /// The registers are the current task's, between two instructions.
    Running,
    /// They are that task's, at its end.
    Ending,
    /// They are that task's, at the service with the number in `detail`.
    Serving,
    /// They are that task's, in a call of the import with the index in `detail`.
    Calling,
    /// They are those of the last fault, whose handler is being looked for.
    Unwinding,
    /// They are those of the fault that stopped the script.
    Faulted,
}

pub(crate) struct Scheduler<'a> {
    machine: Machine,
    handlers: &'a [[u8; HandlerRow::BYTES]],
    exports: &'a [[u8; ExportRow::BYTES]],
    /// The last fault, and its message as a reference and a length.
    fault: FaultKind,
    message: [u32; 2],
    /// The task whose result is kept: the outermost code, until an entry point is started.
    awaited: u8,
    entry_task: u8,
    living: u8,
    phase: Phase,
    detail: u8,
    /// Whether the outermost code has ended or waited.
    has_waited: bool,
    /// Of the [blocked](State::BLOCKED) tasks, the one whose deadline comes first.
    most_urgent: Option<u8>,
    round: Round,
    search: Search,
    /// Whether the current task had yielded, so that all the others that were ready have had a turn.
    all_had_turns: bool,
    /// Set during a run. It stays set if the firmware panics, which leaves the registers stale.
    is_entered: bool,
    /// The time from which nothing is printed, or `u64::MAX`.
    pub muted_from: u64,
}

impl<'a> Scheduler<'a> {
    /// Loads an image, and readies its outermost code.
    #[inline(never)]
    pub fn load(
        image: &'a [u8],
        ram: &'a mut [u32],
        firmware: &'a [Link],
    ) -> Result<Self, LoadError> {
        let body = &Image::parse(image)?.body;
        let mut scheduler = Self {
            // SAFETY: `'a` keeps the borrows.
            machine: unsafe { Machine::load(body, ram, firmware)? },
            handlers: HandlerRow::table(body.handlers),
            exports: ExportRow::table(body.exports),
            fault: FaultKind::Failed,
            message: [0; 2],
            awaited: 0,
            entry_task: body.entry_task as u8,
            living: 0,
            phase: Phase::Between,
            detail: 0,
            has_waited: false,
            most_urgent: None,
            round: Round::Due,
            search: Search::default(),
            all_had_turns: false,
            is_entered: false,
            muted_from: u64::MAX,
        };
        // SAFETY: loading has checked that the entry task exists, and so does task 0.
        unsafe { scheduler.launch(0, 0, 0, 0) }.ok_or(LoadError::Malformed)?;
        Ok(scheduler)
    }

    pub fn start(&mut self, hash: u32, args: &[u32]) -> Result<(), StartError> {
        let mut exports = self.exports.iter().map(ExportRow::read).inspect(|_| stay_small());
        let function =
            exports.find(|export| export.hash == hash).ok_or(StartError::Unknown)?.function;
        let task = self.entry_task;
        if self.phase == Phase::Faulted || cfg!(panic = "unwind") && self.is_entered {
            return Err(StartError::Faulted);
        }
        // SAFETY: Tasks; and if no other task lives, the registers are nobody's.
        unsafe {
            if !self.has_waited || self.machine.turn(task).state != State::IDLE {
                return Err(StartError::Busy);
            }
            self.launch_with(task, function.into(), args, 0).ok_or(StartError::Unknown)?;
            if self.living == 1 {
                self.switch_to(task);
            } else {
                self.search = Search::default();
            }
        }
        self.awaited = task;
        Ok(())
    }

    #[inline]
    pub fn result(&mut self) -> Option<[u32; 2]> {
        // SAFETY: Tasks.
        unsafe {
            (self.machine.turn(self.awaited).state == State::IDLE)
                .then(|| self.machine.result(self.awaited))
        }
    }

    #[inline]
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    #[inline]
    pub fn globals(&mut self) -> &mut [u32] {
        self.machine.globals()
    }

    /// Not generic, so that it is compiled with this crate's settings, once for all firmwares.
    ///
    /// # Safety
    /// `host` is of the type that the firmware's functions were made for.
    pub unsafe fn run_interpreted(&mut self, host: &mut dyn Host, fuel: u32) -> Status {
        // SAFETY: the caller's; and `run` hands the machine over as `execute` needs it.
        unsafe { self.run(host, fuel, |machine| machine.execute()) }
    }

    /// # Safety
    /// As for [`Self::run_interpreted`]; and `engine` does what the interpreter does, up to its
    /// next stop.
    pub unsafe fn run(
        &mut self,
        host: &mut dyn Host,
        fuel: u32,
        engine: impl FnMut(&mut Machine) -> Stop,
    ) -> Status {
        if cfg!(panic = "unwind") && core::mem::replace(&mut self.is_entered, true) {
            (self.phase, self.fault, self.message) = (Phase::Faulted, FaultKind::Firmware, [0; 2]);
        }
        // What the last slice overdrew is owed, so that the size of slices changes no count.
        let work = self.machine.work();
        *work = (*work).min(NO_WORK) + (fuel.min(MAX_FUEL) * WORK_PER_FUEL).cast_signed();
        // SAFETY: the caller's.
        let status = unsafe { self.schedule(host, engine) };
        self.is_entered = false;
        status
    }

    /// # Safety
    /// As for [`Self::run`].
    #[inline(always)]
    unsafe fn schedule(
        &mut self,
        host: &mut dyn Host,
        mut engine: impl FnMut(&mut Machine) -> Stop,
    ) -> Status {
        loop {
            if *self.machine.work() < 0 && !self.may_overdraw() {
                return self.pause();
            }
            if self.phase == Phase::Running {
                self.round = Round::Due;
                self.machine.lend(host);
                let stop = engine(&mut self.machine);
                self.stopped(stop);
                if *self.machine.work() < 0 {
                    continue;
                }
            }
            // SAFETY: Phase, for each; and the caller's.
            unsafe {
                match self.phase {
                    Phase::Running => {}
                    Phase::Serving => self.serve(host),
                    Phase::Calling => self.leave_call(host),
                    Phase::Unwinding => self.unwind(host),
                    Phase::Ending => {
                        self.finish();
                        if self.living == 0 {
                            return self.rest(Status::Finished);
                        }
                    }
                    Phase::Between => {
                        if let Some(status) = self.next_task(host) {
                            return self.rest(status);
                        }
                    }
                    Phase::Faulted => return Status::Faulted(self.fault),
                }
            }
        }
    }

    /// Notes what is to be done about a stop.
    #[inline(always)]
    fn stopped(&mut self, stop: Stop) {
        match stop {
            Stop::OutOfFuel => return,
            Stop::Finish => self.phase = Phase::Ending,
            Stop::Serve(service) => (self.phase, self.detail) = (Phase::Serving, service),
            Stop::Wait(import) => (self.phase, self.detail) = (Phase::Calling, import),
            Stop::Fault(kind) => self.raise(kind, [0; 2]),
        }
        self.machine.settle();
    }

    /// Ends a slice that has no work left.
    #[cold]
    fn pause(&mut self) -> Status {
        // Credit would lengthen the next slice. A desktop keeps it, since the simulator's clock
        // needs the same count of fuel however that is sliced.
        if cfg!(target_os = "none") {
            self.machine.forfeit_credit();
        }
        if self.round == Round::Begun && self.most_urgent.is_some() {
            self.round = Round::Interrupted;
        }
        match self.phase {
            Phase::Faulted => Status::Faulted(self.fault),
            Phase::Between if self.living == 0 => Status::Finished,
            _ => Status::OutOfFuel,
        }
    }

    /// Ends a slice that has nothing left to do, and so owes nothing.
    #[inline(always)]
    fn rest(&mut self, status: Status) -> Status {
        (*self.machine.work(), self.round) = (NO_WORK, Round::Due);
        status
    }

    #[inline(always)]
    fn charge(&mut self, work: i32) {
        *self.machine.work() -= work;
    }

    /// Pays for a glance at every task.
    #[inline(always)]
    fn charge_for_tasks(&mut self) {
        self.charge(Chore::GLANCE * i32::from(self.machine.task_count()));
    }

    /// Ends the slice if the firmware asks for that.
    fn give_way(&mut self, is_asked: bool) {
        if is_asked {
            let work = self.machine.work();
            *work = (*work).min(NO_WORK);
        }
    }
}
