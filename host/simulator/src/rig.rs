//! Runs a script for a test that is written in Rust, a stretch of virtual time at a time.

use std::time::Duration;

use puce_base::run::{Fault, Outcome, Request};
use puce_vm::embed::{Arguments, Value};
use puce_vm::run::Wake;
use puce_vm::{CallError, Entry, LoadError, Vm};

use crate::chip::Chip;
use crate::clock;
use crate::session::{Ending, Session};

const WRITES: &str = "a Vec takes any output";

/// A script on a simulated [`Chip`]. Nothing happens, and no time passes, between its calls.
pub struct Rig<'a, C> {
    vm: Vm<'a, C>,
    session: Session<'a, C>,
    output: Vec<u8>,
}

impl<'a, C: Chip> Rig<'a, C> {
    /// Loads an image into `ram`, as [`Vm::load`] does. Nothing runs yet.
    pub fn load(chip: C, image: &'a [u8], ram: &'a mut [u32]) -> Result<Self, LoadError> {
        let vm = Vm::load(image, ram, C::FUNCTIONS)?;
        Ok(Self { vm, session: Session::on(chip), output: Vec::new() })
    }

    /// The chip, with the firmware's own modules in its fields.
    pub fn chip(&mut self) -> &mut C {
        &mut self.session.chip
    }

    /// The virtual time since the chip was made.
    pub fn now(&self) -> Duration {
        Duration::from_micros(self.session.time())
    }

    /// Lets this much virtual time pass, and runs all that is due up to and at its end.
    ///
    /// A bus transfer or a slice of computing (10 ms) that is under way then is finished first, so
    /// [`now`](Self::now) may be later. Time also passes after the script has ended. A fault stops
    /// the clock and the script, and calls the chip's `#[on_stop]` methods.
    pub fn run_for(&mut self, time: Duration) -> Result<(), Fault> {
        let Self { vm, session, output } = self;
        session.pause_at = Some(session.time().saturating_add(clock::micros(time)));
        match session.play(vm, None, &Request::default(), output).expect(WRITES) {
            Ending::Script(Outcome::Faulted(fault)) => return Err(fault),
            Ending::Script(Outcome::Finished(_)) => {
                session.wait(Wake::Never, output).expect(WRITES);
            }
            _ => {}
        }
        Ok(())
    }

    /// Calls a `pub fn` as [`Entry::call`] does, and stops the chip if it faults. If the call is
    /// unfinished, [`run_for`](Self::run_for) carries it on.
    pub fn call<A: Arguments, R: Value>(
        &mut self,
        entry: &Entry<A, R>,
        arguments: A,
        fuel: u32,
    ) -> Result<R, CallError> {
        let result = entry.call(&mut self.vm, &mut self.session.chip, arguments, fuel);
        if let Err(CallError::Faulted(_)) = result {
            self.session.chip.stop();
        }
        self.session.flush(&mut self.output).expect(WRITES);
        result
    }

    /// What the script has printed since this was last called.
    pub fn take_output(&mut self) -> String {
        String::from_utf8_lossy(&std::mem::take(&mut self.output)).into_owned()
    }
}
