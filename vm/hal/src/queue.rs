//! Fixed buffers that hold input until a script asks for it.

use core::cell::RefCell;

use critical_section::Mutex;
use heapless::Deque;

/// Input arrived faster than the script took it, and some was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overrun;

impl From<Overrun> for puce_vm::FaultKind {
    fn from(_: Overrun) -> Self {
        Self::Overrun
    }
}

/// A queue of at most `N` items that an interrupt handler can fill through a `static`.
///
/// A loss is never silent: the next read reports it once, and the queue starts again empty.
pub struct Queue<T, const N: usize>(Mutex<RefCell<Result<Deque<T, N>, Overrun>>>);

impl<T, const N: usize> Queue<T, N> {
    /// An empty queue.
    pub const fn new() -> Self {
        Self(Mutex::new(RefCell::new(Ok(Deque::new()))))
    }

    /// Adds an item, or notes an overrun if there is no room.
    pub fn push(&self, item: T) {
        self.with(|state| {
            if state.as_mut().is_ok_and(|items| items.push_back(item).is_err()) {
                *state = Err(Overrun);
            }
        });
    }

    /// Notes that input was lost before it reached the queue.
    pub fn mark_overrun(&self) {
        self.with(|state| *state = Err(Overrun));
    }

    /// Takes the oldest item.
    pub fn pop(&self) -> Result<Option<T>, Overrun> {
        self.with(|state| match state {
            Ok(items) => Ok(items.pop_front()),
            Err(Overrun) => {
                *state = Ok(Deque::new());
                Err(Overrun)
            }
        })
    }

    /// Whether there is neither an item nor an overrun to report.
    pub fn is_empty(&self) -> bool {
        self.with(|state| state.as_ref().is_ok_and(Deque::is_empty))
    }

    /// Forgets all items, and any overrun.
    pub fn clear(&self) {
        self.with(|state| *state = Ok(Deque::new()));
    }

    fn with<R>(&self, action: impl FnOnce(&mut Result<Deque<T, N>, Overrun>) -> R) -> R {
        critical_section::with(|section| action(&mut self.0.borrow_ref_mut(section)))
    }
}

impl<T, const N: usize> Default for Queue<T, N> {
    fn default() -> Self {
        Self::new()
    }
}
