//! A 64-bit clock over a 32-bit timer that wraps.

/// An interrupt that comes just before a nap does not end it, so a task that waits on the firmware
/// is asked again at least this often, in microseconds.
pub const POLL_PERIOD: u64 = 1000;

/// A free-running hardware counter with an alarm.
pub trait Timer {
    /// The counter's rate.
    const TICKS_PER_MICROSECOND: u32;

    /// The counter, which goes up and wraps.
    fn ticks(&mut self) -> u32;

    /// Stops the processor until an interrupt comes or about `ticks` have passed.
    fn nap(&mut self, ticks: u32);
}

/// The time since start. It must be read at least once for each turn of its timer.
pub struct Clock<T> {
    timer: T,
    microseconds: u64,
    /// What the counter read when the clock reached `microseconds`.
    mark: u32,
}

impl<T: Timer> Clock<T> {
    /// Half a turn of the counter, so that no nap can hide a wrap.
    const LONGEST_NAP: u32 = u32::MAX / 2 / T::TICKS_PER_MICROSECOND;

    /// A clock that starts now.
    pub fn new(mut timer: T) -> Self {
        Self { mark: timer.ticks(), timer, microseconds: 0 }
    }

    /// Starts again from zero.
    pub fn restart(&mut self) {
        (self.mark, self.microseconds) = (self.timer.ticks(), 0);
    }

    /// Microseconds since start.
    pub fn now(&mut self) -> u64 {
        self.advance();
        self.microseconds
    }

    /// Nanoseconds since start, to the timer's resolution.
    pub fn nanoseconds(&mut self) -> u64 {
        let spare = self.advance();
        self.microseconds * 1000 + u64::from(spare * 1000 / T::TICKS_PER_MICROSECOND)
    }

    /// Stops the processor until `deadline`, in microseconds. It may return sooner.
    pub fn nap_until(&mut self, deadline: u64) {
        let spare = self.advance();
        let wait = deadline.saturating_sub(self.microseconds).min(Self::LONGEST_NAP.into());
        if wait > 0 {
            self.timer.nap(wait as u32 * T::TICKS_PER_MICROSECOND - spare);
        }
    }

    /// Counts the whole microseconds that have passed, and returns the ticks left over.
    fn advance(&mut self) -> u32 {
        let ticks = self.timer.ticks().wrapping_sub(self.mark);
        let (whole, spare) = (ticks / T::TICKS_PER_MICROSECOND, ticks % T::TICKS_PER_MICROSECOND);
        self.microseconds += u64::from(whole);
        self.mark = self.mark.wrapping_add(ticks - spare);
        spare
    }
}
