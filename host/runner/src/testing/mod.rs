//! Runs the `test` blocks of a script.

mod images;
mod transcript;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use puce_base::run::{Call, Outcome, Request};
use puce_base::{Error, Result};
use puce_boards::Board;
use puce_compiler::diagnostic::Diagnostic;
use puce_compiler::source::Sources;
use puce_compiler::suite::{self, Initialisers};
use puce_compiler::syntax::tree::Item;
use puce_compiler::{Checked, syntax};
use puce_firmware::qemu;
use puce_script::{MessageFormat, Source, Target};
use puce_simulator::{Ending, Session, Simulator};
use puce_vm::{Firmware, signature_hash};

use crate::native::Assembled;
use crate::simulation;
use images::{Image, Images, Placement};
use transcript::Transcript;

/// Without `--for`, a test that has used about this much fuel is taken to be endless. That is
/// five million waits, or seconds of computing.
const MOST_EFFORT: u64 = 500_000_000;

/// Without `--for`, the same under QEMU, on the script's clock.
const EMULATED_LIMIT: Duration = Duration::from_secs(60);

/// Without `--for`, so is a test that has printed this many bytes, here and under QEMU.
const MOST_PRINTED: u64 = 64 << 20;
const MOST_PRINTED_EMULATED: u64 = 1 << 20;

/// The most tests in one image. They share the compiling of what they call, and each loads it all.
const TESTS_PER_IMAGE: usize = 64;

/// The same for machine code, where they also share a run of the assembler.
const TESTS_PER_NATIVE_IMAGE: usize = 256;

/// How a test went.
#[derive(Clone)]
pub enum Verdict {
    /// It ran to its end.
    Passed,
    /// It did not. Holds what it printed, and why.
    Failed(String),
    /// It is meant for the simulator, and this run is under QEMU.
    Ignored,
    /// It cannot run here, for this reason.
    NotRun(String),
}

/// Where and how tests run.
#[derive(Clone, Copy, Default)]
pub struct Runner<'a> {
    /// The board under QEMU that takes the tests which need its firmware's own functions.
    pub board: Option<&'a Board>,
    /// Whether that board takes every test.
    pub emulates_all: bool,
    /// Whether the simulator runs machine code.
    pub native: bool,
    /// The time on a test's clock at which it fails. Without one, it fails when it seems endless.
    pub limit: Option<Duration>,
}

/// A script, checked with its tests.
pub struct Suite {
    program: suite::Suite,
    sources: Sources,
    target: Target,
    format: MessageFormat,
    /// The signature of each function that is declared, by its hash.
    signatures: HashMap<u32, String>,
    /// The hashes of the simulator's functions.
    simulated: HashSet<u32>,
}

/// Whether a file has tests, or an error of syntax that could hide one.
pub fn may_have_tests(name: &str, text: &str) -> bool {
    let mut sources = Sources::new();
    let file = sources.add(name, text);
    syntax::with_deep_stack(|| {
        let parsed = syntax::parse(&sources, file);
        let mut after_word = text.split("test").skip(1);
        (parsed.has_errors() && after_word.any(|rest| rest.trim_start().starts_with('"')))
            || parsed.file.items.iter().any(|item| matches!(item, Item::Test(_)))
    })
}

impl Suite {
    /// Checks the script, and shows the compiler's messages on standard error.
    pub fn check(mut source: Source, format: MessageFormat) -> Result<Self> {
        (source.options.tests, source.options.may_be_module) = (true, true);
        let Checked { sources, diagnostics, program, .. } = source.checked();
        format.show(&diagnostics, &sources)?;
        let program = suite::Suite::new(program.ok_or(Error::Reported)?, source.options.level);
        let declared = program.imports().iter().map(|import| import.canonical.clone());
        Ok(Self {
            signatures: declared.map(|signature| (signature_hash(&signature), signature)).collect(),
            simulated: Simulator::FUNCTIONS.iter().map(|function| function.hash()).collect(),
            program,
            sources,
            target: source.target,
            format,
        })
    }

    /// The tests' titles, in the order written.
    pub fn titles(&self) -> Vec<&str> {
        self.program.tests().iter().map(|test| test.name.as_str()).collect()
    }

    /// Runs the tests at these positions, in order, and gives `report` each verdict at once.
    pub fn run(
        &self,
        tests: &[usize],
        runner: Runner<'_>,
        report: &mut dyn FnMut(usize, Verdict) -> Result,
    ) -> Result {
        let start = self.image(&[], Initialisers::All).map_err(|error| {
            self.format.show(&[*error], &self.sources).err().unwrap_or(Error::Reported)
        })?;
        if let Some(board) = runner.board.filter(|_| runner.emulates_all) {
            let emulator = self.emulator(board, runner.limit);
            return tests.iter().try_for_each(|&test| report(test, emulator.run(test)?));
        }
        // An image leaves out the initialisers that its tests cannot see, so all are tried here.
        let failure = match start.lacks(&self.simulated)? {
            None if !tests.is_empty() => Some(self.simulate(&start, None, runner.limit, None)?),
            _ => None,
        };
        let failure = failure.filter(|verdict| !matches!(verdict, Verdict::Passed));
        let emulator = runner.board.map(|board| self.emulator(board, runner.limit));
        let per_image = if runner.native { TESTS_PER_NATIVE_IMAGE } else { TESTS_PER_IMAGE };
        for tests in tests.chunks(per_image) {
            let Images { images, mut placements } = Images::new(self, tests)?;
            let assemble = |image| runner.native.then(|| Image::assemble(image)).transpose();
            let assembled = images.iter().map(assemble).collect::<Result<Vec<_>>>()?;
            for &test in tests {
                let placement = placements.remove(&test).expect("each test has a place");
                let verdict = match (placement, &failure, &emulator) {
                    (Placement::Image(_), Some(failure), _) => failure.clone(),
                    (Placement::Image(at), None, _) => {
                        let native = assembled[at].as_ref();
                        self.simulate(&images[at], Some(test), runner.limit, native)?
                    }
                    (Placement::Needs(_), _, Some(emulator)) => emulator.run(test)?,
                    (Placement::Needs(function), _, None) => self.needs(function, "the simulator"),
                    (Placement::TooLarge(error), ..) => self.too_large(*error),
                };
                report(test, verdict)?;
            }
        }
        Ok(())
    }

    fn emulator<'a>(&'a self, board: &'a Board, limit: Option<Duration>) -> Emulator<'a> {
        let hardware: HashSet<u32> = Target::stock(None).functions().into_iter().collect();
        let (sim, offered) = (&self.simulated - &hardware, self.target.functions());
        Emulator { suite: self, board, limit, sim, offered: offered.into_iter().collect() }
    }

    fn call(&self, test: usize) -> Call {
        Call { hash: signature_hash(&self.program.tests()[test].canonical), cells: Vec::new() }
    }

    /// Runs the initialisers, and then the test if there is one, on a fresh simulator.
    fn simulate(
        &self,
        image: &Image,
        test: Option<usize>,
        limit: Option<Duration>,
        native: Option<&Assembled<'_>>,
    ) -> Result<Verdict> {
        let (mut ram, mut printed) =
            (Vec::new(), Transcript::new(limit.is_none().then_some(MOST_PRINTED)));
        let mut vm = simulation::load(&image.script, &mut ram)?;
        let mut engine = native.map(Assembled::engine);
        let mut session = Session::new(self.target.wiring());
        session.engine = engine.as_mut().map(|engine| engine as puce_simulator::Engine<'_>);
        session.effort_left = if limit.is_some() { u64::MAX } else { MOST_EFFORT };
        let mut play = |call| {
            let request = Request { call, limit, ..Default::default() };
            let ending = session.play(&mut vm, None, &request, &mut printed)?;
            Ok(if let Ending::Script(outcome) = ending { outcome } else { Outcome::TimeUp })
        };
        // The globals' initialisers may wait, and must have ended before the test begins.
        let outcome = match (play(None), test) {
            (Ok(Outcome::Finished(_)), Some(test)) => play(Some(self.call(test))),
            (outcome, _) => outcome,
        };
        self.verdict(image, outcome, printed)
    }

    fn verdict(&self, image: &Image, end: Result<Outcome>, printed: Transcript) -> Result<Verdict> {
        let why = match if printed.seems_endless() { Outcome::TimeUp } else { end? } {
            Outcome::Finished(_) => return Ok(Verdict::Passed),
            Outcome::Faulted(fault) => puce_script::explain(&fault, &image.map, &self.sources),
            Outcome::TimeUp => Error::refused("the test did not end")
                .with_remedy("if it is only long, give it more time with --for TIME"),
        };
        Ok(Verdict::Failed(printed.into_text() + &why.report()))
    }

    fn needs(&self, function: u32, place: &str) -> Verdict {
        Verdict::NotRun(format!("it needs `{}`, which {place} lacks", self.signatures[&function]))
    }

    fn too_large(&self, error: Diagnostic) -> Verdict {
        let verdict = Verdict::NotRun(format!("it has {}", error.title));
        let _ = self.format.show(&[error], &self.sources);
        verdict
    }
}

/// Runs tests on a board's firmware under QEMU.
struct Emulator<'a> {
    suite: &'a Suite,
    board: &'a Board,
    limit: Option<Duration>,
    /// The hashes of the `sim` module's functions.
    sim: HashSet<u32>,
    /// The hashes of the firmware's functions.
    offered: HashSet<u32>,
}

impl Emulator<'_> {
    fn run(&self, test: usize) -> Result<Verdict> {
        let Self { suite, board, limit, .. } = *self;
        // The smaller image is enough to tell which tests cannot run.
        let smaller = match suite.image(&[test], Initialisers::Needed) {
            Ok(image) => image,
            Err(error) => return Ok(suite.too_large(*error)),
        };
        if smaller.script.imports()?.any(|function| self.sim.contains(&function)) {
            return Ok(Verdict::Ignored);
        }
        if let Some(function) = smaller.lacks(&self.offered)? {
            return Ok(suite.needs(function, &suite.target.name()));
        }
        let image = match suite.image(&[test], Initialisers::All) {
            Ok(image) => image,
            Err(error) => return Ok(suite.too_large(*error)),
        };
        let (ram, name) = (image.script.ram()?, suite.target.name());
        if let Some(lent) = suite.target.ram.filter(|&lent| ram > lent as usize) {
            return Ok(Verdict::NotRun(format!(
                "it needs {ram} bytes of RAM, but {name} has {lent}"
            )));
        }
        let mut printed = Transcript::new(limit.is_none().then_some(MOST_PRINTED_EMULATED));
        let (call, limit) = (Some(suite.call(test)), limit.or(Some(EMULATED_LIMIT)));
        let (request, options) =
            (Request { call, limit, ..Default::default() }, Default::default());
        let (elf, machine) = (suite.target.elf(board)?, board.emulated()?);
        let report =
            qemu::run(&elf, machine, &image.script.image, &request, &options, &mut printed);
        suite.verdict(&image, report.map(|report| report.outcome), printed)
    }
}
