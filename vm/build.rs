//! Lets a firmware's linker find `puce.x`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-search={}/link", env!("CARGO_MANIFEST_DIR"));
}
