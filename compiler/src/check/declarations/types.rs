//! Structs and enums.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::resolver::Resolver;
use crate::check::database::Database;
use crate::check::names::{Declaration, Meaning, Table, written};
use crate::check::nodes::literal;
use crate::check::values::Operand;
use crate::diagnostic::Diagnostic;
use crate::index::{Kind, Storage};
use crate::syntax::tree;
use crate::typed::{Enum, Struct, Type, Value};

impl<'a> Resolver<'_, 'a> {
    pub(super) fn resolve_struct(&mut self, declaration: &'a tree::Struct) -> Meaning<'a> {
        let written_fields: Vec<_> =
            declaration.fields.iter().filter(|field| !field.name.is_missing()).collect();
        if let Some(field) = written_fields.iter().find(|field| field.name.text == "_") {
            self.db.reporter.report(Diagnostic::error("a field needs a name", field.name.span));
            return Meaning::Broken;
        }
        let fields: Vec<(String, Type)> = written_fields
            .iter()
            .map(|field| {
                (field.name.text.clone(), self.checker().stored_type(&field.ty, "a field"))
            })
            .collect();
        self.db.extents.add_struct(self.id.0, fields.iter().map(|(_, ty)| ty));
        let laid_out = Arc::new(Struct::new(self.id.0, declaration.name.text.clone(), fields));
        for (field, place) in written_fields.into_iter().zip(&laid_out.fields) {
            let mut definition = written(&field.name, Kind::Field, &field.doc);
            (definition.detail, definition.ty) = (place.ty.to_string(), Some(place.ty.clone()));
            definition.storage = Storage::Field(place.offset);
            let default = |value| {
                Meaning::Pending(Declaration::Default(value, place.ty.clone()), self.module)
            };
            let meaning = field.default.as_ref().map_or(Meaning::Field, default);
            self.db.names.define_in(
                Table::Items(self.id),
                &field.name.text,
                definition,
                meaning,
                &mut self.db.reporter,
            );
        }
        let Database { extents, reporter, .. } = self.db;
        match extents.within_limits(Type::Struct(laid_out), declaration.name.span, reporter) {
            Type::Unknown => Meaning::Broken,
            ty => Meaning::Type(ty),
        }
    }

    pub(super) fn resolve_enum(&mut self, declaration: &'a tree::Enum) -> Meaning<'a> {
        if declaration.variants.is_empty() {
            if !self.db.reporter.files().has_syntax_error_in(declaration.span) {
                self.db.reporter.report(Diagnostic::error(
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
                .map_or(next, |value| self.checker().constant_integer(value, &Type::INT));
            match value.map(|value| (value, taken.insert(value, name))) {
                Some((value, _)) if i32::try_from(value).is_err() => {
                    let error = Diagnostic::error(
                        format!("the value of `{}` does not fit in `int`", name.text),
                        name.span,
                    );
                    self.db.reporter.report(error.label("one more than the variant before it"));
                }
                Some((value, Some(first))) => self.db.reporter.report(
                    Diagnostic::error(format!("two variants have the value {value}"), name.span)
                        .related(first.span, format!("`{}` has it already", first.text))
                        .hint("a variant without a value is one more than the one before it"),
                ),
                _ => {}
            }
            variants.push((name.text.clone(), value.unwrap_or(0) as i32));
            next = value.filter(|value| i32::try_from(*value).is_ok()).map(|value| value + 1);
        }
        let definition =
            Arc::new(Enum { name: declaration.name.text.clone(), variants, id: self.id.0 });
        let ty = Type::Enum(definition.clone());
        for (variant, (_, value)) in declaration.variants.iter().zip(&definition.variants) {
            let mut entry = written(&variant.name, Kind::Variant, &variant.doc);
            (entry.detail, entry.ty) = (format!("{ty} = {value}"), Some(ty.clone()));
            entry.value = Some(value.to_string());
            let value = literal(Value::Int(i64::from(*value)), ty.clone(), variant.name.span);
            self.db.names.define_in(
                Table::Items(self.id),
                &variant.name.text,
                entry,
                Meaning::Constant(Operand::Typed(value)),
                &mut self.db.reporter,
            );
        }
        Meaning::Type(ty)
    }
}
