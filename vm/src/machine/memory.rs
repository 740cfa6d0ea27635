//! Runs of bytes behind the data fence.

use super::Machine;
use crate::FaultKind::{self, BadReference};
use crate::isa::CONSTANT_BIT;
use crate::stay_small;

impl Machine {
    /// Where `bytes` bytes at `reference` lie, if they are all in the data or all in the constants.
    #[inline(never)]
    pub(super) fn readable(&self, reference: u32, bytes: u32) -> Result<*const u8, FaultKind> {
        let bounds = &self.bounds;
        let (start, size) = match reference & CONSTANT_BIT {
            0 => (bounds.data.cast_const(), bounds.fence + 4),
            _ => (bounds.constants, bounds.constant_bytes),
        };
        let offset = if bytes == 0 { 0 } else { reference & !CONSTANT_BIT };
        let fits = bytes <= size && offset <= size - bytes;
        if fits { Ok(start.wrapping_add(offset as usize)) } else { Err(BadReference) }
    }

    /// The same, for the data alone.
    pub(super) fn writable(&self, reference: u32, bytes: u32) -> Result<*mut u8, FaultKind> {
        if reference & CONSTANT_BIT != 0 && bytes != 0 {
            return Err(BadReference);
        }
        self.readable(reference, bytes).map(<*const u8>::cast_mut)
    }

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

    pub(crate) fn copy(&mut self, to: u32, from: u32, bytes: u32) -> Result<(), FaultKind> {
        /// Copies in the direction that is right when the two overlap.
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
