//! Simulated devices, behind the same traits as a real chip's.

use std::cell::RefMut;

use embedded_storage::nor_flash::{self, NorFlash, NorFlashErrorKind, ReadNorFlash};
use puce_hal::adc::Converter;
use puce_hal::pin::{Captured, EdgeCapture, Mode, Pin};
use puce_hal::pwm::Duty;
use puce_hal::queue::Overrun;
use puce_hal::uart::{Parity, Port};
use puce_vm::FaultKind;
use rand_pcg::rand_core::RngCore;

use crate::signal::{Signal, Value};
use crate::timeline;
use crate::world::Shared;

/// A pin, a channel or a bus of the simulated chip. Which of them depends on the trait in use.
pub struct Device {
    pub world: Shared,
    pub number: u8,
}

impl Device {
    pub fn index(&self) -> usize {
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
        timeline::reading(&self.world, Some(Signal::Pin(self.number)));
        Ok(self.world.borrow().pins[self.index()].level())
    }

    fn capture(&mut self) -> Option<&mut dyn EdgeCapture> {
        let captured = self.world.borrow().wiring.edges >> self.number & 1 == 1;
        captured.then_some(self)
    }
}

impl EdgeCapture for Device {
    fn start(&mut self, _: u64) {
        self.world.borrow_mut().pins[self.index()].edges.get_or_insert_default().clear();
    }

    fn next_edge(&mut self) -> Result<Option<Captured>, Overrun> {
        let mut world = self.world.borrow_mut();
        world.note_polled(Signal::Pin(self.number));
        world.pins[self.index()].edges.as_ref().map_or(Ok(None), |edges| edges.pop())
    }

    fn recall(&mut self, count: usize) -> Result<Option<Captured>, Overrun> {
        let world = self.world.borrow();
        world.pins[self.index()].edges.as_ref().map_or(Ok(None), |edges| edges.recall(count))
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
        let input = Signal::Adc(self.world.borrow().wired(Signal::Adc, channel)?);
        timeline::reading(&self.world, Some(input));
        let world = self.world.borrow();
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
        let mut world = self.world.borrow_mut();
        world.note_polled(Signal::UartRx(self.number));
        let uart = &world.uarts[self.index()];
        // What a test sends before the port is open is kept for it.
        if uart.format.is_some() { Ok(uart.inbox.pop()?) } else { Ok(None) }
    }

    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind> {
        let mut world = self.world.borrow_mut();
        let now = world.now;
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

impl RngCore for Device {
    fn next_u32(&mut self) -> u32 {
        self.world.borrow_mut().random.next_u32()
    }

    fn next_u64(&mut self) -> u64 {
        self.world.borrow_mut().random.next_u64()
    }

    fn fill_bytes(&mut self, bytes: &mut [u8]) {
        self.world.borrow_mut().random.fill_bytes(bytes);
    }
}

/// NOR flash in memory, blank at first.
pub struct Flash(pub Shared);

impl Flash {
    pub const SIZE: u32 = 16 * 1024;

    /// The bytes from this offset on.
    fn bytes(&self, offset: u32) -> RefMut<'_, [u8]> {
        RefMut::map(self.0.borrow_mut(), |world| {
            if world.flash.is_empty() {
                world.flash = vec![0xFF; Self::SIZE as usize];
            }
            &mut world.flash[offset as usize..]
        })
    }
}

impl nor_flash::ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        bytes.copy_from_slice(&self.bytes(offset)[..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        Self::SIZE as usize
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = 1024;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to)?;
        self.bytes(from)[..(to - from) as usize].fill(0xFF);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        self.bytes(offset).iter_mut().zip(bytes).for_each(|(cell, byte)| *cell &= byte);
        Ok(())
    }
}
