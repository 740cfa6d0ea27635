//! The firmware of the simulated chip: the real hardware modules over simulated devices.

use std::array;
use std::fmt::Write as _;

use puce_boards::{BUSES, CHANNELS, PINS, Wiring};
use puce_hal::adc::Adc;
use puce_hal::gpio::{Gpio, Line};
use puce_hal::i2c::I2c;
use puce_hal::pin::{Mode, Pull};
use puce_hal::pwm::{Channel, Pwm};
use puce_hal::random::Random;
use puce_hal::settings::Settings;
use puce_hal::spi::Spi;
use puce_hal::uart::Uart;
use puce_vm::print::Printed;
use puce_vm::{Firmware, Host};

use crate::controls::Controls;
use crate::devices::{Device, Flash};
use crate::timeline;
use crate::world::{Shared, World};

/// The most pairs of a task and a pin that it has waited on.
const WATCHERS: usize = 4096;

/// A line that is longer than this many bytes is passed on in parts.
const LONGEST_LINE: usize = 1 << 16;

/// The host of scripts that run on the desktop.
pub struct Simulator {
    pub(crate) world: Shared,
    /// The line being printed. Neither the other script nor the end of the run may split it.
    line: String,
    gpio: Gpio<Device, PINS, WATCHERS>,
    i2c: I2c<Device, BUSES>,
    spi: Spi<Device, BUSES>,
    uart: Uart<Device, BUSES>,
    adc: Adc<Device>,
    pwm: Pwm<Device, CHANNELS>,
    random: Random<Device>,
    settings: Settings<Flash>,
    controls: Controls,
}

#[puce_vm::firmware(modules(
    gpio: Gpio<Device, PINS, WATCHERS>,
    i2c: I2c<Device, BUSES>,
    spi: Spi<Device, BUSES>,
    uart: Uart<Device, BUSES>,
    adc: Adc<Device>,
    pwm: Pwm<Device, CHANNELS>,
    random: Random<Device>,
    settings: Settings<Flash>,
    controls: Controls,
))]
impl Simulator {}

impl Simulator {
    /// A chip with these devices, at time zero, with empty settings.
    pub fn new(wiring: &'static Wiring) -> Self {
        Self::in_world(World::new(wiring))
    }

    pub(crate) fn in_world(world: Shared) -> Self {
        let device = |number: usize| Device { world: world.clone(), number: number as u8 };
        let released = Mode::Input(Pull::Down);
        Self {
            gpio: Gpio::new(array::from_fn(|n| Line::new(n as u8, device(n), released))),
            i2c: I2c::new(array::from_fn(device)),
            spi: Spi::new(array::from_fn(device)),
            uart: Uart::new(array::from_fn(device)),
            adc: Adc::new(device(0)),
            pwm: Pwm::new(array::from_fn(|n| Channel::new(device(n), 0.0))),
            random: Random::new(device(0)),
            settings: Settings::new(Flash(world.clone()), 0..Flash::SIZE).expect("whole sectors"),
            line: String::new(),
            controls: Controls(world.clone()),
            world,
        }
    }

    /// The declarations of every hardware module: what a script has when no board is named.
    pub fn interface() -> String {
        Self::declarations(false)
    }

    /// The declarations of the `sim` module, which only tests and scenarios have.
    pub fn test_interface() -> String {
        Self::declarations(true)
    }

    fn declarations(of_sim: bool) -> String {
        let items = Self::INTERFACE.split_inclusive("\n\n");
        items.filter(|item| item.contains(" fn sim.") == of_sim).collect()
    }

    /// The virtual time, in microseconds.
    pub fn time(&self) -> u64 {
        self.world.borrow().now
    }

    /// Passes on what has been printed of a line.
    pub(crate) fn end_line(&mut self) {
        self.world.borrow_mut().print(&self.line);
        self.line.clear();
    }
}

impl Host for Simulator {
    fn now(&mut self) -> u64 {
        timeline::reading(&self.world, None);
        let world = self.world.borrow();
        // No wait may end at the limit.
        world.now.min(world.limit.saturating_sub(1))
    }

    fn print(&mut self, item: Printed<'_>) {
        write!(self.line, "{item}").expect("a String takes any text");
        if self.line.ends_with('\n') || self.line.len() > LONGEST_LINE {
            self.end_line();
        }
    }
}
