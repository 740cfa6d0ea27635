//! What the control RAM keeps of each task.

use crate::scheduler::Turn;

/// A task's record. Any bits are a valid one, and zeros an idle task.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Record {
    /// The low 32 bits of its registers. `top` lies where `sp` points.
    pub(super) ip: u32,
    pub(super) fp: u32,
    pub(super) sp: u32,
    /// Where its stack ends, in cells from the start of the data. It starts where the previous task's ends.
    pub(super) stack_end: u32,
    /// How far its returns reach, and where they end, in calls from the start of all returns.
    pub(super) calls: u16,
    pub(super) calls_end: u16,
    /// The scheduler's part, and the only one that the machine lends.
    pub(super) turn: Turn,
}

impl Record {
    pub const CELLS: usize = size_of::<Self>() / 4;

    #[inline]
    pub fn end_stacks_at(&mut self, cells: u32, calls: u16) {
        (self.stack_end, self.calls_end) = (cells, calls);
    }
}
