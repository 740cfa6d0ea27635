//! How the compiler gets the files that a script imports, since it does no I/O itself.

use crate::syntax::tree::Import;

/// Gives the files that `import`s name. A function from a path to its text is one.
pub trait Loader {
    /// A file's text, or why there is none. The path is the importing file's with its last part
    /// replaced: `import drivers.bme280` in `a/b.puce` is `a/drivers/bme280.puce`.
    fn read(&mut self, path: &str) -> Result<String, String>;

    /// The one spelling that all paths to a file share, or nothing if there is no such file.
    fn real_path(&self, path: &str) -> Option<String> {
        Some(path.to_owned())
    }

    /// The path that an `import` in the file `importer` loads, and its real path. If `importer` is a
    /// link, the file is beside the link or else beside what that leads to.
    fn locate(&self, import: &Import, importer: &str) -> (String, String) {
        let found = |path: String| self.real_path(&path).map(|real| (path, real));
        let beside = import.file(importer);
        found(beside.clone())
            .or_else(|| found(import.file(&self.real_path(importer)?)))
            .unwrap_or_else(|| (beside.clone(), beside))
    }
}

impl<F: FnMut(&str) -> Result<String, String>> Loader for F {
    fn read(&mut self, path: &str) -> Result<String, String> {
        self(path)
    }
}

/// The [`Loader`] for a script that is one piece of text.
pub fn no_imports(_path: &str) -> Result<String, String> {
    Err("there are no other files".to_owned())
}
