//! The script that plays the world outside the chip.

use puce_base::run::Fault;
use puce_vm::run::Wake;
use puce_vm::{Firmware, LoadError, Status, Vm};
use self_cell::{MutBorrow, self_cell};

use crate::chip::Chip;
use crate::clock::{SLICE_FUEL, SLICE_TIME};
use crate::controls::Controls;
use crate::simulator::Simulator;
use crate::world::Actor;

/// The fuel that a scenario gets between two looks at whether it only polls.
const PORTION: u32 = 50;

type Machine<'a> = Vm<'a, Simulator>;

self_cell!(
    /// A VM with its image and its RAM, so that the world can own it.
    struct Loaded {
        owner: MutBorrow<(Vec<u8>, Vec<u32>)>,
        #[not_covariant]
        dependent: Machine,
    }
);

/// A second script beside the one under test.
pub struct Scenario {
    loaded: Loaded,
    /// Modules of its own, since it also runs while the script is inside one of the chip's.
    host: Simulator,
    status: Status,
    wake: u64,
}

impl Scenario {
    /// Loads an image with this many bytes of RAM, to run beside the script whose chip has these controls.
    pub fn new(image: Vec<u8>, ram: usize, controls: &Controls) -> Result<Self, LoadError> {
        let loaded = Loaded::try_new(MutBorrow::new((image, vec![0; ram / 4])), |owner| {
            let (image, ram) = owner.borrow_mut();
            Vm::load(image, ram, Simulator::FUNCTIONS)
        })?;
        let host = Simulator::with(controls);
        Ok(Self { loaded, host, status: Status::OutOfFuel, wake: 0 })
    }

    /// Gives the time of the next turn, if this one is over.
    fn run_portion(&mut self, now: u64) -> Option<u64> {
        self.status = self.loaded.with_dependent_mut(|_, vm| vm.run(&mut self.host, PORTION));
        let mut world = self.host.core().world.borrow_mut();
        match Wake::from(self.status).time(u64::MAX) {
            _ if matches!(self.status, Status::Faulted(_)) => {
                world.limit = now;
                Some(u64::MAX)
            }
            wake if wake > now => {
                world.scenario_readings.rest(now);
                Some(wake)
            }
            _ => world.scenario_readings.take_debt().map(|micros| now.saturating_add(micros)),
        }
    }
}

impl Actor for Scenario {
    fn wake(&self) -> u64 {
        self.wake
    }

    fn alert(&mut self) {
        if let Status::OutOfFuel | Status::Waiting { .. } = self.status {
            self.wake = 0;
        }
    }

    /// A turn lasts until it waits, polls, or has used a slice of fuel.
    fn take_turn(&mut self) {
        let now = self.host.core().world.borrow().now;
        let turn = (0..SLICE_FUEL / PORTION).find_map(|_| self.run_portion(now));
        self.wake = turn.unwrap_or(now.saturating_add(SLICE_TIME));
    }

    fn fault(&self) -> Option<Fault> {
        let Status::Faulted(kind) = self.status else { return None };
        Some(self.loaded.with_dependent(|_, vm| Fault::of(vm, kind)))
    }
}
