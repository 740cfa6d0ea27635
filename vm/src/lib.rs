//! The Puce virtual machine.
#![no_std]

pub mod arith;
pub mod embed;
mod error;
mod fault;
pub mod image;
pub mod isa;
mod layout;
mod machine;
pub mod print;
mod scheduler;
mod task;
mod verify;
mod vm;

pub use embed::{CallError, Duration, Entry, Enum, Firmware, Wait, firmware, module};
pub use error::{LoadError, Rule, StartError};
pub use fault::FaultKind;
pub use image::{Image, signature_hash};
pub use layout::MAX_TASKS;
pub use machine::{Call, Function, Interrupt, Reply, Slice};
pub use vm::{Host, Status, Vm};

/// What another implementation of the inner loop needs: see [`Vm::run_with`].
pub mod engine {
    pub use crate::machine::{Bounds, Machine, Registers, Stop};
}

/// Keeps the loop that calls it from being unrolled, or turned into a call of `memset` or `memmove`.
/// In a release build either takes several times the flash, for little.
#[inline(always)]
fn stay_small() {
    core::hint::black_box(());
}

/// Defines an enum whose variants can be looked up by their numbers, without a table.
macro_rules! numbered {
    ($(#[$attribute:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            /// Every variant, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The variant with this number, if there is one.
            #[inline]
            pub const fn from_number(number: u32) -> Option<Self> {
                $(if number == Self::$variant as u32 { return Some(Self::$variant) })*
                None
            }
        }
    };
}
use numbered;
