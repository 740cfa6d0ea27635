//! What is kept of a task while another runs.

/// A task's record in the control RAM. Any bits are a valid record, and zeros an idle task.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Task {
    /// The offset of the next instruction.
    pub next: u32,
    /// The frame and the stack pointer, in cells from the start of the data. `top` is pushed.
    pub frame: u32,
    pub stack: u32,
    /// Where its stack ends. It starts where the previous task's ends.
    pub stack_end: u32,
    /// How far its returns reach, and where they end, in calls from the start of all returns.
    pub calls: u16,
    pub calls_end: u16,
    /// When it becomes ready, or became so.
    wake: [u32; 2],
    /// Its place among the living tasks, in the order spawned.
    pub rank: u8,
    pub state: State,
    /// The import that it waits on.
    pub import: u8,
    unused: u8,
}

/// What a task is doing. A number, so that a record can lie over any memory.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct State(u8);

impl State {
    /// Not started, or ended.
    pub const IDLE: Self = Self(0);
    /// Ready whatever the time.
    pub const READY: Self = Self(1);
    /// Ready from its wake time on.
    pub const ASLEEP: Self = Self(2);
    /// Ready, after the others with the same wake time have had a turn.
    pub const YIELDED: Self = Self(3);
    /// In a firmware call that is worth asking again.
    pub const WAITING: Self = Self(4);
    /// In a firmware call that has been asked since anything last happened.
    pub const BLOCKED: Self = Self(5);
}

impl Task {
    /// After every [`Self::turn`].
    pub const NEVER: (u64, u16) = (u64::MAX, u16::MAX);
    pub const CELLS: usize = size_of::<Self>() / 4;

    #[inline]
    pub fn wake(&self) -> u64 {
        crate::arith::join(self.wake[0], self.wake[1]) as u64
    }

    #[inline]
    pub fn set(&mut self, state: State, wake: u64) {
        (self.state, self.wake) = (state, crate::arith::split(wake as i64));
    }

    /// The lowest runs first.
    #[inline]
    pub fn turn(&self) -> (u64, u16) {
        (self.wake(), u16::from(self.state == State::YIELDED) << 8 | u16::from(self.rank))
    }
}
