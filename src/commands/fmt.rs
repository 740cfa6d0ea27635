//! `puce fmt`.

use std::path::PathBuf;

use puce_base::Result;
use puce_script::{Formatter, MessageFormat};

/// Rewrite scripts in the one style
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  puce fmt\n  puce fmt --check main.puce drivers/\n  puce fmt - < blink.puce"
)]
pub struct Args {
    /// Files, or folders to search for .puce and .algo files; `-` formats standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    /// How to write syntax errors, on standard error
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    message_format: MessageFormat,
}

impl Args {
    pub fn run(self) -> Result {
        Formatter { check: self.check, message_format: self.message_format }.format_all(&self.paths)
    }
}
