//! NOR flash that panics when its rules are broken, and whose power can be cut.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use embedded_storage::nor_flash::{self, ErrorType, NorFlash, NorFlashErrorKind, ReadNorFlash};

pub const SECTOR: usize = 256;
const SIZE: usize = 8 * SECTOR;

/// How much of an erase or write takes place when the power goes.
#[derive(Clone, Copy, Debug)]
pub enum Tear {
    Nothing,
    FirstByte,
    FirstHalf,
    SecondHalf,
    AllButOneBit,
    ScatteredBits,
    Everything,
}

impl Tear {
    pub const ALL: [Self; 7] = [
        Self::Nothing,
        Self::FirstByte,
        Self::FirstHalf,
        Self::SecondHalf,
        Self::AllButOneBit,
        Self::ScatteredBits,
        Self::Everything,
    ];

    /// The bits of a byte that reach their new value.
    fn mask(self, index: usize, length: usize) -> u8 {
        let whole = |done: bool| if done { 0xFF } else { 0 };
        match self {
            Self::Nothing => 0,
            Self::FirstByte => whole(index == 0),
            Self::FirstHalf => whole(index < length / 2),
            Self::SecondHalf => whole(index >= length / 2),
            Self::AllButOneBit => whole(index != 0) | 0xFE,
            Self::ScatteredBits => ((index as u32 + 1).wrapping_mul(0x9E37_79B9) >> 24) as u8,
            Self::Everything => 0xFF,
        }
    }
}

/// Calls `attempt` with each cut until one comes too late to happen. Gives how many did.
pub fn each_cut(mut attempt: impl FnMut((usize, Tear)) -> bool) -> usize {
    let cuts = (0..).flat_map(|after| Tear::ALL.map(|tear| (after, tear)));
    cuts.take_while(|&cut| attempt(cut)).count()
}

#[derive(Clone)]
struct Chip {
    bytes: Vec<u8>,
    /// Bytes programmed since their sector's last whole erase.
    programmed: Vec<bool>,
    /// Bytes of write units that were left half changed.
    torn: Vec<bool>,
    /// Whether reading a torn unit fails, as with error correction.
    checks_reads: bool,
    cut: Option<(usize, Tear)>,
    powered: bool,
    reads: usize,
    /// The reads that fail, by their number.
    deaf: Range<usize>,
}

/// A handle to a chip whose write unit is `UNIT` bytes. Clones share the chip.
#[derive(Clone)]
pub struct Nor<const UNIT: usize>(Rc<RefCell<Chip>>);

impl<const UNIT: usize> Nor<UNIT> {
    pub fn blank() -> Self {
        Self(Rc::new(RefCell::new(Chip {
            bytes: vec![0xFF; SIZE],
            programmed: vec![false; SIZE],
            torn: vec![false; SIZE],
            checks_reads: false,
            cut: None,
            powered: true,
            reads: 0,
            deaf: 0..0,
        })))
    }

    pub fn with_error_correction(self) -> Self {
        self.0.borrow_mut().checks_reads = true;
        self
    }

    /// A separate chip in the same state.
    pub fn fork(&self) -> Self {
        Self(Rc::new(RefCell::new(self.0.borrow().clone())))
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.borrow().bytes.clone()
    }

    /// Changes bytes behind the rules' back.
    pub fn poke(&self, offset: u32, bytes: &[u8]) {
        self.0.borrow_mut().bytes[offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Turns the power on, until it is cut after so many more whole erases and writes.
    pub fn power_on(&self, cut: Option<(usize, Tear)>) {
        let mut chip = self.0.borrow_mut();
        (chip.powered, chip.cut) = (true, cut);
    }

    pub fn powered(&self) -> bool {
        self.0.borrow().powered
    }

    /// Makes these of the coming reads fail, as a glitch on a bus would.
    pub fn fail_reads(&self, reads: Range<usize>) {
        let mut chip = self.0.borrow_mut();
        (chip.reads, chip.deaf) = (0, reads);
    }

    /// Whether any of those reads has been made.
    pub fn has_failed_a_read(&self) -> bool {
        let chip = self.0.borrow();
        chip.reads > chip.deaf.start
    }

    /// Erases `range`, or programs it with `data`.
    fn change(&self, range: Range<usize>, data: Option<&[u8]>) -> Result<(), NorFlashErrorKind> {
        let chip = &mut *self.0.borrow_mut();
        if !chip.powered {
            return Err(NorFlashErrorKind::Other);
        }
        let mut tear = Tear::Everything;
        match &mut chip.cut {
            Some((0, how)) => (tear, chip.powered) = (*how, false),
            Some((left, _)) => *left -= 1,
            None => {}
        }
        for start in range.clone().step_by(UNIT) {
            let unit = start..start + UNIT;
            assert!(data.is_none() || !chip.programmed[start], "{start:#x} is programmed twice");
            let (mut changed, mut whole) = (false, true);
            for at in unit.clone() {
                let (index, old) = (at - range.start, chip.bytes[at]);
                let wanted = data.map_or(0xFF, |data| old & data[index]);
                chip.bytes[at] ^= (old ^ wanted) & tear.mask(index, range.len());
                changed |= chip.bytes[at] != old;
                whole &= chip.bytes[at] == wanted;
            }
            // A cut that moved none of a unit's bits leaves it as it was.
            if changed || chip.powered {
                chip.programmed[unit.clone()].fill(data.is_some() || !whole);
                chip.torn[unit].fill(!whole);
            }
        }
        if chip.powered { Ok(()) } else { Err(NorFlashErrorKind::Other) }
    }
}

impl<const UNIT: usize> ErrorType for Nor<UNIT> {
    type Error = NorFlashErrorKind;
}

impl<const UNIT: usize> ReadNorFlash for Nor<UNIT> {
    const READ_SIZE: usize = UNIT;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        nor_flash::check_read(self, offset, bytes.len()).unwrap();
        let chip = &mut *self.0.borrow_mut();
        let range = offset as usize..offset as usize + bytes.len();
        let is_deaf = !chip.powered || chip.deaf.contains(&chip.reads);
        chip.reads += 1;
        if is_deaf || chip.checks_reads && chip.torn[range.clone()].contains(&true) {
            return Err(NorFlashErrorKind::Other);
        }
        bytes.copy_from_slice(&chip.bytes[range]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        SIZE
    }
}

impl<const UNIT: usize> NorFlash for Nor<UNIT> {
    const WRITE_SIZE: usize = UNIT;
    const ERASE_SIZE: usize = SECTOR;

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        nor_flash::check_erase(self, from, to).unwrap();
        let mut sectors = (from as usize..to as usize).step_by(SECTOR);
        sectors.try_for_each(|sector| self.change(sector..sector + SECTOR, None))
    }

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        nor_flash::check_write(self, offset, bytes.len()).unwrap();
        self.change(offset as usize..offset as usize + bytes.len(), Some(bytes))
    }
}

#[test]
#[should_panic = "programmed twice"]
fn the_model_catches_a_second_write() {
    let mut flash = Nor::<4>::blank();
    flash.write(0, &[0xFF; 4]).unwrap();
    flash.write(0, &[0; 4]).unwrap();
}
