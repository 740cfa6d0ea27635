//! Reads trials from QEMU's standard input, each behind its length, and answers each with a verdict.
//!
//! Under QEMU's `-icount shift=0` a nanosecond is an instruction.

#![no_std]
#![no_main]

use puce_harness::{Timer, entry};
use puce_runtime::{Clock, hosted, report};
use puce_trials::{GUARD_CELLS, MAX_CELLS, MAX_TRIAL_BYTES, Trial};
use semihosting::io::{Read, Write, stdin, stdout};

#[entry]
fn main() -> ! {
    let _ = serve();
    hosted::exit(0)
}

fn serve() -> Option<()> {
    let (buffer, memory) = (&mut [0; MAX_TRIAL_BYTES], &mut [0; MAX_CELLS + 2 * GUARD_CELLS]);
    let (mut input, mut output) = (stdin().ok()?, stdout().ok()?);
    let mut clock = Clock::new(Timer::start());
    loop {
        let mut length = [0; 4];
        input.read_exact(&mut length).ok()?;
        let encoded = buffer.get_mut(..u32::from_le_bytes(length) as usize)?;
        input.read_exact(encoded).ok()?;
        let trial: Trial<'_> = postcard::from_bytes(encoded).ok()?;
        // Printing takes the stock firmware's way, into a log that nobody reads.
        let verdict = trial.run(memory, report::print, || clock.nanoseconds());
        output.write_all(postcard::to_slice_cobs(&verdict, &mut [0; 64]).ok()?).ok()?;
    }
}
