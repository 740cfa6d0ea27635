//! Simulated devices, behind the same traits as a real chip's.

use embedded_hal::i2c;
use embedded_storage::nor_flash::{self, NorFlash, NorFlashErrorKind, ReadNorFlash};
use puce_hal::adc::Converter;
use puce_hal::pin::{Captured, EdgeCapture, Mode, Pin};
use puce_hal::pwm::Duty;
use puce_hal::queue::Overrun;
use puce_hal::uart::{Parity, Port};
use puce_vm::FaultKind;

use super::signal::{Phase, Signal, Value};
use super::world::Shared;

/// A pin, a channel or a bus of the simulated chip. Which of them depends on the trait in use.
pub struct Device {
    pub world: Shared,
    pub number: u8,
}

impl Device {
    fn index(&self) -> usize {
        self.number.into()
    }
}

impl Pin for Device {
    fn set_mode(&mut self, mode: Mode) -> Result<(), FaultKind> {
        let mut world = self.world.borrow_mut();
        world.wired(Signal::Pin, self.number)?;
        world.change_pin(self.number, |pin| pin.mode = Some(mode));
        Ok(())
    }

    fn write(&mut self, high: bool) -> Result<(), FaultKind> {
        self.set_mode(Mode::Output(high))
    }

    fn read(&mut self) -> Result<bool, FaultKind> {
        Ok(self.world.borrow().pins[self.index()].level())
    }

    fn capture(&mut self) -> Option<&mut dyn EdgeCapture> {
        let captured = self.world.borrow().wiring.edges >> self.number & 1 == 1;
        captured.then_some(self)
    }
}

impl EdgeCapture for Device {
    fn start(&mut self, _: u64) {
        self.world.borrow().pins[self.index()].edges.clear();
    }

    fn next_edge(&mut self) -> Result<Option<Captured>, Overrun> {
        self.world.borrow().pins[self.index()].edges.pop()
    }
}

impl Duty for Device {
    fn set_duty(&mut self, duty: f32) -> Result<(), FaultKind> {
        let mut world = self.world.borrow_mut();
        world.wired(Signal::Pwm, self.number)?;
        if world.pwm[self.index()].replace(duty) != Some(duty) {
            world.record(Signal::Pwm(self.number), Value::Fraction(duty));
        }
        Ok(())
    }
}

impl Converter for Device {
    /// Round, so that 0.25 or 0.37 reads back as itself.
    const FULL_SCALE: u16 = 60_000;

    fn sample(&mut self, channel: usize) -> Result<u16, FaultKind> {
        let world = self.world.borrow();
        world.wired(Signal::Adc, channel)?;
        Ok((world.adc[channel].unwrap_or(0.0) * f32::from(Self::FULL_SCALE)).round() as u16)
    }
}

impl Port for Device {
    fn open(&mut self, baud: u32, parity: Parity) -> Result<(), FaultKind> {
        let mut world = self.world.borrow_mut();
        world.wired(Signal::UartTx, self.number)?;
        world.uarts[self.index()].format = Some((baud, parity));
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        let uart = &self.world.borrow().uarts[self.index()];
        // What a test sends before the port is open is kept for it.
        if uart.format.is_some() { Ok(uart.inbox.pop()?) } else { Ok(None) }
    }

    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind> {
        let mut world = self.world.borrow_mut();
        let now = world.clock.now();
        let uart = &mut world.uarts[self.index()];
        let (baud, parity) = uart.format.ok_or(FaultKind::NotConfigured)?;
        for (count, &byte) in (1..).zip(data) {
            uart.outbox.push(now + parity.wire_time(baud, count), byte);
        }
        world.record(
            Signal::UartTx(self.number),
            Value::Serial { bytes: data.into(), baud, parity },
        );
        Ok(data.len())
    }

    fn flush(&mut self) -> Result<(), FaultKind> {
        Ok(())
    }
}

impl puce_hal::i2c::Bus for Device {
    fn transact(
        &mut self,
        address: u8,
        operations: &mut [i2c::Operation],
    ) -> Result<(), FaultKind> {
        let mut world = self.world.borrow_mut();
        let signal = Signal::I2c(world.wired(Signal::I2c, self.number)?);
        let Some(device) = world.i2c.get_mut(&(self.number, address)) else {
            let read = matches!(operations, [i2c::Operation::Read(_), ..]);
            let phases = vec![Phase { read, bytes: Vec::new() }];
            world.transfer(signal, Value::I2c { address, answered: false, phases });
            return Err(FaultKind::NoAnswer);
        };
        let phases = operations.iter_mut().map(|operation| match operation {
            i2c::Operation::Write(bytes) => {
                if let [register, values @ ..] = bytes {
                    device.pointer = *register;
                    values.iter().for_each(|&value| *device.next() = value);
                }
                Phase { read: false, bytes: bytes.to_vec() }
            }
            i2c::Operation::Read(bytes) => {
                bytes.fill_with(|| *device.next());
                Phase { read: true, bytes: bytes.to_vec() }
            }
        });
        let phases = phases.collect();
        world.transfer(signal, Value::I2c { address, answered: true, phases });
        Ok(())
    }
}

impl Device {
    /// One SPI transfer. A device with nothing to say leaves its line high.
    fn exchange(&mut self, sent: &[u8]) -> Result<Vec<u8>, FaultKind> {
        let mut world = self.world.borrow_mut();
        let signal = Signal::Spi(world.wired(Signal::Spi, self.number)?);
        let now = world.clock.now();
        let device = &mut world.spi[self.index()];
        sent.iter().for_each(|&byte| device.outbox.push(now, byte));
        let received: Vec<_> =
            sent.iter().map(|_| device.replies.pop_front().unwrap_or(0xFF)).collect();
        world.transfer(signal, Value::Spi { sent: sent.into(), received: received.clone() });
        Ok(received)
    }
}

impl puce_hal::spi::Device for Device {
    fn send(&mut self, data: &[u8]) -> Result<(), FaultKind> {
        self.exchange(data).map(drop)
    }

    fn swap(&mut self, data: &mut [u8]) -> Result<(), FaultKind> {
        self.exchange(data).map(|received| data.copy_from_slice(&received))
    }
}

/// NOR flash in memory, blank at first.
pub struct Flash(Vec<u8>);

impl Flash {
    pub const SIZE: u32 = 16 * 1024;

    pub fn blank() -> Self {
        Self(vec![0xFF; Self::SIZE as usize])
    }
}

impl nor_flash::ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.0[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        self.0[from as usize..to as usize].fill(0xFF);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        self.0[offset as usize..].iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }
}
