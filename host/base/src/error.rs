//! Why a command stopped, and the exit status that says so.

use std::fmt::Display;
use std::io::{self, Write};

/// The result of anything that a command does.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a command stopped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A bad input or a missing tool. Exit status 1.
    #[error("{message}")]
    Refused {
        /// What is wrong.
        message: String,
        /// What to do about it.
        remedy: Option<String>,
    },
    /// A refusal whose messages have been shown already, such as compile errors. Exit status 1.
    #[error("stopped by the errors above")]
    Reported,
    /// A command line that makes no sense. Exit status 2.
    #[error("{0}")]
    Usage(String),
    /// The script faulted. Holds the whole report, ready to show. Exit status 3.
    #[error("{0}")]
    Faulted(String),
    /// Whoever read standard output has stopped reading, as `head` does, so the work is unfinished.
    /// Exit status 141, which is what a shell reports for any program that a closed pipe ends.
    #[error("standard output is closed")]
    OutputClosed,
}

impl Error {
    /// A refusal that names its cause.
    pub fn refused(message: impl Display) -> Self {
        Self::Refused { message: message.to_string(), remedy: None }
    }

    /// Adds to a refusal what the user can do about it.
    #[must_use]
    pub fn with_remedy(self, remedy: impl Display) -> Self {
        match self {
            Self::Refused { message, .. } => {
                Self::Refused { message, remedy: Some(remedy.to_string()) }
            }
            other => other,
        }
    }

    /// The status with which `puce` exits.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Refused { .. } | Self::Reported => 1,
            Self::Usage(_) => 2,
            Self::Faulted(_) => 3,
            Self::OutputClosed => 141,
        }
    }

    /// What `puce` writes on standard error: whole lines, or nothing.
    pub fn report(&self) -> String {
        match self {
            Self::Refused { message, remedy: Some(remedy) } => {
                format!("error: {message}\n help: {remedy}\n")
            }
            Self::Refused { message, .. } | Self::Usage(message) => format!("error: {message}\n"),
            Self::Faulted(report) => format!("{}\n", report.trim_end()),
            Self::Reported | Self::OutputClosed => String::new(),
        }
    }

    /// Writes the [`report`](Self::report) on standard error.
    pub fn show(&self) {
        self.report().lines().for_each(note);
    }
}

/// Writes a line on standard error. If that is closed, the command goes on and keeps its status.
pub fn note(line: impl Display) {
    let _ = writeln!(anstream::stderr(), "{line}");
}

/// Standard output, for a command whose exit status must not depend on whether anyone reads it.
pub fn output() -> impl Write {
    MayClose(io::stdout())
}

/// Like [`output`], and drops colours unless they go to a terminal.
pub fn coloured_output() -> impl Write {
    MayClose(anstream::stdout())
}

/// Drops what is written to a closed pipe.
struct MayClose<W>(W);

impl<W: Write> Write for MayClose<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush())
    }
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

/// For writes to standard output. Errors from files need [`Context`], which names the file.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::refused(error),
        }
    }
}

/// Turns another library's error into a refusal that says what was being done.
pub trait Context<T> {
    /// On failure, refuses with `"{what}: {cause}"`.
    fn context(self, what: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn context(self, what: impl Display) -> Result<T> {
        self.map_err(|cause| Error::refused(format_args!("{what}: {cause}")))
    }
}
