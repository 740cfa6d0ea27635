//! A chip's flash as a [`NorFlash`], so that the firmware's own slot code runs on the host.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ops::Range;

use embedded_storage::nor_flash::{ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};
use probe_rs::{Core, MemoryInterface};
use puce_base::Result;

use super::attach::lost;

const PAGE: usize = 128;

/// Bytes of a chip's flash, by their offset.
#[derive(Clone, Default)]
pub struct Pages(BTreeMap<u32, [u8; PAGE]>);

impl Pages {
    /// Forgets each page whose offsets are not `wanted`.
    pub fn retain(&mut self, wanted: impl Fn(Range<u32>) -> bool) {
        self.0.retain(|&start, _| wanted(start..start + PAGE as u32));
    }
}

/// Reads come from the chip. Erases and writes are only noted, because probe-rs programs whole
/// pages and each may be programmed only once.
pub struct Staged<'a> {
    core: Core<'a>,
    base: u32,
    pages: BTreeMap<u32, [u8; PAGE]>,
    erased: Option<Range<u32>>,
    written: Option<Range<u32>>,
    /// The slot code takes what it cannot read for empty, which a loose cable must not cause.
    failure: Option<probe_rs::Error>,
}

/// What to do to the chip: erase these addresses, then program these bytes from the first.
#[derive(Default)]
pub struct Plan {
    pub erase: Range<u64>,
    pub bytes: Vec<u8>,
}

impl<'a> Staged<'a> {
    /// The flash whose offset 0 is at address `base`, and of which some pages need not be read.
    pub fn new(core: Core<'a>, base: u32, Pages(pages): Pages) -> Self {
        Self { core, base, pages, erased: None, written: None, failure: None }
    }

    /// Gives the changes, and the other pages that have been read. Fails if any read has.
    pub fn finish(mut self) -> Result<(Plan, Pages)> {
        if let Some(error) = self.failure.take() {
            return Err(lost(error));
        }
        let (Some(erased), Some(written)) = (self.erased, self.written) else {
            return Ok((Plan::default(), Pages(self.pages)));
        };
        let pages = self.pages.range(erased.clone()).flat_map(|(_, page)| *page);
        let bytes = pages.take((written.end - erased.start) as usize).collect();
        self.pages.retain(|start, _| !erased.contains(start));
        let address = |offset| u64::from(self.base) + u64::from(offset);
        Ok((Plan { erase: address(erased.start)..address(erased.end), bytes }, Pages(self.pages)))
    }

    fn byte(&mut self, offset: u32) -> Result<&mut u8, NorFlashErrorKind> {
        let start = offset - offset % PAGE as u32;
        let page = match self.pages.entry(start) {
            Entry::Occupied(page) => page.into_mut(),
            Entry::Vacant(_) if self.failure.is_some() => return Err(NorFlashErrorKind::Other),
            Entry::Vacant(place) => {
                let mut page = [0; PAGE];
                let address = u64::from(self.base) + u64::from(start);
                self.core.read(address, &mut page).map_err(|error| {
                    self.failure = Some(error);
                    NorFlashErrorKind::Other
                })?;
                place.insert(page)
            }
        };
        Ok(&mut page[(offset - start) as usize])
    }
}

fn widen(span: &mut Option<Range<u32>>, by: Range<u32>) {
    let old = span.take().unwrap_or(by.clone());
    *span = Some(old.start.min(by.start)..old.end.max(by.end));
}

impl ErrorType for Staged<'_> {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Staged<'_> {
    const READ_SIZE: usize = 1;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        for (byte, at) in bytes.iter_mut().zip(offset..) {
            *byte = *self.byte(at)?;
        }
        Ok(())
    }

    fn capacity(&self) -> usize {
        u32::MAX as usize
    }
}

impl NorFlash for Staged<'_> {
    const WRITE_SIZE: usize = 1;
    const ERASE_SIZE: usize = PAGE;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        self.pages.extend((from..to).step_by(PAGE).map(|start| (start, [0xFF; PAGE])));
        widen(&mut self.erased, from..to);
        Ok(())
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        for (byte, at) in bytes.iter().zip(offset..) {
            *self.byte(at)? = *byte;
        }
        widen(&mut self.written, offset..offset + bytes.len() as u32);
        Ok(())
    }
}
