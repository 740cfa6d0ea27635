//! `puce lsp`.

use lsp_server::Connection;
use puce_base::{Context, Result};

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
        let (connection, threads) = Connection::stdio();
        puce_editor::serve(&connection)?;
        drop(connection);
        threads.join().context("cannot talk to the editor")
    }
}
