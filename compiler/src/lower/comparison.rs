//! Conditions, which are lowered as branches, and comparison by content.

use super::body::{Body, Flow, Place, Test};
use super::{Routine, Unit, cell_count, item_of};
use crate::ir::{self, Binary, BlockId, Condition, Exit, Service, Value, Wide};
use crate::source::Span;
use crate::typed::{self, Compare, Expr, ExprKind, Int, Type, Unary};

/// Whether values are equal exactly when their bytes are. A struct may hold padding, a list unused
/// room and a view a reference, and floats have NaNs and two zeros.
fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Array(item, _) => is_plain(item),
        _ => !ty.is_aggregate() && !ty.is_view() && *ty != Type::Float,
    }
}

/// The test that a `bool` is true.
fn is_true(cell: Value) -> Test {
    (Condition::Ne, cell, Value::ZERO)
}

fn negated((condition, a, b): Test) -> Test {
    (condition.negated(), a, b)
}

impl Body<'_, '_> {
    /// Ends the current block with a choice on a `bool`.
    pub fn condition(&mut self, expr: &Expr, yes: BlockId, no: BlockId) {
        self.at(expr.span, |body| {
            let test = match &expr.kind {
                ExprKind::Literal(value) => {
                    return body.code.jump(if *value == typed::Value::Int(1) { yes } else { no });
                }
                ExprKind::Unary(Unary::Not, operand) => return body.condition(operand, no, yes),
                ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                    let undecided = body.code.block();
                    match expr.kind {
                        ExprKind::And(..) => body.condition(left, undecided, no),
                        _ => body.condition(left, yes, undecided),
                    }
                    body.code.enter(undecided);
                    return body.condition(right, yes, no);
                }
                ExprKind::Compare(operator, left, right) => body.comparison(*operator, left, right),
                _ => body.cell(expr).map(is_true),
            };
            if let Ok(test) = test {
                body.branch(test, yes, no);
            }
        });
    }

    /// Puts the value of a condition in a place.
    pub fn truth(&mut self, place: &Place, expr: &Expr) -> Flow {
        let [no, yes, join] = [(); 3].map(|()| self.code.block());
        self.condition(expr, yes, no);
        let mut goes_on = false;
        for (block, value) in [(yes, 1), (no, 0)] {
            self.code.enter(block);
            let flow = self.store(place, &Type::Bool, &[Value::Number(value)]);
            goes_on |= self.rejoin(flow, join);
        }
        self.resume(join, goes_on)
    }

    pub fn comparison(&mut self, operator: Compare, left: &Expr, right: &Expr) -> Flow<Test> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        Ok(self.compare(operator, &left.ty, &a, &b))
    }

    pub fn compare(&mut self, operator: Compare, ty: &Type, a: &[Value], b: &[Value]) -> Test {
        use Condition::*;
        let (signed, unsigned, float) = match operator {
            Compare::Equal => return self.equal(ty, a, b),
            Compare::NotEqual => return negated(self.equal(ty, a, b)),
            Compare::Less => (Lt, LtU, FLt),
            Compare::LessOrEqual => (Le, LeU, FLe),
            Compare::Greater => (Gt, GtU, FGt),
            Compare::GreaterOrEqual => (Ge, GeU, FGe),
        };
        match ty {
            Type::Float => (float, a[0], b[0]),
            Type::Int(Int::U32) => (unsigned, a[0], b[0]),
            _ if a.len() == 1 => (signed, a[0], b[0]),
            _ => {
                let operands = if matches!(signed, Lt | Ge) { [a, b] } else { [b, a] };
                let less = is_true(self.code.wide(Wide::Less, &operands.concat())[0]);
                if matches!(signed, Lt | Gt) { less } else { negated(less) }
            }
        }
    }

    fn equal(&mut self, ty: &Type, a: &[Value], b: &[Value]) -> Test {
        match ty {
            Type::Float => (Condition::FEq, a[0], b[0]),
            Type::Struct(_) => {
                is_true(self.call_routine(Routine::Equal(ty.clone()), &[a[0], b[0]], 1)[0])
            }
            _ if ty.item().is_some() => {
                let (a, b) = (self.view(ty, a), self.view(ty, b));
                is_true(self.equal_items(item_of(ty), a, b))
            }
            _ if a.len() == 1 => (Condition::Eq, a[0], b[0]),
            _ => {
                let differences = self.binary(typed::Binary::Xor, ty, a, b);
                let any = self.code.binary(Binary::Or, differences[0], differences[1]);
                (Condition::Eq, any, Value::ZERO)
            }
        }
    }

    fn equal_items(&mut self, item: &Type, a: [Value; 2], b: [Value; 2]) -> Value {
        if !is_plain(item) {
            let routine = Routine::Equal(Type::View(item.clone().into()));
            return self.call_routine(routine, &[a, b].concat(), 1)[0];
        }
        self.replace_when((Condition::Eq, a[1], b[1]), &[Value::ZERO], |body| {
            let bytes = body.bytes_in(b[1], item);
            body.code.service(Service::Equal, &[a[0], b[0], bytes])
        })[0]
    }

    fn guard_equal(&mut self, ty: &Type, references: [Value; 2], differ: BlockId) {
        let [a, b] = references.map(|reference| self.read(reference, ty));
        let test = self.equal(ty, &a, &b);
        self.guard(test, differ);
    }
}

/// The function that compares two structs field by field, or two views item by item.
pub(super) fn equal_routine(unit: &mut Unit, ty: &Type, span: Span) -> ir::Function {
    let count = cell_count(ty);
    let mut body = Body::new(unit, format!("compare {ty}"), span, 2 * count, 1);
    let (a, b) = (body.params(0, count), body.params(count, count));
    let differ = body.code.block();
    if let Type::Struct(definition) = ty {
        for field in &definition.fields {
            let fields = [a[0], b[0]].map(|whole| body.code.field(whole, field.offset));
            body.guard_equal(&field.ty, fields, differ);
        }
    } else {
        let item = item_of(ty);
        body.guard((Condition::Eq, a[1], b[1]), differ);
        body.for_each_index(a[1], |body, index| {
            let items = [a[0], b[0]].map(|first| body.code.element(first, index, item.size()));
            body.guard_equal(item, items, differ);
        });
    }
    body.code.end(Exit::Return([Value::Number(1)][..].into()));
    body.code.enter(differ);
    body.code.end(Exit::Return([Value::ZERO][..].into()));
    body.finish()
}
