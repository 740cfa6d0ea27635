//! The `random` module.

use puce_vm::FaultKind;
use rand_core::RngCore;

/// The `random` module over any rand_core generator.
pub struct Random<R> {
    source: R,
}

impl<R: RngCore> Random<R> {
    /// Hands this generator to scripts.
    pub fn new(source: R) -> Self {
        Self { source }
    }
}

/// More than half of all draws are usable, so only a generator that is stuck misses this often.
const DRAWS: usize = 64;

#[puce_vm::module(name = "random")]
impl<R: RngCore> Random<R> {
    /// A number from 0 up to but not including `limit`, each as likely as the others.
    pub fn below(&mut self, limit: i32) -> Result<i32, FaultKind> {
        if limit < 1 {
            return Err(FaultKind::BadArgument);
        }
        let limit = limit.cast_unsigned();
        let mask = limit.next_power_of_two() - 1;
        let mut draws = (0..DRAWS).map(|_| self.source.next_u32() & mask);
        draws.find(|&draw| draw < limit).map(u32::cast_signed).ok_or(FaultKind::Firmware)
    }
}
