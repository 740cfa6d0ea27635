//! Running `puce` as its users do, in a temporary folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use tempfile::TempDir;

/// The `puce` that cargo built for this test.
pub fn puce_path() -> PathBuf {
    // Run without cargo, a test still lies in `deps`, one folder below the command.
    let above = || env::current_exe().unwrap().with_file_name("..").join("puce");
    env::var_os("CARGO_BIN_EXE_puce").map_or_else(above, PathBuf::from)
}

/// `puce`, ready for its arguments. It never sees the developer's own key or board.
pub fn puce() -> Command {
    let mut command = Command::new(puce_path());
    command.env_remove("PUCE_KEY").env_remove("PUCE_PORT");
    command
}

/// Runs `puce` in any folder.
pub fn puce_in(folder: &Path, arguments: &[&str]) -> Ran {
    puce().current_dir(folder).args(arguments).output().unwrap().into()
}

/// A temporary folder. Its path has a space, a comma and an accent.
pub struct Folder(TempDir);

impl Folder {
    /// One with nothing in it.
    pub fn empty() -> Self {
        Self(TempDir::with_prefix("puce, été ").unwrap())
    }

    /// One that holds this text as `main.puce`.
    pub fn new(main: &str) -> Self {
        Self::empty().with("main.puce", main)
    }

    /// One that holds this text as `a.puce`, which no command finds unless it is named.
    pub fn with_script(text: &str) -> Self {
        Self::empty().with("a.puce", text)
    }

    /// Adds a file.
    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    /// The folder's own path.
    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// The path of a file in it.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Writes a file, and makes the folders that lead to it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Makes a folder, and those that lead to it.
    pub fn make_folder(&self, name: &str) {
        fs::create_dir_all(self.path(name)).unwrap();
    }

    /// Makes `name` a symbolic link to `target`.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// A file's text.
    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// A file's bytes.
    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// `puce` with these arguments, which spaces separate. Its temporary files go here too.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = puce();
        command.args(arguments.split(' ')).current_dir(self.root()).env("TMPDIR", self.root());
        command
    }

    /// Runs [`Self::command`] to its end.
    pub fn puce(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }
}

/// What a command did.
#[derive(Debug)]
#[must_use]
pub struct Ran {
    /// Its exit status. None if a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code(), out: text(stdout), err: text(stderr) }
    }
}

impl Ran {
    /// Asserts the exit status, and returns standard output.
    #[track_caller]
    pub fn exits(&self, status: i32) -> &str {
        assert_eq!(self.status, Some(status), "{}\n{}", self.out, self.err);
        &self.out
    }

    /// Asserts success, and returns standard output.
    #[track_caller]
    pub fn succeeds(self) -> String {
        self.exits(0);
        self.out
    }

    /// Asserts the exit status, and that standard error holds each text.
    #[track_caller]
    pub fn says(self, status: i32, texts: &[&str]) {
        self.exits(status);
        for text in texts {
            assert_has(&self.err, text);
        }
    }
}

/// Asserts that `text` holds `part`.
#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
