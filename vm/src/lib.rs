//! The Puce virtual machine.
#![no_std]

pub mod arith;
mod fault;
pub mod isa;
pub mod print;

pub use fault::FaultKind;
