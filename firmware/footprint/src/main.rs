//! Uses all of the VM that a firmware needs, on inputs that the optimiser cannot see.
//!
//! It is linked, never run. Its panic handler calls a function that does not exist, so it links
//! only if nothing in it can panic; and its size is the VM's, with every helper that it pulls in.

#![no_std]
#![no_main]

use core::hint::black_box;

use puce_vm::print::Printed;
use puce_vm::{Host, Vm};

struct Nothing;

impl Host for Nothing {
    fn now(&mut self) -> u64 {
        black_box(0)
    }

    fn print(&mut self, item: Printed<'_>) {
        black_box(&item);
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    let Ok(mut vm) = Vm::load(black_box(&[]), black_box(&mut []), black_box(&[])) else { return };
    let _ = black_box(vm.start(black_box(0), black_box(&[])));
    let _ = black_box(vm.run(&mut Nothing, black_box(0)));
    black_box(vm.result());
    black_box(vm.fault_message());
    vm.backtrace().for_each(|offset| _ = black_box(offset));
    if cfg!(feature = "canary") {
        black_box(vm.globals()[0]);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn the_vm_must_not_panic() -> !;
    }
    the_vm_must_not_panic()
}
