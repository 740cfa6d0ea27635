//! Flash whose erases cannot be seen half done, and whose torn words can be read.
//!
//! sequential-storage tells a sector's state from its first and last words, so an erase that loses
//! power and spares those brings old settings back, or loses them. Here each sector ends in two
//! hidden units: a seal, written after a whole erase, and a void mark, written before the next.
//! Without the one, or with any trace of the other, a sector reads as erased.

use core::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash};

const MAX_UNIT: usize = 32;
const SEAL: u8 = 0x5A;

/// Some drivers move whole words to and from the caller's buffer.
#[repr(align(4))]
struct Unit([u8; MAX_UNIT]);

/// Whole sectors of a flash, shown from offset 0 without their hidden units. No read or write may
/// cross from one sector to the next.
pub(crate) struct Sealed<F> {
    flash: F,
    range: Range<u32>,
}

impl<F: NorFlash> Sealed<F> {
    /// At least a word, so that a torn erase cannot by chance wipe a mark and spare a seal.
    const UNIT: usize = {
        assert!(MAX_UNIT.is_multiple_of(F::WRITE_SIZE) && MAX_UNIT.is_multiple_of(F::READ_SIZE));
        ((F::WRITE_SIZE - 1) | (F::READ_SIZE - 1) | 3) + 1
    };

    /// `None` unless `range` is whole sectors.
    pub fn new(flash: F, range: Range<u32>) -> Option<Self> {
        let aligned = |offset: u32| (offset as usize).is_multiple_of(F::ERASE_SIZE);
        (aligned(range.start) && aligned(range.end)).then_some(Self { flash, range })
    }

    /// Where the sector of `offset` really starts, and where in it `offset` is.
    fn locate(&self, offset: u32) -> (u32, u32) {
        let shown = Self::ERASE_SIZE as u32;
        (self.range.start + offset / shown * F::ERASE_SIZE as u32, offset % shown)
    }

    /// Error-correcting flash refuses to read a torn word, where sequential-storage expects
    /// damaged bytes: it gets zeros. A flash that has only stopped answering must stay an error, or
    /// its sector would be erased. So a word is torn if it fails again after another was read.
    fn read_torn(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        let Err(error) = self.flash.read(offset, bytes) else { return Ok(()) };
        let unit = &mut Unit([0; MAX_UNIT]).0[..Self::UNIT];
        let mut sectors = self.range.clone().step_by(F::ERASE_SIZE);
        if !sectors.any(|sector| self.flash.read(Self::hidden(sector, 0), unit).is_ok()) {
            return Err(error);
        }
        if self.flash.read(offset, bytes).is_err() {
            bytes.fill(0);
        }
        Ok(())
    }

    fn is_sealed(&mut self, sector: u32) -> Result<bool, F::Error> {
        for (index, byte) in [SEAL, 0xFF].into_iter().enumerate() {
            let unit = &mut Unit([0; MAX_UNIT]).0[..Self::UNIT];
            self.read_torn(Self::hidden(sector, index), unit)?;
            if unit.iter().any(|&found| found != byte) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn mark(&mut self, sector: u32, index: usize, byte: u8) -> Result<(), F::Error> {
        self.flash.write(Self::hidden(sector, index), &Unit([byte; MAX_UNIT]).0[..Self::UNIT])
    }

    fn hidden(sector: u32, index: usize) -> u32 {
        sector + (Self::ERASE_SIZE + index * Self::UNIT) as u32
    }
}

impl<F: NorFlash> ErrorType for Sealed<F> {
    type Error = F::Error;
}

impl<F: NorFlash> ReadNorFlash for Sealed<F> {
    const READ_SIZE: usize = F::READ_SIZE;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        let (sector, within) = self.locate(offset);
        if self.is_sealed(sector)? {
            return self.read_torn(sector + within, bytes);
        }
        bytes.fill(0xFF);
        Ok(())
    }

    fn capacity(&self) -> usize {
        self.range.len() / F::ERASE_SIZE * Self::ERASE_SIZE
    }
}

impl<F: NorFlash> NorFlash for Sealed<F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE - 2 * Self::UNIT;

    /// Only voids the sectors. The first write to each erases it.
    fn erase(&mut self, from: u32, to: u32) -> Result<(), F::Error> {
        for offset in (from..to).step_by(Self::ERASE_SIZE) {
            let (sector, _) = self.locate(offset);
            if self.is_sealed(sector)? {
                self.mark(sector, 1, 0)?;
            }
        }
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), F::Error> {
        let (sector, within) = self.locate(offset);
        if !self.is_sealed(sector)? {
            self.flash.erase(sector, sector + F::ERASE_SIZE as u32)?;
            self.mark(sector, 0, SEAL)?;
        }
        self.flash.write(sector + within, bytes)
    }
}
