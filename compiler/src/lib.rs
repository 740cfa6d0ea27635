//! The Puce compiler: text in; an image, a debug map and diagnostics out. It does no I/O.
//!
//! ```
//! use puce_compiler::{Options, compile, no_imports};
//!
//! let compiled = compile("hello.puce", "print(6 * 7)", &Options::default(), &mut no_imports);
//! assert!(compiled.diagnostics.is_empty());
//! assert!(!compiled.output.unwrap().image.is_empty());
//! ```

pub mod check;
pub mod diagnostic;
mod driver;
mod evaluate;
mod excerpt;
pub mod format;
pub mod index;
pub mod interface;
pub mod ir;
pub mod library;
mod loader;
pub mod lower;
pub mod native;
pub mod optimise;
mod options;
pub mod select;
pub mod session;
pub mod source;
pub mod suite;
pub mod symbols;
pub mod syntax;
pub mod typed;

pub use driver::*;
pub use evaluate::MAX_CONSTANT_FUEL;
pub use loader::{Loader, no_imports};
pub use options::Options;
