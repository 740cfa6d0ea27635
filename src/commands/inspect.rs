//! `puce inspect`.

use puce_base::Result;
use puce_script::inspect::{self, Stage};

/// Show one stage of the compiler's work on a script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce inspect ast blink.puce
  puce inspect bytecode blink.puce -Os
  puce inspect bytecode blink.pbc --json")]
pub struct Args {
    stage: Stage,
    #[command(flatten)]
    script: puce_script::Options,
    /// Write JSON instead of text
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result {
        inspect::show(self.stage, self.script, self.json)
    }
}
