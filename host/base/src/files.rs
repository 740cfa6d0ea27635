//! Reading and writing files, with errors that name them.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::string::FromUtf8Error;

use tempfile::NamedTempFile;

use crate::{Context, Error, Result};

/// No script, image or firmware comes near this, and it keeps `/dev/zero` from filling the memory.
const LARGEST_FILE: u64 = 256 << 20;

/// The compiler's limit on a script. The simulator uses this crate and must not need the compiler,
/// so a test holds the two together.
const LARGEST_TEXT: u64 = 16 << 20;

/// How the text of a private key begins.
pub const PRIVATE_KEY: &str = "-----BEGIN PRIVATE KEY-----";

/// The bytes of a file.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    read_up_to(path, LARGEST_FILE)
}

fn read_up_to(path: &Path, most: u64) -> Result<Vec<u8>> {
    let bytes =
        first_bytes(path, most + 1).context(format_args!("cannot read {}", path.display()))?;
    if bytes.len() as u64 > most {
        let (path, limit) = (path.display(), most >> 20);
        return Err(Error::refused(format!("{path} is past the limit of {limit} MiB")));
    }
    Ok(bytes)
}

fn first_bytes(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The text of a UTF-8 file, which is no larger than a script may be.
pub fn read_text(path: &Path) -> Result<String> {
    decode(&path.to_string_lossy(), read_up_to(path, LARGEST_TEXT)?)
}

/// A file's bytes as text. A private key is refused, since error messages quote their source.
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    let text = String::from_utf8(bytes).map_err(|error| not_utf8(name, &error))?;
    if text.trim_start_matches('\u{feff}').trim_start().starts_with(PRIVATE_KEY) {
        return Err(Error::refused(format!("{name} is a private key, which only --key takes")));
    }
    Ok(text)
}

fn not_utf8(name: &str, error: &FromUtf8Error) -> Error {
    let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
    let valid = String::from_utf8_lossy(valid);
    let lines = valid.strip_prefix('\u{feff}').unwrap_or(&valid).split('\n');
    let (line, column) = lines.fold((0, 0), |(line, _), text| (line + 1, text.chars().count() + 1));
    Error::refused(format_args!(
        "{name}:{line}:{column}: this file is not UTF-8 (byte 0x{:02X}); \
         save it with the UTF-8 encoding",
        rest[0]
    ))
}

/// Refuses a place for output that has no folder, or that holds a file of another kind: one with
/// neither this extension nor one of these beginnings.
pub fn check_output(path: &Path, extension: &str, beginnings: &[&[u8]]) -> Result {
    check_output_by(path, &format!(".{extension} file"), |real, bytes| {
        has_extension(real, extension) || beginnings.iter().any(|start| bytes.starts_with(start))
    })
}

/// Like [`check_output`], where `is_own` tells the `kind` by a file's real path and its bytes.
pub fn check_output_by(path: &Path, kind: &str, is_own: impl Fn(&Path, &[u8]) -> bool) -> Result {
    let what = format!("cannot write {}", path.display());
    // A link is judged by the file that it leads to.
    let Ok(real) = path.canonicalize() else {
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        return fs::metadata(folder).map(drop).context(what);
    };
    if real.is_dir() {
        return Err(Error::refused(format!("{what}: it is a folder")));
    }
    if !real.is_file() {
        return Ok(());
    }
    let bytes = first_bytes(&real, LARGEST_FILE).context(what)?;
    if bytes.is_empty() || is_own(&real, &bytes) {
        return Ok(());
    }
    Err(Error::Usage(format!("{} exists already, and is no {kind}", path.display())))
}

/// The one spelling of a path, without links. The file itself need not exist.
pub fn real_path(path: &Path) -> PathBuf {
    let in_real_folder = || {
        let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
        Some(folder.join(path.file_name()?))
    };
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| path.to_owned())
}

/// Whether the path ends in this extension, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// Writes a file so that it is never seen, or left, half written.
///
/// A file that exists keeps its permissions and, if this user may give it away, its owner. A
/// symbolic link keeps pointing at it.
pub fn write(path: &Path, bytes: &[u8]) -> Result {
    let replace = || {
        if !path.is_file() && path.symlink_metadata().is_ok() {
            // A device, a pipe or a link to a new file can be written to, but must not be replaced.
            return fs::write(path, bytes);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        draft(&path, bytes)?.persist(&path).map(drop).map_err(io::Error::from)
    };
    replace().context(format_args!("cannot write {}", path.display()))
}

/// Changes a file that holds `old` to hold `new`. It keeps its owner, its other names and its
/// attributes, and if the write fails it keeps `old`.
pub fn rewrite(path: &Path, old: &[u8], new: &[u8]) -> Result {
    let what = format!("cannot write {}", path.display());
    let real = path.canonicalize().context(&what)?;
    let mut file = File::options().write(true).open(&real).context(&what)?;
    // The draft meets a full disk first, and outlives a crash in the middle of the overwriting.
    let draft = draft(&real, new).context(&what)?;
    draft.as_file().sync_all().context(&what)?;
    if is_interchangeable(&file, draft.as_file()) {
        return draft.persist(&real).map(drop).context(what);
    }
    let Err(cause) = overwrite(&mut file, new) else { return Ok(()) };
    let error = Error::refused(format!("{what}: {cause}"));
    if overwrite(&mut file, old).is_ok() {
        return Err(error);
    }
    let (_, copy) = draft.keep().context(what)?;
    Err(error.with_remedy(format!("its whole text is in {}", copy.display())))
}

/// A new file with these bytes, beside `path` and as like it as this user can make it.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(data) = fs::metadata(path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(file.as_file(), Some(data.uid()), Some(data.gid()));
        }
        file.as_file().set_permissions(data.permissions())?;
    }
    file.write_all(bytes)?;
    Ok(file)
}

/// Whether nothing is lost by putting `draft` in the place of `file`.
#[cfg(target_os = "linux")]
fn is_interchangeable(file: &File, draft: &File) -> bool {
    use std::os::unix::fs::MetadataExt;
    let owner_if_plain = |file: &File| {
        // Access lists are among the extended attributes.
        let attributes = rustix::fs::flistxattr(file, &mut [0u8; 0]).unwrap_or(0);
        let data = file.metadata().ok().filter(|data| data.nlink() == 1 && attributes == 0)?;
        Some((data.uid(), data.gid()))
    };
    owner_if_plain(file).is_some_and(|owner| owner_if_plain(draft) == Some(owner))
}

#[cfg(not(target_os = "linux"))]
fn is_interchangeable(_: &File, _: &File) -> bool {
    false
}

fn overwrite(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Creates a folder and those above it.
pub fn create_folder(path: &Path) -> Result {
    fs::create_dir_all(path).context(format_args!("cannot create {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_the_compiler_reads_it() {
        assert_eq!(LARGEST_TEXT, puce_compiler::syntax::MAX_SOURCE_BYTES as u64);
        for valid in ["", "\u{feff}é", "a\n", "a\r\n\t🙂", "a\rb"] {
            let bytes = [valid.as_bytes(), b"\xE9!"].concat();
            let theirs = puce_compiler::source::decode("a", bytes.clone()).unwrap_err();
            assert_eq!(decode("a", bytes).unwrap_err().to_string(), theirs.to_string());
        }
    }
}
