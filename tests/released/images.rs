//! Each image does what the `.out` file beside it records.

use std::collections::BTreeSet;
use std::path::PathBuf;

use puce_base::run::{Outcome, Request};
use puce_runner::simulation;
use puce_script::{Script, Target};
use puce_simulator::Simulator;
use puce_vm::isa::{ROWS, Step};
use puce_vm::{FaultKind, Vm};

/// How many opcodes, services and kinds of fault format version 1 has.
const OPCODES: usize = 256;
const SERVICES: usize = 13;
const FAULT_KINDS: usize = 21;

/// An image, and what it did when it was made.
struct Recording {
    image: PathBuf,
    printed: String,
    /// The kind and the message of the fault that ended it, as `Kind: message`.
    fault: Option<String>,
}

fn recordings() -> Vec<Recording> {
    let files = crate::path("images").read_dir().unwrap().map(|file| file.unwrap().path());
    let outputs: BTreeSet<_> = files.filter(|it| it.extension().unwrap() == "out").collect();
    let read = |output: PathBuf| {
        let text = std::fs::read_to_string(&output).unwrap();
        let fault = text.lines().last().and_then(|line| line.strip_prefix("fault "));
        let printed = fault.and_then(|fault| text.strip_suffix(&format!("fault {fault}\n")));
        let (printed, fault) = (printed.unwrap_or(&text).into(), fault.map(String::from));
        Recording { image: output.with_extension("pbc"), printed, fault }
    };
    outputs.into_iter().map(read).collect()
}

fn check_command(Recording { image, printed, fault }: &Recording, options: &[&str]) {
    let output = crate::run(image, options);
    let errors = String::from_utf8_lossy(&output.stderr);
    let context = format!("{}\n{errors}", image.display());
    assert_eq!(String::from_utf8_lossy(&output.stdout), *printed, "{context}");
    assert_eq!(output.status.code(), Some(if fault.is_some() { 3 } else { 0 }), "{context}");
    if let Some((_, message)) = fault.as_ref().and_then(|fault| fault.split_once(": ")) {
        assert!(errors.contains(message), "{context}");
    }
}

#[test]
fn they_run_on_the_interpreter() {
    recordings().iter().for_each(|it| check_command(it, &[]));
}

#[test]
fn they_run_as_machine_code() {
    recordings().iter().for_each(|it| check_command(it, &["--native"]));
}

#[test]
fn they_run_on_a_board() {
    // No emulated board has every module that this image imports.
    for recording in recordings().iter().filter(|it| !it.image.ends_with("imports.pbc")) {
        check_command(recording, &["--qemu", "mps2-an386"]);
    }
}

#[test]
fn together_they_reach_every_opcode_service_and_fault() {
    let mut unused_opcodes = [true; OPCODES];
    let mut unused_services = [true; SERVICES];
    let mut all_text = String::new();
    for Recording { image, printed, fault } in recordings() {
        let script = Script::read(&image, Target::stock(None)).unwrap();
        let code = script.parsed().unwrap().body.code;
        let mut trace = |offset: u32| {
            let opcode = usize::from(code[offset as usize]);
            unused_opcodes[opcode] = false;
            if matches!(ROWS[opcode], [Step::Serve]) {
                unused_services[usize::from(code[offset as usize + 1])] = false;
            }
        };
        let mut engine = |vm: &mut Vm<'_, Simulator>, simulator: &mut Simulator, fuel| {
            vm.run_traced(simulator, fuel, &mut trace)
        };
        let (request, options, mut out) = (Request::default(), Default::default(), Vec::new());
        let ending = match simulation::run(&script, &request, &options, Some(&mut engine), &mut out)
        {
            Ok(Outcome::Faulted(fault)) => Some(format!("{:?}: {}", fault.kind, fault.message)),
            outcome => outcome.map(|_| None).unwrap(),
        };
        let out = String::from_utf8(out).unwrap();
        assert_eq!((&out, &ending), (&printed, &fault), "{}", image.display());
        all_text.extend([Some(out), ending].into_iter().flatten());
    }

    let numbers = |unused: &[bool]| Vec::from_iter((0..unused.len()).filter(|&it| unused[it]));
    assert_eq!(numbers(&unused_opcodes), [0; 0], "these opcodes never ran");
    assert_eq!(numbers(&unused_services), [0; 0], "these services never ran");
    for (number, kind) in FaultKind::ALL[..FAULT_KINDS].iter().enumerate() {
        let (caught, uncaught) = (format!("{number} {kind}\n"), format!("{kind:?}: {kind}"));
        assert!(all_text.contains(&caught) || all_text.contains(&uncaught), "{kind:?} never arose");
    }
}
