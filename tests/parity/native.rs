//! The scripts as machine code, and the commands that make it.

use std::process::{Command, Output};

use puce_base::run::Request;
use puce_generator::Probe;
use puce_runner::native::{Assembled, Native};
use puce_runner::simulation;
use puce_script::Target;
use puce_support::sketch::Sketch;
use puce_vm::Vm;
use puce_vm::isa::Step;

use crate::case::{Case, Failures};
use crate::{FUELS, LEVELS};

/// Each script takes one level in turn, or all three under `PUCE_EXHAUSTIVE=1`.
#[test]
fn native_code() {
    let exhaustive = std::env::var_os("PUCE_EXHAUSTIVE").is_some();
    let mut failures = Failures::default();
    for (number, case) in Case::all().into_iter().enumerate() {
        for level in LEVELS.into_iter().filter(|&it| exhaustive || it == LEVELS[number % 3]) {
            let compiled = case.compile(Target::stock(None), level);
            let Some(Ok(assembled)) = compiled.script.as_ref().map(Assembled::new) else {
                let refusal =
                    case.check(&compiled, |script, _| Err(Assembled::new(script).err().unwrap()));
                failures.note(format!("{level:?}"), refusal);
                continue;
            };
            for fuel in FUELS {
                let request = Request { fuel, ..Request::default() };
                let run = |_: &_, out: &mut Vec<u8>| {
                    assembled.run(&request, &simulation::Options::default(), out)
                };
                failures.note(format!("{level:?}, fuel {fuel}"), case.check(&compiled, run));
            }
        }
    }
    failures.assert_none();
}

#[test]
#[should_panic = "machine code runs only on a VM that has verified its image"]
fn machine_code_refuses_the_vm_of_another_image() {
    let [own, other] = [1, 2].map(|frame| Sketch::new(frame).step(Step::Return, 0).bytes());
    let (native, ram) = (Native::build(&own).unwrap(), &mut [0; 256]);
    let mut vm = Vm::load(&other, ram, &[]).unwrap();
    let _ = native.run(&mut vm, &mut Probe::default(), 1);
}

const SCRIPT: &str = "\
fn double(x: int) -> int { x * 2 } /* \u{c} ud2 */
var total = 1
for i in 0..40 { total = double(total); gpio.output(3); print(total) }
test \"doubles\" { assert(double(21) == 42) }
test \"fails\" { assert(double(total) == 3) }
";

/// Runs the command on [`SCRIPT`], under a name that must not get out of a comment.
fn puce(arguments: &[&str], set_up: impl FnOnce(&mut Command)) -> (Output, String) {
    let folder = tempfile::tempdir().unwrap();
    let name = "a \"b\"\n.error.puce";
    std::fs::write(folder.path().join(name), SCRIPT).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_puce"));
    set_up(command.current_dir(&folder).args(arguments).arg(name));
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into();
    (output, text)
}

#[test]
fn run_gives_the_interpreters_output_and_fault() {
    let (native, text) = puce(&["run", "--native"], |_| {});
    assert!(text.contains("1073741824\n") && text.contains("integer overflow"), "{text}");
    assert_eq!(native, puce(&["run"], |_| {}).0);
}

#[test]
fn tests_pass_and_fail_as_machine_code() {
    let (output, text) = puce(&["test", "--native"], |_| {});
    assert!(text.contains("doubles ... ok") && text.contains("fails ... FAILED"), "{text}");
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn a_missing_assembler_is_named() {
    for command in ["run", "test"] {
        let (output, text) = puce(&[command, "--native"], |puce| _ = puce.env("PATH", ""));
        assert!(text.contains("cc is not installed"), "{text}");
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn the_listing_shows_source_and_bytecode_and_assembles() {
    let (output, text) = puce(&["inspect", "asm", "-O0"], |_| {});
    for part in ["# function double", ":1: fn double(x: int)", "imul eax", "return"] {
        assert!(text.contains(part), "{part:?} is not in\n{text}");
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("listing.s"), output.stdout).unwrap();
    let mut cc = Command::new("cc");
    puce_base::tools::run(cc.current_dir(&folder).args(["-c", "listing.s"]), "install cc").unwrap();
}
