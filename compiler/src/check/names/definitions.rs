//! Everything that has a name, and the members of each module and type.

use std::collections::hash_map::Entry;
use std::ops;

use rustc_hash::FxHashMap;

use super::meaning::{Meaning, Table};
use crate::check::report::Reporter;
use crate::check::values::{Operand, fold};
use crate::diagnostic::Diagnostic;
use crate::index::{Definition, DefinitionId, Index, Kind, Member, Offer, Scope, ScopeId, Storage};
use crate::source::Span;
use crate::syntax::tree::Name;
use crate::typed::{ExprKind, Struct, Type, Value};

/// Every definition, with what it means so far.
#[derive(Default)]
pub struct Names<'a> {
    /// What editors see of each definition.
    index: Index,
    bindings: Vec<Binding<'a>>,
    tables: FxHashMap<Table, FxHashMap<&'a str, DefinitionId>>,
}

/// The checker's own side of a [`Definition`].
struct Binding<'a> {
    meaning: Meaning<'a>,
    /// Whether anything has used it, other than to assign to it.
    is_read: bool,
    /// Whether it is a global that an assignment declared.
    is_implicit: bool,
}

/// A definition for a name in the source.
pub fn written(name: &Name, kind: Kind, doc: &str) -> Definition {
    Definition { span: Some(name.span), doc: doc.to_owned(), ..Definition::new(&name.text, kind) }
}

/// A constant as it could be written, if it is a number or a duration.
fn shown(constant: &Operand) -> Option<String> {
    let expr = match constant {
        Operand::Untyped(value) => return Some(value.exact()?.to_string()),
        Operand::Typed(expr) => expr,
    };
    match (fold::value(expr)?, &expr.ty) {
        (Value::Int(value), Type::Int(_)) => Some(value.to_string()),
        (Value::Int(value), Type::Duration) if value % 1000 == 0 => {
            Some(format!("{}ms", value / 1000))
        }
        (Value::Int(value), Type::Duration) => Some(format!("{value}us")),
        (Value::Float(value), _) => Some(format!("{value:?}")),
        _ => None,
    }
}

impl<'a> Names<'a> {
    pub fn define(&mut self, definition: Definition, meaning: Meaning<'a>) -> DefinitionId {
        self.index.definitions.push(definition);
        self.bindings.push(Binding { meaning, is_read: false, is_implicit: false });
        DefinitionId(self.bindings.len() - 1)
    }

    /// Defines a member. If its name is taken, the first declaration stands.
    pub fn define_in(
        &mut self,
        table: Table,
        name: &'a str,
        definition: Definition,
        meaning: Meaning<'a>,
        reporter: &mut Reporter<'_>,
    ) -> DefinitionId {
        let (Table::Items(owner) | Table::Methods(owner)) = table;
        let id = self.define(Definition { parent: Some(owner), ..definition }, meaning);
        match self.tables.entry(table).or_default().entry(name) {
            _ if name.is_empty() || name == "_" => {}
            Entry::Vacant(entry) => _ = entry.insert(id),
            Entry::Occupied(entry) => {
                let first = *entry.get();
                reporter.report(self.declared_twice(first, id));
            }
        }
        id
    }

    pub(super) fn declared_twice(&self, first: DefinitionId, second: DefinitionId) -> Diagnostic {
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
        error.hint(hint)
    }

    /// Every definition, in the order in which they were made.
    pub fn ids(&self) -> impl Iterator<Item = DefinitionId> + use<> {
        (0..self.bindings.len()).map(DefinitionId)
    }

    pub fn member(&self, table: Table, name: &str) -> Option<DefinitionId> {
        self.tables.get(&table)?.get(name).copied()
    }

    /// The definitions in `table`, in no particular order.
    pub fn members(&self, table: Table) -> impl Iterator<Item = DefinitionId> {
        self.tables.get(&table).into_iter().flat_map(|members| members.values().copied())
    }

    /// Makes `name` in `table` stand for another definition, or for none.
    pub fn rebind(&mut self, table: Table, name: &'a str, id: Option<DefinitionId>) {
        let members = self.tables.entry(table).or_default();
        members.remove(name);
        members.extend(id.map(|id| (name, id)));
    }

    /// Empties `from`. Its members that are to be kept shadow those of `to`.
    pub fn move_members(&mut self, from: Table, to: Table, keep: impl Fn(&Definition) -> bool) {
        let mut members = self.tables.remove(&from).unwrap_or_default();
        members.retain(|_, id| keep(&self.index[*id]));
        self.tables.entry(to).or_default().extend(members);
    }

    /// The definition of a struct's field.
    pub fn field_definition(&self, owner: &Struct, position: usize) -> Option<DefinitionId> {
        self.member(Table::Items(DefinitionId(owner.id)), &owner.fields[position].name)
    }

    /// The position of the field that `id` defines. A struct's fields are defined one after another.
    pub fn field_position(&self, owner: &Struct, id: DefinitionId) -> usize {
        self.field_definition(owner, 0).map_or(0, |first| id.0 - first.0)
    }

    /// The name of `id` as seen from the main file: `bme280.Reading.celsius`.
    pub fn full_name(&self, id: DefinitionId) -> String {
        let path = std::iter::successors(Some(id), |id| self.index[*id].parent)
            .map(|id| self.index[id].name.as_str());
        let mut names: Vec<&str> = path.filter(|name| !name.is_empty()).collect();
        names.reverse();
        names.join(".")
    }

    /// What `id` means so far, which may not have been worked out.
    pub fn current_meaning(&self, id: DefinitionId) -> &Meaning<'a> {
        &self.bindings[id.0].meaning
    }

    /// Notes that `id` is being worked out.
    pub fn start_resolving(&mut self, id: DefinitionId) {
        self.bindings[id.0].meaning = Meaning::Resolving;
    }

    /// Records what `id` has turned out to mean, unless it is a variable.
    pub fn settle_meaning(&mut self, id: DefinitionId, meaning: Meaning<'a>) {
        let (ty, storage) = match &meaning {
            Meaning::Constant(_) if self.index[id].kind == Kind::Field => {
                (None, self.index[id].storage)
            }
            Meaning::Constant(Operand::Untyped(_)) => {
                self.index[id].detail = "integer".to_owned();
                (None, Storage::None)
            }
            Meaning::Constant(Operand::Typed(value)) => match value.kind {
                ExprKind::Constant(constant) => {
                    (Some(value.ty.clone()), Storage::Constant(constant))
                }
                _ => (Some(value.ty.clone()), Storage::None),
            },
            Meaning::Type(ty) => {
                self.index[id].ty = Some(ty.clone());
                (None, Storage::None)
            }
            Meaning::Function(function) => (None, Storage::Function(*function)),
            Meaning::Import(import) => (None, Storage::Import(*import)),
            _ => (None, Storage::None),
        };
        if let (Meaning::Constant(value), Kind::Const) = (&meaning, self.index[id].kind) {
            self.index[id].value = shown(value);
        }
        self.record(id, meaning, ty, storage);
    }

    /// Records that `id` is a variable of type `ty`.
    pub fn settle_variable(
        &mut self,
        id: DefinitionId,
        meaning: Meaning<'a>,
        ty: Type,
        storage: Storage,
    ) {
        self.record(id, meaning, Some(ty), storage);
    }

    fn record(
        &mut self,
        id: DefinitionId,
        meaning: Meaning<'a>,
        ty: Option<Type>,
        storage: Storage,
    ) {
        let definition = &mut self.index[id];
        if let Some(ty) = ty {
            (definition.detail, definition.ty) = (ty.to_string(), Some(ty));
        }
        definition.storage = storage;
        self.bindings[id.0].meaning = meaning;
    }

    /// Notes that `name` is a use of `id`.
    pub fn refer(&mut self, name: &Name, id: DefinitionId) -> DefinitionId {
        self.bindings[id.0].is_read = true;
        if name.text != "Self" {
            self.index.references.push((name.span, id));
        }
        id
    }

    /// Whether anything has used `id`, other than to assign to it.
    pub fn is_read(&self, id: DefinitionId) -> bool {
        self.bindings[id.0].is_read
    }

    pub fn set_read(&mut self, id: DefinitionId, is_read: bool) {
        self.bindings[id.0].is_read = is_read;
    }

    /// Whether `id` is a global that an assignment declared.
    pub fn is_implicit(&self, id: DefinitionId) -> bool {
        self.bindings[id.0].is_implicit
    }

    pub fn set_implicit(&mut self, id: DefinitionId) {
        self.bindings[id.0].is_implicit = true;
    }

    /// Notes, for editors, whose members may stand at `span`.
    pub fn offer_members(&mut self, span: Span, owners: Vec<DefinitionId>, offer: Offer) {
        self.index.members.push(Member { span, owners, offer });
    }

    pub fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.index.scopes.push(scope);
        ScopeId(self.index.scopes.len() - 1)
    }

    pub fn scope_span(&self, scope: ScopeId) -> Span {
        self.index.scopes[scope.0].span
    }

    pub fn into_index(self) -> Index {
        self.index
    }
}

impl ops::Index<DefinitionId> for Names<'_> {
    type Output = Definition;
    fn index(&self, id: DefinitionId) -> &Definition {
        &self.index[id]
    }
}

impl ops::IndexMut<DefinitionId> for Names<'_> {
    fn index_mut(&mut self, id: DefinitionId) -> &mut Definition {
        &mut self.index[id]
    }
}
