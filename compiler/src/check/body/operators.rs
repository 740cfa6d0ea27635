//! Operators: the type of each operation, and what its operands become.

use super::checker::BodyChecker;
use crate::check::nodes::{literal, node, unknown, whole_view};
use crate::check::values::{
    Operand, Want, apply_binary, apply_unary, check_undecided, combines_bits, fold, misfit,
    number_type, promote, promoted,
};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp, UnaryOp};
use crate::typed::{Binary, Compare, Expr, ExprKind, Type, Unary, Value};

enum Operation {
    Arithmetic(Binary),
    Compare(Compare),
    Logic,
}

fn operation(op: BinaryOp) -> Operation {
    use Operation::{Arithmetic as A, Compare as C};
    match op {
        BinaryOp::Mul => A(Binary::Multiply),
        BinaryOp::Div => A(Binary::Divide),
        BinaryOp::Rem => A(Binary::Remainder),
        BinaryOp::Add => A(Binary::Add),
        BinaryOp::Sub => A(Binary::Subtract),
        BinaryOp::Shl => A(Binary::ShiftLeft),
        BinaryOp::Shr => A(Binary::ShiftRight),
        BinaryOp::BitAnd => A(Binary::And),
        BinaryOp::BitXor => A(Binary::Xor),
        BinaryOp::BitOr => A(Binary::Or),
        BinaryOp::Eq => C(Compare::Equal),
        BinaryOp::Ne => C(Compare::NotEqual),
        BinaryOp::Lt => C(Compare::Less),
        BinaryOp::Le => C(Compare::LessOrEqual),
        BinaryOp::Gt => C(Compare::Greater),
        BinaryOp::Ge => C(Compare::GreaterOrEqual),
        BinaryOp::And | BinaryOp::Or => Operation::Logic,
    }
}

/// Whether the literals in `expr` need the other operand's type before they are checked.
fn adapts(expr: &tree::Expr) -> bool {
    use tree::ExprKind::*;
    match &expr.kind {
        Paren(inner) => adapts(inner),
        other => matches!(other, If { .. } | Match { .. } | Array(_) | Repeat { .. }),
    }
}

impl<'a> BodyChecker<'_, 'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a tree::Expr, span: Span) -> Operand {
        let operator = match op {
            UnaryOp::Neg => Unary::Negate,
            UnaryOp::Not => Unary::Not,
            UnaryOp::BitNot => Unary::Complement,
        };
        let value = self.valued(operand, Want::Any);
        if operator == Unary::Negate {
            self.db.fractions.pass_loss([value.span()], span);
        }
        let hint = match (operator, value.shown_type()) {
            (_, Type::Unknown)
            | (Unary::Negate, Type::Int(_) | Type::Float | Type::Duration)
            | (Unary::Complement, Type::Int(_))
            | (Unary::Not, Type::Bool) => {
                return match value {
                    Operand::Untyped(value) => Operand::Untyped(value.unary(operator, span)),
                    Operand::Typed(value) => {
                        let value = promote(value, &mut self.db.reporter);
                        apply_unary(operator, value, span, &mut self.db.reporter).into()
                    }
                };
            }
            (Unary::Not, Type::Int(_)) => {
                Some("`~x` flips a number's bits, and `x == 0` asks whether it is zero")
            }
            (_, Type::Bool) => Some("the opposite of a `bool` is `!x`"),
            _ => None,
        };
        let error = Diagnostic::error(
            format!("`{}` does not apply to `{}`", op.symbol(), value.shown_type()),
            span,
        );
        self.refuse(error.hint_if(hint)).into()
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: &'a tree::Expr,
        right: &'a tree::Expr,
        span: Span,
    ) -> Operand {
        if let Operation::Logic = operation(op) {
            return self.logic(op, left, right, span).into();
        }
        if let (BinaryOp::BitXor, base @ ("2" | "10")) = (op, self.files().text(left.span))
            && self.files().text(right.span).parse::<u8>().is_ok()
        {
            let power =
                if base == "2" { "`1 << n`" } else { "written out, or `1e3` for a `float`" };
            let warning = Diagnostic::warning("`^` is exclusive or, not a power", op_span);
            self.report(warning.hint(format!("a power of {base} is {power}")));
        }
        let like = |this: &mut Self, expr, other: &Operand| {
            this.choices.note_operand(op, expr, other.ty());
            this.valued(expr, other.ty().map_or(Want::Any, Want::Like))
        };
        let (a, b) = if adapts(left) && !matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            let right = self.valued(right, Want::Any);
            (like(self, left, &right), right)
        } else {
            let left = self.valued(left, Want::Any);
            let right = like(self, right, &left);
            (left, right)
        };
        if op == BinaryOp::Shl
            && let Some(error) = self.choices.dropped_bits(left, &b, span)
        {
            return self.refuse(error).into();
        }
        self.operate(op, op_span, a, b, span)
    }

    fn logic(
        &mut self,
        op: BinaryOp,
        left: &'a tree::Expr,
        right: &'a tree::Expr,
        span: Span,
    ) -> Expr {
        let (left, right) = (self.expect(left, &Type::Bool), self.expect(right, &Type::Bool));
        if let (Some(a), Some(b)) = (fold::integer(&left), fold::integer(&right)) {
            return literal(
                Value::Int(if op == BinaryOp::And { a & b } else { a | b }),
                Type::Bool,
                span,
            );
        }
        let make = if op == BinaryOp::And { ExprKind::And } else { ExprKind::Or };
        node(make(Box::new(left), Box::new(right)), Type::Bool, span)
    }

    /// Any operator but `&&` and `||`, on checked operands.
    pub(super) fn operate(
        &mut self,
        op: BinaryOp,
        op_span: Span,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Operand {
        if left.is_unknown() || right.is_unknown() {
            return unknown(span).into();
        }
        let result = match operation(op) {
            Operation::Arithmetic(operator) => self.arithmetic(operator, left, right, span),
            Operation::Compare(comparison) => {
                self.comparison(comparison, left, right, span).map(Operand::Typed)
            }
            Operation::Logic => Err(Box::new((left, right))),
        };
        result.unwrap_or_else(|operands| {
            let (left, right) = &*operands;
            let is_quotient =
                [left, right].iter().any(|it| self.db.fractions.division_at(it.span()).is_some());
            self.refuse(misfit(
                op,
                op_span,
                left,
                right,
                is_quotient,
                self.files().dialect_at(span),
            ))
            .into()
        })
    }

    /// Gives the operands back if the operator does not apply to them.
    fn arithmetic(
        &mut self,
        operator: Binary,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Result<Operand, Box<(Operand, Operand)>> {
        use Binary::*;
        let (a, b) = (left.shown_type(), right.shown_type());
        let (left_type, right_type, ty) = match (operator, a, b) {
            (ShiftLeft | ShiftRight, Type::Int(_), Type::Int(_)) => {
                (promoted(a), Type::INT, promoted(a))
            }
            (Add | Subtract | Remainder, Type::Duration, Type::Duration) => {
                (Type::Duration, Type::Duration, Type::Duration)
            }
            (Divide, Type::Duration, Type::Duration) => (Type::Duration, Type::Duration, Type::I64),
            (Multiply | Divide, Type::Duration, Type::Int(_)) => {
                (Type::Duration, Type::I64, Type::Duration)
            }
            (Multiply, Type::Int(_), Type::Duration) => (Type::I64, Type::Duration, Type::Duration),
            (And | Or | Xor, Type::Bool, Type::Bool) => (Type::Bool, Type::Bool, Type::Bool),
            _ => match number_type(left.ty(), right.ty()) {
                Some(ty)
                    if ty != Type::Float
                        || matches!(operator, Add | Subtract | Multiply | Divide) =>
                {
                    (ty.clone(), ty.clone(), ty)
                }
                _ => return Err(Box::new((left, right))),
            },
        };
        if matches!(ty, Type::Int(_)) {
            self.db.fractions.note_operation(operator, [&left, &right], span);
        }
        Ok(match (left, right) {
            (Operand::Untyped(left), count) if matches!(operator, ShiftLeft | ShiftRight) => {
                match self.coerce(count, &Type::INT) {
                    count if count.ty == Type::Unknown => count.into(),
                    count => Operand::Untyped(left.shift(operator, count, span)),
                }
            }
            (Operand::Untyped(left), Operand::Untyped(right)) => {
                Operand::Untyped(left.binary(operator, right, span))
            }
            (left, right) => {
                let [left, right] = match operator {
                    And | Or | Xor => [left, right].map(|operand| operand.into_mask(&ty)),
                    _ => [left, right],
                };
                let (left, right) =
                    (self.coerce(left, &left_type), self.coerce(right, &right_type));
                apply_binary(operator, left, right, ty, span, &mut self.db.reporter).into()
            }
        })
    }

    fn comparison(
        &mut self,
        comparison: Compare,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Result<Expr, Box<(Operand, Operand)>> {
        let is_equality = matches!(comparison, Compare::Equal | Compare::NotEqual);
        let (a, b) = (left.shown_type(), right.shown_type());
        let ty = match (number_type(left.ty(), right.ty()), a.item()) {
            (Some(number), _) => number,
            (_, Some(item)) if is_equality && a.item() == b.item() => {
                if a.is_text() || b.is_text() {
                    Type::Text
                } else {
                    Type::View(item.clone().into())
                }
            }
            _ if a == b && (*a == Type::Duration || is_equality && *a != Type::Fault) => a.clone(),
            _ => return Err(Box::new((left, right))),
        };
        // In `flags & TOP == TOP`, both are the same mask.
        let is_masked = is_equality
            && [&left, &right]
                .iter()
                .any(|side| matches!(side, Operand::Typed(side) if combines_bits(side)));
        let [left, right] = [left, right].map(|operand| match operand {
            Operand::Untyped(_) if is_masked => self.coerce(operand.into_mask(&ty), &ty),
            Operand::Typed(expr) if ty.is_view() => whole_view(expr, ty.clone()),
            operand => self.coerce(operand, &ty),
        });
        if left.ty == Type::Unknown || right.ty == Type::Unknown {
            return Ok(unknown(span));
        }
        let known = fold::value(&left).zip(fold::value(&right));
        match known.and_then(|(a, b)| fold::compare(comparison, a, b)) {
            Some(_) if self.shown_comparison == Some(span) => {}
            Some(holds) => return Ok(literal(Value::Int(holds.into()), Type::Bool, span)),
            None if is_equality && matches!(ty, Type::Int(_)) => {
                check_undecided(comparison, &left, &right, span, &mut self.db.reporter)
            }
            None if ty == Type::U32
                && matches!(comparison, Compare::Less | Compare::GreaterOrEqual)
                && fold::integer(&right) == Some(0) =>
            {
                let title = format!("this comparison is always {}", comparison != Compare::Less);
                let hint = "a `u32` wraps, and is never negative; `as int` gives its bits a sign";
                self.report(Diagnostic::warning(title, span).hint(hint));
            }
            None => {}
        }
        Ok(node(ExprKind::Compare(comparison, Box::new(left), Box::new(right)), Type::Bool, span))
    }
}
