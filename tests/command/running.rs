//! `puce run`, `check` and `inspect` on the desktop.

use std::io::Read;
use std::process::Stdio;

use crate::{Folder, Ran};

const ENTRIES: &str = r#"
enum Mode { Off, Heat = 4 }
var base = 40
print("set up")
pub fn add(n: int) -> int { base + n }
pub fn half(x: float) -> float { x / 2.0 }
pub fn later(d: duration, times: i64) -> duration { d * times }
pub fn flip(mode: Mode) -> Mode { if mode == Mode.Off { Mode.Heat } else { Mode.Off } }
pub fn name(short: bool) -> string { if short { "é" } else { "long" } }
pub fn greet() { print("hello") }
"#;

#[test]
fn a_call_follows_the_outermost_code_and_prints_its_result() {
    let folder = Folder::with_script(ENTRIES);
    let calls = [
        ("add -42", "-2"),
        ("half 1.5", "0.75"),
        ("later 250ms 6", "1.5s"),
        ("flip Off", "Heat"),
        ("name true", "é"),
        ("greet", "hello"),
    ];
    for (call, result) in calls {
        for place in ["", " --qemu microbit"] {
            let out = folder.puce(&format!("run a.puce --call {call}{place}")).succeeds();
            assert_eq!(out, format!("set up\n{result}\n"));
        }
    }
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::with_script(ENTRIES);
    folder.puce("run a.puce --call ad 1").says(2, &["no `pub fn ad`", "add(int)->int"]);
    folder.puce("run a.puce --call add").says(2, &["takes 1 argument, not 0"]);
    folder.puce("run a.puce --call add 1.5").says(2, &["`1.5` is not a value of type int"]);
    folder.puce("run a.puce --count").says(2, &["--count needs --qemu"]);
    folder.puce("run a.puce --qemu uno").says(2, &["no board is called `uno`", "microbit"]);
    folder.puce("run a.puce --for 5").says(2, &["with a unit"]);
    folder.puce("run").says(2, &["name a script"]);
}

#[test]
fn a_fault_shows_its_line_and_its_calls_everywhere() {
    let folder = Folder::with_script(
        "fn inner(n: int) -> int { 10 / n }\nfn outer(n: int) -> int { inner(n) + 1 }\n\
         for n in -1..1 { print(outer(n)) }\n",
    );
    for options in ["", " -O0", " --qemu mps2-an386", " --qemu riscv32-virt -Os"] {
        let ran = folder.puce(&format!("run a.puce{options}"));
        assert_eq!(ran.out, "-9\n");
        ran.says(
            3,
            &["division by zero", "{ 10 / n }", "in inner at a.puce:1:", "outer at a.puce:2:"],
        );
    }
}

#[test]
fn files_that_cannot_be_scripts_are_named() {
    let folder = Folder::empty();
    folder.write("latin.puce", b"x = 1\nprint(\"\xe9\")\n");
    folder.write("main.puce", "import latin\n");
    folder.puce("run latin.puce").says(1, &["latin.puce:2:8", "not UTF-8"]);
    folder.puce("check main.puce").says(1, &["latin.puce:2:8", "not UTF-8"]);
    folder.puce("run absent.puce").says(1, &["cannot read absent.puce"]);
    folder.puce("run .").says(1, &["cannot read ."]);
}

#[test]
fn a_script_must_fit_its_board() {
    let folder = Folder::with_script("var a: [int; 5000]\na.fill(1)\nprint(a[now() / 1s])\n");
    folder.puce("check a.puce --board mps2-an386").says(0, &[]);
    folder.puce("check a.puce --board microbit").says(1, &["bytes of RAM", "microbit"]);
    folder.puce("build a.puce").says(0, &[]);
    folder.puce("run a.pbc --board microbit").says(1, &["bytes of RAM", "microbit"]);
}

#[test]
fn messages_can_be_json() {
    let folder = Folder::with_script("print(x)\nprint(y)\n");
    folder.write("b.puce", "print(1)");
    for command in ["check a.puce", "run b.puce --scenario a.puce"] {
        let ran = folder.puce(&format!("{command} --message-format json"));
        let parse = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
        assert_eq!(ran.err.lines().map(parse).collect::<Vec<_>>().len(), 2);
        ran.says(1, &[]);
    }
}

#[test]
fn every_stage_can_be_inspected() {
    let folder = Folder::with_script("pub fn square(side: int) -> int { side * side }\n");
    for stage in ["tokens", "ast", "symbols", "ir", "bytecode"] {
        let text = folder.puce(&format!("inspect {stage} a.puce")).succeeds();
        assert!(text.contains("square"), "{stage}:\n{text}");
        let json = folder.puce(&format!("inspect {stage} a.puce --json")).succeeds();
        assert!(
            serde_json::from_str::<serde_json::Value>(&json)
                .unwrap()
                .to_string()
                .contains("square")
        );
    }
    folder.write("broken.puce", "let = ) 12");
    let ran = folder.puce("inspect tokens broken.puce");
    assert!(ran.out.contains("12"), "{ran:?}");
}

#[test]
fn the_profile_leads_with_the_costliest_line() {
    let folder = Folder::with_script(
        "fn light() -> int { 1 }\nfn heavy(n: int) -> int {\n    var sum = 0\n\
         for i in 0..n { sum += i % 7 }\n    sum\n}\nprint(light() + heavy(5000))\n",
    );
    let ran = folder.puce("run a.puce --profile");
    let first_after = |title| ran.err.lines().skip_while(|line| *line != title).nth(1).unwrap();
    assert!(first_after("functions").ends_with("heavy"), "{}", ran.err);
    assert!(first_after("lines").contains("a.puce:4"), "{}", ran.err);
    assert_eq!(ran.succeeds(), "14996\n");
}

#[test]
fn a_closed_pipe_ends_an_endless_script_quietly() {
    let folder = Folder::with_script("loop { print(\"again\") }");
    for arguments in ["run a.puce", "run a.puce --qemu microbit"] {
        let mut command = folder.command(arguments);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert!(!ran.err.contains("error"), "{ran:?}");
        ran.says(141, &[]);
    }
}

#[test]
fn a_closed_standard_error_changes_no_status() {
    let folder = Folder::with_script("fail(\"no\")");
    for (arguments, status) in [("new project", 0), ("run a.puce --profile", 3)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(folder.command(arguments).stderr(writer).status().unwrap().code(), Some(status));
    }
}

#[test]
fn a_closed_pipe_turns_no_failure_into_success() {
    let folder =
        Folder::with_script("test \"a\" {}\ntest \"b\" {fail(\"no\")}\nprint(1)\nfail(\"no\")");
    folder.write("b.puce", "print(x)\n");
    folder.write("c.puce", "test \"a\" {}\n");
    let statuses = [
        ("test a.puce", 3),
        ("test", 3),
        ("test c.puce", 0),
        ("fmt --check", 1),
        ("check b.puce", 1),
        ("build b.puce", 1),
        ("inspect symbols b.puce", 1),
        ("inspect ast c.puce", 0),
        ("run a.puce", 141),
    ];
    for (arguments, status) in statuses {
        let closed = || std::io::pipe().unwrap().1;
        let ended = folder.command(arguments).stdout(closed()).stderr(closed()).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_pub_fn_is_an_entry_point_or_refused() {
    for function in ["f(_id: u32, _data: [u8]) {}", "f(_name: string) {}", "f() -> P { P {} }"] {
        let module = format!("pub struct P {{}}\npub fn {function}\ntest \"t\" {{}}\n");
        let folder = Folder::with_script(&module);
        for command in ["build a.puce", "run a.puce --call f"] {
            folder.puce(command).says(1, &["`f` cannot be an entry point"]);
        }
        folder.write("user.puce", "import a\n_ = a.P {}");
        for command in ["check a.puce", "inspect bytecode a.puce", "run user.puce"] {
            let ran = folder.puce(command);
            assert_eq!((ran.status, &*ran.err), (Some(0), ""));
        }
        folder.puce("test a.puce").says(0, &[]);
        folder.write("a.puce", module + "print(1)");
        folder.puce("check a.puce").says(1, &["`f` cannot be an entry point", "remove `pub`"]);
    }
}
