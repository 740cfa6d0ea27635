//! Making the nodes of the typed tree, and looking into them.

use crate::source::Span;
use crate::typed::{Expr, ExprKind, FunctionId, Piece, Type, Value};

pub fn node(kind: ExprKind, ty: Type, span: Span) -> Expr {
    Expr { kind, ty, span }
}

pub fn literal(value: Value, ty: Type, span: Span) -> Expr {
    node(ExprKind::Literal(value), ty, span)
}

/// A statement that does nothing.
pub fn nothing(span: Span) -> Expr {
    node(ExprKind::Block(Vec::new()), Type::Unit, span)
}

/// What stands for an expression with a mistake.
pub fn unknown(span: Span) -> Expr {
    node(ExprKind::Block(Vec::new()), Type::Unknown, span)
}

/// All of an array, list, view or text, as the view type `ty`.
pub fn whole_view(expr: Expr, ty: Type) -> Expr {
    let span = expr.span;
    if expr.ty == ty { expr } else { node(ExprKind::Slice(Box::new(expr), None, None), ty, span) }
}

pub fn is_zero(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Literal(Value::Int(0) | Value::Zero) => true,
        ExprKind::Literal(Value::Float(float)) => float.to_bits() == 0,
        ExprKind::Literal(Value::Text(text)) => text.is_empty(),
        _ => false,
    }
}

/// An array or list of `count` copies of `item`.
pub fn repeat(item: Expr, count: u32, ty: Type, span: Span) -> Expr {
    if is_zero(&item) && matches!(ty, Type::Array(..)) {
        return literal(Value::Zero, ty, span);
    }
    node(ExprKind::Repeat(Box::new(item), count), ty, span)
}

/// Adds pieces, joining plain text to the plain text before it.
pub fn extend_pieces(pieces: &mut Vec<Piece>, more: impl IntoIterator<Item = Piece>) {
    for piece in more {
        match (pieces.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(before)), Piece::Text(text)) => before.extend(text),
            (_, piece) => pieces.push(piece),
        }
    }
}

/// Calls `found` with each function in a `value` of type `ty`.
pub fn functions_in(value: &Value, ty: &Type, found: &mut impl FnMut(FunctionId)) {
    fn search(value: &Value, found: &mut impl FnMut(FunctionId)) {
        match value {
            Value::Function(function) => found(*function),
            Value::Items(items) => items.iter().for_each(|item| search(item, found)),
            _ => {}
        }
    }
    if ty.holds_function() {
        search(value, found);
    }
}
