//! Why an image or a call is refused.

use crate::isa::FORMAT_VERSION;

/// Why an image cannot run.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    defmt::Format,
    thiserror::Error,
    serde::Serialize,
    serde::Deserialize,
)]
pub enum LoadError {
    /// There are no bytes, or the flash is blank.
    #[error("the image is empty")]
    Empty,
    /// The bytes do not start as an image does.
    #[error("this is not a Puce image")]
    NotAnImage,
    /// The image has this format version, which is not the VM's.
    #[error("the image has format version {0}, and this VM runs version {FORMAT_VERSION}")]
    Version(u8),
    /// There are fewer bytes than the header says.
    #[error("the image is cut off")]
    CutOff,
    /// The checksum is wrong.
    #[error("the image is damaged: its checksum does not match")]
    Damaged,
    /// The body does not decode, or its tables make no sense.
    #[error("the image's tables are malformed")]
    Malformed,
    /// The firmware has no function with this signature hash.
    #[error("the firmware lacks a function that the script needs (signature hash {0:#010x})")]
    MissingFunction(u32),
    /// The script needs this many bytes of RAM, and was lent fewer.
    #[error("the script needs {0} bytes of RAM, which is more than it may have")]
    NeedsRam(u32),
    /// The code at this offset breaks one of the verifier's rules.
    #[error("the code at offset {1} is invalid: {0}")]
    Invalid(Rule, u32),
    /// A slice could outlast its fuel by this many instructions, which is over the firmware's limit.
    #[error("a slice of the script could overrun by {0} instructions: compile it again")]
    Overrun(u32),
}

/// A way in which code can fail verification.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    defmt::Format,
    thiserror::Error,
    serde::Serialize,
    serde::Deserialize,
)]
pub enum Rule {
    /// The functions do not tile the code after its first instruction, `Finish`.
    #[error("the functions do not tile the code")]
    Tiling,
    /// A frame is too small for its arguments, or a function returns more than two cells.
    #[error("a function's frame or arity is impossible")]
    Frame,
    /// There is no such opcode or service.
    #[error("unknown instruction")]
    Opcode,
    /// An instruction, or the flow of control, runs past the end of its function.
    #[error("it runs past the end of its function")]
    PastEnd,
    /// A local is outside the frame.
    #[error("a local is outside the frame")]
    Local,
    /// A global is outside the globals.
    #[error("a global is outside the globals")]
    Global,
    /// A shift count is 32 or more, or a divisor is not positive.
    #[error("a shift count or divisor is out of range")]
    Immediate,
    /// There is no such function or import.
    #[error("it calls a function that does not exist")]
    Callee,
    /// An instruction takes more cells than the stack holds.
    #[error("the operand stack underflows")]
    Underflow,
    /// The stack grows past the depth that the image states.
    #[error("the operand stack is deeper than the image states")]
    Overflow,
    /// The stack is not empty at a jump or a return.
    #[error("the operand stack is not empty at a jump or return")]
    Leftover,
    /// A target is not an instruction of the same function that starts on an empty stack.
    #[error("a jump or handler has no valid target")]
    Target,
    /// A return does not match its function's results.
    #[error("a return does not match its function's results")]
    Results,
    /// A handler's range is out of order, leaves its function, or states another frame.
    #[error("a handler does not fit its function")]
    Handler,
}

/// Why an entry point cannot be started.
#[derive(Clone, Copy, Debug, PartialEq, Eq, defmt::Format, thiserror::Error)]
pub enum StartError {
    /// The script has no `pub fn` with this name and signature.
    #[error("the script has no `pub fn` with this name and signature")]
    Unknown,
    /// The outermost code has not yet ended or waited, or an earlier call has not returned.
    #[error("the script is still busy with its outermost code or an earlier call")]
    Busy,
    /// A fault has stopped the script.
    #[error("a fault has stopped the script")]
    Faulted,
}
