//! The mistakes that have been found, and the text that they are about.

mod excuses;
mod files;
mod reporter;
mod size;

pub use excuses::Namespace;
pub use files::Files;
pub use reporter::{Mark, Reporter};
pub use size::ScriptSize;
