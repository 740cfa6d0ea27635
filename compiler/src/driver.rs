//! The stages, one after another.

use std::sync::Arc;

use crate::check::{self};
use crate::diagnostic::Diagnostic;
use crate::index::Index;
use crate::source::{Sources, Span};
use crate::syntax::with_deep_stack;
use crate::{Loader, Options, evaluate, lower, select, typed};
pub use select::Level;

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

/// What the compiler makes of a script.
#[derive(Debug)]
pub struct Compiled {
    /// Every file that was read. The script itself is the first.
    pub sources: Sources,
    /// The errors or, if there are none, the warnings, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    /// The image and what goes with it, unless there is an error.
    pub output: Option<Output>,
}

/// A compiled script.
#[derive(Clone, Debug)]
pub struct Output {
    /// The bytes that the VM loads.
    pub image: Vec<u8>,
    /// Where each instruction came from.
    pub debug_map: select::DebugMap,
    /// The bytes of RAM that it needs. With recursion it uses all that it is lent.
    pub ram: u32,
    /// Its `pub fn`s and, in test mode, its tests, in the order written.
    pub entries: Vec<EntryPoint>,
    /// Every firmware function that was declared, whether or not the image needs it.
    pub imports: Vec<typed::Import>,
}

/// Something that can be started in a loaded image.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The function's name, or the test's title.
    pub name: String,
    /// Its canonical signature: `run(int)->int`.
    pub canonical: String,
    /// The hash of that, which the VM starts it by.
    pub hash: u32,
    /// What it takes and gives.
    pub signature: Arc<typed::Signature>,
    /// Whether it is a `test` block.
    pub is_test: bool,
    /// Its name in the source.
    pub span: Span,
}

/// Checks the script `text`, whose path is `name`, without generating code.
pub fn check(name: &str, text: &str, options: &Options, loader: &mut dyn Loader) -> Checked {
    let mut sources = Sources::new();
    let file = sources.add(name, text);
    with_deep_stack(|| {
        let check::Outcome { program, diagnostics, index } =
            check::check(&mut sources, file, options, loader, evaluate::evaluate);
        let program = (!diagnostics.iter().any(Diagnostic::is_error)).then_some(program);
        Checked { sources, diagnostics, index, program }
    })
}

/// Compiles the script `text`, whose path is `name`.
pub fn compile(name: &str, text: &str, options: &Options, loader: &mut dyn Loader) -> Compiled {
    with_deep_stack(|| {
        let Checked { sources, mut diagnostics, program, .. } = check(name, text, options, loader);
        let output = program.and_then(|program| {
            generate(program, options).map_err(|error| diagnostics = vec![*error]).ok()
        });
        Compiled { sources, diagnostics, output }
    })
}

fn generate(program: typed::Program, options: &Options) -> Result<Output, Box<Diagnostic>> {
    let lowered = lower::lower(&program);
    let largest = largest_variable(&program, &lowered).cloned();
    let start = program[program.main].span;
    let entry = |entry: &typed::Export| EntryPoint {
        name: entry.name.clone(),
        canonical: entry.canonical.clone(),
        hash: puce_vm::signature_hash(&entry.canonical),
        signature: program[entry.function].signature.clone(),
        is_test: entry.is_test,
        span: program[entry.function].span,
    };
    let entries = program.entries.iter().map(entry).collect();
    // The back end can use the memory that the tree took.
    let imports = { program }.imports;

    let select::Executable { image, debug_map, ram_bytes: ram, .. } =
        select::generate(lowered.program, options.level)?;
    match options.ram_limit.filter(|limit| ram > *limit) {
        Some(limit) => Err(Box::new(too_much_ram(ram, limit, options, largest.as_ref(), start))),
        None => Ok(Output { image, debug_map, ram, entries, imports }),
    }
}

/// The variable of the script's own that takes the most RAM.
fn largest_variable<'p>(
    program: &'p typed::Program,
    lowered: &lower::Lowered,
) -> Option<&'p typed::Local> {
    let globals = lowered.globals.keys().map(|id| &program[*id]);
    let functions = lowered.functions.values().map(|id| &program[*id]).filter(|it| !it.is_library);
    let locals = functions.flat_map(|it| &it.locals[it.signature.parameters.len()..]);
    globals.chain(locals).max_by_key(|variable| (variable.ty.size(), variable.span))
}

fn too_much_ram(
    ram: u32,
    limit: u32,
    options: &Options,
    largest: Option<&typed::Local>,
    start: Span,
) -> Diagnostic {
    let board = options.board_name();
    let title = format!("the script needs {ram} bytes of RAM, but {board} has {limit} for scripts");
    let error = match largest {
        Some(variable) => Diagnostic::error(title, variable.span)
            .label(format!("the largest variable takes {} bytes", variable.ty.size())),
        None => Diagnostic::error(title, start),
    };
    error.hint("use smaller arrays, narrower items such as `u8`, or fewer tasks; a `const` table takes no RAM")
}
