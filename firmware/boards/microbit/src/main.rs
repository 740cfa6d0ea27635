//! The stock firmware of the BBC micro:bit v1.

#![no_std]
#![no_main]

mod flash;
mod pins;
mod serial;

use core::ops::Range;

use embedded_io::Write;
use nrf51_hal::gpio::p0;
use nrf51_hal::{Rng, pac};
use puce_hal::random::Random;
use puce_hal::settings::Settings;
use puce_hal::uart::{Parity, Port, Uart};
use puce_runtime::resident::{self, Config, Resident};
use puce_runtime::timers::Nrf51Timer;
use puce_runtime::{Clock, report};
use puce_vm::Host;
use puce_vm::print::Printed;

/// The bytes of RAM that a script may use. Checking signatures takes some for the stack.
const SCRIPT_RAM: usize = if resident::HAS_KEY { 4 * 1024 } else { 8 * 1024 };

/// The flash that `memory.x` keeps for scripts. The two slots are at its start.
const SCRIPTS: Range<u32> = 0x2_8000..0x3_8000;
const SLOT: u32 = 0x4000;
const CONFIG: Config = resident::with_key(
    Config::new([0, SLOT], SLOT).mapped_at(SCRIPTS.start).script_ram(SCRIPT_RAM as u32),
);
resident::publish!(CONFIG);

/// The flash that holds settings, just above that.
const SETTINGS: Range<u32> = 0x3_8000..0x3_9000;

struct Board {
    gpio: pins::Pins,
    uart: Uart<serial::Port, 1>,
    random: Random<Rng>,
    settings: Settings<flash::Flash>,
    clock: Clock<Nrf51Timer>,
}

#[puce_vm::firmware(ram = SCRIPT_RAM, modules(
    gpio: pins::Pins,
    uart: Uart<serial::Port, 1>,
    random: Random<Rng>,
    settings: Settings<flash::Flash>,
))]
impl Board {
    // `puce new --with-firmware` puts the project's own function here.

    /// Updates come down the same line, at its usual speed.
    #[on_stop]
    fn restore_serial_line(&mut self) {
        self.uart.port(0).map(|port| port.open(serial::BAUD, Parity::None));
    }
}

impl Board {
    fn new() -> Self {
        let chip = pac::Peripherals::take().expect("there is one board");
        // The crystal is what keeps the clock and the serial line true.
        let _ = nrf51_hal::Clocks::new(chip.CLOCK).enable_ext_hfosc();
        let port = p0::Parts::new(chip.GPIO);
        macro_rules! pins {
            ($($pin:ident)*) => { [$(port.$pin.degrade()),*] };
        }
        let pins = pins!(
            p0_00 p0_01 p0_02 p0_03 p0_04 p0_05 p0_06 p0_07 p0_08 p0_09 p0_10 p0_11 p0_12
            p0_13 p0_14 p0_15 p0_16 p0_17 p0_18 p0_19 p0_20 p0_21 p0_22 p0_23 p0_26 p0_30
        );
        // SAFETY: `memory.x` puts nothing there.
        let flash = unsafe { flash::Flash::new(SETTINGS) };
        Self {
            gpio: pins::new(pins, chip.TIMER1),
            uart: Uart::new([serial::new(chip.UART0, port.p0_24.degrade(), port.p0_25.degrade())]),
            random: Random::new(Rng::new(chip.RNG)),
            settings: Settings::new(flash, 0..SETTINGS.end - SETTINGS.start).expect("whole pages"),
            clock: Clock::new(Nrf51Timer::start()),
        }
    }
}

impl Host for Board {
    fn now(&mut self) -> u64 {
        self.clock.now()
    }

    fn print(&mut self, item: Printed<'_>) {
        report::print(item);
    }

    fn is_congested(&mut self) -> bool {
        resident::is_congested()
    }

    fn needs_processor(&mut self) -> bool {
        resident::has_input()
    }
}

impl Resident for Board {
    fn restart_clock(&mut self) {
        self.clock.restart();
    }

    fn send(&mut self, bytes: &[u8]) {
        self.uart.port(0).map(|port| port.writer.write_all(bytes));
    }

    async fn nap_until(&mut self, deadline: u64) {
        self.clock.nap_until(deadline);
    }
}

impl puce_runtime::Board for Board {
    type Timer = Nrf51Timer;

    fn clock(&mut self) -> &mut Clock<Nrf51Timer> {
        &mut self.clock
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let ram = &mut [0; SCRIPT_RAM / 4];
    let board = &mut Board::new();
    puce_runtime::run_job(board, ram);
    // SAFETY: the slots are mapped where `CONFIG` says, hold no code, and have no other writer.
    let updates = unsafe { resident::run(board, ram, flash::Flash::new(SCRIPTS), &CONFIG) };
    embassy_futures::block_on(updates)
}
