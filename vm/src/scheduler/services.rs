//! The operations behind the prefix opcode. A long one does a piece, and stays to be run again.
#![deny(clippy::wildcard_enum_match_arm)]

use super::pieces::first_piece;
use super::turn::State;
use super::{Phase, Scheduler};
use crate::arith::{join, split};
use crate::fuel::Chore;
use crate::isa::Service;
use crate::print::{Format, Printed};
use crate::{FaultKind, Host, stay_small};

/// The most bytes that are copied, filled or compared in one piece.
const PIECE_BYTES: u32 = 512;

/// What came of one piece of a service.
enum Progress {
    /// It is over, with these results.
    Done([u32; 2]),
    /// It is to run again on these arguments.
    Again([u32; 3]),
}

type Outcome = Result<Progress, FaultKind>;

const DONE: Outcome = Ok(Progress::Done([0; 2]));

impl Scheduler<'_> {
    /// # Safety
    /// The phase is [`Phase::Serving`], and `host` is the firmware's.
    #[inline(always)]
    pub(super) unsafe fn serve(&mut self, host: &mut dyn Host) {
        self.charge(Chore::STOP);
        // SAFETY: the caller's.
        unsafe {
            // These are common enough to be worth copies of their own.
            match Service::from_number(self.detail.into()) {
                Some(Service::Sleep) => self.carry_out(host, Service::Sleep),
                Some(Service::Equal) => self.carry_out(host, Service::Equal),
                Some(service) => self.serve_any(host, service),
                None => self.raise(FaultKind::Failed, [0; 2]),
            }
        }
    }

    /// # Safety
    /// As for [`Self::carry_out`].
    #[inline(never)]
    unsafe fn serve_any(&mut self, host: &mut dyn Host, service: Service) {
        // SAFETY: the caller's.
        unsafe { self.carry_out(host, service) }
    }

    /// # Safety
    /// The machine has stopped at this service, and `host` is the firmware's.
    #[inline(always)]
    unsafe fn carry_out(&mut self, host: &mut dyn Host, service: Service) {
        let (takes, gives) = service.cells();
        // SAFETY: the caller's.
        let [a, b, c] = unsafe { self.machine.take_arguments(takes) };
        let kind = || FaultKind::from_number(a).unwrap_or(FaultKind::Failed);
        let outcome = match service {
            Service::Copy => self.copy(a, b, c),
            Service::Fill => self.fill(a, b, c),
            Service::Equal => self.compare(a, b, c),
            Service::PrintNumber => self.print_number(host, join(a, b) as u64, Format(c)),
            Service::PrintText => self.print_text(host, a, b, Format(c)),
            Service::Now => Ok(Progress::Done(split(host.now() as i64))),
            Service::Sleep | Service::SleepUntil => {
                return self.sleep(join(a, b), service == Service::Sleep, host.now());
            }
            // SAFETY: the caller's.
            Service::Spawn => unsafe { self.spawn(host, a, b, c) },
            Service::Fail => return self.raise(kind(), [b, c]),
            Service::Raise => Err(kind()),
            Service::CaughtKind => Ok(Progress::Done([self.fault as u32, 0])),
            Service::CaughtMessage => Ok(Progress::Done(self.message)),
        };
        let (count, cells) = match outcome {
            Ok(Progress::Again(arguments)) => (takes, arguments),
            Ok(Progress::Done([first, second])) => {
                self.phase = Phase::Running;
                (gives, [first, second, 0])
            }
            Err(kind) => return self.raise(kind, [0; 2]),
        };
        // SAFETY: the phase says which of the two it is.
        unsafe { self.machine.give(count, cells) };
    }

    /// Pays for the next piece of a run of `bytes`, and gives its size.
    fn piece(&mut self, bytes: u32) -> u32 {
        let piece = bytes.min(PIECE_BYTES);
        self.charge((piece / Chore::BYTES_PER_WORK).cast_signed());
        piece
    }

    fn copy(&mut self, to: u32, from: u32, bytes: u32) -> Outcome {
        // A fault must come before anything has changed.
        self.machine.writable(to, bytes)?;
        self.machine.bytes(from, bytes)?;
        let piece = self.piece(bytes);
        // Where the two may overlap with the target above, the end goes first.
        let (skipped, done) = if to > from { (bytes - piece, 0) } else { (0, piece) };
        self.machine.copy(to + skipped, from + skipped, piece)?;
        Ok(rest([to + done, from + done, bytes - piece], 0))
    }

    fn fill(&mut self, to: u32, pattern: u32, bytes: u32) -> Outcome {
        self.machine.writable(to, bytes)?;
        let piece = self.piece(bytes);
        self.machine.fill(to, pattern, piece)?;
        Ok(rest([to + piece, pattern, bytes - piece], 0))
    }

    fn compare(&mut self, a: u32, b: u32, bytes: u32) -> Outcome {
        let piece = self.piece(bytes);
        let (first, second) = (self.machine.bytes(a, bytes)?, self.machine.bytes(b, bytes)?);
        let (mut first, mut second) = (first.get(..piece as usize).unwrap_or(first), second);
        // `memcmp` takes long to start, and most texts that differ do so early.
        while let ([x, more @ ..], [y, others @ ..]) = (first, second)
            && x == y
        {
            (first, second) = (more, others);
            stay_small();
        }
        match first.is_empty() {
            true => Ok(rest([a + piece, b + piece, bytes - piece], true.into())),
            false => DONE,
        }
    }

    fn print_number(&mut self, host: &mut dyn Host, bits: u64, format: Format) -> Outcome {
        self.print(host, Printed::Number { bits, format });
        self.printed(host, 0);
        DONE
    }

    fn print_text(
        &mut self,
        host: &mut dyn Host,
        text: u32,
        bytes: u32,
        format: Format,
    ) -> Outcome {
        let whole = self.machine.bytes(text, bytes)?;
        let (piece, format, format_of_rest) = first_piece(whole, format);
        let length = piece.len() as u32;
        self.print(host, Printed::Text { bytes: piece, format });
        self.printed(host, length);
        let again = |Format(format)| Ok(Progress::Again([text + length, bytes - length, format]));
        format_of_rest.map_or(DONE, again)
    }

    #[inline(never)]
    fn print(&self, host: &mut dyn Host, item: Printed<'_>) {
        // Reading a simulated clock takes time, so it is left alone unless it matters.
        if self.muted_from == u64::MAX || host.now() < self.muted_from {
            host.print(item);
        }
    }

    fn printed(&mut self, host: &mut dyn Host, bytes: u32) {
        self.charge(Chore::PRINT + Chore::PRINTED_BYTE * bytes.cast_signed());
        self.give_way(host.is_congested() || host.needs_processor());
    }

    #[inline(always)]
    fn sleep(&mut self, time: i64, is_relative: bool, now: u64) {
        let from = if is_relative { now } else { 0 };
        let wake = from.saturating_add(time.max(0) as u64);
        self.suspend(if wake > now { State::ASLEEP } else { State::YIELDED }, wake);
    }

    /// # Safety
    /// `host` is the firmware's.
    #[inline(always)]
    unsafe fn spawn(
        &mut self,
        host: &mut dyn Host,
        function: u32,
        first: u32,
        count: u32,
    ) -> Outcome {
        self.charge_for_tasks();
        let owned = self.machine.turns().skip(first as usize).take(count as usize);
        let copy = owned.inspect(|_| stay_small()).position(|task| task.state == State::IDLE);
        let copy = copy.ok_or(FaultKind::TaskRunning)? as u32;
        let task = (first + copy) as u8;
        // SAFETY: that task has just been found, and is idle.
        unsafe { self.launch(task, function, copy, host.now()) }.ok_or(FaultKind::StackFull)?;
        // SAFETY: the caller's.
        unsafe { self.machine.announce_spawn(host, task) };
        Ok(Progress::Done([copy, 0]))
    }
}

/// Goes on with these arguments, the last of which is the bytes left, or ends with `result`.
fn rest(arguments: [u32; 3], result: u32) -> Progress {
    if arguments[2] == 0 { Progress::Done([result, 0]) } else { Progress::Again(arguments) }
}
