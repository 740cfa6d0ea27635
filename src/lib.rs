//! The `puce` command: its arguments, and a few lines that call the crates under `host/`.

pub mod commands;

/// The manual's Rust is compiled and run as doctests.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/hardware.md")]
#[doc = include_str!("../docs/updates.md")]
mod manual {}
