//! The VM as a firmware sees it.

use crate::machine::Function;
use crate::print::Printed;
use crate::scheduler::Scheduler;
use crate::{FaultKind, LoadError, StartError};
use core::marker::PhantomData;

/// What every firmware gives its scripts.
pub trait Host {
    /// The microseconds since the script started. It must never go back.
    fn now(&mut self) -> u64;

    /// Takes one item of a `print`.
    fn print(&mut self, item: Printed<'_>);

    /// Asked after each item: whether to end the slice, so that the firmware can send what has been
    /// printed before more comes.
    fn is_congested(&mut self) -> bool {
        false
    }

    /// Says that a `spawn` has started a task, which may have the [number](crate::Wait::task) of
    /// one that has ended.
    fn task_spawned(&mut self, _task: u8) {}
}

/// Why [`Vm::run`] came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, defmt::Format)]
#[must_use]
pub enum Status {
    /// The outermost code and every task have ended. Entry points can still be started.
    Finished,
    /// There is more to do at once.
    OutOfFuel,
    /// There is nothing to do before a time.
    Asleep {
        /// That time, on the clock of [`Host::now`].
        until: u64,
    },
    /// A task waits in a firmware function: run again when something has happened.
    Waiting {
        /// The time at which to run again in any case.
        until: Option<u64>,
    },
    /// A fault that nothing caught has stopped the script for good.
    Faulted(FaultKind),
}

/// A verified script, linked to the functions of a firmware with state `H`.
pub struct Vm<'a, H> {
    pub(crate) scheduler: Scheduler<'a>,
    /// The machine also holds the RAM and the functions for `'a`, and takes only an `H`.
    host: PhantomData<fn(&mut H)>,
}

impl<'a, H: Host> Vm<'a, H> {
    /// Checks, links and verifies the image at the start of `image`, which then runs in place with
    /// all of its state in `ram`. Nothing runs yet.
    pub fn load(
        image: &'a [u8],
        ram: &'a mut [u32],
        functions: &'a [Function<H>],
    ) -> Result<Self, LoadError> {
        let mut scheduler = Scheduler::load(image, ram, Function::links(functions))?;
        scheduler.launch(0, 0, 0, 0).ok_or(LoadError::Malformed)?;
        Ok(Self { scheduler, host: PhantomData })
    }

    /// Runs the script until it has nothing to do or has used `fuel`.
    ///
    /// A round of a loop, a call and a task switch each cost one unit, and so do 16 bytes that are
    /// copied or printed. Running out never switches tasks, so the amount changes no result.
    pub fn run(&mut self, host: &mut H, fuel: u32) -> Status {
        self.scheduler.run_interpreted(host, fuel)
    }

    /// Starts the `pub fn` with this [`signature_hash`](crate::signature_hash) on these argument
    /// cells. [`run`](Self::run) then carries it out beside the script's tasks.
    pub fn start(&mut self, hash: u32, args: &[u32]) -> Result<(), StartError> {
        self.scheduler.start(hash, args)
    }

    /// The result of the entry point started last, or else of the outermost code, once it has
    /// ended: one cell, or a low and a high one.
    pub fn result(&mut self) -> Option<[u32; 2]> {
        self.scheduler.result()
    }

    /// The text that the last fault came with, such as that of `fail("why")`. Empty if it has only
    /// its kind's message.
    pub fn fault_message(&self) -> &[u8] {
        let [reference, bytes] = self.scheduler.message;
        self.bytes(reference, bytes).unwrap_or_default()
    }

    /// After a fault, an offset inside the faulting instruction and then inside each call that led
    /// there. The compiler's debug map turns them into source lines.
    pub fn backtrace(&self) -> impl Iterator<Item = u32> {
        self.scheduler.backtrace()
    }

    /// The script's bytes at a reference, such as text that an entry point returned.
    pub fn bytes(&self, reference: u32, length: u32) -> Option<&[u8]> {
        self.scheduler.machine.bytes(reference, length).ok()
    }

    /// The cells of the script's globals.
    pub fn globals(&mut self) -> &mut [u32] {
        self.scheduler.machine.globals()
    }
}
