//! Typed calls between a firmware and its scripts, in both directions.
//!
//! [`firmware`] hands a block's methods to scripts, and [`Entry`] calls a script's `pub fn`. Most
//! of the rest is here for the code that the attributes write.

mod answer;
mod entry;
mod interface;
mod signature;
mod value;

pub use answer::{Answer, Wait, argument, keep, reply, slice, text};
pub use entry::{Arguments, CallError, Entry};
pub use interface::{Declaration, Text};
pub use puce_macros::Enum;
/// ```
/// use core::task::Poll;
/// use puce_vm::{Duration, FaultKind, Firmware, Host, Wait, print::Printed};
///
/// struct Pump { speed: u8, full: bool }
///
/// #[puce_vm::firmware(name = "pump", ram = 2048)]
/// impl Pump {
///     /// Sets the speed, in percent.
///     fn set(&mut self, speed: u8) -> Result<(), FaultKind> {
///         self.speed = if speed <= 100 { speed } else { return Err(FaultKind::BadArgument) };
///         Ok(())
///     }
///
///     fn until_full(&mut self, wait: &mut Wait, limit: Duration) -> Poll<bool> {
///         if self.full { Poll::Ready(true) } else { wait.timeout(limit).map(|()| false) }
///     }
///
///     #[on_stop]
///     fn halt(&mut self) {
///         self.speed = 0;
///     }
/// }
///
/// impl Host for Pump {
///     fn now(&mut self) -> u64 { 0 }
///     fn print(&mut self, _: Printed<'_>) {}
/// }
///
/// assert_eq!(Pump::FUNCTIONS.len(), 2);
/// assert!(Pump::INTERFACE.contains("extern wait fn pump.until_full(limit: duration) -> bool"));
/// ```
///
/// | option | meaning |
/// | --- | --- |
/// | `name = "pump"` | scripts write `pump.` before each function |
/// | `ram = BYTES` | the RAM that the firmware lends, so that the compiler can refuse a larger script |
/// | `modules(field: Type, …)` | also offers the [`module`]s in these fields |
///
/// Scripts do not see a method that is marked `#[on_stop]` or `#[on_spawn]`. [`Firmware::stop`] calls
/// the first kind. The VM calls the second with the [number](Wait::task) of each task that is spawned,
/// so that it can forget what it kept for the last task with that number.
///
/// It implements [`Firmware`], and puts the interface in the ELF section `.puce.interface`. Link
/// with `-Tpuce.x` to keep that section out of flash.
pub use puce_macros::firmware;
/// It takes `name`, `#[on_stop]` and `#[on_spawn]` as [`firmware`] does, and the block may be generic.
pub use puce_macros::module;
pub use value::{Duration, Type, Value};

use crate::{FaultKind, Function};

/// The ELF section that holds a firmware's interface.
pub const SECTION: &str = ".puce.interface";

/// What starts the line of an interface that gives the bytes of RAM lent to a script.
pub const RAM_PREFIX: &str = "// ram: ";

/// A type whose methods scripts can call. The attribute [`firmware`] implements it.
pub trait Firmware: Sized + 'static {
    /// The table for [`Vm::load`](crate::Vm::load).
    const FUNCTIONS: &'static [Function<Self>];

    /// The same functions as Puce declarations, for the compiler.
    const INTERFACE: &'static str;

    /// Returns every output to its safe state, through each `#[on_stop]` method. Call it when a
    /// script faults, is replaced or is stopped.
    fn stop(&mut self);
}

/// Functions that a firmware can include. The attribute [`module`] implements it.
#[diagnostic::on_unimplemented(note = "put `#[puce_vm::module]` on an `impl` block of `{Self}`")]
pub trait Module {
    /// Its functions, in the order of their rows.
    const DECLARATIONS: &'static [Declaration];

    /// Whether it has an `#[on_spawn]` method.
    const WATCHES_SPAWNS: bool;

    /// Calls its `#[on_stop]` methods.
    fn stop(&mut self);

    /// Calls its `#[on_spawn]` methods.
    fn spawned(&mut self, task: u8);
}

/// A firmware that has the module `M`, or is it.
pub trait Holds<M> {
    /// That module.
    fn module(&mut self) -> &mut M;
}

impl<M> Holds<M> for M {
    #[inline(always)]
    fn module(&mut self) -> &mut M {
        self
    }
}

/// The first `N` rows of several modules, as one table.
pub const fn join<H, const N: usize>(mut modules: &[&[Function<H>]]) -> [Function<H>; N] {
    let unfilled = Function::new::<0>(0, 0, |_, _| Err(FaultKind::Firmware.into()));
    let (mut table, mut count) = ([unfilled; N], 0);
    while let [module, others @ ..] = modules {
        let mut rows = *module;
        while let [row, rest @ ..] = rows
            && count < N
        {
            table[count] = *row;
            (count, rows) = (count + 1, rest);
        }
        modules = others;
    }
    table
}
