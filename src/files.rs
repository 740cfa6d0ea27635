//! Reading and writing files, with errors that name them.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use crate::{Context, Error, Result};

/// No script, image or firmware comes near this, and it keeps `/dev/zero` from filling the memory.
const LARGEST_FILE: u64 = 256 << 20;

/// How the text of a private key begins.
pub const PRIVATE_KEY: &str = "-----BEGIN PRIVATE KEY-----";

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes))
        .context(format_args!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > LARGEST_FILE {
        let (path, limit) = (path.display(), LARGEST_FILE >> 20);
        return Err(Error::refused(format!("{path} is over the limit of {limit} MiB for a file")));
    }
    Ok(bytes)
}

/// The text of a UTF-8 file.
pub fn read_text(path: &Path) -> Result<String> {
    decode(&path.to_string_lossy(), read(path)?)
}

/// A file's bytes as text. A private key is refused, since error messages quote their source.
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    let text = puce_compiler::source::decode(name, bytes).map_err(Error::refused)?;
    if text.trim_start_matches('\u{feff}').trim_start().starts_with(PRIVATE_KEY) {
        return Err(Error::refused(format!("{name} is a private key, which only --key takes")));
    }
    Ok(text)
}

/// Refuses a place for output that has no folder, or that holds a file of another kind: one with
/// neither this extension nor one of these beginnings.
pub fn check_output(path: &Path, extension: &str, beginnings: &[&[u8]]) -> Result {
    let what = format!("cannot write {}", path.display());
    // A link is judged by the file that it leads to.
    let Ok(real) = path.canonicalize() else {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        return fs::metadata(folder).map(drop).context(what);
    };
    if real.is_dir() {
        return Err(Error::refused(format!("{what}: it is a folder")));
    }
    if real.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension)) || !real.is_file() {
        return Ok(());
    }
    let mut head = Vec::new();
    File::open(real).and_then(|file| file.take(16).read_to_end(&mut head)).context(what)?;
    if head.is_empty() || beginnings.iter().any(|beginning| head.starts_with(beginning)) {
        return Ok(());
    }
    Err(Error::Usage(format!("{} exists already, and is no .{extension} file", path.display())))
}

/// Writes a file so that it is never seen, or left, half written.
///
/// A file that exists keeps its permissions, and a link keeps pointing at it.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    replace(path, bytes).context(format_args!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let present = fs::metadata(path).ok();
    if present.as_ref().is_some_and(|data| !data.is_file()) {
        // A device or a pipe can be written to, but must not be replaced.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(data) = present {
        file.as_file().set_permissions(data.permissions())?;
    }
    file.persist(&path)?;
    Ok(())
}

/// Creates a folder and those above it.
pub fn create_folder(path: &Path) -> Result {
    fs::create_dir_all(path).context(format_args!("cannot create {}", path.display()))
}
