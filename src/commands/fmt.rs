//! `puce fmt`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use puce_compiler::format::format;
use puce_compiler::source::{Sources, decode};
use walkdir::{DirEntry, WalkDir};

use crate::script::MessageFormat;
use crate::{Context, Error, Result, files};

/// Rewrite scripts in the one style
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  puce fmt\n  puce fmt --check main.puce drivers/\n  puce fmt - < blink.puce"
)]
pub struct Args {
    /// Files, or folders to search for .puce and .algo files; `-` formats standard input
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Change nothing: list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
    /// How to write syntax errors, on standard error
    #[arg(long, value_enum, default_value_t, value_name = "FORMAT")]
    message_format: MessageFormat,
}

impl Args {
    /// One file's failure does not stop the others.
    pub fn run(self) -> Result {
        let mut outcome = Ok(());
        for path in self.paths.iter().flat_map(|path| scripts(path)) {
            match path.and_then(|path| self.format(&path)) {
                Ok(()) => {}
                Err(Error::OutputClosed) => return outcome,
                Err(error) => {
                    error.show();
                    outcome = Err(Error::Reported);
                }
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
            Ok(io::stdout().write_all(formatted.as_bytes())?)
        } else if formatted == text {
            Ok(())
        } else if self.check {
            // The exit status tells, even if nobody reads the list.
            let _ = writeln!(io::stdout(), "{name}");
            Err(Error::Reported)
        } else if path.metadata().is_ok_and(|data| data.permissions().readonly()) {
            Err(Error::refused(format!("{name} is read-only")))
        } else {
            files::write(path, formatted.as_bytes())
        }
    }
}

fn read_piped(name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let past_limit = puce_compiler::syntax::MAX_FILE_BYTES as u64 + 8;
    io::stdin().take(past_limit).read_to_end(&mut bytes).context("cannot read standard input")?;
    decode(name, bytes).map_err(Error::refused)
}

/// `path` itself, or the scripts in that folder, leaving out hidden folders and build output.
pub(super) fn scripts(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || name == "target" || name == "node_modules")
    };
    let is_script = |entry: &DirEntry| {
        entry.file_type().is_file()
            && entry.path().extension().is_some_and(|it| it == "puce" || it == "algo")
    };
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_searched);
    let scripts = entries.filter(|entry| entry.as_ref().map_or(true, is_script));
    let short = |entry: DirEntry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned();
    scripts.map(|entry| entry.map(short).map_err(Error::refused)).collect()
}
