//! Runs the `test` blocks of a script.

use std::time::Duration;

use puce_compiler::source::Sources;
use puce_compiler::syntax::tree::Item;
use puce_compiler::{Compiled, syntax};
use puce_vm::Firmware;

use crate::board::Board;
use crate::native::Assembled;
use crate::run::{Call, Outcome, Request};
use crate::script::{MessageFormat, Script, Source, Target};
use crate::sim::{self, Ending, Session, Simulator};
use crate::{Error, Result, qemu};

/// Without `--for`, a test that has used about this much fuel is taken to be endless. That is
/// five million waits, or seconds of computing.
const PATIENCE: u64 = 500_000_000;

/// Without `--for`, the same under QEMU, on the script's clock.
const EMULATED_LIMIT: Duration = Duration::from_secs(60);

/// How a test went.
pub enum Verdict {
    /// It ran to its end.
    Passed,
    /// It did not. Holds what it printed, and why.
    Failed(String),
    /// It was not run, for this reason.
    Ignored(&'static str),
}

/// A `test` block.
pub struct Test {
    /// Its title.
    pub name: String,
    hash: u32,
    /// Where its title is in the source.
    offset: u32,
}

/// A script, compiled with its tests.
pub struct Suite {
    /// The tests, in the order written.
    pub tests: Vec<Test>,
    source: Source,
    script: Script,
}

/// Whether a file has tests, or an error of syntax that could hide one.
pub fn may_have_tests(name: &str, text: &str) -> bool {
    let mut sources = Sources::new();
    let file = sources.add(name, text);
    syntax::with_deep_stack(|| {
        let parsed = syntax::parse(&sources, file);
        (parsed.has_errors() && text.contains("test \""))
            || parsed.file.items.iter().any(|item| matches!(item, Item::Test(_)))
    })
}

fn tests_of(compiled: &Compiled) -> Vec<Test> {
    let own = compiled.sources.files().next().map(|(file, _)| file);
    let entries = compiled.output.iter().flat_map(|output| &output.entries);
    entries
        .filter(|entry| entry.is_test && Some(entry.span.file) == own)
        .map(|entry| Test { name: entry.name.clone(), hash: entry.hash, offset: entry.span.start })
        .collect()
}

impl Suite {
    /// Compiles the script, and shows the compiler's messages on standard error.
    pub fn compile(mut source: Source, format: MessageFormat) -> Result<Self> {
        source.options.tests = true;
        // Tests are not in the image that has to fit the board.
        (source.options.ram_limit, source.target.ram) = (None, None);
        let compiled = source.compiled();
        format.show(&compiled.diagnostics, &compiled.sources)?;
        let tests = tests_of(&compiled);
        Ok(Self { tests, script: source.script(compiled).ok_or(Error::Reported)?, source })
    }

    /// Runs a test on a fresh simulator. One that needs the firmware's own functions goes to
    /// `fallback` under QEMU, if there is such a board.
    pub(crate) fn simulate(
        &self,
        test: &Test,
        limit: Option<Duration>,
        native: Option<&Assembled<'_>>,
        fallback: Option<&Board>,
    ) -> Result<Verdict> {
        if self.script.imports()?.all(is_simulated) {
            return simulate(&self.script, test.call(), limit, native);
        }
        let (script, call) = self.compile_only(test)?;
        match fallback {
            Some(board) if !script.imports()?.all(is_simulated) => {
                emulate(&script, call, board, limit)
            }
            _ => simulate(&script, call, limit, None),
        }
    }

    /// The machine code that [`Self::simulate`] can run in place of the interpreter.
    pub(crate) fn assemble(&self) -> Result<Assembled<'_>> {
        Assembled::new(&self.script)
    }

    /// Runs a test on a board under QEMU, unless it needs the `sim` module.
    pub fn emulate(&self, test: &Test, board: &Board, limit: Option<Duration>) -> Result<Verdict> {
        let (script, call) = self.compile_only(test)?;
        emulate(&script, call, board, limit)
    }

    /// The script without what only the other tests need, and the call that runs this one.
    fn compile_only(&self, test: &Test) -> Result<(Script, Call)> {
        let source = self.with_only(test);
        let mut compiled = source.compiled();
        // The warnings have been shown with the whole suite.
        compiled.diagnostics.retain(|diagnostic| diagnostic.is_error());
        MessageFormat::Human.show(&compiled.diagnostics, &compiled.sources)?;
        let call = tests_of(&compiled).first().map(Test::call);
        source.script(compiled).zip(call).ok_or(Error::Reported)
    }

    /// The source with the other tests blanked out, so that every line stays where it was.
    fn with_only(&self, test: &Test) -> Source {
        let mut sources = Sources::new();
        let file = sources.add(self.source.path.to_string_lossy(), &*self.source.text);
        let mut text = sources.file(file).text().to_owned();
        syntax::with_deep_stack(|| {
            for item in syntax::parse(&sources, file).file.items {
                if matches!(item, Item::Test(_)) && !item.span().touches(test.offset) {
                    let blank = |byte| if byte == b'\n' { '\n' } else { ' ' };
                    let blanks: String = sources.text(item.span()).bytes().map(blank).collect();
                    text.replace_range(item.span().range(), &blanks);
                }
            }
        });
        Source { text, ..self.source.clone() }
    }
}

impl Test {
    fn call(&self) -> Call {
        Call { hash: self.hash, cells: Vec::new() }
    }
}

fn is_simulated(hash: u32) -> bool {
    Simulator::FUNCTIONS.iter().any(|function| function.hash() == hash)
}

fn simulate(
    script: &Script,
    call: Call,
    limit: Option<Duration>,
    native: Option<&Assembled<'_>>,
) -> Result<Verdict> {
    let (mut ram, mut printed) = (Vec::new(), Vec::new());
    let mut vm = sim::load(script, &mut ram)?;
    let mut engine = native.map(Assembled::engine);
    let mut session = Session::new(sim::wiring(&script.target));
    session.engine = engine.as_mut().map(|engine| engine as sim::Engine<'_>);
    session.patience = if limit.is_some() { u64::MAX } else { PATIENCE };
    let mut play = |call| {
        let request = Request { call, limit, ..Default::default() };
        session.play(&mut vm, None, &request, &mut printed)
    };
    // The globals' initialisers may wait, and must have ended before the test begins.
    let ending = match play(None)? {
        Ending::Script(Outcome::Finished(_)) => play(Some(call))?,
        ending => ending,
    };
    let outcome = if let Ending::Script(outcome) = ending { outcome } else { Outcome::TimeUp };
    Ok(verdict(script, &outcome, &printed))
}

fn emulate(script: &Script, call: Call, board: &Board, limit: Option<Duration>) -> Result<Verdict> {
    let hardware = Target::stock(None).functions();
    if script.imports()?.any(|hash| is_simulated(hash) && !hardware.contains(&hash)) {
        return Ok(Verdict::Ignored("it uses `sim`"));
    }
    let limit = limit.or(Some(EMULATED_LIMIT));
    let request = Request { call: Some(call), limit, ..Default::default() };
    let (elf, mut printed) = (script.target.elf(board)?, Vec::new());
    let options = qemu::Options::default();
    let report =
        qemu::run(&elf, board.emulated()?, &script.image, &request, &options, &mut printed)?;
    Ok(verdict(script, &report.outcome, &printed))
}

fn verdict(script: &Script, outcome: &Outcome, printed: &[u8]) -> Verdict {
    let why = match outcome {
        Outcome::Finished(_) => return Verdict::Passed,
        Outcome::Faulted(fault) => script.fault_error(fault),
        Outcome::TimeUp => Error::refused("the test did not end")
            .with_remedy("if it is only long, give it more time with --for TIME"),
    };
    Verdict::Failed(format!("{}{}", String::from_utf8_lossy(printed), why.report()))
}
