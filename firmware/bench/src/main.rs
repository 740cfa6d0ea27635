//! Loads the job's image and makes its call, as any firmware would, and logs what each step cost.
//!
//! Under QEMU's `-icount shift=0` a nanosecond is an instruction.

#![no_std]
#![no_main]

use core::hint::black_box;

use defmt::println;
use puce_harness::{Timer, entry};
use puce_runtime::{Clock, hosted, report};
use puce_vm::print::Printed;
use puce_vm::{FaultKind, Firmware, Host, Status, Vm};

struct Bench {
    clock: Clock<Timer>,
    levels: [i32; 4],
}

/// The same wiring as in `bench/engines/harness/pins.c`.
#[puce_vm::firmware]
impl Bench {
    fn pin_write(&mut self, pin: i32, level: i32) {
        self.levels[pin as usize & 3] = level;
    }

    fn pin_read(&mut self, pin: i32) -> i32 {
        self.levels[pin.wrapping_sub(1) as usize & 3]
    }
}

impl Host for Bench {
    fn now(&mut self) -> u64 {
        self.clock.now()
    }

    fn print(&mut self, item: Printed<'_>) {
        report::print(item);
    }
}

#[entry]
fn main() -> ! {
    let ram = &mut [0; 2560];
    let mut bench = Bench { clock: Clock::new(Timer::start()), levels: [0; 4] };
    let job = hosted::job().expect("the benchmark gives a job");
    let (hash, cells) = job.call.as_ref().expect("the job has a call");
    // A call that is shorter than a tick of the timer is timed by making it many times.
    let (&repeats, arguments) = cells.split_first().expect("a count leads the arguments");

    // Loading zeroes all that it is lent, so it is timed with only what the script needs.
    let body = puce_vm::Image::parse(job.image).map(|image| image.body);
    let needed = body.and_then(|body| body.ram_bytes()).map_or(0, |bytes| bytes / 4);
    let (_, load) = measure(&mut bench, |_| {
        black_box(Vm::load(job.image, &mut ram[..needed], Bench::FUNCTIONS).is_ok())
    });
    println!("load {=u64} load-stack {=usize}", load.instructions, load.stack);

    let mut vm = Vm::load(job.image, ram, Bench::FUNCTIONS).unwrap_or_else(|error| {
        report::refused(error);
        hosted::exit(1)
    });
    finish(&mut vm, &mut bench, job.fuel);
    let (result, run) = measure(&mut bench, |bench| {
        (0..repeats).fold(None, |_, _| {
            vm.start(*hash, arguments).ok()?;
            finish(&mut vm, bench, job.fuel);
            vm.result()
        })
    });
    println!("run {=u64} run-stack {=usize}", run.instructions, run.stack);
    println!("vm {=usize}", size_of_val(&vm));
    report::finished(result.expect("the script has that `pub fn`"));
    hosted::exit(0)
}

#[inline(always)]
fn finish(vm: &mut Vm<'_, Bench>, bench: &mut Bench, fuel: u32) {
    loop {
        match vm.run(bench, fuel) {
            Status::Finished => return,
            Status::Faulted(kind) => give_up(vm, kind),
            _ => {}
        }
    }
}

/// Apart, so that its locals do not count as the VM's stack.
#[inline(never)]
fn give_up(vm: &Vm<'_, Bench>, kind: FaultKind) -> ! {
    report::fault(vm, kind);
    hosted::exit(1)
}

struct Cost {
    instructions: u64,
    /// The most bytes of native stack in use at once.
    stack: usize,
}

/// Runs `work` on a stack that has been painted, to see afterwards how far down it went.
#[inline(never)]
fn measure<T>(bench: &mut Bench, work: impl FnOnce(&mut Bench) -> T) -> (T, Cost) {
    const PAINT: u32 = 0xa5c3_5a3c;
    const WORDS: usize = 512;
    #[inline(never)]
    fn apart<T>(bench: &mut Bench, work: impl FnOnce(&mut Bench) -> T) -> T {
        work(bench)
    }

    let top: *mut u32;
    // SAFETY: this reads the stack pointer, then writes below it, where nothing lives: there are no
    // interrupts, and every board has that much stack to spare.
    unsafe {
        #[cfg(target_arch = "arm")]
        core::arch::asm!("mov {}, sp", out(reg) top);
        #[cfg(target_arch = "riscv32")]
        core::arch::asm!("mv {}, sp", out(reg) top);
        let mut depth = WORDS;
        while depth > 0 {
            top.wrapping_sub(depth).write_volatile(PAINT);
            depth -= 1;
        }
    }
    let start = bench.clock.nanoseconds();
    let result = apart(bench, work);
    let instructions = bench.clock.nanoseconds() - start;
    // SAFETY: these are the words that were just painted.
    let used = |&depth: &usize| unsafe { top.wrapping_sub(depth).read_volatile() } != PAINT;
    (result, Cost { instructions, stack: (1..=WORDS).rfind(used).unwrap_or(0) * 4 })
}
