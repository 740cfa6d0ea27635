//! Nothing on disk is lost, and links hide nothing.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::process::Command;

use crate::{Folder, Ran};

#[test]
fn output_spares_what_only_looks_like_it() {
    let folder = Folder::with_script("gpio.output(1)");
    let cases = [
        ("build -o fw", "fw.map", "Memory Configuration\n"),
        ("build -o fw", "fw.map", "PUCEMAP of the garden\n"),
        ("build", "a.pbc.map", "{\"version\": 3}"),
        ("build", "a.pbc", "PUCE notes\n"),
        ("build -o notes", "notes", "PUCE is French for a flea\n"),
        ("build -o notes", "notes", "PSIG is a unit of pressure\n"),
        ("run --plot page.html", "page.html", "<svg></svg><p>A logo"),
        ("run --trace notes", "notes", "$timescale is how a trace begins"),
    ];
    for (command, name, text) in cases {
        folder.write(name, text);
        folder.puce(&format!("{command} a.puce")).says(2, &[name, "exists already"]);
        assert_eq!(folder.bytes(name), text.as_bytes());
        fs::remove_file(folder.path(name)).unwrap();
    }
    assert!(!folder.path("fw").exists());
    folder.puce("run a.puce --trace both --plot ./both").says(2, &["the same file"]);
}

#[test]
fn a_signed_image_is_reported_whole_and_can_be_built_again() {
    let folder = Folder::with_script("print(1)");
    folder.puce("keygen").says(0, &[]);
    for _ in 0..2 {
        let ran = folder.puce("build a.puce --key puce.key -o fw");
        ran.says(0, &[&format!("fw: {} bytes", folder.bytes("fw").len())]);
    }
}

#[test]
fn fmt_keeps_owners_and_links() {
    let folder = Folder::with_script("x=1");
    folder.write("b.puce", "y   =   2");
    fs::hard_link(folder.path("b.puce"), folder.path("twin.txt")).unwrap();
    folder.write("far.txt", "z=3");
    folder.link("c.puce", "far.txt");
    // Only root can give a file away.
    let _ = chown(folder.path("a.puce"), Some(1234), Some(1234));
    let owner = || fs::metadata(folder.path("a.puce")).map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    folder.puce("fmt").says(0, &[]);
    assert_eq!((owner(), folder.bytes("a.puce")), (before, b"x = 1\n".into()));
    assert_eq!([folder.bytes("twin.txt"), folder.bytes("far.txt")], [b"y = 2\n", b"z = 3\n"]);
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 5);
}

#[test]
fn fmt_that_cannot_write_leaves_the_file_as_it_was() {
    let text = "x=1\n".repeat(1000);
    let folder = Folder::with_script(&text);
    folder.write("b.puce", &text);
    fs::hard_link(folder.path("b.puce"), folder.path("twin.txt")).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 1; $0 fmt", env!("CARGO_BIN_EXE_puce")]);
    let ran = Ran::from(shell.current_dir(folder.path("")).output().unwrap());
    ran.says(1, &["cannot write a.puce", "cannot write b.puce"]);
    assert_eq!([folder.bytes("a.puce"), folder.bytes("b.puce")], [text.as_bytes(); 2]);
}

#[test]
fn folders_are_searched_through_links_once() {
    let folder = Folder::empty();
    ["project", "shared/deep"].into_iter().for_each(|name| folder.make_folder(name));
    folder.write("shared/one.puce", "test \"one\" {fail(\"no\")}");
    folder.write("shared/deep/two.puce", "test \"two\" {fail(\"no\")}");
    folder.write("outside.puce", "test \"outside\" {}");
    let links = [
        ("one.puce", "../shared/one.puce"),
        ("again.puce", "one.puce"),
        ("deep", "../shared/deep"),
        ("deeper", "deep"),
        ("here", "."),
        ("up", ".."),
        ("ring", "ring"),
        ("stale.txt", "absent"),
    ];
    links.into_iter().for_each(|(name, target)| folder.link(&format!("project/{name}"), target));
    folder.puce("test project").says(3, &["2 tests failed"]);
    let ran = folder.puce("fmt --check project");
    assert_eq!((&*ran.out, &*ran.err), ("project/again.puce\nproject/deep/two.puce\n", ""));
    ran.says(1, &[]);

    folder.link("project/stale.puce", "absent");
    for command in ["test", "fmt --check"] {
        folder.puce(&format!("{command} project")).says(1, &["cannot read project/stale.puce"]);
    }
}

#[test]
fn a_module_is_loaded_once_by_any_path() {
    let folder = Folder::empty();
    folder.make_folder("lib");
    folder.write("lib/step.puce", "pub const SIZE = 1");
    let counter = "import step\nvar n = 0\npub fn next() -> int { n += step.SIZE; n }";
    folder.write("lib/counter.puce", counter);
    folder.link("alias.puce", "lib/counter.puce");
    folder.link("vendor", "lib");
    folder.write("user.puce", "import vendor.counter\npub fn next() -> int { counter.next() }");
    let main = "import alias\nimport lib.counter\nimport user\n\
                print(alias.next(), counter.next(), user.next())";
    folder.write("a.puce", main);
    assert_eq!(folder.puce("run ./lib/../a.puce").succeeds(), "1 2 3\n");

    folder.write("step.puce", "pub const SIZE = 10");
    folder.puce("run a.puce").says(1, &["are one file, but import different ones"]);
    folder.link("me.puce", "b.puce");
    folder.write("b.puce", "import me");
    folder.puce("run b.puce").says(1, &["files import each other"]);
}

#[test]
fn a_source_past_the_limit_is_refused() {
    let folder = Folder::with_script(&" ".repeat((16 << 20) + 1));
    for command in ["build", "check", "fmt", "test"] {
        folder.puce(&format!("{command} a.puce")).says(1, &["a.puce is past the limit of 16 MiB"]);
    }
}
