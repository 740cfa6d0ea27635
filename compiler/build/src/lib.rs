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

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{env, fs, process};

pub use puce_compiler::Level;
use puce_compiler::diagnostic::render_all;
use puce_compiler::{Compiled, Options, interface, source};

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
        let mut read = |path: &Path| {
            tell(format!("cargo::rerun-if-changed={}", path.display()));
            let bytes = fs::read(path).map_err(|why| why.to_string())?;
            source::decode(&path.to_string_lossy(), bytes).map_err(|why| why.to_string())
        };
        let text = read(&self.path).map_err(|why| failed(&self.path, &why))?;
        let mut options = Options { level: self.level, ..Options::default() };
        if let Some(path) = &self.interface {
            options.interface = read(path).map_err(|why| failed(path, &why))?;
            options.ram_limit =
                interface::ram_limit(&options.interface).map_err(|why| failed(path, &why))?;
        }

        let Compiled { sources, diagnostics, output } =
            puce_compiler::compile(&self.path.to_string_lossy(), &text, &options, &mut |path| {
                read(Path::new(path))
            });
        let messages = render_all(&diagnostics, &sources, false);
        let Some(output) = output else { return Err(messages) };
        messages.lines().for_each(|line| tell(format!("cargo::warning={line}")));
        let cells = output.ram.div_ceil(4).to_string();
        for (extension, bytes) in [("pbc", output.image.as_slice()), ("cells", cells.as_bytes())] {
            let path =
                folder.join(self.path.file_name().unwrap_or_default()).with_extension(extension);
            fs::write(&path, bytes).map_err(|why| failed(&path, &why))?;
        }
        Ok(())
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

    #[test]
    fn errors_name_their_cause() {
        let error = |main| build(&[BOARD, ("main.puce", main)]).unwrap_err();
        assert!(error("led.set(1)").contains("main.puce:1:9"));
        assert!(error("var big: [int; 999]\nbig.sort()").contains("has 1024 for scripts"));
        assert!(build(&[BOARD]).unwrap_err().contains("main.puce: "));
    }
}
