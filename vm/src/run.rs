//! What every loop around [`Vm::run`] decides after a slice: whether to start the call that it was
//! asked for, whether the run is over, and when to run again.

use core::ops::ControlFlow::{self, Break, Continue};

use crate::{FaultKind, Host, StartError, Status, Vm};

/// When a script next has something to do. Times are on the clock of [`Host::now`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// At once.
    Now,
    /// At this time.
    At(u64),
    /// As soon as anything has happened that a firmware function may be waiting for.
    OnEvent {
        /// The time at which to run it in any case, or `u64::MAX`.
        deadline: u64,
    },
    /// Not before a `pub fn` is started.
    Never,
}

impl From<Status> for Wake {
    #[inline]
    fn from(status: Status) -> Self {
        match status {
            Status::OutOfFuel => Self::Now,
            Status::Asleep { until } => Self::At(until),
            Status::Waiting { until } => Self::OnEvent { deadline: until.unwrap_or(u64::MAX) },
            Status::Finished | Status::Faulted(_) => Self::Never,
        }
    }
}

impl Wake {
    /// The time to run again, for a loop that will next look for events at `next_event`. It may
    /// have passed, and is `u64::MAX` for never.
    #[inline]
    pub fn time(self, next_event: u64) -> u64 {
        match self {
            Self::Now => 0,
            Self::At(time) => time,
            Self::OnEvent { deadline } => deadline.min(next_event),
            Self::Never => u64::MAX,
        }
    }
}

/// Why a run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The script ended, or the call returned these cells.
    Finished([u32; 2]),
    /// Its time was up.
    TimeUp,
    /// A fault that nothing caught stopped the script.
    Faulted(FaultKind),
    /// The call could not be started.
    NotStarted(StartError),
}

/// What a run is still waiting for.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// The end of the outermost code and of every task.
    End,
    /// The moment when the script allows a call, which is once its outermost code has ended or waits.
    Call {
        /// The [`signature_hash`](crate::signature_hash) of the `pub fn`.
        hash: u32,
        /// Its argument cells.
        arguments: &'a [u32],
    },
    /// The return of the call that has been started.
    Return,
}

impl Goal<'_> {
    /// Takes the next step after a slice that gave `status`.
    #[inline]
    pub fn after_slice<H: Host>(
        &mut self,
        vm: &mut Vm<'_, H>,
        status: Status,
        is_time_up: bool,
    ) -> ControlFlow<End, Wake> {
        let may_be_reached = match self {
            Self::End => status == Status::Finished && !is_time_up,
            Self::Call { .. } => false,
            // A call that has returned is not undone by what its tasks did after it.
            Self::Return => true,
        };
        if may_be_reached && let Some(cells) = vm.result() {
            return Break(End::Finished(cells));
        }
        match (status, *self) {
            _ if is_time_up => Break(End::TimeUp),
            (Status::Faulted(kind), _) => Break(End::Faulted(kind)),
            (_, Self::Call { hash, arguments }) => match vm.start(hash, arguments) {
                Ok(()) => {
                    *self = Self::Return;
                    Continue(Wake::Now)
                }
                Err(StartError::Busy) => Continue(status.into()),
                Err(error) => Break(End::NotStarted(error)),
            },
            (_, Self::End | Self::Return) => Continue(status.into()),
        }
    }
}
