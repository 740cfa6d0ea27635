//! Functions: their signatures, their bodies, and the frame that holds a body's variables.

use std::mem;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::expr::Want;
use super::modules::{ModuleId, ModuleKind};
use super::names::{Meaning, written};
use super::{Checker, nothing, views};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::interface;
use crate::source::Span;
use crate::syntax::tree::{self, FunctionKind, Name};
use crate::typed::{
    Expr, Function, FunctionId, Import, ImportId, Local, LocalId, Parameter, Signature, Type,
};

/// How far a function's body has been checked.
#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Waiting(&'a tree::Function, ModuleId, DefinitionId),
    Checking,
    Done,
}

/// The function, or the constant's value, that is being checked.
#[derive(Default)]
pub(super) struct Frame {
    /// Tells this frame's variables from those of the frames around it.
    pub number: usize,
    pub module: ModuleId,
    pub role: Role,
    pub function: Option<FunctionId>,
    pub definition: Option<DefinitionId>,
    /// What `Self` means.
    pub owner: Option<DefinitionId>,
    pub locals: Vec<Local>,
    pub origins: Vec<Origin>,
    /// Unknown names that were evidently meant to be declared, and have been reported.
    pub undeclared: FxHashSet<String>,
    /// The condition of the `assert` whose sides a test would show, so that it is not folded.
    pub shown_comparison: Option<Span>,
    /// For each open loop, whether a `break` leaves it.
    pub loops: Vec<bool>,
}

#[derive(Clone, Default)]
pub(super) enum Role {
    /// A value or a type that the compiler must work out.
    #[default]
    Constant,
    Outermost,
    /// A function's body, with its result type and where that is written.
    Function(Type, Option<Span>),
}

/// How a local was declared, which decides what may change it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Let,
    Var,
    /// A `[T]` declared by `var` if the first is true, whose items may change if the second is.
    View(bool, bool),
    Parameter,
    MutParameter,
    /// The variable of a `for` or a `catch`.
    Bound,
}

impl<'a> Checker<'a> {
    /// Runs `work` in a frame of its own, with the same names in sight.
    pub(super) fn in_new_frame<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.frames += 1;
        let Frame { module, owner, .. } = self.frame;
        let outer = mem::replace(
            &mut self.frame,
            Frame { number: self.frames, module, owner, ..Frame::default() },
        );
        let result = work(self);
        self.frame = outer;
        result
    }

    /// Runs `work` at the outermost level of `module`.
    pub(super) fn elsewhere<T>(
        &mut self,
        module: ModuleId,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let scopes = mem::take(&mut self.scopes);
        let result = self.in_new_frame(|this| {
            (this.frame.module, this.frame.owner) = (module, None);
            work(this)
        });
        self.scopes = scopes;
        result
    }

    /// Adds a variable to the frame.
    pub(super) fn new_local(
        &mut self,
        name: &str,
        ty: Type,
        origin: Origin,
        span: Span,
    ) -> LocalId {
        let mutable = !matches!(
            origin,
            Origin::Let | Origin::Parameter | Origin::Bound | Origin::View(false, false)
        );
        self.frame.locals.push(Local { name: name.to_owned(), ty, mutable, span });
        self.frame.origins.push(origin);
        LocalId(self.frame.locals.len() - 1)
    }

    /// Adds a variable to the frame and to the innermost scope, where it is known from `start` on.
    pub(super) fn declare_local(
        &mut self,
        name: &'a Name,
        ty: Type,
        origin: Origin,
        start: Span,
    ) -> (LocalId, DefinitionId) {
        let kind = match origin {
            Origin::Var | Origin::View(true, _) => Kind::Var,
            Origin::Let | Origin::View(false, _) | Origin::Bound => Kind::Let,
            Origin::Parameter | Origin::MutParameter => Kind::Parameter,
        };
        let local = self.new_local(&name.text, ty, origin, name.span);
        let id = self.define_local(&name.text, start, written(name, kind, ""), Meaning::Broken);
        self.settle_meaning(id, Meaning::Local(self.frame.number, local));
        (local, id)
    }

    /// Adds a function whose body is still to come.
    pub(super) fn new_function(
        &mut self,
        name: String,
        span: Span,
        signature: Arc<Signature>,
    ) -> FunctionId {
        let is_library = self.modules[self.frame.module.0].kind == ModuleKind::Library;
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
        self.bodies.push(Body::Done);
        FunctionId(self.bodies.len() - 1)
    }

    /// Adds a function that takes and gives nothing.
    pub(super) fn new_procedure(&mut self, name: String, span: Span) -> FunctionId {
        self.new_function(
            name,
            span,
            Arc::new(Signature { parameters: Vec::new(), result: Type::Unit }),
        )
    }

    /// Gives `function` its body and the frame's variables.
    pub(super) fn finish_function(&mut self, function: FunctionId, body: Expr) {
        self.program[function].locals = mem::take(&mut self.frame.locals);
        self.program[function].body = body;
        self.bodies[function.0] = Body::Done;
        for error in views::check(&self.program[function]) {
            self.report(error);
        }
    }

    /// The name of `id` as seen from the main file: `bme280.Reading.celsius`.
    pub(super) fn full_name(&self, id: DefinitionId) -> String {
        let path = std::iter::successors(Some(id), |id| self.index[*id].parent)
            .map(|id| self.index[id].name.as_str());
        let mut names: Vec<&str> = path.filter(|name| !name.is_empty()).collect();
        names.reverse();
        names.join(".")
    }

    pub(super) fn resolve_function(
        &mut self,
        id: DefinitionId,
        function: &'a tree::Function,
        owner: Option<DefinitionId>,
    ) -> Meaning<'a> {
        self.frame.owner = owner;
        let signature = Arc::new(self.signature(function));
        self.describe_function(id, function, &signature);
        if let FunctionKind::Extern { waits } = function.kind {
            let names: Vec<&str> = function
                .module
                .iter()
                .chain([&function.name])
                .map(|name| name.text.as_str())
                .collect();
            let name = names.join(".");
            let canonical = interface::canonical(&name, &signature);
            self.program.imports.push(Import { name, signature, canonical, waits });
            return Meaning::Import(ImportId(self.program.imports.len() - 1));
        }
        let new = self.new_function(self.full_name(id), function.name.span, signature);
        self.program[new].is_task = function.kind == FunctionKind::Task;
        self.bodies[new.0] = Body::Waiting(function, self.frame.module, id);
        Meaning::Function(new)
    }

    fn describe_function(
        &mut self,
        id: DefinitionId,
        function: &tree::Function,
        signature: &Signature,
    ) {
        let label = |(name, Parameter { ty, mutable }): (&Name, &Parameter)| {
            let (prefix, name) = (if *mutable { "mut " } else { "" }, &name.text);
            if name == "self" { format!("{prefix}self") } else { format!("{prefix}{name}: {ty}") }
        };
        let mut labels: Vec<String> =
            function.parameter_names().zip(&signature.parameters).map(label).collect();
        let definition = &mut self.index[id];
        definition.detail = match &signature.result {
            Type::Unit => format!("({})", labels.join(", ")),
            result => format!("({}) -> {result}", labels.join(", ")),
        };
        definition.parameters = labels.split_off(usize::from(function.receiver.is_some()));
    }

    fn signature(&mut self, function: &'a tree::Function) -> Signature {
        let mut parameters = Vec::new();
        if let Some(receiver) = &function.receiver {
            let ty = match self.frame.owner.map(|owner| self.meaning(owner, receiver.name.span)) {
                Some(Meaning::Type(ty)) => ty,
                _ => Type::Unknown,
            };
            parameters.push(self.parameter(ty, receiver.mutable, receiver.name.span));
        }
        for parameter in &function.parameters {
            let ty = match function.kind {
                FunctionKind::Task => self.stored_type(&parameter.ty, "a task's parameter"),
                FunctionKind::Plain => self.written_type(&parameter.ty),
                FunctionKind::Extern { .. } => {
                    self.firmware_type(&parameter.ty, interface::is_argument, "take")
                }
            };
            parameters.push(self.parameter(
                ty,
                parameter.mutable,
                parameter.name.span.to(parameter.ty.span),
            ));
        }
        let result = match (&function.result, function.kind) {
            // The parser may have lost it.
            (None, _) if self.is_damaged(function.name.span) => Type::Unknown,
            (None, _) => Type::Unit,
            (Some(result), FunctionKind::Plain) => self.stored_type(result, "a function's result"),
            (Some(result), FunctionKind::Extern { .. }) => {
                self.firmware_type(result, interface::is_scalar, "return")
            }
            (Some(result), FunctionKind::Task) => {
                let error = Diagnostic::error("a task cannot return a value", result.span);
                self.report(
                    error
                        .hint("nothing waits for a task's end; let it store the value in a global"),
                );
                Type::Unknown
            }
        };
        Signature { parameters, result }
    }

    fn firmware_type(
        &mut self,
        written: &'a tree::Type,
        allowed: fn(&Type) -> bool,
        verb: &str,
    ) -> Type {
        let ty = self.written_type(written);
        if allowed(&ty) || ty == Type::Unknown {
            return ty;
        }
        let error = Diagnostic::error(format!("a firmware function cannot {verb} `{ty}`"), written.span).hint(
            "it may take and return numbers, `bool`, `duration` and enums, and also take `string`, `[u8]` and `mut [u8]`",
        );
        self.report(error);
        Type::Unknown
    }

    pub(super) fn parameter(&mut self, ty: Type, mutable: bool, span: Span) -> Parameter {
        if mutable && !ty.is_aggregate() && !matches!(ty, Type::View(_) | Type::Unknown) {
            let hint = match ty {
                Type::Text => {
                    "`string` is read-only; take a `string<N>` to change its length, or a `[u8]` to change its bytes"
                }
                _ => {
                    "it is passed as a copy; return the new value, or copy it into a `var` to change it here"
                }
            };
            self.report(
                Diagnostic::error(format!("a parameter of type `{ty}` cannot be `mut`"), span)
                    .hint(hint),
            );
            return Parameter { ty: Type::Unknown, mutable };
        }
        Parameter { ty, mutable }
    }

    /// Checks the bodies of the functions in use, and of those that they use.
    pub(super) fn check_queued_bodies(&mut self) {
        while !self.queue.is_empty() {
            for function in mem::take(&mut self.queue) {
                self.check_body(function);
            }
        }
    }

    pub(super) fn check_body(&mut self, id: FunctionId) {
        let Body::Waiting(function, module, definition) = self.bodies[id.0] else { return };
        let Some(block) = &function.body else { return };
        self.bodies[id.0] = Body::Checking;
        let signature = self.program[id].signature.clone();
        self.elsewhere(module, |this| {
            let result_span = function.result.as_ref().map(|ty| ty.span);
            this.frame.role = Role::Function(signature.result.clone(), result_span);
            (this.frame.function, this.frame.definition) = (Some(id), Some(definition));
            this.frame.owner = this.index[definition]
                .parent
                .filter(|parent| this.index[*parent].kind != Kind::Module);
            let body = this.scoped("fn", function.span, |this| {
                let names = function.parameter_names();
                for (name, Parameter { ty, mutable }) in names.zip(&signature.parameters) {
                    let origin = if *mutable { Origin::MutParameter } else { Origin::Parameter };
                    this.declare_local(name, ty.clone(), origin, name.span);
                }
                let since = this.diagnostics.len();
                let want = if signature.result == Type::Unit {
                    Want::Nothing
                } else {
                    Want::Exactly(&signature.result)
                };
                let body = this.block(block, "block", want);
                let body = this.deliver(body, want);
                this.explain_result(since, block, function);
                body
            });
            this.finish_function(id, body);
        });
    }

    /// Points at the signature from what was said, since then, about the value that ends `block`.
    fn explain_result(&mut self, since: usize, block: &tree::Block, function: &tree::Function) {
        let last = block.statements.last().map(|statement| statement.span);
        for error in &mut self.diagnostics[since..] {
            if let (None, true) = (
                &function.result,
                Some(error.span) == last && error.title == super::statements::UNUSED_VALUE,
            ) {
                error.hint = Some(format!(
                    "to return it, give `{}` a result type, such as `-> int`",
                    function.name.text
                ));
            }
        }
        if let Some(result) = &function.result {
            for span in last.into_iter().chain([super::statements::closing_brace(block)]) {
                self.explain(since, span, result.span, "the result type is declared here");
            }
        }
    }
}
