//! Integers that take their type from their context: literals, untyped constants, and expressions
//! of only those.

use puce_vm::FaultKind;

use super::{Checker, fold, literal};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Binary, Expr, Int, Type, Unary, Value};

/// The types that arithmetic is done in.
const LANES: [Int; 3] = [Int::I32, Int::U32, Int::I64];

#[derive(Clone)]
pub(super) struct Untyped {
    pub span: Span,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// What it comes to in each of [`LANES`]. They differ: `~0` is -1 or 0xFFFFFFFF.
    Known(Box<[Result<i64, Refusal>; 3]>),
    /// A shift by a count that is not known, as in `register |= 1 << bit`.
    Shift(Binary, Box<Untyped>, Box<Expr>),
    Unary(Unary, Box<Untyped>),
    Binary(Binary, Box<Untyped>, Box<Untyped>),
}

#[derive(Clone, Copy)]
enum Refusal {
    DoesNotFit(i128),
    Fault(FaultKind),
}

fn fit(value: i128, int: Int) -> Result<i64, Refusal> {
    i64::try_from(value)
        .ok()
        .filter(|value| int.range().contains(value))
        .ok_or(Refusal::DoesNotFit(value))
}

/// Unlike `u32` arithmetic at run time, this never wraps: a sum that does not fit is refused.
fn apply(operator: Binary, int: Int, a: i64, b: i64) -> Result<i64, Refusal> {
    let exact = match operator {
        Binary::Add => i128::from(a) + i128::from(b),
        Binary::Subtract => i128::from(a) - i128::from(b),
        Binary::Multiply => i128::from(a) * i128::from(b),
        _ => match fold::binary(operator, &Type::Int(int), &Value::Int(a), &Value::Int(b)) {
            Ok(Value::Int(value)) => value.into(),
            other => return Err(Refusal::Fault(other.err().unwrap_or(FaultKind::Overflow))),
        },
    };
    fit(exact, int)
}

fn known(mut lane: impl FnMut(usize, Int) -> Result<i64, Refusal>) -> Form {
    Form::Known(Box::new(std::array::from_fn(|position| lane(position, LANES[position]))))
}

impl Untyped {
    pub fn literal(value: i128, span: Span) -> Untyped {
        Untyped { span, form: known(|_, int| fit(value, int)) }
    }

    pub fn unary(self, operator: Unary, span: Span) -> Untyped {
        let form = match &self.form {
            Form::Known(lanes) => known(|lane, int| match (operator, lanes[lane]) {
                (Unary::Negate, Ok(value)) => fit(-i128::from(value), int),
                (_, value) => Ok(int.wrap(!value?)),
            }),
            _ => Form::Unary(operator, Box::new(self)),
        };
        Untyped { span, form }
    }

    pub fn binary(self, operator: Binary, right: Untyped, span: Span) -> Untyped {
        let form = match (&self.form, &right.form) {
            (Form::Known(a), Form::Known(b)) => {
                known(|lane, int| apply(operator, int, a[lane]?, b[lane]?))
            }
            _ => Form::Binary(operator, Box::new(self), Box::new(right)),
        };
        Untyped { span, form }
    }

    /// A shift by an `int`.
    pub fn shift(self, operator: Binary, count: Expr, span: Span) -> Untyped {
        let form = match (&self.form, fold::integer(&count)) {
            (Form::Known(lanes), Some(count)) => {
                known(|lane, int| apply(operator, int, lanes[lane]?, count))
            }
            _ => Form::Shift(operator, Box::new(self), Box::new(count)),
        };
        Untyped { span, form }
    }

    /// Whether it can be an untyped constant.
    pub fn is_known_in_some_type(&self) -> bool {
        matches!(&self.form, Form::Known(lanes) if lanes.iter().any(Result::is_ok))
    }

    /// Its value as an `i64`, if that is known.
    pub fn widest(&self) -> Option<i64> {
        let Form::Known(lanes) = &self.form else { return None };
        lanes.last()?.ok()
    }

    /// The type that it takes before `as target`, where no bits are to be lost before the cast.
    pub fn type_for_cast(&self, target: &Type) -> Int {
        let preferred =
            if let Type::Int(int @ (Int::U32 | Int::I64)) = target { *int } else { Int::I32 };
        let Form::Known(lanes) = &self.form else { return preferred };
        let works = |int: &Int| {
            LANES.iter().zip(lanes.iter()).any(|(lane, value)| lane == int && value.is_ok())
        };
        [preferred, Int::I32, Int::I64].into_iter().find(works).unwrap_or(preferred)
    }
}

impl Checker<'_> {
    /// Gives `value` the type `int`, or its arithmetic's type if `int` is narrow and the value is not
    /// known.
    pub(super) fn settle(&mut self, value: Untyped, int: Int) -> Expr {
        let span = value.span;
        let lane = LANES.iter().position(|lane| *lane == int).unwrap_or(0);
        let wide = LANES[lane];
        match value.form {
            Form::Known(lanes) => match lanes[lane].and_then(|value| fit(value.into(), int)) {
                Ok(value) => literal(Value::Int(value), Type::Int(int), span),
                Err(Refusal::DoesNotFit(value)) => self.refuse(does_not_fit(value, int, span)),
                Err(Refusal::Fault(kind)) => self.refuse(constant_fault(kind, span)),
            },
            Form::Shift(operator, left, count) => {
                let left = self.settle(*left, wide);
                self.apply_binary(operator, left, *count, Type::Int(wide), span)
            }
            Form::Unary(operator, operand) => {
                let operand = self.settle(*operand, wide);
                self.apply_unary(operator, operand, span)
            }
            Form::Binary(operator, left, right) => {
                let (left, right) = (self.settle(*left, wide), self.settle(*right, wide));
                self.apply_binary(operator, left, right, Type::Int(wide), span)
            }
        }
    }
}

pub(super) fn does_not_fit(value: i128, int: Int, span: Span) -> Diagnostic {
    let (name, range) = (int.name(), int.range());
    let error = Diagnostic::error(format!("{value} does not fit in `{name}`"), span)
        .label(format!("`{name}` holds {} to {}", range.start(), range.end()));
    match [Int::U32, Int::I64].into_iter().find(|wider| fit(value, *wider).is_ok()) {
        Some(wider) if int == Int::I32 => error.hint(format!(
            "give it the type `{}`, or write `as int` to keep its low bits",
            wider.name()
        )),
        Some(_) => error.hint(format!("`as {name}` keeps its low bits")),
        None => error,
    }
}

pub(super) fn constant_fault(kind: FaultKind, span: Span) -> Diagnostic {
    Diagnostic::error(format!("{kind} in a constant expression"), span)
        .label("this would always fault")
}
