//! The image format's limits, from both sides.

use puce_compiler::{Level, Options, compile, no_imports};

/// `script(most)` compiles, and `script(most + 1)` is refused for having too many of `what`.
#[track_caller]
fn allows(most: usize, what: &str, script: impl Fn(usize) -> String) {
    crate::compiled(&script(most), Level::None);
    let options = Options { level: Level::None, ..Options::default() };
    let refused = compile("test.puce", &script(most + 1), &options, &mut no_imports);
    let errors = refused.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    assert_eq!(errors.map(|error| &error.title).collect::<Vec<_>>(), [&format!("too many {what}")]);
}

fn joined(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn arguments() {
    allows(256, "cells of arguments in one call", |count| {
        let parameters = joined(count, |n| format!("_p{n}: int, "));
        format!("fn f({parameters}) {{}}\nf({})", joined(count, |n| format!("{n}, ")))
    });
}

#[test]
fn a_frame() {
    allows(65_535, "cells of local variables in one function", |cells| {
        format!("fn f() {{ var _a: [int; {cells}] }}\nf()")
    });
}

#[test]
fn imports() {
    allows(256, "firmware functions", |count| {
        joined(count, |n| format!("extern fn f{n}()\nf{n}()\n"))
    });
}
