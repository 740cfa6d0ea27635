//! Changes a setting in a store that has no room for another item.
//!
//! sequential-storage changes a key by adding an item, and drops the old one later. In its search
//! for room it copies the oldest sector to the one that it keeps blank, and erases the oldest. This
//! takes the same steps, so that crate repairs them after a power cut, but changes the value while
//! it copies it. A store that the crate has found full holds each key once, so every item is copied.

use crc::{Algorithm, CRC_32_ISCSI, Crc, NoTable};
use embedded_storage::nor_flash::NorFlash;

use crate::settings::{Record, Scratch};

/// An item starts with the checksum of its data, the data's length, and the length's checksum.
const HEADER: usize = 8;

/// A packed store: whole sectors of a flash, from offset 0.
pub(crate) struct Packed<'a, F>(pub &'a mut F);

impl<F: NorFlash> Packed<'_, F> {
    const WORD: usize = if F::WRITE_SIZE > F::READ_SIZE { F::WRITE_SIZE } else { F::READ_SIZE };

    /// A sector's first word is marked when it is begun, and this one when it is full.
    const FULL_MARK: usize = F::ERASE_SIZE - Self::WORD;

    /// Gives a stored key this record. `None` if the flash fails or holds something unexpected.
    pub fn change(&mut self, key: &[u8], record: Record) -> Option<()> {
        let capacity = self.0.capacity();
        let next = |sector| (sector + F::ERASE_SIZE) % capacity;
        let mut newest = self.newest_sector()?;
        for _ in 1..capacity / F::ERASE_SIZE {
            let (blank, oldest) = (next(newest), next(next(newest)));
            self.mark(newest + Self::FULL_MARK)?;
            self.mark(blank)?;
            let is_changed = self.copy(oldest, blank, key, record)?;
            self.0.erase(oldest as u32, (oldest + F::ERASE_SIZE) as u32).ok()?;
            if is_changed {
                return Some(());
            }
            newest = blank;
        }
        None
    }

    fn newest_sector(&mut self) -> Option<usize> {
        for sector in (0..self.0.capacity()).step_by(F::ERASE_SIZE) {
            if self.is_marked(sector)? && !self.is_marked(sector + Self::FULL_MARK)? {
                return Some(sector);
            }
        }
        None
    }

    /// Copies a sector's items, and says whether the key was among them.
    fn copy(&mut self, from: usize, to: usize, key: &[u8], record: Record) -> Option<bool> {
        let header_size = HEADER.next_multiple_of(Self::WORD);
        let (mut at, mut is_changed) = (Self::WORD, false);
        let (header, data) = (&mut Scratch::new(), &mut Scratch::new());
        while at + header_size <= Self::FULL_MARK {
            let header = self.read(from + at, header_size, header)?;
            let (sum, &mut [low, high, ..]) = header.split_first_chunk_mut()? else { return None };
            let length = usize::from(u16::from_le_bytes([low, high]));
            if length == usize::from(u16::MAX) {
                break;
            }
            let words = self.read(from + at + header_size, length, data)?;
            let item = words.get_mut(..length).filter(|item| checksum(item) == *sum)?;
            // The key follows its length.
            let (named, value) = item.split_last_chunk_mut()?;
            if named.get(2..) == Some(key) {
                (*value, is_changed) = (record, true);
                *sum = checksum(item);
            }
            self.0.write((to + at) as u32, header).ok()?;
            self.0.write((to + at + header_size) as u32, words).ok()?;
            at += header_size + words.len();
        }
        Some(is_changed)
    }

    /// The whole words that hold `length` bytes.
    fn read<'b>(
        &mut self,
        at: usize,
        length: usize,
        into: &'b mut Scratch,
    ) -> Option<&'b mut [u8]> {
        let words = into.0.get_mut(..length.next_multiple_of(Self::WORD))?;
        self.0.read(at as u32, words).ok().map(|()| words)
    }

    fn is_marked(&mut self, at: usize) -> Option<bool> {
        Some(self.read(at, Self::WORD, &mut Scratch::new())?.iter().any(|&byte| byte != 0xFF))
    }

    fn mark(&mut self, at: usize) -> Option<()> {
        self.0.write(at as u32, Scratch::new().0.get(..Self::WORD)?).ok()
    }
}

/// The checksum that sequential-storage 8 gives to an item's data. Its first byte is never all
/// ones or all zeros.
fn checksum(data: &[u8]) -> [u8; 4] {
    const CRC: Crc<u32, NoTable> =
        Crc::<u32, NoTable>::new(&Algorithm { init: 0x7777_7777, ..CRC_32_ISCSI });
    let crc = CRC.checksum(data);
    (crc ^ u32::from(matches!(crc as u8, 0 | 0xFF))).to_le_bytes()
}
