//! The VM as a firmware sees it.

use crate::machine::{Function, Machine, Stop};
use crate::print::Printed;
use crate::scheduler::Scheduler;
use crate::{FaultKind, Image, LoadError, StartError};
use core::marker::PhantomData;

/// What every firmware gives its scripts.
pub trait Host {
    /// The microseconds since the script started. It must never go back.
    fn now(&mut self) -> u64;

    /// Takes one item of a `print`. Long text comes as several items.
    fn print(&mut self, item: Printed<'_>);

    /// Asked after each item: whether to end the slice, so that the firmware can send what has been
    /// printed before more comes.
    fn is_congested(&mut self) -> bool {
        false
    }

    /// Asked after each call of a firmware function: whether to end the slice there. Fuel does not
    /// count the time inside those functions, so this is how slow ones are kept from piling up.
    #[inline(always)]
    fn needs_processor(&mut self) -> bool {
        false
    }
}

/// Why [`Vm::run`] came back.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, defmt::Format, serde::Serialize, serde::Deserialize,
)]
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
    scheduler: Scheduler<'a>,
    /// Where the image starts.
    address: usize,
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
        let scheduler = Scheduler::load(image, ram, Function::links(functions))?;
        Ok(Self { scheduler, address: image.as_ptr().addr(), host: PhantomData })
    }

    /// Like [`load`](Self::load), but refuses an image whose slices could outlast their fuel by more
    /// than this many processor instructions. [`fuel::OVERRUN`](crate::fuel::OVERRUN) admits every
    /// script that today's compiler makes.
    pub fn load_bounded(
        image: &'a [u8],
        ram: &'a mut [u32],
        functions: &'a [Function<H>],
        most_overrun: u32,
    ) -> Result<Self, LoadError> {
        let vm = Self::load(image, ram, functions)?;
        let overrun = Image::parse(image)?.body.overrun();
        if overrun <= most_overrun { Ok(vm) } else { Err(LoadError::Overrun(overrun)) }
    }

    /// Runs the script until it has nothing to do or has used `fuel`.
    ///
    /// A unit of [fuel](crate::fuel) buys at most 200 processor instructions, which is about one
    /// round of a short loop. Running out never switches tasks, so the amount changes no result.
    #[allow(unsafe_code)]
    pub fn run(&mut self, host: &mut H, fuel: u32) -> Status {
        // SAFETY: the functions were made for an `H`.
        unsafe { self.scheduler.run_interpreted(host, fuel) }
    }

    /// Like [`run`](Self::run), and much slower: tells `trace` each instruction's offset.
    #[allow(unsafe_code)]
    pub fn run_traced(&mut self, host: &mut H, fuel: u32, trace: &mut dyn FnMut(u32)) -> Status {
        let mut engine = |machine: &mut Machine| loop {
            let (offset, work) = (machine.next_offset(), *machine.work());
            // SAFETY: the first stop ends the loop.
            let outcome = unsafe { machine.step() };
            // A slow instruction that finds no fuel is left for the next slice.
            if outcome != Err(Stop::OutOfFuel) || *machine.work() != work {
                trace(offset);
            }
            if let Err(stop) = outcome {
                break stop;
            }
        };
        // SAFETY: the engine is the interpreter.
        unsafe { self.run_with(host, fuel, &mut engine) }
    }

    /// Like [`run`](Self::run), with another implementation of the inner loop.
    ///
    /// # Safety
    /// `engine` must do to the machine what the interpreter does up to its next stop, and give
    /// that stop.
    #[allow(unsafe_code)]
    pub unsafe fn run_with(
        &mut self,
        host: &mut H,
        fuel: u32,
        engine: &mut dyn FnMut(&mut Machine) -> Stop,
    ) -> Status {
        // SAFETY: as in `run`; and the caller's.
        unsafe { self.scheduler.run(host, fuel, engine) }
    }

    /// Drops what the script prints from this time on, so that a slice which passes the end of a
    /// run adds nothing to its output.
    pub fn mute_from(&mut self, time: u64) {
        self.scheduler.muted_from = time;
    }

    /// Whether it runs the image that lies at the start of these very bytes, and not a copy.
    pub fn is_loaded_from(&self, image: &[u8]) -> bool {
        !image.is_empty() && image.as_ptr().addr() == self.address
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
        let [reference, bytes] = self.scheduler.message();
        self.bytes(reference, bytes).unwrap_or_default()
    }

    /// After a fault, an offset inside the faulting instruction and then inside each call that led
    /// there. The compiler's debug map turns them into source lines.
    pub fn backtrace(&self) -> impl Iterator<Item = u32> {
        self.scheduler.backtrace()
    }

    /// The script's bytes at a reference, such as text that an entry point returned.
    pub fn bytes(&self, reference: u32, length: u32) -> Option<&[u8]> {
        self.scheduler.machine().bytes(reference, length).ok()
    }

    /// The cells of the script's globals.
    pub fn globals(&mut self) -> &mut [u32] {
        self.scheduler.globals()
    }
}
