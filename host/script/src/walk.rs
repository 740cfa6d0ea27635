//! Finding the scripts in a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use puce_base::{Error, Result};
use walkdir::{DirEntry, WalkDir};

/// `path` itself, or the scripts in that folder, leaving out hidden folders and build output.
///
/// Links are followed. Each folder is searched once, and none that holds `path`.
pub fn scripts_in(path: &Path) -> Vec<Result<PathBuf>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let root = path.canonicalize().unwrap_or_default();
    let mut searched: HashSet<PathBuf> = root.ancestors().map(Path::to_owned).collect();
    let is_searched = |entry: &DirEntry| {
        let is_new = |folder| searched.insert(folder);
        entry.depth() == 0
            || !is_left_out(entry.path())
                && (!entry.file_type().is_dir() || entry.path().canonicalize().is_ok_and(is_new))
    };
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    let script = |entry: Result<DirEntry, walkdir::Error>| match entry {
        Ok(entry) => (entry.file_type().is_file() && is_script(entry.path()))
            .then(|| Ok(short(entry.path()))),
        Err(error) => match error.path() {
            _ if error.loop_ancestor().is_some() => None,
            Some(path) if is_left_out(path) => None,
            // Reading a script whose link leads nowhere says so.
            Some(path) if path.is_symlink() && !path.exists() => {
                is_script(path).then(|| Ok(short(path)))
            }
            _ => Some(Err(Error::refused(error))),
        },
    };
    entries.filter_entry(is_searched).filter_map(script).collect()
}

fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name == "target" || name == "node_modules"
}

fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "puce" || it == "algo")
}

fn short(path: &Path) -> PathBuf {
    path.strip_prefix(".").unwrap_or(path).to_owned()
}
