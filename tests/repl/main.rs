//! `puce repl`, through a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use puce_support::command::puce;

fn start() -> Child {
    puce()
        .arg("repl")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// What a whole session writes on standard output and on standard error.
fn session(input: impl AsRef<[u8]>) -> (String, String) {
    let mut repl = start();
    repl.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = repl.wait_with_output().unwrap();
    assert!(output.status.success());
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[track_caller]
fn prints(input: &str, expected: &str) {
    assert_eq!(session(input), (expected.to_owned(), String::new()));
}

#[test]
fn a_bare_expression_prints_its_value() {
    prints(
        "6 * 7\nx = 1.5\nx\n\"x is {x}\"\n[1, 2]\nif x > 1 { 1s } else { 2s }",
        "42\n1.5\nx is 1.5\n[1, 2]\n1s\n",
    );
}

#[test]
fn earlier_lines_never_run_again() {
    prints(
        "fn next() -> int { print(\"called\"); 1 }\nvar n = next()\nn += 1\nn\nn\n",
        "called\n2\n2\n",
    );
}

#[test]
fn text_and_functions_in_variables_persist() {
    let input = "struct Command { name: string, run: fn(float) -> float }\n\
                 var all: list<Command, 4>\nall.push(Command { name: \"floor\", run: math.floor })\n\
                 fn half(x: float) -> float { x / 2 }\nall.push(Command { name: \"half\", run: half })\n\
                 for command in all { print(command.name, command.run(2.5)) }\n";
    prints(input, "floor 2.0\nhalf 1.25\n");
}

#[test]
fn a_later_declaration_shadows_an_earlier_one() {
    prints("let a = 1\nfn f() -> int { a }\nlet a = \"two\"\nprint(a, f())\n", "two 1\n");
}

#[test]
fn a_later_method_shadows_an_earlier_one() {
    let input = "struct P { x: int }\nvar p = P { x: 1 }\nimpl P { fn get(self) -> int { self.x } }\n\
                 fn old() -> int { p.get() }\nimpl P { fn get(self) -> int { -self.x } }\n\
                 print(old(), p.get())\n";
    prints(input, "1 -1\n");
}

#[test]
fn a_bare_integer_is_as_wide_as_it_needs() {
    prints("0xFFFFFFFF\n1 << 40\n~0\n", "4294967295\n1099511627776\n-1\n");
}

#[test]
fn computed_constants_keep_their_values() {
    let input = "fn twice(n: int) -> int { n * 2 }\nconst A = twice(1)\nprint([7; twice(2)])\n\
                 const WRONG = twice(3); nothing\nconst B = twice(A + 8)\nprint(A, B)\n";
    assert_eq!(session(input).0, "[7, 7, 7, 7]\n2 20\n");
}

#[test]
fn a_mistake_in_a_function_does_not_let_its_other_lines_run() {
    let (out, err) = session("fn f() {\n    print('ab')\n    print(1)\n}\n2\n");
    assert_eq!((out.as_str(), err.matches("error:").count()), ("2\n", 1), "{err}");
}

#[test]
fn an_entry_may_have_several_lines() {
    prints(
        "fn f(n: int) -> int {\r\n  n +\r\n  1\r\n}\r\nif f(1) == 1 {\n  print(1)\n}\nelse {\n  print(2)\n}\n",
        "2\n",
    );
}

#[test]
fn a_brace_an_else_or_a_catch_may_start_a_line() {
    prints("x = 5\nif x > 9\n{\n    print(\"big\")\n}\n", "");
    let input = "fn f(n: int) -> int\n{\n  6 / n\n}\nstruct P\n{ x: int }\ntask t()\n{ print(0) }\n\
                 for i in 0..3\n// each\n{\n  print(i)\n}\nwhile false\n{ print(9) }\n\
                 if f(1) == 1 { print(9) }\n\n// or\nelse if false { print(9) }\nelse\n{ print(3) }\n\
                 let y = if false { 9 }\nelse { 4 }\ny\n\
                 try\n{ f(0) }\ncatch _e\n{ 5 }\nmatch y\n{ 4 => 6, _ => 9 }\n\
                 every 1s\n{ print(7); break }\ntest = 8\n{ print(test) }\nif true { print(9) }\n10\n";
    prints(input, "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n");
}

#[test]
fn a_mistake_in_a_header_does_not_let_its_block_run() {
    let (out, _) = session("if 1 > > 2\n{\n  print(1)\n}\nelse\n{\n  print(2)\n}\nif true\n3\n");
    assert_eq!(out, "3\n");
}

#[test]
fn an_if_runs_when_its_writer_waits_for_it() {
    let mut repl = start();
    writeln!(repl.stdin.as_ref().unwrap(), "if true {{ print(1) }}").unwrap();
    let mut lines = BufReader::new(repl.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "1");
    assert!(repl.wait().unwrap().success());
}

#[test]
fn a_refused_entry_leaves_no_trace() {
    let input = "struct P { x: int }\nimpl P { fn get(self) -> int { 1 } }\n\
                 impl P { fn get(self) -> int { 2 } fn more(self) {} }; var v = math.sin(nothing)\n\
                 var p: P\nprint(p.get(), \"{math.sin(0.0)}\" == \"0.0\")\np.more()\nv\n";
    let (out, err) = session(input);
    assert_eq!((out.as_str(), err.matches("error:").count()), ("1 true\n", 3), "{err}");
}

#[test]
fn an_error_or_a_fault_loses_nothing() {
    let (out, err) = session(b"var n = 1\nn = m\n\xFF\nn += 1; var a = n; var b = 1 / (n - 2)\nprint(n, a)\nb\nvar b = 7\nb\n");
    assert_eq!(out, "2 2\n7\n");
    let causes = ["unknown name `m`", "UTF-8", "division by zero", "unknown name `b`"];
    assert!(causes.iter().all(|cause| err.contains(cause)), "{err}");
    assert_eq!(err.matches("error:").count(), causes.len(), "{err}");
}

#[test]
fn the_chip_and_its_clock_last_the_session() {
    let (out, _) = session(
        "gpio.input(2, Pull.None)\nsim.set_pin(2, true)\nsleep(1h)\nprint(gpio.read(2), now() / 1min)\n",
    );
    assert_eq!(out, "true 60\n");
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_loop_and_keeps_its_work() {
    let mut repl = start();
    let (mut input, mut output) =
        (repl.stdin.take().unwrap(), BufReader::new(repl.stdout.take().unwrap()).lines());
    writeln!(input, "var n: i64\nloop {{ n += 1; if n == 1 {{ print(\"running\") }} }}").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "running");
    assert!(
        Command::new("sh")
            .args(["-c", "kill -INT $0", &repl.id().to_string()])
            .status()
            .unwrap()
            .success()
    );
    writeln!(input, "n > 0").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), "true");
    drop(input);
    assert!(repl.wait().unwrap().success());
}
