//! Puce in a firmware that is one loop: a fan controller whose policy is a script.
//!
//! It runs on QEMU's `mps2-an386`; docs/embedding.md has the commands.

#![no_std]
#![no_main]

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use cortex_m::peripheral::syst::SystClkSource;
use puce_vm::print::Printed;
use puce_vm::{CallError, Entry, FaultKind, Firmware, Host, Status, Vm};
use semihosting::{print, println, process};

const SCRIPT_RAM: usize = 1024;
/// The most work that the script may do before the loop goes on with its own.
const FUEL: u32 = 1000;

/// The script's `pub fn on_sample(celsius: float) -> bool`, which says whether all is well.
const ON_SAMPLE: Entry<(f32,), bool> = Entry::new("on_sample");

struct Fan {
    percent: u8,
}

#[puce_vm::firmware(name = "fan", ram = SCRIPT_RAM)]
impl Fan {
    /// Sets the fan's speed, from 0 to 100.
    fn set(&mut self, percent: u8) -> Result<(), FaultKind> {
        self.percent = if percent <= 100 { percent } else { return Err(FaultKind::BadArgument) };
        Ok(())
    }

    /// Without a script, cooling too much is the safe mistake.
    #[on_stop]
    fn full_speed(&mut self) {
        self.percent = 100;
    }
}

impl Host for Fan {
    fn now(&mut self) -> u64 {
        u64::from(MILLISECONDS.load(Relaxed)) * 1000
    }

    fn print(&mut self, item: Printed<'_>) {
        print!("{item}");
    }
}

fn control(fan: &mut Fan, image: &[u8]) -> Result<(), CallError> {
    let mut ram = [0; SCRIPT_RAM / 4];
    let mut vm = Vm::load(image, &mut ram, Fan::FUNCTIONS).unwrap_or_else(|error| {
        println!("refused: {error}");
        process::exit(1)
    });
    // These stand for a sensor's readings.
    for celsius in [25.0, 40.0, 55.0, 80.0] {
        // The script's outermost code and its tasks get their turn.
        if let Status::Faulted(kind) = vm.run(fan, FUEL) {
            return Err(CallError::Faulted(kind));
        }
        let well = ON_SAMPLE.call(&mut vm, fan, (celsius,), FUEL)?;
        println!("{celsius} C: fan at {}%{}", fan.percent, if well { "" } else { ", alarm" });
        cortex_m::asm::wfi();
    }
    Ok(())
}

/// Enough for this example's few moments. A firmware that runs for 49 days needs 64 bits.
static MILLISECONDS: AtomicU32 = AtomicU32::new(0);

#[cortex_m_rt::exception]
fn SysTick() {
    MILLISECONDS.fetch_add(1, Relaxed);
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut tick = cortex_m::Peripherals::take().expect("it is taken once").SYST;
    tick.set_clock_source(SystClkSource::Core);
    tick.set_reload(25_000 - 1);
    tick.enable_counter();
    tick.enable_interrupt();

    // SAFETY: this is flash, which `memory.x` leaves free. `include_bytes!` would do as well.
    let image = unsafe { core::slice::from_raw_parts(0x4_0000 as *const u8, 0x4000) };
    let mut fan = Fan { percent: 0 };
    if let Err(error) = control(&mut fan, image) {
        fan.stop();
        println!("{error}; fan at {}%", fan.percent);
    }
    process::exit(0)
}
