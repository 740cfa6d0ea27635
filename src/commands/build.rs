//! `puce build`.

use std::path::PathBuf;

use puce_base::{Result, note};
use puce_flashing::keys::Key;

/// Compile a script into an image, and report its size and its RAM
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce build blink.puce --board microbit
  puce build blink.puce -Os -o small.pbc

The debug map goes beside the image, as OUT.pbc.map. It turns faults back into source lines.")]
pub struct Args {
    #[command(flatten)]
    script: puce_script::Options,
    /// Where to write the image [default: beside the script]
    #[arg(short, long, value_name = "OUT.pbc")]
    output: Option<PathBuf>,
    /// Sign the image with this private key; see `puce keygen`
    #[arg(long, value_name = "FILE", env = "PUCE_KEY", hide_env_values = true)]
    key: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result {
        let source = self.script.source()?;
        let output = self.output.unwrap_or_else(|| source.path.with_extension("pbc"));
        puce_script::Script::check_output(&output)?;
        let mut script = source.compile(self.script.message_format)?;
        if let Some(key) = &self.key {
            script.signature = Some(Key::read(key)?.sign(&script.image));
        }
        script.check_fit()?;
        script.write(&output)?;

        let recursive = script.is_recursive()?;
        let more = if recursive { ", and the rest as stack for its recursion" } else { "" };
        let (name, bytes, ram) = (output.display(), script.stored().len(), script.ram()?);
        if self.script.message_format == puce_script::MessageFormat::Json {
            let summary = serde_json::json!({ "image": name.to_string(), "bytes": bytes, "ram": ram, "recursive": recursive });
            note(summary);
        } else {
            note(format_args!("{name}: {bytes} bytes; needs {ram} bytes of RAM{more}"));
        }
        Ok(())
    }
}
