//! The Puce virtual machine: verifies a script's image and runs it in place, with no heap, no
//! panics and no blocking.
//!
//! ```
//! use puce_vm::{Entry, Firmware, Host, Status, Vm, print::Printed};
//!
//! struct Board { led: bool }
//!
//! // Scripts can call the methods of this block.
//! #[puce_vm::firmware(ram = 512)]
//! impl Board {
//!     fn led(&mut self, on: bool) { self.led = on }
//! }
//!
//! impl Host for Board {
//!     fn now(&mut self) -> u64 { 0 }
//!     fn print(&mut self, item: Printed<'_>) { print!("{item}") }
//! }
//!
//! // On the desktop, `puce build` does this; the image then goes into the board's flash.
//! let script = "pub fn check(level: int) -> int { led(level > 10); level * 2 }";
//! let options = puce_compiler::Options { interface: Board::INTERFACE.into(), ..Default::default() };
//! let compiled = puce_compiler::compile("a.puce", script, &options, &mut puce_compiler::no_imports);
//! let image = compiled.output.unwrap().image;
//!
//! let (mut board, mut ram) = (Board { led: false }, [0; 512 / 4]);
//! let mut vm = Vm::load(&image, &mut ram, Board::FUNCTIONS)?;
//! while vm.run(&mut board, 1000) == Status::OutOfFuel {
//!     // The firmware's own work goes here.
//! }
//!
//! const CHECK: Entry<(i32,), i32> = Entry::new("check");
//! assert_eq!(CHECK.call(&mut vm, &mut board, (21,), 1000), Ok(42));
//! assert!(board.led);
//! # Ok::<(), puce_vm::LoadError>(())
//! ```
//!
//! [`Vm`] is the whole of running a script, and [`embed`] makes the calls in both directions typed.
//! [`image`], [`isa`] and [`arith`] are shared with the compiler.
#![no_std]

pub mod arith;
pub mod embed;
mod error;
mod fault;
pub mod fuel;
pub mod image;
pub mod isa;
mod layout;
mod machine;
pub mod print;
pub mod run;
mod scheduler;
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

#[inline(never)]
fn clear(cells: &mut [u32]) {
    for cell in cells {
        *cell = 0;
        stay_small();
    }
}

/// Whether the numbers are 0, 1, 2 and so on.
const fn counts_from_zero(mut numbers: &[u8]) -> bool {
    while let [before @ .., last] = numbers {
        if *last as usize != before.len() {
            return false;
        }
        numbers = before;
    }
    true
}

/// Defines an enum whose variants can be looked up by their numbers, without a table.
macro_rules! numbered {
    (
        $(#[$attribute:meta])*
        $name:ident { $($(#[$doc:meta])* $variant:ident $(= $number:literal)?,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$doc])* $variant $(= $number)?,)*
        }

        const _: () = assert!(
            $crate::counts_from_zero(&[$($name::$variant as u8),*]),
            "a number is out of sequence"
        );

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
