//! Puce as an Embassy task on a micro:bit v2. While the script sleeps, so does the chip.
//!
//! It has been compiled, but never run.

#![no_std]
#![no_main]

use core::task::Poll;

use embassy_executor::Spawner;
use embassy_futures::select::{Either, select};
use embassy_nrf::gpio::{self, Input, Level, OutputDrive, Pull};
use embassy_time::{Instant, Timer};
use puce_hal::gpio::{Gpio, Line};
use puce_hal::pin::{Mode, Output};
use puce_vm::print::Printed;
use puce_vm::{Firmware, Host, Status, Vm};
use {defmt_rtt as _, panic_probe as _};

const SCRIPT_RAM: usize = 4096;

type Leds = Gpio<Output<gpio::Output<'static>>, 1>;

struct Board {
    gpio: Leds,
    pressed: bool,
}

#[puce_vm::firmware(name = "button", ram = SCRIPT_RAM, modules(gpio: Leds))]
impl Board {
    /// Waits until button A is pressed.
    fn wait_press(&mut self) -> Poll<()> {
        if core::mem::take(&mut self.pressed) { Poll::Ready(()) } else { Poll::Pending }
    }
}

impl Host for Board {
    fn now(&mut self) -> u64 {
        Instant::now().as_micros()
    }

    fn print(&mut self, item: Printed<'_>) {
        defmt::println!("{}", defmt::Display2Format(&item));
    }
}

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let p = embassy_nrf::init(Default::default());
    let mut button = Input::new(p.P0_14, Pull::None);
    let _column = gpio::Output::new(p.P0_28, Level::Low, OutputDrive::Standard);
    let row = gpio::Output::new(p.P0_21, Level::Low, OutputDrive::Standard);
    let gpio = Gpio::new([Line::new(0, Output(row), Mode::Output(false))]);
    let mut board = Board { gpio, pressed: false };

    // SAFETY: this is flash, which `memory.x` leaves free. `include_bytes!` would do as well.
    let image = unsafe { core::slice::from_raw_parts(0x4_0000 as *const u8, 0x4000) };
    let mut ram = [0; SCRIPT_RAM / 4];
    let mut vm = defmt::unwrap!(Vm::load(image, &mut ram, Board::FUNCTIONS));
    loop {
        let wake = match vm.run(&mut board, 1000) {
            // A timer that is due still lets the other tasks run first.
            Status::OutOfFuel => Instant::MIN,
            Status::Asleep { until } | Status::Waiting { until: Some(until) } => {
                Instant::try_from_micros(until).unwrap_or(Instant::MAX)
            }
            Status::Waiting { until: None } | Status::Finished => Instant::MAX,
            Status::Faulted(kind) => {
                board.stop();
                return defmt::println!("the script faulted: {}", kind);
            }
        };
        if let Either::First(()) = select(button.wait_for_falling_edge(), Timer::at(wake)).await {
            board.pressed = true;
        }
    }
}
