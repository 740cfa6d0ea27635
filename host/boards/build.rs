//! Gathers the description and the interface of each folder in `firmware/boards`.

use std::path::Path;
use std::{env, fs};

const FOLDER: &str = "../../firmware/boards";

fn main() {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut boards = Vec::new();
    for entry in fs::read_dir(FOLDER).expect("the crate lies in the repository").flatten() {
        let (name, folder) = (entry.file_name().display().to_string(), entry.path());
        if folder.is_dir() {
            let description = fs::read_to_string(folder.join("board.toml"))
                .unwrap_or_else(|error| panic!("cannot read the board.toml of {name}: {error}"));
            // A new board has none yet, since it takes `puce` to write it.
            let interface = fs::read_to_string(folder.join("interface.puce")).unwrap_or_default();
            boards.push((name, description, interface));
        }
    }
    boards.sort();
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("stock.rs"), format!("&{boards:?}")).expect("it is writable");
}
