//! `puce fmt`, and `puce lsp` through Neovim and message by message.

mod fmt;
mod neovim;
mod protocol;

use std::fs;

use puce_support::command::Folder;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn folder_with(files: &[(&str, &[u8])]) -> Folder {
    files.iter().fold(Folder::empty(), |folder, (name, bytes)| folder.with(name, bytes))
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
