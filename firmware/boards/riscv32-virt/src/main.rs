//! The stock firmware of QEMU's generic RISC-V machine.

#![no_std]
#![no_main]

use puce_runtime::timers::ClintTimer;
use puce_runtime::{Clock, report};
use puce_vm::Host;
use puce_vm::print::Printed;

/// The bytes of RAM that a script may use.
const SCRIPT_RAM: usize = 256 * 1024;

struct Board {
    clock: Clock<ClintTimer>,
}

#[puce_vm::firmware(ram = SCRIPT_RAM)]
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
    type Timer = ClintTimer;

    fn clock(&mut self) -> &mut Clock<ClintTimer> {
        &mut self.clock
    }
}

#[riscv_rt::entry]
fn main() -> ! {
    let ram = &mut [0; SCRIPT_RAM / 4];
    puce_runtime::run(Board { clock: Clock::new(ClintTimer::start()) }, ram)
}
