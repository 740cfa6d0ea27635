//! The optimiser's passes take effect, and the image is what its page says.

mod image;
mod limits;
mod passes;

use puce_compiler::{Level, Options, Output, compile, no_imports};

fn compiled(source: &str, level: Level) -> Output {
    let options = Options { level, ..Options::default() };
    let compiled = compile("test.puce", source, &options, &mut no_imports);
    compiled.output.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics))
}
