//! Edge capture by looking at pins from a periodic interrupt, which any chip can do.

use core::cell::Cell;

use critical_section::Mutex;

use crate::pin::{Captured, EdgeCapture};
use crate::queue::{Overrun, Queue};

/// What a [`Sampler`] needs of a chip.
pub trait Probe {
    /// The level of each pin of the port, in the bit of its number.
    fn levels(&self) -> u32;

    /// Microseconds since any fixed time. Readings need only agree while sampling goes on.
    fn micros(&self) -> u64;

    /// Has [`Sampler::sample`] called again and again, until it returns false.
    fn start(&self);
}

#[derive(Clone, Copy)]
struct State {
    /// The pins that scripts listen to, one bit each.
    listening: u32,
    levels: u32,
    /// What turns the probe's time into the script's.
    offset: u64,
}

/// Records up to `DEPTH` edges on each of `N` pins. It belongs in a `static`.
///
/// An edge's time is late by up to one period of sampling, and a shorter pulse may be missed.
pub struct Sampler<P, const N: usize, const DEPTH: usize> {
    probe: P,
    pins: [u8; N],
    queues: [Queue<Captured, DEPTH>; N],
    state: Mutex<Cell<State>>,
}

impl<P: Probe, const N: usize, const DEPTH: usize> Sampler<P, N, DEPTH> {
    /// A sampler for the pins with these numbers, all below 32.
    pub const fn new(probe: P, pins: [u8; N]) -> Self {
        let state = Mutex::new(Cell::new(State { listening: 0, levels: 0, offset: 0 }));
        Self { probe, pins, queues: [const { Queue::new() }; N], state }
    }

    /// The capture for a pin, if it is one of the sampler's.
    pub fn capture(&self, pin: u8) -> Option<Sampled<'_, P, N, DEPTH>> {
        let index = self.pins.iter().position(|&sampled| sampled == pin)?;
        Some(Sampled { sampler: self, queue: self.queues.get(index)?, bit: bit(pin) })
    }

    /// Looks at the pins once. False if no script listens any more.
    pub fn sample(&self) -> bool {
        self.update(|state| {
            let (levels, now) =
                (self.probe.levels(), self.probe.micros().wrapping_add(state.offset));
            let changed = (levels ^ state.levels) & state.listening;
            state.levels = levels;
            for (&pin, queue) in self.pins.iter().zip(&self.queues) {
                if changed & bit(pin) != 0 {
                    queue.push(Captured::new(now, levels & bit(pin) != 0));
                }
            }
        }) != 0
    }

    /// Changes the state, and gives the pins that are then listened to.
    fn update(&self, change: impl FnOnce(&mut State)) -> u32 {
        critical_section::with(|section| {
            let mut state = self.state.borrow(section).get();
            change(&mut state);
            self.state.borrow(section).set(state);
            state.listening
        })
    }
}

fn bit(pin: u8) -> u32 {
    1u32.unbounded_shl(pin.into())
}

/// One pin of a [`Sampler`].
pub struct Sampled<'a, P, const N: usize, const DEPTH: usize> {
    sampler: &'a Sampler<P, N, DEPTH>,
    queue: &'a Queue<Captured, DEPTH>,
    bit: u32,
}

impl<P: Probe, const N: usize, const DEPTH: usize> EdgeCapture for Sampled<'_, P, N, DEPTH> {
    fn start(&mut self, now: u64) {
        let probe = &self.sampler.probe;
        self.sampler.update(|state| {
            if state.listening == 0 {
                probe.start();
                state.offset = now.wrapping_sub(probe.micros());
            }
            self.queue.clear();
            state.listening |= self.bit;
            state.levels = state.levels & !self.bit | probe.levels() & self.bit;
        });
    }

    fn stop(&mut self) {
        self.sampler.update(|state| state.listening &= !self.bit);
    }

    fn next_edge(&mut self) -> Result<Option<Captured>, Overrun> {
        self.queue.pop()
    }

    fn recall(&mut self, count: usize) -> Result<Option<Captured>, Overrun> {
        Queue::recall(self.queue, count)
    }
}
