//! The command, and the formatter's promises over every script of the project.

use std::fs;
use std::path::Path;
use std::process::Output;

use puce_compiler::Level;
use puce_compiler::format::format;
use puce_compiler::source::{FileId, SourceFile};
use puce_compiler::syntax::{Dialect, Parsed, parse_text};
use puce_script::{Source, Target};
use puce_support::command::puce;
use walkdir::WalkDir;

use crate::{ROOT, folder_with};

fn fmt(folder: &Path, arguments: &[&str]) -> Output {
    puce().arg("fmt").args(arguments).current_dir(folder).output().unwrap()
}

#[test]
fn a_folder_is_formatted_but_for_files_that_do_not_parse() {
    let untouched: [(&str, &[u8]); 4] = [
        ("a.puce", b"x=(1"),
        ("b.puce", b"x=\"\xe9\""),
        ("notes.txt", b"x=1"),
        ("target/c.puce", b"x=1"),
    ];
    let folder = folder_with(&[&untouched[..], &[("drivers/z.puce", b"x=1")]].concat());
    let output = fmt(folder.root(), &[]);
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(
        errors.contains("a.puce:1:3") && errors.contains("b.puce:1:4: this file is not UTF-8"),
        "{errors}"
    );
    assert_eq!(folder.bytes("drivers/z.puce"), b"x = 1\n");
    for (name, bytes) in untouched {
        assert_eq!(folder.bytes(name), bytes);
    }
}

#[test]
fn check_lists_what_would_change() {
    let folder = folder_with(&[("a.puce", b"x=1"), ("b.puce", b"\xef\xbb\xbfx = 1\r\n")]);
    let output = fmt(folder.root(), &["--check"]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b"a.puce\n"[..]));
    assert_eq!(folder.bytes("a.puce"), b"x=1");
    assert!(fmt(folder.root(), &["a.puce"]).status.success());
    assert!(fmt(folder.root(), &["--check"]).status.success());
    assert_eq!(fmt(folder.root(), &["absent.puce"]).status.code(), Some(1));
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = folder_with(&[("input", b"x=1")]);
    let input = fs::File::open(folder.path("input")).unwrap();
    let output = puce().args(["fmt", "-"]).stdin(input).output().unwrap();
    assert_eq!(output.stdout, b"x = 1\n");
}

fn parsed(file: &SourceFile) -> Parsed {
    parse_text(file.text(), FileId(0), Dialect::of(file.name()))
}

fn comments(file: &SourceFile) -> Vec<Vec<&str>> {
    parsed(file)
        .comments
        .iter()
        .map(|span| file.text()[span.range()].split_whitespace().collect())
        .collect()
}

/// The same tokens, with no indentation and more space between them.
fn dishevelled(file: &SourceFile) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for token in parsed(file).tokens {
        let before = &file.text()[copied..token.span.start as usize];
        text.extend(if token.starts_line {
            [before.trim_end_matches(' '), ""]
        } else {
            [before, " \t"]
        });
        copied = token.span.start as usize;
    }
    text + &file.text()[copied..]
}

#[test]
fn every_script_keeps_its_comments_and_its_bytecode() {
    let image = |file: &SourceFile| {
        let source = Source::new(
            Path::new(file.name()),
            file.text().into(),
            Target::stock(None),
            Level::default(),
        );
        source.compiled().output.map(|output| output.image)
    };
    let folders = ["tests/scripts", "examples", "bench/workloads", "compiler/library"];
    let mut images = 0;
    for entry in folders.iter().flat_map(|folder| WalkDir::new(Path::new(ROOT).join(folder))) {
        let path = entry.unwrap().into_path();
        let is_script = path.extension().is_some_and(|it| it == "puce" || it == "algo");
        let Some(text) = fs::read_to_string(&path).ok().filter(|_| is_script) else { continue };
        let name = path.to_str().unwrap();
        let before = SourceFile::new(name, text);
        let Ok(formatted) = format(name, before.text()) else {
            assert!(parsed(&before).has_errors(), "{name} is refused");
            continue;
        };
        assert_eq!(format(name, &formatted).as_ref(), Ok(&formatted), "{name} does not settle");
        let untidy = SourceFile::new(name, dishevelled(&before));
        assert_eq!(format(name, untidy.text()).as_ref(), Ok(&formatted), "{name} has two styles");
        let after = SourceFile::new(name, formatted);
        assert_eq!(comments(&before), comments(&after), "{name}");
        let image_before = image(if after.text() == before.text() { &untidy } else { &before });
        assert!(image_before == image(&after), "{name} compiles differently");
        images += usize::from(image_before.is_some());
    }
    assert!(images > 200, "only {images} images were compared");
}
