//! Runs the tests of a script or a folder, and reports them as `cargo test` does.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::styling::{AnsiColor, Style};
use itertools::Itertools;
use puce_base::{Error, Result, coloured_output, files, note};
use puce_boards::Board;

use crate::testing::{Runner, Suite, Verdict, may_have_tests};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const SKIPPED: Style = AnsiColor::Yellow.on_default();

/// Which tests run, and where.
pub struct Batch {
    /// The script or the folder, and how to compile it.
    pub script: puce_script::Options,
    /// Only the tests whose names contain this.
    pub filter: Option<String>,
    /// Whether all run under QEMU: on this board, or else on each script's own.
    pub qemu: Option<Option<&'static Board>>,
    /// Whether the simulator runs machine code.
    pub native: bool,
    /// The time on a test's clock at which it fails.
    pub limit: Option<Duration>,
}

impl Batch {
    /// Runs them. One file's failure does not stop the others.
    pub fn run(self) -> Result {
        let root = self.script.file.clone().unwrap_or_else(|| ".".into());
        if !root.exists() {
            return Err(Error::refused(format!("there is no script or folder {}", root.display()))
                .with_remedy("to pick tests by name, put a path first: `puce test . NAME`"));
        }
        let (mut seen, mut outcomes) = (HashSet::new(), Vec::new());
        for path in puce_script::scripts_in(&root) {
            match path.and_then(|path| self.test_file(path, &root, &mut seen)) {
                Ok(tally) => outcomes.extend(tally.map(Some)),
                Err(error @ Error::Usage(_)) => return Err(error),
                Err(error) => {
                    error.show();
                    outcomes.push(None);
                }
            }
        }
        if outcomes.is_empty() {
            writeln!(coloured_output(), "no script in {} has a `test` block", root.display())?;
        }
        let tallies: Vec<Tally> =
            outcomes.into_iter().collect::<Option<_>>().ok_or(Error::Reported)?;
        let not_run: Vec<&String> = tallies.iter().flat_map(|tally| &tally.not_run).collect();
        match (tallies.iter().map(|tally| tally.failed).sum(), &not_run[..]) {
            (0, []) => Ok(()),
            (0, [why, ..]) => {
                let first = if not_run.len() == 1 { "" } else { "the first because " };
                Err(Error::refused(format!("{} did not run: {first}{why}", tests(not_run.len())))
                    .with_remedy("`--qemu BOARD --firmware FW` runs tests on your firmware, and `puce test PATH NAME` picks others"))
            }
            (failed, _) => Err(Error::Faulted(format!("error: {} failed", tests(failed)))),
        }
    }

    /// Runs a file's tests, unless it was found in a folder and has none, or they have been `seen`.
    fn test_file(&self, path: PathBuf, root: &Path, seen: &mut Seen) -> Result<Option<Tally>> {
        if path != root {
            let text = files::read_text(&path)?;
            // Through a link in another folder, a script may import other files.
            let folder =
                text.contains("import").then(|| files::real_path(&path.with_file_name(".")));
            if !seen.insert((files::real_path(&path), folder))
                || !may_have_tests(&path.to_string_lossy(), &text)
            {
                return Ok(None);
            }
        }
        let mut options = puce_script::Options { file: Some(path), ..self.script.clone() };
        let emulated = self.qemu.map(|named| options.emulated(named)).transpose()?;
        options.board = emulated.or(options.board);
        let source = options.source()?;
        let may_emulate = emulated.is_some() || options.project()?.qemu;
        let runner = Runner {
            board: source.target.board.filter(|_| may_emulate),
            emulates_all: emulated.is_some(),
            native: self.native,
            limit: self.limit,
        };
        let name = source.path.display().to_string();
        let suite = Suite::check(source, self.script.message_format)?;
        note(format_args!("{GOOD}     Running{GOOD:#} {name}"));
        self.run_suite(&suite, runner).map(Some)
    }

    fn run_suite(&self, suite: &Suite, runner: Runner<'_>) -> Result<Tally> {
        let (titles, filter) = (suite.titles(), self.filter.as_deref().unwrap_or_default());
        let chosen: Vec<_> = titles.iter().positions(|title| title.contains(filter)).collect();
        let (mut out, start) = (coloured_output(), Instant::now());
        writeln!(out, "\nrunning {}", tests(chosen.len()))?;
        let (mut passed, mut ignored, mut failures, mut not_run) = (0, 0, Vec::new(), Vec::new());
        suite.run(&chosen, runner, &mut |test, verdict| {
            let (style, words) = match verdict {
                Verdict::Passed => {
                    passed += 1;
                    (GOOD, "ok".into())
                }
                Verdict::Ignored => {
                    ignored += 1;
                    (SKIPPED, "ignored, it uses `sim`".into())
                }
                Verdict::NotRun(why) => (BAD, format!("not run, {}", not_run.push_mut(why))),
                Verdict::Failed(report) => {
                    failures.push((titles[test], report));
                    (BAD, "FAILED".into())
                }
            };
            Ok(writeln!(out, "test {} ... {style}{words}{style:#}", titles[test])?)
        })?;
        if !failures.is_empty() {
            writeln!(out, "\nfailures:\n")?;
            for (name, report) in &failures {
                writeln!(out, "---- {name} stdout ----\n{report}")?;
            }
            writeln!(out, "failures:")?;
            failures.iter().try_for_each(|(name, _)| writeln!(out, "    {name}"))?;
        }
        let (style, word) = match (failures.len(), not_run.len()) {
            (0, 0) => (GOOD, "ok"),
            (0, _) => (BAD, "INCOMPLETE"),
            _ => (BAD, "FAILED"),
        };
        let more =
            if not_run.is_empty() { String::new() } else { format!(" {} not run;", not_run.len()) };
        writeln!(
            out,
            "\ntest result: {style}{word}{style:#}. {passed} passed; {} failed;{more} {ignored} ignored; {} filtered out; finished in {:.2}s\n",
            failures.len(),
            titles.len() - chosen.len(),
            start.elapsed().as_secs_f64()
        )?;
        Ok(Tally { failed: failures.len(), not_run })
    }
}

/// What kept one file's tests from passing.
struct Tally {
    failed: usize,
    /// Why each did not run.
    not_run: Vec<String>,
}

/// Real files, each with the real folder that it imports from if it may import.
type Seen = HashSet<(PathBuf, Option<PathBuf>)>;

/// `1 test`, `2 tests`.
fn tests(count: usize) -> String {
    format!("{count} test{}", if count == 1 { "" } else { "s" })
}
