//! The `i2c` module: transfers on I2C buses, as their controller.

use embedded_hal::i2c::{Error, ErrorKind, Operation};
use puce_vm::FaultKind;

use crate::numbered;

/// Any embedded-hal I2C bus. To give scripts buses of several types, use `&mut dyn Bus`.
pub trait Bus {
    /// Runs the operations between one start and one stop.
    fn transact(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), FaultKind>;
}

impl<B: embedded_hal::i2c::I2c> Bus for B {
    fn transact(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), FaultKind> {
        let outcome = match operations {
            // Some HALs leave out the repeated start unless they are asked in this way.
            [Operation::Write(data), Operation::Read(into)] => self.write_read(address, data, into),
            _ => self.transaction(address, operations),
        };
        outcome.map_err(|error| match error.kind() {
            ErrorKind::NoAcknowledge(_) => FaultKind::NoAnswer,
            ErrorKind::Overrun => FaultKind::Overrun,
            _ => FaultKind::Bus,
        })
    }
}

impl Bus for &mut dyn Bus {
    fn transact(&mut self, address: u8, operations: &mut [Operation]) -> Result<(), FaultKind> {
        (**self).transact(address, operations)
    }
}

/// The `i2c` module over `N` buses, numbered from 0.
pub struct I2c<B, const N: usize> {
    buses: [B; N],
}

impl<B: Bus, const N: usize> I2c<B, N> {
    /// Hands these buses to scripts.
    pub fn new(buses: [B; N]) -> Self {
        Self { buses }
    }

    fn transact(
        &mut self,
        bus: i32,
        address: i32,
        operations: &mut [Operation],
    ) -> Result<(), FaultKind> {
        let bus = numbered(&mut self.buses, bus)?;
        // A read of nothing cannot be put on the wire, and some HALs panic over one.
        let reads_nothing = matches!(operations.last(), Some(Operation::Read([])));
        let Ok(address @ ..=0x7F) = u8::try_from(address) else {
            return Err(FaultKind::BadArgument);
        };
        if reads_nothing {
            return Err(FaultKind::BadArgument);
        }
        bus.transact(address, operations)
    }
}

#[puce_vm::module(name = "i2c")]
impl<B: Bus, const N: usize> I2c<B, N> {
    /// Sends bytes to the device at a 7-bit address.
    pub fn write(&mut self, bus: i32, address: i32, data: &[u8]) -> Result<(), FaultKind> {
        self.transact(bus, address, &mut [Operation::Write(data)])
    }

    /// Fills a buffer from the device at a 7-bit address.
    pub fn read(&mut self, bus: i32, address: i32, into: &mut [u8]) -> Result<(), FaultKind> {
        self.transact(bus, address, &mut [Operation::Read(into)])
    }

    /// Sends bytes, usually a register's number, then fills a buffer after a repeated start.
    pub fn write_read(
        &mut self,
        bus: i32,
        address: i32,
        data: &[u8],
        into: &mut [u8],
    ) -> Result<(), FaultKind> {
        self.transact(bus, address, &mut [Operation::Write(data), Operation::Read(into)])
    }
}
