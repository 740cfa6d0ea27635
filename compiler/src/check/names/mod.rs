//! Names: what they mean, where they are declared, and how they are found.

mod built_in;
mod definitions;
mod meaning;
mod modules;
mod prelude;
mod scopes;
mod suggest;

pub use built_in::{Intrinsic, MATH, Method, built_in};
pub use definitions::{Names, written};
pub use meaning::{Declaration, Meaning, ModuleId, Table};
pub use modules::{DeclaredMethod, Module, ModuleKind, Modules};
pub use prelude::Prelude;
pub use scopes::Scopes;
pub use suggest::{Suggester, names_a_type};
