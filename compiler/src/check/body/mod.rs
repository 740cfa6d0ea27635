//! Checking one body: a function's, a test's, a constant's, or the outermost code.
//!
//! [`BodyChecker`] lasts for that one body. Each file here has the rules for some forms of code.

mod access;
mod aggregates;
mod branches;
mod calls;
mod checker;
mod choices;
mod constants;
mod convert;
mod expr;
mod faults;
mod frame;
mod functions;
mod intrinsics;
mod loops;
mod methods;
mod operators;
mod outermost;
mod patterns;
mod places;
mod run_on;
mod sequence;
mod statements;
mod text;
mod types;

pub use checker::BodyChecker;
pub use functions::{check_body, check_test};
pub use outermost::check_outermost;
pub use sequence::Sequence;
