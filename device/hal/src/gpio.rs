//! The `gpio` module: digital inputs and outputs.

use core::task::Poll;

use puce_vm::{Duration, FaultKind, Wait};

use crate::pin::{Mode, Pin, Pull};
use crate::watchers::{Lag, Watchers};

/// The changes of level that end a wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, puce_vm::Enum)]
pub enum Edge {
    /// From low to high.
    Rising,
    /// From high to low.
    Falling,
    /// Either.
    Any,
}

/// A pin that the board hands to scripts.
pub struct Line<P> {
    number: u8,
    pin: P,
    safe: Mode,
    /// What the script made of the pin, if it has touched it.
    mode: Option<Mode>,
    /// The edges taken since the tasks that were spawned last began to wait.
    starters: Lag,
}

impl<P: Pin> Line<P> {
    /// Scripts will know `pin` as `number`. It goes back to `safe` when a script that used it stops.
    pub fn new(number: u8, pin: P, safe: Mode) -> Self {
        Self { number, pin, safe, mode: None, starters: Lag::NONE }
    }

    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        self.pin.set_mode(mode)?;
        self.mode = Some(mode);
        if let Some(capture) = self.pin.capture() {
            capture.stop();
        }
        Ok(())
    }

    fn drive(&mut self, level: impl FnOnce(bool) -> bool) -> Result<(), FaultKind> {
        let Some(Mode::Output(high)) = &mut self.mode else { return Err(FaultKind::NotConfigured) };
        let next = level(*high);
        self.pin.write(next)?;
        *high = next;
        Ok(())
    }
}

/// The `gpio` module over `N` pins.
///
/// It follows up to `WATCHERS` pairs of a task and a pin that the task has waited on, in three
/// bytes each. The wait that would add one more is an `Overrun`.
pub struct Gpio<P, const N: usize, const WATCHERS: usize = 32> {
    lines: [Line<P>; N],
    watchers: Watchers<WATCHERS>,
}

impl<P: Pin, const N: usize, const WATCHERS: usize> Gpio<P, N, WATCHERS> {
    /// Hands these pins to scripts. None is touched until a script uses it.
    pub fn new(lines: [Line<P>; N]) -> Self {
        Self { lines, watchers: Watchers::new() }
    }
}

fn line<P, const N: usize>(lines: &mut [Line<P>; N], pin: i32) -> Result<&mut Line<P>, FaultKind> {
    let is_it = |line: &Line<P>| i32::from(line.number) == pin;
    // A board that lists its pins in order from 0 needs no search.
    let in_order = usize::try_from(pin).ok().filter(|&at| lines.get(at).is_some_and(is_it));
    let index = in_order.or_else(|| lines.iter().position(is_it));
    index.and_then(|index| lines.get_mut(index)).ok_or(FaultKind::NoDevice)
}

#[puce_vm::module(name = "gpio")]
impl<P: Pin, const N: usize, const WATCHERS: usize> Gpio<P, N, WATCHERS> {
    /// Makes a pin an output. It starts low, unless its safe state is high.
    pub fn output(&mut self, pin: i32) -> Result<(), FaultKind> {
        let line = line(&mut self.lines, pin)?;
        match line.mode {
            Some(Mode::Output(_)) => Ok(()),
            _ => line.set_mode(Mode::Output(line.safe == Mode::Output(true))),
        }
    }

    /// Makes a pin an input, and starts to record its edges afresh.
    pub fn input(&mut self, time: &mut Wait, pin: i32, pull: Pull) -> Result<(), FaultKind> {
        let line = line(&mut self.lines, pin)?;
        line.set_mode(Mode::Input(pull))?;
        if let Some(capture) = line.pin.capture() {
            capture.start(time.now());
            line.starters = Lag::NONE;
            self.watchers.restart(line.number);
        }
        Ok(())
    }

    /// Drives an output high or low.
    pub fn write(&mut self, pin: i32, high: bool) -> Result<(), FaultKind> {
        line(&mut self.lines, pin)?.drive(|_| high)
    }

    /// Whether an input is high, or an output is driven high.
    pub fn read(&mut self, pin: i32) -> Result<bool, FaultKind> {
        let line = line(&mut self.lines, pin)?;
        match line.mode.ok_or(FaultKind::NotConfigured)? {
            Mode::Input(_) => line.pin.read(),
            Mode::Output(high) => Ok(high),
        }
    }

    /// Drives an output to its other level.
    pub fn toggle(&mut self, pin: i32) -> Result<(), FaultKind> {
        line(&mut self.lines, pin)?.drive(|high| !high)
    }

    /// Waits for an edge on an input. Gives the time at which it happened, or a negative duration
    /// after the timeout. Edges queue between two waits.
    pub fn wait_edge(
        &mut self,
        wait: &mut Wait,
        pin: i32,
        edge: Edge,
        timeout: Duration,
    ) -> Poll<Result<Duration, FaultKind>> {
        if self.watchers.is_first_wait(wait.now()) {
            self.lines.iter_mut().for_each(|line| line.starters = Lag::NONE);
        }
        let line = line(&mut self.lines, pin)?;
        let Some(Mode::Input(_)) = line.mode else {
            return Poll::Ready(Err(FaultKind::NotConfigured));
        };
        let capture = line.pin.capture().ok_or(FaultKind::NoDevice)?;
        let (pin, starters) = (line.number, &mut line.starters);
        while let Some(seen) = self.watchers.next_edge(wait, pin, starters, capture)? {
            if edge == Edge::Any || seen.is_rising() == (edge == Edge::Rising) {
                return Poll::Ready(Ok(Duration::from_micros(seen.at().cast_signed())));
            }
        }
        wait.timeout(timeout).map(|()| Ok(Duration::from_micros(-1)))
    }

    /// A task must not get the edges that came after the end of the last one with its number.
    #[on_spawn]
    fn forget(&mut self, task: u8) {
        self.watchers.task_spawned(task);
    }

    #[on_stop]
    fn release(&mut self) {
        for line in self.lines.iter_mut().filter(|line| line.mode.is_some()) {
            // One pin that fails must not keep the others from their safe states.
            let _ = line.set_mode(line.safe);
            line.mode = None;
        }
        self.watchers = Watchers::new();
    }
}
