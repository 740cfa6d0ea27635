//! A firmware from the desktop's side: building it, running it under QEMU, and reading what it says.

pub mod events;
pub mod interface;
pub mod qemu;
pub mod stock;
