//! Everything around the inner loop: fuel, tasks, services and faults.

use crate::arith::{join, split};
use crate::image::{ExportRow, HandlerRow, Image};
use crate::isa::{Service, beneath};
use crate::machine::{Link, Machine, Stop};
use crate::print::{Format, Printed};
use crate::task::{State, Task};
use crate::{FaultKind, Host, LoadError, StartError, Status, stay_small};

/// The bytes that a service moves or prints for one unit of fuel.
const BYTES_PER_FUEL: u32 = 16;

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
            is_entered: false,
        })
    }

    /// Readies an idle task, unless there is no such function or no room for it.
    #[inline(never)]
    pub fn launch(&mut self, task: u8, function: u32, args: &[u32], wake: u64) -> Option<()> {
        let function = self.machine.function(function)?;
        (usize::from(function.takes) == beneath(args.len())).then_some(())?;
        self.machine.prepare(task, function, args)?;
        let record = self.machine.task(task);
        record.set(State::READY, wake);
        record.rank = self.living;
        self.living += 1;
        Some(())
    }

    pub fn start(&mut self, hash: u32, args: &[u32]) -> Result<(), StartError> {
        let export = self.exports.iter().map(ExportRow::read).find(|export| export.hash == hash);
        let (function, task) = (export.ok_or(StartError::Unknown)?.function, self.entry_task);
        if self.phase == Phase::Faulted || self.is_entered {
            return Err(StartError::Faulted);
        }
        if !self.settled || self.machine.task(task).state != State::IDLE {
            return Err(StartError::Busy);
        }
        self.launch(task, function.into(), args, 0).ok_or(StartError::Unknown)?;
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
        let debt = core::mem::take(&mut self.debt);
        self.charge(debt);
        // Whether anything has happened that could end a firmware call's wait.
        let mut news = true;
        loop {
            let mut stop = None;
            match self.phase {
                Phase::Faulted => return Status::Faulted(self.fault),
                Phase::Between if self.living == 0 => return Status::Finished,
                Phase::Between => match self.next_task(host, core::mem::take(&mut news)) {
                    Ok(polled) => stop = polled,
                    Err(status) => return status,
                },
                Phase::Running => {}
            }
            if stop.is_none() {
                if *self.machine.fuel() == 0 {
                    return Status::OutOfFuel;
                }
                self.machine.lend(host);
                (stop, news) = (Some(engine(&mut self.machine)), true);
            }
            let outcome = match stop {
                None | Some(Stop::OutOfFuel) => continue,
                Some(Stop::Finish) => {
                    self.finish();
                    continue;
                }
                Some(Stop::Wait(import)) => {
                    self.machine.task(self.current).import = import;
                    self.suspend(State::BLOCKED, host.now());
                    // Asking again is free: it happens once for each slice or switch that was paid.
                    self.charge(news.into());
                    continue;
                }
                Some(Stop::Serve(service)) => self.serve(host, service),
                Some(Stop::Fault(kind)) => Err((kind, [0; 2])),
            };
            if let Err((kind, message)) = outcome {
                self.raise(kind, message);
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

    #[inline(never)]
    fn switch_to(&mut self, task: u8) {
        self.machine.resume(task);
        (self.current, self.phase) = (task, Phase::Running);
    }

    /// Switches to the task whose turn it is, and gives the stop that it meets at once if it is in
    /// a firmware call. Gives the script's status if no task can run.
    #[inline(always)]
    fn next_task(&mut self, host: &mut dyn Host, news: bool) -> Result<Option<Stop>, Status> {
        let (mut task, mut earliest) = (0, Task::NEVER);
        for (index, record) in (0..=u8::MAX).zip(self.machine.tasks()) {
            if record.state == State::BLOCKED && news {
                record.state = State::WAITING;
            }
            if !matches!(record.state, State::IDLE | State::BLOCKED) && record.turn() < earliest {
                (task, earliest) = (index, record.turn());
            }
            stay_small();
        }
        let record = self.machine.task(task);
        if earliest == Task::NEVER || record.state == State::ASLEEP && earliest.0 > host.now() {
            return Err(self.idle_until(earliest.0));
        }
        let (state, import) = (core::mem::replace(&mut record.state, State::READY), record.import);
        self.switch_to(task);
        if state == State::YIELDED {
            // Every task that was ready has had its turn: a new round begins.
            let yielded = self.machine.tasks().iter_mut().filter(|t| t.state == State::YIELDED);
            for task in yielded {
                task.state = State::READY;
                stay_small();
            }
        } else if state == State::WAITING {
            self.machine.lend(host);
            return Ok(self.machine.poll(import).err());
        }
        Ok(None)
    }

    /// The status of a script whose first sleeper wakes at `until`, if it has any.
    #[inline(never)]
    fn idle_until(&mut self, mut until: u64) -> Status {
        let mut status = Status::Asleep { until };
        for task in 0..self.machine.tasks().len() as u8 {
            if self.machine.task(task).state == State::BLOCKED {
                until = until.min(self.machine.deadline(task));
                status = Status::Waiting { until: (until != u64::MAX).then_some(until) };
            }
            stay_small();
        }
        status
    }

    fn suspend(&mut self, state: State, wake: u64) {
        self.machine.suspend(self.current);
        self.machine.task(self.current).set(state, wake);
        (self.phase, self.settled) = (Phase::Between, true);
    }

    fn finish(&mut self) {
        self.machine.keep_result();
        let record = self.machine.task(self.current);
        record.state = State::IDLE;
        let rank = record.rank;
        self.living -= 1;
        if rank < self.living {
            let later = self.machine.tasks().iter_mut().filter(|task| task.rank > rank);
            for task in later {
                task.rank -= 1;
                stay_small();
            }
        }
        (self.phase, self.settled) = (Phase::Between, true);
    }

    #[inline]
    fn serve(&mut self, host: &mut dyn Host, service: u8) -> Result<(), (FaultKind, [u32; 2])> {
        let plain = |kind| (kind, [0; 2]);
        let service = Service::from_number(service.into()).ok_or(plain(FaultKind::Failed))?;
        let [a, b, c] = self.machine.service_args(service);
        let (mut results, mut bytes) = ([0; 2], 0);
        match service {
            Service::Copy | Service::Fill | Service::Equal => {
                results[0] = self.bulk(service, a, b, c).map_err(plain)?;
                bytes = c;
            }
            Service::PrintNumber => {
                host.print(Printed::Number { bits: join(a, b) as u64, format: Format(c) });
            }
            Service::PrintText => {
                let text = self.machine.bytes(a, b).map_err(plain)?;
                host.print(Printed::Text { bytes: text, format: Format(c) });
                bytes = b;
            }
            Service::Now => results = split(host.now() as i64),
            Service::Sleep | Service::SleepUntil => {
                let now = host.now();
                let from = if service == Service::Sleep { now } else { 0 };
                match from.saturating_add(join(a, b).max(0) as u64) {
                    wake if wake > now => self.suspend(State::ASLEEP, wake),
                    wake => self.suspend(State::YIELDED, wake),
                }
                self.charge(1);
                return Ok(());
            }
            Service::Spawn => results[0] = self.spawn(a, b, c, host.now()).map_err(plain)?,
            Service::Fail => {
                return Err((FaultKind::from_number(a).unwrap_or(FaultKind::Failed), [b, c]));
            }
            Service::CaughtKind => results[0] = self.fault as u32,
            Service::CaughtMessage => results = self.message,
        }
        self.machine.service_results(service, results);
        self.charge(1 + bytes / BYTES_PER_FUEL);
        if matches!(service, Service::PrintNumber | Service::PrintText) && host.is_congested() {
            *self.machine.fuel() = 0;
        }
        Ok(())
    }

    #[inline(never)]
    fn bulk(&mut self, service: Service, a: u32, b: u32, bytes: u32) -> Result<u32, FaultKind> {
        match service {
            Service::Copy => self.machine.copy(a, b, bytes).map(|()| 0),
            Service::Fill => self.machine.fill(a, b, bytes).map(|()| 0),
            _ => {
                let (a, b) = (self.machine.bytes(a, bytes)?, self.machine.bytes(b, bytes)?);
                Ok(a.iter().zip(b).all(|(a, b)| a == b).into())
            }
        }
    }

    #[inline(never)]
    fn spawn(&mut self, function: u32, first: u32, count: u32, now: u64) -> Result<u32, FaultKind> {
        let tasks = self.machine.tasks().get(first as usize..).unwrap_or_default();
        let idle = tasks.iter().take(count as usize).position(|task| task.state == State::IDLE);
        let copy = idle.ok_or(FaultKind::TaskRunning)? as u32;
        self.launch((first + copy) as u8, function, &[copy], now).ok_or(FaultKind::StackFull)?;
        Ok(copy)
    }

    /// Goes on at the innermost handler, or stops the script.
    #[inline(never)]
    fn raise(&mut self, kind: FaultKind, message: [u32; 2]) {
        (self.fault, self.message) = (kind, message);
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
