//! Conditions, which are lowered as branches.

use super::body::{Body, Flow, Location, Test};
use super::types::compare::is_true;
use crate::ir::{BlockId, Value};
use crate::typed::{self, Compare, Expr, ExprKind, Type, Unary};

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

    /// Puts the value of a condition in a location.
    pub fn truth(&mut self, location: &Location, expr: &Expr) -> Flow {
        let [no, yes, join] = [(); 3].map(|()| self.code.block());
        self.condition(expr, yes, no);
        let mut goes_on = false;
        for (block, value) in [(yes, 1), (no, 0)] {
            self.code.enter(block);
            let flow = self.store(location, &Type::Bool, &[Value::Number(value)]);
            goes_on |= self.rejoin(flow, join);
        }
        self.resume(join, goes_on)
    }

    pub fn comparison(&mut self, operator: Compare, left: &Expr, right: &Expr) -> Flow<Test> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        Ok(self.compare(operator, &left.ty, &a, &b))
    }
}
