//! What every desktop crate shares: errors, files, outside tools, and requests to run a script.

mod error;
pub mod files;
pub mod run;
pub mod tools;

pub use error::{Context, Error, Result, coloured_output, note, output};
