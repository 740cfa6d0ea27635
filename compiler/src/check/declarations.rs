//! Constants, structs and enums, each worked out when it is first needed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::expr::Operand;
use super::modules::ModuleId;
use super::names::{Meaning, Table, written};
use super::types::Extent;
use super::{Checker, MAX_DEPENDENCY_CHAIN, fold, literal};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind, Storage};
use crate::source::Span;
use crate::syntax::{tree, with_deep_stack};
use crate::typed::{Enum, ExprKind, Struct, Type, Value};

#[derive(Clone)]
pub(super) enum Declaration<'a> {
    Constant(&'a tree::Variable),
    Struct(&'a tree::Struct),
    Enum(&'a tree::Enum),
    /// A function, and the type whose `impl` holds it.
    Function(&'a tree::Function, Option<DefinitionId>),
    /// A field's default.
    Default(&'a tree::Expr, Type),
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

impl<'a> Checker<'a> {
    /// What `id` means. `needed_at` is marked if working that out leads back to `id`.
    pub(super) fn meaning(&mut self, id: DefinitionId, needed_at: Span) -> Meaning<'a> {
        match self.bindings[id.0].meaning.clone() {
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
                self.report(error);
                Meaning::Broken
            }
            Meaning::Pending(declaration, module) => {
                self.bindings[id.0].meaning = Meaning::Resolving;
                self.resolving.push(id);
                let meaning = with_deep_stack(|| {
                    self.elsewhere(module, |this| this.resolve(id, declaration, module))
                });
                self.resolving.pop();
                self.settle_meaning(id, meaning.clone());
                meaning
            }
            Meaning::Library(name) => {
                self.library(name, None).map_or(Meaning::Broken, Meaning::Module)
            }
            known => known,
        }
    }

    fn report_cycle(&mut self, id: DefinitionId, needed_at: Span) {
        let definition = &self.index[id];
        let ring = self.resolving.iter().skip_while(|other| **other != id).chain([&id]);
        let ring: Vec<&str> = ring.map(|id| self.index[*id].name.as_str()).collect();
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
        self.report(error.related(definition.span.unwrap_or(needed_at), "declared here"));
    }

    /// Records what `id` means, for the checker and in the index.
    pub(super) fn settle_meaning(&mut self, id: DefinitionId, meaning: Meaning<'a>) {
        let (ty, storage) = match &meaning {
            Meaning::Global(global) => {
                (Some(self.program[*global].ty.clone()), Storage::Global(*global))
            }
            Meaning::Local(_, local) => (
                Some(self.frame.locals[local.0].ty.clone()),
                self.frame
                    .function
                    .map_or(Storage::None, |function| Storage::Local(function, *local)),
            ),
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
        let definition = &mut self.index[id];
        if let (Meaning::Constant(value), Kind::Const) = (&meaning, definition.kind) {
            definition.value = shown(value);
        }
        if let Some(ty) = ty {
            (definition.detail, definition.ty) = (ty.to_string(), Some(ty));
        }
        definition.storage = storage;
        self.bindings[id.0].meaning = meaning;
    }

    fn resolve(
        &mut self,
        id: DefinitionId,
        declaration: Declaration<'a>,
        module: ModuleId,
    ) -> Meaning<'a> {
        match declaration {
            Declaration::Constant(variable) => {
                Meaning::Constant(self.constant_declaration(variable))
            }
            Declaration::Struct(declaration) => self.resolve_struct(id, declaration, module),
            Declaration::Enum(declaration) => self.resolve_enum(id, declaration),
            Declaration::Function(function, owner) => self.resolve_function(id, function, owner),
            Declaration::Default(value, ty) => {
                Meaning::Constant(Operand::Typed(self.constant(value, &ty)))
            }
        }
    }

    /// The definition of a struct's field.
    pub(super) fn field_definition(&self, owner: &Struct, position: usize) -> Option<DefinitionId> {
        self.member(Table::Items(DefinitionId(owner.id)), &owner.fields[position].name)
    }

    /// The position of the field that `id` defines. A struct's fields are defined one after another.
    pub(super) fn field_position(&self, owner: &Struct, id: DefinitionId) -> usize {
        self.field_definition(owner, 0).map_or(0, |first| id.0 - first.0)
    }

    fn resolve_struct(
        &mut self,
        id: DefinitionId,
        declaration: &'a tree::Struct,
        module: ModuleId,
    ) -> Meaning<'a> {
        let written_fields: Vec<_> =
            declaration.fields.iter().filter(|field| !field.name.is_missing()).collect();
        if let Some(field) = written_fields.iter().find(|field| field.name.text == "_") {
            self.report(Diagnostic::error("a field needs a name", field.name.span));
            return Meaning::Broken;
        }
        let fields: Vec<(String, Type)> = written_fields
            .iter()
            .map(|field| (field.name.text.clone(), self.stored_type(&field.ty, "a field")))
            .collect();
        let extent = fields
            .iter()
            .fold(Extent::default(), |so_far, (_, ty)| so_far.with_field(self.extent(ty)));
        self.struct_extents.insert(id.0, extent);
        let laid_out = Arc::new(Struct::new(id.0, declaration.name.text.clone(), fields));
        for (field, place) in written_fields.into_iter().zip(&laid_out.fields) {
            let mut definition = written(&field.name, Kind::Field, &field.doc);
            (definition.detail, definition.ty) = (place.ty.to_string(), Some(place.ty.clone()));
            definition.storage = Storage::Field(place.offset);
            let default =
                |value| Meaning::Pending(Declaration::Default(value, place.ty.clone()), module);
            let meaning = field.default.as_ref().map_or(Meaning::Field, default);
            self.define_in(Table::Items(id), &field.name.text, definition, meaning);
        }
        match self.within_limits(Type::Struct(laid_out), declaration.name.span) {
            Type::Unknown => Meaning::Broken,
            ty => Meaning::Type(ty),
        }
    }

    fn resolve_enum(&mut self, id: DefinitionId, declaration: &'a tree::Enum) -> Meaning<'a> {
        if declaration.variants.is_empty() {
            if !self.has_syntax_error_in(declaration.span) {
                self.report(Diagnostic::error(
                    "an enum needs at least one variant",
                    declaration.name.span,
                ));
            }
            return Meaning::Broken;
        }
        let mut taken: FxHashMap<i64, &tree::Name> = FxHashMap::default();
        let mut variants = Vec::new();
        let mut next = Some(0);
        for variant in &declaration.variants {
            let name = &variant.name;
            let value = variant
                .value
                .as_ref()
                .map_or(next, |value| self.constant_integer(value, &Type::INT));
            match value.map(|value| (value, taken.insert(value, name))) {
                Some((value, _)) if i32::try_from(value).is_err() => {
                    let error = Diagnostic::error(
                        format!("the value of `{}` does not fit in `int`", name.text),
                        name.span,
                    );
                    self.report(error.label("one more than the variant before it"));
                }
                Some((value, Some(first))) => self.report(
                    Diagnostic::error(format!("two variants have the value {value}"), name.span)
                        .related(first.span, format!("`{}` has it already", first.text))
                        .hint("a variant without a value is one more than the one before it"),
                ),
                _ => {}
            }
            variants.push((name.text.clone(), value.unwrap_or(0) as i32));
            next = value.filter(|value| i32::try_from(*value).is_ok()).map(|value| value + 1);
        }
        let definition = Arc::new(Enum { name: declaration.name.text.clone(), variants, id: id.0 });
        let ty = Type::Enum(definition.clone());
        for (variant, (_, value)) in declaration.variants.iter().zip(&definition.variants) {
            let mut entry = written(&variant.name, Kind::Variant, &variant.doc);
            (entry.detail, entry.ty) = (format!("{ty} = {value}"), Some(ty.clone()));
            entry.value = Some(value.to_string());
            let value = literal(Value::Int(i64::from(*value)), ty.clone(), variant.name.span);
            self.define_in(
                Table::Items(id),
                &variant.name.text,
                entry,
                Meaning::Constant(Operand::Typed(value)),
            );
        }
        Meaning::Type(ty)
    }
}
