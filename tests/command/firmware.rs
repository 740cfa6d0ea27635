//! The VM, as it links into a firmware.

use std::process::Command;

use puce_boards::Board;
use puce_firmware::stock;

use crate::Ran;

/// Links `firmware/footprint`, whose panic handler calls a function that does not exist.
fn link_alone(board: &str, options: &[&str]) -> Ran {
    let mut cargo = Command::new("cargo");
    cargo.current_dir("firmware").args(["build", "--locked", "--package=puce-footprint"]);
    cargo.args(["--target", Board::named(board).unwrap().target]).args(options);
    // The stock firmware has compiled the same dependencies there.
    cargo.arg("--target-dir").arg(stock::cache().unwrap().join("target"));
    cargo.output().unwrap().into()
}

#[test]
fn the_vm_brings_no_panic_into_a_firmware() {
    for board in Board::stock_emulated() {
        link_alone(board.name, &["--release"]).says(0, &[]);
    }
    link_alone("mps2-an386", &["--profile=size", "--features=small"]).says(0, &[]);
    link_alone("mps2-an386", &["--release", "--features=canary"])
        .says(101, &["the_vm_must_not_panic"]);
}
