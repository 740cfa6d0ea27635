//! Which types mix in arithmetic, and which may stand where.

use std::sync::Arc;

use crate::check::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Int, Parameter, Signature, Type};

/// The type that values of `ty` have in arithmetic.
pub fn promoted(ty: &Type) -> Type {
    match ty {
        Type::Int(int) if int.bits() < 32 => Type::INT,
        _ => ty.clone(),
    }
}

/// The type of an operation on two numbers, unless it needs `as`.
pub fn common_number(a: &Type, b: &Type) -> Option<Type> {
    use Int::*;
    match (a, b) {
        (Type::Int(I64), Type::Float) | (Type::Float, Type::Int(I64)) => None,
        (Type::Float, Type::Float | Type::Int(_)) | (Type::Int(_), Type::Float) => {
            Some(Type::Float)
        }
        (Type::Int(I64), Type::Int(_)) | (Type::Int(_), Type::Int(I64)) => Some(Type::I64),
        (Type::Int(U32), Type::Int(other)) | (Type::Int(other), Type::Int(U32)) => {
            (!other.is_signed()).then_some(Type::U32)
        }
        (Type::Int(_), Type::Int(_)) => Some(Type::INT),
        _ => None,
    }
}

/// The type that two numbers have in an operation.
pub fn number_type(left: Option<&Type>, right: Option<&Type>) -> Option<Type> {
    match (left, right) {
        (Some(left), Some(right)) => common_number(left, right),
        (Some(ty), None) | (None, Some(ty)) => {
            matches!(ty, Type::Int(_) | Type::Float).then(|| promoted(ty))
        }
        (None, None) => Some(Type::INT),
    }
}

/// The type of a function value, unless the signature has a mistake.
pub fn function_type(signature: &Arc<Signature>) -> Type {
    let mut types =
        signature.parameters.iter().map(|parameter| &parameter.ty).chain([&signature.result]);
    if types.any(|ty| *ty == Type::Unknown) {
        Type::Unknown
    } else {
        Type::Function(signature.clone())
    }
}

/// `ty`, if `place` can keep a value of it.
pub fn storable(ty: Type, place: &str, span: Span, reporter: &mut Reporter<'_>) -> Type {
    let error = match &ty {
        Type::View(item) => Diagnostic::error(format!("{place} cannot be a view"), span)
            .label(format!("`{ty}` could outlive what it looks at"))
            .hint(format!("use a type that owns its items: `[{item}; N]` or `list<{item}, N>`")),
        Type::Fault => Diagnostic::error(format!("{place} cannot be a caught error"), span)
            .hint("keep its `.kind`, or put its message in a `string<N>`"),
        _ => return ty,
    };
    reporter.report(error);
    Type::Unknown
}

/// A parameter of type `ty`, which is `mut` only if that type can be.
pub fn checked_parameter(
    ty: Type,
    mutable: bool,
    span: Span,
    reporter: &mut Reporter<'_>,
) -> Parameter {
    if mutable && !ty.is_aggregate() && !matches!(ty, Type::View(_) | Type::Unknown) {
        let hint = match ty {
            Type::Text => {
                "`string` is read-only; take a `string<N>` to change its length, or a `[u8]` to change its bytes"
            }
            _ => {
                "it is passed as a copy; return the new value, or copy it into a `var` to change it here"
            }
        };
        reporter.report(
            Diagnostic::error(format!("a parameter of type `{ty}` cannot be `mut`"), span)
                .hint(hint),
        );
        return Parameter { ty: Type::Unknown, mutable };
    }
    Parameter { ty, mutable }
}
