//! Expressions, places, loops and calls.

use std::mem::replace;

use puce_compiler::typed::{
    Binary, Callee, Compare, Conversion, Count, Expr, ExprKind, FunctionId, LocalId, Pattern, Type,
    Update,
};
use puce_vm::FaultKind;

use super::arithmetic::{binary, convert, ordered, unary};
use super::memory::{Value, View, item_of, members, slots};
use super::{Exit, Flow, Inconclusive, MAX_CALL_DEPTH, MAX_STEPS, Walker};

/// An index that must be below `limit`.
pub(super) fn index_below(index: Value, limit: usize) -> Flow<usize> {
    let index = usize::try_from(index.int()).ok().filter(|&index| index < limit);
    Ok(index.ok_or(FaultKind::IndexOutOfRange)?)
}

impl Walker<'_> {
    pub fn call(&mut self, function: FunctionId, args: Vec<Value>) -> Flow {
        if self.depth == MAX_CALL_DEPTH {
            return Err(Exit::GiveUp(Inconclusive::TooLong));
        }
        let function = &self.program[function];
        let caller = replace(&mut self.frame, vec![usize::MAX; function.locals.len()]);
        for (nth, argument) in args.into_iter().enumerate() {
            match argument {
                Value::Reference(address) => self.frame[nth] = address,
                _ => self.bind(LocalId(nth), &function.locals[nth].ty, argument),
            }
        }
        self.depth += 1;
        let outcome = self.owned(&function.body);
        (self.frame, self.depth) = (caller, self.depth - 1);
        match outcome {
            Err(Exit::Return(value)) => Ok(value),
            other => other,
        }
    }

    fn bind(&mut self, local: LocalId, ty: &Type, value: Value) {
        let address = self.world.memory.allocate(ty);
        self.world.memory.store(address, ty, value);
        self.frame[local.0] = address;
    }

    /// A value that is not a reference to anything else.
    fn owned(&mut self, expr: &Expr) -> Flow {
        let value = self.evaluate(expr)?;
        Ok(self.world.memory.copy(&expr.ty, value))
    }

    fn all(&mut self, exprs: &[Expr]) -> Flow<Vec<Value>> {
        exprs.iter().map(|expr| self.evaluate(expr)).collect()
    }

    fn address(&mut self, place: &Expr) -> Flow<usize> {
        Ok(match &place.kind {
            ExprKind::Local(local) => self.frame[local.0],
            ExprKind::Global(global) => self.world.globals[global.0],
            ExprKind::Constant(constant) => self.world.constants[constant.0],
            ExprKind::Literal(value) => self.world.memory.constant(&place.ty, value),
            ExprKind::Field(whole, nth) => {
                self.evaluate(whole)?.address() + members(&whole.ty)[*nth].0
            }
            ExprKind::Index(whole, index) => {
                let (sequence, index) = (self.evaluate(whole)?, self.evaluate(index)?);
                let view = self.world.memory.view(&whole.ty, sequence)?;
                view.start + index_below(index, view.length)? * slots(&place.ty)
            }
            other => unreachable!("{other:?} is not a place"),
        })
    }

    pub fn evaluate(&mut self, expr: &Expr) -> Flow {
        use ExprKind::*;
        self.world.steps += 1;
        if self.world.steps > MAX_STEPS {
            return Err(Exit::GiveUp(Inconclusive::TooLong));
        }
        let ty = &expr.ty;
        Ok(match &expr.kind {
            Literal(_) | Constant(_) | Local(_) | Global(_) | Field(..) | Index(..) => {
                let address = self.address(expr)?;
                self.world.memory.load(address, ty)?
            }
            Slice(whole, start, end) => self.slice(whole, [start, end].map(Option::as_deref))?,
            Items(items) => self.build(ty, items.iter().enumerate())?,
            Struct(fields) => self.build(ty, fields.iter().map(|(nth, field)| (*nth, field)))?,
            Repeat(item, count) => self.repeat(ty, item, *count as usize)?,
            Format(pieces) => {
                let buffer = Value::Reference(self.world.memory.zeroed(ty));
                self.append(ty, buffer, pieces)?;
                buffer
            }
            Convert(conversion, a) => convert(*conversion, ty, self.evaluate(a)?)?,
            Unary(operator, a) => unary(*operator, ty, self.evaluate(a)?)?,
            Binary(operator, a, b) => binary(*operator, ty, self.evaluate(a)?, self.evaluate(b)?)?,
            Compare(operator, a, b) => self.compare(*operator, a, b)?.into(),
            And(a, b) => (self.evaluate(a)?.holds() && self.evaluate(b)?.holds()).into(),
            Or(a, b) => (self.evaluate(a)?.holds() || self.evaluate(b)?.holds()).into(),
            Call(callee, args) => self.dispatch(callee, args)?,
            Builtin(builtin, args) => {
                let values = self.all(args)?;
                self.builtin(*builtin, args, &values)?
            }
            Block(exprs) => match exprs.split_last() {
                Some((last, before)) => self.all(before).and_then(|_| self.owned(last))?,
                None => Value::Unit,
            },
            If(chain, otherwise) => {
                for (condition, branch) in chain {
                    if self.evaluate(condition)?.holds() {
                        return self.owned(branch);
                    }
                }
                otherwise.as_ref().map_or(Ok(Value::Unit), |branch| self.owned(branch))?
            }
            Match(subject, arms) => {
                let value = self.evaluate(subject)?;
                for arm in arms {
                    if self.matches(&arm.patterns, value)? {
                        return self.owned(&arm.body);
                    }
                }
                unreachable!("no arm matches {value:?}")
            }
            Try(body, error, handler) => match self.owned(body) {
                Err(Exit::Fault(fault)) => {
                    self.bind(*error, &Type::Fault, Value::Fault(self.world.caught.len()));
                    self.world.caught.push(fault);
                    self.owned(handler)?
                }
                outcome => outcome?,
            },
            _ => self.perform(expr).map(|()| Value::Unit)?,
        })
    }

    /// Carries out an expression that has no value.
    fn perform(&mut self, expr: &Expr) -> Flow<()> {
        use ExprKind::*;
        match &expr.kind {
            Print(pieces) => self.print(pieces)?,
            Append(place, pieces) => {
                let buffer = self.evaluate(place)?;
                self.append(&place.ty, buffer, pieces)?;
            }
            Let(local, first) => {
                let value = self.evaluate(first)?;
                self.bind(*local, &first.ty, value);
            }
            Assign(place, value) => {
                let (address, value) = (self.address(place)?, self.evaluate(value)?);
                self.world.memory.store(address, &place.ty, value);
            }
            Update(update) => self.update(update)?,
            Loop(condition, body) => {
                while condition.as_ref().map_or(Ok(true.into()), |it| self.evaluate(it))?.holds()
                    && self.round(body)?
                {}
            }
            Count(count) => self.count(count)?,
            Each(local, sequence, body) => self.each(*local, sequence, body)?,
            Every(period, body) => self.every(period, body)?,
            Break => return Err(Exit::Break),
            Continue => return Err(Exit::Continue),
            Return(None) => return Err(Exit::Return(Value::Unit)),
            Return(Some(value)) => return Err(Exit::Return(self.owned(value)?)),
            Spawn(task, args, stacks) => {
                let values = self.all(args)?;
                let (world, spawn) = (&mut self.world, std::ptr::from_ref(expr).addr());
                if world.living.iter().filter(|&&it| it == spawn).count() == *stacks as usize {
                    return Err(FaultKind::TaskRunning.into());
                }
                let copies =
                    args.iter().zip(values).map(|(arg, it)| world.memory.copy(&arg.ty, it));
                world.spawned.push((spawn, *task, copies.collect()));
                world.living.push(spawn);
            }
            other => unreachable!("{other:?} has a value"),
        }
        Ok(())
    }

    fn dispatch(&mut self, callee: &Callee, args: &[Expr]) -> Flow {
        let function = match callee {
            Callee::Function(function) => *function,
            Callee::Value(value) => match self.evaluate(value)? {
                Value::Function(function) => function,
                other => unreachable!("{other:?} is not a function"),
            },
            Callee::Import(import) => {
                let values = self.all(args)?;
                return self.firmware(&self.program[*import].name, &values);
            }
        };
        let values = self.all(args)?;
        self.call(function, values)
    }

    fn slice(&mut self, whole: &Expr, bounds: [Option<&Expr>; 2]) -> Flow {
        let sequence = self.evaluate(whole)?;
        let start = bounds[0].map(|start| self.evaluate(start)).transpose()?;
        let end = bounds[1].map(|end| self.evaluate(end)).transpose()?;
        let view = self.world.memory.view(&whole.ty, sequence)?;
        let end = end.map_or(Ok(view.length), |end| index_below(end, view.length + 1))?;
        let skipped = start.map_or(Ok(0), |start| index_below(start, end + 1))?;
        let start = view.start + skipped * slots(item_of(&whole.ty));
        Ok(Value::View(View { start, length: end - skipped }))
    }

    fn build<'e>(
        &mut self,
        ty: &Type,
        parts: impl ExactSizeIterator<Item = (usize, &'e Expr)>,
    ) -> Flow {
        let (address, members) = (self.world.memory.allocate(ty), members(ty));
        self.world.memory.set_length(address, ty, parts.len());
        for (nth, part) in parts {
            let (value, (offset, member)) = (self.evaluate(part)?, members[nth]);
            self.world.memory.store(address + offset, member, value);
        }
        Ok(Value::Reference(address))
    }

    fn repeat(&mut self, ty: &Type, item: &Expr, count: usize) -> Flow {
        let (value, memory) = (self.evaluate(item)?, &mut self.world.memory);
        let address = memory.allocate(ty);
        memory.set_length(address, ty, count);
        for (offset, member) in members(ty).into_iter().take(count) {
            memory.store(address + offset, member, value);
        }
        Ok(Value::Reference(address))
    }

    fn compare(&mut self, operator: Compare, left: &Expr, right: &Expr) -> Flow<bool> {
        let (a, b) = (self.evaluate(left)?, self.evaluate(right)?);
        Ok(match operator {
            Compare::Equal => self.world.memory.are_equal(&left.ty, a, b)?,
            Compare::NotEqual => !self.world.memory.are_equal(&left.ty, a, b)?,
            order => ordered(order, a, b),
        })
    }

    fn matches(&self, patterns: &[Pattern], value: Value) -> Flow<bool> {
        patterns.iter().try_fold(false, |found, pattern| {
            Ok(match pattern {
                Pattern::Any => true,
                Pattern::Range(first, last) => (*first..=*last).contains(&value.int()),
                Pattern::Text(text) => self.world.memory.bytes(&Type::Text, value)? == **text,
            } || found)
        })
    }

    fn update(&mut self, Update { place, operator, operand, ty }: &Update) -> Flow<()> {
        let (address, operand) = (self.address(place)?, self.evaluate(operand)?);
        let old = convert(Conversion::Checked, ty, self.world.memory.load(address, &place.ty)?)?;
        let new = convert(Conversion::Checked, &place.ty, binary(*operator, ty, old, operand)?)?;
        self.world.memory.store(address, &place.ty, new);
        Ok(())
    }

    /// Runs a loop's body, and says whether the loop goes on.
    fn round(&mut self, body: &Expr) -> Flow<bool> {
        match self.evaluate(body) {
            Ok(_) | Err(Exit::Continue) => Ok(true),
            Err(Exit::Break) => Ok(false),
            Err(exit) => Err(exit),
        }
    }

    fn count(&mut self, count: &Count) -> Flow<()> {
        let mut exact = |expr| self.evaluate(expr).map(|value| i128::from(value.int()));
        let (mut at, end, step) = (exact(&count.start)?, exact(&count.end)?, exact(&count.step)?);
        if step == 0 {
            return Err(FaultKind::ValueOutOfRange.into());
        }
        while (end - at) * step.signum() > 0 || (count.inclusive && at == end) {
            self.bind(count.variable, &count.start.ty, Value::Int(at as i64));
            if !self.round(&count.body)? {
                break;
            }
            at += step;
        }
        Ok(())
    }

    fn each(&mut self, local: LocalId, sequence: &Expr, body: &Expr) -> Flow<()> {
        let (value, item) = (self.evaluate(sequence)?, item_of(&sequence.ty));
        for address in self.world.memory.view(&sequence.ty, value)?.addresses(item) {
            self.bind(local, item, self.world.memory.load(address, item)?);
            if !self.round(body)? {
                break;
            }
        }
        Ok(())
    }

    fn every(&mut self, period: &Expr, body: &Expr) -> Flow<()> {
        let period = self.evaluate(period)?.int();
        if period <= 0 {
            return Err(FaultKind::ValueOutOfRange.into());
        }
        let mut beat = self.world.now;
        while self.round(body)? {
            beat =
                binary(Binary::Add, &Type::Duration, Value::Int(beat), Value::Int(period))?.int();
            let late = (self.world.now - beat).max(0).unsigned_abs();
            beat += late.next_multiple_of(period.unsigned_abs()) as i64;
            self.wait_until(beat);
        }
        Ok(())
    }
}
