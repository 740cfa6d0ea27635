//! The library written in Puce, run on the VM and compared with Rust's formatting, Rust's parsing
//! and `libm`.
//!
//! Samples are seeded. `PUCE_SAMPLES=20` takes twenty times as many.

mod footprint;
mod format;
mod math;
mod parse;

use std::fmt::Write;

use puce_compiler::{Options, compile, no_imports};
use puce_vm::print::Printed;
use puce_vm::{FaultKind, Host, Status, Vm, signature_hash};

/// Collects what a script prints.
#[derive(Default)]
struct Output(String);

impl Host for Output {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, item: Printed<'_>) {
        write!(self.0, "{item}").unwrap();
    }
}

/// A loaded script whose outermost code has run.
struct Script<'a> {
    vm: Vm<'a, Output>,
    output: Output,
}

impl Script<'_> {
    /// Calls an entry point, and gives the first cell of its result.
    fn call(&mut self, signature: &str, args: &[u32]) -> Result<u32, FaultKind> {
        self.output.0.clear();
        self.vm.start(signature_hash(signature), args).unwrap();
        match self.vm.run(&mut self.output, 10_000_000) {
            Status::Finished => Ok(self.vm.result().unwrap()[0]),
            Status::Faulted(kind) => Err(kind),
            other => panic!("{signature} on {args:?} ended as {other:?}"),
        }
    }
}

fn with_script(source: &str, test: impl FnOnce(&mut Script)) {
    let compiled = compile("test.puce", source, &Options::default(), &mut no_imports);
    let Some(built) = compiled.output else { panic!("{:#?}", compiled.diagnostics) };
    let mut ram = vec![0; 16 * 1024];
    let vm = Vm::load(&built.image, &mut ram, &[]).unwrap();
    let mut script = Script { vm, output: Output::default() };
    assert_eq!(script.vm.run(&mut script.output, 1_000_000), Status::Finished);
    test(&mut script);
}

/// `count` values that `make` draws from a seeded generator.
fn samples<T>(
    count: usize,
    mut make: impl FnMut(&mut fastrand::Rng) -> T,
) -> impl Iterator<Item = T> {
    let factor = std::env::var("PUCE_SAMPLES").map_or(1, |factor| factor.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    (0..count * factor).map(move |_| make(&mut random))
}

/// Every power of two and of ten with its neighbours, the zeros, the infinities and a NaN.
fn awkward_floats() -> impl Iterator<Item = f32> {
    let twos = (-149..=127).map(|power| 2f64.powi(power) as f32);
    let tens = (-45..=38).map(|power| format!("1e{power}").parse().unwrap());
    let near = twos.chain(tens).flat_map(|x: f32| [x.next_down(), x, x.next_up()]);
    near.chain([-0.0, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN])
}

/// Any bits half of the time, and else a short decimal such as people write.
fn any_float(random: &mut fastrand::Rng) -> f32 {
    match random.bool() {
        true => f32::from_bits(random.u32(..)),
        false => random.i32(-100_000..100_000) as f32 / 10i32.pow(random.u32(0..7)) as f32,
    }
}
