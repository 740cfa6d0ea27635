//! `puce flash` and `puce monitor`.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use puce_base::{Context, Result};
use puce_flashing::{Desktop, Flash, Monitor};
use signal_hook::{consts::SIGINT, flag};

/// Put a script on a board, start it and show its output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce flash blink.puce --board microbit
  puce flash --watch
  puce flash blink.puce --firmware app.elf --port /dev/ttyACM0 --key puce.key")]
pub struct Args {
    #[command(flatten)]
    flash: Flash,
}

/// Show the output of the script on a board, without disturbing it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce monitor --board microbit
  puce monitor blink.puce --board pico --port /dev/ttyUSB0")]
pub struct MonitorArgs {
    #[command(flatten)]
    monitor: Monitor,
}

impl Args {
    pub fn run(self) -> Result {
        on_this_desktop(|desktop| self.flash.run(desktop))
    }
}

impl MonitorArgs {
    pub fn run(self) -> Result {
        on_this_desktop(|desktop| self.monitor.run(desktop))
    }
}

fn on_this_desktop(work: impl FnOnce(&mut Desktop<'_>) -> Result) -> Result {
    // The first Ctrl-C lets a write end, so that no chip is left halted. The second does not.
    let interrupt = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, interrupt.clone())
        .and_then(|_| flag::register(SIGINT, interrupt.clone()))
        .context("cannot handle Ctrl-C")?;
    work(&mut Desktop {
        out: &mut io::stdout(),
        notes: &mut anstream::stderr(),
        interrupt: &interrupt,
        #[cfg(feature = "probe")]
        probes: &puce_flashing::Probes::new(),
    })
}
