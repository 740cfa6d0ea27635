//! Each limit from both sides: what is at it runs, and what is past it is refused by name.

use puce_compiler::check::*;
use puce_compiler::syntax::{MAX_SOURCE_BYTES, MAX_TOKENS};
use puce_compiler::{Level, MAX_CONSTANT_FUEL, Options};

use crate::{options, run};

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[track_caller]
fn prints(text: &str, expected: impl ToString) {
    for level in [Level::None, Level::Speed] {
        assert_eq!(run(text, &Options { level, ..options() }), Ok(expected.to_string() + "\n"));
    }
}

/// Checks that `script(limit)` compiles and runs, and gives the message for `script(limit + 1)`.
#[track_caller]
fn first_refusal(limit: usize, script: impl Fn(usize) -> String) -> String {
    run(&script(limit), &options()).unwrap();
    let refusal = run(&script(limit + 1), &options()).unwrap_err();
    assert_eq!(refusal.matches("error:").count(), 1, "{refusal}");
    refusal
}

#[test]
fn a_function_with_a_thousand_locals() {
    let locals = lines(1000, |n| format!("var v{n} = seed + {n}"));
    let sum = lines(1000, |n| format!("total += v{n}"));
    prints(
        &format!(
            "fn f(seed: int) -> int {{\n{locals}var total = 0\n{sum}total }}\nprint(f(1) + f(0))"
        ),
        1_000_000,
    );
}

#[test]
fn a_loop_body_of_two_thousand_statements() {
    let body = lines(2000, |n| format!("total += i + {n}"));
    prints(&format!("var total = 0\nfor i in 0..2 {{\n{body}}}\nprint(total)"), 4_000_000);
}

#[test]
fn a_sum_of_a_thousand_terms() {
    prints(&format!("var x = 3\nprint({})", vec!["x"; 1000].join(" + ")), 3000);
    prints(&format!("print({})", vec!["3"; 1000].join(" + ")), 3000);
}

#[test]
fn a_table_of_4096_entries() {
    let sum = "var total = 0\nfor entry in TABLE { total += entry }\nprint(total)";
    prints(
        &format!("const TABLE: [u16; 4096] = [{}]\n{sum}", lines(4096, |n| format!("{n},"))),
        4095 * 2048,
    );
    let computed =
        "fn table() -> [u16; 4096] { var all: [u16; 4096]; for i in 0..4096 { all[i] = i }; all }";
    prints(&format!("{computed}\nconst TABLE = table()\n{sum}"), 4095 * 2048);
}

#[test]
fn long_chains_that_do_not_nest() {
    let calls = lines(3000, |n| format!("fn f{n}() -> int {{ f{}() + 1 }}", n + 1));
    prints(&format!("{calls}fn f3000() -> int {{ 0 }}\nprint(f0())"), 3000);
    let branches = lines(3000, |n| format!("else if x == {n} {{ {n} }}"));
    prints(&format!("var x = 2999\nprint({{ if x < 0 {{ -1 }}\n{branches}else {{ -2 }} }})"), 2999);
    let constants = lines(3000, |n| format!("const C{} = C{n} + 1", n + 1));
    prints(&format!("const C0 = 0\n{constants}print(C3000)"), 3000);
}

#[test]
fn refusals_name_their_limits() {
    let nested = |depth: usize| format!("var _a: {}int{}", "[".repeat(depth), "; 1]".repeat(depth));
    let forward = |length: usize| {
        lines(length - 1, |n| format!("const C{n} = C{}", n + 1))
            + &format!("const C{} = 1", length - 1)
    };
    // Each of the 255 outer fields counts as 257.
    let fields = |count: usize| {
        let (inner, outer) =
            (lines(256, |n| format!("f{n}: u8,")), lines(255, |n| format!("f{n}: Inner,")));
        let extra = lines(count - 255 * 257, |n| format!("extra{n}: u8,"));
        format!("struct Outer {{\n{outer}{extra}}}\nstruct Inner {{\n{inner}}}")
    };
    let refusals = [
        first_refusal(MAX_TYPE_NESTING as usize, nested),
        first_refusal(MAX_TYPE_BYTES as usize / 4, |length| {
            format!("fn f(_a: [int; {length}]) {{}}")
        }),
        first_refusal(MAX_CONSTANT_BYTES as usize, |length| {
            format!("const T: [u8; {length}] = [0; {length}]")
        }),
        first_refusal(MAX_SPAWN_STACKS as usize, |stacks| {
            format!("task t() {{}}\nspawn[{stacks}] t()")
        }),
        first_refusal(MAX_FIELDS as usize, fields),
        first_refusal(MAX_DEPENDENCY_CHAIN, forward),
        first_refusal(MAX_DEPENDENCY_CHAIN, |files| format!("import chain{files}")),
    ];
    insta::assert_snapshot!(refusals.concat());
}

#[test]
fn a_constant_may_take_ten_million_rounds_but_not_more_than_its_fuel() {
    let script =
        |rounds| format!("const N = {{ var n = 0; while n < {rounds} {{ n += 1 }}; n }}\nprint(N)");
    assert_eq!(run(&script(10_000_000), &options()), Ok("10000000\n".into()));
    let refusal = run(&script(MAX_CONSTANT_FUEL), &options()).unwrap_err();
    assert!(refusal.contains(&format!("the limit is {MAX_CONSTANT_FUEL}")));
}

#[test]
fn the_boards_ram_is_a_limit() {
    let script = "var samples: [int; 500]\nfor i in 0..500 { samples[i] = 500 - i }\nsamples.sort()\nprint(samples[7])";
    let needed =
        puce_compiler::compile("a", script, &options(), &mut crate::load).output.unwrap().ram;
    let within = |limit| run(script, &Options { ram_limit: Some(limit), ..options() });
    assert_eq!(within(needed), Ok("8\n".to_owned()));
    insta::assert_snapshot!(
        within(needed - 1)
            .unwrap_err()
            .replace(&needed.to_string(), "N")
            .replace(&(needed - 1).to_string(), "N-1")
    );
}

#[test]
fn the_limits_of_size_count_all_files_together() {
    let refusal = |main: &str, each: String| {
        let mut load = |_: &str| Ok(each.clone());
        let checked = puce_compiler::check("main.puce", main, &options(), &mut load);
        Vec::from_iter(
            checked.diagnostics.into_iter().filter(|it| it.is_error()).map(|it| it.title),
        )
    };
    let (one, three) = ("import a", "import a\nimport b\nimport c\nb.f()");
    let table = |n| format!("const T{n}: [int; 1 << 18] = [0; 1 << 18]");
    let files = [
        (format!("//{}", " ".repeat(MAX_SOURCE_BYTES / 2)), "16 MiB of source"),
        ("/**/".repeat(MAX_TOKENS / 2), "2000000 tokens"),
        (lines(MAX_ALL_CONSTANT_BYTES >> 20, table) + "pub fn f() {}", "16 MiB of constants"),
    ];
    for (file, limit) in files {
        assert_eq!(refusal(one, file.clone()), [""; 0]);
        assert_eq!(refusal(three, file), [format!("the script is past the limit of {limit}")]);
    }
    let defaults = format!("struct P {{\n{}}}\n", lines(1000, |n| format!("f{n}: u8 = 0,")));
    let literals = defaults + &"_ = P {}\n".repeat(MAX_TOKENS / 1000);
    assert_eq!(
        refusal(&literals, String::new()),
        ["the script is past the limit of 2000000 tokens"]
    );
}
