//! Virtual time.
//!
//! Time jumps over every wait, and computing is free, so runs are quick and repeat exactly. Two
//! rules keep a script that never waits from freezing the clock: reading it over and over moves
//! it ([`Clock::read`]), and so does using up a whole slice of fuel ([`Clock::end_busy_slice`]).

/// The fuel of one slice.
pub const SLICE_FUEL: u32 = 10_000;

/// The most microseconds that pass in one slice. One unit of fuel a microsecond is about the pace
/// of a small chip.
const SLICE_TIME: u64 = SLICE_FUEL as u64;

/// The readings between two waits that take no time.
const FREE_READINGS: u32 = 1_000;

/// The most microseconds between two readings of a busy-wait.
const LONGEST_STEP: u64 = 100;

/// Microseconds since the start of a simulation.
#[derive(Debug, Default)]
pub struct Clock {
    now: u64,
    readings: u32,
    /// When something last happened. The longer ago, the faster a busy-wait goes.
    quiet_since: u64,
    slice_start: u64,
    /// A busy script cannot move the clock past this, since something else happens then.
    horizon: u64,
}

impl Clock {
    /// The time, for the simulator's own use.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The time, for a script. A busy-wait ends at most 1 µs or 0.1% late.
    pub fn read(&mut self) -> u64 {
        if self.readings < FREE_READINGS {
            self.readings += 1;
        } else {
            let step = ((self.now - self.quiet_since) / 1_000).clamp(1, LONGEST_STEP);
            self.now = self.now.max(self.horizon.min(self.now + step));
        }
        self.now
    }

    /// Notes that an input or an output changed.
    pub fn note_activity(&mut self) {
        self.quiet_since = self.now;
    }

    /// Lets a bus transfer take its time.
    pub fn spend(&mut self, micros: u64) {
        self.now += micros;
    }

    /// Jumps ahead, because every script is waiting.
    pub fn skip_to(&mut self, time: u64) {
        self.now = self.now.max(time);
        self.readings = 0;
        self.note_activity();
    }

    /// Begins a slice of a script that must not run past `next_event`.
    pub fn begin_slice(&mut self, next_event: u64) {
        self.slice_start = self.now;
        self.horizon = next_event.min(self.now + SLICE_TIME);
    }

    /// Ends a slice that used all its fuel.
    pub fn end_busy_slice(&mut self) {
        if self.now == self.slice_start {
            self.now = self.now.max(self.horizon);
        }
    }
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
