//! The Puce virtual machine.
#![no_std]
