//! A script with its expectations in comments.
//!
//! | comment | meaning |
//! | --- | --- |
//! | `// out: text` | the next line of standard output |
//! | `// exit: 3` | the exit status, 0 if absent |
//! | `// err: text` | text that standard error holds, in any letter case |
//! | `// not on: microbit` | boards that are too small for the script |

use std::path::{Path, PathBuf};

use puce_base::run::Outcome;
use puce_boards::Board;
use puce_compiler::Level;
use puce_compiler::diagnostic::render_all;
use puce_script::{Script, Source, Target};

/// A script and what it must do.
pub struct Case {
    pub path: PathBuf,
    pub text: String,
}

/// What the compiler made of a case.
pub struct Compiled {
    /// None if there were errors.
    pub script: Option<Script>,
    messages: String,
}

impl Case {
    /// The cases under `tests/scripts`, in order.
    pub fn all() -> Vec<Self> {
        let mut cases = Vec::new();
        collect(Path::new("tests/scripts"), &mut cases);
        let filter = std::env::var("PUCE_SCRIPTS").unwrap_or_default();
        cases.retain(|case| case.path.to_string_lossy().contains(&filter));
        cases.sort_by(|a, b| a.path.cmp(&b.path));
        assert!(!cases.is_empty(), "no script's path holds {filter:?}");
        cases
    }

    /// What follows `// key:` on each line that starts so.
    pub fn comments(&self, key: &str) -> impl Iterator<Item = &str> {
        let start = format!("// {key}:");
        let lines = self.text.trim_start_matches('\u{feff}').lines();
        let rests = lines.filter_map(move |line| line.strip_prefix(&start));
        rests.map(|rest| rest.strip_prefix(' ').unwrap_or(rest))
    }

    fn status(&self) -> u8 {
        self.comments("exit").next().map_or(0, |status| status.trim().parse().unwrap())
    }

    /// Whether there is anything to run on this board.
    pub fn runs_on(&self, board: &Board) -> bool {
        self.status() != 1 && !self.comments("not on").any(|boards| boards.contains(board.name))
    }

    pub fn compile(&self, target: Target, level: Level) -> Compiled {
        let mut source = Source::new(&self.path, self.text.clone(), target, level);
        source.options.may_be_module = true;
        let compiled = source.compiled();
        let messages = render_all(&compiled.diagnostics, &compiled.sources, false);
        if let Some(output) = &compiled.output {
            let overrun = puce_vm::Image::parse(&output.image).unwrap().body.overrun();
            assert_eq!(overrun, puce_vm::fuel::OVERRUN, "{}", self.path.display());
        }
        Compiled { script: source.script(compiled), messages }
    }

    /// Runs the script with `run`, and says how it differs from its comments.
    pub fn check(
        &self,
        compiled: &Compiled,
        run: impl FnOnce(&Script, &mut Vec<u8>) -> puce_base::Result<Outcome>,
    ) -> Result<(), String> {
        let mut out = Vec::new();
        let error = match &compiled.script {
            None => Some(puce_base::Error::Reported),
            Some(script) => match run(script, &mut out) {
                Ok(Outcome::Faulted(fault)) => Some(script.fault_error(&fault)),
                outcome => outcome.err(),
            },
        };
        let status = error.as_ref().map_or(0, puce_base::Error::exit_status);
        let err = compiled.messages.clone() + &error.map(|e| e.report()).unwrap_or_default();
        let err = anstream::adapter::strip_str(&err).to_string();

        let out = String::from_utf8_lossy(&out);
        let expected: String = self.comments("out").flat_map(|line| [line, "\n"]).collect();
        let absent = |text: &&str| !err.to_lowercase().contains(&text.to_lowercase());
        let difference = if status != self.status() {
            format!("exit status {status}, not {}", self.status())
        } else if out != expected {
            format!("it printed\n{out}instead of\n{expected}")
        } else if let Some(text) = self.comments("err").find(absent) {
            format!("standard error lacks {text:?}")
        } else {
            return Ok(());
        };
        Err(format!("{}: {difference}\n{err}", self.path.display()))
    }
}

fn collect(folder: &Path, cases: &mut Vec<Case>) {
    for entry in folder.read_dir().unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect(&path, cases);
        } else {
            cases.push(Case { text: puce_base::files::read_text(&path).unwrap(), path });
        }
    }
}

/// Gathers failures, so that one run shows them all.
#[derive(Default)]
pub struct Failures(Vec<String>);

impl Failures {
    pub fn note(&mut self, setting: String, result: Result<(), String>) {
        self.0.extend(result.err().map(|failure| format!("({setting}) {failure}")));
    }

    pub fn assert_none(self) {
        assert!(self.0.is_empty(), "{} runs failed:\n\n{}", self.0.len(), self.0.join("\n"));
    }
}
