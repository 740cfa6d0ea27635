//! The stages, one after another.

use crate::check::{self, Input};
use crate::diagnostic::Diagnostic;
use crate::index::Index;
use crate::source::Sources;
use crate::syntax::with_deep_stack;
use crate::typed;

/// Reads the file that an `import` names, or says why it cannot. The path is the importing file's
/// with its last part replaced: `import drivers.bme280` in `a/b.puce` is `a/drivers/bme280.puce`.
pub type Loader<'a> = dyn FnMut(&str) -> Result<String, String> + 'a;

/// The [`Loader`] for a script that is one piece of text.
pub fn no_imports(_path: &str) -> Result<String, String> {
    Err("there are no other files".to_owned())
}

/// What a script is compiled for.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The board's interface: its `extern fn` and `enum` declarations.
    pub interface: String,
    /// More declarations, which only `test` blocks may reach.
    pub test_interface: String,
    /// The board's name, for messages.
    pub board: String,
    /// The bytes of RAM that the board lends to a script.
    pub ram_limit: Option<u32>,
    /// Whether each `test` block becomes an entry point, and the outermost code only initialises
    /// the globals.
    pub tests: bool,
}

/// What the front end makes of a script.
#[derive(Debug)]
pub struct Checked {
    /// Every file that was read. The script itself is the first.
    pub sources: Sources,
    /// The errors or, if there are none, the warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The names in the script, errors or not.
    pub index: Index,
    /// The program, unless there is an error.
    pub program: Option<typed::Program>,
}

/// Checks the script `text`, whose path is `name`, without generating code.
pub fn check(name: &str, text: &str, options: &Options, loader: &mut Loader<'_>) -> Checked {
    let mut sources = Sources::new();
    let file = sources.add(name, text);
    check_input(sources, Input::Script(file), options, loader)
}

pub(crate) fn check_input(
    mut sources: Sources,
    input: Input<'_>,
    options: &Options,
    loader: &mut Loader<'_>,
) -> Checked {
    with_deep_stack(|| {
        let check::Outcome { program, diagnostics, index } =
            check::check(&mut sources, input, options, loader, |_, _, span| Err(Diagnostic::error("there is no back end to compute this with", span).into()));
        let program = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(program);
        Checked { sources, diagnostics, index, program }
    })
}
