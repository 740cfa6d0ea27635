//! The machine timer of QEMU's RISC-V `virt` machine.

use riscv::register::mie;

use super::Register;
use crate::Timer;

const COMPARE_LOW: Register = Register(0x0200_4000);
const COMPARE_HIGH: Register = Register(0x0200_4004);
const TIME_LOW: Register = Register(0x0200_bff8);
const TIME_HIGH: Register = Register(0x0200_bffc);

/// The core-local interruptor's `mtime`, with `mtimecmp` as its alarm.
#[non_exhaustive]
pub struct ClintTimer;

impl ClintTimer {
    /// The counter runs from reset, so there is nothing to set up.
    pub fn start() -> Self {
        Self
    }
}

impl Timer for ClintTimer {
    const TICKS_PER_MICROSECOND: u32 = 10;

    fn ticks(&mut self) -> u32 {
        TIME_LOW.read()
    }

    fn nap(&mut self, ticks: u32) {
        // A carry between the two reads gives an alarm in the past, which only ends the nap early.
        let alarm =
            (u64::from(TIME_HIGH.read()) << 32 | u64::from(self.ticks())) + u64::from(ticks);
        COMPARE_HIGH.write((alarm >> 32) as u32);
        COMPARE_LOW.write(alarm as u32);
        riscv::interrupt::free(|| {
            // SAFETY: it is disabled again before interrupts are let in, so it never traps.
            unsafe { mie::set_mtimer() };
            riscv::asm::wfi();
            // SAFETY: nothing else uses this interrupt.
            unsafe { mie::clear_mtimer() };
        });
    }
}
