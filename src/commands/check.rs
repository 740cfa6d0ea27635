//! `puce check`.

use puce_base::Result;

/// Report a script's errors and warnings, or an image's damage, and run nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce check blink.puce --board microbit
  puce check blink.puce --firmware firmware.elf --message-format json")]
pub struct Args {
    #[command(flatten)]
    script: puce_script::Options,
}

impl Args {
    pub fn run(mut self) -> Result {
        self.script.may_be_module = true;
        let script = self.script.load()?;
        script.check_fit()?;
        script.verify()
    }
}
