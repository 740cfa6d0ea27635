//! The `uart` module: serial ports with eight data bits and one stop bit.

use core::task::Poll;

use embedded_io::{Read, ReadReady, Write, WriteReady};
use puce_vm::{Duration, FaultKind, Wait};

use crate::numbered;
use crate::queue::Queue;

/// The check bit that follows each byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, puce_vm::Enum)]
pub enum Parity {
    /// No such bit.
    None,
    /// It makes the number of ones even.
    Even,
    /// It makes the number of ones odd.
    Odd,
}

impl Parity {
    /// The microseconds that `count` bytes take on the wire, rounded up.
    pub fn wire_time(self, baud: u32, count: usize) -> u64 {
        let bits = if self == Self::None { 10 } else { 11 };
        (count as u64 * bits * 1_000_000).div_ceil(baud.max(1).into())
    }
}

/// A serial port that never blocks. [`Serial`] makes one from any embedded-io port.
///
/// To give scripts ports of several types, use `&mut dyn Port`.
pub trait Port {
    /// Sets the speed and parity, or gives [`FaultKind::BadArgument`] if the hardware lacks them.
    fn open(&mut self, baud: u32, parity: Parity) -> Result<(), FaultKind>;

    /// Takes the oldest byte that has arrived.
    fn receive(&mut self) -> Result<Option<u8>, FaultKind>;

    /// Starts to send as many of the bytes as there is room for, and says how many.
    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind>;

    /// Returns once the last bit has left. It is called only when that should have happened.
    fn flush(&mut self) -> Result<(), FaultKind>;
}

impl<P: Port + ?Sized> Port for &mut P {
    fn open(&mut self, baud: u32, parity: Parity) -> Result<(), FaultKind> {
        P::open(self, baud, parity)
    }

    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        P::receive(self)
    }

    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind> {
        P::send(self, data)
    }

    fn flush(&mut self) -> Result<(), FaultKind> {
        P::flush(self)
    }
}

/// Where received bytes wait for the script.
pub trait Receiver {
    /// Takes the oldest byte that has arrived.
    fn receive(&mut self) -> Result<Option<u8>, FaultKind>;
}

/// A queue that the firmware fills, usually from an interrupt.
impl<const N: usize> Receiver for &Queue<u8, N> {
    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        Ok(self.pop()?)
    }
}

/// An embedded-io reader that has a buffer of its own.
pub struct Buffered<R>(pub R);

impl<R: Read + ReadReady> Receiver for Buffered<R> {
    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        let mut byte = [0];
        let arrived = self.0.read_ready().map_err(bus_error)?
            && self.0.read(&mut byte).map_err(bus_error)? > 0;
        Ok(arrived.then_some(byte[0]))
    }
}

/// A [`Port`] made of a [`Receiver`], an embedded-io writer, and the function that sets their
/// speed, for which embedded-io has no trait.
pub struct Serial<R, W> {
    /// The receiving half.
    pub receiver: R,
    /// The sending half.
    pub writer: W,
    /// Sets the speed and parity; false if the hardware lacks them.
    pub configure: fn(&mut W, u32, Parity) -> bool,
}

impl<R: Receiver, W: Write + WriteReady> Port for Serial<R, W> {
    fn open(&mut self, baud: u32, parity: Parity) -> Result<(), FaultKind> {
        (self.configure)(&mut self.writer, baud, parity).then_some(()).ok_or(FaultKind::BadArgument)
    }

    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        self.receiver.receive()
    }

    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind> {
        if !self.writer.write_ready().map_err(bus_error)? {
            return Ok(0);
        }
        self.writer.write(data).map_err(bus_error)
    }

    fn flush(&mut self) -> Result<(), FaultKind> {
        self.writer.flush().map_err(bus_error)
    }
}

fn bus_error(_: impl embedded_io::Error) -> FaultKind {
    FaultKind::Bus
}

/// A port, and the state of the writes on it.
struct Channel<P> {
    port: P,
    format: Option<(u32, Parity)>,
    /// Writes take tickets and go out whole, in turn, so that two tasks' messages never mix.
    last_ticket: u16,
    served: u16,
    /// How much of the current write the port has taken.
    sent: usize,
    /// When all that the port has taken will have left.
    idle_at: u64,
}

impl<P: Port> Channel<P> {
    /// Feeds the port with the write whose turn it is.
    fn transmit(&mut self, wait: &mut Wait, data: &[u8]) -> Poll<Result<(), FaultKind>> {
        let (baud, parity) = self.format.ok_or(FaultKind::NotConfigured)?;
        while let Some(rest @ [_, ..]) = data.get(self.sent..) {
            let taken = self.port.send(rest)?;
            if taken == 0 {
                return wait.retry_at(wait.now() + parity.wire_time(baud, 1).div_ceil(2));
            }
            self.sent += taken;
            self.idle_at = self.idle_at.max(wait.now()) + parity.wire_time(baud, taken);
        }
        if wait.now() < self.idle_at {
            return wait.retry_at(self.idle_at);
        }
        Poll::Ready(self.port.flush())
    }
}

/// The `uart` module over `N` ports, numbered from 0.
pub struct Uart<P, const N: usize> {
    channels: [Channel<P>; N],
}

impl<P: Port, const N: usize> Uart<P, N> {
    /// Hands these ports to scripts.
    pub fn new(ports: [P; N]) -> Self {
        let channel =
            |port| Channel { port, format: None, last_ticket: 0, served: 0, sent: 0, idle_at: 0 };
        Self { channels: ports.map(channel) }
    }

    /// A port, for the firmware's own use.
    pub fn port(&mut self, index: usize) -> Option<&mut P> {
        self.channels.get_mut(index).map(|channel| &mut channel.port)
    }

    fn opened(&mut self, port: i32) -> Result<&mut Channel<P>, FaultKind> {
        let channel = numbered(&mut self.channels, port)?;
        channel.format.ok_or(FaultKind::NotConfigured)?;
        Ok(channel)
    }
}

/// A bound on the bytes that `open` throws away, which a flood could otherwise make endless.
const STALE_BYTES: usize = 4096;

#[puce_vm::module(name = "uart")]
impl<P: Port, const N: usize> Uart<P, N> {
    /// Sets a port's speed and parity. The first call throws away what arrived before it.
    pub fn open(&mut self, port: i32, baud: i32, parity: Parity) -> Result<(), FaultKind> {
        let channel = numbered(&mut self.channels, port)?;
        let Ok(baud @ 1..) = u32::try_from(baud) else { return Err(FaultKind::BadArgument) };
        if channel.format.is_none() {
            (0..STALE_BYTES).find(|_| channel.port.receive() == Ok(None));
        }
        channel.port.open(baud, parity)?;
        channel.format = Some((baud, parity));
        Ok(())
    }

    /// Waits for at least one byte, and takes all that have arrived and fit. Gives their number,
    /// or 0 after the timeout.
    pub fn read(
        &mut self,
        wait: &mut Wait,
        port: i32,
        into: &mut [u8],
        timeout: Duration,
    ) -> Poll<Result<i32, FaultKind>> {
        let channel = self.opened(port)?;
        if into.is_empty() {
            // 0 would claim that the line was silent.
            return Poll::Ready(Err(FaultKind::BadArgument));
        }
        let mut count = 0;
        for place in into {
            let Some(byte) = channel.port.receive()? else { break };
            *place = byte;
            count += 1;
        }
        if count > 0 { Poll::Ready(Ok(count)) } else { wait.timeout(timeout).map(|()| Ok(0)) }
    }

    /// Sends bytes, and waits until the last bit has left.
    pub fn write(
        &mut self,
        wait: &mut Wait,
        port: &mut i32,
        data: &[u8],
    ) -> Poll<Result<(), FaultKind>> {
        // While the call waits, its ticket is kept above the port's number.
        if wait.is_first() {
            let channel = self.opened(*port)?;
            channel.last_ticket = channel.last_ticket.wrapping_add(1);
            *port |= i32::from(channel.last_ticket) << 16;
        }
        let (ticket, channel) = ((*port >> 16) as u16, self.opened(*port & 0xFFFF)?);
        if ticket != channel.served.wrapping_add(1) {
            return wait.retry_at(channel.idle_at.max(wait.now() + 1));
        }
        let outcome = channel.transmit(wait, data);
        if outcome.is_ready() {
            channel.served = ticket;
            channel.sent = 0;
        }
        outcome
    }

    #[on_stop]
    fn close(&mut self) {
        for channel in &mut self.channels {
            channel.format = None;
            channel.served = channel.last_ticket;
            channel.sent = 0;
            channel.idle_at = 0;
        }
    }
}
