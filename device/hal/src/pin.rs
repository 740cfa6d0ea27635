//! What the `gpio` module needs of a pin, and the adapters that make any embedded-hal pin one.

use embedded_hal::digital::{InputPin, OutputPin};
use puce_vm::FaultKind;

use crate::queue::{Overrun, Queue};

/// The resistor that holds an input which nothing drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, puce_vm::Enum)]
pub enum Pull {
    /// No resistor.
    None,
    /// To the supply: the pin reads true.
    Up,
    /// To ground: the pin reads false.
    Down,
}

/// Which way a pin faces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Read, with this resistor.
    Input(Pull),
    /// Driven, high if true.
    Output(bool),
}

/// A change of level on an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captured(u64);

impl Captured {
    /// An edge at a time in microseconds, on the clock of [`puce_vm::Host::now`].
    pub fn new(at: u64, rising: bool) -> Self {
        Self(at << 1 | u64::from(rising))
    }

    /// When it happened.
    pub fn at(self) -> u64 {
        self.0 >> 1
    }

    /// Whether the pin went high.
    pub fn is_rising(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A pin whose direction is chosen at run time, for which embedded-hal has no trait.
///
/// To give scripts pins of several types, use `&mut dyn Pin`.
pub trait Pin {
    /// Turns the pin into an input or an output.
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind>;

    /// Drives an output.
    fn write(&mut self, high: bool) -> Result<(), FaultKind>;

    /// Reads an input.
    fn read(&mut self) -> Result<bool, FaultKind>;

    /// The pin's edge capture, if it has one.
    fn capture(&mut self) -> Option<&mut dyn EdgeCapture> {
        None
    }
}

/// Records the edges on one input, with their times.
pub trait EdgeCapture {
    /// Forgets earlier edges and starts to record, when the script's clock reads `now`.
    fn start(&mut self, now: u64);

    /// Says that no script wants the edges any more.
    fn stop(&mut self) {}

    /// Takes the oldest recorded edge.
    fn next_edge(&mut self) -> Result<Option<Captured>, Overrun>;

    /// The edge that was taken `count` edges ago, from 1, for a task that is behind another. A
    /// capture that remembers none gives each edge to one task only.
    fn recall(&mut self, _count: usize) -> Result<Option<Captured>, Overrun> {
        Ok(None)
    }
}

/// A queue that the firmware fills at all times, usually from an interrupt.
impl<const N: usize> EdgeCapture for &Queue<Captured, N> {
    fn start(&mut self, _: u64) {
        self.clear();
    }

    fn next_edge(&mut self) -> Result<Option<Captured>, Overrun> {
        self.pop()
    }

    fn recall(&mut self, count: usize) -> Result<Option<Captured>, Overrun> {
        Queue::recall(self, count)
    }
}

impl<P: Pin + ?Sized> Pin for &mut P {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        P::set_mode(self, mode)
    }

    fn write(&mut self, high: bool) -> Result<(), FaultKind> {
        P::write(self, high)
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        P::read(self)
    }

    fn capture(&mut self) -> Option<&mut dyn EdgeCapture> {
        P::capture(self)
    }
}

/// An embedded-hal output, which scripts cannot turn into an input.
pub struct Output<P>(pub P);

impl<P: OutputPin> Pin for Output<P> {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        match mode {
            Mode::Output(high) => self.write(high),
            Mode::Input(_) => Err(FaultKind::BadArgument),
        }
    }

    fn write(&mut self, high: bool) -> Result<(), FaultKind> {
        self.0.set_state(high.into()).map_err(|_| FaultKind::Bus)
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        Err(FaultKind::NotConfigured)
    }
}

/// An embedded-hal input and the resistor that the firmware gave it. Asking for another is a fault.
pub struct Input<P>(pub P, pub Pull);

impl<P: InputPin> Pin for Input<P> {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        if mode == Mode::Input(self.1) { Ok(()) } else { Err(FaultKind::BadArgument) }
    }

    fn write(&mut self, _: bool) -> Result<(), FaultKind> {
        Err(FaultKind::NotConfigured)
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        self.0.is_high().map_err(|_| FaultKind::Bus)
    }
}

/// An embedded-hal pin that goes both ways, and the function that turns it round.
pub struct Flex<P>(pub P, pub fn(&mut P, Mode));

impl<P: InputPin + OutputPin> Pin for Flex<P> {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        // The level goes first, so that the pin never drives a stale one.
        if let Mode::Output(high) = mode {
            self.write(high)?;
        }
        (self.1)(&mut self.0, mode);
        Ok(())
    }

    fn write(&mut self, high: bool) -> Result<(), FaultKind> {
        Output(&mut self.0).write(high)
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        Input(&mut self.0, Pull::None).read()
    }
}

/// A pin together with the capture of its edges, if it has one.
pub struct WithEdges<P, E>(pub P, pub Option<E>);

impl<P: Pin, E: EdgeCapture> Pin for WithEdges<P, E> {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        self.0.set_mode(mode)
    }

    fn write(&mut self, high: bool) -> Result<(), FaultKind> {
        self.0.write(high)
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        self.0.read()
    }

    fn capture(&mut self) -> Option<&mut dyn EdgeCapture> {
        Some(self.1.as_mut()?)
    }
}
