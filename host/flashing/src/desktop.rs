//! The desktop's side of a connection, which a test can replace.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

/// What flashing uses of the machine that it runs on.
pub struct Desktop<'a> {
    /// Takes what the script prints.
    pub out: &'a mut dyn Write,
    /// Takes everything else.
    pub notes: &'a mut dyn Write,
    /// Set to leave at the next moment when that harms nothing.
    pub interrupt: &'a AtomicBool,
    /// The debug probes.
    #[cfg(feature = "probe")]
    pub probes: &'a crate::probe::Probes,
}

impl Desktop<'_> {
    pub(crate) fn note(&mut self, line: impl Display) {
        // That nobody reads the notes is no reason to leave an update half done.
        let _ = writeln!(self.notes, "{line}");
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }
}
