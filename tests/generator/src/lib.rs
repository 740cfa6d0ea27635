//! Scripts that nobody wrote, and a second opinion on what they mean.
//!
//! [`generate`] makes a script from a seed. [`judge`] runs it on a tree interpreter, the oracle,
//! and then compiled at each level, and says whether they agree. [`shrink`] cuts a failure down.

mod firmware;
mod generate;
mod oracle;
mod script;

use std::fmt::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use puce_compiler::diagnostic::{Diagnostic, render_all};
use puce_compiler::{Level, Options, check, ir, lower, no_imports, select};
use puce_vm::{FaultKind, signature_hash};

pub use firmware::{Probe, execute};
pub use generate::{Setting, generate};
pub use oracle::Inconclusive;
pub use script::Script;

/// Every level of optimisation, with its name.
pub const LEVELS: [(Level, &str); 3] =
    [(Level::None, "-O0"), (Level::Speed, "the default level"), (Level::Size, "-Os")];

/// The slices of fuel that each image runs in.
pub const FUELS: [u32; 3] = [u32::MAX, 7, 1];

/// All that can be seen of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// What it printed.
    pub output: String,
    /// The fault that stopped it, with the message of its own that it had.
    pub fault: Option<(FaultKind, String)>,
}

/// A checked script, and what the oracle says of it.
pub struct Case {
    /// The script, lowered and not yet optimised.
    pub program: ir::Program,
    /// The hashes of its entry points.
    pub entries: Vec<u32>,
    /// What every run of it must give.
    pub expected: Transcript,
}

/// Why a script was not found to mean the same everywhere.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// The checker has these errors for it.
    Refused(String),
    /// The oracle cannot say what it means.
    Inconclusive(Inconclusive),
    /// Compiled at this level it goes wrong, as described.
    Wrong(&'static str, String),
    /// The compiler, the VM or the oracle panicked with this message.
    Panic(String),
}

/// Whether an error is one that the generator cannot foresee without the compiler's own analysis.
fn is_about_aliasing(error: &Diagnostic) -> bool {
    let titles = ["these items may be gone", "this argument is changed"];
    titles.iter().any(|title| error.title.starts_with(title))
}

impl Case {
    /// Checks, interprets and lowers a script.
    pub fn new(source: &str) -> Result<Self, Finding> {
        let options = Options { interface: firmware::INTERFACE.into(), ..Options::default() };
        let checked = check("generated.puce", source, &options, &mut no_imports);
        let errors = || match checked.diagnostics.iter().all(is_about_aliasing) {
            true => Finding::Inconclusive(Inconclusive::Aliased),
            false => Finding::Refused(render_all(&checked.diagnostics, &checked.sources, false)),
        };
        let program = Rc::new(checked.program.ok_or_else(errors)?);
        Ok(Self {
            expected: oracle::interpret(&program).map_err(Finding::Inconclusive)?,
            entries: program.entries.iter().map(|it| signature_hash(&it.canonical)).collect(),
            program: lower::lower(&program).program,
        })
    }

    /// Runs it at each level and with each slice of fuel.
    pub fn compare(&self) -> Result<(), Finding> {
        for (level, name) in LEVELS {
            let wrong = |description| Finding::Wrong(name, description);
            let executable = select::generate(self.program.clone(), level);
            let image = executable.map_err(|error| wrong(error.title))?.image;
            for fuel in FUELS {
                let run = execute(&image, &self.entries, fuel, |vm, host, fuel| vm.run(host, fuel));
                let found = run.map_err(wrong)?;
                if found != self.expected {
                    let Transcript { output, fault } = found;
                    return Err(wrong(format!(
                        "with fuel {fuel} it ends in {fault:?} after\n{output}"
                    )));
                }
            }
        }
        Ok(())
    }
}

/// Compares the oracle with the compiled script, after `tamper` has had its way with the IR.
pub fn judge(source: &str, tamper: &dyn Fn(&mut ir::Program)) -> Result<Transcript, Finding> {
    let verdict = catch_unwind(AssertUnwindSafe(|| {
        let mut case = Case::new(source)?;
        tamper(&mut case.program);
        case.compare().map(|()| case.expected)
    }));
    verdict.unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        Err(Finding::Panic(message.or(panic.downcast_ref().copied()).unwrap_or_default().into()))
    })
}

/// The smallest script found that fails as this one does. It ends in comments that say how, and
/// what it should give in the form of the conformance scripts.
pub fn shrink(script: Script, finding: &Finding, tamper: &dyn Fn(&mut ir::Program)) -> String {
    let mut last = finding.clone();
    let small = script.shrink(|source| match judge(source, tamper) {
        Err(found) if found.is_like(finding) => {
            last = found;
            true
        }
        _ => false,
    });
    let mut text = small.source();
    text = puce_compiler::format::format("generated.puce", &text).unwrap_or(text);
    if let Ok(Ok(Case { expected, .. })) = catch_unwind(|| Case::new(&text)) {
        text += &expected.to_string();
    }
    text.extend(last.to_string().lines().map(|line| format!("// found: {line}\n")));
    text
}

impl Finding {
    /// Whether the two are likely to have one cause.
    pub fn is_like(&self, other: &Self) -> bool {
        let opening = |text: &str| {
            text.split(|c: char| c == '\n' || c.is_ascii_digit()).next().map(String::from)
        };
        match (self, other) {
            (Self::Wrong(a, _), Self::Wrong(b, _)) if a != b => false,
            (Self::Refused(a), Self::Refused(b))
            | (Self::Panic(a), Self::Panic(b))
            | (Self::Wrong(_, a), Self::Wrong(_, b)) => opening(a) == opening(b),
            _ => self == other,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(errors) => write!(out, "refused: {errors}"),
            Self::Inconclusive(why) => write!(out, "inconclusive: {why:?}"),
            Self::Wrong(level, how) => write!(out, "wrong at {level}: {how}"),
            Self::Panic(message) => write!(out, "panic: {message}"),
        }
    }
}

/// Writes it as the expectations of a conformance script.
impl fmt::Display for Transcript {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in self.output.lines() {
            write!(out, "// out:{}{line}", if line.is_empty() { "" } else { " " })?;
            out.write_char('\n')?;
        }
        let Some((kind, message)) = &self.fault else { return Ok(()) };
        let message = if message.is_empty() { kind.message() } else { message };
        writeln!(out, "// exit: 3\n// err: {message}")
    }
}
