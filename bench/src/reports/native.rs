//! The native back end beside the interpreter, in microseconds of CPU time on this machine.

use clap::Parser;
use cpu_time::ThreadTime;
use puce_base::{Context, Error, Result, files};
use puce_runner::native::Native;
use puce_vm::print::Printed;
use puce_vm::{Firmware, Host, Status, Vm, signature_hash};

use super::compile::optimised;
use crate::Options;
use crate::figures::by_workload;
use crate::workloads::{self, Workload};

const ROUNDS: usize = 100;
const FUEL: u32 = 100_000;

/// The firmware's side of `bitbang`: each pin is wired to the one before it.
#[derive(Default)]
struct Pins([i32; 4]);

#[puce_vm::firmware]
impl Pins {
    fn pin_write(&mut self, pin: i32, level: i32) {
        self.0[pin as usize & 3] = level;
    }

    fn pin_read(&mut self, pin: i32) -> i32 {
        self.0[(pin - 1) as usize & 3]
    }
}

/// No workload reads the clock or prints.
impl Host for Pins {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, _: Printed<'_>) {}
}

pub fn report(_: &Options) -> Result<String> {
    optimised("native", table)
}

fn table() -> Result<String> {
    let columns = [("interpreter, µs", 0), ("native back end, µs", 0), ("times as fast", 1)];
    by_workload(&workloads::selected(&Options::parse())?, &columns, |workload| {
        let source = files::read_text(&workload.source("puce"))?;
        let compiled = puce_compiler::compile(
            "",
            &source,
            &Default::default(),
            &mut puce_compiler::no_imports,
        );
        let image = compiled.output.ok_or(Error::refused("a workload does not compile"))?.image;
        let native = Native::build(&image)?;
        let interpreted = time(workload, &image, |vm, pins| vm.run(pins, FUEL))?;
        let compiled = time(workload, &image, |vm, pins| native.run(vm, pins, FUEL))?;
        Ok(vec![Some(interpreted), Some(compiled), Some(interpreted / compiled)])
    })
}

/// The least time that the workload's `run` takes.
fn time(
    workload: &Workload,
    image: &[u8],
    run: impl Fn(&mut Vm<Pins>, &mut Pins) -> Status,
) -> Result<f64> {
    let mut least = f64::INFINITY;
    for _ in 0..ROUNDS {
        let (mut ram, mut pins) = (vec![0; 4096], Pins::default());
        let mut vm = Vm::load(image, &mut ram, Pins::FUNCTIONS).context("bad image")?;
        while run(&mut vm, &mut pins) == Status::OutOfFuel {}
        vm.start(signature_hash("run(int)->int"), &[workload.n as u32]).context("no `run`")?;
        let start = ThreadTime::now();
        while run(&mut vm, &mut pins) == Status::OutOfFuel {}
        least = least.min(start.elapsed().as_secs_f64() * 1e6);
        workload.check("the desktop", vm.result().map_or(-1, |[result, _]| result as i32))?;
    }
    Ok(least)
}
