//! What is known about a script so far, and the way to ask for more.
//!
//! A body may need any declaration, and a declaration may need a constant that any body computes.
//! So both are worked out on demand, by layers above this one. [`Providers`] is the only way up.

mod bodies;

use std::sync::Arc;

use crate::Options;
use crate::check::limits::MAX_DEPENDENCY_CHAIN;
use crate::check::names::{
    Declaration, Meaning, ModuleId, ModuleKind, Modules, Names, Prelude, Suggester,
};
use crate::check::nodes::nothing;
use crate::check::report::{Files, Reporter, ScriptSize};
use crate::check::rules::views;
use crate::check::values::{Extents, LostFractions, MessageRoom, TextRoom};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::source::Span;
use crate::syntax::with_deep_stack;
use crate::typed::{Expr, Function, FunctionId, GlobalId, Local, Program, Signature, Type, Value};

pub use bodies::{Bodies, WaitingBody};

/// Runs a program's outermost code and gives the value that it leaves in a global. The span is the
/// constant that is being computed.
pub type Evaluate = fn(&Program, GlobalId, Span) -> Result<Value, Box<Diagnostic>>;

/// The work that a lower layer may ask of a higher one, or of the back end.
pub struct Providers<'a> {
    /// Works out what a declaration in a module means.
    pub declaration: fn(&mut Database<'a>, DefinitionId, Declaration<'a>, ModuleId) -> Meaning<'a>,
    /// Checks a function's body, unless that has begun.
    pub body: fn(&mut Database<'a>, FunctionId),
    /// Reads a module of the library.
    pub library: fn(&mut Database<'a>, &str) -> Option<ModuleId>,
    /// Compiles a constant and runs it.
    pub evaluate: Evaluate,
}

/// The contexts that last as long as a script is being checked. Each guards its own state.
pub struct Database<'a> {
    pub options: &'a Options,
    pub providers: Providers<'a>,
    pub reporter: Reporter<'a>,
    pub size: ScriptSize,
    pub names: Names<'a>,
    pub modules: Modules<'a>,
    pub prelude: Prelude,
    pub suggester: Suggester,
    pub extents: Extents,
    pub fractions: LostFractions,
    pub room: TextRoom,
    pub bodies: Bodies<'a>,
    pub program: Program,
    /// The declarations being worked out, outermost first.
    resolving: Vec<DefinitionId>,
}

impl<'a> Database<'a> {
    /// A database that knows the language's own names.
    pub fn new(
        files: Files<'a>,
        options: &'a Options,
        providers: Providers<'a>,
        messages: MessageRoom,
    ) -> Self {
        let (mut names, mut modules) = Default::default();
        let mut reporter = Reporter::new(files);
        let prelude = Prelude::declare(&mut names, &mut modules, &mut reporter);
        Database {
            options,
            providers,
            reporter,
            size: ScriptSize::default(),
            names,
            modules,
            prelude,
            suggester: Suggester::new(options.board_name()),
            extents: Extents::default(),
            fractions: LostFractions::default(),
            room: TextRoom::new(messages),
            bodies: Bodies::default(),
            program: Program::default(),
            resolving: Vec::new(),
        }
    }

    /// What `id` means. `needed_at` is marked if working that out leads back to `id`.
    pub fn meaning(&mut self, id: DefinitionId, needed_at: Span) -> Meaning<'a> {
        match self.names.current_meaning(id).clone() {
            Meaning::Resolving => {
                self.report_cycle(id, needed_at);
                Meaning::Broken
            }
            Meaning::Pending(..) if self.resolving.len() >= MAX_DEPENDENCY_CHAIN => {
                let error = Diagnostic::error(
                    "too long a chain of declarations that each need a later one",
                    needed_at,
                )
                .hint(format!(
                    "the limit is {MAX_DEPENDENCY_CHAIN}; declare each before what uses it"
                ));
                self.reporter.report(error);
                Meaning::Broken
            }
            Meaning::Pending(declaration, module) => {
                self.names.start_resolving(id);
                self.resolving.push(id);
                let meaning =
                    with_deep_stack(|| (self.providers.declaration)(self, id, declaration, module));
                self.resolving.pop();
                self.names.settle_meaning(id, meaning.clone());
                meaning
            }
            Meaning::Library(name) => {
                (self.providers.library)(self, name).map_or(Meaning::Broken, Meaning::Module)
            }
            known => known,
        }
    }

    fn report_cycle(&mut self, id: DefinitionId, needed_at: Span) {
        let definition = &self.names[id];
        let ring = self.resolving.iter().skip_while(|other| **other != id).chain([&id]);
        let ring: Vec<&str> = ring.map(|id| self.names[*id].name.as_str()).collect();
        let (title, hint) = match definition.kind {
            Kind::Struct => (
                "contains itself",
                "there are no pointers; keep the values in an array, and store an index",
            ),
            _ => ("depends on itself", "it must be computable from other declarations alone"),
        };
        let mut error =
            Diagnostic::error(format!("`{}` {title}", definition.name), needed_at).hint(hint);
        if ring.len() > 2 {
            error = error.label(ring.join(" → "));
        }
        self.reporter.report(error.related(definition.span.unwrap_or(needed_at), "declared here"));
    }

    /// Adds a function whose body is still to come.
    pub fn new_function(
        &mut self,
        module: ModuleId,
        name: String,
        span: Span,
        signature: Arc<Signature>,
    ) -> FunctionId {
        let is_library = self.modules[module].kind == ModuleKind::Library;
        let body = nothing(span);
        self.program.functions.push(Function {
            name,
            span,
            signature,
            locals: Vec::new(),
            body,
            is_task: false,
            is_library,
        });
        FunctionId(self.program.functions.len() - 1)
    }

    /// Adds a function that takes and gives nothing.
    pub fn new_procedure(&mut self, module: ModuleId, name: String, span: Span) -> FunctionId {
        let signature = Signature { parameters: Vec::new(), result: Type::Unit };
        self.new_function(module, name, span, Arc::new(signature))
    }

    /// Gives `function` its body and its variables, and checks the views in it.
    pub fn finish_function(&mut self, function: FunctionId, locals: Vec<Local>, body: Expr) {
        self.program[function].locals = locals;
        self.program[function].body = body;
        self.bodies.finish(function);
        for error in views::check(&self.program[function]) {
            self.reporter.report(error);
        }
    }
}
