//! The chip's flash, for which nrf51-hal has no driver.

use core::ops::Range;

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use nrf51_hal::pac::{NVMC, nvmc};

/// Some pages of flash. Offsets count from the first of them.
pub struct Flash(Range<u32>);

impl Flash {
    /// The pages at these addresses.
    ///
    /// # Safety
    ///
    /// They must be whole pages of flash that hold no code, and belong to no other `Flash`.
    pub const unsafe fn new(addresses: Range<u32>) -> Self {
        Self(addresses)
    }

    /// Does one thing with the controller in a mode, and leaves the flash read-only again.
    fn change(mode: nvmc::config::WEN_A, action: impl FnOnce(&nvmc::RegisterBlock)) {
        // SAFETY: only this function uses the controller, and never from an interrupt.
        let controller = unsafe { &*NVMC::ptr() };
        let settle = || while controller.ready.read().ready().is_busy() {};
        controller.config.write(|w| w.wen().variant(mode));
        settle();
        action(controller);
        settle();
        controller.config.write(|w| w.wen().ren());
        settle();
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len())?;
        for (address, byte) in (self.0.start + offset..).zip(bytes) {
            // SAFETY: the address is in this flash.
            *byte = unsafe { (address as *const u8).read_volatile() };
        }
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
        for page in (self.0.start + from..self.0.start + to).step_by(Self::ERASE_SIZE) {
            Self::change(nvmc::config::WEN_A::EEN, |controller| {
                // SAFETY: the page is in this flash.
                controller.erasepage().write(|w| unsafe { w.bits(page) });
            });
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len())?;
        for (address, &word) in (self.0.start + offset..).step_by(4).zip(bytes.as_chunks().0) {
            Self::change(nvmc::config::WEN_A::WEN, |_| {
                // SAFETY: the word is in this flash, and aligned.
                unsafe { (address as *mut u32).write_volatile(u32::from_ne_bytes(word)) };
            });
        }
        Ok(())
    }
}
