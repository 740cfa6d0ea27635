//! The desktop side of Puce: the simulator, the QEMU runner, the flasher and the `puce` command.

pub mod board;
pub mod commands;
pub mod error;

pub use error::{Context, Error, Result};
