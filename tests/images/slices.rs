//! No slice outlasts its fuel by more than the VM states, whatever the script does.

use itertools::iproduct;
use puce_compiler::select::disassemble;
use puce_compiler::{Level, Options, compile, no_imports};
use puce_support::sketch::Sketch;
use puce_trials::{Board, MAX_CELLS, Trial};
use puce_vm::arith::Wide;
use puce_vm::fuel::{INSTRUCTIONS_PER_FUEL, OVERRUN};
use puce_vm::isa::Source::{Pop, Top};
use puce_vm::isa::Step::*;
use puce_vm::isa::{Reach, Step};
use puce_vm::{Firmware, Image, LoadError, Status, Vm};

use crate::boards::Emulated;
use crate::trial;

/// Each fuel, with enough slices of it to get well into any script.
const FUELS: [(u32, u32); 3] = [(1, 12_000), (37, 600), (1000, 40)];

/// Scripts that try to keep the processor. In `N×{text}` the text stands N times.
const HOSTILE: &[(&str, &str)] = &[
    ("an empty loop", "loop {}"),
    (
        "a long body",
        "var x = add(1, 2); var y = add(3, 4)\nloop { 900×{x = x ^ y; y = y ^ x >> 1\n}; _ = add(x, y) }",
    ),
    (
        "a long body with branches",
        "var x = add(1, 2)\nloop { 500×{if x & 1 == 1 { x = x ^ 77 } else { x = x >> 1 | 64 }\n} }",
    ),
    ("square roots", "var x = add(1, 2) as float\nloop { 150×{x = math.sqrt(x) + 1.5\n} }"),
    ("small floats", "var x = add(1, 0) as float * 1e-40\nloop { 150×{x = x / 0.37 * 0.37\n} }"),
    ("divisions", "let d = add(1, 0); var x = add(2147483646, 1)\nloop { 200×{x = x / d\n} }"),
    (
        "long products",
        "let one = add(1, 0); var x = add(2147483646, 1)\nloop { 300×{x = x * one\n} }",
    ),
    (
        "long divisions",
        "var a: i64 = 0x7123456789abcdef; var c: i64 = 0; let b: i64 = add(3, 0)\nloop { 100×{c = (a - c) / b\n} }",
    ),
    ("long sums", "var a: i64 = add(1, 2); let b: i64 = add(0, 0)\nloop { 300×{a = a + b\n} }"),
    ("deep recursion", "fn down(n: int) { if n > 0 { down(n - 1) } }\nloop { down(4000) }"),
    (
        "work on the way up",
        "var x = 1\nfn down(n: int) { if n > 0 { down(n - 1); 40×{x = x ^ x >> n % 8 | 256\n} } }\nloop { down(1000) }",
    ),
    (
        "work on the way down",
        "var x = 1\nfn down(n: int) { if n > 0 { 40×{x = x ^ x >> (n & 7) | 256\n} down(n - 1) } }\nloop { down(1000) }",
    ),
    (
        "pairs on the way up",
        "fn down(n: int) -> i64 { if n > 0 { down(n - 1) } else { 5 } }\nloop { _ = add(down(3000) as int, 1) }",
    ),
    (
        "a fault from deep down",
        "fn down(n: int) -> int { if n > 0 { down(n - 1) + 1 } else { 1 / n } }\nloop { 60×{try { _ = add(down(2000), 1) } catch _ {}\n} }",
    ),
    (
        "many arguments",
        "fn sum(100×{_#: int, }) -> int { nothing(); 0 }\nvar f = sum; let x = add(1, 2)\npub fn g() { f = sum }\nloop { _ = f(100×{x + #, }) }",
    ),
    ("a large match", "var x = 0\nloop { x = match x { 250×{# => add(#, 1), } _ => 0 } }"),
    ("firmware calls", "loop { 600×{nothing()\n} }"),
    (
        "firmware calls with slices",
        "var a: [u8; 8]; var b: [u8; 8]\nloop { 200×{transfer(a, b)\n} }",
    ),
    ("calls that need not wait", "loop { 100×{pause(0s)\n} }"),
    ("the clock", "loop { 200×{_ = now()\n} }"),
    (
        "copies",
        "var a: [u8; 40001]; var b: [u8; 40001]\nloop { a[1..].copy_from(b[..40000]); b = a; transfer(a, b) }",
    ),
    ("fills", "var a: [u8; 80001]\nloop { a = [7; 80001]; transfer(a[..1], a[1..]) }"),
    (
        "comparisons",
        "var a: [u8; 40001]; var b: [u8; 40001]\nloop { transfer(a, b); if a != b { break } }",
    ),
    ("printing numbers", "loop { 100×{print(now(), 1.5)\n} }"),
    (
        "printing long text",
        "var s: string<9000>\nfor _ in 0..900 { s.append(\"0123456789\") }\nloop { print(s, \"{s:>9}\") }",
    ),
    (
        "formatting",
        "var s: string<200>; var to: [u8; 1]; let x = add(1, 0) as float\nloop { s = \"{x * 1e30} {x / 1e30:.30}\"; transfer(s, to) }",
    ),
    ("tasks that yield", "task t() { loop { yield } }\nfor _ in 0..63 { 4×{spawn[63] t()\n} }"),
    (
        "tasks that sleep",
        "task t(d: duration) { loop { sleep(d) } }\nfor n in 0..63 { 4×{spawn[63] t((64 - n) * 1us)\n} }",
    ),
    (
        "tasks that wait",
        "task t(d: duration) { loop { pause(d) } }\nfor n in 0..63 { 4×{spawn[63] t((64 - n) * 1us)\n} }",
    ),
    (
        "a few tasks that wait",
        "task t(d: duration) { loop { pause(d) } }\nfor n in 1..30 { spawn[30] t(n * 1us) }",
    ),
    ("tasks that end", "task t() {}\nloop { for _ in 0..63 { 4×{spawn[63] t()\n} }; sleep(1us) }"),
];

/// Writes out each `N×{text}`, with the count so far for each `#` in it.
fn expanded(script: &str) -> String {
    let Some((before, rest)) = script.split_once("×{") else { return script.into() };
    let prefix = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    });
    let (text, after) = rest.split_at(end.unwrap());
    let copies = 0..before[prefix.len()..].parse().unwrap();
    let copies: String = copies.map(|nth: u32| text.replace('#', &nth.to_string())).collect();
    format!("{prefix}{copies}{}", expanded(&after[1..]))
}

fn compiled(script: &str, level: Level) -> Vec<u8> {
    let options = Options { level, interface: Board::INTERFACE.into(), ..Options::default() };
    let compiled = compile("hostile.puce", &expanded(script), &options, &mut no_imports);
    compiled.output.unwrap_or_else(|| panic!("{script}\n{:#?}", compiled.diagnostics)).image
}

fn overrun(image: &[u8]) -> u32 {
    Image::parse(image).unwrap().body.overrun()
}

/// Runs an endless image on every board, and describes each slice that is over its bound.
fn overlong(boards: &mut [Emulated], name: &str, image: &[u8]) -> Vec<String> {
    let mut found = Vec::new();
    for (board, (fuel, slices)) in iproduct!(0..boards.len(), FUELS) {
        let board = &mut boards[board];
        let verdict = board.run(&Trial { cells: MAX_CELLS, fuel, slices, ..trial(image) });
        assert_eq!(verdict.slices, slices, "{name} on {}: {verdict:?}", board.name);
        let bound = u64::from(INSTRUCTIONS_PER_FUEL * fuel + overrun(image));
        let line = format!("{name}, {}, fuel {fuel}: {} of {bound}", board.name, verdict.longest);
        println!("{line}");
        found.extend((verdict.longest > bound).then_some(line));
    }
    found
}

#[test]
fn a_compiled_script_keeps_to_its_fuel() {
    let (mut boards, mut found) = (Emulated::all(), Vec::new());
    for ((name, script), level) in iproduct!(HOSTILE, [Level::None, Level::Speed]) {
        let image = compiled(script, level);
        assert_eq!(overrun(&image), OVERRUN, "{name}");
        found.extend(overlong(&mut boards, &format!("{name} ({level:?})"), &image));
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

/// An endless loop over so many copies of these steps, with nothing that settles between them.
fn straight(steps: &[Step], copies: usize) -> Vec<u8> {
    let mut image = Sketch::new(1);
    image.step(Push(Top), 0);
    steps.iter().cycle().take(copies * steps.len()).for_each(|&step| _ = image.step(step, 0));
    let back = image.step(Load(Pop), 0).here() + 4;
    image.step(Jump(Reach::Far), back.wrapping_neg()).bytes()
}

#[test]
fn a_crafted_image_keeps_to_the_bound_that_is_stated_for_it() {
    let (mut boards, mut found) = (Emulated::all(), Vec::new());
    let sums = [Push(Top), Push(Top), Long(Wide::Add)];
    for (name, steps) in [("swaps", &[Swap][..]), ("long sums", &sums)] {
        found.extend(overlong(&mut boards, name, &straight(steps, 3000)));
    }

    // Each jump back pays for code that the way forward then passes, up to a call at the far end.
    let mut ladder = Sketch::new(1);
    let rung = |ladder: &mut Sketch, back| {
        ladder.step(Jump(Reach::Ahead), 2).step(Jump(Reach::Back), back);
        (0..100).for_each(|_| _ = ladder.step(Push(Top), 0).step(Load(Pop), 0));
    };
    rung(&mut ladder, 4);
    (0..30).for_each(|_| rung(&mut ladder, 206));
    ladder.step(Call(puce_vm::isa::Source::U8), 1).step(Jump(Reach::Back), 206);
    found.extend(overlong(
        &mut boards,
        "a ladder",
        &ladder.function(1, 0, 0).step(Return, 0).bytes(),
    ));
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn a_firmware_can_refuse_an_image_over_its_limit() {
    let load = |image: &[u8], limit| {
        let ram = &mut vec![0; 4096];
        Vm::load_bounded(image, ram, Board::FUNCTIONS, limit).map(|_| ())
    };
    let (short, long) = (straight(&[Swap], 377), straight(&[Swap], 1000));
    assert_eq!(load(&short, OVERRUN), Ok(()));
    assert_eq!(load(&long, OVERRUN), Err(LoadError::Overrun(25_575)));
    assert_eq!(load(&long, 25_575), Ok(()));
    let listing = disassemble(&Image::parse(&long).unwrap(), None).to_string();
    assert!(listing.contains("a slice can outlast its fuel by 25575 instructions"), "{listing}");
}

#[test]
fn a_short_jump_past_a_call_does_not_hide_a_long_stretch() {
    let mut image = Sketch::new(1);
    for _ in 0..100 {
        image.step(Jump(Reach::Ahead), 2).step(Call(puce_vm::isa::Source::U8), 0);
    }
    assert_eq!(overrun(&image.step(Return, 0).bytes()), OVERRUN + (401 - 384) * 25);
}

#[test]
fn a_few_waiting_tasks_come_to_rest_on_the_least_fuel() {
    let image = compiled("task t() { pause(1h) }\n5×{spawn t()\n}", Level::Speed);
    let rests =
        (1..200).map(|slices| crate::on_the_desktop(&Trial { fuel: 1, slices, ..trial(&image) }));
    let first = rests.map(|verdict| verdict.status).find(|status| *status != Ok(Status::OutOfFuel));
    assert_eq!(first, Some(Ok(Status::Waiting { until: Some(3_600_000_000) })));
}
