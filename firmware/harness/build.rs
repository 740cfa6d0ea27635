//! Writes `harness.x`, the one linker script that a firmware on this crate needs.

use std::{env, fs};

fn main() {
    let features = env::var("CARGO_CFG_FEATURE").expect("cargo sets it");
    let map_of = |board| fs::read_to_string(format!("../boards/{board}/memory.x")).ok();
    let mut map = features.split(',').find_map(map_of).expect("a feature names the board");
    if cfg!(feature = "large-ram") {
        map = map.replace("LENGTH = 16K", "LENGTH = 256K");
    }
    // cortex-m-rt includes the memory map by itself.
    let is_riscv = env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "riscv32");
    let scripts = is_riscv.then_some("memory.x").into_iter().chain(["link.x", "defmt.x", "puce.x"]);
    let includes: String = scripts.map(|script| format!("INCLUDE {script}\n")).collect();

    let folder = env::var("OUT_DIR").expect("cargo sets it");
    for (name, text) in [("memory.x", map), ("harness.x", includes)] {
        fs::write(format!("{folder}/{name}"), text).expect("the folder is writable");
    }
    println!("cargo::rerun-if-changed=../boards");
    println!("cargo::rustc-link-search={folder}");
}
