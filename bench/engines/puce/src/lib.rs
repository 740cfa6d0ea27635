//! Puce behind `harness/engine.h`, for the desktop.

use puce_vm::print::Printed;
use puce_vm::{Firmware, Host, Status, Vm, signature_hash};

unsafe extern "C" {
    safe fn pin_write(pin: i32, level: i32);
    safe fn pin_read(pin: i32) -> i32;
}

struct Pins;

#[puce_vm::firmware]
impl Pins {
    fn pin_write(&mut self, pin: i32, level: i32) {
        pin_write(pin, level);
    }

    fn pin_read(&mut self, pin: i32) -> i32 {
        pin_read(pin)
    }
}

/// No workload reads the clock or prints.
impl Host for Pins {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, _: Printed<'_>) {}
}

static mut VM: Option<Vm<'static, Pins>> = None;

fn finish(vm: &mut Vm<'_, Pins>) -> Option<i32> {
    loop {
        match vm.run(&mut Pins, 100_000) {
            Status::OutOfFuel => {}
            Status::Finished => return Some(vm.result()?[0] as i32),
            _ => return None,
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn load(program: *const u8, size: usize) -> i32 {
    // SAFETY: the harness passes a whole buffer, which it never changes or frees.
    let image = unsafe { std::slice::from_raw_parts(program, size) };
    let mut vm = Vm::load(image, vec![0; 4096].leak(), Pins::FUNCTIONS).ok();
    let failed = vm.as_mut().and_then(finish).is_none();
    // SAFETY: the harness has one thread.
    unsafe { VM = vm };
    failed.into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn run(n: i32) -> i32 {
    // SAFETY: the harness has one thread.
    let Some(vm) = (unsafe { (&raw mut VM).as_mut_unchecked() }) else { return -1 };
    let started = vm.start(const { signature_hash("run(int)->int") }, &[n as u32]);
    started.ok().and_then(|()| finish(vm)).unwrap_or(-1)
}
