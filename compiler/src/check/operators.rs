//! Operators: the type of each operation, and what its operands become.

use super::convert::{WIDE_QUOTIENT, common_number, promoted, whole_view};
use super::expr::{Operand, Want};
use super::untyped::constant_fault;
use super::{Checker, fold, literal, node, type_name, unknown};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp, UnaryOp};
use crate::syntax::{Advice, Dialect};
use crate::typed::{Binary, Compare, Expr, ExprKind, Int, Type, Unary, Value};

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

/// The type that two numbers have in an operation.
pub(super) fn number_type(left: Option<&Type>, right: Option<&Type>) -> Option<Type> {
    match (left, right) {
        (Some(left), Some(right)) => common_number(left, right),
        (Some(ty), None) | (None, Some(ty)) => {
            matches!(ty, Type::Int(_) | Type::Float).then(|| promoted(ty))
        }
        (None, None) => Some(Type::INT),
    }
}

/// The least and greatest values that an integer expression can have.
fn range_of(expr: &Expr) -> (i64, i64) {
    let Type::Int(int) = expr.ty else { return (0, 1) };
    let whole = (*int.range().start(), *int.range().end());
    match &expr.kind {
        ExprKind::Literal(Value::Int(value)) => (*value, *value),
        ExprKind::Convert(_, inner) if matches!(inner.ty, Type::Int(_)) => Some(range_of(inner))
            .filter(|(low, high)| whole.0 <= *low && *high <= whole.1)
            .unwrap_or(whole),
        ExprKind::Unary(Unary::Complement, inner) => {
            let (low, high) = range_of(inner);
            (int.wrap(!high), int.wrap(!low))
        }
        ExprKind::Binary(Binary::And, left, right) => {
            let masks = [range_of(left), range_of(right)].into_iter().filter(|(low, _)| *low >= 0);
            masks.map(|(_, high)| (0, high)).min().unwrap_or(whole)
        }
        _ => whole,
    }
}

/// Whether `operand` is `x & mask`, with a known mask that has the sign bit.
fn keeps_sign_bit(operand: &Operand) -> bool {
    let Operand::Typed(Expr { kind: ExprKind::Binary(Binary::And, a, b), .. }) = operand else {
        return false;
    };
    [a, b].iter().any(|side| fold::integer(side).is_some_and(|mask| mask < 0))
}

/// Whether an `int` is put together with a shift that moves a byte's top bit into its sign.
pub(super) fn shifts_into_sign(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(Binary::Or | Binary::Xor | Binary::Add, left, right) => {
            shifts_into_sign(left) || shifts_into_sign(right)
        }
        ExprKind::Binary(Binary::ShiftLeft, value, count) => {
            matches!(
                (range_of(value), fold::integer(count)),
                ((0, 0xFF), Some(24)) | ((0, 0xFFFF), Some(16))
            )
        }
        _ => false,
    }
}

impl<'a> Checker<'a> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &'a tree::Expr, span: Span) -> Operand {
        let operator = match op {
            UnaryOp::Neg => Unary::Negate,
            UnaryOp::Not => Unary::Not,
            UnaryOp::BitNot => Unary::Complement,
        };
        let value = self.valued(operand, Want::Any);
        if operator == Unary::Negate {
            self.pass_loss([value.span()], span);
        }
        let hint = match (operator, value.shown_type()) {
            (_, Type::Unknown)
            | (Unary::Negate, Type::Int(_) | Type::Float | Type::Duration)
            | (Unary::Complement, Type::Int(_))
            | (Unary::Not, Type::Bool) => {
                return match value {
                    Operand::Untyped(value) => Operand::Untyped(value.unary(operator, span)),
                    Operand::Typed(value) => {
                        let value = self.promote(value);
                        self.apply_unary(operator, value, span).into()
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

    pub(super) fn apply_unary(&mut self, operator: Unary, operand: Expr, span: Span) -> Expr {
        let ty = operand.ty.clone();
        match fold::value(&operand).map(|value| fold::unary(operator, &ty, value)) {
            Some(Ok(value)) => literal(value, ty, span),
            Some(Err(kind)) => self.refuse(constant_fault(kind, span)),
            None => node(ExprKind::Unary(operator, Box::new(operand)), ty, span),
        }
    }

    /// `!condition`
    pub(super) fn negated(&mut self, condition: Expr, span: Span) -> Expr {
        match condition.ty {
            Type::Bool => self.apply_unary(Unary::Not, condition, span),
            _ => condition,
        }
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
        if let (BinaryOp::BitXor, base @ ("2" | "10")) = (op, self.sources.text(left.span))
            && self.sources.text(right.span).parse::<u8>().is_ok()
        {
            let power =
                if base == "2" { "`1 << n`" } else { "written out, or `1e3` for a `float`" };
            let warning = Diagnostic::warning("`^` is exclusive or, not a power", op_span);
            self.report(warning.hint(format!("a power of {base} is {power}")));
        }
        let like = |this: &mut Self, expr, other: &Operand| {
            this.valued(expr, other.ty().map_or(Want::Any, Want::Like))
        };
        let (left, right) = if adapts(left) && !matches!(op, BinaryOp::Shl | BinaryOp::Shr) {
            let right = self.valued(right, Want::Any);
            (like(self, left, &right), right)
        } else {
            let left = self.valued(left, Want::Any);
            let right = like(self, right, &left);
            (left, right)
        };
        self.operate(op, op_span, left, right, span)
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
            let is_quotient = [left, right].iter().any(|it| self.division_at(it.span()).is_some());
            self.refuse(misfit(op, op_span, left, right, is_quotient, self.dialect_at(span))).into()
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
            self.note_operation(operator, [&left, &right], span);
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
                self.apply_binary(operator, left, right, ty, span).into()
            }
        })
    }

    pub(super) fn apply_binary(
        &mut self,
        operator: Binary,
        left: Expr,
        right: Expr,
        ty: Type,
        span: Span,
    ) -> Expr {
        if left.ty == Type::Unknown || right.ty == Type::Unknown {
            return unknown(span);
        }
        if let Some(b) = fold::value(&right) {
            let a = fold::value(&left);
            match (fold::binary(operator, &ty, a.unwrap_or(&Value::Int(0)), b), a) {
                (Ok(value), Some(_)) => return literal(value, ty, span),
                (Err(kind), Some(_)) => return self.refuse(constant_fault(kind, span)),
                (Err(kind), None) if operator != Binary::Subtract => {
                    self.always_faults(kind.message(), span)
                }
                _ => {}
            }
        }
        node(ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, span)
    }

    pub(super) fn always_faults(&mut self, why: &str, span: Span) {
        self.report(Diagnostic::warning("this always faults", span).label(why));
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
        let is_masked = is_equality && [&left, &right].into_iter().any(keeps_sign_bit);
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
            Some(_) if self.frame.shown_comparison == Some(span) => {}
            Some(holds) => return Ok(literal(Value::Int(holds.into()), Type::Bool, span)),
            None if is_equality && matches!(ty, Type::Int(_)) => {
                self.check_undecided(comparison, &left, &right, span)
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

    fn check_undecided(&mut self, comparison: Compare, left: &Expr, right: &Expr, span: Span) {
        let (a, b) = (range_of(left), range_of(right));
        if a.0 <= b.1 && b.0 <= a.1 {
            return;
        }
        let shown =
            |(low, high)| if low == high { format!("{low}") } else { format!("{low} to {high}") };
        let error = Diagnostic::error(
            format!("this comparison is always {}", comparison == Compare::NotEqual),
            span,
        )
        .label(format!(
            "the left side is {}, and the right side is {}",
            shown(a),
            shown(b)
        ));
        let is_flipped = [left, right]
            .iter()
            .any(|side| matches!(side.kind, ExprKind::Unary(Unary::Complement, _)));
        let hint = "`~` flips all 32 bits; keep the low ones with `~x as u8` or `~x & 0xFF`";
        self.report(error.hint_if(is_flipped.then_some(hint)));
    }
}

/// The error for an operator that does not apply to its operands, of which one may be a quotient.
fn misfit(
    op: BinaryOp,
    op_span: Span,
    left: &Operand,
    right: &Operand,
    is_quotient: bool,
    dialect: Dialect,
) -> Diagnostic {
    let (a, b, symbol) = (left.shown_type(), right.shown_type(), op.symbol());
    let either = |test: fn(&Type) -> bool| test(a) || test(b);
    let are_numbers = [a, b].iter().all(|ty| matches!(ty, Type::Int(_) | Type::Float));
    let hint = if are_numbers && either(|ty| *ty == Type::Float) && op == BinaryOp::Rem {
        Some("for the remainder of floats, write `a - b * math.trunc(a / b)`")
    } else if are_numbers && either(|ty| *ty == Type::Float) && op == BinaryOp::BitXor {
        Some("`^` is exclusive or; a power is `math.pow(a, b)`")
    } else if are_numbers && either(|ty| *ty == Type::Float) {
        either(|ty| *ty == Type::I64).then_some(match is_quotient {
            true => WIDE_QUOTIENT,
            false => "a `float` cannot hold every `i64`; convert one side with `as`",
        })
    } else if are_numbers && either(|ty| matches!(ty, Type::Int(Int::U32))) {
        Some("`u32` wraps and has no sign, so say which arithmetic you mean: `as u32` or `as int`")
    } else if either(|ty| *ty == Type::Duration) && either(|ty| *ty == Type::Float) {
        Some("a duration is multiplied and divided by integers: `(seconds * 1000.0) as int * 1ms`")
    } else if either(|ty| *ty == Type::Duration) && either(|ty| matches!(ty, Type::Int(_))) {
        Some("give the number a unit, as in `500ms` or `n * 1ms`, or divide the duration by one")
    } else if either(Type::is_text) && op == BinaryOp::Add {
        Some("join text with `\"{a}{b}\"`, or `append` to a `string<N>`")
    } else if either(Type::is_text) && either(|ty| matches!(ty, Type::Int(_))) && op.is_comparison()
    {
        Some("one character is written in single quotes, as in `'a'`")
    } else if either(|ty| *ty == Type::Fault) {
        Some("compare its kind: `error.kind == ErrorKind.Overflow`")
    } else if either(|ty| matches!(ty, Type::Bool | Type::Enum(_)))
        && (a == b || either(|ty| matches!(ty, Type::Int(_))))
    {
        Some("`as int` makes a number of a `bool` or an enum")
    } else {
        None
    };
    // Only a duration, or a quotient of two, can be a misfit in the French dialect.
    let hint = hint.map(|hint| dialect.advise(hint, Advice::NoDurations));
    let (is_alike, a, b) = (a == b, type_name(a, dialect), type_name(b, dialect));
    let error = if is_alike {
        Diagnostic::error(format!("`{symbol}` does not apply to `{a}`"), op_span)
    } else {
        Diagnostic::error(format!("`{symbol}` does not apply to `{a}` and `{b}`"), op_span)
            .related(left.span(), format!("`{a}`"))
            .related(right.span(), format!("`{b}`"))
    };
    error.hint_if(hint)
}
