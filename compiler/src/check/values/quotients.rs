//! Follows the functions that compute a constant, to find a division that has cut its value.
//!
//! Assignments and loops are not followed. An integer algorithm, such as a square root, divides on
//! purpose.

use rustc_hash::FxHashMap;

use super::fold;
use super::fractions::{LostFractions, is_exact, keeps_loss};
use crate::source::Span;
use crate::typed::{
    Binary, Callee, Conversion, Expr, ExprKind, LocalId, Pattern, Program, Unary, Value,
};

/// The most expressions that are followed for one constant.
const BUDGET: u32 = 1_000;

/// An integer that is known at compile time, and the division that has cut it, if one has.
type Traced = (i64, Option<Span>);
type Locals = FxHashMap<LocalId, Traced>;

/// Why an expression has no value to go on with.
enum Stop {
    Unknown,
    Return(Traced),
}

struct Tracer<'t> {
    fractions: &'t LostFractions,
    program: &'t Program,
    locals: Locals,
    budget: u32,
}

/// The value of `expr`, as far as it can be followed.
pub fn trace(expr: &Expr, fractions: &LostFractions, program: &Program) -> Option<Traced> {
    Tracer { fractions, program, locals: Locals::default(), budget: BUDGET }.value(expr).ok()
}

fn known<T>(value: Option<T>) -> Result<T, Stop> {
    value.ok_or(Stop::Unknown)
}

impl Tracer<'_> {
    fn value(&mut self, expr: &Expr) -> Result<Traced, Stop> {
        self.budget = known(self.budget.checked_sub(1))?;
        let (value, division) = match &expr.kind {
            ExprKind::Literal(Value::Int(value)) => (*value, self.fractions.division_at(expr.span)),
            ExprKind::Local(local) => *known(self.locals.get(local))?,
            ExprKind::Convert(Conversion::Checked, inner) => self.value(inner)?,
            ExprKind::Return(Some(inner)) => return Err(Stop::Return(self.value(inner)?)),
            ExprKind::Let(local, value) => {
                let value = self.value(value)?;
                self.locals.insert(*local, value);
                return Err(Stop::Unknown);
            }
            ExprKind::Block(steps) => self.block(steps)?,
            ExprKind::Unary(Unary::Negate, inner) => {
                let (value, division) = self.value(inner)?;
                (known(value.checked_neg())?, division)
            }
            ExprKind::Unary(Unary::Not, inner) => ((!self.holds(inner)?).into(), None),
            ExprKind::And(a, b) => ((self.holds(a)? && self.holds(b)?).into(), None),
            ExprKind::Or(a, b) => ((self.holds(a)? || self.holds(b)?).into(), None),
            ExprKind::Binary(operator, left, right) => {
                let ((a, in_a), (b, in_b)) = (self.value(left)?, self.value(right)?);
                let result = fold::binary(*operator, &expr.ty, &Value::Int(a), &Value::Int(b));
                let Ok(Value::Int(value)) = result else { return Err(Stop::Unknown) };
                let cuts = *operator == Binary::Divide && !is_exact(Some(a.into()), Some(b.into()));
                let own = self.fractions.division_at(expr.span).filter(|_| cuts);
                (value, own.or(in_a.or(in_b).filter(|_| keeps_loss(*operator))))
            }
            ExprKind::Builtin(builtin, operands) => {
                let operands = operands.iter().map(|operand| self.value(operand));
                let operands: Vec<Traced> = operands.collect::<Result<_, _>>()?;
                let values: Vec<i64> = operands.iter().map(|operand| operand.0).collect();
                let division = operands.iter().find_map(|operand| operand.1);
                (known(fold::on_integers(*builtin, &values))?, division)
            }
            ExprKind::Compare(comparison, left, right) => {
                let (a, b) = (Value::Int(self.value(left)?.0), Value::Int(self.value(right)?.0));
                (known(fold::compare(*comparison, &a, &b))?.into(), None)
            }
            ExprKind::If(chain, otherwise) => {
                let mut taken = otherwise.as_deref();
                for (condition, branch) in chain {
                    if self.holds(condition)? {
                        taken = Some(branch);
                        break;
                    }
                }
                self.value(known(taken)?)?
            }
            ExprKind::Match(subject, arms) => {
                let subject = self.value(subject)?.0;
                let takes = |pattern: &Pattern| match pattern {
                    Pattern::Any => true,
                    Pattern::Range(low, high) => (*low..=*high).contains(&subject),
                    Pattern::Text(_) => false,
                };
                self.value(&known(arms.iter().find(|arm| arm.patterns.iter().any(takes)))?.body)?
            }
            ExprKind::Call(Callee::Function(function), given) => {
                self.call(&self.program[*function].body, given)?
            }
            _ => return Err(Stop::Unknown),
        };
        Ok((value, division.filter(|_| !self.fractions.is_accepted(expr.span))))
    }

    fn holds(&mut self, condition: &Expr) -> Result<bool, Stop> {
        Ok(self.value(condition)?.0 != 0)
    }

    /// Passes over the statements that it cannot follow.
    fn block(&mut self, steps: &[Expr]) -> Result<Traced, Stop> {
        let (last, before) = known(steps.split_last())?;
        for step in before {
            match self.value(step) {
                Err(Stop::Unknown) if self.budget > 0 => {}
                other => _ = other?,
            }
        }
        self.value(last)
    }

    fn call(&mut self, body: &Expr, given: &[Expr]) -> Result<Traced, Stop> {
        let given = given.iter().zip(0..);
        let parameters =
            given.filter_map(|(it, at)| Some((LocalId(at), self.value(it).ok()?))).collect();
        let outer = std::mem::replace(&mut self.locals, parameters);
        let result = self.value(body);
        self.locals = outer;
        match result {
            Err(Stop::Return(value)) => Ok(value),
            other => other,
        }
    }
}
