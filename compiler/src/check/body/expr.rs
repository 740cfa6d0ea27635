//! Expressions: which rule checks each form, and how a value gets the type that is wanted.

use super::checker::BodyChecker;
use crate::check::nodes::{literal, unknown};
use crate::check::values::{Operand, Untyped, Want};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, ExprKind as Syntax, UnaryOp};
use crate::typed::{Expr, ExprKind, Int, Type, Value};

impl<'a> BodyChecker<'_, 'a> {
    /// Checks an expression. `want` guides it, but the caller must still see that it is met.
    pub(super) fn operand(&mut self, expr: &'a tree::Expr, want: Want<'_>) -> Operand {
        let span = expr.span;
        Operand::Typed(match &expr.kind {
            Syntax::Error => unknown(span),
            Syntax::Int(value) => return Operand::Untyped(Untyped::literal((*value).into(), span)),
            Syntax::Float(value) => literal(Value::Float(*value), Type::Float, span),
            Syntax::Duration(value) => literal(Value::Int(*value), Type::Duration, span),
            Syntax::Bool(value) => literal(Value::Int((*value).into()), Type::Bool, span),
            Syntax::Text(text) => literal(Value::Text(text.as_slice().into()), Type::Text, span),
            Syntax::Interpolated(parts) => self.interpolated(parts, want, span),
            Syntax::Name(_) | Syntax::Member { .. } => {
                let entity = self.entity(expr);
                return self.entity_value(entity);
            }
            Syntax::Paren(inner) => {
                let operand = self.operand(inner, want);
                self.db.fractions.note_parentheses(operand.span(), span);
                return operand.at(span);
            }
            Syntax::Unary { op, operand } => {
                return match (op, &operand.kind) {
                    (UnaryOp::Neg, Syntax::Int(value)) => {
                        Operand::Untyped(Untyped::literal(-i128::from(*value), span))
                    }
                    _ => self.unary(*op, operand, span),
                };
            }
            Syntax::Binary { op, op_span, left, right } => {
                return self.binary(*op, *op_span, left, right, span);
            }
            Syntax::Cast { value, ty } => self.cast(value, ty, span),
            Syntax::Call { callee, arguments } => return self.call(callee, arguments, want, span),
            Syntax::Index { target, index } => self.item(target, index, span),
            Syntax::Slice { target, start, end, inclusive } => {
                self.slice(target, start.as_deref(), end.as_deref(), *inclusive, span)
            }
            Syntax::Array(items) => self.array(items, want, span),
            Syntax::Repeat { value, count } => self.repeated(value, count, want, span),
            Syntax::Struct { path, fields } => self.struct_literal(path, fields, span),
            Syntax::Block(block) => return self.block(block, "block", want),
            Syntax::If { branches, otherwise } => {
                self.conditional(branches, otherwise.as_ref(), want, span)
            }
            Syntax::Match { value, arms } => self.matching(value, arms, want, span),
            Syntax::Try(attempt) => self.attempt(attempt, want, span),
        })
    }

    /// An operand that has a value: not a statement, nor something that never returns.
    pub(super) fn valued(&mut self, expr: &'a tree::Expr, want: Want<'_>) -> Operand {
        match self.operand(expr, want) {
            typed @ Operand::Typed(_) => self.require_value(typed).into(),
            untyped => untyped,
        }
    }

    /// An expression that has a value, of whatever type.
    pub(super) fn value(&mut self, expr: &'a tree::Expr) -> Expr {
        let operand = self.operand(expr, Want::Any);
        self.require_value(operand)
    }

    pub(super) fn require_value(&mut self, operand: Operand) -> Expr {
        let value = self.deliver(operand, Want::Any);
        let label = match (&value.ty, &value.kind) {
            (
                Type::Unit,
                ExprKind::Call(..)
                | ExprKind::Builtin(..)
                | ExprKind::Print(_)
                | ExprKind::Append(..),
            ) => "this function has no result",
            (Type::Unit, _) => "this gives no value",
            (Type::Never, _) => "this never finishes",
            _ => return value,
        };
        self.refuse(Diagnostic::error("a value is needed here", value.span).label(label))
    }

    /// Gives an operand the type that `want` asks for, or its own.
    pub(super) fn deliver(&mut self, operand: Operand, want: Want<'_>) -> Expr {
        match (operand, want) {
            (operand, Want::Exactly(ty)) => self.coerce(operand, ty),
            (Operand::Typed(expr), _) => expr,
            (Operand::Untyped(value), Want::Like(Type::Int(int @ (Int::U32 | Int::I64)))) => {
                value.settle(*int, &mut self.db.reporter)
            }
            (Operand::Untyped(value), _) => value.settle(Int::I32, &mut self.db.reporter),
        }
    }

    /// An expression that is stored, passed or returned as a `ty`.
    pub(super) fn expect(&mut self, expr: &'a tree::Expr, ty: &Type) -> Expr {
        let operand = self.operand(expr, Want::Exactly(ty));
        self.coerce(operand, ty)
    }

    /// As [`Self::expect`], where a mismatch also points at the `cause` of the expectation.
    pub(super) fn expect_because(
        &mut self,
        expr: &'a tree::Expr,
        ty: &Type,
        cause: Span,
        label: &str,
    ) -> Expr {
        let since = self.db.reporter.mark();
        let value = self.expect(expr, ty);
        self.db.reporter.explain(since, expr.span, cause, label);
        value
    }

    /// Checks expressions that have no place to go, for the mistakes in them.
    pub(super) fn check_aside(&mut self, exprs: impl IntoIterator<Item = &'a tree::Expr>) {
        for expr in exprs {
            self.expect(expr, &Type::Unknown);
        }
    }
}
