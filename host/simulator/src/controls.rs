//! The `sim` module, with which tests and scenarios set inputs and read outputs.

use std::task::Poll;

use puce_boards::{BUSES, Wiring};
use puce_vm::{FaultKind, Wait};

use crate::signal::{Signal, Value};
use crate::timeline;
use crate::world::{Registers, Shared, World};

/// The outside of a simulated chip. Scripts know it as the `sim` module, and Rust calls the same
/// functions. A pin or a bus that the chip lacks is [`FaultKind::NoDevice`].
#[derive(Clone)]
pub struct Controls(pub(crate) Shared);

impl Controls {
    /// The pins and buses of a new chip, at time zero, with empty settings.
    pub fn new(wiring: &'static Wiring) -> Self {
        Self(World::new(wiring))
    }

    /// Starts to send bytes to the script's port. They arrive at its speed, as time passes.
    pub fn uart_start_sending(&self, port: i32, data: &[u8]) -> Result<(), FaultKind> {
        let mut world = self.0.borrow_mut();
        let (port, now) = (world.wired(Signal::UartRx, port)?, world.now);
        world.send_to_port(port, now, data);
        Ok(())
    }

    fn index(&self, kind: fn(u8) -> Signal, number: i32) -> Result<usize, FaultKind> {
        self.0.borrow().wired(kind, number).map(usize::from)
    }

    /// Lets a scenario that polls the script's outputs take time.
    fn look(&self) {
        if self.0.borrow().in_scenario {
            timeline::reading(&self.0, None);
        }
    }

    /// The key of an I2C device.
    fn place(&self, bus: i32, address: i32) -> Result<(u8, u8), FaultKind> {
        let Ok(address @ ..=0x7F) = u8::try_from(address) else {
            return Err(FaultKind::BadArgument);
        };
        Ok((self.0.borrow().wired(Signal::I2c, bus)?, address))
    }
}

/// The registers that `count` bytes from `first` cover.
fn span(first: i32, count: usize) -> Result<std::ops::Range<usize>, FaultKind> {
    let first = usize::try_from(first).ok().filter(|first| first + count <= 256);
    first.map(|first| first..first + count).ok_or(FaultKind::BadArgument)
}

#[puce_vm::module(name = "sim")]
impl Controls {
    /// Holds a pin high or low from outside.
    pub fn set_pin(&self, pin: i32, high: bool) -> Result<(), FaultKind> {
        let mut world = self.0.borrow_mut();
        let pin = world.wired(Signal::Pin, pin)?;
        world.change_pin(pin, |pin| pin.held = Some(high));
        Ok(())
    }

    /// Whether a pin is high, whatever drives it.
    pub fn pin(&self, pin: i32) -> Result<bool, FaultKind> {
        self.look();
        Ok(self.0.borrow().pins[self.index(Signal::Pin, pin)?].level())
    }

    /// Sets what an ADC channel reads, from 0.0 to 1.0.
    pub fn set_adc(&self, channel: i32, value: f32) -> Result<(), FaultKind> {
        let mut world = self.0.borrow_mut();
        let channel = world.wired(Signal::Adc, channel)?;
        if !(0.0..=1.0).contains(&value) {
            return Err(FaultKind::BadArgument);
        }
        if world.adc[usize::from(channel)].replace(value) != Some(value) {
            world.note_changed(Signal::Adc(channel));
            world.record(Signal::Adc(channel), Value::Fraction(value));
        }
        Ok(())
    }

    /// The duty cycle of a PWM channel.
    pub fn pwm(&self, channel: i32) -> Result<f32, FaultKind> {
        self.look();
        Ok(self.0.borrow().pwm[self.index(Signal::Pwm, channel)?].unwrap_or(0.0))
    }

    /// Sends bytes to the script's port, one after the other at its speed, and waits for the last.
    fn uart_send(
        &self,
        wait: &mut Wait,
        port: &mut i32,
        data: &[u8],
    ) -> Poll<Result<(), FaultKind>> {
        let mut world = self.0.borrow_mut();
        // While the call waits, its port's number is raised once the bytes are on their way.
        let is_sending = !wait.is_first() && *port >= BUSES as i32;
        let number = world.wired(Signal::UartRx, *port - i32::from(is_sending) * BUSES as i32)?;
        if data.is_empty() {
            return Poll::Ready(Ok(()));
        }
        // A task spawned just before gets its turn first, and may choose the speed.
        let Some(due) = wait.deadline() else { return wait.retry_at(wait.now() + 1) };
        if wait.now() < due {
            return wait.retry_at(due);
        }
        if is_sending {
            return Poll::Ready(Ok(()));
        }
        // The bytes keep to their own times, even if another task has held this one up.
        let end = world.send_to_port(number, due, data);
        *port += BUSES as i32;
        wait.retry_at(end)
    }

    /// Takes the bytes that the script's port has sent so far, as many as fit. Gives their number.
    pub fn uart_received(&self, port: i32, into: &mut [u8]) -> Result<i32, FaultKind> {
        let port = self.index(Signal::UartTx, port)?;
        self.look();
        let mut world = self.0.borrow_mut();
        let now = world.now;
        world.uarts[port].outbox.take(now, into)
    }

    /// Sets registers of an I2C device, from `first` on. The first call puts the device on the bus.
    pub fn i2c_registers(
        &self,
        bus: i32,
        address: i32,
        first: i32,
        data: &[u8],
    ) -> Result<(), FaultKind> {
        let (place, span) = (self.place(bus, address)?, span(first, data.len())?);
        let mut world = self.0.borrow_mut();
        let device = world.i2c.entry(place).or_insert(Registers { bytes: [0; 256], pointer: 0 });
        device.bytes[span].copy_from_slice(data);
        Ok(())
    }

    /// Fills a buffer with the registers of an I2C device, from `first` on.
    pub fn i2c_peek(
        &self,
        bus: i32,
        address: i32,
        first: i32,
        into: &mut [u8],
    ) -> Result<(), FaultKind> {
        self.look();
        let world = self.0.borrow();
        let device = world.i2c.get(&self.place(bus, address)?).ok_or(FaultKind::NoAnswer)?;
        into.copy_from_slice(&device.bytes[span(first, into.len())?]);
        Ok(())
    }

    /// Takes an I2C device off its bus.
    pub fn i2c_remove(&self, bus: i32, address: i32) -> Result<(), FaultKind> {
        let place = self.place(bus, address)?;
        self.0.borrow_mut().i2c.remove(&place).map(drop).ok_or(FaultKind::NoAnswer)
    }

    /// Sets the next bytes that an SPI device sends back. After them it sends 0xFF.
    pub fn spi_reply(&self, device: i32, data: &[u8]) -> Result<(), FaultKind> {
        let device = self.index(Signal::Spi, device)?;
        self.0.borrow_mut().spi[device].replies = data.iter().copied().collect();
        Ok(())
    }

    /// Takes the bytes that an SPI device has been sent so far, as many as fit. Gives their number.
    pub fn spi_received(&self, device: i32, into: &mut [u8]) -> Result<i32, FaultKind> {
        let device = self.index(Signal::Spi, device)?;
        self.look();
        let mut world = self.0.borrow_mut();
        let now = world.now;
        world.spi[device].outbox.take(now, into)
    }
}
