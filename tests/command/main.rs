//! The `puce` command, as its users call it.

mod emulation;
mod files;
mod firmware;
mod images;
mod projects;
mod running;
mod tutorial;

use puce_support::command::{Folder, Ran};

const QEMU_BOARDS: [&str; 3] = ["mps2-an386", "microbit", "riscv32-virt"];
