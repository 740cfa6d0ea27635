//! The stock firmware of Arm's MPS2 with the AN386 image, a Cortex-M4F.

#![no_std]
#![no_main]

mod leds;
mod two_wire;

use puce_hal::gpio::{Gpio, Line};
use puce_hal::i2c::I2c;
use puce_hal::pin::{Mode, Output};
use puce_runtime::timers::CmsdkTimer;
use puce_runtime::{Clock, report};
use puce_vm::Host;
use puce_vm::print::Printed;

use leds::Led;
use two_wire::TwoWire;

/// The bytes of RAM that a script may use.
const SCRIPT_RAM: usize = 256 * 1024;

struct Board {
    gpio: Gpio<Output<Led>, 2>,
    i2c: I2c<TwoWire, 1>,
    clock: Clock<CmsdkTimer>,
}

#[puce_vm::firmware(ram = SCRIPT_RAM, modules(gpio: Gpio<Output<Led>, 2>, i2c: I2c<TwoWire, 1>))]
impl Board {
    // `puce new --with-firmware` puts the project's own function here.
}

impl Host for Board {
    fn now(&mut self) -> u64 {
        self.clock.now()
    }

    fn print(&mut self, item: Printed<'_>) {
        report::print(item);
    }
}

impl puce_runtime::Board for Board {
    type Timer = CmsdkTimer;

    fn clock(&mut self) -> &mut Clock<CmsdkTimer> {
        &mut self.clock
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let ram = &mut [0; SCRIPT_RAM / 4];
    let board = Board {
        gpio: Gpio::new([0, 1].map(|led| Line::new(led, Output(Led(led)), Mode::Output(false)))),
        i2c: I2c::new([TwoWire::new()]),
        clock: Clock::new(CmsdkTimer::start()),
    };
    puce_runtime::run(board, ram)
}
