//! What must hold for any text, in either dialect.

use puce_compiler::diagnostic::render_all;
use puce_compiler::format::format;
use puce_compiler::{Options, compile, no_imports};
use puce_vm::print::Printed;
use puce_vm::{Host, LoadError, Vm};

struct Silent;

impl Host for Silent {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, _: Printed<'_>) {}
}

/// The compiler gives an image that the verifier accepts, or an error that can be shown. The
/// formatter leaves its own output alone.
pub fn try_source(name: &str, text: &str) {
    let compiled = compile(name, text, &Options::default(), &mut no_imports);
    let errors = compiled.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    assert_eq!(compiled.output.is_none(), errors.count() > 0);
    render_all(
        &compiled.diagnostics[..compiled.diagnostics.len().min(3)],
        &compiled.sources,
        false,
    );
    if let Some(output) = compiled.output {
        match Vm::<Silent>::load(&output.image, &mut [0; 4096], &[]) {
            Ok(mut vm) => _ = vm.run(&mut Silent, 100),
            Err(LoadError::NeedsRam(_) | LoadError::MissingFunction(_)) => {}
            Err(error) => panic!("the compiler's own image is refused: {error}"),
        }
    }
    if let Ok(tidy) = format(name, text) {
        assert_eq!(format(name, &tidy).ok(), Some(tidy));
    }
}
