//! Reading and writing files, with errors that name them.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use crate::{Context, Error, Result};

/// No script, image or firmware comes near this, and it keeps `/dev/zero` from filling the memory.
const LARGEST_FILE: u64 = 256 << 20;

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
    puce_compiler::source::decode(&path.to_string_lossy(), read(path)?).map_err(Error::refused)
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
