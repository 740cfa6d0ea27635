//! `puce completions`.

use std::io::Write;

use clap::CommandFactory;
use puce_base::{Result, output};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce completions bash > ~/.local/share/bash-completion/completions/puce
  puce completions fish > ~/.config/fish/completions/puce.fish")]
pub struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self) -> Result {
        // The generator panics on a write error, so it does not get standard output itself.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut super::CommandLine::command(),
            "puce",
            &mut script,
        );
        Ok(output().write_all(&script)?)
    }
}
