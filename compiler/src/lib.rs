//! The Puce compiler: text in; an image, a debug map and diagnostics out. It does no I/O.

pub mod check;
pub mod diagnostic;
mod driver;
pub mod format;
pub mod index;
pub mod interface;
pub mod ir;
pub mod library;
pub mod lower;
pub mod optimise;
pub mod select;
pub mod source;
pub mod syntax;
pub mod typed;

pub use driver::*;
