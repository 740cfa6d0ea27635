//! Noticing that a script, or a file that it imports, has been saved.
//!
//! The few files are polled by name between reads of the board's log. That sees through editors
//! that save by renaming, and works on shared folders, which send no events.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use puce_base::Result;
use puce_compiler::Loader;
use puce_script::{Disk, Options, Script};

use crate::desktop::Desktop;

/// How long the files must stay as they are. An editor may empty one before it writes it.
const SETTLE: Duration = Duration::from_millis(50);

type Stamp = Option<(SystemTime, u64)>;

pub struct Watcher<'a> {
    options: &'a Options,
    stamps: BTreeMap<PathBuf, Stamp>,
    changed_at: Option<Instant>,
}

impl<'a> Watcher<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let path = options.path()?;
        puce_base::files::read(&path)?;
        Ok(Self { options, stamps: [(path.clone(), stamp(&path))].into(), changed_at: None })
    }

    /// Compiles the script, or says why it does not compile.
    pub fn load(&mut self, desktop: &mut Desktop<'_>) -> Option<Script> {
        // Stamps are taken first, so that a save during the compilation is seen after it.
        self.add_imports();
        let loaded = self.options.load().inspect_err(|error| {
            desktop.note(format_args!(
                "{}the board keeps its script; waiting for a save",
                error.report()
            ));
        });
        loaded.ok()
    }

    /// Whether there has been a save since this was last true.
    pub fn has_changed(&mut self) -> bool {
        for (path, seen) in &mut self.stamps {
            let now = stamp(path);
            if std::mem::replace(seen, now) != now {
                self.changed_at = Some(Instant::now());
            }
        }
        self.changed_at.take_if(|time| time.elapsed() >= SETTLE).is_some()
    }

    /// Watches every file that the script tries to import, even one that does not exist yet.
    fn add_imports(&mut self) {
        let Ok(source) = self.options.source() else { return };
        let name = source.path.to_string_lossy();
        puce_compiler::check(&name, &source.text, &source.options, self);
    }
}

impl Loader for Watcher<'_> {
    fn read(&mut self, path: &str) -> Result<String, String> {
        self.stamps.entry(path.into()).or_insert_with(|| stamp(path.as_ref()));
        Disk.read(path)
    }

    fn real_path(&self, path: &str) -> Option<String> {
        Disk.real_path(path)
    }
}

fn stamp(path: &Path) -> Stamp {
    let data = fs::metadata(path).ok()?;
    Some((data.modified().ok()?, data.len()))
}
