//! Compiles a Puce script into a firmware. In `build.rs`:
//!
//! ```no_run
//! puce_build::script("scripts/blink.puce");
//! ```
//!
//! And in the firmware:
//!
//! ```text
//! static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/blink.pbc"));
//! const RAM_CELLS: usize = include!(concat!(env!("OUT_DIR"), "/blink.cells"));
//! ```
//!
//! `blink.cells` holds the length of the `[u32]` that the script must be lent; one with recursion
//! uses whatever more it gets. The script declares the firmware's functions with `extern fn`, or
//! gets them from [`Script::interface`]. Cargo builds again when any of its files changes.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, process};

pub use puce_compiler::Level;
use puce_compiler::diagnostic::render_all;
use puce_compiler::syntax::MAX_SOURCE_BYTES;
use puce_compiler::{Compiled, Loader, Options, interface, source};

/// Compiles the script at `path` into `OUT_DIR`, or shows its errors and fails the build.
pub fn script(path: impl AsRef<Path>) {
    Script::new(path).compile();
}

/// A script to compile, with choices that [`script`] leaves at their defaults.
#[derive(Clone, Debug)]
#[must_use]
pub struct Script {
    path: PathBuf,
    interface: Option<PathBuf>,
    level: Level,
}

impl Script {
    /// The script at `path`, which is relative to the crate's folder.
    pub fn new(path: impl AsRef<Path>) -> Script {
        Script { path: path.as_ref().to_owned(), interface: None, level: Level::default() }
    }

    /// Takes the firmware's functions and its RAM limit from the text that `puce interface` writes.
    pub fn interface(self, path: impl AsRef<Path>) -> Script {
        Script { interface: Some(path.as_ref().to_owned()), ..self }
    }

    /// Sets what to optimise for.
    pub fn level(self, level: Level) -> Script {
        Script { level, ..self }
    }

    /// Compiles the script into `OUT_DIR`, or shows its errors and fails the build.
    pub fn compile(self) {
        let folder = env::var_os("OUT_DIR")
            .ok_or("error: OUT_DIR is not set; call this from build.rs\n".to_owned());
        if let Err(errors) = folder.and_then(|folder| {
            self.compile_into(Path::new(&folder), &mut |line| println!("{line}"))
        }) {
            eprint!("{errors}");
            process::exit(1);
        }
    }

    /// `tell` takes each instruction to Cargo.
    fn compile_into(&self, folder: &Path, tell: &mut dyn FnMut(String)) -> Result<(), String> {
        let failed = |path: &Path, why: &dyn Display| format!("error: {}: {why}\n", path.display());
        let mut files = Files { tell };
        let text = files.text(&self.path).map_err(|why| failed(&self.path, &why))?;
        let mut options = Options { level: self.level, ..Options::default() };
        if let Some(path) = &self.interface {
            options.interface = files.text(path).map_err(|why| failed(path, &why))?;
            options.ram_limit =
                interface::ram_limit(&options.interface).map_err(|why| failed(path, &why))?;
        }

        let Compiled { sources, diagnostics, output } =
            puce_compiler::compile(&self.path.to_string_lossy(), &text, &options, &mut files);
        let messages = render_all(&diagnostics, &sources, false);
        let Some(output) = output else { return Err(messages) };
        messages.lines().for_each(|line| (files.tell)(format!("cargo::warning={line}")));
        let cells = output.ram.div_ceil(4).to_string();
        for (extension, bytes) in [("pbc", output.image.as_slice()), ("cells", cells.as_bytes())] {
            let path =
                folder.join(self.path.file_name().unwrap_or_default()).with_extension(extension);
            self.claim(&path).map_err(|why| failed(&path, &why))?;
            fs::write(&path, bytes).map_err(|why| failed(&path, &why))?;
        }
        Ok(())
    }

    /// Refuses to write over what this build has made of another script with the same name.
    fn claim(&self, output: &Path) -> Result<(), String> {
        static SOURCES: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
        let source = self.path.canonicalize().map_err(|why| why.to_string())?;
        let mut sources = SOURCES.lock().map_err(|why| why.to_string())?;
        match sources.entry(output.to_owned()).or_insert_with(|| source.clone()) {
            first if *first == source => Ok(()),
            first => Err(format!("{} goes here too; rename one of the two", first.display())),
        }
    }
}

/// Reads files, and tells Cargo to watch them.
struct Files<'a> {
    tell: &'a mut dyn FnMut(String),
}

impl Files<'_> {
    fn text(&mut self, path: &Path) -> Result<String, String> {
        (self.tell)(format!("cargo::rerun-if-changed={}", path.display()));
        let (mut bytes, past_limit) = (Vec::new(), MAX_SOURCE_BYTES as u64 + 8);
        let read = fs::File::open(path).and_then(|it| it.take(past_limit).read_to_end(&mut bytes));
        read.map_err(|why| why.to_string())?;
        source::decode(&path.to_string_lossy(), bytes).map_err(|why| why.to_string())
    }
}

impl Loader for Files<'_> {
    fn read(&mut self, path: &str) -> Result<String, String> {
        self.text(Path::new(path))
    }

    fn real_path(&self, path: &str) -> Option<String> {
        Some(fs::canonicalize(path).ok()?.to_string_lossy().into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Compiles `main.puce` among these files, and gives the folder and what Cargo is told.
    fn build(files: &[(&str, &str)]) -> Result<(tempfile::TempDir, Vec<String>), String> {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        let mut told = Vec::new();
        Script::new(folder.path().join("main.puce"))
            .interface(folder.path().join("board.puce"))
            .compile_into(folder.path(), &mut |line| told.push(line))?;
        Ok((folder, told))
    }

    const BOARD: (&str, &str) = ("board.puce", "// ram: 1024\nextern fn led.set(on: bool)");

    #[test]
    fn writes_the_image_and_watches_every_file() {
        let main = "import blink\nvar spare = 1\nblink.once()\ntest \"lit\" { assert(sim.pin(1)) }";
        let (folder, told) =
            build(&[BOARD, ("main.puce", main), ("blink.puce", "pub fn once() { led.set(true) }")])
                .unwrap();
        let image = fs::read(folder.path().join("main.pbc")).unwrap();
        let needed = puce_vm::Image::parse(&image).unwrap().body.ram_bytes().unwrap() / 4;
        assert_eq!(
            fs::read_to_string(folder.path().join("main.cells")).unwrap(),
            needed.to_string()
        );
        for name in ["main.puce", "board.puce", "blink.puce"] {
            assert!(told.contains(&format!(
                "cargo::rerun-if-changed={}",
                folder.path().join(name).display()
            )));
        }
        assert!(told.contains(&"cargo::warning=warning: unused variable `spare`".to_owned()));
    }

    #[cfg(unix)]
    #[test]
    fn a_link_leads_to_the_same_module() {
        let (folder, _) =
            build(&[BOARD, ("main.puce", ""), ("a.puce", "pub struct P {}")]).unwrap();
        let main = folder.path().join("main.puce");
        std::os::unix::fs::symlink("a.puce", folder.path().join("b.puce")).unwrap();
        fs::write(&main, "import a\nimport b\nlet _p: a.P = b.P {}").unwrap();
        Script::new(main).compile_into(folder.path(), &mut drop).unwrap();
    }

    #[test]
    fn two_scripts_cannot_share_an_image() {
        let [(first, _), (second, _)] = [0, 1].map(|_| build(&[BOARD, ("main.puce", "")]).unwrap());
        let error =
            Script::new(second.path().join("main.puce")).compile_into(first.path(), &mut drop);
        assert!(error.unwrap_err().contains("goes here too"));
    }

    #[test]
    fn errors_name_their_cause() {
        let error = |main| build(&[BOARD, ("main.puce", main)]).unwrap_err();
        assert!(error("led.set(1)").contains("main.puce:1:9"));
        assert!(error("var big: [int; 999]\nbig.sort()").contains("has 1024 for scripts"));
        assert!(build(&[BOARD]).unwrap_err().contains("main.puce: "));
    }
}
