//! `puce check`.

use crate::{Result, script};

/// Report a script's errors and warnings, or verify an image, and run nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce check blink.puce --board microbit
  puce check blink.puce --firmware firmware.elf --message-format json")]
pub struct Args {
    #[command(flatten)]
    script: script::Options,
}

impl Args {
    pub fn run(self) -> Result {
        let script = self.script.load()?;
        script.check_fit()
    }
}
