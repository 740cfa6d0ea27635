//! How the command's costs grow: with tests, with the REPL's entries, and up to the limits.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use puce_base::{Error, Result};
use puce_compiler::check::MAX_ALL_CONSTANT_BYTES;
use puce_compiler::format::format;
use puce_compiler::syntax::{MAX_SOURCE_BYTES, MAX_TOKENS};
use puce_compiler::{Level, check, compile, no_imports};
use puce_runner::repl;
use puce_runner::testing::{Runner, Suite, Verdict};
use puce_script::{MessageFormat, Source, Target};

use super::compile::{measure, optimised};
use crate::Options;
use crate::table::Table;

/// Does so many of what the text shows, and says whether the results were right.
type Job = fn(&str, usize) -> Result<bool>;

const COUNTS: [usize; 2] = [2_000, 20_000];

/// Each kind of test. `#` stands for its number.
const TESTS: [(&str, &str); 4] = [
    ("tests", "test \"t#\" { assert(twice(#) == 2 * #) }\n"),
    ("tests, each with a global", "var g# = twice(#)\ntest \"t#\" { g# += 1; assert(g# > #) }\n"),
    ("tests, each with a task", "test \"t#\" { spawn nap(); sleep(1s) }\n"),
    ("tests that need a firmware", "test \"t#\" { motor(#) }\n"),
];

const DECLARATIONS: &str =
    "extern fn motor(speed: int)\nfn twice(n: int) -> int { n * 2 }\ntask nap() { sleep(1ms) }\n";

/// Each kind of entry, after `x0 = 0`. `#` stands for its number, and `@` for the one before.
const ENTRIES: [(&str, &str); 2] = [
    ("REPL entries, each a variable", "x# = x@ + 1"),
    ("REPL entries, each a function", "fn f#() -> int { x@ + 1 }; x# = f#()"),
];

/// Each kind of source, as its start, a piece that is repeated with its tokens, and its end.
const SOURCES: [(&str, &str, &str, usize, &str); 3] = [
    ("assignments", "var x = 0\npub fn f(y: int) {\n", "x = x / y + 1\n", 7, "}"),
    ("short statements", "fn g() {}\n", "g()\n", 3, ""),
    ("an error on each line", "", "print(y)\n", 4, ""),
];

pub fn report(_: &Options) -> Result<String> {
    optimised("growth", || Ok(format!("{}\n{}", times()?, memory()?)))
}

fn times() -> Result<Table> {
    let mut table = Table::new(["job", "2,000, ms", "20,000, ms", "growth"]);
    let tests = TESTS.map(|(name, text)| (name, text, run_tests as Job));
    let entries = ENTRIES.map(|(name, text)| (name, text, run_entries as Job));
    for (name, text, run) in tests.into_iter().chain(entries) {
        let time = |count| Ok::<_, Error>(measure(3, || run(text, count).unwrap_or(false))?.0);
        let [few, many] = [time(COUNTS[0])?, time(COUNTS[1])?].map(|it| it.as_secs_f64() * 1e3);
        let growth = format!("{:.1}×", many / few);
        table.row([name.to_owned(), format!("{few:.0}"), format!("{many:.0}"), growth]);
    }
    Ok(table)
}

fn numbered(text: &str, number: usize) -> String {
    text.replace('#', &number.to_string()).replace('@', &(number - 1).to_string())
}

/// Whether every test had the verdict that it should.
fn run_tests(test: &str, count: usize) -> Result<bool> {
    let text: String = (1..=count).map(|number| numbered(test, number)).collect();
    let (path, target) = (Path::new("tests.puce"), Target::stock(None));
    let source = Source::new(path, text + DECLARATIONS, target, Level::default());
    let (suite, mut right) = (Suite::check(source, MessageFormat::Human)?, 0);
    suite.run(&Vec::from_iter(0..count), Runner::default(), &mut |_, verdict| {
        right += usize::from(match test.contains("motor") {
            true => matches!(verdict, Verdict::NotRun(_)),
            false => matches!(verdict, Verdict::Passed),
        });
        Ok(())
    })?;
    Ok(right == count)
}

/// Whether the last variable has counted the entries.
fn run_entries(entry: &str, count: usize) -> Result<bool> {
    repl::open(&Target::stock(None), &AtomicBool::new(false), |repl| {
        let mut printed = Vec::new();
        repl.enter("x0 = 0", &mut printed)?;
        (1..=count).try_for_each(|number| repl.enter(&numbered(entry, number), &mut printed))?;
        repl.enter(&format!("x{count}"), &mut printed)?;
        Ok(printed == format!("{count}\n").as_bytes())
    })
}

fn memory() -> Result<Table> {
    let mut table = Table::new(["source at a limit", "fmt, MB", "check, MB", "build, MB"]);
    let repeated = SOURCES.map(|(name, start, piece, tokens, end)| {
        (name, [start, &piece.repeat((MAX_TOKENS - 20) / tokens), end].concat())
    });
    let table_of_a_mib = |number| format!("const T{number}: [u8; 1 << 20] = [1; 1 << 20]\n");
    let others = [
        ("constants", (0..MAX_ALL_CONSTANT_BYTES >> 20).map(table_of_a_mib).collect()),
        ("one text", format!("print(\"{}\")", "a".repeat(MAX_SOURCE_BYTES - 100))),
    ];
    let options = puce_compiler::Options::default();
    for (name, text) in repeated.into_iter().chain(others) {
        let is_sound = !name.contains("error");
        let jobs: [&dyn Fn() -> bool; 3] = [
            &|| format("a.puce", &text).is_ok(),
            &|| check("a.puce", &text, &options, &mut no_imports).program.is_some() == is_sound,
            &|| compile("a.puce", &text, &options, &mut no_imports).output.is_some() == is_sound,
        ];
        let megabytes = jobs.map(|job| Ok((measure(1, job)?.1 / 1_000_000).to_string()));
        table.row([Ok(name.to_owned())].into_iter().chain(megabytes).collect::<Result<Vec<_>>>()?);
    }
    Ok(table)
}
