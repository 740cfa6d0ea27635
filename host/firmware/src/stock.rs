//! The stock firmware: its sources travel inside `puce`, and are built into a cache on first use.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use cargo_metadata::Message;
use itertools::Itertools;
use puce_base::{Context, Error, Result, files, note, tools};
use puce_boards::{Board, Origin};
use walkdir::WalkDir;

/// The files of `device/`, `firmware/` and `vm/`, and what they inherit, by their paths in the repository.
pub static SOURCES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// How long the firmware of another version of `puce` stays in the cache.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The path of `board`'s stock firmware, an ELF file. Builds it if the cache lacks it.
pub fn firmware(board: &Board) -> Result<PathBuf> {
    firmware_trusting(board, None)
}

/// As [`firmware`]; with a public key, the firmware runs only scripts signed by it.
pub fn firmware_trusting(board: &Board, key: Option<[u8; 32]>) -> Result<PathBuf> {
    if let Origin::Own { file, .. } = &board.origin {
        return Err(Error::refused(format!("{} names no firmware", file.display())).with_remedy(
            "set its `firmware` to an ELF file or a crate's folder, or give --firmware",
        ));
    }
    let cache = cache()?;
    let mut hasher = DefaultHasher::new();
    (SOURCES, key).hash(&mut hasher);
    let elf = cache.join(format!("elf/{}-{:016x}.elf", board.name, hasher.finish()));
    if elf.exists() {
        return Ok(elf);
    }

    // All versions share one build folder, so that dependencies are compiled once.
    files::create_folder(&cache.join("elf"))?;
    let lock = File::create(cache.join("lock")).and_then(|file| file.lock().map(|()| file));
    let _lock = lock.context(format_args!("cannot lock the cache in {}", cache.display()))?;
    if !elf.exists() {
        note(format_args!("building the firmware of {}, once, in {}", board.name, cache.display()));
        remove_strangers(&cache.join("sources"))?;
        unpack(&cache.join("sources"), |_| true)?;
        let built = build(board, key, &cache)?;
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

/// Writes the wanted sources into `folder`, leaving alone the files that are right already.
pub fn unpack(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result {
    for &(name, bytes) in SOURCES.iter().filter(|(name, _)| wanted(name)) {
        let manifest = match name {
            "Cargo.toml" => Some(vm_workspace(bytes)?),
            "firmware/Cargo.toml" => Some(firmware_workspace(bytes)?),
            _ => None,
        };
        let bytes = manifest.as_ref().map_or(bytes, String::as_bytes);
        let path = folder.join(name);
        if !fs::read(&path).is_ok_and(|present| present == bytes) {
            files::create_folder(path.parent().unwrap_or(folder))?;
            files::write(&path, bytes)?;
        }
    }
    Ok(())
}

/// Removes what only another version unpacked: cargo would take it for a module or a member.
fn remove_strangers(folder: &Path) -> Result {
    for entry in WalkDir::new(folder).min_depth(1).contents_first(true).into_iter().flatten() {
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        if !SOURCES.iter().any(|(name, _)| folder.join(name).starts_with(path)) {
            let removed = if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) };
            removed.context(format_args!("cannot remove {}", path.display()))?;
        }
    }
    Ok(())
}

/// Cuts the root manifest down to the workspace that the VM's crates inherit from.
fn vm_workspace(manifest: &[u8]) -> Result<String> {
    let mut root: toml::Table = toml::from_slice(manifest).context("bad root manifest")?;
    root.retain(|key, _| key == "workspace");
    if let Some(workspace) = root.get_mut("workspace").and_then(toml::Value::as_table_mut) {
        workspace.insert("members".into(), vec!["device/*", "vm"].into());
        workspace.insert("resolver".into(), "3".into());
        workspace.remove("default-members");
    }
    Ok(root.to_string())
}

/// Drops the members that `puce` does not carry from the firmware's workspace.
fn firmware_workspace(manifest: &[u8]) -> Result<String> {
    let mut root: toml::Table = toml::from_slice(manifest).context("bad firmware manifest")?;
    let is_carried = |member: &str| {
        let folder = format!("firmware/{}", member.trim_end_matches('*'));
        SOURCES.iter().any(|(name, _)| Path::new(name).starts_with(&folder))
    };
    if let Some(members) = root["workspace"]["members"].as_array_mut() {
        members.retain(|member| member.as_str().is_some_and(is_carried));
    }
    Ok(root.to_string())
}

fn build(board: &Board, key: Option<[u8; 32]>, cache: &Path) -> Result<PathBuf> {
    let mut cargo = cargo(&cache.join("sources/firmware"), board)?;
    cargo.arg(format!("--package=puce-{}", board.name));
    if let Some(key) = key {
        // Cargo notices a new name for certain, and new bytes only by the file's time.
        let path = cache.join(format!("elf/{:02x}.pub", key.iter().format("")));
        files::write(&path, &key)?;
        cargo.arg("--features=puce-runtime/signed").env("PUCE_PUBLIC_KEY", path);
    }
    // These are meant for the user's own code, most likely for the desktop.
    cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    if io::stderr().is_terminal() {
        // It takes a minute, so someone who is watching gets cargo's progress.
        cargo.stderr(Stdio::inherit());
    }
    executable(cargo.arg("--target-dir").arg(cache.join("target")))
}

/// Builds the user's own firmware crate for `board`, and returns the path of its ELF file.
pub fn build_crate(folder: &Path, board: &Board) -> Result<PathBuf> {
    if !folder.join("Cargo.toml").exists() {
        return Err(Error::refused(format!("{} holds no Cargo.toml", folder.display())));
    }
    // Rust's errors show as usual, and so does the progress of the first, long build.
    let quiet = folder.join("target").exists().then_some("--quiet");
    executable(cargo(folder, board)?.args(quiet).stderr(Stdio::inherit()))
}

fn cargo(folder: &Path, board: &Board) -> Result<Command> {
    tools::require_target(board.target)?;
    let mut cargo = Command::new("cargo");
    cargo.current_dir(folder).args(["build", "--release", "--target", board.target]);
    cargo.arg("--message-format=json-render-diagnostics");
    Ok(cargo)
}

/// Runs a build, and returns the one executable that it made.
fn executable(cargo: &mut Command) -> Result<PathBuf> {
    let messages = tools::run(cargo, tools::INSTALL_RUST)?;
    let messages = Message::parse_stream(messages.as_bytes()).flatten();
    let executables = messages.filter_map(|message| match message {
        Message::CompilerArtifact(artifact) => artifact.executable,
        _ => None,
    });
    let built: Vec<_> = executables.map(PathBuf::from).collect();
    let [elf] = built.try_into().map_err(|built: Vec<_>| {
        Error::refused(format!("the firmware's crate has {} executables, not one", built.len()))
            .with_remedy("build it yourself, and name its ELF file")
    })?;
    Ok(elf)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_versions_files_go_and_the_rest_stay() {
        let cache = tempfile::tempdir().unwrap();
        let path = |name| cache.path().join(name);
        unpack(cache.path(), |_| true).unwrap();
        fs::create_dir(path("firmware/boards/gone")).unwrap();
        fs::write(path("firmware/boards/gone/Cargo.toml"), "").unwrap();
        remove_strangers(cache.path()).unwrap();
        assert!(!path("firmware/boards/gone").exists());
        assert!(SOURCES.iter().all(|(name, _)| path(name).is_file()));
    }
}
