//! What follows from types and values alone. Nothing here knows a name or a scope.

mod coverage;
mod extents;
pub mod fold;
mod fractions;
mod messages;
mod mismatch;
mod operand;
mod operations;
mod quotients;
mod ranges;
mod room;
mod types;
mod untyped;

pub use coverage::Coverage;
pub use extents::Extents;
pub use fractions::{LostFractions, lost_fraction};
pub use messages::MessageRoom;
pub use mismatch::{misfit, mismatch, too_large_for_float};
pub use operand::{Operand, Want, common_type};
pub use operations::{always_faults, apply_binary, apply_unary, convert, negated, promote};
pub use ranges::{check_undecided, combines_bits, shifts_into_sign};
pub use room::{TextRoom, Variables, unbounded};
pub use types::{checked_parameter, function_type, number_type, promoted, storable};
pub use untyped::Untyped;
