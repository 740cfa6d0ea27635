//! Every script under `tests/scripts` does what its comments say, on every back end.
//!
//! `PUCE_SCRIPTS=text` keeps the scripts whose path holds that text. On a QEMU board each script
//! runs with one choice of level and fuel, and with all nine under `PUCE_EXHAUSTIVE=1`.

mod case;
mod docs;
mod examples;
mod generated;
mod native;
mod opcodes;

use itertools::iproduct;
use puce_base::run::Request;
use puce_boards::Board;
use puce_compiler::Level;
use puce_firmware::{qemu, stock};
use puce_runner::simulation;
use puce_script::Target;

use case::{Case, Failures};

const LEVELS: [Level; 3] = [Level::None, Level::Speed, Level::Size];
const FUELS: [u32; 3] = [1, 7, u32::MAX];

fn on_the_desktop(level: Level) {
    let mut failures = Failures::default();
    for case in Case::all() {
        let compiled = case.compile(Target::stock(None), level);
        for fuel in FUELS {
            let request = Request { fuel, ..Request::default() };
            let run = |script: &_, out: &mut Vec<u8>| {
                simulation::run(script, &request, &simulation::Options::default(), None, out)
            };
            failures.note(format!("fuel {fuel}"), case.check(&compiled, run));
        }
    }
    failures.assert_none();
}

#[test]
fn simulator_unoptimised() {
    on_the_desktop(Level::None);
}

#[test]
fn simulator_optimised() {
    on_the_desktop(Level::Speed);
}

#[test]
fn simulator_optimised_for_size() {
    on_the_desktop(Level::Size);
}

/// `turn` staggers the boards, so that between them a script meets each level and each fuel.
fn under_qemu(board: &str, turn: usize) {
    let board = Board::named(board).unwrap();
    let (firmware, machine) = (stock::firmware(board).unwrap(), board.emulated().unwrap());
    let exhaustive = std::env::var_os("PUCE_EXHAUSTIVE").is_some();
    let mut failures = Failures::default();
    let runnable = Case::all().into_iter().filter(|case| case.runs_on(board));
    for (number, case) in runnable.enumerate() {
        let chosen = ((number + turn) % 3, (number / 3 + turn) % 3);
        for choice in iproduct!(0..3, 0..3).filter(|&choice| exhaustive || choice == chosen) {
            let (level, fuel) = (LEVELS[choice.0], FUELS[choice.1]);
            let request = Request { fuel, ..Request::default() };
            let run = |script: &puce_script::Script, out: &mut Vec<u8>| {
                qemu::run(&firmware, machine, &script.image, &request, &Default::default(), out)
                    .map(|report| report.outcome)
            };
            let compiled = case.compile(Target::stock(Some(board)), level);
            failures.note(format!("{level:?}, fuel {fuel}"), case.check(&compiled, run));
        }
    }
    failures.assert_none();
}

#[test]
fn qemu_cortex_m4f() {
    under_qemu("mps2-an386", 0);
}

#[test]
fn qemu_cortex_m0() {
    under_qemu("microbit", 1);
}

#[test]
fn qemu_risc_v() {
    under_qemu("riscv32-virt", 2);
}
