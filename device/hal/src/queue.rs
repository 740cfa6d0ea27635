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

struct Items<T, const N: usize> {
    all: Deque<T, N>,
    /// How many of the oldest have been taken. They stay until their room is needed.
    taken: usize,
}

impl<T, const N: usize> Items<T, N> {
    const fn new() -> Self {
        Self { all: Deque::new(), taken: 0 }
    }

    fn push(&mut self, item: T) -> Result<(), T> {
        if self.all.is_full() && self.taken > 0 {
            self.all.pop_front();
            self.taken -= 1;
        }
        self.all.push_back(item)
    }
}

/// A queue of at most `N` items that an interrupt handler can fill through a `static`.
///
/// A loss is never silent: the next read reports it once, and the queue starts again empty.
pub struct Queue<T, const N: usize>(Mutex<RefCell<Result<Items<T, N>, Overrun>>>);

impl<T, const N: usize> Queue<T, N> {
    /// An empty queue.
    pub const fn new() -> Self {
        Self(Mutex::new(RefCell::new(Ok(Items::new()))))
    }

    /// Adds an item, or notes an overrun if there is no room.
    pub fn push(&self, item: T) {
        self.with(|state| {
            if state.as_mut().is_ok_and(|items| items.push(item).is_err()) {
                *state = Err(Overrun);
            }
        });
    }

    /// Notes that input was lost before it reached the queue.
    pub fn mark_overrun(&self) {
        self.with(|state| *state = Err(Overrun));
    }

    /// Whether there is neither an item nor an overrun to report.
    pub fn is_empty(&self) -> bool {
        self.with(|state| state.as_ref().is_ok_and(|items| items.taken == items.all.len()))
    }

    /// Forgets all items, and any overrun.
    pub fn clear(&self) {
        self.with(|state| *state = Ok(Items::new()));
    }

    fn with<R>(&self, action: impl FnOnce(&mut Result<Items<T, N>, Overrun>) -> R) -> R {
        critical_section::with(|section| action(&mut self.0.borrow_ref_mut(section)))
    }
}

impl<T: Clone, const N: usize> Queue<T, N> {
    /// Takes the oldest item.
    pub fn pop(&self) -> Result<Option<T>, Overrun> {
        self.with(|state| match state {
            Ok(items) => Ok(items.all.get(items.taken).cloned().inspect(|_| items.taken += 1)),
            Err(Overrun) => {
                *state = Ok(Items::new());
                Err(Overrun)
            }
        })
    }

    /// The item that was taken `count` items ago, from 1, unless a newer one has needed its room.
    /// There is none while [`Self::pop`] has a loss to report.
    pub fn recall(&self, count: usize) -> Result<Option<T>, Overrun> {
        self.with(|state| {
            let Ok(items) = state else { return Ok(None) };
            Ok(items.all.get(items.taken.checked_sub(count).ok_or(Overrun)?).cloned())
        })
    }
}

impl<T, const N: usize> Default for Queue<T, N> {
    fn default() -> Self {
        Self::new()
    }
}
