//! What every back end is asked, and what it answers.

use std::time::Duration;

use puce_vm::{FaultKind, Host, Vm};

/// The fuel in a slice when nobody asks for another amount.
pub const DEFAULT_FUEL: u32 = 100_000;

/// What to do with a script.
#[derive(Clone, Debug)]
pub struct Request {
    /// A `pub fn` to call once the outermost code has ended or waits. The run ends with the call.
    pub call: Option<Call>,
    /// The fuel in each slice. It must not change what the script does.
    pub fuel: u32,
    /// The time on the script's clock at which to stop it.
    pub limit: Option<Duration>,
}

impl Default for Request {
    fn default() -> Self {
        Self { call: None, fuel: DEFAULT_FUEL, limit: None }
    }
}

/// A call of a `pub fn`.
#[derive(Clone, Debug)]
pub struct Call {
    /// The hash of its name and signature.
    pub hash: u32,
    /// Its arguments.
    pub cells: Vec<u32>,
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    /// The script ended, or the call returned these cells.
    Finished(Vec<u32>),
    /// The limit of time was reached.
    TimeUp,
    /// A fault that nothing caught stopped the script.
    Faulted(Fault),
}

/// A fault that nothing caught.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Its cause.
    pub kind: FaultKind,
    /// The script's own words for it, or else its kind's.
    pub message: String,
    /// Code offsets: the instruction that faulted, then the calls that led there.
    pub backtrace: Vec<u32>,
}

impl Fault {
    /// The fault of this kind that has stopped a VM.
    pub fn of(vm: &Vm<'_, impl Host>, kind: FaultKind) -> Self {
        Self::new(kind, vm.fault_message(), vm.backtrace().collect())
    }

    /// A fault with the script's `message`, which may be empty.
    pub fn new(kind: FaultKind, message: &[u8], backtrace: Vec<u32>) -> Self {
        let message = match message {
            [] => kind.message().into(),
            _ => String::from_utf8_lossy(message).into_owned(),
        };
        Self { kind, message, backtrace }
    }
}
