//! Expressions, loops and calls.

use std::mem::replace;

use puce_compiler::typed::{
    Binary, Callee, Compare, Conversion, Count, Expr, ExprKind, FunctionId, LocalId, Pattern, Type,
    Update,
};
use puce_vm::FaultKind;

use super::arithmetic::{binary, convert, ordered, unary};
use super::memory::{Value, View, item_of, slots};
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
        let address = self.world.memory.allocate(ty, 0);
        self.world.memory.store(address, ty, value);
        self.frame[local.0] = address;
    }

    /// A value that is not a reference to anything else.
    fn owned(&mut self, expr: &Expr) -> Flow {
        let value = self.evaluate(expr)?;
        Ok(self.world.memory.copy(&expr.ty, value))
    }

    /// Evaluates operands in order. One that a later one changes keeps the value that it had, unless
    /// it is mutable or a view from a variable.
    pub fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        is_mutable: impl Fn(usize) -> bool,
    ) -> Flow<Vec<Value>> {
        let (mut values, mut snapshots) = (Vec::new(), Vec::new());
        for (nth, expr) in exprs.into_iter().enumerate() {
            let value = self.evaluate(expr)?;
            let is_kept =
                matches!(value, Value::Reference(_) | Value::View(View { is_named: false, .. }));
            if is_kept && !is_mutable(nth) {
                snapshots.push((nth, &expr.ty, self.world.memory.snapshot(&expr.ty, value)));
            }
            values.push(value);
        }
        for (nth, ty, snapshot) in snapshots {
            if !self.world.memory.is_unchanged(ty, values[nth], snapshot) {
                values[nth] = snapshot;
            }
        }
        Ok(values)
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
                let address = self.find(expr)?.address;
                match (self.world.memory.load(address, ty), &expr.kind) {
                    (Value::View(view), Local(_)) => Value::View(View { is_named: true, ..view }),
                    (value, _) => value,
                }
            }
            // The meaning must not depend on where the compiler thinks that it needs a copy.
            Snapshot(original) => self.evaluate(original)?,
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
                let values = self.operands(args, |nth| nth == 0)?;
                self.builtin(*builtin, args, &values)?
            }
            Block(exprs) => match exprs.split_last() {
                Some((last, before)) => {
                    before.iter().try_for_each(|statement| self.evaluate(statement).map(drop))?;
                    self.owned(last)?
                }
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
                    if self.matches(&arm.patterns, value) {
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
                let (found, value) = (self.find(place)?, self.evaluate(value)?);
                match self.find_again(&found) {
                    Err(_) if expr.moves_last_item() => {}
                    address => self.world.memory.store(address?, &place.ty, value),
                }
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
                let values = self.operands(args, |_| false)?;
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
                let import = &self.program[*import];
                let values = self.operands(args, |nth| import.signature.parameters[nth].mutable)?;
                return self.firmware(&import.name, &values);
            }
        };
        let parameters = &self.program[function].signature.parameters;
        let values = self.operands(args, |nth| parameters[nth].mutable)?;
        self.call(function, values)
    }

    fn slice(&mut self, whole: &Expr, bounds: [Option<&Expr>; 2]) -> Flow {
        let sequence = self.evaluate(whole)?;
        let start = bounds[0].map(|start| self.evaluate(start)).transpose()?;
        let end = bounds[1].map(|end| self.evaluate(end)).transpose()?;
        let view = self.world.memory.view(&whole.ty, sequence);
        let end = end.map_or(Ok(view.length), |end| index_below(end, view.length + 1))?;
        let skipped = start.map_or(Ok(0), |start| index_below(start, end + 1))?;
        let start = view.start + skipped * slots(item_of(&whole.ty));
        Ok(Value::View(View { start, length: end - skipped, ..view }))
    }

    fn build<'e>(
        &mut self,
        ty: &Type,
        parts: impl ExactSizeIterator<Item = (usize, &'e Expr)>,
    ) -> Flow {
        let whole = Value::Reference(self.world.memory.allocate(ty, parts.len()));
        let members = self.world.memory.members(ty, whole);
        for (nth, part) in parts {
            let (value, (address, member)) = (self.evaluate(part)?, members[nth]);
            self.world.memory.store(address, member, value);
        }
        Ok(whole)
    }

    fn repeat(&mut self, ty: &Type, item: &Expr, count: usize) -> Flow {
        let (value, memory) = (self.evaluate(item)?, &mut self.world.memory);
        let whole = Value::Reference(memory.allocate(ty, count));
        for (address, member) in memory.members(ty, whole) {
            memory.store(address, member, value);
        }
        Ok(whole)
    }

    fn compare(&mut self, operator: Compare, left: &Expr, right: &Expr) -> Flow<bool> {
        let sides = self.operands([left, right], |_| false)?;
        Ok(match operator {
            Compare::Equal => self.world.memory.are_equal(&left.ty, sides[0], sides[1]),
            Compare::NotEqual => !self.world.memory.are_equal(&left.ty, sides[0], sides[1]),
            order => ordered(order, sides[0], sides[1]),
        })
    }

    fn matches(&self, patterns: &[Pattern], value: Value) -> bool {
        patterns.iter().any(|pattern| match pattern {
            Pattern::Any => true,
            Pattern::Range(first, last) => (*first..=*last).contains(&value.int()),
            Pattern::Text(text) => self.world.memory.bytes(&Type::Text, value) == **text,
        })
    }

    fn update(&mut self, Update { place, operator, operand, ty }: &Update) -> Flow<()> {
        let (found, operand) = (self.find(place)?, self.evaluate(operand)?);
        let address = self.find_again(&found)?;
        let old = convert(Conversion::Checked, ty, self.world.memory.load(address, &place.ty))?;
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
        for address in self.world.memory.view(&sequence.ty, value).addresses(item) {
            self.bind(local, item, self.world.memory.load(address, item));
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
