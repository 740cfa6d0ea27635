//! Every `puce` block in the README and the manual is a whole script that does what its comments
//! say. One that has no `// out:` line may print anything, and its `test` blocks must pass.
//! The tutorial has a test of its own, which also types its commands.

use std::io::{Write, sink};
use std::process::Command;
use std::time::Duration;

use puce_base::run::Request;
use puce_compiler::Level;
use puce_runner::simulation;
use puce_script::Target;

use crate::case::{Case, Failures};

/// How much virtual time an example gets.
const LIMIT: Duration = Duration::from_secs(10);

/// Each example, named after its page and line.
fn examples() -> Vec<Case> {
    let entries = [".", "docs"].into_iter().flat_map(|folder| std::fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    let pages = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut examples = Vec::new();
    for page in pages.filter(|page| !page.ends_with("tutorial.md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut lines = text.lines().zip(1..);
        while let Some((_, number)) = lines.find(|(line, _)| line.trim() == "```puce") {
            let code = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
            examples.push(Case {
                path: format!("{}-line-{number}.puce", page.display()).into(),
                text: code.flat_map(|(line, _)| [line, "\n"]).collect(),
            });
        }
    }
    assert!(!examples.is_empty());
    examples
}

#[test]
fn examples_run() {
    let mut failures = Failures::default();
    let request = Request { limit: Some(LIMIT), ..Request::default() };
    for case in examples() {
        let compiled = case.compile(Target::stock(None), Level::Speed);
        let run = |script: &_, out: &mut Vec<u8>| {
            let is_stated = case.comments("out").next().is_some();
            let out: &mut dyn Write = if is_stated { out } else { &mut sink() };
            simulation::run(script, &request, &simulation::Options::default(), None, out)
        };
        failures.note("example".into(), case.check(&compiled, run));
    }
    failures.assert_none();
}

#[test]
fn tests_in_examples_pass() {
    let folder = tempfile::tempdir().unwrap();
    for case in examples().iter().filter(|case| case.text.contains("test \"")) {
        std::fs::write(folder.path().join(case.path.file_name().unwrap()), &case.text).unwrap();
    }
    let ran =
        Command::new(env!("CARGO_BIN_EXE_puce")).arg("test").arg(folder.path()).output().unwrap();
    let report = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && report.contains("... ok"), "{report}");
}
