//! The tutorial, followed as a reader follows it.
//!
//! Each `puce` block becomes `main.puce`. In a `console` block, a shell runs each line that starts
//! with `$`, and must show the lines below it. A line that ends in `…` may go on with anything.

use std::path::Path;
use std::process::Command;

use crate::Folder;

const PAGE: &str = include_str!("../../docs/tutorial.md");

/// Only the first run on a machine says this.
const FIRST_RUN_NOTE: &str = "building the firmware";

#[test]
fn every_step_works_as_typed() {
    let home = Folder::empty();
    let mut folder = home.path("");
    let mut is_script_untried = false;
    for block in PAGE.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("puce", script) => {
                assert!(!is_script_untried, "no command tries the script before:\n{script}");
                std::fs::write(folder.join("main.puce"), script).unwrap();
                is_script_untried = true;
            }
            ("console", session) => {
                for step in session.strip_prefix("$ ").unwrap().split("\n$ ") {
                    let (typed, stated) = step.split_once('\n').unwrap_or((step, ""));
                    match typed.strip_prefix("cd ") {
                        Some(name) => folder.push(name),
                        None => assert_shows(&folder, typed, stated),
                    }
                }
                is_script_untried = false;
            }
            (language, _) => panic!("nothing checks a block of {language:?}"),
        }
    }
    assert!(!is_script_untried, "no command tries the last script");
}

/// Asserts what a command writes to both its outputs, and that it fails only with an error message.
fn assert_shows(folder: &Path, typed: &str, stated: &str) {
    let ran = Command::new("sh")
        .args(["-c", &format!(r#"puce() {{ "$0" "$@" 2>&1; }}; {typed}"#)])
        .arg(env!("CARGO_BIN_EXE_puce"))
        .current_dir(folder)
        .output()
        .unwrap();
    let shown = String::from_utf8(ran.stdout).unwrap();
    let lines = shown.trim_end().lines().filter(|line| !line.starts_with(FIRST_RUN_NOTE));
    let is_as_stated = lines.clone().count() == stated.lines().count()
        && lines.zip(stated.lines()).all(|(line, stated)| match stated.strip_suffix('…') {
            Some(start) => line.starts_with(start),
            None => line == stated,
        });
    assert!(is_as_stated, "`{typed}` shows:\n{shown}\nThe tutorial says:\n{stated}");
    assert_eq!(ran.status.success(), !stated.starts_with("error"), "the status of `{typed}`");
}
