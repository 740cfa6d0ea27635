//! `puce fmt`, and `puce lsp` through Neovim and message by message.

mod fmt;
mod neovim;
mod protocol;

use std::fs;

use tempfile::TempDir;

const PUCE: &str = env!("CARGO_BIN_EXE_puce");
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A folder with these files, and a space and an accent in its own name.
fn folder_with(files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::with_prefix("puce été ").unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

#[test]
fn the_grammars_know_every_keyword() {
    use puce_compiler::syntax::token::{KEYWORDS, SOFT_KEYWORDS};
    for grammar in ["vscode/puce.tmLanguage.json", "neovim/puce.vim"] {
        let text =
            fs::read_to_string(format!("{ROOT}/editors/{grammar}")).unwrap().replace("\\b", " ");
        let words: Vec<_> = text.split(|it: char| !it.is_alphabetic()).collect();
        for keyword in KEYWORDS.iter().map(|(word, _)| word).chain(SOFT_KEYWORDS) {
            assert!(words.contains(keyword), "{grammar} lacks `{keyword}`");
        }
    }
}
