//! The other programs that `puce` uses, and how to get them.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::{Error, Result};

/// The remedy for a missing `cargo` or `rustc`.
pub const INSTALL_RUST: &str = "install Rust from https://rustup.rs";

/// Runs a program to its end and returns its standard output. `remedy` says how to install it.
pub fn run(command: &mut Command, remedy: &str) -> Result<String> {
    let output = command.output().map_err(|error| cannot_start(command, &error, remedy))?;
    if !output.status.success() {
        let (program, log) = (command.get_program(), String::from_utf8_lossy(&output.stderr));
        return Err(Error::refused(format!("{} failed\n{log}", program.display()).trim_end()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The refusal for a program that did not start.
pub fn cannot_start(command: &Command, error: &io::Error, remedy: &str) -> Error {
    let program = command.get_program().display();
    match error.kind() {
        io::ErrorKind::NotFound => {
            Error::refused(format!("{program} is not installed")).with_remedy(remedy)
        }
        _ => Error::refused(format!("cannot start {program}: {error}")),
    }
}

/// Refuses unless the Rust toolchain can build for `target`.
pub fn require_target(target: &str) -> Result {
    // rustup does not list a target that it did not install itself, so look for the library.
    let mut rustc = Command::new("rustc");
    let folder = run(rustc.args(["--print", "target-libdir", "--target", target]), INSTALL_RUST)?;
    if Path::new(folder.trim_end()).is_dir() {
        return Ok(());
    }
    Err(Error::refused(format!("the Rust target {target} is not installed"))
        .with_remedy(format!("run `rustup target add {target}`")))
}
