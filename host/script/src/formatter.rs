//! Formatting scripts in their files.

use std::collections::HashSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use puce_base::{Context, Error, Result, files, output};
use puce_compiler::format::format;
use puce_compiler::source::{Sources, decode};

use crate::{MessageFormat, scripts_in};

/// How files are formatted.
pub struct Formatter {
    /// Changes nothing: lists the files that would change, and fails if there are any.
    pub check: bool,
    /// How syntax errors are written.
    pub message_format: MessageFormat,
}

impl Formatter {
    /// Formats files, the scripts in folders, and for `-` standard input.
    ///
    /// One file's failure does not stop the others.
    pub fn format_all(&self, paths: &[PathBuf]) -> Result {
        let (mut outcome, mut seen) = (Ok(()), HashSet::new());
        let mut is_new = |path: &Path| path.canonicalize().map_or(true, |real| seen.insert(real));
        for path in paths.iter().flat_map(|path| scripts_in(path)) {
            let done =
                path.and_then(|path| if is_new(&path) { self.format(&path) } else { Ok(()) });
            if let Err(error) = done {
                error.show();
                outcome = Err(Error::Reported);
            }
        }
        outcome
    }

    fn format(&self, path: &Path) -> Result {
        let is_piped = path == Path::new("-");
        let name = if is_piped { "<stdin>".into() } else { path.to_string_lossy() };
        let text = if is_piped { read_piped(&name)? } else { files::read_text(path)? };
        let formatted = format(&name, &text).or_else(|errors| {
            let mut sources = Sources::new();
            sources.add(&*name, &*text);
            self.message_format.show(&errors, &sources).and(Err(Error::Reported))
        })?;
        if is_piped && !self.check {
            Ok(output().write_all(formatted.as_bytes())?)
        } else if formatted == text {
            Ok(())
        } else if self.check {
            writeln!(output(), "{name}")?;
            Err(Error::Reported)
        } else if path.metadata().is_ok_and(|data| data.permissions().readonly()) {
            Err(Error::refused(format!("{name} is read-only")))
        } else {
            files::rewrite(path, text.as_bytes(), formatted.as_bytes())
        }
    }
}

fn read_piped(name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let past_limit = puce_compiler::syntax::MAX_SOURCE_BYTES as u64 + 8;
    io::stdin().take(past_limit).read_to_end(&mut bytes).context("cannot read standard input")?;
    decode(name, bytes).map_err(Error::refused)
}
