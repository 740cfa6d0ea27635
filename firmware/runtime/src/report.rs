//! Tells `puce` what a script prints and how it ends, through the defmt log.

use puce_messages::log::Message;
pub use puce_messages::log::refusal as refused;
use puce_vm::print::Printed;
use puce_vm::{FaultKind, Host, Vm};

/// A runaway recursion has thousands of calls, and its innermost ones tell the story.
const MOST_CALLS: usize = 64;

/// A piece of a script's output, which the desktop formats.
pub fn print(item: Printed<'_>) {
    match item {
        Printed::Number { bits, format } => Message::Number { format: format.0, bits }.log(),
        Printed::Text { bytes, format } => Message::Text { format: format.0, bytes }.log(),
    }
}

/// The fault that stopped a script, after the calls that led to it.
pub fn fault<H: Host>(vm: &Vm<'_, H>, kind: FaultKind) {
    for offset in vm.backtrace().take(MOST_CALLS) {
        Message::At { offset }.log();
    }
    Message::Fault { kind: kind as u32, message: vm.fault_message() }.log();
}

/// The end of a script, or of a call with its result.
pub fn finished([low, high]: [u32; 2]) {
    Message::Finished { low, high }.log();
}
