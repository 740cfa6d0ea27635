//! Checked expressions that may still lack a type, and what their context wants of them.

use super::fold;
use super::types::{common_number, promoted};
use super::untyped::Untyped;
use crate::source::Span;
use crate::typed::{Expr, Int, Type};

/// A checked expression, which may still be waiting for its integer type.
#[derive(Clone)]
pub enum Operand {
    Typed(Expr),
    Untyped(Untyped),
}

/// What an expression's context asks of it.
#[derive(Clone, Copy)]
pub enum Want<'t> {
    /// Its effect alone.
    Nothing,
    /// Its value if it has one, for the REPL to show.
    Echo,
    /// A value of any type.
    Any,
    /// A value that will meet one of this type in an operation.
    Like(&'t Type),
    /// A value that will be stored as this type.
    Exactly(&'t Type),
}

impl<'t> Want<'t> {
    pub fn ty(self) -> Option<&'t Type> {
        match self {
            Want::Like(ty) | Want::Exactly(ty) => Some(ty),
            _ => None,
        }
    }
}

impl Operand {
    pub fn span(&self) -> Span {
        match self {
            Operand::Typed(expr) => expr.span,
            Operand::Untyped(value) => value.span,
        }
    }

    /// The same operand, as written at `span`.
    pub fn at(mut self, span: Span) -> Operand {
        match &mut self {
            Operand::Typed(expr) => expr.span = span,
            Operand::Untyped(value) => value.span = span,
        }
        self
    }

    /// The same operand, as bits that are combined with those of a `ty`.
    pub fn into_mask(self, ty: &Type) -> Operand {
        match (self, ty) {
            (Operand::Untyped(value), Type::Int(int)) => Operand::Untyped(value.into_mask(*int)),
            (operand, _) => operand,
        }
    }

    /// Its type, if it has one yet.
    pub fn ty(&self) -> Option<&Type> {
        match self {
            Operand::Typed(expr) => Some(&expr.ty),
            Operand::Untyped(_) => None,
        }
    }

    /// Its type, for a message.
    pub fn shown_type(&self) -> &Type {
        self.ty().unwrap_or(&Type::INT)
    }

    /// Its value, if it is an integer or a duration that is known at compile time.
    pub fn known_integer(&self) -> Option<i128> {
        match self {
            Operand::Typed(expr) => fold::integer(expr).map(i128::from),
            Operand::Untyped(value) => value.exact(),
        }
    }

    /// Its value, if it is untyped and means the same `int` in any context.
    pub fn plain_int(&self) -> Option<i64> {
        match self {
            Operand::Typed(_) => None,
            Operand::Untyped(value) => value.plain_int(),
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.ty() == Some(&Type::Unknown)
    }
}

impl From<Expr> for Operand {
    fn from(expr: Expr) -> Operand {
        Operand::Typed(expr)
    }
}

/// The one type that several values, such as the branches of an `if`, can all take.
pub fn common_type<'o>(operands: impl Iterator<Item = &'o Operand>, want: Want<'_>) -> Type {
    let mut common = Type::Never;
    let mut has_untyped = false;
    for operand in operands {
        has_untyped |= operand.ty().is_none();
        common = match (&common, operand.ty().unwrap_or(&Type::Never)) {
            (_, Type::Unknown) => return Type::Unknown,
            (Type::Never, ty)
                if has_untyped && !matches!(ty, Type::Int(_) | Type::Float | Type::Never) =>
            {
                Type::INT
            }
            (Type::Never, ty) => ty.clone(),
            (so_far, ty) if so_far == ty => continue,
            (so_far, ty) if so_far.is_text() && ty.is_text() => Type::Text,
            (so_far, ty) => match (so_far.item(), common_number(so_far, ty)) {
                (Some(item), _)
                    if so_far.item() == ty.item() && (so_far.is_view() || ty.is_view()) =>
                {
                    Type::View(item.clone().into())
                }
                (_, Some(number)) => number,
                _ => continue,
            },
        };
    }
    match (common, want.ty()) {
        (Type::Never, Some(wide @ Type::Int(Int::U32 | Int::I64))) if has_untyped => wide.clone(),
        (Type::Never, _) if has_untyped => Type::INT,
        (ty, _) if has_untyped => promoted(&ty),
        (ty, _) => ty,
    }
}
