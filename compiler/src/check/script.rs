//! A script as a whole: the order in which its parts are checked, its entry points and its tests.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Sequence, check_body, check_outermost, check_test};
use super::collect::{Collector, declare_board, library};
use super::database::{Database, Evaluate, Providers};
use super::declarations::resolve;
use super::names::{Meaning, ModuleId, ModuleKind, Table};
use super::report::Files;
use super::rules::{OutermostStatement, order};
use super::values::MessageRoom;
use crate::diagnostic::Diagnostic;
use crate::index::Kind;
use crate::source::{FileId, Span};
use crate::syntax::tree::{Item, StmtKind};
use crate::typed::{Export, Expr, ImportId, Type};
use crate::{Loader, Options, interface};

/// Leads the other contexts through a file and all that it imports.
pub struct ScriptChecker<'a> {
    pub db: Database<'a>,
    loader: &'a mut dyn Loader,
    /// The firmware functions that exist only in tests.
    test_only: FxHashSet<ImportId>,
}

impl<'a> ScriptChecker<'a> {
    /// A checker that knows the language's and the board's names.
    pub fn new(
        files: Files<'a>,
        options: &'a Options,
        loader: &'a mut dyn Loader,
        evaluate: Evaluate,
        message_room: u32,
    ) -> Self {
        let providers = Providers {
            declaration: resolve,
            body: check_body,
            library: |db, name| library(db, name, None),
            evaluate,
        };
        let mut db = Database::new(files, options, providers, MessageRoom::new(message_room));
        let test_only = declare_board(&mut db);
        ScriptChecker { db, loader, test_only }
    }

    /// Checks `file` and what it imports, as a new module that sees the names of `outer`.
    pub fn check_file(&mut self, file: FileId, kind: ModuleKind, outer: ModuleId) -> ModuleId {
        let main = self.db.modules.add("", kind, Some(outer), &mut self.db.names);
        Collector::new(&mut self.db, self.loader).declare_main(main, file);
        let (files, span) = (self.db.modules.take_unchecked(), self.db.modules[main].span);
        let function = self.db.new_procedure(main, "<outermost code>".to_owned(), span.at_start());

        for module in &files {
            self.resolve_constants_and_types(*module);
        }
        let (statements, locals) = check_outermost(&mut self.db, &files, function);
        for module in &files {
            self.check_declarations(*module);
        }
        self.check_queued_bodies();
        self.find_entry_points(main);
        for module in &files {
            self.check_tests(*module, *module == main);
        }
        self.check_queued_bodies();
        for error in order::check(&self.db.program, &statements, &self.test_only) {
            self.db.reporter.report(error);
        }

        let body = self.outermost_block(statements, span);
        self.db.finish_function(function, locals, body);
        self.db.program.main = function;
        main
    }

    /// Goes in the order written, so that only what needs a later declaration has to wait for it.
    fn resolve_constants_and_types(&mut self, module: ModuleId) {
        for id in self.db.modules[module].declared.clone() {
            if matches!(self.db.names[id].kind, Kind::Const | Kind::Struct | Kind::Enum) {
                self.db.meaning(id, Span::default());
            }
        }
    }

    /// Checks the bodies of the functions in use, and of those that they use.
    fn check_queued_bodies(&mut self) {
        while let Some(queue) = self.db.bodies.take_queue() {
            queue.into_iter().for_each(|function| check_body(&mut self.db, function));
        }
    }

    /// The outermost code; for tests, its declarations alone.
    fn outermost_block(&mut self, statements: Vec<OutermostStatement>, span: Span) -> Expr {
        let mut block = Sequence::default();
        for OutermostStatement { code, declares, .. } in statements {
            // After an endless loop, a declaration still serves the tests.
            let is_dropped = if declares { block.has_ended() } else { self.db.options.tests };
            if !is_dropped {
                block.push(code, &mut self.db.reporter);
            }
        }
        block.into_block(None, span)
    }

    /// Works out what nothing has needed yet, so that its mistakes are reported too.
    fn check_declarations(&mut self, module: ModuleId) {
        for id in self.db.modules[module].declared.clone() {
            match self.db.meaning(id, Span::default()) {
                Meaning::Function(function) => self.db.bodies.enqueue(function),
                Meaning::Type(Type::Struct(definition)) => {
                    for field in &definition.fields {
                        if let Some(field) = self.db.names.member(Table::Items(id), &field.name) {
                            self.db.meaning(field, Span::default());
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn find_entry_points(&mut self, main: ModuleId) {
        if self.db.modules[main].kind != ModuleKind::Main {
            return;
        }
        let has_code = self.db.modules[main].items.iter().any(|item| {
            matches!(item, Item::Statement(statement)
                if !matches!(statement.kind, StmtKind::Variable(_) | StmtKind::Error))
        });
        let may_be_module = self.db.options.may_be_module && !has_code;
        for id in self.db.modules[main].declared.clone() {
            let definition = &self.db.names[id];
            let is_exported = definition.public
                && definition.kind == Kind::Function
                && definition.parent == Some(self.db.modules[main].definition);
            let (&Meaning::Function(function), true) =
                (self.db.names.current_meaning(id), is_exported)
            else {
                continue;
            };
            let (name, signature) = (definition.name.clone(), &self.db.program[function].signature);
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
                    let entry = Export { name, canonical, function, is_test: false };
                    self.db.program.entries.push(entry);
                }
                Some(ty) if may_be_module || *ty == Type::Unknown => {}
                Some(ty) => self.db.reporter.report(
                    Diagnostic::error(
                        format!("`{name}` cannot be an entry point"),
                        self.db.program[function].span,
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
        if self.db.options.test_interface.is_empty() && !self.db.options.tests {
            return;
        }
        let mut titles = FxHashMap::default();
        for item in self.db.modules[module].items {
            let Item::Test(test) = item else { continue };
            if let Some(first) = titles.insert(&test.name, test.name_span) {
                let error = Diagnostic::error("two tests have the same name", test.name_span);
                self.db.reporter.report(error.related(first, "first used here"));
            }
            let function = check_test(&mut self.db, module, test);
            if is_main && self.db.options.tests {
                let canonical = format!("test#{}()", titles.len());
                self.db.program.entries.push(Export {
                    name: test.name.clone(),
                    canonical,
                    function,
                    is_test: true,
                });
            }
        }
    }
}
