//! What the scheduler keeps of a task.

/// A task's place in line. Any bits are a valid one, and zeros an idle task.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Turn {
    /// When it becomes ready, or became so.
    wake: [u32; 2],
    /// Its position among the tasks.
    pub(super) number: u8,
    /// Its place among the living tasks, in the order spawned.
    pub(super) rank: u8,
    pub(super) state: State,
    /// The import that it waits on.
    pub(super) import: u8,
}

/// What a task is doing. A number, so that a record can lie over any memory.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
#[repr(transparent)]
pub(super) struct State(u8);

impl State {
    /// Not started, or ended.
    pub const IDLE: Self = Self(0);
    /// In a firmware call that has been asked since anything last happened.
    pub const BLOCKED: Self = Self(1);
    /// In a firmware call that is worth asking again.
    pub const WAITING: Self = Self(2);
    /// Ready whatever the time.
    pub const READY: Self = Self(3);
    /// Ready from its wake time on.
    pub const ASLEEP: Self = Self(4);
    /// Ready, after the others with the same wake time have had a turn. It alone has this bit.
    pub const YIELDED: Self = Self(8);
}

impl Turn {
    #[inline]
    pub(super) fn wake(&self) -> u64 {
        crate::arith::join(self.wake[0], self.wake[1]) as u64
    }

    #[inline]
    pub(super) fn set(&mut self, state: State, wake: u64) {
        (self.state, self.wake) = (state, crate::arith::split(wake as i64));
    }

    /// Of tasks with one wake time, the lowest runs first: one that has not yielded, and then by
    /// rank. The low byte is its number.
    #[inline]
    pub(super) fn order(&self) -> u32 {
        let all = u32::from_le_bytes([self.number, self.rank, self.state.0, self.import]);
        all & u32::from_le_bytes([!0, !0, State::YIELDED.0, 0])
    }
}
