//! Links with the memory map of the stock board that a feature names.

use std::{env, fs};

fn main() {
    let features = env::var("CARGO_CFG_FEATURE").expect("cargo sets it");
    let map_of = |board| fs::read_to_string(format!("../boards/{board}/memory.x")).ok();
    let Some(map) = features.split(',').find_map(map_of) else { return };
    println!("cargo::rerun-if-changed=../boards");
    let folder = env::var("OUT_DIR").expect("cargo sets it");
    // QEMU gives the micro:bit this much when asked, so that its processor meets large scripts too.
    let map = map.replace("LENGTH = 16K", "LENGTH = 256K");
    fs::write(format!("{folder}/memory.x"), map).expect("the folder is writable");
    println!("cargo::rustc-link-search={folder}");
    // cortex-m-rt includes the memory map by itself.
    let memory = features.contains("riscv").then_some("memory.x");
    for script in memory.into_iter().chain(["link.x", "defmt.x", "puce.x"]) {
        println!("cargo::rustc-link-arg-bins=-T{script}");
    }
}
