//! Using the library twice must not cost a script twice.

use puce_compiler::{Options, compile, no_imports};

/// The RAM of a script whose entry point runs each statement once for every number below `count`.
fn ram(statement: &str, count: usize) -> u32 {
    let body: String = (0..count).map(|n| statement.replace('#', &n.to_string()) + "\n").collect();
    let source = format!("extern fn send(data: [u8])\npub fn run(x: int) {{\n{body}}}");
    let compiled = compile("test.puce", &source, &Options::default(), &mut no_imports);
    compiled.output.unwrap_or_else(|| panic!("{:#?}", compiled.diagnostics)).ram
}

#[test]
fn buffers_that_are_not_alive_together_share_their_ram() {
    for statement in [r#"send("{x + #:100}")"#, "if x > # { var frame: [u8; 100]; send(frame) }"] {
        let (two, twenty) = (ram(statement, 2), ram(statement, 20));
        assert!(twenty < two + 100, "{statement}: {two} bytes for two, {twenty} for twenty");
    }
}
