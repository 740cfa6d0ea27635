//! From a fault to its handler.

use super::{Phase, Scheduler};
use crate::fuel::Chore;
use crate::image::HandlerRow;
use crate::{FaultKind, Host};

impl Scheduler<'_> {
    /// The last fault's message, as a reference and a length.
    pub fn message(&self) -> [u32; 2] {
        self.message
    }

    pub fn backtrace(&self) -> impl Iterator<Item = u32> {
        let depths = 0..if self.phase == Phase::Between { 0 } else { usize::MAX };
        // SAFETY: Phase. A firmware's panic leaves `rp` as it was, which is all that this follows.
        depths.map_while(|depth| unsafe { self.machine.offset_at(depth) })
    }

    /// Makes the current task fault at the instruction where it has stopped.
    #[cold]
    pub(super) fn raise(&mut self, kind: FaultKind, message: [u32; 2]) {
        let can_be_caught = kind != FaultKind::StackFull && !self.handlers.is_empty();
        self.phase = if can_be_caught { Phase::Unwinding } else { Phase::Faulted };
        (self.fault, self.message, *self.machine.unwound()) = (kind, message, 0);
    }

    /// Looks at one more call, from the innermost outwards. Goes on at its handler if it has one,
    /// and stops the script if there is no call left.
    ///
    /// # Safety
    /// The phase is [`Phase::Unwinding`].
    #[cold]
    #[inline(never)]
    pub(super) unsafe fn unwind(&mut self, host: &mut dyn Host) {
        let depth = *self.machine.unwound() as usize;
        *self.machine.unwound() += 1;
        // SAFETY: Phase.
        let Some(offset) = (unsafe { self.machine.offset_at(depth) }) else {
            return self.phase = Phase::Faulted;
        };
        let mut work = Chore::STOP;
        let after = self.handlers.partition_point(|row| {
            work += Chore::HANDLER;
            HandlerRow::read(row).end <= offset
        });
        self.charge(work);
        let handler = self.handlers.get(after).map(HandlerRow::read);
        if let Some(handler) = handler.filter(|handler| handler.start <= offset) {
            // SAFETY: it covers that offset.
            unsafe { self.machine.catch(depth, handler) };
            self.phase = Phase::Running;
            // The fault may have come from a firmware function that took long.
            self.give_way(host.needs_processor());
        }
    }
}
