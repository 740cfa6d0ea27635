//! The Puce compiler.

pub mod diagnostic;
pub mod format;
pub mod ir;
pub mod library;
pub mod lower;
pub mod source;
pub mod syntax;
pub mod typed;
