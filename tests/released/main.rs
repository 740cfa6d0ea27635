//! Files that version 0.1.0 made, which every later version must run and open. See README.md.

mod images;
mod stores;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(name)
}

/// The command, ready for its arguments.
fn puce() -> Command {
    Command::new(env!("CARGO_BIN_EXE_puce"))
}

fn run(image: &Path, options: &[&str]) -> Output {
    puce().arg("run").args(options).arg(image).output().unwrap()
}
