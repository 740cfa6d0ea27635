//! What fuel buys.
//!
//! A slice takes at most [`INSTRUCTIONS_PER_FUEL`] processor instructions for each unit of its fuel,
//! plus the image's [overrun](crate::image::Body::overrun). Inside the VM, fuel is counted as
//! *work*: one for each byte of code that is passed, and a [price] for whatever takes longer than
//! its bytes pay for.
//!
//! Counting each instruction would be slow, so straight code pays late. A jump back pays its
//! distance, and a step that [settles](crate::isa::Step::settles) pays for the bytes since the last
//! such step.

mod overrun;
mod prices;

pub use prices::price;
pub(crate) use prices::{Chore, PRICES};

/// The most processor instructions that a unit of fuel buys.
pub const INSTRUCTIONS_PER_FUEL: u32 = 200;

/// The most processor instructions by which a slice of a compiled script outlasts its fuel.
pub const OVERRUN: u32 = 10_000;

/// The work that a unit of fuel buys.
pub const WORK_PER_FUEL: u32 = 8;

/// The most fuel in one slice. [`Vm::run`](crate::Vm::run) takes a larger amount as this.
pub const MAX_FUEL: u32 = 250_000_000;

/// The most bytes of code that the compiler leaves between two steps that settle.
pub const MAX_STRETCH: u32 = 384;

/// The work that pays for this many processor instructions.
const fn work(instructions: u32) -> i32 {
    (instructions * WORK_PER_FUEL).div_ceil(INSTRUCTIONS_PER_FUEL) as i32
}
