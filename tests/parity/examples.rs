//! The scripts in examples/ do the same on every back end.

use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::iproduct;
use puce_boards::Board;

fn examples() -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.extension().is_some_and(|it| it == "puce"))
}

/// The exit status and the output of its first seconds.
fn run(example: &Path, options: &[&str]) -> (Option<i32>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_puce"));
    let output = command.args(["run", "--for", "3s"]).arg(example).args(options).output().unwrap();
    (output.status.code(), String::from_utf8(output.stdout).unwrap())
}

/// As [`run`], with what it did to its pins and buses, since most examples print nothing.
fn traced(example: &Path, options: &[&str]) -> ((Option<i32>, String), Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace.vcd");
    let ran = run(example, &[options, &["--trace", trace.to_str().unwrap()]].concat());
    (ran, std::fs::read(trace).unwrap())
}

#[test]
fn at_every_level_and_as_machine_code() {
    let mut compared = 0;
    for example in examples() {
        let (expected, expected_trace) = traced(&example, &[]);
        for options in [&["--native"][..], &["--native", "-O0", "--fuel=7"], &["-Os", "--fuel=1"]] {
            let (ran, trace) = traced(&example, options);
            assert_eq!(ran, expected, "{} with {options:?}", example.display());
            assert!(trace == expected_trace, "the trace of {} with {options:?}", example.display());
        }
        compared += usize::from(expected.0 == Some(0));
    }
    assert!(compared >= 5);
}

/// A board that lacks one of an example's modules refuses it, there as on the simulator.
#[test]
fn on_every_qemu_board() {
    let mut compared = 0;
    for (example, board) in iproduct!(examples(), Board::stock_emulated().map(|it| it.name)) {
        let expected = run(&example, &["--board", board]);
        for options in [&[][..], &["-O0", "--fuel=7"], &["-Os", "--fuel=1"]] {
            let emulated = run(&example, &[&["--qemu", board], options].concat());
            assert_eq!(emulated, expected, "{} on {board} with {options:?}", example.display());
        }
        compared += usize::from(expected.0 == Some(0));
    }
    assert!(compared >= 9);
}
