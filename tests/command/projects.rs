//! `puce new`, `puce.toml` and the commands that describe `puce` itself.

use crate::{Folder, Ran};

#[test]
fn a_new_project_needs_no_arguments() {
    let folder = Folder::empty();
    folder.puce("new . --board microbit").says(0, &[]);
    let simulated = folder.puce("run").succeeds();
    assert!(simulated.starts_with("0 s: 18.0 °C, heating: true\n"), "{simulated}");
    assert_eq!(folder.puce("run --qemu").succeeds(), simulated);
    for command in ["test", "test --qemu", "test --qemu mps2-an386"] {
        assert!(folder.puce(command).succeeds().contains("1 passed"));
    }
    folder.puce("test heater").says(1, &["puce test . NAME"]);
    folder.puce("fmt --check").says(0, &[]);
    let below = folder.command("build").current_dir(folder.path(".github")).output().unwrap();
    Ran::from(below).says(0, &["../main.pbc"]);
}

/// `tools/test-install` builds and runs one. Here cargo only reads each board's.
#[test]
fn a_new_firmware_stands_on_its_own() {
    let folder = Folder::empty();
    for board in puce_boards::Board::stock().iter().map(|board| board.name) {
        folder.puce(&format!("new {board} --board {board} --with-firmware")).says(0, &[]);
        let main = folder.bytes(&format!("{board}/firmware/src/main.rs"));
        assert!(String::from_utf8(main).unwrap().contains("fn count_ones"), "{board}");
        let mut cargo = std::process::Command::new("cargo");
        cargo.current_dir(folder.path(board).join("firmware")).args(["tree", "--edges=no-dev"]);
        let tree = Ran::from(cargo.output().unwrap()).succeeds();
        assert!(tree.contains(&format!("{board}/firmware/puce/vm)")), "{tree}");
    }
}

#[test]
fn a_new_project_overwrites_nothing() {
    let folder = Folder::with_script("print(1)");
    folder.puce("new .").says(1, &["exists already"]);
    folder.puce("new a.puce").says(1, &["exists already"]);
    assert_eq!(folder.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn mistakes_in_puce_toml_are_named() {
    let folder = Folder::with_script("print(1)");
    folder.write("puce.toml", "script = \"a.puce\"\nbord = \"microbit\"\n");
    folder.puce("run").says(1, &["puce.toml", "line 2", "unknown field `bord`", "`board`"]);
    folder.write("puce.toml", "board = \"uno\"\n");
    folder.puce("run a.puce").says(1, &["puce.toml", "no board is called `uno`"]);
    folder.write("puce.toml", "\u{feff}script = \"a.puce\"\r\nboard = \"microbit\"");
    assert_eq!(folder.puce("run").succeeds(), "1\n");
}

#[test]
fn puce_describes_itself() {
    let folder = Folder::empty();
    assert!(folder.puce("boards").succeeds().contains("microbit: BBC micro:bit"));
    assert!(folder.puce("boards microbit").succeeds().contains("extern fn gpio.write"));
    assert!(folder.puce("completions bash").succeeds().contains("--qemu"));
    assert!(folder.puce("run --help").succeeds().contains("Examples:"));
}
