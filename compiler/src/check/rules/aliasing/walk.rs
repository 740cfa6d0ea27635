//! Goes through a function in the order of evaluation, and records what it holds and changes.

use rustc_hash::FxHashMap;

use super::place::{Projection, Root};
use super::reach::{Reachable, Target};
use super::recorder::Recorder;
use super::trace::{Base, HolderId, Point, Reference, Role, Trace};
use crate::source::Span;
use crate::typed::{
    Builtin, Callee, Expr, ExprKind, Function, LocalId, Program, Signature, Type, Value,
};

struct Walk<'w> {
    program: &'w Program,
    function: &'w Function,
    out: Recorder<'w>,
    reach: &'w mut Reachable,
    /// The holder of each view and of each parameter that is a reference, and its block's depth.
    variables: FxHashMap<LocalId, (HolderId, usize)>,
    depth: usize,
}

pub(super) fn function<'w>(
    program: &'w Program,
    function: &'w Function,
    out: Recorder<'w>,
    reach: &'w mut Reachable,
) -> Trace {
    let parameters = out.trace.parameters.iter().enumerate();
    let variables = parameters.filter_map(|(n, holder)| Some((LocalId(n), ((*holder)?, 0))));
    let mut walk = Walk { program, function, variables: variables.collect(), out, reach, depth: 0 };
    walk.value(&function.body);
    walk.out.trace
}

fn is_reference(ty: &Type) -> bool {
    ty.is_aggregate() || ty.is_view()
}

fn part(mut whole: Reference, step: Projection) -> Reference {
    whole.path.push(step);
    whole
}

fn children(expr: &Expr) -> Vec<&Expr> {
    let mut all = Vec::new();
    expr.for_each_child(|child| all.push(child));
    all
}

impl Walk<'_> {
    /// Records `expr`, and gives what its value refers to, if that can change.
    fn value(&mut self, expr: &Expr) -> Option<Reference> {
        let reference = self.evaluate(expr);
        if expr.ty == Type::Never {
            self.out.start_block(Vec::new());
        }
        reference.filter(|_| is_reference(&expr.ty))
    }

    fn evaluate(&mut self, expr: &Expr) -> Option<Reference> {
        use ExprKind::*;
        let span = expr.span;
        match &expr.kind {
            Literal(_) | Constant(_) => self.reach.note_values(self.program, expr),
            Local(_) => return self.place(expr),
            // A `string` that is stored is constant text.
            Global(_) | Field(..) | Index(..) => {
                return self.place(expr).filter(|_| expr.ty.is_aggregate());
            }
            Slice(whole, start, end) => {
                let viewed = self.before(whole, start.iter().chain(end).map(|bound| &**bound))?;
                if whole.ty.is_view() {
                    return Some(viewed);
                }
                let items = [part(viewed, Projection::item(&whole.ty, None))];
                let view = self.out.holder(Role::Unnamed, items, self.out.now(), Some(expr.into()));
                return Some(Base::Holder(view).into());
            }
            // Each operand is a scalar, or is copied before the next is evaluated.
            Items(_) | Repeat(..) | Struct(_) | Convert(..) | Unary(..) | Binary(..)
            | Return(_) | Snapshot(_) | Recheck(_) => {
                expr.for_each_child(|child| _ = self.value(child))
            }
            Format(_) | Print(_) | Compare(..) => {
                _ = self.operands(&children(expr), |_| false, span)
            }
            Append(..) => self.method(&children(expr), Some(Projection::End), span),
            Builtin(builtin, _) => return self.builtin(*builtin, &children(expr), span),
            Call(callee, arguments) => self.call(callee, &Vec::from_iter(arguments), span),
            Spawn(task, _, stacks) => {
                self.operands(&children(expr), |_| false, span);
                let (time, task) = (self.out.event(span), Target::Function(*task));
                self.out.trace.spawns.push((time, self.reach.trace_of(task), *stacks));
            }
            Let(local, value) => self.bind(*local, value),
            Assign(target, value) => self.assign(target, value, expr),
            Update(update) => self.assign(&update.place, &update.operand, expr),
            Block(statements) => return self.block(statements).filter(|_| expr.ty.is_view()),
            And(left, right) | Or(left, right) => {
                return self.choose(expr, [(&**left, &**right)], None);
            }
            If(chain, otherwise) => {
                let chain = chain.iter().map(|(condition, branch)| (condition, branch));
                return self.choose(expr, chain, otherwise.as_deref());
            }
            Match(subject, arms) => {
                self.value(subject);
                let start = self.out.now().block;
                let ends = arms.iter().map(|arm| self.branch(vec![start], &arm.body)).collect();
                return self.join(expr, ends);
            }
            Try(body, _, handler) => {
                let start = self.out.now().block;
                let body = self.branch(vec![start], body);
                let handler = self.branch((start..=body.0).collect(), handler);
                return self.join(expr, vec![body, handler]);
            }
            Loop(condition, body) => self.repeat(body, |this| {
                condition.as_deref().map(|condition| this.value(condition)).is_some()
            }),
            Count(count) => {
                for bound in [&count.start, &count.end, &count.step] {
                    self.value(bound);
                }
                self.repeat(&count.body, |_| true);
            }
            Each(_, items, body) => {
                let view = self.value(items);
                let holder = self.out.holder(Role::Unnamed, view, self.out.now(), None);
                self.repeat(body, |this| {
                    this.out.read(holder, items.span);
                    true
                });
            }
            Every(period, body) => {
                self.value(period);
                self.repeat(body, |this| {
                    this.out.wait(period.span);
                    false
                });
            }
            Break => self.out.may_leave_loop(),
            Continue => self.out.may_repeat_loop(),
        }
        None
    }

    /// Finds a variable, field or item. Gives nothing for a scalar variable or a temporary.
    fn place(&mut self, expr: &Expr) -> Option<Reference> {
        let variable = |root| expr.ty.is_aggregate().then(|| Base::Variable(root).into());
        match &expr.kind {
            ExprKind::Global(id) => variable(Root::Global(*id)),
            ExprKind::Local(id) => match self.variables.get(id) {
                Some(&(holder, _)) => Some(self.out.read(holder, expr.span)),
                None => variable(Root::Local(self.out.id, *id)),
            },
            ExprKind::Field(whole, position) => {
                Some(part(self.value(whole)?, Projection::Field(*position as u32)))
            }
            ExprKind::Index(whole, index) => {
                let sequence = self.before(whole, [&**index])?;
                Some(match index.kind {
                    _ if whole.ty.is_view() => sequence,
                    ExprKind::Literal(Value::Int(n)) => {
                        part(sequence, Projection::item(&whole.ty, Some(n)))
                    }
                    _ => part(sequence, Projection::item(&whole.ty, None)),
                })
            }
            _ => self.value(expr),
        }
    }

    /// Evaluates a sequence, and holds it while its index or its bounds are evaluated.
    fn before<'e>(
        &mut self,
        whole: &Expr,
        numbers: impl IntoIterator<Item = &'e Expr>,
    ) -> Option<Reference> {
        let (sequence, since) = (self.value(whole), self.out.now());
        numbers.into_iter().for_each(|number| _ = self.value(number));
        if since.time == self.out.now().time {
            return sequence;
        }
        Some(Base::Holder(self.hold(Role::Unnamed, whole, sequence?, since, whole.span)).into())
    }

    /// A holder for the value of `expr`, from the point `since` until its use here.
    fn hold(
        &mut self,
        role: Role,
        expr: &Expr,
        value: Reference,
        since: Point,
        used: Span,
    ) -> HolderId {
        let origin = (expr.ty.is_aggregate() || role == Role::Target).then(|| expr.into());
        let holder = self.out.holder(role, [value], since, origin);
        self.out.read(holder, used);
        holder
    }

    /// Evaluates operands, and holds each until the last is known.
    fn operands(
        &mut self,
        operands: &[&Expr],
        is_mutable: impl Fn(usize) -> bool,
        used: Span,
    ) -> Vec<Option<HolderId>> {
        let values: Vec<_> = operands.iter().map(|it| (self.value(it), self.out.now())).collect();
        let hold = |(position, (value, since)): (usize, (Option<Reference>, Point))| {
            let role = if is_mutable(position) { Role::Unnamed } else { Role::Operand };
            Some(self.hold(role, operands[position], value?, since, used))
        };
        values.into_iter().enumerate().map(hold).collect()
    }

    /// An operation that replaces its first operand, or one part of it.
    fn method(&mut self, operands: &[&Expr], changed: Option<Projection>, span: Span) {
        if let Some(receiver) = self.operands(operands, |position| position == 0, span)[0] {
            let receiver = Base::Holder(receiver).into();
            self.out.change(changed.into_iter().fold(receiver, part), span);
        }
    }

    fn builtin(&mut self, builtin: Builtin, operands: &[&Expr], span: Span) -> Option<Reference> {
        use Builtin::*;
        match builtin {
            Trim => return self.value(operands[0]),
            Push => self.method(operands, Some(Projection::End), span),
            Pop | Insert | Remove | Clear | CopyFrom | Fill => self.method(operands, None, span),
            Sleep | Yield => {
                self.operands(operands, |_| false, span);
                self.out.wait(span);
            }
            Length | Abs | Min | Max | Clamp | Sqrt | FloatToBits | FloatFromBits | Now | Fail
            | Rethrow | FaultKind => operands.iter().for_each(|operand| _ = self.value(operand)),
        }
        None
    }

    fn call(&mut self, callee: &Callee, arguments: &[&Expr], span: Span) {
        let program = self.program;
        let (signature, target) = match callee {
            Callee::Function(id) => (&program[*id].signature, Target::Function(*id)),
            Callee::Import(id) => {
                let import = &program[*id];
                return self.call_firmware(&import.signature, import.waits, arguments, span);
            }
            Callee::Value(function) => {
                self.value(function);
                let Type::Function(signature) = &function.ty else { return };
                (signature, Target::Value(signature.clone()))
            }
        };
        let holders = self.operands(arguments, |n| signature.parameters[n].mutable, span);
        self.out.call(self.reach.trace_of(target), holders, span);
    }

    fn call_firmware(
        &mut self,
        signature: &Signature,
        waits: bool,
        arguments: &[&Expr],
        span: Span,
    ) {
        let holders = self.operands(arguments, |n| signature.parameters[n].mutable, span);
        let since = self.out.now();
        if waits {
            self.out.wait(span);
        }
        for (position, holder) in holders.into_iter().enumerate() {
            let Some(holder) = holder else { continue };
            let argument = Base::Holder(holder).into();
            let lent = self.hold(Role::Lent, arguments[position], argument, since, span);
            if signature.parameters[position].mutable {
                self.out.change(Base::Holder(lent).into(), span);
            }
        }
    }

    fn bind(&mut self, local: LocalId, value: &Expr) {
        let (variable, view) = (&self.function[local], self.value(value));
        if variable.ty.is_view() {
            // The checker's own variables keep operands, such as the sides of an `assert`.
            let role = if variable.name.is_empty() { Role::Operand } else { Role::Named };
            let holder = self.out.holder(role, view, self.out.now(), None);
            self.variables.insert(local, (holder, self.depth));
        }
    }

    /// The local view that `target` is, with its holder and its block's depth.
    fn view_variable(&self, target: &Expr) -> Option<(LocalId, HolderId, usize)> {
        let (&ExprKind::Local(local), true) = (&target.kind, target.ty.is_view()) else {
            return None;
        };
        self.variables.get(&local).map(|&(holder, depth)| (local, holder, depth))
    }

    fn assign(&mut self, target: &Expr, value: &Expr, assignment: &Expr) {
        if let Some((_, holder, _)) = self.view_variable(target) {
            let view = self.value(value);
            return self.out.redefine(holder, view);
        }
        let (place, since) = (self.place(target), self.out.now());
        self.value(value);
        let Some(place) = place.filter(|_| !self.program.is_initialised_by(target)) else { return };
        if since.time < self.out.now().time {
            if !assignment.moves_last_item() {
                self.hold(Role::Target, target, place.clone(), since, assignment.span);
            }
            // A target's own indices can be checked again, but not those that led to its base.
            if let Base::Holder(base) = place.base {
                self.out.read(base, assignment.span);
            }
        }
        self.out.change(place, assignment.span);
    }

    fn block(&mut self, statements: &[Expr]) -> Option<Reference> {
        self.depth += 1;
        let mut last = None;
        for statement in statements {
            // In the block that declares a view, assigning it is as good as declaring a new one.
            if let ExprKind::Assign(target, value) = &statement.kind
                && let Some((local, _, depth)) = self.view_variable(target)
                && depth == self.depth
            {
                self.bind(local, value);
            } else {
                last = self.value(statement);
            }
        }
        self.depth -= 1;
        last
    }

    /// Records one of several branches, and gives its last block and its value.
    fn branch(&mut self, predecessors: Vec<usize>, body: &Expr) -> (usize, Option<Reference>) {
        self.out.start_block(predecessors);
        let value = self.value(body);
        (self.out.now().block, value)
    }

    /// Goes on where the branches of `expr` meet. An aggregate that a branch gives is a copy.
    fn join(&mut self, expr: &Expr, ends: Vec<(usize, Option<Reference>)>) -> Option<Reference> {
        self.out.start_block(ends.iter().map(|(block, _)| *block).collect());
        let views = ends.into_iter().filter_map(|(_, value)| value);
        let merge = || Base::Holder(self.out.holder(Role::Unnamed, views, self.out.now(), None));
        expr.ty.is_view().then(merge).map(Reference::from)
    }

    fn choose<'e>(
        &mut self,
        expr: &Expr,
        chain: impl IntoIterator<Item = (&'e Expr, &'e Expr)>,
        otherwise: Option<&Expr>,
    ) -> Option<Reference> {
        let mut ends = Vec::new();
        for (condition, branch) in chain {
            self.value(condition);
            let tested = self.out.now().block;
            ends.push(self.branch(vec![tested], branch));
            self.out.start_block(vec![tested]);
        }
        let value = otherwise.and_then(|branch| self.value(branch));
        ends.push((self.out.now().block, value));
        self.join(expr, ends)
    }

    /// A loop. `head` records the start of each round, and says whether the loop can end there.
    fn repeat(&mut self, body: &Expr, head: impl FnOnce(&mut Self) -> bool) {
        self.out.open_loop();
        if head(self) {
            self.out.may_leave_loop();
        }
        self.value(body);
        self.out.close_loop();
    }
}
