//! `puce keygen`.

use std::path::PathBuf;

use puce_base::{Result, note};
use puce_flashing::keys::{self, Key};

/// Make a key for signing scripts
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puce keygen\n  puce keygen ~/keys/thermostat.key")]
pub struct Args {
    /// Where to write the private key. The public key goes beside it, ending in .pub
    #[arg(default_value = "puce.key")]
    file: PathBuf,
}

impl Args {
    pub fn run(self) -> Result {
        let public = Key::create(&self.file)?;
        let fingerprint = keys::fingerprint(&Key::read(&self.file)?.public());
        let (private, public) = (self.file.display(), public.display());
        note(format_args!("{private}: the private key, for --key. Back it up and never commit it"));
        note(format_args!("{public}: the public key {fingerprint}, to build a firmware with"));
        Ok(())
    }
}
