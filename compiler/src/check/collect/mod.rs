//! Reading files and declaring their names. What the names mean is left until it is needed.

mod board;
mod imports;
mod items;
mod library;

pub use board::declare_board;
pub use items::Collector;
pub use library::{library, library_function, provide_for_lowering};
