//! How the compiler's time and memory grow with the size of a script.

use std::fmt::Write;
use std::process::Command;
use std::time::Duration;

use cpu_time::ThreadTime;
use peak_alloc::PeakAlloc;
use puce_base::{Error, tools};
use puce_compiler::{check, compile, no_imports};

use crate::table::Table;
use crate::{INSTALL, Options, ROOT, cargo};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
const RUNS: usize = 3;

/// Ten lines of ordinary work on `total` and `samples`, which differ with `n`.
fn statements(n: usize) -> String {
    let (a, b, c) = (n % 13 + 2, n % 251, n % 16);
    format!(
        "    let sample{n} = samples[{c}] * {a} + total
    if sample{n} > {b} {{
        total += sample{n} % {a}
    }} else {{
        samples[{c}] = sample{n} & 255
    }}
    for i in 0..{a} {{
        total = (total + samples[i] * {b}) & 0xFFFF
    }}
    total ^= {n}
"
    )
}

fn one_function(lines: usize) -> String {
    let body: String = (0..lines / 10).map(statements).collect();
    format!(
        "var samples: [int; 16]\npub fn run(start: int) -> int {{\n    var total = start\n{body}    total\n}}\n"
    )
}

/// Functions of 25 lines, with the line that calls each.
pub fn many_functions(lines: usize) -> String {
    let (mut text, mut calls) = ("var samples: [int; 16]\n".to_owned(), String::new());
    for n in 0..lines / 25 {
        let body = statements(2 * n) + &statements(2 * n + 1);
        let _ = write!(
            text,
            "fn step{n}(start: int) -> int {{\n    var total = start\n{body}    total\n}}\n"
        );
        let _ = writeln!(calls, "    total = step{n}(total)");
    }
    format!("{text}pub fn run(start: int) -> int {{\n    var total = start\n{calls}    total\n}}\n")
}

/// The least processor time of so many runs, and the most bytes of heap in use.
pub fn measure(runs: usize, work: impl Fn() -> bool) -> puce_base::Result<(Duration, usize)> {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let mut least = Duration::MAX;
    for _ in 0..runs {
        let start = ThreadTime::now();
        if !work() {
            return Err(Error::refused("a generated script gives a wrong result"));
        }
        least = least.min(start.elapsed());
    }
    Ok((least, HEAP.peak_usage() - before))
}

/// A report that times this very program: an unoptimised build has an optimised one make it.
pub fn optimised(
    name: &str,
    report: fn() -> puce_base::Result<String>,
) -> puce_base::Result<String> {
    if !cfg!(debug_assertions) {
        return report();
    }
    let program = cargo(ROOT, "puce-bench", None, "release", &[])?.join("puce-bench");
    let output = tools::run(Command::new(program).arg(name), INSTALL)?;
    Ok(format!("{}\n", output.trim_start_matches(&format!("## {name}")).trim()))
}

pub fn report(_: &Options) -> puce_base::Result<String> {
    optimised("compile", table)
}

fn table() -> puce_base::Result<String> {
    let options = puce_compiler::Options::default();
    let mut table =
        Table::new(["script", "lines", "check, ms", "compile, ms", "growth", "heap, MB", "growth"]);
    for (name, generate) in
        [("many functions", many_functions as fn(usize) -> String), ("one function", one_function)]
    {
        let mut before: Option<(f64, f64)> = None;
        for lines in SIZES {
            let text = generate(lines);
            let (checking, _) = measure(RUNS, || {
                check("large.puce", &text, &options, &mut no_imports).program.is_some()
            })?;
            let (time, bytes) = measure(RUNS, || {
                compile("large.puce", &text, &options, &mut no_imports).output.is_some()
            })?;
            let (time, megabytes) = (time.as_secs_f64() * 1e3, bytes as f64 / 1e6);
            let growth =
                |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.1}×")).unwrap_or_default();
            table.row([
                name.to_owned(),
                lines.to_string(),
                format!("{:.1}", checking.as_secs_f64() * 1e3),
                format!("{time:.1}"),
                growth(before.map(|(earlier, _)| time / earlier)),
                format!("{megabytes:.1}"),
                growth(before.map(|(_, earlier)| megabytes / earlier)),
            ]);
            before = Some((time, megabytes));
        }
    }
    Ok(table.to_string())
}
