//! The firmware of the simulated chip: the real hardware modules over simulated devices.

use std::array;
use std::fmt::Write as _;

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
use rand_pcg::Pcg32;

use super::controls::Controls;
use super::devices::{Device, Flash};
use super::world::{BUSES, CHANNELS, Output, PINS, Shared, Wiring, World};

/// The host of scripts that run on the desktop.
pub struct Simulator {
    pub(super) world: Shared,
    gpio: Gpio<Device, PINS>,
    i2c: I2c<Device, BUSES>,
    spi: Spi<Device, BUSES>,
    uart: Uart<Device, BUSES>,
    adc: Adc<Device>,
    pwm: Pwm<Device, CHANNELS>,
    random: Random<Pcg32>,
    settings: Settings<Flash>,
    controls: Controls,
}

#[puce_vm::firmware(modules(
    gpio: Gpio<Device, PINS>,
    i2c: I2c<Device, BUSES>,
    spi: Spi<Device, BUSES>,
    uart: Uart<Device, BUSES>,
    adc: Adc<Device>,
    pwm: Pwm<Device, CHANNELS>,
    random: Random<Pcg32>,
    settings: Settings<Flash>,
    controls: Controls,
))]
impl Simulator {}

impl Simulator {
    /// A chip with these devices, at time zero, with empty settings.
    pub fn new(wiring: &'static Wiring) -> Self {
        let world = World::new(wiring);
        let device = |number: usize| Device { world: world.clone(), number: number as u8 };
        let released = Mode::Input(Pull::Down);
        Self {
            gpio: Gpio::new(array::from_fn(|n| Line::new(n as u8, device(n), released))),
            i2c: I2c::new(array::from_fn(device)),
            spi: Spi::new(array::from_fn(device)),
            uart: Uart::new(array::from_fn(device)),
            adc: Adc::new(device(0)),
            pwm: Pwm::new(array::from_fn(|n| Channel::new(device(n), 0.0))),
            // Always the same seed, so that runs repeat.
            random: Random::new(Pcg32::new(1, 1)),
            settings: Settings::new(Flash::blank(), 0..Flash::SIZE).expect("whole sectors"),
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
        self.world.borrow().clock.now()
    }
}

impl Host for Simulator {
    fn now(&mut self) -> u64 {
        self.world.borrow_mut().clock.read()
    }

    fn print(&mut self, item: Printed<'_>) {
        let mut world = self.world.borrow_mut();
        world.clock.note_activity();
        match world.log.last_mut() {
            Some(Output::Text(text)) => write!(text, "{item}").expect("a String takes any text"),
            _ => world.log.push(Output::Text(item.to_string())),
        }
    }
}
