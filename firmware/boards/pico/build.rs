//! Passes the linker scripts from here, where `RUSTFLAGS` cannot displace them.

fn main() {
    println!("cargo::rerun-if-changed=memory.x");
    println!("cargo::rustc-link-search={}", env!("CARGO_MANIFEST_DIR"));
    for script in ["link.x", "link-rp.x", "defmt.x", "puce.x"] {
        println!("cargo::rustc-link-arg=-T{script}");
    }
}
