//! Integers that take their type from their context: literals, untyped constants, and expressions
//! of only those. They are computed exactly, and only the result must fit the type.

use puce_vm::FaultKind;

use super::fold;
use super::operations::{apply_binary, apply_unary, constant_fault, does_not_fit, fit};
use crate::check::nodes::literal;
use crate::check::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Binary, Expr, Int, Type, Unary, Value};

#[derive(Clone)]
pub struct Untyped {
    pub span: Span,
    form: Form,
}

#[derive(Clone)]
enum Form {
    Known(Box<Known>),
    /// A shift by a count that is not known, as in `register |= 1 << bit`.
    Shift(Binary, Box<Untyped>, Box<Expr>),
    Unary(Unary, Box<Untyped>),
    Binary(Binary, Box<Untyped>, Box<Untyped>),
}

/// A value has three readings, which differ only after a `~`. `~0` is -1, or 0xFFFFFFFF as a `u32`.
/// `~(1 << 31)` is 0x7FFFFFFF, but as an `i64` it has 32 more ones.
#[derive(Clone, Copy)]
struct Known {
    signed: Reading,
    unsigned: Reading,
    wide: Reading,
    /// Whether a `<<` made it, so that as a mask it may reach a sign bit.
    is_shifted: bool,
}

type Reading = Result<i128, Refusal>;

#[derive(Clone, Copy, PartialEq)]
enum Refusal {
    Fault(FaultKind),
    /// It is a constant whose readings have different bits.
    Ambiguous,
}

fn apply(operator: Binary, a: Reading, b: Reading) -> Reading {
    use Binary::*;
    let (a, b) = (a?, b?);
    let exact = match operator {
        Divide | Remainder if b == 0 => return Err(Refusal::Fault(FaultKind::DivideByZero)),
        ShiftLeft | ShiftRight if !(0..i64::BITS.into()).contains(&b) => {
            return Err(Refusal::Fault(FaultKind::ShiftOutOfRange));
        }
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        Divide => a.checked_div(b),
        Remainder => a.checked_rem(b),
        ShiftLeft => a.checked_mul(1 << b),
        ShiftRight => Some(a >> b),
        And => Some(a & b),
        Or => Some(a | b),
        Xor => Some(a ^ b),
    };
    exact.ok_or(Refusal::Fault(FaultKind::Overflow))
}

fn low_bits(value: i128, int: Int) -> i128 {
    int.wrap(value as i64).into()
}

impl Known {
    fn new(value: i128) -> Known {
        Known { signed: Ok(value), unsigned: Ok(value), wide: Ok(value), is_shifted: false }
    }

    fn reading(&self, int: Int) -> Reading {
        match int {
            Int::U32 => self.unsigned,
            Int::I64 => self.wide,
            _ => self.signed,
        }
    }

    fn complement(self) -> Known {
        let flip = |value: i128| u32::try_from(value).map_or(!value, |bits| (!bits).into());
        // A mask that reaches the sign bit of an `int` leaves that bit clear.
        let is_top = |value: i128| self.is_shifted && value >> (i32::BITS - 1) == 1;
        Known {
            signed: self.signed.map(|value| if is_top(value) { flip(value) } else { !value }),
            unsigned: self.unsigned.map(flip),
            wide: self.wide.map(|value| !value),
            ..self
        }
    }

    fn apply(self, operator: Binary, right: Known) -> Known {
        let is_shift = operator == Binary::ShiftLeft;
        let mut unsigned = apply(operator, self.unsigned, right.unsigned);
        // The ones that `~` puts at the top are meant to fall off, as in `~0 << 4`.
        if is_shift && self.wide != self.unsigned {
            unsigned = unsigned.map(|value| low_bits(value, Int::U32));
        }
        let is_shifted = is_shift || self.is_shifted || right.is_shifted;
        let signed = apply(operator, self.signed, right.signed);
        Known { signed, unsigned, wide: apply(operator, self.wide, right.wide), is_shifted }
    }
}

impl From<Known> for Form {
    fn from(known: Known) -> Form {
        Form::Known(Box::new(known))
    }
}

impl Untyped {
    pub fn literal(value: i128, span: Span) -> Untyped {
        Untyped { span, form: Known::new(value).into() }
    }

    pub fn unary(self, operator: Unary, span: Span) -> Untyped {
        let form = match (&self.form, operator) {
            (Form::Known(known), Unary::Negate) => {
                Known::new(0).apply(Binary::Subtract, **known).into()
            }
            (Form::Known(known), _) => known.complement().into(),
            _ => Form::Unary(operator, Box::new(self)),
        };
        Untyped { span, form }
    }

    pub fn binary(self, operator: Binary, right: Untyped, span: Span) -> Untyped {
        let form = match (&self.form, &right.form) {
            (Form::Known(a), Form::Known(b)) => a.apply(operator, **b).into(),
            _ => Form::Binary(operator, Box::new(self), Box::new(right)),
        };
        Untyped { span, form }
    }

    /// A shift by an `int`.
    pub fn shift(self, operator: Binary, count: Expr, span: Span) -> Untyped {
        let form = match (&self.form, fold::integer(&count)) {
            (Form::Known(known), Some(by)) => known.apply(operator, Known::new(by.into())).into(),
            _ => Form::Shift(operator, Box::new(self), Box::new(count)),
        };
        Untyped { span, form }
    }

    /// Its value, if that is known.
    pub fn exact(&self) -> Option<i128> {
        let Form::Known(known) = &self.form else { return None };
        known.signed.or(known.unsigned).ok()
    }

    /// Its value, if both readings are the same `int`.
    pub fn plain_int(&self) -> Option<i64> {
        let Form::Known(known) = &self.form else { return None };
        fit(known.signed.ok()?, Int::I32).filter(|_| known.signed == known.unsigned)
    }

    /// As the value of a `const`, which has the same bits wherever it is used.
    pub fn into_constant(mut self) -> Untyped {
        if let Form::Known(known) = &mut self.form
            && let Ok(unsigned) = known.unsigned
            && fit(unsigned, Int::U32).is_some()
        {
            for reading in [&mut known.signed, &mut known.wide] {
                if reading.is_ok_and(|value| low_bits(value, Int::U32) != unsigned) {
                    *reading = Err(Refusal::Ambiguous);
                }
            }
        }
        self
    }

    /// As an operand of `&`, `|` or `^` in `int`, where `1 << 31` names the sign bit.
    pub fn into_mask(mut self, int: Int) -> Untyped {
        if let Form::Known(known) = &mut self.form
            && let (Ok(value), true) = (known.reading(int), known.is_shifted)
            && matches!(value >> int.bits(), 0 | -1)
        {
            match int {
                Int::U32 => {}
                Int::I64 => known.wide = Ok(low_bits(value, int)),
                _ => known.signed = Ok(low_bits(value, int)),
            }
        }
        self
    }

    /// The type that it takes before `as target`, where no bits are to be lost before the cast.
    pub fn type_for_cast(&self, target: &Type) -> Int {
        match target {
            Type::Int(int @ (Int::U32 | Int::I64)) => *int,
            _ if self.exact().is_some_and(|value| fit(value, Int::I32).is_none()) => Int::I64,
            _ => Int::I32,
        }
    }

    /// Gives it the type `int`, or its arithmetic's type if `int` is narrow and the value is not
    /// known.
    pub fn settle(self, int: Int, reporter: &mut Reporter<'_>) -> Expr {
        let span = self.span;
        let wide = if int.bits() < 32 { Int::I32 } else { int };
        match self.form {
            Form::Known(known) => match known.reading(int).map(|exact| (exact, fit(exact, int))) {
                Ok((_, Some(value))) => literal(Value::Int(value), Type::Int(int), span),
                Ok((exact, None)) => reporter.refuse(does_not_fit(
                    exact,
                    int,
                    span,
                    reporter.files().dialect_at(span),
                )),
                Err(Refusal::Fault(kind)) => reporter.refuse(constant_fault(kind, span)),
                Err(Refusal::Ambiguous) => reporter.refuse(ambiguous(span)),
            },
            Form::Shift(operator, left, count) => {
                let left = left.settle(wide, reporter);
                apply_binary(operator, left, *count, Type::Int(wide), span, reporter)
            }
            Form::Unary(operator, operand) => {
                let operand = operand.settle(wide, reporter);
                apply_unary(operator, operand, span, reporter)
            }
            Form::Binary(operator, left, right) => {
                let [left, right] = [*left, *right].map(|operand| match operator {
                    Binary::And | Binary::Or | Binary::Xor => {
                        operand.into_mask(wide).settle(wide, reporter)
                    }
                    _ => operand.settle(wide, reporter),
                });
                apply_binary(operator, left, right, Type::Int(wide), span, reporter)
            }
        }
    }

    /// Gives it a type on its way to `as target`, which starts from its exact value.
    pub fn settle_for_cast(self, target: &Type, reporter: &mut Reporter<'_>) -> Expr {
        let int = self.type_for_cast(target);
        let Form::Known(known) = &self.form else { return self.settle(int, reporter) };
        let reading =
            if let Type::Int(target) = target { known.reading(*target) } else { known.signed };
        let cast = match (reading, target) {
            (Ok(exact), Type::Int(int)) => Value::Int(int.wrap(exact as i64)),
            (Ok(exact), Type::Float) => Value::Float(exact as f32),
            _ => return self.settle(int, reporter),
        };
        literal(cast, target.clone(), self.span)
    }
}

fn ambiguous(span: Span) -> Diagnostic {
    Diagnostic::error("the value of this constant depends on its type", span)
        .label("it has other bits as a `u32`, where `~` gives no sign")
        .hint("give the constant a type where it is declared, as in `const MASK: u32`")
}
