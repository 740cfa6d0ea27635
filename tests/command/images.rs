//! Images on disk, and the debug maps beside them.

use crate::Folder;

fn built(text: &str) -> Folder {
    let folder = Folder::with_script(text);
    folder.puce("build a.puce").says(0, &["a.pbc: ", " bytes; needs ", " bytes of RAM"]);
    folder
}

#[test]
fn a_bad_image_is_refused_with_its_cause() {
    let folder = built("print(\"must not run\")");
    let image = folder.bytes("a.pbc");
    let changed = |at: usize| {
        let mut image = image.clone();
        image[at] ^= 0x40;
        image
    };
    let cases = [
        (Vec::new(), "empty"),
        (image[..image.len() - 1].to_vec(), "cut off"),
        (changed(image.len() - 1), "damaged"),
        (changed(4), "format version"),
        (b"print(1) // a source, misnamed".to_vec(), "not a Puce image"),
    ];
    for (bytes, cause) in cases {
        folder.write("bad.pbc", bytes);
        for command in ["run", "run --qemu microbit", "check", "inspect bytecode"] {
            let ran = folder.puce(&format!("{command} bad.pbc"));
            assert_eq!(ran.out, "");
            ran.says(1, &["bad.pbc", cause]);
        }
    }
}

#[test]
fn a_map_serves_only_its_own_image() {
    let folder = built("pub fn f(n: int) -> int { 1 / n }");
    std::fs::remove_file(folder.path("a.puce")).unwrap();
    folder.puce("run a.pbc --call f 0").says(3, &["a.puce:1:", "{ 1 / n }"]);

    let mut map = folder.bytes("a.pbc.map");
    folder.write("b.puce", "pub fn f(n: int) -> int { 20 / n }");
    folder.puce("build b.puce").says(0, &[]);
    folder.write("b.pbc.map", &map);
    folder.puce("run b.pbc --call f(int)->int 0").says(3, &["another image", "at code offset"]);

    *map.last_mut().unwrap() ^= 1;
    folder.write("a.pbc.map", &map);
    folder.puce("run a.pbc --call f 1").says(2, &["damaged", "whole signature"]);
    assert_eq!(folder.puce("run a.pbc --call f(int)->int 1").succeeds(), "1\n");
}

#[test]
fn a_function_that_the_firmware_lacks_is_named() {
    let folder = built("extern fn beep(hertz: int)\nprint(1)\nbeep(440)");
    for command in ["run a.pbc", "run a.pbc --qemu riscv32-virt", "check a.pbc --board microbit"] {
        let ran = folder.puce(command);
        assert_eq!(ran.out, "");
        ran.says(1, &["`beep(int)`"]);
    }
}

#[test]
fn a_failed_build_keeps_the_last_image() {
    let folder = built("print(1)");
    folder.write("a.puce", "print(");
    folder.puce("build a.puce").says(1, &[]);
    assert_eq!(folder.puce("run a.pbc").succeeds(), "1\n");
}

#[test]
fn an_image_does_not_depend_on_how_its_source_was_saved() {
    let plain = built("var a = 1\nprint(a, \"é\")\n").bytes("a.pbc");
    assert_eq!(built("\u{feff}var a = 1\r\n\tprint(a, \"é\")").bytes("a.pbc"), plain);
}

#[test]
fn output_overwrites_only_its_own_kind() {
    let folder = Folder::with_script("gpio.output(1)");
    folder.write("b.puce", "print(2)");
    folder.puce("keygen").says(0, &[]);
    for (command, own) in [("build -o", "image"), ("run --trace", "trace"), ("run --plot", "plot")]
    {
        for other in ["./a.puce", "b.puce", "puce.key"] {
            let before = folder.bytes(other);
            folder.puce(&format!("{command} {other} a.puce")).says(2, &["exists already"]);
            assert_eq!(folder.bytes(other), before);
        }
        for _ in 0..2 {
            folder.puce(&format!("{command} {own} a.puce")).says(0, &[]);
        }
        let ran = folder.puce(&format!("{command} absent/{own} b.puce"));
        assert_eq!(ran.out, "");
        ran.says(1, &["cannot write absent/"]);
    }
}
