//! Declaring the items of a file.

use crate::Loader;
use crate::check::database::Database;
use crate::check::names::{
    Declaration, DeclaredMethod, Meaning, Module, ModuleId, ModuleKind, Scopes, Table, written,
};
use crate::diagnostic::Diagnostic;
use crate::index::{Definition, DefinitionId, Kind, Scope, Visible};
use crate::source::FileId;
use crate::syntax::Parsed;
use crate::syntax::tree::{self, ExprKind, FunctionKind, Item, Name, StmtKind, VariableKind};

/// Declares the names of files, and of those that they import.
pub struct Collector<'c, 'a> {
    pub(super) db: &'c mut Database<'a>,
    pub(super) loader: &'c mut dyn Loader,
}

impl<'c, 'a> Collector<'c, 'a> {
    pub fn new(db: &'c mut Database<'a>, loader: &'c mut dyn Loader) -> Self {
        Collector { db, loader }
    }

    /// Parses a file and declares its names in `module`.
    pub(super) fn declare_file(&mut self, module: ModuleId, file: FileId) -> Vec<DefinitionId> {
        let parsed = self.db.reporter.files().parse(file);
        self.declare_parsed(module, file, parsed)
    }

    pub(super) fn declare_parsed(
        &mut self,
        module: ModuleId,
        file: FileId,
        parsed: Parsed,
    ) -> Vec<DefinitionId> {
        let items = &self.db.reporter.add_tree(file, parsed).items;
        let span = self.db.reporter.files().span(file);
        let kind = self.db.modules[module].kind;
        if !matches!(kind, ModuleKind::Firmware | ModuleKind::Library) {
            let scope = Scope { kind: "file", span, parent: None, function: None };
            self.db.modules[module].scope = Some(self.db.names.add_scope(scope));
        }
        (self.db.modules[module].items, self.db.modules[module].span) = (items, span);

        let mut declared: Vec<_> =
            items.iter().map(|item| self.declare_item(module, item)).collect();
        let mut methods = Vec::new();
        for (item, declared) in items.iter().zip(&mut declared) {
            match item {
                Item::Impl(block) => methods.extend(self.declare_methods_of(module, block)),
                Item::Statement(statement)
                    if matches!(kind, ModuleKind::Main | ModuleKind::ReplEntry) =>
                {
                    *declared = declared.or_else(|| self.declare_by_assignment(module, statement));
                }
                _ => {}
            }
        }
        let is_global =
            |&id: &DefinitionId| matches!(self.db.names.current_meaning(id), Meaning::Ahead);
        self.db.modules[module].globals = declared.iter().map(|id| id.filter(is_global)).collect();
        declared.into_iter().flatten().chain(methods).collect()
    }

    fn declare_item(&mut self, module: ModuleId, item: &'a Item) -> Option<DefinitionId> {
        let pending = |declaration| Meaning::Pending(declaration, module);
        let is_interface = self.db.modules[module].kind == ModuleKind::Firmware;
        let (name, kind, doc, public, meaning) = match item {
            Item::Enum(it) => {
                (&it.name, Kind::Enum, &*it.doc, it.public, pending(Declaration::Enum(it)))
            }
            Item::Function(it) if matches!(it.kind, FunctionKind::Extern { .. }) => {
                let meaning = pending(Declaration::Function(it, None));
                if let Some(group) = &it.module {
                    let table = self.firmware_module(module, group);
                    return Some(self.db.names.define_in(
                        table,
                        &it.name.text,
                        written(&it.name, Kind::Function, &it.doc),
                        meaning,
                        &mut self.db.reporter,
                    ));
                }
                (&it.name, Kind::Function, &*it.doc, it.public, meaning)
            }
            _ if is_interface => {
                let title = "a board's interface holds only `extern fn` and `enum` declarations";
                self.db.reporter.report(Diagnostic::error(title, item.span()));
                return None;
            }
            Item::Function(it) => {
                let kind = if it.kind == FunctionKind::Task { Kind::Task } else { Kind::Function };
                (&it.name, kind, &*it.doc, it.public, pending(Declaration::Function(it, None)))
            }
            Item::Struct(it) => {
                (&it.name, Kind::Struct, &*it.doc, it.public, pending(Declaration::Struct(it)))
            }
            Item::Import(it) => (it.path.last()?, Kind::Module, "", false, self.import(module, it)),
            Item::Statement(tree::Stmt { kind: StmtKind::Variable(it), .. }) => match it.kind {
                VariableKind::Const => {
                    (&it.name, Kind::Const, &*it.doc, it.public, pending(Declaration::Constant(it)))
                }
                VariableKind::Let => (&it.name, Kind::Let, &*it.doc, it.public, Meaning::Ahead),
                VariableKind::Var => (&it.name, Kind::Var, &*it.doc, it.public, Meaning::Ahead),
            },
            Item::Statement(_) | Item::Impl(_) | Item::Test(_) => return None,
        };
        Some(self.declare_outermost(
            module,
            name,
            Definition { public, ..written(name, kind, doc) },
            meaning,
        ))
    }

    fn declare_outermost(
        &mut self,
        module: ModuleId,
        name: &'a Name,
        mut definition: Definition,
        meaning: Meaning<'a>,
    ) -> DefinitionId {
        let Module { kind, span, scope, .. } = self.db.modules[module];
        definition.scope = scope;
        definition.public |= kind == ModuleKind::Firmware;
        definition.visible =
            if kind == ModuleKind::Firmware { Visible::Everywhere } else { Visible::Within(span) };
        let table = self.db.modules.table_of(module);
        self.db.names.define_in(table, &name.text, definition, meaning, &mut self.db.reporter)
    }

    /// The module `gpio` of `extern fn gpio.write(…)`, which the first such line declares.
    fn firmware_module(&mut self, module: ModuleId, name: &'a Name) -> Table {
        let Database { names, modules, .. } = &*self.db;
        let known =
            names.member(modules.table_of(module), &name.text).map(|id| names.current_meaning(id));
        if let Some(&Meaning::Module(group)) = known
            && self.db.modules[group].kind == ModuleKind::Firmware
        {
            return self.db.modules.table_of(group);
        }
        let group = self.db.modules.add(&name.text, ModuleKind::Firmware, None, &mut self.db.names);
        let id = self.declare_outermost(
            module,
            name,
            written(name, Kind::Module, ""),
            Meaning::Module(group),
        );
        self.db.names.set_read(id, true);
        self.db.modules[group].definition = id;
        Table::Items(id)
    }

    /// Declares the `x` of an outermost `x = 3` if it is new. It may shadow a built-in name.
    fn declare_by_assignment(
        &mut self,
        module: ModuleId,
        statement: &'a tree::Stmt,
    ) -> Option<DefinitionId> {
        let StmtKind::Assign {
            target: tree::Expr { kind: ExprKind::Name(name), .. },
            op: None,
            ..
        } = &statement.kind
        else {
            return None;
        };
        let Database { names, modules, prelude, .. } = &*self.db;
        let is_known = modules
            .outwards(module)
            .take_while(|outer| *outer != prelude.board())
            .any(|own| names.member(modules.table_of(own), &name.text).is_some());
        if name.is_missing() || name.text == "_" || is_known {
            return None;
        }
        let definition = Definition { public: false, ..written(name, Kind::Var, "") };
        let id = self.declare_outermost(module, name, definition, Meaning::Ahead);
        self.db.names.set_implicit(id);
        Some(id)
    }

    /// Finds a name at the outermost level of `module`, or reports that it is unknown.
    fn lookup(&mut self, module: ModuleId, name: &Name) -> Option<DefinitionId> {
        let Database { names, modules, suggester, reporter, .. } = self.db;
        let scopes = Scopes::new(module, None, modules);
        let found = scopes.find(&name.text, names).map(|id| names.refer(name, id));
        if found.is_none() {
            suggester.unknown_name(name, &scopes, names, modules, reporter);
        }
        found
    }

    fn declare_methods_of(&mut self, module: ModuleId, block: &'a tree::Impl) -> Vec<DefinitionId> {
        let Some(owner) = self.lookup(module, &block.name) else {
            return Vec::new();
        };
        let Definition { kind, scope, .. } = self.db.names[owner];
        let is_own = scope.is_some() || self.db.modules[module].kind == ModuleKind::Library;
        if !(matches!(kind, Kind::Struct | Kind::Enum) && is_own) {
            let error = Diagnostic::error(
                format!("`{}` cannot have methods", block.name.text),
                block.name.span,
            )
            .hint("`impl` is for a struct or an enum that this file declares");
            self.db.reporter.report(error);
            return Vec::new();
        }
        let declare = |function: &'a tree::Function| {
            let kind = if function.receiver.is_some() { Kind::Method } else { Kind::Function };
            let definition = Definition { scope, ..written(&function.name, kind, &function.doc) };
            let meaning = Meaning::Pending(Declaration::Function(function, Some(owner)), module);
            let (table, name) = (Table::Methods(owner), function.name.text.as_str());
            // In the REPL, a method may shadow that of an earlier entry.
            let shadowed = self.db.names.member(table, name);
            self.db.modules[module].methods.push(DeclaredMethod { table, name, shadowed });
            let earlier = shadowed.and_then(|id| self.db.names[id].span);
            if earlier.is_some_and(|span| span.file != function.span.file) {
                self.db.names.rebind(table, name, None);
            }
            self.db.names.define_in(table, name, definition, meaning, &mut self.db.reporter)
        };
        block.functions.iter().map(declare).collect()
    }
}
