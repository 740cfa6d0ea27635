//! Values that the compiler works out. Literals and operators are folded as they are checked;
//! anything more is compiled and run on the VM.

mod defaults;
mod known;
mod purity;
mod run;

pub use defaults::{default_value, field_default};
pub use known::{constant_part, fold_part, known_length, known_value, materialise};
pub use run::Evaluator;
