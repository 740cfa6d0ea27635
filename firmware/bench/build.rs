//! Links with the script that `puce-harness` writes.

fn main() {
    println!("cargo::rustc-link-arg-bins=-Tharness.x");
}
