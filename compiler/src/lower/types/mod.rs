//! Everything in lowering that depends on a value's type.
//!
//! Each file does one thing for all types, by matching on [`Layout`] or, for printing, on [`Type`].
//! No such match has a wildcard arm. A new type with an existing layout needs only its printing; a
//! new layout needs an arm in each file, and the compiler lists them.
//!
//! | file | job |
//! | --- | --- |
//! | `memory` | reads, writes and copies values, and finds their items and fields |
//! | `compare` | orders numbers, and compares anything by content |
//! | `show` | turns values into text |
//! | `encode` | turns constants into cells and bytes |
//! | `decode` | reads constants back from a VM's memory |
#![deny(clippy::wildcard_enum_match_arm)]

pub(super) mod compare;
pub(super) mod decode;
pub(super) mod encode;
pub(super) mod memory;
pub(super) mod show;

use crate::typed::{Int, Layout, Struct, Type};

/// What a type is to the machine's arithmetic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Integer(Int),
    Float,
}

impl Number {
    pub fn of(ty: &Type) -> Self {
        match ty.layout() {
            Layout::Integer(int) => Number::Integer(int),
            Layout::Float => Number::Float,
            Layout::Empty
            | Layout::Function
            | Layout::View(_)
            | Layout::Fault
            | Layout::Array(..)
            | Layout::List(..)
            | Layout::Struct(_) => unreachable!("the checker allows no arithmetic on {ty}"),
        }
    }
}

/// A type that gets routines of its own, which compare or show it part by part. Arrays and lists
/// use those of their views.
enum Compound<'a> {
    Struct(&'a Struct),
    View(&'a Type),
}

impl<'a> Compound<'a> {
    fn of(ty: &'a Type) -> Self {
        match ty.layout() {
            Layout::Struct(definition) => Compound::Struct(definition),
            Layout::View(item) => Compound::View(item),
            Layout::Empty
            | Layout::Integer(_)
            | Layout::Float
            | Layout::Function
            | Layout::Fault
            | Layout::Array(..)
            | Layout::List(..) => unreachable!("{ty} has no routines of its own"),
        }
    }
}

/// The type of a sequence's items.
pub(super) fn item_of(sequence: &Type) -> &Type {
    sequence.item().expect("the checker lets only sequences have items")
}
