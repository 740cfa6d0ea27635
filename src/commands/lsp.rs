//! `puce lsp`.

use puce_base::Result;

/// Serve an editor over standard input and output, with the Language Server Protocol
#[derive(clap::Args)]
#[command(after_help = "Editors start this themselves; docs/editors.md has the set-up.")]
pub struct Args {
    /// Changes nothing; some editors add it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Args {
    pub fn run(self) -> Result {
        puce_editor::serve_stdio()
    }
}
