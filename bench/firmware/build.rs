//! Links with the memory map of the stock board that a feature names.

fn main() {
    let features = std::env::var("CARGO_CFG_FEATURE").expect("cargo sets it");
    let board = features.split(',').find(|&feature| feature != "small").expect("a board's feature");
    let folder = format!("{}/../../firmware/boards/{board}", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed={folder}/memory.x");
    println!("cargo::rustc-link-search={folder}");
    // cortex-m-rt includes the memory map by itself.
    let memory = (board == "riscv32-virt").then_some("memory.x");
    for script in memory.into_iter().chain(["link.x", "defmt.x", "puce.x"]) {
        println!("cargo::rustc-link-arg=-T{script}");
    }
}
