//! Expressions, lowered for their cells, for their location, or into a location.

use super::Routine;
use super::body::{Body, Flow, Location};
use super::types::encode::is_zero;
use super::types::item_of;
use super::types::memory::narrow_parts;
use crate::ir::{Args, Binary, Condition, Exit, FaultKind, Op, Service, Value};
use crate::source::Span;
use crate::typed::{self, Builtin, Callee, Expr, ExprKind, Layout, Type};

/// An index that has been checked against the length of a list or a `string<N>`.
struct ListIndex {
    list: Value,
    index: Value,
    span: Span,
}

impl Body<'_, '_> {
    /// Evaluates an expression and drops its value.
    pub fn run(&mut self, expr: &Expr) -> Flow {
        self.fill(&Location::Nowhere, expr)
    }

    /// Evaluates an expression of one cell.
    pub fn cell(&mut self, expr: &Expr) -> Flow<Value> {
        Ok(self.value(expr)?[0])
    }

    /// Evaluates expressions in order, into one run of cells.
    pub fn values(&mut self, exprs: &[Expr]) -> Flow<Args> {
        let mut cells = Args::new();
        for expr in exprs {
            cells.extend(self.value(expr)?);
        }
        Ok(cells)
    }

    /// Evaluates an expression. An aggregate that is a place is not copied.
    pub fn value(&mut self, expr: &Expr) -> Flow<Args> {
        let cells = self.at(expr.span, |body| body.value_here(expr))?;
        if expr.ty == Type::Never { self.leave(Exit::Unreachable) } else { Ok(cells) }
    }

    fn value_here(&mut self, expr: &Expr) -> Flow<Args> {
        use ExprKind::*;
        let ty = &expr.ty;
        Ok(match &expr.kind {
            Literal(value) if !(ty.is_aggregate() && is_zero(value)) => {
                self.context.literal(value, ty)
            }
            Constant(id) => [self.context.named_constant(*id)][..].into(),
            Local(_) | Global(_) | Field(..) | Index(..) | Recheck(_) => {
                let location = self.location(expr)?;
                self.load(&location, ty)
            }
            Slice(whole, start, end) => self.slice(whole, start.as_deref(), end.as_deref())?,
            Snapshot(original) => {
                let cells = self.value(original)?;
                match &original.kind {
                    Slice(whole, start, end) => {
                        self.snapshot_items(&whole.ty, [start, end].map(Option::as_deref), &cells)
                    }
                    _ => self.snapshot(ty, cells),
                }
            }
            Convert(conversion, operand) => {
                let cells = self.value(operand)?;
                self.convert(*conversion, &cells, &operand.ty, ty)
            }
            Unary(operator, operand) => {
                let cells = self.value(operand)?;
                self.unary(*operator, ty, &cells)
            }
            Binary(operator, left, right) => self.operation(*operator, ty, left, right)?,
            Compare(operator, left, right) => {
                let (condition, a, b) = self.comparison(*operator, left, right)?;
                [self.code.test(condition, a, b)][..].into()
            }
            Call(callee, args) if !ty.is_aggregate() => self.call(callee, args, ty, None)?,
            Builtin(builtin, args) => self.builtin(*builtin, args, ty)?,
            Break => self.leave_round(|around| around.exit)?,
            Continue => self.leave_round(|around| around.next)?,
            Return(value) => self.leave_function(value.as_deref())?,
            Literal(_) | Items(_) | Repeat(..) | Struct(_) | Format(_) | Call(..) | And(..)
            | Or(..) | Block(_) | If(..) | Match(..) | Try(..) | Print(_) | Append(..)
            | Let(..) | Assign(..) | Update(_) | Loop(..) | Count(_) | Each(..) | Every(..)
            | Spawn(..) => {
                let location = self.temporary(ty);
                self.fill(&location, expr)?;
                self.load(&location, ty)
            }
        })
    }

    /// Evaluates an expression into a location, which it must not read: an aggregate is built
    /// there part by part.
    pub fn fill(&mut self, location: &Location, expr: &Expr) -> Flow {
        let location = if expr.ty == Type::Unit { &Location::Nowhere } else { location };
        self.at(expr.span, |body| body.fill_here(location, expr))?;
        if expr.ty == Type::Never { self.leave(Exit::Unreachable) } else { Ok(()) }
    }

    fn fill_here(&mut self, location: &Location, expr: &Expr) -> Flow {
        use ExprKind::*;
        match (&expr.kind, location) {
            (Block(statements), _) => self.block(location, statements, &expr.ty),
            (If(chain, otherwise), _) => self.choose(location, chain, otherwise.as_deref()),
            (Match(subject, arms), _) => self.match_arms(location, subject, arms),
            (Try(body, error, handler), _) => self.try_catch(location, body, *error, handler),
            (And(..) | Or(..), _) => self.truth(location, expr),
            (Print(pieces), _) => self.print(pieces),
            (Append(text, pieces), _) => self.append(text, pieces),
            (Let(local, value), _) => self.bind(*local, value),
            (Assign(target, value), _) => self.assign(target, value),
            (Update(update), _) => self.update(update),
            (Loop(condition, body), _) => self.repeat(condition.as_deref(), body),
            (Count(count), _) => self.count(count),
            (Each(local, view, body), _) => self.each(*local, view, body),
            (Every(period, body), _) => self.every(period, body),
            (Spawn(task, args, copies), _) => self.spawn(*task, args, *copies),
            (_, &Location::Memory(to)) if expr.ty.is_aggregate() => {
                self.open_builds += 1;
                let flow = self.build(to, expr);
                self.open_builds -= 1;
                flow
            }
            _ => {
                let cells = self.value(expr)?;
                self.store(location, &expr.ty, &cells)
            }
        }
    }

    /// Builds an aggregate.
    fn build(&mut self, to: Value, expr: &Expr) -> Flow {
        let ty = &expr.ty;
        match &expr.kind {
            ExprKind::Literal(value) => self.build_literal(to, value, ty),
            ExprKind::Constant(id) if self.context.source[*id].name.is_empty() => {
                self.build_literal(to, &self.context.source[*id].value, ty);
            }
            ExprKind::Struct(values) => {
                for (position, value) in values {
                    let field = self.field(to, ty, *position);
                    self.fill(&Location::Memory(field), value)?;
                }
            }
            ExprKind::Items(values) => {
                let items = self.start_items(to, ty, values.len() as u32);
                for (index, value) in (0..).zip(values) {
                    let item = self.code.element(items, Value::Number(index), item_of(ty).size());
                    self.fill(&Location::Memory(item), value)?;
                }
            }
            ExprKind::Repeat(value, count) if !value.ty.is_aggregate() || *count == 0 => {
                let cells = self.value(value)?;
                let items = self.start_items(to, ty, *count);
                self.fill_items(&[items, Value::Number(*count)], &value.ty, &cells);
            }
            ExprKind::Repeat(value, count) => {
                let first = self.start_items(to, ty, *count);
                self.fill(&Location::Memory(first), value)?;
                let second = self.code.field(first, value.ty.size());
                self.fill_items(&[second, Value::Number(count - 1)], &value.ty, &[first]);
            }
            ExprKind::Format(pieces) => {
                let capacity = ty.capacity().expect("formatting makes owned text");
                self.zero(to, 0, ty.size());
                let text = self.list_items(to);
                let length = self.format(text, capacity, pieces)?;
                self.set_list_length(to, length);
            }
            ExprKind::Call(callee, args) => drop(self.call(callee, args, ty, Some(to))?),
            _ => {
                let cells = self.value(expr)?;
                self.write(to, ty, &cells);
            }
        }
        Ok(())
    }

    fn build_literal(&mut self, to: Value, value: &typed::Value, ty: &Type) {
        let mut constant = self.context.encode(value, ty);
        if narrow_parts(ty).is_some() {
            constant.bytes.resize(ty.size() as usize, 0);
            let from = self.context.intern(constant);
            return self.write(to, ty, &[from]);
        }
        // A few more bytes of flash cost less than the code to zero them.
        if !constant.bytes.is_empty() && ty.size() - constant.bytes.len() as u32 <= 8 {
            constant.bytes.resize(ty.size() as usize, 0);
        }
        let size = constant.bytes.len() as u32;
        if size > 0 {
            let from = self.context.intern(constant);
            self.copy(to, from, Value::Number(size));
        }
        self.zero(to, size, ty.size());
    }

    /// Finds where a variable, field or item is.
    pub fn location(&mut self, expr: &Expr) -> Flow<Location> {
        self.find(expr, &mut Vec::new())
    }

    /// Finds a place, and adds to `indices` each list on the way to it with the index into that.
    fn find(&mut self, expr: &Expr, indices: &mut Vec<ListIndex>) -> Flow<Location> {
        self.at(expr.span, |body| {
            Ok(Location::Memory(match &expr.kind {
                ExprKind::Local(id) => return Ok(body.locations[id].clone()),
                ExprKind::Global(id) => body.context.global(*id),
                ExprKind::Recheck(location) => return body.find(location, indices),
                ExprKind::Field(whole, position) => {
                    let reference = body.find_whole(whole, indices)?[0];
                    body.field(reference, &whole.ty, *position)
                }
                ExprKind::Index(whole, index) => {
                    let (cells, index) = (body.find_whole(whole, indices)?, body.cell(index)?);
                    let [items, length] = body.view(&whole.ty, &cells);
                    body.code.binary(Binary::Bound, index, length);
                    if matches!(whole.ty.layout(), Layout::List(..)) {
                        indices.push(ListIndex { list: cells[0], index, span: expr.span });
                    }
                    body.code.element(items, index, item_of(&whole.ty).size())
                }
                _ => body.cell(expr)?,
            }))
        })
    }

    /// Evaluates what a field or an item is part of.
    fn find_whole(&mut self, whole: &Expr, indices: &mut Vec<ListIndex>) -> Flow<Args> {
        if !whole.ty.is_aggregate() {
            return self.value(whole);
        }
        let location = self.find(whole, indices)?;
        Ok(self.load(&location, &whole.ty))
    }

    /// Finds the place of an assignment, and then evaluates its other side.
    fn sides(&mut self, target: &Expr, value: &Expr) -> Flow<(Location, Args)> {
        let mut indices = Vec::new();
        let sides = (self.find(target, &mut indices)?, self.value(value)?);
        if matches!(target.kind, ExprKind::Recheck(_)) {
            for ListIndex { list, index, span } in indices {
                let length = self.list_length(list);
                self.at(span, |body| body.code.binary(Binary::Bound, index, length));
            }
        }
        Ok(sides)
    }

    fn bind(&mut self, local: typed::LocalId, value: &Expr) -> Flow {
        let location = self.declare(local);
        if value.ty.is_aggregate() {
            self.buffers.keep();
        }
        self.fill(&location, value)?;
        if value.ty.is_view() {
            self.buffers.keep();
        }
        Ok(())
    }

    fn assign(&mut self, target: &Expr, value: &Expr) -> Flow {
        // Before its initialiser a global is all zero, and nothing may read it.
        let initialises = self.context.source.is_initialised_by(target);
        if initialises && is_all_zero(value) {
            return self.location(target).map(drop);
        }
        // A scalar to repeat is evaluated before anything is stored.
        let repeats = matches!(&value.kind, ExprKind::Repeat(item, _) if !item.ty.is_aggregate())
            && !matches!(target.kind, ExprKind::Recheck(_));
        if value.ty.is_aggregate() && (initialises || repeats || is_self_contained(value)) {
            let location = self.location(target)?;
            return self.fill(&location, value);
        }
        let (location, cells) = self.sides(target, value)?;
        if value.ty.is_view() {
            self.buffers.keep();
        }
        self.store(&location, &target.ty, &cells)
    }

    fn update(&mut self, update: &typed::Update) -> Flow {
        let typed::Update { place: target, operator, operand, ty } = update;
        let (location, operand) = self.sides(target, operand)?;
        let old = self.load(&location, &target.ty);
        let old = self.convert(typed::Conversion::Checked, &old, &target.ty, ty);
        let new = self.binary(*operator, ty, &old, &operand);
        let new = self.convert(typed::Conversion::Checked, &new, ty, &target.ty);
        self.store(&location, &target.ty, &new)
    }

    fn choose(
        &mut self,
        location: &Location,
        chain: &[(Expr, Expr)],
        otherwise: Option<&Expr>,
    ) -> Flow {
        let join = self.code.block();
        let mut goes_on = false;
        for (condition, branch) in chain {
            let (yes, no) = (self.code.block(), self.code.block());
            self.condition(condition, yes, no);
            self.code.enter(yes);
            let flow = self.fill(location, branch);
            goes_on |= self.rejoin(flow, join);
            self.code.enter(no);
        }
        let flow = otherwise.map_or(Ok(()), |branch| self.fill(location, branch));
        goes_on |= self.rejoin(flow, join);
        self.resume(join, goes_on)
    }

    fn leave_function(&mut self, value: Option<&Expr>) -> Flow<Args> {
        let location = self.result.clone();
        match value {
            Some(value) if self.open_builds > 0 && value.ty.is_aggregate() => {
                let cells = self.value(value)?;
                self.store(&location, &value.ty, &cells)?;
            }
            Some(value) => self.fill(&location, value)?,
            None => {}
        }
        self.leave(Exit::Return(Args::new()))
    }

    fn call(&mut self, callee: &Callee, args: &[Expr], ty: &Type, to: Option<Value>) -> Flow<Args> {
        let function = match callee {
            Callee::Value(function) => Some(self.cell(function)?),
            _ => None,
        };
        let cells: Args = to.into_iter().chain(self.values(args)?).chain(function).collect();
        let results = ty.result_cells();
        Ok(match callee {
            Callee::Function(id) => self.call_routine(Routine::Function(*id), &cells, results),
            Callee::Import(id) => {
                self.code.emit(Op::Firmware(self.context.import(*id)), &cells, results)
            }
            Callee::Value(value) => {
                // In the REPL a global's initialiser may have faulted, and function 0 is the outermost code.
                if let Some(function) = function.filter(|_| !is_in_flash(value)) {
                    self.require((Condition::Ne, function, Value::ZERO), FaultKind::BadReference);
                }
                self.code.emit(Op::CallValue, &cells, results)
            }
        })
    }

    fn builtin(&mut self, builtin: Builtin, args: &[Expr], ty: &Type) -> Flow<Args> {
        use Builtin::*;
        match builtin {
            Fail => return self.fail(&args[0], args.get(1)),
            Rethrow => return self.rethrow(&args[0]),
            _ => {}
        }
        let cells = self.values(args)?;
        Ok(match builtin {
            Length | Push | Pop | Insert | Remove | Clear | CopyFrom | Fill | Trim => {
                self.sequence_method(builtin, &args[0].ty, &cells)
            }
            Now => self.code.service(Service::Now, &[]),
            Sleep => self.code.service(Service::Sleep, &cells),
            Yield => self.code.service(Service::Sleep, &[Value::ZERO; 2]),
            Builtin::FaultKind => cells[..1].into(),
            _ => self.numeric_function(builtin, ty, &cells),
        })
    }
}

fn is_in_flash(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => is_in_flash(whole),
        kind => matches!(kind, ExprKind::Constant(_)),
    }
}

fn is_all_zero(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(value) => is_zero(value),
        ExprKind::Repeat(item, _) => matches!(expr.ty, Type::Array(..)) && is_all_zero(item),
        ExprKind::Struct(fields) => fields.iter().all(|(_, field)| is_all_zero(field)),
        _ => false,
    }
}

/// Whether building this value can neither fault nor read an aggregate in RAM, so that it may be
/// built straight over the value that it replaces.
fn is_self_contained(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Constant(_) => true,
        ExprKind::Local(_) | ExprKind::Global(_) => !expr.ty.is_aggregate(),
        ExprKind::Repeat(item, _) => is_self_contained(item),
        ExprKind::Items(items) => items.iter().all(is_self_contained),
        ExprKind::Struct(fields) => fields.iter().all(|(_, field)| is_self_contained(field)),
        _ => false,
    }
}
