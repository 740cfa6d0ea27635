//! Scripts and hardware: the embedding API, the modules, the simulator and the emulated boards.

mod attributes;
mod boards;
mod descriptions;
mod embedding;
mod examples;
mod lent_buffers;
mod modules;
mod script_tests;
mod simulator;
mod timing;

use std::path::Path;

use puce_compiler::Level;
use puce_script::{MessageFormat, Script, Source, Target};
use puce_support::command::{Folder, assert_has, puce_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn compile(text: &str, target: Target) -> Script {
    let source = Source::new(Path::new("main.puce"), text.into(), target, Level::Speed);
    source.compile(MessageFormat::Human).unwrap()
}
