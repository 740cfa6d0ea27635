//! The one piece of code that puts a script into a slot, whatever brought it.

use embedded_storage::nor_flash::NorFlash;

use crate::slot::{BLOCK, Block, ERASED};
use crate::{Entry, Error, Slots, checksum};

/// A script on its way into the spare slot. Until [`finish`](Self::finish) the slot is empty, so
/// dropping a writer, like losing power, abandons the update and nothing else.
pub struct Writer {
    slot: usize,
    sequence: u32,
    length: u32,
    crc: u32,
    received: u32,
    pending: Block,
}

impl Writer {
    /// Erases the spare slot for a script of this length and [`checksum`].
    pub fn begin<F: NorFlash>(slots: &mut Slots<F>, length: u32, crc: u32) -> Result<Self, Error> {
        slots.check_fits(length)?;
        let slot = slots.spare();
        let after = |slot: usize| slots.entries[slot].map(|entry| entry.sequence.wrapping_add(1));
        // It must be newer than the script that stays, and should not repeat a number just used.
        let sequence = match (after(1 - slot), after(slot)) {
            (Some(kept), Some(spare)) if spare.wrapping_sub(kept) < 1 << 30 => spare,
            (kept, spare) => kept.or(spare).unwrap_or(1),
        };
        slots.erase(slot)?;
        Ok(Self { slot, sequence, length, crc, received: 0, pending: ERASED })
    }

    /// The sequence number that the script will have.
    pub fn sequence(&self) -> u32 {
        self.sequence
    }

    /// How many bytes have been taken.
    pub fn received(&self) -> u32 {
        self.received
    }

    /// Whether it was begun for this script, and has none of it yet.
    pub(crate) fn awaits(&self, length: u32, crc: u32) -> bool {
        (self.length, self.crc, self.received) == (length, crc, 0)
    }

    /// Takes the next bytes, in pieces of any size.
    pub fn write<F: NorFlash>(&mut self, slots: &mut Slots<F>, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > (self.length - self.received) as usize {
            return Err(Error::Mismatch);
        }
        for &byte in bytes {
            let within = self.received % BLOCK;
            self.pending[within as usize] = byte;
            self.received += 1;
            if within == BLOCK - 1 || self.received == self.length {
                let offset = slots.config.script(self.slot, self.received - 1 - within).end;
                slots.write(offset, &core::mem::replace(&mut self.pending, ERASED))?;
            }
        }
        Ok(())
    }

    /// Reads the script back and, if it is whole, writes the header that makes it count.
    pub fn finish<F: NorFlash>(self, slots: &mut Slots<F>) -> Result<Entry, Error> {
        self.finish_if(slots, |_, _, _| Ok(()))
    }

    /// As `finish`, once `approve` has seen the slot and the length of the script in it.
    pub(crate) fn finish_if<F: NorFlash>(
        self,
        slots: &mut Slots<F>,
        approve: impl FnOnce(&mut Slots<F>, usize, u32) -> Result<(), Error>,
    ) -> Result<Entry, Error> {
        if self.received != self.length {
            return Err(Error::Mismatch);
        }
        let digest = slots.digest(self.slot, self.length)?;
        if digest.clone().finalize() != self.crc {
            return Err(Error::Mismatch);
        }
        approve(slots, self.slot, self.length)?;
        let entry = Entry::new(self.sequence, self.length, digest);
        slots.write(slots.config.starts[self.slot], &entry.header())?;
        slots.entries[self.slot] = slots.inspect(self.slot);
        slots.entries[self.slot].filter(|stored| *stored == entry).ok_or(Error::Mismatch)
    }
}

impl<F: NorFlash> Slots<F> {
    /// Writes a whole script into the spare slot.
    pub fn install(&mut self, script: &[u8]) -> Result<Entry, Error> {
        let mut writer = Writer::begin(self, length_of(script), checksum(script))?;
        writer.write(self, script)?;
        writer.finish(self)
    }

    pub(crate) fn check_fits(&self, length: u32) -> Result<(), Error> {
        let capacity = self.config.capacity();
        if length > capacity { Err(Error::TooLarge { capacity }) } else { Ok(()) }
    }
}

/// A script's length. One that 32 bits cannot count is too large for any slot, as is the maximum.
pub(crate) fn length_of(script: &[u8]) -> u32 {
    script.len().try_into().unwrap_or(u32::MAX)
}
