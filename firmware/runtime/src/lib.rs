//! What the stock firmware of every board shares: its clock, its log and its main loop.
//!
//! A board sets up its peripherals, implements [`Board`], and calls [`run`].

#![no_std]

mod clock;
pub mod hosted;
mod log;
pub mod report;
pub mod resident;
#[cfg(any(feature = "microbit", feature = "mps2-an386", feature = "riscv32-virt"))]
pub mod timers;

use puce_vm::{Firmware, Host, Status};

pub use clock::{Clock, Timer};

/// An interrupt that comes just before a nap does not end it, so a task that waits on the firmware
/// is asked again at least this often, in microseconds.
const POLL_PERIOD: u64 = 1000;

/// A board: the functions that it gives to scripts, and a clock.
pub trait Board: Host + Firmware {
    /// What its clock counts.
    type Timer: Timer;

    /// The clock that [`Host::now`] reads.
    fn clock(&mut self) -> &mut Clock<Self::Timer>;
}

/// Under `puce run --qemu`, runs its script in `ram` and never returns. Elsewhere does nothing.
pub fn run_job<B: Board>(board: &mut B, ram: &mut [u32]) {
    if let Some(job) = hosted::job() {
        hosted::run(board, ram, &job);
    }
}

/// The whole life of a board that is only emulated. A real one goes on to [`resident::run`].
pub fn run<B: Board>(mut board: B, ram: &mut [u32]) -> ! {
    run_job(&mut board, ram);
    loop {
        board.clock().nap_until(u64::MAX);
    }
}

/// The time at which a script with this status must run again. None if it has ended.
pub fn wake_time(status: Status, now: u64) -> Option<u64> {
    match status {
        Status::OutOfFuel => Some(now),
        Status::Asleep { until } => Some(until),
        Status::Waiting { until } => Some(until.unwrap_or(u64::MAX).min(now + POLL_PERIOD)),
        Status::Finished | Status::Faulted(_) => None,
    }
}
