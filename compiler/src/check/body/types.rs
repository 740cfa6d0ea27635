//! Types as written. They may name constants, so they are checked as code is.

use std::sync::Arc;

use super::access::Entity;
use super::checker::BodyChecker;
use crate::check::database::Database;
use crate::check::limits::MAX_TYPE_BYTES;
use crate::check::names::{Meaning, names_a_type};
use crate::check::values::{checked_parameter, function_type, storable};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::syntax::tree::{self, Name, TypeKind};
use crate::typed::{Signature, Type};

impl<'a> BodyChecker<'_, 'a> {
    pub fn written_type(&mut self, written: &'a tree::Type) -> Type {
        let ty = match &written.kind {
            TypeKind::Error => Type::Unknown,
            TypeKind::Named(path) => return self.named_type(path),
            TypeKind::OwnedText(size) => self.length(size).map_or(Type::Unknown, Type::Buffer),
            TypeKind::Array(item, size) | TypeKind::List(item, size) => {
                let make = if matches!(written.kind, TypeKind::Array(..)) {
                    Type::Array
                } else {
                    Type::List
                };
                match (self.stored_type(item, "an item"), self.length(size)) {
                    (Type::Unknown, _) | (_, None) => Type::Unknown,
                    (item, Some(size)) => make(Arc::new(item), size),
                }
            }
            TypeKind::View(item) => match self.stored_type(item, "an item") {
                Type::Unknown => Type::Unknown,
                item => Type::View(Arc::new(item)),
            },
            TypeKind::Function(parameters, result) => {
                let parameters = parameters.iter().map(|parameter| {
                    let ty = self.written_type(&parameter.ty);
                    checked_parameter(
                        ty,
                        parameter.mutable,
                        parameter.ty.span,
                        &mut self.db.reporter,
                    )
                });
                let parameters = parameters.collect();
                let result = result
                    .as_ref()
                    .map_or(Type::Unit, |ty| self.stored_type(ty, "a function's result"));
                function_type(&Arc::new(Signature { parameters, result }))
            }
        };
        self.db.extents.within_limits(ty, written.span, &mut self.db.reporter)
    }

    pub(super) fn named_type(&mut self, path: &'a [Name]) -> Type {
        let Some((first, rest)) = path.split_first().filter(|(first, _)| !first.is_missing())
        else {
            return Type::Unknown;
        };
        let span = first.span.to(path[rest.len()].span);
        // A variable or a function does not hide a type of the same name.
        let wanted = |id: &DefinitionId| {
            if rest.is_empty() {
                names_a_type(self.db.names[*id].kind)
            } else {
                self.db.names[*id].kind == Kind::Module
            }
        };
        let outer = self.scopes.items_named(&first.text, &self.db.names);
        let found = self
            .find(&first.text)
            .into_iter()
            .chain(outer)
            .find(wanted)
            .or_else(|| self.find(&first.text));
        let mut entity = match found {
            Some(id) => {
                self.db.names.refer(first, id);
                self.entity_of(id, first.span)
            }
            None if rest.is_empty() => {
                let Database { suggester, names, modules, reporter, .. } = self.db;
                suggester.unknown_type(first, &self.scopes, names, modules, reporter);
                return Type::Unknown;
            }
            None => {
                self.unknown_name(first);
                return Type::Unknown;
            }
        };
        for name in rest {
            entity = self.member_of(entity, name, first.span.to(name.span));
        }
        match entity {
            Entity::Named(_, Meaning::Type(ty), _) => ty,
            Entity::Value(value) if value.is_unknown() => Type::Unknown,
            _ => {
                self.report(Diagnostic::error(
                    format!("`{}` is not a type", self.files().text(span)),
                    span,
                ));
                Type::Unknown
            }
        }
    }

    /// The `N` of `[T; N]`, `list<T, N>` or `string<N>`.
    pub(super) fn length(&mut self, written: &'a tree::Expr) -> Option<u32> {
        let value = self.constant_integer(written, &Type::I64)?;
        let length = u32::try_from(value).ok().filter(|length| *length <= MAX_TYPE_BYTES);
        if length.is_none() {
            let error = Diagnostic::error(format!("{value} cannot be a length"), written.span);
            self.report(error.hint(format!("the limit is 0 to {MAX_TYPE_BYTES}")));
        }
        length
    }

    /// A type for `place`, which outlives any view.
    pub fn stored_type(&mut self, written: &'a tree::Type, place: &str) -> Type {
        let ty = self.written_type(written);
        storable(ty, place, written.span, &mut self.db.reporter)
    }
}
