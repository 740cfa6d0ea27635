//! `puce doctor`.

use puce_base::Result;

/// Check for QEMU, Rust targets, a C compiler and debug probes
#[derive(clap::Args)]
#[command(
    after_help = "Compiling and simulating need none of them. The exit status is 1 if a program
or a target is missing; having no probe plugged in is no failure."
)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result {
        puce_project::doctor::examine(puce_flashing::probes)
    }
}
