//! Simulated I2C and SPI transfers, which keep the processor while the world goes on around them.

use embedded_hal::i2c::Operation;
use puce_vm::FaultKind;

use crate::devices::Device;
use crate::signal::{I2C_ADDRESS, I2C_BIT, I2C_BYTE, Phase, SPI_BIT, Signal, Value};
use crate::timeline;
use crate::world::{Output, Registers};

/// Stops a script whose transfer has met the end of the run. No `try` catches this kind.
const TIME_UP: FaultKind = FaultKind::StackFull;

impl Device {
    /// Carries out a transfer, and records it before all that happens meanwhile.
    fn transfer(
        &self,
        kind: fn(u8) -> Signal,
        traffic: impl FnOnce() -> Value,
    ) -> Result<(), FaultKind> {
        let mut world = self.world.borrow_mut();
        let (signal, now) = (kind(world.wired(kind, self.number)?), world.now);
        let place = world.record_at(now, signal, Value::Level(false));
        drop(world);
        let value = traffic();
        let mut world = self.world.borrow_mut();
        if let Some(Output::Event(event)) = world.log.get_mut(place) {
            event.value = value;
        }
        if world.is_over() { Err(TIME_UP) } else { Ok(()) }
    }

    /// Lets time pass, and then uses the I2C device at this address, if there is one.
    fn after(&self, micros: u64, address: u8, act: impl FnOnce(&mut Registers)) -> Option<()> {
        timeline::transfer(&self.world, micros);
        self.world.borrow_mut().i2c.get_mut(&(self.number, address)).map(act)
    }

    /// Adds what follows one start condition to `phases`. `None` if the device does not answer.
    ///
    /// The registers of a write change together when it ends, and those of a read are latched
    /// together with its first byte, so that neither side sees half a value.
    fn phase(&self, address: u8, operation: &mut Operation, phases: &mut Vec<Phase>) -> Option<()> {
        let read = matches!(operation, Operation::Read(_));
        let phase = phases.push_mut(Phase { read, bytes: Vec::new() });
        self.after(I2C_ADDRESS, address, |_| {})?;
        match operation {
            Operation::Write(bytes) => {
                phase.bytes = bytes.to_vec();
                self.after(I2C_BYTE * bytes.len() as u64, address, |device| {
                    if let [register, values @ ..] = bytes {
                        device.pointer = *register;
                        values.iter().for_each(|&value| *device.next() = value);
                    }
                })
            }
            Operation::Read(bytes) => {
                self.after(I2C_BYTE, address, |device| bytes.fill_with(|| *device.next()))?;
                phase.bytes = bytes.to_vec();
                self.after(I2C_BYTE * bytes.len().saturating_sub(1) as u64, address, |_| {})
            }
        }
    }

    /// Exchanges the SPI bytes that begin before anything happens outside, and gives their time.
    /// A device with nothing to say leaves its line high.
    fn begin_bytes(&self, sent: &[u8], received: &mut Vec<u8>) -> u64 {
        let mut world = self.world.borrow_mut();
        let (start, next) = (world.now, world.next_outside());
        let (device, mut micros) = (&mut world.spi[self.index()], 0);
        for &byte in sent {
            micros += 8 * SPI_BIT;
            device.outbox.push(start + micros, byte);
            received.push(device.replies.pop_front().unwrap_or(0xFF));
            if start + micros >= next {
                break;
            }
        }
        micros
    }

    fn exchange(&self, sent: &[u8]) -> Result<Vec<u8>, FaultKind> {
        let mut received = Vec::with_capacity(sent.len());
        self.transfer(Signal::Spi, || {
            timeline::transfer(&self.world, SPI_BIT / 2);
            while let rest @ [_, ..] = &sent[received.len()..] {
                let micros = self.begin_bytes(rest, &mut received);
                timeline::transfer(&self.world, micros);
            }
            timeline::transfer(&self.world, SPI_BIT / 2);
            Value::Spi { sent: sent.into(), received: received.clone() }
        })?;
        Ok(received)
    }
}

impl puce_hal::i2c::Bus for Device {
    fn transact(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), FaultKind> {
        let mut answered = false;
        self.transfer(Signal::I2c, || {
            let mut phases = Vec::new();
            answered =
                operations.iter_mut().all(|it| self.phase(address, it, &mut phases).is_some());
            timeline::transfer(&self.world, I2C_BIT);
            Value::I2c { address, answered, phases }
        })?;
        if answered { Ok(()) } else { Err(FaultKind::NoAnswer) }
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
