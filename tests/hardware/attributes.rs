//! What a firmware's author is told of a declaration that cannot work.

use std::process::Command;

use crate::{Folder, ROOT};

/// A line of a crate, and what the error on that line must say.
const MISTAKES: &[(&str, &str)] = &[
    ("fn f(&mut self, x: f64) {}", "`f64` cannot pass between a firmware and a script"),
    ("fn f(&mut self, x: usize) {}", "`usize` cannot pass between"),
    ("fn f(&mut self) -> Option<i32> { None }", "cannot return `Option<i32>`"),
    ("fn f(&self) -> &str { \"\" }", "a script cannot keep a reference"),
    ("fn f(&mut self, x: &[u32]) {}", "a script lends only"),
    ("fn f(&mut self, x: &'static str) {}", "only for the call"),
    ("fn f(&mut self, x: &mut i32) {}", "never sees a change"),
    ("async fn f(&mut self) {}", "cannot be `async`"),
    ("unsafe fn f(&mut self) {}", "cannot be `unsafe`"),
    ("fn f<T>(&mut self, x: T) {}", "cannot be generic"),
    ("fn f(self) {}", "take `&self` or `&mut self`"),
    ("fn f(&mut self, _: i32) {}", "it needs one"),
    ("fn spawn(&mut self) {}", "`spawn` is a keyword"),
];

const OTHER_MISTAKES: &[(&str, &str)] = &[
    ("#[derive(puce_vm::Enum)] enum Holds { A(u8) }", "enums have no fields"),
    ("#[derive(puce_vm::Enum)] enum Sum { A = 1 + 1 }", "must be a literal"),
    ("#[derive(puce_vm::Enum)] struct Not;", "only an enum"),
    ("struct G<T>(T); #[puce_vm::firmware] impl<T> G<T> {}", "cannot be generic"),
    ("struct O; #[puce_vm::firmware(rom = 1)] impl O {}", "expected `name"),
];

#[test]
fn each_mistake_is_explained_on_its_own_line() {
    let blocks = MISTAKES.iter().enumerate().map(|(n, (method, message))| {
        (format!("struct S{n}; #[puce_vm::module] impl S{n} {{ {method} }}"), *message)
    });
    let others = OTHER_MISTAKES.iter().map(|(line, message)| (line.to_string(), *message));
    let (lines, messages): (Vec<_>, Vec<_>) = blocks.chain(others).unzip();
    let vm = toml::Value::from(format!("{ROOT}/vm"));
    let manifest = format!(
        "[package]\nname = 'mistakes'\nedition = '2024'\n[workspace]\n[dependencies]\npuce-vm.path = {vm}"
    );
    let folder = Folder::new("").with("Cargo.toml", &manifest).with("src/lib.rs", lines.join("\n"));
    std::fs::copy(format!("{ROOT}/Cargo.lock"), folder.path("Cargo.lock")).unwrap();
    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--message-format=short", "--target-dir"])
        .arg(concat!(env!("CARGO_TARGET_TMPDIR"), "/mistakes"))
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    for (number, message) in (1..).zip(messages) {
        let place = format!("lib.rs:{number}:");
        let mut here =
            errors.lines().filter(|line| line.contains(&place) && line.contains("error"));
        assert!(here.next().is_some_and(|line| line.contains(message)), "{message}:\n{errors}");
    }
}
