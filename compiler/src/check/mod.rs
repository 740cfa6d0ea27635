//! From syntax trees to the typed tree: scopes, types and every rule of the language.
//!
//! All files' names are declared first. Constants, types and signatures are then worked out on
//! demand, since each may need any other. The outermost code comes before the functions, because it
//! gives the globals their types. Last come the rules that need the whole program.
//!
//! A mistake is reported once and leaves [`Type::Unknown`] behind, about which nothing more is said.

mod access;
mod aggregates;
mod aliasing;
mod branches;
mod calls;
mod constants;
mod convert;
mod declarations;
mod entries;
mod excuses;
mod expr;
mod fold;
mod fractions;
mod functions;
mod imports;
mod intrinsics;
mod library;
mod loops;
mod messages;
mod methods;
mod modules;
mod names;
mod operators;
mod order;
mod outermost;
mod patterns;
mod places;
mod prelude;
mod room;
mod run_on;
mod size;
mod statements;
mod suggest;
mod text;
mod types;
mod untyped;
mod unused;
mod views;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Index};
use crate::source::{FileId, Sources, Span};
use crate::syntax::{Dialect, Parsed};
use crate::typed::{Expr, ExprKind, FunctionId, GlobalId, ImportId, Program, Type, Value};
use crate::{Loader, Options};
pub(crate) use entries::Entries;
use functions::{Body, Frame};
use messages::Messages;
use modules::{Module, ModuleId};
use names::{Binding, Scopes, Table};
pub use size::MAX_ALL_CONSTANT_BYTES;

/// The most bytes in a value of one type.
pub const MAX_TYPE_BYTES: u32 = 16 << 20;
/// The most levels of arrays, lists and structs inside one another.
pub const MAX_TYPE_NESTING: u32 = 64;
/// The most fields in a struct, counting those of the structs inside it.
pub const MAX_FIELDS: u32 = 65_535;
/// The most bytes in one constant.
pub const MAX_CONSTANT_BYTES: u32 = 1 << 20;
/// The longest chain of files that import the next, or of declarations that need a later one.
pub const MAX_DEPENDENCY_CHAIN: usize = 256;
/// The most stacks that one `spawn` may own.
pub const MAX_SPAWN_STACKS: u32 = 64;
/// The most bytes that a fault's message keeps of text whose type sets no bound.
pub const MAX_MESSAGE_TEXT: u32 = 128;

/// Runs a program's outermost code and gives the value that it leaves in a global. The span is the
/// constant that is being computed.
pub(crate) type Evaluate = fn(&Program, GlobalId, Span) -> Result<Value, Box<Diagnostic>>;

/// What checking gives. The program is meaningful only if no diagnostic is an error.
pub(crate) struct Outcome {
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
}

struct Checker<'a> {
    sources: &'a mut Sources,
    trees: &'a Arena<Parsed>,
    parsed: FxHashMap<FileId, &'a Parsed>,
    options: &'a Options,
    loader: &'a mut dyn Loader,
    evaluate: Evaluate,
    size: size::Size,

    program: Program,
    index: Index,
    diagnostics: Vec<Diagnostic>,
    has_errors: bool,
    /// Where the parser found mistakes.
    syntax_errors: BTreeSet<Span>,
    excuses: excuses::Excuses,

    /// What each of the index's definitions means.
    bindings: Vec<Binding<'a>>,
    tables: FxHashMap<Table, FxHashMap<&'a str, DefinitionId>>,
    modules: Vec<Module<'a>>,
    module_by_path: FxHashMap<String, ModuleId>,
    /// The script's files, each after those that it imports.
    files: Vec<ModuleId>,
    prelude: prelude::Prelude,
    /// The declarations being worked out, outermost first.
    resolving: Vec<DefinitionId>,
    /// How much there is to each struct.
    struct_extents: FxHashMap<usize, types::Extent>,
    /// The state of each of the program's functions.
    bodies: Vec<Body<'a>>,
    /// Functions that are in use and may not have been checked yet.
    queue: Vec<FunctionId>,
    /// Functions that are known to be fit to run at compile time.
    pure: FxHashSet<FunctionId>,
    /// The firmware functions that exist only in tests.
    test_only: FxHashSet<ImportId>,
    /// The expressions whose values have lost a fraction.
    losses: fractions::Losses,
    /// The longest text that a variable which never changes can hold, by where it is declared.
    text_bounds: FxHashMap<Span, u32>,
    /// The longest text in each of the program's constants.
    longest_texts: Vec<u32>,
    messages: Messages,
    /// How many more names may be compared in search of a misspelling.
    suggestion_budget: usize,

    frame: Frame,
    frames: usize,
    scopes: Scopes<'a>,
}

/// Checks a program, adding the files that it needs to `sources`.
pub(crate) fn check(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    loader: &mut dyn Loader,
    evaluate: Evaluate,
) -> Outcome {
    let given = sources.clone();
    let (outcome, needed) =
        check_once(sources, file, options, loader, evaluate, Messages::USUAL_ROOM);
    if needed <= Messages::USUAL_ROOM || outcome.diagnostics.iter().any(Diagnostic::is_error) {
        return outcome;
    }
    drop(outcome);
    *sources = given;
    check_once(sources, file, options, loader, evaluate, needed).0
}

/// Also gives the room that a caught error needs, which may be more than `message_room`.
fn check_once(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    loader: &mut dyn Loader,
    evaluate: Evaluate,
    message_room: u32,
) -> (Outcome, u32) {
    let trees = Arena::new();
    let mut checker = Checker::new(sources, &trees, options, loader, evaluate, message_room);
    checker.script(file);
    if !checker.has_errors {
        for error in aliasing::check(&mut checker.program) {
            checker.report(error);
        }
    }
    let (diagnostics, needed) = (checker.take_diagnostics(), checker.messages.needed_room());
    (Outcome { program: checker.program, diagnostics, index: checker.index }, needed)
}

impl<'a> Checker<'a> {
    /// A checker that knows the language's and the board's names.
    fn new(
        sources: &'a mut Sources,
        trees: &'a Arena<Parsed>,
        options: &'a Options,
        loader: &'a mut dyn Loader,
        evaluate: Evaluate,
        message_room: u32,
    ) -> Self {
        let mut checker = Checker {
            sources,
            trees,
            parsed: FxHashMap::default(),
            options,
            loader,
            evaluate,
            size: size::Size::default(),
            program: Program::default(),
            index: Index::default(),
            diagnostics: Vec::new(),
            has_errors: false,
            syntax_errors: BTreeSet::new(),
            excuses: excuses::Excuses::default(),
            bindings: Vec::new(),
            tables: FxHashMap::default(),
            modules: Vec::new(),
            module_by_path: FxHashMap::default(),
            files: Vec::new(),
            prelude: prelude::Prelude::default(),
            resolving: Vec::new(),
            struct_extents: FxHashMap::default(),
            bodies: Vec::new(),
            queue: Vec::new(),
            pure: FxHashSet::default(),
            test_only: FxHashSet::default(),
            losses: fractions::Losses::default(),
            text_bounds: FxHashMap::default(),
            longest_texts: Vec::new(),
            messages: Messages::new(message_room),
            suggestion_budget: suggest::BUDGET,
            frame: Frame::default(),
            frames: 0,
            scopes: Scopes::default(),
        };
        checker.declare_prelude();
        checker.declare_board();
        checker
    }

    /// The errors or, if there are none, the warnings, in the order of the text.
    fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        if self.has_errors {
            diagnostics.retain(Diagnostic::is_error);
        }
        diagnostics.sort_by_key(|diagnostic| (diagnostic.span.file, diagnostic.span.start));
        diagnostics.dedup();
        diagnostics
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.has_errors |= diagnostic.is_error();
        if !self.is_damaged(self.line_of(diagnostic.span)) {
            diagnostic.add_to(&mut self.diagnostics);
        }
    }

    /// Reports an error, and gives what stands for the expression that it marks.
    fn refuse(&mut self, diagnostic: Diagnostic) -> Expr {
        let span = diagnostic.span;
        self.report(diagnostic);
        unknown(span)
    }

    /// Whether the parser found a mistake that starts in `span`, so that its tree may be incomplete.
    fn has_syntax_error_in(&self, span: Span) -> bool {
        self.syntax_errors
            .range(span.at_start()..=Span { end: u32::MAX, ..span.at_end() })
            .next()
            .is_some()
    }

    fn has_syntax_error_on_line(&self, span: Span) -> bool {
        self.has_syntax_error_in(self.line_of(span))
    }

    /// Whether `span` touches a statement or a header in which the parser lost its way.
    fn is_damaged(&self, span: Span) -> bool {
        self.parsed.get(&span.file).is_some_and(|parsed| parsed.explains(span))
    }

    /// The line on which `span` starts.
    fn line_of(&self, span: Span) -> Span {
        let file = self.sources.file(span.file);
        Span::new(span.file, file.line_range(file.position(span.start).line))
    }

    fn dialect_at(&self, span: Span) -> Dialect {
        Dialect::of(self.sources.file(span.file).name())
    }

    /// The source of `span` for use in a hint, or `fallback` if it is too long for that.
    fn quote(&self, span: Span, fallback: &str) -> String {
        let text = self.sources.text(span);
        if text.len() > 32 || text.contains('\n') { fallback } else { text }.to_owned()
    }
}

fn node(kind: ExprKind, ty: Type, span: Span) -> Expr {
    Expr { kind, ty, span }
}

fn literal(value: Value, ty: Type, span: Span) -> Expr {
    node(ExprKind::Literal(value), ty, span)
}

fn nothing(span: Span) -> Expr {
    node(ExprKind::Block(Vec::new()), Type::Unit, span)
}

fn unknown(span: Span) -> Expr {
    node(ExprKind::Block(Vec::new()), Type::Unknown, span)
}

/// What `dialect` calls `ty`.
fn type_name(ty: &Type, dialect: Dialect) -> String {
    match *ty {
        Type::INT => dialect.int_name().to_owned(),
        Type::Float => dialect.float_name().to_owned(),
        _ => ty.to_string(),
    }
}

/// `1 item`, `2 items`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`, or the first `shown` and how many more.
fn listed(items: &[String], shown: usize) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > shown + 1 => {
            format!("{} and {} more", items[..shown].join(", "), items.len() - shown)
        }
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}
