//! The program as a whole: its outermost code, its globals, its entry points and its tests.

use rustc_hash::FxHashMap;

use super::expr::{Operand, Want};
use super::functions::Role;
use super::modules::{ModuleId, ModuleKind};
use super::names::{Meaning, Table};
use super::statements::Sequence;
use super::{Checker, node, nothing, order, views};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::interface;
use crate::source::{FileId, Span};
use crate::syntax::tree::{self, Item, StmtKind, VariableKind};
use crate::typed::{Entry, Expr, ExprKind, Global, GlobalId, Type, Value};

/// One statement of the outermost code.
pub(super) struct Step {
    pub code: Expr,
    /// Whether it is a declaration, which also runs before each test.
    declares: bool,
    /// The global that has its first value once this has run.
    pub initialises: Option<GlobalId>,
}

impl<'a> Checker<'a> {
    pub(super) fn script(&mut self, file: FileId) {
        let main = self.new_module("", ModuleKind::Main, Some(self.prelude.board));
        self.declare_main(main, file);
        self.check_files(main);
        self.report_unused();
    }

    pub(super) fn check_files(&mut self, main: ModuleId) {
        let span = self.modules[main.0].span;
        let function = self.new_procedure("<outermost code>".to_owned(), span.at_start());
        let files = self.files.clone();
        // In the order written, so that only what needs a later declaration has to wait for it.
        for id in files
            .iter()
            .flat_map(|module| self.modules[module.0].declared.clone())
            .collect::<Vec<_>>()
        {
            if matches!(self.index[id].kind, Kind::Const | Kind::Struct | Kind::Enum) {
                self.meaning(id, Span::default());
            }
        }
        self.elsewhere(main, |this| {
            (this.frame.role, this.frame.function) = (Role::Outermost, Some(function));
            let mut steps = Vec::new();
            for module in &files {
                this.frame.module = *module;
                this.outermost_steps(*module, &mut steps);
            }
            for module in &files {
                this.check_declarations(*module);
            }
            this.check_queued_bodies();
            this.find_entries(main);
            for module in &files {
                this.check_tests(*module, *module == main);
            }
            this.check_queued_bodies();
            for error in order::check(&this.program, &steps, &this.test_only) {
                this.report(error);
            }

            let mut code = Sequence::default();
            for step in steps.into_iter().filter(|step| step.declares || !this.options.tests) {
                // After an endless loop, a declaration still serves the tests.
                if !(step.declares && code.has_ended()) {
                    this.push_statement(&mut code, step.code);
                }
            }
            this.finish_function(function, code.into_block(None, span));
        });
        self.program.main = function;
    }

    fn outermost_steps(&mut self, module: ModuleId, steps: &mut Vec<Step>) {
        let (items, kind) = (self.modules[module.0].items, self.modules[module.0].kind);
        for (position, item) in items.iter().enumerate() {
            let Item::Statement(statement) = item else { continue };
            let plain = |code| Step { code, declares: false, initialises: None };
            match (&statement.kind, self.modules[module.0].globals[position]) {
                (_, Some(global)) => steps.push(self.initialise(global, statement)),
                (StmtKind::Variable(_) | StmtKind::Error, _) => {}
                _ if kind == ModuleKind::Imported => self.report(
                    Diagnostic::error("an imported file holds declarations only", statement.span)
                        .label("this would run on import")
                        .hint("move it into a `pub fn`, and call that from the main file"),
                ),
                (StmtKind::Expr(value), _)
                    if kind == ModuleKind::Entry && statement.runs_into.is_none() =>
                {
                    steps.push(plain(self.echo(value)))
                }
                _ => steps.push(plain(self.statement(statement))),
            }
        }
    }

    /// A bare expression of the REPL, which prints its value if it has one.
    fn echo(&mut self, value: &'a tree::Expr) -> Expr {
        let span = value.span;
        let value = match self.operand(value, Want::Echo) {
            Operand::Typed(value) => value,
            // As on a calculator, `1 << 40` needs no type.
            Operand::Untyped(value) => {
                let int = value.type_for_cast(&Type::INT);
                self.settle(value, int)
            }
        };
        if matches!(value.ty, Type::Unit | Type::Never | Type::Unknown) {
            return value;
        }
        node(ExprKind::Print(vec![self.piece(value, Default::default(), span)]), Type::Unit, span)
    }

    fn initialise(&mut self, id: DefinitionId, statement: &'a tree::Stmt) -> Step {
        let span = statement.span;
        let (value, mutable) = match &statement.kind {
            StmtKind::Variable(variable) => {
                (self.first_value(variable), variable.kind == VariableKind::Var)
            }
            StmtKind::Assign { value, .. } => (self.inferred(value), true),
            _ => (super::unknown(span), true),
        };
        let (name, name_span) = (self.index[id].name.clone(), self.index[id].span.unwrap_or(span));
        let in_main = self.modules[self.frame.module.0].kind == ModuleKind::Main;
        if value.ty.is_view() && !mutable && in_main && !views::is_constant_text(&value) {
            // A view is never a global, but the outermost code may name one for its own use.
            let local =
                self.new_local(&name, value.ty.clone(), self.view_origin(&value, false), name_span);
            self.settle_meaning(id, Meaning::Local(self.frame.number, local));
            return Step {
                code: node(ExprKind::Let(local, Box::new(value)), Type::Unit, span),
                declares: true,
                initialises: None,
            };
        }
        let ty = self.storable(value.ty.clone(), "a global", name_span);
        let global = GlobalId(self.program.globals.len());
        self.program.globals.push(Global {
            name: self.full_name(id),
            ty: ty.clone(),
            mutable,
            span: name_span,
        });
        self.settle_meaning(id, Meaning::Global(global));
        let code = if ty == Type::Unknown || matches!(value.kind, ExprKind::Literal(Value::Zero)) {
            nothing(span)
        } else {
            let place = node(ExprKind::Global(global), ty, name_span);
            node(ExprKind::Assign(Box::new(place), Box::new(value)), Type::Unit, span)
        };
        Step { code, declares: true, initialises: Some(global) }
    }

    /// Works out what nothing has needed yet, so that its mistakes are reported too.
    fn check_declarations(&mut self, module: ModuleId) {
        for id in self.modules[module.0].declared.clone() {
            match self.meaning(id, Span::default()) {
                Meaning::Function(function) => self.queue.push(function),
                Meaning::Type(Type::Struct(definition)) => {
                    for field in &definition.fields {
                        if let Some(field) = self.member(Table::Items(id), &field.name) {
                            self.meaning(field, Span::default());
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn find_entries(&mut self, main: ModuleId) {
        if self.modules[main.0].kind != ModuleKind::Main {
            return;
        }
        let has_code = self.modules[main.0].items.iter().any(|item| {
            matches!(item, Item::Statement(statement)
                if !matches!(statement.kind, StmtKind::Variable(_) | StmtKind::Error))
        });
        let may_be_module = self.options.may_be_module && !has_code;
        for id in self.modules[main.0].declared.clone() {
            let definition = &self.index[id];
            let is_exported = definition.public
                && definition.kind == Kind::Function
                && definition.parent == Some(self.modules[main.0].definition);
            let (&Meaning::Function(function), true) = (&self.bindings[id.0].meaning, is_exported)
            else {
                continue;
            };
            let (name, signature) = (definition.name.clone(), &self.program[function].signature);
            let result =
                Some(&signature.result).filter(|ty| !matches!(ty, Type::Unit | Type::Text));
            match signature
                .parameters
                .iter()
                .map(|it| &it.ty)
                .chain(result)
                .find(|ty| !interface::is_scalar(ty))
            {
                None => {
                    let canonical = interface::canonical(&name, signature);
                    self.program.entries.push(Entry { name, canonical, function, is_test: false });
                }
                Some(ty) if may_be_module || *ty == Type::Unknown => {}
                Some(ty) => self.report(
                    Diagnostic::error(
                        format!("`{name}` cannot be an entry point"),
                        self.program[function].span,
                    )
                    .label(format!("its signature has `{ty}`, which the firmware cannot pass"))
                    .hint(if has_code {
                        "an entry point takes and returns numbers, `bool`, `duration` and enums; if it is not one, remove `pub`"
                    } else {
                        "an entry point takes and returns numbers, `bool`, `duration` and enums; if this file is a module, build the script that imports it"
                    }),
                ),
            }
        }
    }

    fn check_tests(&mut self, module: ModuleId, is_main: bool) {
        if self.options.test_interface.is_empty() && !self.options.tests {
            return;
        }
        let mut titles = FxHashMap::default();
        for item in self.modules[module.0].items {
            let Item::Test(test) = item else { continue };
            if let Some(first) = titles.insert(&test.name, test.name_span) {
                let error = Diagnostic::error("two tests have the same name", test.name_span);
                self.report(error.related(first, "first used here"));
            }
            let function = self.new_procedure(format!("test \"{}\"", test.name), test.name_span);
            self.elsewhere(module, |this| {
                (this.frame.role, this.frame.function) =
                    (Role::Function(Type::Unit, None), Some(function));
                let body = this.body(&test.body, "test");
                this.finish_function(function, body);
            });
            if is_main && self.options.tests {
                let canonical = format!("test#{}()", titles.len());
                self.program.entries.push(Entry {
                    name: test.name.clone(),
                    canonical,
                    function,
                    is_test: true,
                });
            }
        }
    }
}
