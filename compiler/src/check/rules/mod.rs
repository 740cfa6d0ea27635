//! The rules that need a whole function or the whole program. Each takes only what it reads.

pub mod aliasing;
pub mod order;
pub mod unused;
pub mod views;

pub use order::OutermostStatement;
