//! The `spi` module: transfers with SPI devices, each with its own chip select.

use embedded_hal::spi::{Error, ErrorKind, SpiDevice};
use puce_vm::FaultKind;

use crate::numbered;

/// Any embedded-hal SPI device. To give scripts devices of several types, use `&mut dyn Device`.
pub trait Device {
    /// Selects the device and sends it bytes.
    fn send(&mut self, data: &[u8]) -> Result<(), FaultKind>;

    /// Likewise, and replaces each byte with the one that came back.
    fn swap(&mut self, data: &mut [u8]) -> Result<(), FaultKind>;
}

impl<D: SpiDevice> Device for D {
    fn send(&mut self, data: &[u8]) -> Result<(), FaultKind> {
        self.write(data).map_err(fault)
    }

    fn swap(&mut self, data: &mut [u8]) -> Result<(), FaultKind> {
        self.transfer_in_place(data).map_err(fault)
    }
}

impl Device for &mut dyn Device {
    fn send(&mut self, data: &[u8]) -> Result<(), FaultKind> {
        (**self).send(data)
    }

    fn swap(&mut self, data: &mut [u8]) -> Result<(), FaultKind> {
        (**self).swap(data)
    }
}

fn fault(error: impl Error) -> FaultKind {
    match error.kind() {
        ErrorKind::Overrun => FaultKind::Overrun,
        _ => FaultKind::Bus,
    }
}

/// The `spi` module over `N` devices, numbered from 0.
pub struct Spi<D, const N: usize> {
    devices: [D; N],
}

impl<D: Device, const N: usize> Spi<D, N> {
    /// Hands these devices to scripts.
    pub fn new(devices: [D; N]) -> Self {
        Self { devices }
    }
}

#[puce_vm::module(name = "spi")]
impl<D: Device, const N: usize> Spi<D, N> {
    /// Selects a device and sends it bytes.
    pub fn write(&mut self, device: i32, data: &[u8]) -> Result<(), FaultKind> {
        numbered(&mut self.devices, device)?.send(data)
    }

    /// Selects a device, sends it bytes, and replaces each with the one that came back.
    pub fn transfer(&mut self, device: i32, data: &mut [u8]) -> Result<(), FaultKind> {
        numbered(&mut self.devices, device)?.swap(data)
    }
}
