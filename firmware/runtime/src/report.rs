//! The defmt lines that `puce` reads back as events.
//!
//! They use `println!`, which no `DEFMT_LOG` setting removes.

use defmt::println;
use puce_vm::print::Printed;
use puce_vm::{FaultKind, Host, Vm};

/// A runaway recursion has thousands of calls, and its innermost ones tell the story.
const MOST_CALLS: usize = 64;

/// A piece of a script's output, which the desktop formats.
pub fn print(item: Printed<'_>) {
    match item {
        Printed::Number { bits, format } => println!("puce.number {=u32} {=u64}", format.0, bits),
        Printed::Text { bytes, format } => println!("puce.text {=u32} {=[u8]}", format.0, bytes),
    }
}

/// The fault that stopped a script, after the calls that led to it.
pub fn fault<H: Host>(vm: &Vm<'_, H>, kind: FaultKind) {
    for offset in vm.backtrace().take(MOST_CALLS) {
        println!("puce.at {=u32}", offset);
    }
    println!("puce.fault {=u32} {=[u8]}", kind as u32, vm.fault_message());
}

/// Why an image or a call cannot run.
pub fn refused(why: impl defmt::Format) {
    println!("puce.refused {}", why);
}

/// The end of a script, or of a call with its result.
pub fn finished([low, high]: [u32; 2]) {
    println!("puce.finished {=u32} {=u32}", low, high);
}
