//! From a call's cells to a method's arguments, and from its answer back.

use core::task::Poll;

use super::{Duration, Type, Value};
use crate::{Call, FaultKind, Host, Reply, Slice};

/// Lets a firmware function wait while other tasks run.
///
/// A function that returns [`Poll::Pending`] is called again each time the VM runs, and asks
/// through this for the time by which that must happen. It may be called sooner. A parameter that
/// it takes as `&mut i32`, or any other value, keeps its changes from one attempt to the next.
/// One that is ready at its first attempt yields, as `sleep(0s)` does, before the script goes on.
#[derive(Debug)]
pub struct Wait {
    now: u64,
    deadline: Option<u64>,
    first: bool,
    task: u8,
}

impl Wait {
    /// An attempt at the time `now`. All but the first have the `deadline` of the one before.
    #[inline(always)]
    pub fn new(now: u64, deadline: Option<u64>) -> Self {
        Self { now, deadline, first: deadline.is_none(), task: 0 }
    }

    /// The same attempt, made by this task instead of the outermost code.
    #[inline(always)]
    #[must_use]
    pub fn by_task(self, task: u8) -> Self {
        Self { task, ..self }
    }

    /// The number of the task that makes the call. The outermost code is 0, and a task that has
    /// ended leaves its number to the next one that the same `spawn` starts.
    pub fn task(&self) -> u8 {
        self.task
    }

    /// The time, on the clock of [`Host::now`](crate::Host::now).
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Whether the script has only just made the call.
    pub fn is_first(&self) -> bool {
        self.first
    }

    /// The time by which the call asked to be tried again.
    pub fn deadline(&self) -> Option<u64> {
        self.deadline
    }

    /// Asks to be tried again at `time` at the latest.
    pub fn retry_at<T>(&mut self, time: u64) -> Poll<T> {
        self.deadline = Some(time);
        Poll::Pending
    }

    /// Ready once `timeout` has passed since the first attempt.
    pub fn timeout(&mut self, timeout: Duration) -> Poll<()> {
        let start = || self.now.saturating_add(timeout.as_micros().max(0).cast_unsigned());
        let deadline = self.deadline.unwrap_or_else(start);
        if self.now < deadline { self.retry_at(deadline) } else { Poll::Ready(()) }
    }
}

/// What a firmware function may return: a [`Value`], a `Result` of one whose error becomes a
/// [`FaultKind`], or a `Poll` of either.
#[diagnostic::on_unimplemented(
    message = "a firmware function cannot return `{Self}` to a script",
    label = "scripts have no such type",
    note = "return nothing, a number, a bool, a `Duration` or an enum with `#[derive(puce_vm::Enum)]`; \
            wrap it in `Result<_, FaultKind>` to fail, and in `Poll<_>` to wait"
)]
pub trait Answer {
    /// The type that the script gets, and whether it may have to wait for it.
    const SHAPE: (Type, bool);

    /// The cells of the result, once there is one.
    fn into_poll(self) -> Poll<Result<[u32; 2], FaultKind>>;
}

#[diagnostic::do_not_recommend]
impl<T: Value> Answer for T {
    const SHAPE: (Type, bool) = (T::TYPE, false);

    #[inline(always)]
    fn into_poll(self) -> Poll<Result<[u32; 2], FaultKind>> {
        Poll::Ready(Ok(self.into_cells()))
    }
}

impl<T: Value, E: Into<FaultKind>> Answer for Result<T, E> {
    const SHAPE: (Type, bool) = (T::TYPE, false);

    #[inline(always)]
    fn into_poll(self) -> Poll<Result<[u32; 2], FaultKind>> {
        Poll::Ready(self.map(T::into_cells).map_err(E::into))
    }
}

impl<A: Answer> Answer for Poll<A> {
    const SHAPE: (Type, bool) = (A::SHAPE.0, true);

    #[inline(always)]
    fn into_poll(self) -> Poll<Result<[u32; 2], FaultKind>> {
        match self {
            Poll::Ready(answer) => answer.into_poll(),
            Poll::Pending => Poll::Pending,
        }
    }
}

/// The reference and the length at `offset`.
#[inline(always)]
pub fn slice(cells: &[u32], offset: usize) -> Slice {
    let cell = |offset| cells.get(offset).copied().unwrap_or(0);
    (cell(offset), cell(offset + 1))
}

/// The value at `offset`, if it is within its type's range.
#[inline(always)]
pub fn argument<T: Value>(cells: &[u32], offset: usize) -> Result<T, FaultKind> {
    T::from_cells(slice(cells, offset).into()).ok_or(FaultKind::BadArgument)
}

/// Puts a value back at `offset`, for the call's next attempt.
#[inline(always)]
pub fn keep<T: Value>(cells: &mut [u32], offset: usize, value: T) {
    let places = cells.iter_mut().skip(offset).take(T::TYPE.cells);
    places.zip(value.into_cells()).for_each(|(place, cell)| *place = cell);
}

/// The bytes as text, if they are UTF-8.
#[inline(always)]
pub fn text(bytes: &[u8]) -> Result<&str, FaultKind> {
    str::from_utf8(bytes).map_err(|_| FaultKind::BadArgument)
}

/// Hands a method's answer to the VM. A function that can wait but did not lets other tasks run too.
#[inline(always)]
pub fn reply<A: Answer, const N: usize>(
    host: &mut impl Host,
    call: Call<'_, N>,
    wait: &Wait,
    answer: A,
) -> Reply {
    let Poll::Ready([low, high]) = answer.into_poll()? else {
        return call.wait(wait.deadline.unwrap_or(u64::MAX));
    };
    let (is_pair, yields) = (A::SHAPE.0.cells == 2, A::SHAPE.1 && call.deadline().is_none());
    if yields || host.needs_processor() {
        return call.answer_later([low, if is_pair { high } else { low }], yields);
    }
    if is_pair { call.pair(crate::arith::join(low, high)) } else { Ok(low) }
}
