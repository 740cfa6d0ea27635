//! Comparing two values of one type.

use super::{Compound, Number};
use crate::ir::{self, Binary, BlockId, Condition, Exit, Service, Value, Wide};
use crate::lower::body::{Body, Test};
use crate::lower::{ProgramContext, Routine};
use crate::source::Span;
use crate::typed::{self, Compare, Int, Layout, Type};

/// Whether values are equal exactly when their bytes are. A struct may hold padding, a list unused
/// room and a view a reference, and floats have NaNs and two zeros.
fn compares_by_bytes(ty: &Type) -> bool {
    match ty.layout() {
        Layout::Empty | Layout::Integer(_) | Layout::Function => true,
        Layout::Array(item, _) => compares_by_bytes(item),
        Layout::Float | Layout::View(_) | Layout::Fault => false,
        Layout::List(..) | Layout::Struct(_) => false,
    }
}

/// The test that a `bool` is true.
pub fn is_true(cell: Value) -> Test {
    (Condition::Ne, cell, Value::ZERO)
}

fn negated((condition, a, b): Test) -> Test {
    (condition.negated(), a, b)
}

impl Body<'_, '_> {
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
        match Number::of(ty) {
            Number::Float => (float, a[0], b[0]),
            Number::Integer(Int::U32) => (unsigned, a[0], b[0]),
            Number::Integer(Int::I8 | Int::U8 | Int::I16 | Int::U16 | Int::I32) => {
                (signed, a[0], b[0])
            }
            Number::Integer(Int::I64) => {
                let operands = if matches!(signed, Lt | Ge) { [a, b] } else { [b, a] };
                let less = is_true(self.code.wide(Wide::Less, &operands.concat())[0]);
                if matches!(signed, Lt | Gt) { less } else { negated(less) }
            }
        }
    }

    fn equal(&mut self, ty: &Type, a: &[Value], b: &[Value]) -> Test {
        match ty.layout() {
            Layout::Integer(Int::I64) => {
                let differences = self.binary(typed::Binary::Xor, ty, a, b);
                let any = self.code.binary(Binary::Or, differences[0], differences[1]);
                (Condition::Eq, any, Value::ZERO)
            }
            Layout::Integer(_) | Layout::Function => (Condition::Eq, a[0], b[0]),
            Layout::Float => (Condition::FEq, a[0], b[0]),
            Layout::Array(item, _) | Layout::List(item, _) | Layout::View(item) => {
                let (a, b) = (self.view(ty, a), self.view(ty, b));
                is_true(self.equal_items(item, a, b))
            }
            Layout::Struct(_) => {
                is_true(self.call_routine(Routine::Equal(ty.clone()), &[a[0], b[0]], 1)[0])
            }
            Layout::Empty | Layout::Fault => unreachable!("the checker does not compare {ty}"),
        }
    }

    fn equal_items(&mut self, item: &Type, a: [Value; 2], b: [Value; 2]) -> Value {
        if !compares_by_bytes(item) {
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
pub fn equal_routine(context: &mut ProgramContext, ty: &Type, span: Span) -> ir::Function {
    let count = ty.cells();
    let mut body = Body::new(context, format!("compare {ty}"), span, 2 * count, 1);
    let (a, b) = (body.params(0, count), body.params(count, count));
    let differ = body.code.block();
    match Compound::of(ty) {
        Compound::Struct(definition) => {
            for field in &definition.fields {
                let fields = [a[0], b[0]].map(|whole| body.code.field(whole, field.offset));
                body.guard_equal(&field.ty, fields, differ);
            }
        }
        Compound::View(item) => {
            body.guard((Condition::Eq, a[1], b[1]), differ);
            body.for_each_index(a[1], |body, index| {
                let items = [a[0], b[0]].map(|first| body.code.element(first, index, item.size()));
                body.guard_equal(item, items, differ);
            });
        }
    }
    body.code.end(Exit::Return([Value::Number(1)][..].into()));
    body.code.enter(differ);
    body.code.end(Exit::Return([Value::ZERO][..].into()));
    body.finish()
}
