//! The `puce` command, as its users call it.

mod emulation;
mod files;
mod firmware;
mod images;
mod projects;
mod running;
mod tutorial;

use std::path::PathBuf;
use std::process::{Command, Output};

/// An empty folder to run `puce` in. Its path has a space, a comma and an accent.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("puce, été ").tempdir().unwrap())
    }

    /// A folder that holds `a.puce`.
    fn with_script(text: &str) -> Self {
        let folder = Self::new();
        folder.write("a.puce", text);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// `puce` with these arguments, which spaces separate.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_puce"));
        command.args(arguments.split(' ')).current_dir(&self.0).env("TMPDIR", self.0.path());
        command
    }

    fn puce(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

#[derive(Debug)]
#[must_use]
struct Ran {
    status: Option<i32>,
    out: String,
    err: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code(), out: text(stdout), err: text(stderr) }
    }
}

impl Ran {
    /// Asserts success, and returns standard output.
    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.out, self.err);
        self.out
    }

    /// Asserts the exit status, and that standard error holds each text.
    #[track_caller]
    fn says(self, status: i32, texts: &[&str]) {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        for text in texts {
            assert!(self.err.contains(text), "no {text:?} in:\n{}", self.err);
        }
    }
}

const QEMU_BOARDS: [&str; 3] = ["mps2-an386", "microbit", "riscv32-virt"];
