//! The desktop side of Puce: the simulator, the QEMU runner, the flasher and the `puce` command.

pub mod board;
pub mod commands;
pub mod error;
pub mod events;
pub mod files;
pub mod flash;
pub mod interface;
pub mod lsp;
pub mod native;
pub mod profile;
pub mod project;
pub mod qemu;
pub mod repl;
pub mod run;
pub mod script;
pub mod sim;
pub mod stock;
pub mod testing;
pub mod tools;

pub use error::{Context, Error, Result, coloured_output, note, output};

/// The manual's Rust is compiled and run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/hardware.md")]
#[doc = include_str!("../docs/updates.md")]
mod manual {}
