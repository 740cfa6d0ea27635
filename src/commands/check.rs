//! `puce check`.

use puce_base::Result;
use puce_simulator::Simulator;
use puce_vm::{Firmware, LoadError, Vm};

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
        // The verifier needs linked functions, so code that calls a board's own is verified there.
        let mut ram = vec![0; script.ram()? / 4];
        match Vm::load(&script.image, &mut ram, Simulator::FUNCTIONS) {
            Ok(_) | Err(LoadError::MissingFunction(_)) => Ok(()),
            Err(error) => Err(script.load_error(error)),
        }
    }
}
