//! The stock firmware: its sources travel inside `puce`, and are built into a cache on first use.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::board::Board;
use crate::{Context, Error, Result, files, tools};

/// The files of `firmware/` and `vm/`, and the root manifest, by their paths in the repository.
static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// How long the firmware of another version of `puce` stays in the cache.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The path of `board`'s stock firmware, an ELF file. Builds it if the cache lacks it.
pub fn firmware(board: &Board) -> Result<PathBuf> {
    let cache = cache()?;
    let mut hasher = DefaultHasher::new();
    SOURCES.hash(&mut hasher);
    let elf = cache.join(format!("elf/{}-{:016x}.elf", board.name, hasher.finish()));
    if elf.exists() {
        return Ok(elf);
    }

    // All versions share one build folder, so that dependencies are compiled once.
    files::create_folder(&cache.join("elf"))?;
    let lock = File::create(cache.join("lock")).and_then(|file| file.lock().map(|()| file));
    let _lock = lock.context(format_args!("cannot lock the cache in {}", cache.display()))?;
    if !elf.exists() {
        eprintln!("building the firmware of {}, once, in {}", board.name, cache.display());
        unpack(&cache.join("sources"))?;
        let built = build(board, &cache)?;
        forget_old(&cache.join("elf"));
        files::write(&elf, &files::read(&built)?)?;
    }
    Ok(elf)
}

/// The folder of the cache: `PUCE_CACHE`, or `puce` in the user's cache folder.
pub fn cache() -> Result<PathBuf> {
    let chosen = std::env::var_os("PUCE_CACHE").filter(|path| !path.is_empty());
    let path = chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("puce")));
    let path = path.ok_or_else(|| {
        Error::refused("there is no home folder to keep the firmware in")
            .with_remedy("set PUCE_CACHE to a folder")
    })?;
    std::path::absolute(path).context("cannot find the cache")
}

/// The carried file at this path in the repository.
pub fn source(path: &str) -> Option<&'static [u8]> {
    SOURCES.iter().find(|(name, _)| *name == path).map(|(_, bytes)| *bytes)
}

/// Writes the carried sources into `folder`, leaving alone the files that are right already.
pub fn unpack(folder: &Path) -> Result {
    for &(name, bytes) in SOURCES {
        let manifest = (name == "Cargo.toml").then(|| vm_workspace(bytes)).transpose()?;
        let bytes = manifest.as_ref().map_or(bytes, String::as_bytes);
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|present| present == bytes) {
            files::create_folder(path.parent().unwrap_or(folder))?;
            files::write(&path, bytes)?;
        }
    }
    Ok(())
}

/// Cuts the root manifest down to the workspace that the VM's crates inherit from.
fn vm_workspace(manifest: &[u8]) -> Result<String> {
    let mut root: toml::Table = toml::from_slice(manifest).context("bad root manifest")?;
    root.retain(|key, _| key == "workspace");
    if let Some(workspace) = root.get_mut("workspace").and_then(toml::Value::as_table_mut) {
        workspace.insert("members".into(), vec!["vm"].into());
        workspace.insert("resolver".into(), "3".into());
        workspace.remove("default-members");
    }
    Ok(root.to_string())
}

fn build(board: &Board, cache: &Path) -> Result<PathBuf> {
    tools::require_target(board.target)?;
    let package = format!("puce-{}", board.name);
    let mut cargo = Command::new("cargo");
    cargo.current_dir(cache.join("sources/firmware"));
    cargo.args(["build", "--release", "--package", &package, "--target", board.target]);
    cargo.arg("--target-dir").arg(cache.join("target"));
    // These are meant for the user's own code, most likely for the desktop.
    cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    tools::run(&mut cargo, tools::INSTALL_RUST)?;
    Ok(cache.join("target").join(board.target).join("release").join(package))
}

/// Tidying is best effort: a file that stays costs only its space.
fn forget_old(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|data| data.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
