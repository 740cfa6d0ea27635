//! Splitting a line, or naming a part of a formula, never silently changes a result: the script
//! prints what the formula means on paper, or it is refused.

mod model;

use fastrand::Rng;
use model::{Formula, Meaning, PRELUDE};
use puce_compiler::diagnostic::render_all;
use puce_compiler::{Compiled, Level, Options, compile, no_imports};
use puce_vm::print::Printed;
use puce_vm::{Host, Status, Vm};

const CASES: usize = 600;

struct Console(String);

impl Host for Console {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, item: Printed<'_>) {
        self.0 += &item.to_string();
    }
}

/// What the script prints, or why it is refused.
fn run(script: &str) -> Result<String, String> {
    let options = Options { level: Level::None, ..Options::default() };
    let Compiled { sources, diagnostics, output } =
        compile("main.puce", &format!("{PRELUDE}{script}"), &options, &mut no_imports);
    let output = output.ok_or_else(|| render_all(&diagnostics, &sources, false))?;
    let (mut ram, mut console) = (vec![0; output.ram as usize / 4], Console(String::new()));
    let status = Vm::load(&output.image, &mut ram, &[]).unwrap().run(&mut console, u32::MAX);
    assert_eq!(status, Status::Finished, "{script}");
    Ok(console.0.trim_end().to_owned())
}

/// Calls `test` on seeded formulas. It says whether its script compiled, as a fair share must.
fn for_formulas(
    make: impl Fn(&mut Rng) -> Formula,
    test: impl Fn(&Formula, Meaning, &mut Rng) -> bool,
) {
    let mut random = Rng::with_seed(1);
    let mut compiled = 0;
    for _ in 0..CASES {
        let mut formulas = std::iter::repeat_with(|| make(&mut random));
        let (meaning, formula) = formulas.find_map(|it| Some((it.meaning()?, it))).unwrap();
        compiled += usize::from(test(&formula, meaning, &mut random));
    }
    assert!(compiled > CASES / 4, "only {compiled} of {CASES} scripts compile");
}

#[track_caller]
fn is_right_or_refused(script: &str, right: impl ToString) -> bool {
    run(script).map(|printed| assert_eq!(printed, right.to_string(), "{script}")).is_ok()
}

/// A declaration of one part of `formula`, and the formula that uses it.
fn with_a_name(formula: &Formula, declaration: &str, random: &mut Rng) -> (String, String) {
    let part = random.choice(formula.parts()).unwrap();
    (format!("{declaration} = {}\n", part.source(None)), formula.source(Some(part)))
}

fn as_float(value: i128) -> String {
    format!("{:?}", value as f32)
}

#[test]
fn a_split_line_keeps_its_value() {
    const PLACES: [&str; 8] = [
        "fn f() -> int { # }\nprint(f())",
        "fn f() -> int { return # }\nprint(f())",
        "fn f() -> int { let x = #\nx }\nprint(f())",
        "fn f() -> int { var x = 0\nx += #\nreturn x }\nprint(f())",
        "print(if v1 == 1 { # } else { 0 })",
        "print(match v1 {\n1 => #\n_ => 0\n})",
        "print(try { # } catch { 0 })",
        "let x = #\nprint(x)",
    ];
    let make = |random: &mut Rng| Formula::small(random, 2, false);
    for_formulas(make, |formula, meaning, random| {
        let mut source = formula.source(None);
        let gaps = |before| source.match_indices(before).map(|(at, _)| at).collect::<Vec<_>>();
        let gaps = gaps(if random.bool() { " -" } else { " " });
        if let Some(at) = random.choice(gaps) {
            source.insert_str(at, random.choice(["\n", " // note\n", " /*\n*/", ""]).unwrap());
        }
        is_right_or_refused(&random.choice(PLACES).unwrap().replace('#', &source), meaning.value)
    });
}

#[test]
fn a_named_part_keeps_its_value() {
    for (declaration, is_constant) in [("const NAMED", true), ("let NAMED", false)] {
        let make = |random: &mut Rng| Formula::small(random, 3, is_constant);
        for_formulas(make, |formula, meaning, random| {
            let (name, source) = with_a_name(formula, declaration, random);
            is_right_or_refused(&format!("{name}print({source})"), meaning.value)
        });
    }
}

#[test]
fn a_lost_fraction_never_becomes_a_float() {
    const USES: [&str; 5] = [
        "let x: float = #\nprint(x + 0.0)",
        "print(0.0 + (#))",
        "var x = 0.0\nx += #\nprint(x)",
        "print(max(#, -1e9))",
        "let x = [0.0, #]\nprint(x[1] + 0.0)",
    ];
    let make = |random: &mut Rng| Formula::small(random, 2, true);
    for_formulas(make, |formula, meaning, random| {
        let declaration = random.choice(["const NAMED", "const NAMED: int"]).unwrap();
        let (name, source) = with_a_name(formula, declaration, random);
        let script = name.clone() + &random.choice(USES).unwrap().replace('#', &source);
        let compiles = is_right_or_refused(&script, as_float(meaning.value));
        assert!(!(compiles && meaning.is_cut), "{script}");
        let on_purpose = format!("{name}print(({source}) as float)");
        is_right_or_refused(&on_purpose, as_float(meaning.value));
        compiles
    });
}

#[test]
fn a_shifted_constant_has_its_exact_value() {
    let make = |random: &mut Rng| Formula::shifted(random, 2);
    for_formulas(make, |formula, Meaning { value, .. }, random| {
        let (name, source) = with_a_name(formula, "const NAMED", random);
        let types = [("int", i32::try_from(value).is_ok()), ("u32", u32::try_from(value).is_ok())];
        let (ty, fits) = random.choice(types).unwrap();
        let stored = format!("{name}let x: {ty} = {source}\nprint(x)");
        assert_eq!(is_right_or_refused(&stored, value), fits, "{stored}");

        let cast = format!("{name}print(({source}) as i64, ({source}) as float)");
        assert_eq!(run(&cast), Ok(format!("{value} {}", as_float(value))), "{cast}");

        // A variable has a type, so it is given one in which no shift drops a bit.
        let (name, source) = with_a_name(formula, "let NAMED: i64", random);
        is_right_or_refused(&format!("{name}let x: i64 = {source}\nprint(x)"), value);
        fits
    });
}

#[test]
fn a_flipped_mask_has_the_value_of_its_bits() {
    for (mask, count) in [(1_u32, 31), (3, 30), (0xF, 28), (0xFF, 24), (0x8001, 16)] {
        let (source, bits) = (format!("~({mask} << {count})"), !(mask << count));
        let right = format!("{bits} {} {} {}", bits >> 4, bits / 3, as_float(bits.into()));
        for value in [&source, "NAMED"] {
            let uses = "print(#, # >> 4, # / 3, # as float)".replace('#', value);
            assert_eq!(run(&format!("const NAMED = {source}\n{uses}")).as_ref(), Ok(&right));
        }
    }
}
