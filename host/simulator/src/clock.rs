//! How much virtual time a script's work takes, and how times are written.
//!
//! Time jumps over every wait, and a little computing is free, so runs are quick and repeat
//! exactly. Two rules keep a script that never waits from freezing the clock: reading it or an
//! input over and over takes time, and so does using up a whole slice of fuel.

use std::time::Duration;

/// The fuel of one slice.
pub const SLICE_FUEL: u32 = 10_000;

/// The microseconds of a slice of computing. One unit of fuel a microsecond is about the pace of a
/// small chip.
pub const SLICE_TIME: u64 = SLICE_FUEL as u64;

/// The fuel around a reading that counts as polling, and not as computing.
pub const POLL_FUEL: u32 = 100;

/// The readings after a wait that take no time.
const FREE_READINGS: u64 = 1_000;

/// The same after a polled input has changed, so that a script can note when.
const FREE_AFTER_ANSWER: u64 = 16;

/// The most microseconds between two readings of a busy-wait.
const LONGEST_STEP: u64 = 100;

/// What the readings of one script cost.
#[derive(Debug, Default)]
pub struct ReadingCost {
    /// All that it has made.
    pub count: u64,
    /// Those that count against the free ones.
    spent: u64,
    /// When something last happened. The longer ago, the faster a busy-wait goes.
    quiet_since: u64,
    /// The time of the last reading.
    debt: u64,
}

impl ReadingCost {
    /// Counts a reading, and gives its microseconds. A busy-wait ends at most 1 µs or 0.1% late.
    pub fn reading(&mut self, now: u64) -> u64 {
        self.count += 1;
        self.spent += 1;
        let step = ((now - self.quiet_since) / 1_000).clamp(1, LONGEST_STEP);
        self.debt = if self.spent > FREE_READINGS { step } else { 0 };
        self.debt
    }

    /// The time of the last reading, once, unless it was free.
    pub fn take_debt(&mut self) -> Option<u64> {
        Some(std::mem::take(&mut self.debt)).filter(|&micros| micros > 0)
    }

    /// Notes that something was printed or changed.
    pub fn note_activity(&mut self, now: u64) {
        self.quiet_since = now;
    }

    /// Notes that a polled input has changed.
    pub fn note_answer(&mut self, now: u64) {
        self.spent = self.spent.min(FREE_READINGS - FREE_AFTER_ANSWER);
        self.note_activity(now);
    }

    /// Notes a wait.
    pub fn rest(&mut self, now: u64) {
        *self = Self { count: self.count, quiet_since: now, ..Self::default() };
    }
}

/// The microseconds still to pass for a whole slice, in which these have passed already.
pub fn computing_time(passed: u64, readings: u64) -> u64 {
    SLICE_TIME.saturating_sub(passed.max(readings * u64::from(POLL_FUEL)))
}

/// A duration on the virtual clock.
pub fn micros(time: Duration) -> u64 {
    time.as_micros().try_into().unwrap_or(u64::MAX)
}

/// A time as seconds, with all six decimals so that a column of them lines up.
pub fn seconds(micros: u64) -> String {
    format!("{}.{:06} s", micros / 1_000_000, micros % 1_000_000)
}

/// A time in the largest unit that suits it.
pub fn short(micros: u64) -> String {
    const HOUR: u64 = 3_600_000_000;
    const MINUTE: u64 = 60_000_000;
    let (size, unit) = match micros {
        0 => return "0".to_owned(),
        _ if micros.is_multiple_of(HOUR) && micros > HOUR => (HOUR, "h"),
        _ if micros.is_multiple_of(MINUTE) && micros > MINUTE => (MINUTE, "min"),
        1_000_000.. => (1_000_000, "s"),
        1_000.. => (1_000, "ms"),
        _ => (1, "µs"),
    };
    format!("{} {unit}", micros as f64 / size as f64)
}

/// The times that people count in, from the shortest up.
pub fn round_times() -> impl Iterator<Item = u64> {
    const SECOND: u64 = 1_000_000;
    let decimal = |unit: u64, powers| {
        (0..powers).flat_map(move |power| [1, 2, 5].map(|digit| digit * 10u64.pow(power) * unit))
    };
    let clock = [10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 10_800, 21_600, 43_200];
    decimal(1, 7).chain(clock.map(|step| step * SECOND)).chain(decimal(86_400 * SECOND, 8))
}

/// The longest round time that is no longer than this one.
pub fn round_down(micros: u64) -> u64 {
    round_times().take_while(|&time| time <= micros).last().unwrap_or(micros)
}
