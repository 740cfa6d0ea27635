//! Runs of bytes behind the data fence.

use super::Machine;
use crate::FaultKind::{self, BadReference};
use crate::isa::CONSTANT_BIT;
use crate::stay_small;

/// Where `bytes` bytes lie at `offset` into a region, if they are all inside it.
#[inline(always)]
fn within(region: *const u8, size: u32, offset: u32, bytes: u32) -> Result<*const u8, FaultKind> {
    if size.checked_sub(bytes).is_some_and(|last| offset <= last) {
        return Ok(region.wrapping_add(offset as usize));
    }
    core::hint::cold_path();
    if bytes == 0 { Ok(region) } else { Err(BadReference) }
}

impl Machine {
    /// Where `bytes` bytes at `reference` lie, if they are all in the data.
    #[inline(always)]
    pub(crate) fn writable(&self, reference: u32, bytes: u32) -> Result<*mut u8, FaultKind> {
        within(self.bounds.data, self.bounds.fence + 4, reference, bytes).map(<*const u8>::cast_mut)
    }

    /// The same, or all in the constants.
    #[inline(always)]
    fn readable(&self, reference: u32, bytes: u32) -> Result<*const u8, FaultKind> {
        let (region, size) = match reference & CONSTANT_BIT {
            0 => (self.bounds.data.cast_const(), self.bounds.fence + 4),
            _ => (self.bounds.constants, self.bounds.constant_bytes),
        };
        within(region, size, reference & !CONSTANT_BIT, bytes)
    }

    #[inline]
    pub(crate) fn bytes(&self, reference: u32, bytes: u32) -> Result<&[u8], FaultKind> {
        let start = self.readable(reference, bytes)?;
        // SAFETY: Fence. Nothing writes while `self` is borrowed.
        Ok(unsafe { core::slice::from_raw_parts(start, bytes as usize) })
    }

    pub(crate) fn globals(&mut self) -> &mut [u32] {
        let cells = self.global_cells as usize;
        // SAFETY: the data starts with the globals, and any bits in them are harmless.
        unsafe { core::slice::from_raw_parts_mut(self.bounds.data.cast(), cells) }
    }

    #[inline(always)]
    pub(crate) fn copy(&mut self, to: u32, from: u32, bytes: u32) -> Result<(), FaultKind> {
        /// Copies in the direction that is right when the two overlap.
        ///
        /// # Safety
        /// Both runs are behind the fence, and aligned.
        unsafe fn run<T>(mut to: *mut T, mut from: *const T, count: usize) {
            let mut step = 1;
            if to.cast_const() > from {
                let last = count.wrapping_sub(1);
                (to, from, step) = (to.wrapping_add(last), from.wrapping_add(last), -1);
            }
            for _ in 0..count {
                // SAFETY: the caller's.
                unsafe { to.write(from.read()) };
                stay_small();
                (to, from) = (to.wrapping_offset(step), from.wrapping_offset(step));
            }
        }
        let (to, from) = (self.writable(to, bytes)?, self.readable(from, bytes)?);
        let bytes = bytes as usize;
        // SAFETY: Fence, for both; cells are copied only if both are aligned.
        unsafe {
            match (to.addr() | from.addr() | bytes) % 4 {
                0 => run::<u32>(to.cast(), from.cast(), bytes / 4),
                _ => run(to, from, bytes),
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn fill(&mut self, to: u32, mut pattern: u32, bytes: u32) -> Result<(), FaultKind> {
        let mut to = self.writable(to, bytes)?;
        let end = to.wrapping_add(bytes as usize);
        // SAFETY: Fence; cells are written only where they are aligned and fit.
        unsafe {
            while to != end {
                if to.addr() % 4 == 0 && end.addr() - to.addr() >= 4 {
                    for _ in 0..(end.addr() - to.addr()) / 4 {
                        to.cast::<u32>().write(pattern);
                        stay_small();
                        to = to.add(4);
                    }
                } else {
                    to.write(pattern as u8);
                    (to, pattern) = (to.add(1), pattern.rotate_right(8));
                }
            }
        }
        Ok(())
    }
}
