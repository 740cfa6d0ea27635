//! Lists the sources of the stock firmware for `puce` to carry, so it works without its checkout.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The firmware needs the VM and the crates beside it, whose manifests inherit from the root's.
const CARRIED: [&str; 5] = ["Cargo.toml", "device", "firmware", "rustfmt.toml", "vm"];
const ROOT: &str = "../..";
const LEFT_OUT: [&str; 2] = ["target", "tests"];
/// Firmware that only tests or measures Puce itself.
const NOT_CARRIED: [&str; 4] =
    ["firmware/bench", "firmware/footprint", "firmware/harness", "firmware/trials"];

fn main() {
    env::set_current_dir(ROOT).expect("the crate lies in the repository");
    let mut list = String::from("&[\n");
    for root in CARRIED {
        add(root, &mut list);
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("sources.rs"), list + "]\n").expect("OUT_DIR is writable");
}

fn add(path: &str, list: &mut String) {
    if NOT_CARRIED.contains(&path) {
        return;
    }
    if Path::new(path).is_file() {
        println!("cargo::rerun-if-changed={ROOT}/{path}");
        let bytes = format!(
            "include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{ROOT}/\", {path:?}))"
        );
        return writeln!(list, "({path:?}, {bytes}),").expect("a string grows");
    }
    // Cargo watches a folder with all that is under it, which for `firmware` includes `target`.
    if path != "firmware" {
        println!("cargo::rerun-if-changed={ROOT}/{path}");
    }
    let entries = fs::read_dir(path).unwrap_or_else(|error| panic!("cannot list {path}: {error}"));
    let mut names: Vec<_> =
        entries.flatten().filter_map(|e| e.file_name().into_string().ok()).collect();
    names.sort();
    for name in names.iter().filter(|&name| !LEFT_OUT.contains(&&**name) && !name.starts_with('.'))
    {
        add(&format!("{path}/{name}"), list);
    }
}
