//! What the stock firmware of every board shares: its clock, its log and its main loop.
//!
//! A board sets up its peripherals, implements [`Board`], and calls [`run`].

#![no_std]

mod clock;
pub mod hosted;
mod log;
pub mod report;
pub mod resident;
mod ring;
pub mod timers;

pub use clock::{Clock, Timer};
pub use hosted::Board;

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
