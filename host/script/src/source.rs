//! A script's text, on its way to the compiler.

use std::path::{Path, PathBuf};

use puce_base::{Error, Result, files};
use puce_compiler::{Checked, Compiled, Level, Loader};
use puce_simulator::Simulator;

use crate::{DebugInfo, MessageFormat, Script, Target};

/// A script's text, with all that is needed to compile it.
#[derive(Clone, Debug)]
pub struct Source {
    /// Its file, beside which its imports are found.
    pub path: PathBuf,
    /// Its text.
    pub text: String,
    /// What it is for.
    pub target: Target,
    /// What the compiler is told of the target, and how hard it optimises.
    pub options: puce_compiler::Options,
}

impl Source {
    /// A script with this text, as if read from `path`.
    pub fn new(path: &Path, text: String, target: Target, level: Level) -> Self {
        let options = puce_compiler::Options {
            level,
            interface: target.interface.clone(),
            test_interface: Simulator::test_interface(),
            board: target.name(),
            ram_limit: target.ram,
            ..Default::default()
        };
        Self { path: path.into(), text, target, options }
    }

    /// The script in a file.
    pub fn read(path: &Path, target: Target, level: Level) -> Result<Self> {
        Ok(Self::new(path, files::read_text(path)?, target, level))
    }

    /// Runs the compiler's front end.
    pub fn checked(&self) -> Checked {
        let name = self.path.to_string_lossy();
        puce_compiler::check(&name, &self.text, &self.options, &mut Disk)
    }

    /// Runs the whole compiler.
    pub fn compiled(&self) -> Compiled {
        let name = self.path.to_string_lossy();
        puce_compiler::compile(&name, &self.text, &self.options, &mut Disk)
    }

    /// Compiles it, and shows the compiler's messages on standard error.
    pub fn compile(&self, format: MessageFormat) -> Result<Script> {
        let compiled = self.compiled();
        format.show(&compiled.diagnostics, &compiled.sources)?;
        self.script(compiled).ok_or(Error::Reported)
    }

    /// The script that the compiler made of it, unless there was an error.
    pub fn script(&self, Compiled { sources, output, .. }: Compiled) -> Option<Script> {
        let output = output?;
        let debug = DebugInfo {
            sources,
            map: output.debug_map,
            entries: output.entries.into_iter().map(|entry| entry.canonical).collect(),
            imports: output.imports.into_iter().map(|import| import.canonical).collect(),
        };
        Some(Script {
            image: output.image,
            signature: None,
            debug: Some(debug),
            target: self.target.clone(),
        })
    }
}

/// Gives the compiler the files on disk.
pub struct Disk;

impl Loader for Disk {
    fn read(&mut self, path: &str) -> Result<String, String> {
        files::read_text(Path::new(path)).map_err(|error| error.to_string())
    }

    fn real_path(&self, path: &str) -> Option<String> {
        Some(Path::new(path).canonicalize().ok()?.to_string_lossy().into_owned())
    }
}
