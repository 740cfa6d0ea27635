//! Generated scripts beyond the interpreter: as machine code, and under QEMU.

use puce_base::run::{Outcome, Request};
use puce_boards::Board;
use puce_compiler::select;
use puce_firmware::{qemu, stock};
use puce_generator::{Case, Finding, Setting, execute, generate};
use puce_runner::native::Native;
use puce_vm::Vm;

use crate::{FUELS, LEVELS};

/// Scripts with their images, at each level in turn.
fn cases(
    seeds: std::ops::Range<u64>,
    setting: Setting,
) -> impl Iterator<Item = (String, Case, Vec<u8>)> {
    seeds.filter_map(move |seed| {
        let source = generate(seed, setting).source();
        let case = match Case::new(&source) {
            Err(Finding::Inconclusive(_)) => return None,
            case => case.unwrap_or_else(|finding| panic!("{finding}\n{source}")),
        };
        let level = LEVELS[seed as usize % 3];
        let image = select::generate(case.program.clone(), level).unwrap().image;
        Some((format!("seed {seed} at {level:?}:\n{source}"), case, image))
    })
}

#[test]
fn as_native_code() {
    for (name, case, image) in cases(1000..1150, Setting::Desktop) {
        let native = Native::build(&image).unwrap();
        for fuel in FUELS {
            let run = |vm: &mut Vm<_>, host: &mut _, fuel| native.run(vm, host, fuel);
            let found = execute(&image, &case.entries, fuel, run);
            assert_eq!(found.as_ref(), Ok(&case.expected), "fuel {fuel}, {name}");
        }
    }
}

#[test]
fn under_qemu() {
    for (board, first) in Board::stock_emulated().zip((2000..).step_by(1000)) {
        let (firmware, machine) = (stock::firmware(board).unwrap(), board.emulated().unwrap());
        for (name, case, image) in cases(first..first + 20, Setting::Anywhere) {
            let (request, mut out) = (Request::default(), Vec::new());
            let report =
                qemu::run(&firmware, machine, &image, &request, &Default::default(), &mut out);
            let fault = match report.unwrap_or_else(|error| panic!("{error}, {name}")).outcome {
                Outcome::Faulted(fault) => Some(fault.kind),
                _ => None,
            };
            let expected = (case.expected.output, case.expected.fault.map(|(kind, _)| kind));
            assert_eq!(
                (String::from_utf8(out).unwrap(), fault),
                expected,
                "{}, {name}",
                board.name
            );
        }
    }
}
