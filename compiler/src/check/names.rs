//! Names: what they mean, where they are declared, and how they are found.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Checker;
use super::declarations::Declaration;
use super::expr::Operand;
use super::intrinsics::Intrinsic;
use super::methods::Method;
use super::modules::ModuleId;
use crate::diagnostic::Diagnostic;
use crate::index::{Definition, DefinitionId, Kind, Member, Offer, Scope, ScopeId, Visible};
use crate::source::Span;
use crate::syntax::tree::Name;
use crate::typed::{FunctionId, GlobalId, ImportId, LocalId, Type};

/// The checker's own side of a [`Definition`].
pub(super) struct Binding<'a> {
    pub meaning: Meaning<'a>,
    /// Whether anything has used it, other than to assign to it.
    pub is_read: bool,
    /// Whether it is a global that an assignment declared.
    pub is_implicit: bool,
}

#[derive(Clone)]
pub(super) enum Meaning<'a> {
    /// Not worked out yet; [`Checker::meaning`] never gives this or `Resolving`.
    Pending(Declaration<'a>, ModuleId),
    Resolving,
    /// Its declaration has a mistake.
    Broken,
    /// A global whose declaration the outermost code has not reached.
    Ahead,
    /// A variable of the frame with this number.
    Local(usize, LocalId),
    Global(GlobalId),
    /// A constant, a variant, or a field's default.
    Constant(Operand),
    /// A field without a default.
    Field,
    Function(FunctionId),
    Import(ImportId),
    Type(Type),
    Module(ModuleId),
    /// A library module, which may not have been read yet.
    Library(&'static str),
    Intrinsic(Intrinsic),
    Method(Method),
}

/// A set of members. A struct may have a field and a method of one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Table {
    /// A module's items, a struct's fields or an enum's variants.
    Items(DefinitionId),
    Methods(DefinitionId),
}

/// The names that the open blocks declare.
#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// For each name, its declarations from the outermost to the innermost.
    pub names: FxHashMap<&'a str, Vec<DefinitionId>>,
    open: Vec<(ScopeId, Vec<&'a str>)>,
}

/// A definition for a name in the source.
pub(super) fn written(name: &Name, kind: Kind, doc: &str) -> Definition {
    Definition { span: Some(name.span), doc: doc.to_owned(), ..Definition::new(&name.text, kind) }
}

impl<'a> Checker<'a> {
    pub(super) fn define(&mut self, definition: Definition, meaning: Meaning<'a>) -> DefinitionId {
        self.index.definitions.push(definition);
        self.bindings.push(Binding { meaning, is_read: false, is_implicit: false });
        DefinitionId(self.bindings.len() - 1)
    }

    /// Defines a member. If its name is taken, the first declaration stands.
    pub(super) fn define_in(
        &mut self,
        table: Table,
        name: &'a str,
        definition: Definition,
        meaning: Meaning<'a>,
    ) -> DefinitionId {
        let (Table::Items(owner) | Table::Methods(owner)) = table;
        let id = self.define(Definition { parent: Some(owner), ..definition }, meaning);
        match self.tables.entry(table).or_default().entry(name) {
            _ if name.is_empty() || name == "_" => {}
            Entry::Vacant(entry) => _ = entry.insert(id),
            Entry::Occupied(entry) => {
                let first = *entry.get();
                self.declared_twice(first, id);
            }
        }
        id
    }

    /// Defines a name in the innermost block, from `start` to the block's end.
    pub(super) fn define_local(
        &mut self,
        name: &'a str,
        start: Span,
        mut definition: Definition,
        meaning: Meaning<'a>,
    ) -> DefinitionId {
        let scope = self.current_scope();
        let end = scope.map_or(start, |scope| self.index.scopes[scope.0].span);
        definition.visible = Visible::Within(start.at_end().to(end.at_end()));
        definition.scope = scope;
        definition.public = false;
        let id = self.define(definition, meaning);
        if name.is_empty() || name == "_" {
            return id;
        }
        let shadowed = self.scopes.names.entry(name).or_default();
        let twin = shadowed.last().copied().filter(|outer| self.index[*outer].scope == scope);
        shadowed.push(id);
        if let Some((_, names)) = self.scopes.open.last_mut() {
            names.push(name);
        }
        if let Some(first) = twin {
            self.declared_twice(first, id);
        }
        id
    }

    fn declared_twice(&mut self, first: DefinitionId, second: DefinitionId) {
        let Definition { name, span, kind, .. } = &self.index[second];
        let mut error =
            Diagnostic::error(format!("`{name}` is declared twice"), span.unwrap_or_default())
                .label("declared again here");
        if let Some(span) = self.index[first].span {
            error = error.related(span, "first declared here");
        }
        let hint = match (self.index[first].kind, kind) {
            (Kind::Var, Kind::Var | Kind::Let) => {
                format!("to change it, write `{name} = …`; otherwise pick another name")
            }
            _ => "rename one of them".to_owned(),
        };
        self.report(error.hint(hint));
    }

    fn current_scope(&self) -> Option<ScopeId> {
        self.scopes.open.last().map(|(scope, _)| *scope).or(self.modules[self.frame.module.0].scope)
    }

    /// Runs `work` in a new scope.
    pub(super) fn scoped<T>(
        &mut self,
        kind: &'static str,
        span: Span,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let function = self.frame.definition.filter(|_| self.scopes.open.is_empty());
        let scope = Scope { kind, span, parent: self.current_scope(), function };
        self.scopes.open.push((ScopeId(self.index.scopes.len()), Vec::new()));
        self.index.scopes.push(scope);
        let result = work(self);
        for name in self.scopes.open.pop().into_iter().flat_map(|(_, names)| names) {
            if let Entry::Occupied(mut shadowed) = self.scopes.names.entry(name) {
                shadowed.get_mut().pop();
                if shadowed.get().is_empty() {
                    shadowed.remove();
                }
            }
        }
        result
    }

    pub(super) fn member(&self, table: Table, name: &str) -> Option<DefinitionId> {
        self.tables.get(&table)?.get(name).copied()
    }

    /// The tables whose names the current code can use bare, innermost first.
    pub(super) fn enclosing_tables(&self) -> impl Iterator<Item = Table> {
        std::iter::successors(Some(self.frame.module), |module| self.modules[module.0].outer)
            .map(|module| Table::Items(self.modules[module.0].definition))
    }

    /// What a bare name means here.
    pub(super) fn find(&self, name: &str) -> Option<DefinitionId> {
        let local = self.scopes.names.get(name).and_then(|shadowed| shadowed.last().copied());
        local
            .or_else(|| self.frame.owner.filter(|_| name == "Self"))
            .or_else(|| self.enclosing_tables().find_map(|table| self.member(table, name)))
    }

    /// Notes that `name` is a use of `id`.
    pub(super) fn refer(&mut self, name: &Name, id: DefinitionId) -> DefinitionId {
        self.bindings[id.0].is_read = true;
        if name.text != "Self" {
            self.index.references.push((name.span, id));
        }
        id
    }

    /// Finds a bare name, or reports that it is unknown.
    pub(super) fn lookup(&mut self, name: &Name) -> Option<DefinitionId> {
        let found = self.find(&name.text).map(|id| self.refer(name, id));
        if found.is_none() && !self.frame.undeclared.contains(&name.text) {
            self.unknown_name(name);
        }
        found
    }

    /// Reports an unknown name that was meant to declare a variable, and excuses its later uses.
    /// The `hint` serves if there is no better one.
    pub(super) fn undeclared(&mut self, name: &Name, hint: String) {
        let since = self.diagnostics.len();
        self.lookup(name);
        if let Some(error) = self.diagnostics.get_mut(since) {
            error.hint.get_or_insert(hint);
        }
        self.frame.undeclared.insert(name.text.clone());
    }

    /// Notes, for editors, whose members may stand at `span`.
    pub(super) fn offer_members(&mut self, span: Span, owners: Vec<DefinitionId>, offer: Offer) {
        self.index.members.push(Member { span, owners, offer });
    }
}
