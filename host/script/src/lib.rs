//! A script, from its file to its image, and back from a fault to its source.

mod debug;
mod entry;
mod formatter;
pub mod inspect;
mod options;
pub mod project;
mod source;
mod target;
mod walk;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use puce_base::run::Fault;
use puce_base::{Context, Error, Result, files, note};
use puce_simulator::Simulator;
use puce_update::signature;
use puce_vm::image::{ImportRow, TaskRow};
use puce_vm::{Firmware, Image, LoadError, Vm, signature_hash};

pub use debug::{DebugInfo, explain};
pub use entry::{Entry, time};
pub use formatter::Formatter;
pub use options::{MessageFormat, Options, board_parser, colour};
pub use source::{Disk, Source};
pub use target::Target;
pub use walk::scripts_in;

/// A compiled script.
#[derive(Clone, Debug)]
pub struct Script {
    /// What the VM loads.
    pub image: Vec<u8>,
    /// The image's signature, if it has been signed.
    pub signature: Option<[u8; 64]>,
    /// Its names and lines, unless it was read from an image that has no map beside it.
    pub debug: Option<DebugInfo>,
    /// What it is to run on.
    pub target: Target,
}

impl Script {
    /// Reads an image, and the debug map beside it if there is one. Refuses a damaged image.
    pub fn read(path: &Path, target: Target) -> Result<Self> {
        let bytes = files::read(path)?;
        let (signature, image) = signature::split(&bytes);
        let checksum = Image::parse(image).context(path.display())?.checksum;
        let map = map_path(path);
        let debug = map.exists().then(|| DebugInfo::decode(&files::read(&map)?, checksum));
        let debug = debug.transpose().unwrap_or_else(|why| {
            note(format_args!("warning: ignoring {}: {why}", map.display()));
            None
        });
        Ok(Self { image: image.into(), signature: signature.copied(), debug, target })
    }

    /// What a file or a board's slot holds: the image, after its signature if it has one.
    pub fn stored(&self) -> Vec<u8> {
        match &self.signature {
            Some(signature) => [&signature::MAGIC[..], signature, &self.image].concat(),
            None => self.image.clone(),
        }
    }

    /// Refuses a place where [`Self::write`] would destroy something other than an image or a map.
    pub fn check_output(path: &Path) -> Result {
        files::check_output_by(path, "Puce image", |real, bytes| {
            let image = signature::split(bytes).1;
            // An image that is damaged or of another version is known by its name.
            let is_binary = bytes.iter().any(|&byte| byte < b'\t');
            is_binary && files::has_extension(real, "pbc")
                || Image::parse(image).is_ok_and(|parsed| parsed.bytes == image.len())
        })?;
        files::check_output_by(&map_path(path), "Puce debug map", |_, it| DebugInfo::is_map(it))
    }

    /// Writes the image, and its debug map beside it.
    pub fn write(&self, path: &Path) -> Result {
        files::write(path, &self.stored())?;
        match &self.debug {
            // A pipe or a device has no place beside it.
            Some(debug) if path.is_file() => files::write(&map_path(path), &debug.encode()?),
            _ => Ok(()),
        }
    }

    /// The image's tables.
    pub fn parsed(&self) -> Result<Image<'_>> {
        Image::parse(&self.image).map_err(|error| self.load_error(error))
    }

    /// The signature hashes of the firmware's functions that it needs.
    pub fn imports(&self) -> Result<impl Iterator<Item = u32>> {
        Ok(ImportRow::table(self.parsed()?.body.imports)
            .iter()
            .map(|row| ImportRow::read(row).hash))
    }

    /// The bytes of RAM that it needs. With recursion it uses all that it is lent.
    pub fn ram(&self) -> Result<usize> {
        self.parsed()?.body.ram_bytes().map_err(|error| self.load_error(error))
    }

    /// Whether one of its tasks may recurse.
    pub fn is_recursive(&self) -> Result<bool> {
        let mut tasks = TaskRow::table(self.parsed()?.body.tasks).iter().map(TaskRow::read);
        Ok(tasks.any(|task| task.calls >= TaskRow::RECURSIVE))
    }

    /// Runs the VM's verifier. That needs linked functions, so code that calls a firmware's own is
    /// only verified there.
    pub fn verify(&self) -> Result {
        let mut ram = vec![0; self.ram()? / 4];
        match Vm::load(&self.image, &mut ram, Simulator::FUNCTIONS) {
            Ok(_) | Err(LoadError::MissingFunction(_)) => Ok(()),
            Err(error) => Err(self.load_error(error)),
        }
    }

    /// Refuses an image that its target would: one that needs more RAM or flash than there is, or a
    /// function that the firmware lacks. The firmware itself could not name that function.
    pub fn check_fit(&self) -> Result {
        let (name, size, ram) = (self.target.name(), self.stored().len(), self.ram()?);
        if let Some(limit) = self.target.ram.filter(|&limit| ram > limit as usize) {
            let message = format!("the script needs {ram} bytes of RAM, but {name} has {limit}");
            return Err(Error::refused(message));
        }
        let flash = self.target.described().map(|board| board.script_flash);
        if let Some(limit) = flash.filter(|&limit| size > limit as usize) {
            let message = format!("the image has {size} bytes, but {name} has room for {limit}");
            return Err(Error::refused(message).with_remedy("-Os makes a smaller image"));
        }
        if self.target.board.is_none() && self.target.firmware.is_none() {
            return Ok(());
        }
        let offered = self.target.functions();
        match self.imports()?.find(|hash| !offered.contains(hash)) {
            Some(hash) => Err(self.load_error(LoadError::MissingFunction(hash))),
            None => Ok(()),
        }
    }

    /// The refusal for an image that did not load, which names a missing function if it can.
    pub fn load_error(&self, error: LoadError) -> Error {
        self.load_error_among(error, self.debug.iter().flat_map(|it| it.imports.iter().cloned()))
    }

    /// Like [`Self::load_error`], given the signatures that the script has `declared`.
    pub fn load_error_among(
        &self,
        error: LoadError,
        declared: impl Iterator<Item = String>,
    ) -> Error {
        let LoadError::MissingFunction(hash) = error else { return Error::refused(error) };
        // If the target has the function, it was the simulator that tried to load the script.
        let is_offered = self.target.functions().contains(&hash);
        let lacking = if is_offered { Target::stock(None).name() } else { self.target.name() };
        let stock = std::iter::once_with(|| Target::stock(None).signatures()).flatten();
        match declared.chain(stock).find(|signature| signature_hash(signature) == hash) {
            Some(signature) => Error::refused(format!(
                "the script needs `{signature}`, which {lacking} lacks or has with another signature"
            )),
            None => Error::refused(error),
        }
    }

    /// The `pub fn` with this name. Without a debug map, `name` must be its whole signature.
    pub fn entry<'a>(&'a self, name: &'a str) -> Result<Entry<'a>> {
        let entries = self.debug.as_ref().map(|debug| &debug.entries[..]);
        let named = |signature: &&String| signature.split('(').next() == Some(name);
        let signature = entries.and_then(|entries| entries.iter().find(named));
        Entry::parse(signature.map_or(name, String::as_str)).ok_or_else(|| {
            Error::Usage(match entries {
                Some([]) => "the script has no `pub fn` to call".into(),
                Some(entries) => {
                    let entries = entries.iter().join("`, `");
                    format!("the script has no `pub fn {name}`; it has `{entries}`")
                }
                None => format!(
                    "with no debug map beside the image, --call needs a whole signature, such as '{name}(int)->int'"
                ),
            })
        })
    }

    /// The error that shows a fault with its source line and the calls that led there.
    pub fn fault_error(&self, fault: &Fault) -> Error {
        match &self.debug {
            Some(debug) => explain(fault, &debug.map, &debug.sources),
            None => Error::Faulted(format!(
                "error: {}\n  at code offset {}\n  (source lines need the image's .map file)",
                fault.message,
                fault.backtrace.iter().dedup().join(", called from ")
            )),
        }
    }
}

fn map_path(image: &Path) -> PathBuf {
    image.with_added_extension("map")
}
