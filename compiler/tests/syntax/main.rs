//! The lexer, the parsers and the formatter.

mod format;
mod grammar;
mod limits;
mod messages;

use puce_compiler::source::{FileId, Sources};

fn one_file(name: &str, text: &str) -> (Sources, FileId) {
    let mut sources = Sources::new();
    let file = sources.add(name, text);
    (sources, file)
}

/// The same cases on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
