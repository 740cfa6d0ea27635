//! The pair of slots: what they hold, and which one an update may take.

use core::ops::Range;

use embedded_storage::nor_flash::NorFlash;

use crate::slot::{self, BLOCK, Block, Entry, MARKS, State};
use crate::{CRC, Config, Error};

/// The two slots of a flash, numbered 0 and 1. A firmware uses them through
/// [`Updater`](crate::Updater).
pub struct Slots<F> {
    pub(crate) flash: F,
    pub(crate) config: Config,
    pub(crate) entries: [Option<Entry>; 2],
    /// Good scripts that this firmware cannot run. Another firmware may, so flash does not say it.
    unusable: [bool; 2],
}

/// Some drivers move whole words to and from the caller's buffer.
#[repr(align(8))]
struct Aligned(Block);

impl<F: NorFlash> Slots<F> {
    /// Reads both slots, and writes nothing. A slot that cannot be read counts as empty, since
    /// that is how error-correcting flash shows a torn write.
    pub fn open(flash: F, config: &Config) -> Result<Self, Error> {
        const {
            let block = BLOCK as usize;
            assert!(
                block.is_multiple_of(F::WRITE_SIZE) && block.is_multiple_of(F::READ_SIZE),
                "the flash's read and write units must divide 32 bytes"
            );
        }
        let Config { starts: [first, second], size, .. } = *config;
        let sector = F::ERASE_SIZE.max(BLOCK as usize);
        let aligned = [first, second, size].iter().all(|&n| (n as usize).is_multiple_of(sector));
        let end = first.max(second).checked_add(size).ok_or(Error::Layout)?;
        let apart = first.abs_diff(second) >= size;
        if !aligned || !apart || config.capacity() == 0 || end as usize > flash.capacity() {
            return Err(Error::Layout);
        }
        let mut slots = Self { flash, config: *config, entries: [None; 2], unusable: [false; 2] };
        slots.entries = [0, 1].map(|slot| slots.inspect(slot));
        Ok(slots)
    }

    /// What each slot holds.
    pub fn entries(&self) -> [Option<Entry>; 2] {
        self.entries
    }

    /// The slot that the next update takes: not the one with the newest good script or, with no
    /// good one, with the newest that may yet become so.
    pub fn spare(&self) -> usize {
        self.newest(|entry| entry.state == State::Good)
            .or_else(|| self.newest(|entry| !matches!(entry.state, State::Failed(_))))
            .or_else(|| self.newest(|_| true))
            .map_or(0, |(kept, _)| 1 - kept)
    }

    /// Notes, until the next reset, that a slot's script is of no use to this firmware.
    pub fn pass_over(&mut self, slot: usize) {
        self.unusable[slot] = true;
    }

    /// The newest usable entry that is `wanted`, and its slot.
    pub(crate) fn newest(&self, wanted: fn(&Entry) -> bool) -> Option<(usize, Entry)> {
        let candidate = |slot: usize| {
            let entry = self.entries[slot].filter(wanted)?;
            (!self.unusable[slot]).then_some((slot, entry))
        };
        match (candidate(0), candidate(1)) {
            (Some(first), Some(second)) if second.1.is_newer_than(&first.1) => Some(second),
            (first, second) => first.or(second),
        }
    }

    /// Moves a slot's script on to `state`. If that cannot be written, it is passed over.
    pub(crate) fn mark(&mut self, slot: usize, state: State) -> Result<(), Error> {
        let entry = self.entries[slot].ok_or(Error::Flash)?;
        let (index, bytes) = entry.mark(state);
        let written = self.write(self.marks(slot) + index * BLOCK, &bytes);
        let now = self.state(slot, &entry);
        self.entries[slot] = Some(Entry { state: now, ..entry });
        if written.is_err() || now != state {
            self.pass_over(slot);
            return Err(Error::Flash);
        }
        Ok(())
    }

    /// Erases a slot. Its header's sector goes first, so that an erase cut short cannot take the
    /// marks from a failed script and leave it looking new.
    pub(crate) fn erase(&mut self, slot: usize) -> Result<(), Error> {
        self.entries[slot] = None;
        self.unusable[slot] = false;
        let start = self.config.starts[slot];
        (start..start + self.config.size).step_by(F::ERASE_SIZE).try_for_each(|sector| {
            self.flash.erase(sector, sector + F::ERASE_SIZE as u32).map_err(|_| Error::Flash)
        })
    }

    pub(crate) fn inspect(&mut self, slot: usize) -> Option<Entry> {
        let [sequence, length, crc, ..] = slot::words(&self.read(self.config.starts[slot]).ok()?);
        if length > self.config.capacity() {
            return None;
        }
        let entry = Entry::new(sequence, length, self.digest(slot, length).ok()?);
        (entry.crc == crc).then(|| Entry { state: self.state(slot, &entry), ..entry })
    }

    fn marks(&self, slot: usize) -> u32 {
        self.config.starts[slot] + self.config.size - MARKS
    }

    fn state(&mut self, slot: usize, entry: &Entry) -> State {
        let marks = self.marks(slot);
        // An unreadable mark is a torn one: not erased, and not GOOD.
        entry.state_of(&[0, 1, 2].map(|index| self.read(marks + index * BLOCK).unwrap_or_default()))
    }

    /// A CRC that has been fed a slot's script.
    pub(crate) fn digest(
        &mut self,
        slot: usize,
        length: u32,
    ) -> Result<crc::Digest<'static, u32>, Error> {
        let mut digest = CRC.digest();
        self.scan(self.config.script(slot, length), &mut |bytes| digest.update(bytes))?;
        Ok(digest)
    }

    /// Hands over the bytes of `range` in order.
    pub(crate) fn scan(
        &mut self,
        range: Range<u32>,
        visit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Error> {
        let mut at = range.start;
        while at < range.end {
            let start = at - at % BLOCK;
            let end = range.end.min(start + BLOCK);
            visit(&self.read(start)?[(at - start) as usize..(end - start) as usize]);
            at = end;
        }
        Ok(())
    }

    fn read(&mut self, offset: u32) -> Result<Block, Error> {
        let mut block = Aligned(Block::default());
        self.flash.read(offset, &mut block.0).map_err(|_| Error::Flash)?;
        Ok(block.0)
    }

    pub(crate) fn write(&mut self, offset: u32, block: &Block) -> Result<(), Error> {
        self.flash.write(offset, &Aligned(*block).0).map_err(|_| Error::Flash)
    }
}
