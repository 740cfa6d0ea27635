//! Scripts and hardware: the embedding API, the modules, the simulator and the emulated boards.

mod attributes;
mod boards;
mod embedding;
mod examples;
mod lent_buffers;
mod modules;
mod script_tests;
mod simulator;
mod timing;

use std::path::{Path, PathBuf};
use std::process::Command;

use puce_compiler::Level;
use puce_script::{MessageFormat, Script, Source, Target};
use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// What a run of `puce` did.
#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Ran {
    /// Its standard output, once its exit status has proved to be this.
    #[track_caller]
    fn exits(&self, status: i32) -> &str {
        assert_eq!(self.status, Some(status), "{}\n{}", self.out, self.err);
        &self.out
    }
}

fn puce_in(folder: &Path, arguments: &[&str]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_puce"));
    let output = command.current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

/// A temporary folder of scripts.
struct Folder(TempDir);

impl Folder {
    /// One that holds this text as `main.puce`.
    fn new(main: &str) -> Self {
        Self(TempDir::new().unwrap()).with("main.puce", main)
    }

    fn with(self, name: &str, text: &str) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs `puce` there, with arguments that hold no spaces.
    fn puce(&self, arguments: &str) -> Ran {
        puce_in(self.0.path(), &arguments.split(' ').collect::<Vec<_>>())
    }
}

fn compile(text: &str, target: Target) -> Script {
    let source = Source::new(Path::new("main.puce"), text.into(), target, Level::Speed);
    source.compile(MessageFormat::Human).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
