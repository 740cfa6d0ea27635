//! Lets several tasks each see every edge of one pin.
//!
//! The task that is furthest ahead takes edges from the pin's capture, which remembers them until
//! it needs their room. Each of the others only counts how far behind it is, so a task that never
//! waits again holds nothing up.

use puce_vm::{FaultKind, Wait};

use crate::pin::{Captured, EdgeCapture};
use crate::queue::Overrun;

/// Tasks whose first waits after a `spawn` come within this many microseconds start together, so
/// that the one that runs first cannot take the queued edges from the others.
const TOGETHER: u64 = 1000;

/// The number of taken edges that a task has yet to see.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lag(u8);

impl Lag {
    pub const NONE: Self = Self(0);
    const LOST: Self = Self(u8::MAX);
}

struct Watcher {
    task: u8,
    pin: u8,
    lag: Lag,
}

/// Up to `N` pairs of a task and a pin that it has waited on.
pub(crate) struct Watchers<const N: usize> {
    all: heapless::Vec<Watcher, N>,
    /// Until when tasks start together. `None` from a `spawn` to the next wait.
    together_until: Option<u64>,
}

impl<const N: usize> Watchers<N> {
    pub fn new() -> Self {
        Self { all: heapless::Vec::new(), together_until: Some(0) }
    }

    /// Forgets the task that had this number before.
    #[inline(never)]
    pub fn task_spawned(&mut self, task: u8) {
        // This takes a fifth of the flash that `retain` does.
        while let Some(index) = self.all.iter().position(|watcher| watcher.task == task) {
            self.all.swap_remove(index);
        }
        self.together_until = None;
    }

    /// Notes a wait at this time, and says whether it is the first since a `spawn`.
    pub fn is_first_wait(&mut self, now: u64) -> bool {
        let is_first = self.together_until.is_none();
        self.together_until.get_or_insert(now.saturating_add(TOGETHER));
        is_first
    }

    /// Notes that a pin's capture has started afresh.
    pub fn restart(&mut self, pin: u8) {
        self.all.iter_mut().filter(|it| it.pin == pin).for_each(|it| it.lag = Lag::NONE);
    }

    /// The next edge that the waiting task has not seen. `starters` is the lag of the tasks that
    /// start together.
    pub fn next_edge(
        &mut self,
        wait: &Wait,
        pin: u8,
        starters: &mut Lag,
        capture: &mut dyn EdgeCapture,
    ) -> Result<Option<Captured>, FaultKind> {
        let own = self.lag_of(wait, pin, *starters).ok_or(Overrun)?;
        match core::mem::replace(own, Lag::NONE) {
            Lag::NONE => {}
            Lag::LOST => return Err(Overrun.into()),
            Lag(count) => {
                if let Some(edge) = capture.recall(count.into())? {
                    *own = Lag(count - 1);
                    return Ok(Some(edge));
                }
            }
        }
        let taken = capture.next_edge();
        if taken != Ok(None) {
            let others = self.all.iter_mut().filter(|it| it.pin == pin && it.task != wait.task());
            for lag in others.map(|watcher| &mut watcher.lag).chain([starters]) {
                *lag = if taken.is_ok() { Lag(lag.0.saturating_add(1)) } else { Lag::LOST };
            }
        }
        Ok(taken?)
    }

    /// The waiting task's lag, unless it is new and there is no room for it.
    fn lag_of(&mut self, wait: &Wait, pin: u8, starters: Lag) -> Option<&mut Lag> {
        let task = wait.task();
        let known = self.all.iter().position(|it| it.pin == pin && it.task == task);
        let index = known.unwrap_or(self.all.len());
        if known.is_none() {
            let lag = if Some(wait.now()) < self.together_until { starters } else { Lag::NONE };
            self.all.push(Watcher { task, pin, lag }).ok()?;
        }
        self.all.get_mut(index).map(|watcher| &mut watcher.lag)
    }
}
