//! What every chip is made of. It is public only for the code that [`chip!`](crate::chip!) writes.

use std::array;
use std::fmt::Write as _;

use puce_boards::{BUSES, CHANNELS, PINS};
use puce_hal::gpio::Line;
use puce_hal::pin::{Mode, Pull};
use puce_hal::pwm::Channel;
use puce_vm::print::Printed;

use crate::controls::Controls;
use crate::devices::{Device, Flash};
use crate::timeline;
use crate::world::Shared;

/// The most pairs of a task and a pin that it has waited on.
const WATCHERS: usize = 4096;

/// A line that is longer than this many bytes is passed on in parts.
const LONGEST_LINE: usize = 1 << 16;

pub type Gpio = puce_hal::gpio::Gpio<Device, PINS, WATCHERS>;
pub type I2c = puce_hal::i2c::I2c<Device, BUSES>;
pub type Spi = puce_hal::spi::Spi<Device, BUSES>;
pub type Uart = puce_hal::uart::Uart<Device, BUSES>;
pub type Adc = puce_hal::adc::Adc<Device>;
pub type Pwm = puce_hal::pwm::Pwm<Device, CHANNELS>;
pub type Random = puce_hal::random::Random<Device>;
pub type Settings = puce_hal::settings::Settings<Flash>;

/// A chip's clock and output. It also makes the chip's hardware modules.
pub struct Core {
    pub(crate) world: Shared,
    /// The line being printed. Neither the other script nor the end of the run may split it.
    line: String,
}

impl Core {
    pub fn new(controls: &Controls) -> Self {
        Self { world: controls.0.clone(), line: String::new() }
    }

    fn device(&self, number: usize) -> Device {
        Device { world: self.world.clone(), number: number as u8 }
    }

    pub fn gpio(&self) -> Gpio {
        let released = Mode::Input(Pull::Down);
        Gpio::new(array::from_fn(|n| Line::new(n as u8, self.device(n), released)))
    }

    pub fn i2c(&self) -> I2c {
        I2c::new(array::from_fn(|n| self.device(n)))
    }

    pub fn spi(&self) -> Spi {
        Spi::new(array::from_fn(|n| self.device(n)))
    }

    pub fn uart(&self) -> Uart {
        Uart::new(array::from_fn(|n| self.device(n)))
    }

    pub fn adc(&self) -> Adc {
        Adc::new(self.device(0))
    }

    pub fn pwm(&self) -> Pwm {
        Pwm::new(array::from_fn(|n| Channel::new(self.device(n), 0.0)))
    }

    pub fn random(&self) -> Random {
        Random::new(self.device(0))
    }

    pub fn settings(&self) -> Settings {
        Settings::new(Flash(self.world.clone()), 0..Flash::SIZE).expect("whole sectors")
    }

    /// Passes on what has been printed of a line.
    pub(crate) fn end_line(&mut self) {
        self.world.borrow_mut().print(&self.line);
        self.line.clear();
    }

    pub fn now(&self) -> u64 {
        timeline::reading(&self.world, None);
        let world = self.world.borrow();
        // No wait may end at the limit.
        world.now.min(world.limit.saturating_sub(1))
    }

    pub fn print(&mut self, item: Printed<'_>) {
        write!(self.line, "{item}").expect("a String takes any text");
        if self.line.ends_with('\n') || self.line.len() > LONGEST_LINE {
            self.end_line();
        }
    }
}
