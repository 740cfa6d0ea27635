//! Types as written, their limits, and the value that a variable has when none is given.

use std::sync::Arc;

use super::access::Entity;
use super::excuses::Reach;
use super::expr::Operand;
use super::names::Meaning;
use super::suggest::foreign_type;
use super::{Checker, MAX_FIELDS, MAX_TYPE_BYTES, MAX_TYPE_NESTING, literal, node, unknown};
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};
use crate::source::Span;
use crate::syntax::tree::{self, Name, TypeKind};
use crate::typed::{Expr, ExprKind, Signature, Struct, Type, Value};

/// How much there is to a type, which bounds the work of anything that goes through one.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    nesting: u32,
    fields: u32,
    /// Its size, if even an empty part took a byte.
    pub bytes: u32,
}

impl Extent {
    /// That of a struct, with one more field.
    pub fn with_field(self, field: Extent) -> Extent {
        Extent {
            nesting: self.nesting.max(field.nesting + 1),
            fields: self.fields.saturating_add(field.fields).saturating_add(1),
            bytes: self.bytes.saturating_add(field.bytes),
        }
    }
}

fn names_a_type(kind: Kind) -> bool {
    matches!(kind, Kind::Type | Kind::Struct | Kind::Enum)
}

impl<'a> Checker<'a> {
    pub(super) fn written_type(&mut self, written: &'a tree::Type) -> Type {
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
                    self.parameter(ty, parameter.mutable, parameter.ty.span)
                });
                let parameters = parameters.collect();
                let result = result
                    .as_ref()
                    .map_or(Type::Unit, |ty| self.stored_type(ty, "a function's result"));
                function_type(&Arc::new(Signature { parameters, result }))
            }
        };
        self.within_limits(ty, written.span)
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
                names_a_type(self.index[*id].kind)
            } else {
                self.index[*id].kind == Kind::Module
            }
        };
        let outer = self.enclosing_tables().filter_map(|table| self.member(table, &first.text));
        let found = self
            .find(&first.text)
            .into_iter()
            .chain(outer)
            .find(wanted)
            .or_else(|| self.find(&first.text));
        let mut entity = match found {
            Some(id) => {
                self.refer(first, id);
                self.entity_of(id, first.span)
            }
            None if rest.is_empty() => return self.unknown_type(first),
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
                    format!("`{}` is not a type", self.sources.text(span)),
                    span,
                ));
                Type::Unknown
            }
        }
    }

    fn unknown_type(&mut self, name: &Name) -> Type {
        if self.excuses.covers(name, Reach::Items) {
            return Type::Unknown;
        }
        let visible = self.visible_names();
        let hint = match (name.text.as_str(), foreign_type(&name.text)) {
            ("void", _) => Some("a function without a result has no `->`".to_owned()),
            (_, Some(ours)) => Some(format!("write `{ours}`")),
            (text, None) => self.in_module(text, &visible).or_else(|| {
                let nearest =
                    self.nearest(text, &visible, |this, id| names_a_type(this.index[id].kind));
                nearest.map(|id| self.did_you_mean(id))
            }),
        };
        let error = Diagnostic::error(format!("unknown type `{}`", name.text), name.span);
        self.report(error.hint_if(hint));
        Type::Unknown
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
    pub(super) fn stored_type(&mut self, written: &'a tree::Type, place: &str) -> Type {
        let ty = self.written_type(written);
        self.storable(ty, place, written.span)
    }

    pub(super) fn storable(&mut self, ty: Type, place: &str, span: Span) -> Type {
        let error = match &ty {
            Type::View(item) => Diagnostic::error(format!("{place} cannot be a view"), span)
                .label(format!("`{ty}` could outlive what it looks at"))
                .hint(format!(
                    "use a type that owns its items: `[{item}; N]` or `list<{item}, N>`"
                )),
            Type::Fault => Diagnostic::error(format!("{place} cannot be a caught error"), span)
                .hint("keep its `.kind`, or put its message in a `string<N>`"),
            _ => return ty,
        };
        self.report(error);
        Type::Unknown
    }

    pub(super) fn extent(&self, ty: &Type) -> Extent {
        let bytes = ty.size().max(1);
        match ty {
            Type::Struct(definition) => {
                let extent = self.struct_extents.get(&definition.id).copied().unwrap_or_default();
                Extent { bytes: extent.bytes.max(bytes), ..extent }
            }
            Type::Array(item, length) | Type::List(item, length) => {
                let item = self.extent(item);
                Extent {
                    nesting: item.nesting + 1,
                    bytes: item.bytes.saturating_mul(*length).max(bytes),
                    ..item
                }
            }
            Type::View(item) => Extent { bytes, ..self.extent(item) },
            _ => Extent { bytes, ..Extent::default() },
        }
    }

    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let extent = self.extent(&ty);
        let error = if extent.fields > MAX_FIELDS {
            Diagnostic::error(format!("`{ty}` has too many fields"), span)
                .hint(format!("the limit is {MAX_FIELDS}, counting those of the structs inside it"))
        } else if extent.nesting > MAX_TYPE_NESTING {
            Diagnostic::error("this type nests too deeply", span)
                .hint(format!("the limit is {MAX_TYPE_NESTING} levels"))
        } else if extent.bytes > MAX_TYPE_BYTES {
            Diagnostic::error(format!("`{ty}` is too large"), span)
                .hint(format!("the limit for one value is {MAX_TYPE_BYTES} bytes"))
        } else {
            return ty;
        };
        self.report(error);
        Type::Unknown
    }

    /// Zero, false, empty, the first variant, or a struct of its fields' defaults.
    pub(super) fn default_value(&mut self, ty: &Type, span: Span) -> Expr {
        let value = match ty {
            Type::Bool | Type::Int(_) | Type::Duration => Value::Int(0),
            Type::Float => Value::Float(0.0),
            Type::Enum(definition) => Value::Int(definition.variants[0].1.into()),
            Type::Text => Value::Text(Arc::default()),
            Type::Array(item, length @ 1..) => {
                let item = self.default_value(item, span);
                return if item.ty == Type::Unknown {
                    item
                } else {
                    repeat(item, *length, ty.clone(), span)
                };
            }
            Type::Struct(definition) => {
                let mut fields = Vec::new();
                for position in 0..definition.fields.len() {
                    let value = self
                        .field_default(definition, position, span)
                        .map(|value| Expr { span, ..value });
                    let value = value.unwrap_or_else(|| {
                        self.default_value(&definition.fields[position].ty, span)
                    });
                    if value.ty == Type::Unknown {
                        return value;
                    }
                    fields.push((position, value));
                }
                if !fields.iter().all(|(_, value)| is_zero(value)) {
                    return node(ExprKind::Struct(fields), ty.clone(), span);
                }
                Value::Zero
            }
            Type::Function(_) => {
                let error = Diagnostic::error("a function value needs an initialiser", span)
                    .label(format!("`{ty}` has no default"))
                    .hint("give it the name of a function to start with");
                return self.refuse(error);
            }
            Type::Unknown => return unknown(span),
            _ => Value::Zero,
        };
        literal(value, ty.clone(), span)
    }

    /// The default that a field declares, as it is written there. It is needed at `span`.
    pub(super) fn field_default(
        &mut self,
        owner: &Struct,
        position: usize,
        span: Span,
    ) -> Option<Expr> {
        match self.meaning(self.field_definition(owner, position)?, span) {
            Meaning::Constant(Operand::Typed(value)) => Some(value),
            Meaning::Field => None,
            _ => Some(unknown(span)),
        }
    }
}

/// The type of a function value, unless the signature has a mistake.
pub(super) fn function_type(signature: &Arc<Signature>) -> Type {
    let mut types =
        signature.parameters.iter().map(|parameter| &parameter.ty).chain([&signature.result]);
    if types.any(|ty| *ty == Type::Unknown) {
        Type::Unknown
    } else {
        Type::Function(signature.clone())
    }
}

fn is_zero(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Literal(Value::Int(0) | Value::Zero) => true,
        ExprKind::Literal(Value::Float(float)) => float.to_bits() == 0,
        ExprKind::Literal(Value::Text(text)) => text.is_empty(),
        _ => false,
    }
}

/// An array or list of `count` copies of `item`.
pub(super) fn repeat(item: Expr, count: u32, ty: Type, span: Span) -> Expr {
    if is_zero(&item) && matches!(ty, Type::Array(..)) {
        return literal(Value::Zero, ty, span);
    }
    node(ExprKind::Repeat(Box::new(item), count), ty, span)
}
