//! The whole record of a run, for `--trace` and `--plot`.

use std::collections::BTreeMap;

use crate::signal::{Event, Signal};

/// The most events and bytes of traffic in a trace, which stays in memory until the run ends.
pub const CAPACITY: usize = 4_000_000;

#[derive(Default)]
pub struct Trace {
    /// Each signal's events, in order of time.
    pub lanes: BTreeMap<Signal, Vec<Event>>,
    size: usize,
}

impl Trace {
    pub fn push(&mut self, event: Event) {
        self.size += 1 + event.value.size();
        self.lanes.entry(event.signal).or_default().push(event);
    }

    pub fn is_full(&self) -> bool {
        self.size >= CAPACITY
    }
}
