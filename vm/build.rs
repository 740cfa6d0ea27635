//! Lets a firmware's linker find `puce.x`, and names the kind of processor that the VM is built for.

/// Each kind that the VM is tuned for, with the prefixes of its targets. Any other runs it as it is.
const CORES: [(&str, &[&str]); 3] = [
    ("thumb1", &["thumbv6m-none-", "thumbv8m.base-none-"]),
    ("thumb2", &["thumbv7m-none-", "thumbv7em-none-", "thumbv8m.main-none-"]),
    ("rv32im", &["riscv32im"]),
];

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-search={}/link", env!("CARGO_MANIFEST_DIR"));
    let target = std::env::var("TARGET").expect("cargo sets TARGET");
    for (core, prefixes) in CORES {
        println!("cargo::rustc-check-cfg=cfg({core})");
        if prefixes.iter().any(|prefix| target.starts_with(prefix)) {
            println!("cargo::rustc-cfg={core}");
        }
    }
}
