//! A script, from its file to its image.

mod entry;
mod target;

pub use entry::{Entry, microseconds};
pub use target::Target;
