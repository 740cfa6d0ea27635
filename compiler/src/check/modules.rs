//! Modules, and declaring the names of their files.

use super::Checker;
use super::declarations::Declaration;
use super::names::{Meaning, Table, written};
use crate::diagnostic::Diagnostic;
use crate::index::{Definition, DefinitionId, Kind, Scope, ScopeId, Visible};
use crate::source::{FileId, Span};
use crate::syntax::Parsed;
use crate::syntax::tree::{self, ExprKind, FunctionKind, Item, Name, StmtKind, VariableKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ModuleId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ModuleKind {
    Language,
    /// The board's interface, or the functions that share the name before a dot.
    Firmware,
    Library,
    Main,
    Imported,
    /// One entry of the REPL.
    Entry,
}

pub(super) struct Module<'a> {
    pub definition: DefinitionId,
    pub kind: ModuleKind,
    /// Where a name is looked for next.
    pub outer: Option<ModuleId>,
    pub scope: Option<ScopeId>,
    pub span: Span,
    pub items: &'a [Item],
    /// What it declares, methods included.
    pub declared: Vec<DefinitionId>,
    /// The global that each statement declares, by the position of its item.
    pub globals: Vec<Option<DefinitionId>>,
    /// While its imports are being read, the module that imports it, or itself for the main file.
    pub importer: Option<ModuleId>,
    /// The methods that it declares, which the REPL may have to take back.
    pub methods: Vec<DeclaredMethod<'a>>,
}

pub(super) struct DeclaredMethod<'a> {
    pub table: Table,
    pub name: &'a str,
    /// What the name meant before.
    pub shadowed: Option<DefinitionId>,
}

impl<'a> Checker<'a> {
    pub(super) fn new_module(
        &mut self,
        name: &str,
        kind: ModuleKind,
        outer: Option<ModuleId>,
    ) -> ModuleId {
        let id = ModuleId(self.modules.len());
        let definition = self.define(Definition::new(name, Kind::Module), Meaning::Module(id));
        self.modules.push(Module {
            definition,
            kind,
            outer,
            scope: None,
            span: Span::default(),
            items: &[],
            declared: Vec::new(),
            globals: Vec::new(),
            importer: None,
            methods: Vec::new(),
        });
        id
    }

    pub(super) fn table_of(&self, module: ModuleId) -> Table {
        Table::Items(self.modules[module.0].definition)
    }

    pub(super) fn declare_board(&mut self) {
        let board = self.new_module("", ModuleKind::Firmware, Some(self.prelude.module));
        self.prelude.board = board;
        let options = self.options;
        for (name, text, in_tests) in
            [("<board>", &options.interface, false), ("<tests>", &options.test_interface, true)]
        {
            if text.is_empty() {
                continue;
            }
            let file = self.sources.add(name, text);
            for id in self.declare_file(board, file) {
                if let (Meaning::Import(import), true) =
                    (self.meaning(id, Span::default()), in_tests)
                {
                    self.test_only.insert(import);
                }
            }
        }
    }

    /// Parses a file and declares its names in `module`.
    pub(super) fn declare_file(&mut self, module: ModuleId, file: FileId) -> Vec<DefinitionId> {
        self.declare_parsed(module, file, crate::syntax::parse(self.sources, file))
    }

    pub(super) fn declare_parsed(
        &mut self,
        module: ModuleId,
        file: FileId,
        mut parsed: Parsed,
    ) -> Vec<DefinitionId> {
        self.excuses.note(&parsed, self.sources.file(file).text());
        parsed.tokens = Vec::new();
        for diagnostic in std::mem::take(&mut parsed.diagnostics) {
            self.syntax_errors.extend(diagnostic.is_error().then_some(diagnostic.span));
            self.report(diagnostic);
        }
        let parsed = &*self.trees.alloc(parsed);
        self.parsed.insert(file, parsed);
        let items = &parsed.file.items;
        let span = Span::new(file, 0..self.sources.file(file).text().len());
        let kind = self.modules[module.0].kind;
        if !matches!(kind, ModuleKind::Firmware | ModuleKind::Library) {
            self.modules[module.0].scope = Some(ScopeId(self.index.scopes.len()));
            self.index.scopes.push(Scope { kind: "file", span, parent: None, function: None });
        }
        (self.modules[module.0].items, self.modules[module.0].span) = (items, span);

        let mut declared: Vec<_> =
            items.iter().map(|item| self.declare_item(module, item)).collect();
        let mut methods = Vec::new();
        for (item, declared) in items.iter().zip(&mut declared) {
            match item {
                Item::Impl(block) => methods.extend(self.declare_methods_of(module, block)),
                Item::Statement(statement)
                    if matches!(kind, ModuleKind::Main | ModuleKind::Entry) =>
                {
                    *declared = declared.or_else(|| self.declare_by_assignment(module, statement));
                }
                _ => {}
            }
        }
        let is_global = |id: &DefinitionId| matches!(self.bindings[id.0].meaning, Meaning::Ahead);
        self.modules[module.0].globals = declared.iter().map(|id| id.filter(is_global)).collect();
        declared.into_iter().flatten().chain(methods).collect()
    }

    fn declare_item(&mut self, module: ModuleId, item: &'a Item) -> Option<DefinitionId> {
        let pending = |declaration| Meaning::Pending(declaration, module);
        let is_interface = self.modules[module.0].kind == ModuleKind::Firmware;
        let (name, kind, doc, public, meaning) = match item {
            Item::Enum(it) => {
                (&it.name, Kind::Enum, &*it.doc, it.public, pending(Declaration::Enum(it)))
            }
            Item::Function(it) if matches!(it.kind, FunctionKind::Extern { .. }) => {
                let meaning = pending(Declaration::Function(it, None));
                if let Some(group) = &it.module {
                    let table = self.firmware_module(module, group);
                    return Some(self.define_in(
                        table,
                        &it.name.text,
                        written(&it.name, Kind::Function, &it.doc),
                        meaning,
                    ));
                }
                (&it.name, Kind::Function, &*it.doc, it.public, meaning)
            }
            _ if is_interface => {
                let title = "a board's interface holds only `extern fn` and `enum` declarations";
                self.report(Diagnostic::error(title, item.span()));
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
        let Module { kind, span, scope, .. } = self.modules[module.0];
        definition.scope = scope;
        definition.public |= kind == ModuleKind::Firmware;
        definition.visible =
            if kind == ModuleKind::Firmware { Visible::Everywhere } else { Visible::Within(span) };
        self.define_in(self.table_of(module), &name.text, definition, meaning)
    }

    /// The module `gpio` of `extern fn gpio.write(…)`, which the first such line declares.
    fn firmware_module(&mut self, module: ModuleId, name: &'a Name) -> Table {
        let known =
            self.member(self.table_of(module), &name.text).map(|id| &self.bindings[id.0].meaning);
        if let Some(&Meaning::Module(group)) = known
            && self.modules[group.0].kind == ModuleKind::Firmware
        {
            return self.table_of(group);
        }
        let group = self.new_module(&name.text, ModuleKind::Firmware, None);
        let id = self.declare_outermost(
            module,
            name,
            written(name, Kind::Module, ""),
            Meaning::Module(group),
        );
        self.bindings[id.0].is_read = true;
        self.modules[group.0].definition = id;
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
        let mut own = std::iter::successors(Some(module), |inner| self.modules[inner.0].outer)
            .take_while(|outer| *outer != self.prelude.board);
        if name.is_missing()
            || name.text == "_"
            || own.any(|outer| self.member(self.table_of(outer), &name.text).is_some())
        {
            return None;
        }
        let definition = Definition { public: false, ..written(name, Kind::Var, "") };
        let id = self.declare_outermost(module, name, definition, Meaning::Ahead);
        self.bindings[id.0].is_implicit = true;
        Some(id)
    }

    fn declare_methods_of(&mut self, module: ModuleId, block: &'a tree::Impl) -> Vec<DefinitionId> {
        let Some(owner) = self.elsewhere(module, |this| this.lookup(&block.name)) else {
            return Vec::new();
        };
        let Definition { kind, scope, .. } = self.index[owner];
        let is_own = scope.is_some() || self.modules[module.0].kind == ModuleKind::Library;
        if !(matches!(kind, Kind::Struct | Kind::Enum) && is_own) {
            let error = Diagnostic::error(
                format!("`{}` cannot have methods", block.name.text),
                block.name.span,
            )
            .hint("`impl` is for a struct or an enum that this file declares");
            self.report(error);
            return Vec::new();
        }
        let declare = |function: &'a tree::Function| {
            let kind = if function.receiver.is_some() { Kind::Method } else { Kind::Function };
            let definition = Definition { scope, ..written(&function.name, kind, &function.doc) };
            let meaning = Meaning::Pending(Declaration::Function(function, Some(owner)), module);
            let (table, name) = (Table::Methods(owner), function.name.text.as_str());
            // In the REPL, a method may shadow that of an earlier entry.
            let shadowed = self.member(table, name);
            self.modules[module.0].methods.push(DeclaredMethod { table, name, shadowed });
            let earlier = shadowed.and_then(|id| self.index[id].span);
            if earlier.is_some_and(|span| span.file != function.span.file) {
                self.tables.entry(table).or_default().remove(name);
            }
            self.define_in(table, name, definition, meaning)
        };
        block.functions.iter().map(declare).collect()
    }
}
