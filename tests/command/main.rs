//! The `puce` command, as its users call it.

mod descriptions;
mod emulation;
mod files;
mod firmware;
mod images;
mod projects;
mod running;
mod tutorial;

use puce_support::command::{Folder, Ran};
