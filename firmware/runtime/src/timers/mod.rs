//! The timers of the boards that QEMU emulates.
//!
//! Each is behind a feature named after it. Turning that feature on states that the chip has that
//! timer, and leaves its registers to this module.

#![cfg(any(feature = "clint-timer", feature = "cmsdk-timer", feature = "nrf51-timer"))]

#[cfg(feature = "clint-timer")]
mod clint;
#[cfg(feature = "cmsdk-timer")]
mod cmsdk;
#[cfg(feature = "nrf51-timer")]
mod nrf51;

#[cfg(feature = "clint-timer")]
pub use clint::ClintTimer;
#[cfg(feature = "cmsdk-timer")]
pub use cmsdk::CmsdkTimer;
#[cfg(feature = "nrf51-timer")]
pub use nrf51::Nrf51Timer;

/// The address of one of a timer's registers.
#[derive(Clone, Copy)]
struct Register(usize);

impl Register {
    fn read(self) -> u32 {
        // SAFETY: the timer's feature promises that this is a timer's register.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    fn write(self, value: u32) {
        // SAFETY: as in `read`; and no timer can write to memory.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }
}

/// A Cortex-M interrupt that wakes the processor but has no handler.
#[cfg(target_arch = "arm")]
#[derive(Clone, Copy)]
struct Alarm(u16);

// SAFETY: each `Alarm` is a constant that holds its timer's interrupt number.
#[cfg(target_arch = "arm")]
unsafe impl cortex_m::interrupt::InterruptNumber for Alarm {
    fn number(self) -> u16 {
        self.0
    }
}

#[cfg(target_arch = "arm")]
impl Alarm {
    /// Calls `arm`, waits for this interrupt or any other, then calls `disarm`.
    fn wait(self, arm: impl FnOnce(), disarm: impl FnOnce()) {
        use cortex_m::peripheral::NVIC;
        // WFI ends on a pending interrupt even while interrupts are held off.
        cortex_m::interrupt::free(|_| {
            // SAFETY: it is masked again before interrupts are let in, so it never runs.
            unsafe { NVIC::unmask(self) };
            arm();
            cortex_m::asm::wfi();
            disarm();
            NVIC::mask(self);
            NVIC::unpend(self);
        });
    }
}
