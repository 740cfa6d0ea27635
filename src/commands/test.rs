//! `puce test`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::styling::{AnsiColor, Style};

use crate::board::Board;
use crate::script;
use crate::testing::{Suite, Verdict, may_have_tests};
use crate::{Error, Result, files, note};

const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const SKIPPED: Style = AnsiColor::Yellow.on_default();

/// Run the `test` blocks of a script, or of all the scripts in a folder
#[derive(clap::Args)]
#[command(
    mut_arg("file", |file| file.index(1).value_name("PATH").help("A script or a folder [default: .]")),
    after_help = "Examples:
  puce test
  puce test thermostat.puce heater
  puce test --qemu microbit

Exit status: 0 all passed, 1 refused, 2 wrong usage, 3 a test failed."
)]
pub struct Args {
    #[command(flatten)]
    script: script::Options,
    /// Run only the tests whose names contain this
    #[arg(index = 2)]
    filter: Option<String>,
    /// Run on this board's firmware under QEMU, ignoring tests that use `sim` [default: the board in
    /// puce.toml]
    #[arg(long, value_name = "BOARD", value_parser = Board::named)]
    qemu: Option<Option<&'static Board>>,
    /// Run as x86-64 machine code, which `cc` assembles
    #[arg(long, conflicts_with = "qemu")]
    native: bool,
    /// Fail a test when its clock reaches this time [default: when it seems endless]
    #[arg(long = "for", value_name = "TIME", value_parser = script::time)]
    limit: Option<Duration>,
}

impl Args {
    /// One file's failure does not stop the others.
    pub fn run(self) -> Result {
        let root = self.script.file.clone().unwrap_or_else(|| ".".into());
        if !root.exists() {
            return Err(Error::refused(format!("there is no script or folder {}", root.display()))
                .with_remedy("to pick tests by name, put a path first: `puce test . NAME`"));
        }
        let (mut files, mut failed, mut refused) = (0, 0, false);
        for path in super::fmt::scripts(&root) {
            match path.and_then(|path| self.test_file(path, &root)) {
                Ok(None) => {}
                Ok(Some(failures)) => (files, failed) = (files + 1, failed + failures),
                Err(error @ (Error::OutputClosed | Error::Usage(_))) => return Err(error),
                Err(error) => {
                    error.show();
                    refused = true;
                }
            }
        }
        match (refused, failed) {
            (true, _) => Err(Error::Reported),
            (_, 0) if files == 0 => Ok(writeln!(
                anstream::stdout(),
                "no script in {} has a `test` block",
                root.display()
            )?),
            (_, 0) => Ok(()),
            (_, 1) => Err(Error::Faulted("error: 1 test failed".into())),
            _ => Err(Error::Faulted(format!("error: {failed} tests failed"))),
        }
    }

    /// Counts the tests that failed, unless the file was found in a folder and has none.
    fn test_file(&self, path: PathBuf, root: &Path) -> Result<Option<usize>> {
        if path != root && !may_have_tests(&path.to_string_lossy(), &files::read_text(&path)?) {
            return Ok(None);
        }
        let mut options = script::Options { file: Some(path), ..self.script.clone() };
        let emulated = self.qemu.map(|named| options.emulated(named)).transpose()?;
        options.board = emulated.or(options.board);
        let source = options.source()?;
        let may_emulate = emulated.is_some() || options.project()?.qemu;
        let board = source.target.board.filter(|_| may_emulate);
        let name = source.path.display().to_string();
        let suite = Suite::compile(source, self.script.message_format)?;
        note(format_args!("{GOOD}     Running{GOOD:#} {name}"));
        self.run_suite(&suite, board).map(Some)
    }

    /// `board` takes every test with `--qemu`, and otherwise those that the simulator cannot run.
    fn run_suite(&self, suite: &Suite, board: Option<&Board>) -> Result<usize> {
        let filter = self.filter.as_deref().unwrap_or_default();
        let tests: Vec<_> = suite.tests.iter().filter(|test| test.name.contains(filter)).collect();
        let (mut out, start) = (anstream::stdout(), Instant::now());
        writeln!(out, "\nrunning {} test{}", tests.len(), if tests.len() == 1 { "" } else { "s" })?;
        let (mut passed, mut ignored, mut failures) = (0, 0, Vec::new());
        let native = self.native.then(|| suite.assemble()).transpose()?;
        for &test in &tests {
            let verdict = match self.qemu.and(board) {
                Some(board) => suite.emulate(test, board, self.limit)?,
                None => suite.simulate(test, self.limit, native.as_ref(), board)?,
            };
            write!(out, "test {} ... ", test.name)?;
            match verdict {
                Verdict::Passed => {
                    passed += 1;
                    writeln!(out, "{GOOD}ok{GOOD:#}")?;
                }
                Verdict::Ignored(why) => {
                    ignored += 1;
                    writeln!(out, "{SKIPPED}ignored, {why}{SKIPPED:#}")?;
                }
                Verdict::Failed(report) => {
                    failures.push((&test.name, report));
                    writeln!(out, "{BAD}FAILED{BAD:#}")?;
                }
            }
        }
        if !failures.is_empty() {
            writeln!(out, "\nfailures:\n")?;
            for (name, report) in &failures {
                writeln!(out, "---- {name} stdout ----\n{report}")?;
            }
            writeln!(out, "failures:")?;
            failures.iter().try_for_each(|(name, _)| writeln!(out, "    {name}"))?;
        }
        let (style, word) = if failures.is_empty() { (GOOD, "ok") } else { (BAD, "FAILED") };
        writeln!(
            out,
            "\ntest result: {style}{word}{style:#}. {passed} passed; {} failed; {ignored} ignored; {} filtered out; finished in {:.2}s\n",
            failures.len(),
            suite.tests.len() - tests.len(),
            start.elapsed().as_secs_f64()
        )?;
        Ok(failures.len())
    }
}
