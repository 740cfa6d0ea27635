//! `puce build`.

use std::io::{self, Write};
use std::path::PathBuf;

use puce_vm::image::TaskRow;

use crate::flash::keys::Key;
use crate::{Error, Result, script};

/// Compile a script into an image, and report its size and its RAM
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce build blink.puce --board microbit
  puce build blink.puce -Os -o small.pbc

The debug map goes beside the image, as OUT.pbc.map. It turns faults back into source lines.")]
pub struct Args {
    #[command(flatten)]
    script: script::Options,
    /// Where to write the image [default: beside the script]
    #[arg(short, long, value_name = "OUT.pbc")]
    output: Option<PathBuf>,
    /// Sign the image with this private key; see `puce keygen`
    #[arg(long, value_name = "FILE", env = "PUCE_KEY")]
    key: Option<PathBuf>,
}

impl Args {
    pub fn run(self) -> Result {
        let source = self.script.source()?;
        let output = self.output.unwrap_or_else(|| source.path.with_extension("pbc"));
        let is_source = |extension: &str| output.extension().is_some_and(|e| e == extension);
        let is_input = output
            .canonicalize()
            .is_ok_and(|path| source.path.canonicalize().is_ok_and(|input| input == path));
        if is_input || is_source("puce") || is_source("algo") {
            return Err(Error::Usage(format!(
                "{} is a source; an image ends in .pbc",
                output.display()
            )));
        }
        let mut script = source.compile(self.script.message_format)?;
        if let Some(key) = &self.key {
            script.signature = Some(Key::read(key)?.sign(&script.image));
        }
        script.check_fit()?;
        script.write(&output)?;

        let mut tasks = TaskRow::table(script.parsed()?.body.tasks).iter().map(TaskRow::read);
        let recursive = tasks.any(|task| task.calls >= TaskRow::RECURSIVE);
        let more = if recursive { ", and the rest as stack for its recursion" } else { "" };
        let (name, bytes, ram) = (output.display(), script.image.len(), script.ram()?);
        if self.script.message_format == script::MessageFormat::Json {
            let summary = serde_json::json!({ "image": name.to_string(), "bytes": bytes, "ram": ram, "recursive": recursive });
            return Ok(writeln!(io::stderr(), "{summary}")?);
        }
        Ok(writeln!(io::stderr(), "{name}: {bytes} bytes; needs {ram} bytes of RAM{more}")?)
    }
}
