//! The operations behind the prefix opcode.

use super::Scheduler;
use super::task::State;
use crate::arith::{join, split};
use crate::isa::Service;
use crate::print::{Format, Printed};
use crate::{FaultKind, Host, stay_small};

/// The bytes that a service moves or prints for one unit of fuel.
const BYTES_PER_FUEL: u32 = 16;

impl Scheduler<'_> {
    /// Carries out the service at which the machine stopped.
    #[inline(always)]
    pub(super) fn serve(&mut self, host: &mut dyn Host, number: u8) {
        let outcome = match Service::from_number(number.into()) {
            Some(service @ (Service::Copy | Service::Fill | Service::Equal)) => self.bulk(service),
            Some(service @ (Service::Sleep | Service::SleepUntil)) => {
                return self.sleep(service == Service::Sleep, host.now());
            }
            Some(service) => self.serve_seldom(host, service),
            None => Err(FaultKind::Failed),
        };
        if let Err(kind) = outcome {
            self.raise(kind, 0, 0);
        }
    }

    #[inline(never)]
    fn bulk(&mut self, service: Service) -> Result<(), FaultKind> {
        let [a, b, bytes] = self.machine.take_arguments(3);
        match service {
            Service::Copy => self.machine.copy(a, b, bytes)?,
            Service::Fill => self.machine.fill(a, b, bytes)?,
            _ => {
                let (a, b) = (self.machine.bytes(a, bytes)?, self.machine.bytes(b, bytes)?);
                let is_equal = a.iter().zip(b).inspect(|_| stay_small()).all(|(a, b)| a == b);
                self.machine.give_results(1, [is_equal.into(), 0]);
            }
        }
        self.charge(1 + bytes / BYTES_PER_FUEL);
        Ok(())
    }

    #[inline(never)]
    fn sleep(&mut self, is_relative: bool, now: u64) {
        let [low, high, _] = self.machine.take_arguments(2);
        let from = if is_relative { now } else { 0 };
        let wake = from.saturating_add(join(low, high).max(0) as u64);
        self.suspend(if wake > now { State::ASLEEP } else { State::YIELDED }, wake);
        self.charge(1);
    }

    #[inline(never)]
    fn serve_seldom(&mut self, host: &mut dyn Host, service: Service) -> Result<(), FaultKind> {
        let (takes, gives) = service.cells();
        let [a, b, c] = self.machine.take_arguments(takes);
        let (mut results, mut bytes) = ([0; 2], 0);
        match service {
            Service::PrintNumber => {
                host.print(Printed::Number { bits: join(a, b) as u64, format: Format(c) });
            }
            Service::PrintText => {
                host.print(Printed::Text { bytes: self.machine.bytes(a, b)?, format: Format(c) });
                bytes = b;
            }
            Service::Now => results = split(host.now() as i64),
            Service::Spawn => {
                results[0] = self.spawn(a, b, c, host.now())?;
                host.task_spawned(b.wrapping_add(results[0]) as u8);
            }
            Service::CaughtKind => results[0] = self.fault as u32,
            Service::CaughtMessage => results = self.message,
            _ => {
                let kind = FaultKind::from_number(a).unwrap_or(FaultKind::Failed);
                let [message, bytes] = if service == Service::Fail { [b, c] } else { [0; 2] };
                self.raise(kind, message, bytes);
                return Ok(());
            }
        }
        self.machine.give_results(gives, results);
        self.charge(1 + bytes / BYTES_PER_FUEL);
        if matches!(service, Service::PrintNumber | Service::PrintText) && host.is_congested() {
            *self.machine.fuel() = 0;
        }
        Ok(())
    }

    #[inline(always)]
    fn spawn(&mut self, function: u32, first: u32, count: u32, now: u64) -> Result<u32, FaultKind> {
        let tasks = self.machine.tasks().get(first as usize..).unwrap_or_default();
        let mut owned = tasks.iter().take(count as usize).inspect(|_| stay_small());
        let copy =
            owned.position(|task| task.state == State::IDLE).ok_or(FaultKind::TaskRunning)?;
        let (task, copy) = ((first as usize + copy) as u8, copy as u32);
        self.launch(task, function, copy, now).ok_or(FaultKind::StackFull)?;
        Ok(copy)
    }
}
