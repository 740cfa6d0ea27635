//! Loops. Each has its test at the top; the optimiser turns them round.

use super::body::{Body, Flow, Test};
use super::types::encode::number;
use super::types::item_of;
use crate::ir::{self, Args, BlockId, Condition, Exit, FaultKind, Value};
use crate::typed::{Binary, Compare, Count, Expr, LocalId, Type};

/// The blocks of a loop.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    /// Where each round starts.
    pub top: BlockId,
    /// Where a round ends, and `continue` goes.
    pub next: BlockId,
    /// What follows the loop, and where `break` goes.
    pub exit: BlockId,
}

/// Which way a range runs.
#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
    /// Up if this cell, the top one of the step, is not negative.
    Sign(Value),
}

impl Body<'_, '_> {
    /// Enters the top of a new loop.
    pub fn open_loop(&mut self) -> Loop {
        let [top, next, exit] = [(); 3].map(|()| self.code.block());
        self.code.jump(top);
        self.code.enter(top);
        Loop { top, next, exit }
    }

    /// Lowers the script's part of a loop, and enters the block after it.
    pub fn round(&mut self, around: Loop, body: &Expr) {
        self.loops.push(around);
        let flow = self.run(body);
        self.loops.pop();
        self.rejoin(flow, around.next);
        self.code.enter(around.next);
    }

    pub fn close_loop(&mut self, around: Loop) {
        self.code.jump(around.top);
        self.code.enter(around.exit);
    }

    pub fn leave_round(&mut self, target: fn(&Loop) -> BlockId) -> Flow<Args> {
        let around = self.loops.last().expect("the checker allows this only in a loop");
        self.leave(Exit::Jump(target(around).into()))
    }

    pub fn repeat(&mut self, condition: Option<&Expr>, body: &Expr) -> Flow {
        let around = self.open_loop();
        if let Some(condition) = condition {
            let holds = self.code.block();
            self.condition(condition, holds, around.exit);
            self.code.enter(holds);
        }
        self.round(around, body);
        self.close_loop(around);
        Ok(())
    }

    /// Runs generated code for each index below `length`.
    pub fn for_each_index(&mut self, length: Value, visit: impl FnOnce(&mut Self, Value)) {
        self.index_loop(length, |body, index, _| visit(body, index));
    }

    fn index_loop(&mut self, length: Value, visit: impl FnOnce(&mut Self, Value, Loop)) {
        let counter = self.hold(&[Value::ZERO]);
        let around = self.open_loop();
        let index = self.get(&counter)[0];
        self.guard((Condition::Lt, index, length), around.exit);
        visit(self, index, around);
        let next = self.code.binary(ir::Binary::Add, index, Value::Number(1));
        self.set(&counter, &[next]);
        self.close_loop(around);
    }

    pub fn each(&mut self, local: LocalId, sequence: &Expr, round: &Expr) -> Flow {
        let cells = self.value(sequence)?;
        let [items, length] = self.view(&sequence.ty, &cells);
        let (ty, location) = (item_of(&sequence.ty), self.declare(local));
        self.index_loop(length, |body, index, around| {
            let item = body.code.element(items, index, ty.size());
            let cells = body.read(item, ty);
            if body.store(&location, ty, &cells).is_ok() {
                body.round(around, round);
            }
        });
        Ok(())
    }

    pub fn count(&mut self, count: &Count) -> Flow {
        let (start, end) = (self.value(&count.start)?, self.value(&count.end)?);
        let step = self.value(&count.step)?;
        let ty = &self.locals[count.variable.0].ty;
        let Type::Int(int) = ty else { unreachable!("the checker counts only in integers") };
        let limits = int.range();
        let direction = match count.step.integer() {
            Some(1..) => Direction::Up,
            Some(..=-1) => Direction::Down,
            _ => {
                let zero = number(0, &count.step.ty);
                let moves = self.compare(Compare::NotEqual, &count.step.ty, &step, &zero);
                self.at(count.step.span, |body| body.require(moves, FaultKind::ValueOutOfRange));
                Direction::Sign(step[step.len() - 1])
            }
        };

        let counter = self.hold(&start);
        let around = self.open_loop();
        let current = self.get(&counter);
        self.guard_by(direction, around.exit, |body, up| {
            let operator = match (up, count.inclusive) {
                (true, false) => Compare::Less,
                (true, true) => Compare::LessOrEqual,
                (false, false) => Compare::Greater,
                (false, true) => Compare::GreaterOrEqual,
            };
            body.compare(operator, ty, &current, &end)
        });
        let variable = self.declare(count.variable);
        self.set(&variable, &current);
        self.round(around, &count.body);

        let stays_in_type = count.step.integer().is_some_and(|step| {
            let limit = if step > 0 { *limits.end() } else { *limits.start() };
            let slack = if count.inclusive { 0 } else { step.signum() };
            let last = i128::from(count.end.integer().unwrap_or(limit)) - i128::from(slack);
            i64::try_from(last + i128::from(step)).is_ok_and(|next| limits.contains(&next))
        });
        if !stays_in_type {
            self.guard_by(direction, around.exit, |body, up| {
                let (limit, operator) = match up {
                    true => (limits.end(), Compare::LessOrEqual),
                    false => (limits.start(), Compare::GreaterOrEqual),
                };
                let last = body.binary(Binary::Subtract, ty, &number(*limit, ty), &step);
                body.compare(operator, ty, &current, &last)
            });
        }
        let next = self.binary(Binary::Add, ty, &current, &step);
        self.set(&counter, &next);
        self.close_loop(around);
        Ok(())
    }

    /// Like [`Self::guard`], with one test for going up and another for going down.
    fn guard_by(
        &mut self,
        direction: Direction,
        otherwise: BlockId,
        test: impl Fn(&mut Self, bool) -> Test,
    ) {
        let Direction::Sign(sign) = direction else {
            let test = test(self, matches!(direction, Direction::Up));
            return self.guard(test, otherwise);
        };
        let [up, down, holds] = [(); 3].map(|()| self.code.block());
        self.branch((Condition::Ge, sign, Value::ZERO), up, down);
        for block in [up, down] {
            self.code.enter(block);
            let test = test(self, block == up);
            self.branch(test, holds, otherwise);
        }
        self.code.enter(holds);
    }
}
