//! The Puce virtual machine.
#![no_std]
pub mod print;
