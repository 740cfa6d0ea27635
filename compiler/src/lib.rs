//! The Puce compiler.

pub mod diagnostic;
pub mod ir;
pub mod source;
pub mod syntax;
pub mod typed;
