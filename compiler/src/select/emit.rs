//! Writes the steps of each block.

use super::code::{Action, Arg, Label};
use super::placement::Placement;
use super::slots::Slots;
use super::stackify::StackPlan;
use crate::ir::{
    Binary, Block, Condition, Edge, Exit, Function, Inst, Object, Op, Origin, Program, Service,
    Temp, Value, Width,
};
use puce_vm::isa::{CONSTANT_BIT, Source::Top, Step, beneath};
use rustc_hash::FxHashMap;

/// A block's steps. The last may jump; if control gets past it, it goes on at `next`.
#[derive(Clone)]
pub struct BlockSteps {
    pub actions: Vec<Action>,
    pub next: Option<Label>,
    pub origin: Origin,
    pub handler: Option<Label>,
}

pub struct Emitter<'a> {
    pub program: &'a Program,
    pub placement: &'a Placement,
    pub function: &'a Function,
    pub plan: &'a StackPlan,
    pub slots: &'a Slots,
    /// The first cell of each object in the frame.
    pub objects: &'a [u32],
}

struct Writer<'a> {
    with: &'a Emitter<'a>,
    run: BlockSteps,
    /// The stacked temps that wait for their use, and whether the last is still in `top`.
    waiting: Vec<Temp>,
    last_in_top: bool,
}

impl Emitter<'_> {
    pub fn block(&self, index: usize, block: &Block) -> BlockSteps {
        let handler = block.handler.map(|handler| Label(handler.index()));
        let run =
            BlockSteps { actions: Vec::new(), next: None, origin: block.exit_origin, handler };
        let mut writer = Writer { with: self, run, waiting: Vec::new(), last_in_top: false };
        for (at, inst) in block.insts.iter().enumerate() {
            writer.run.origin = inst.origin;
            for &value in self.plan.early_pushes.get(&(index, at)).into_iter().flatten() {
                writer.push(value);
            }
            writer.inst(inst);
            writer.results(&inst.results);
        }
        writer.run.origin = block.exit_origin;
        writer.exit(&block.exit);
        writer.run
    }

    fn arg(&self, value: Value) -> Arg {
        match value {
            Value::Temp(temp) => self.slots.temps[temp.index()].map_or(Arg::Pop, Arg::Slot),
            Value::Address(Object::Frame(index), offset) => {
                Arg::Frame(self.objects[index as usize] + offset as u32 / 4)
            }
            _ => Arg::Number(self.placement.bits(value)),
        }
    }

    /// The operand that names a whole cell of RAM directly, if one does.
    fn cell(&self, width: Width, args: &[Value]) -> Option<Arg> {
        let (Width::Word, [reference @ Value::Address(object, _), Value::ZERO, ..]) = (width, args)
        else {
            return None;
        };
        match (object, self.arg(*reference)) {
            (_, Arg::Frame(cell)) => Some(Arg::Slot(cell)),
            (Object::Global(_), Arg::Number(at))
                if at % 4 == 0 && at / 4 < self.placement.global_cells =>
            {
                u8::try_from(at / 4).ok().map(Arg::Global)
            }
            _ => None,
        }
    }
}

impl Writer<'_> {
    fn add(&mut self, step: Step, arg: Arg) -> &mut Action {
        self.run.actions.push_mut(Action::new(step, arg, self.run.origin, self.run.handler))
    }

    /// Moves a waiting temp out of `top`.
    fn free_top(&mut self) {
        if std::mem::take(&mut self.last_in_top) {
            self.add(Step::Push(Top), Arg::Top);
        }
    }

    fn push(&mut self, value: Value) {
        self.free_top();
        self.add(Step::Push(Top), self.with.arg(value));
    }

    /// Puts `value` in `top`. If it is stacked, it is the last that waits.
    fn load(&mut self, value: Value) {
        if self.with.plan.stacks(value) {
            self.waiting.pop();
            if std::mem::take(&mut self.last_in_top) {
                return;
            }
        }
        self.load_arg(self.with.arg(value));
    }

    fn load_arg(&mut self, arg: Arg) {
        self.free_top();
        self.add(Step::Load(Top), arg);
    }

    /// Puts one of the two in `top`. Gives the other, and whether that is `a`.
    fn load_either(&mut self, a: Value, b: Value, commutes: bool) -> (Arg, bool) {
        let is_last = |value: Value| self.waiting.last().is_some_and(|&last| value == last.into());
        let last_set = self.run.actions.last().filter(|last| last.step == Step::Set(Top));
        let is_in_top = |value| last_set.is_some_and(|set| set.args[0] == self.with.arg(value));
        let is_handier = a.temp().is_none() || is_in_top(b) && !is_in_top(a);
        let reversed = is_last(b) || commutes && is_handier && !is_last(a);
        let (first, other) = if reversed { (b, a) } else { (a, b) };
        self.load(first);
        if !self.with.plan.stacks(other) {
            return (self.with.arg(other), reversed);
        }
        self.waiting.pop();
        // Pushing one value to load the next is no better than naming the next.
        if let [.., push, load] = &self.run.actions[..]
            && (push.step, push.args[0], load.step) == (Step::Push(Top), Arg::Top, Step::Load(Top))
            && load.args[0] != Arg::Pop
        {
            let arg = load.args[0];
            self.run.actions.truncate(self.run.actions.len() - 2);
            return (arg, !reversed);
        }
        (Arg::Pop, reversed)
    }

    /// Puts the last of `args` in `top` and the others beneath. Those up to the last stacked one
    /// are there already.
    fn load_all(&mut self, args: &[Value]) {
        let stacked = |&arg: &Value| self.with.plan.stacks(arg);
        let Some((&last, before)) = args.split_last() else { return self.free_top() };
        let others = before.iter().filter(|arg| stacked(arg)).count();
        let placed = args.iter().rposition(stacked).map_or(0, |position| position + 1);
        before.iter().skip(placed).for_each(|&arg| self.push(arg));
        self.load(last);
        self.waiting.truncate(self.waiting.len() - others);
    }

    fn call(&mut self, step: Step, operand: u32, args: &[Value], results: usize) {
        self.load_all(args);
        self.add(step, Arg::Number(operand)).arity = (beneath(args.len()), beneath(results));
    }

    fn binary(&mut self, op: Binary, args: &[Value]) -> &mut Action {
        let (arg, reversed) = self.load_either(args[0], args[1], op.commutes());
        let step = if reversed && !op.commutes() { Step::Reverse } else { Step::Op };
        self.add(step(op, Top), arg)
    }

    fn compare(&mut self, condition: Condition, args: &[Value]) -> (Condition, Arg) {
        use Condition::*;
        let (arg, reversed) = self.load_either(args[0], args[1], true);
        // Against a number, two of the four orders can say it all.
        match (if reversed { condition.swapped() } else { condition }, arg) {
            (Le, Arg::Number(n)) if n != i32::MAX as u32 => (Lt, Arg::Number(n.wrapping_add(1))),
            (Gt, Arg::Number(n)) if n != i32::MAX as u32 => (Ge, Arg::Number(n.wrapping_add(1))),
            (LeU, Arg::Number(n)) if n != u32::MAX => (LtU, Arg::Number(n + 1)),
            (GtU, Arg::Number(n)) if n != u32::MAX => (GeU, Arg::Number(n + 1)),
            other => other,
        }
    }

    fn read(&mut self, width: Width, args: &[Value]) {
        if let Some(cell) = self.with.cell(width, args) {
            return self.load_arg(cell);
        }
        self.load(args[1]);
        let mut reference = self.with.arg(args[0]);
        // A short number reaches one region only, so it must look like the object's own.
        if let (Value::Address(object, _), Arg::Number(bits)) = (args[0], reference) {
            let looks_right = match object {
                Object::Constant(_) => bits ^ CONSTANT_BIT <= u16::MAX.into(),
                _ => i16::try_from(bits as i32).is_ok(),
            };
            if !looks_right {
                self.add(Step::Push(Top), std::mem::replace(&mut reference, Arg::Pop));
            }
        }
        self.add(Step::Read(width, Top), reference);
    }

    fn inst(&mut self, inst: &Inst) {
        let (with, args, results) = (self.with, &inst.args[..], inst.results.len());
        match inst.op {
            Op::Copy => self.load(args[0]),
            Op::Get(variable) => self.load_arg(Arg::Slot(with.slots.variables[&variable])),
            Op::Set(variable) => {
                self.load(args[0]);
                self.add(Step::Set(Top), Arg::Slot(with.slots.variables[&variable]));
            }
            Op::Binary(op) | Op::Proven(op) => {
                self.binary(op, args).is_proven = inst.op == Op::Proven(op);
            }
            Op::Unary(op) => {
                self.load(args[0]);
                self.add(Step::Apply(op), Arg::Top);
            }
            Op::Test(condition) => {
                let (condition, arg) = self.compare(condition, args);
                self.add(Step::Test(condition, Top), arg);
            }
            Op::Wide(op) => {
                self.load_all(args);
                self.add(Step::Long(op), Arg::Top);
            }
            Op::Offset(stride) => {
                let reference = with.arg(args[0]);
                if let Value::Number(index) = args[1] {
                    self.load_arg(reference);
                    self.add(
                        Step::Op(Binary::WrapAdd, Top),
                        Arg::Number(index.wrapping_mul(stride)),
                    );
                    return;
                }
                self.load(args[1]);
                if stride != 1 {
                    let (op, by) = match stride.is_power_of_two() {
                        true => (Binary::Shl, stride.ilog2()),
                        false => (Binary::WrapMul, stride),
                    };
                    self.add(Step::Op(op, Top), Arg::Number(by));
                }
                self.add(Step::Op(Binary::WrapAdd, Top), reference);
            }
            Op::Read(width) => self.read(width, args),
            Op::Write(width) => {
                self.load(args[2]);
                if let Some(cell) = with.cell(width, args) {
                    self.add(Step::Set(Top), cell);
                    return;
                }
                let width = match width {
                    Width::I8 => Width::U8,
                    Width::I16 => Width::U16,
                    _ => width,
                };
                self.add(Step::Write(width, Top, Top), with.arg(args[1])).args[1] =
                    with.arg(args[0]);
            }
            Op::Call(function) => {
                let index = with.placement.function_index[function.index()];
                self.call(Step::Call(Top), index as i16 as u32, args, results);
            }
            Op::CallValue => {
                // Even a function without parameters takes one cell.
                if args.len() == 1 {
                    self.load(args[0]);
                    self.add(Step::Push(Top), Arg::Top);
                } else {
                    self.load_all(args);
                }
                let (takes, gives) = (beneath(args.len() - 1), beneath(results));
                let arity = Arg::Number((takes | gives << 8) as u32);
                self.add(Step::CallValue, arity).arity = (takes + 1, gives);
            }
            Op::Firmware(import) => {
                let index = with.placement.imports.partition_point(|&other| other < import);
                self.call(Step::Firmware, index as u32, args, results);
            }
            Op::Spawn(id) => {
                let spawn = &with.program.spawns[id.index()];
                let [first, copies] = [with.placement.spawns[&id], spawn.copies].map(Value::Number);
                let args = [Value::Function(spawn.function), first, copies];
                self.call(Step::Serve, Service::Spawn as u32, &args, 1);
            }
            Op::Service(service) => self.call(Step::Serve, service as u32, args, results),
        }
    }

    /// Puts each result where it is to wait.
    fn results(&mut self, results: &[Temp]) {
        let keep = |writer: &mut Self, temp: Temp| match writer.with.slots.temps[temp.index()] {
            Some(slot) => _ = writer.add(Step::Set(Top), Arg::Slot(slot)),
            None if writer.with.plan.stacks(temp.into()) => {
                writer.waiting.push(temp);
                writer.last_in_top = true;
            }
            None => {}
        };
        match *results {
            [only] => keep(self, only),
            [low, high] => match [low, high].map(|temp| self.with.plan.stacks(temp.into())) {
                [true, _] => {
                    self.waiting.push(low);
                    keep(self, high);
                }
                [false, high_is_stacked] => {
                    let first = if high_is_stacked { low } else { high };
                    if high_is_stacked {
                        self.add(Step::Swap, Arg::Top);
                    }
                    keep(self, first);
                    self.add(Step::Load(Top), Arg::Pop);
                    keep(self, if high_is_stacked { high } else { low });
                }
            },
            _ => {}
        }
    }

    fn exit(&mut self, exit: &Exit) {
        let label = |edge: &Edge| Label(edge.to.index());
        match exit {
            Exit::Jump(edge) => self.pass(edge),
            Exit::Branch(condition, args, [yes, _]) => {
                let (condition, arg) = self.compare(*condition, args);
                self.add(Step::Branch(condition, Top), arg).targets = vec![label(yes)];
            }
            Exit::Switch(value, edges) => {
                self.load(*value);
                let cases = &edges[..edges.len() - 1];
                let switch = self.add(Step::Switch, Arg::Number(cases.len() as u32));
                switch.targets = cases.iter().map(label).collect();
            }
            Exit::Try([body, _]) => return self.run.next = Some(label(body)),
            Exit::Return(args) => {
                self.load_all(args);
                let is_pair = self.with.function.results == 2;
                self.add(if is_pair { Step::ReturnPair } else { Step::Return }, Arg::Top);
            }
            Exit::Fail(args) => {
                let (service, args) = match args {
                    [Value::Number(_), Value::ZERO, Value::ZERO] => (Service::Raise, &args[..1]),
                    _ => (Service::Fail, &args[..]),
                };
                self.call(Step::Serve, service as u32, args, 0);
                self.add(Step::Finish, Arg::Top);
            }
            Exit::Unreachable => _ = self.add(Step::Finish, Arg::Top),
        }
        self.run.next = exit.edges().last().map(label);
    }

    /// Moves an edge's values into its block's parameters, as if all at once.
    fn pass(&mut self, edge: &Edge) {
        let params = self.with.function[edge.to].params.iter().zip(&edge.args);
        let moves = params.filter_map(|(param, &arg)| {
            let (to, from) = (self.with.slots.temps[param.index()]?, self.with.arg(arg));
            (from != Arg::Slot(to)).then_some((to, from))
        });
        let moves: Vec<(u32, Arg)> = moves.collect();
        let mut sources: FxHashMap<u32, Arg> = moves.iter().copied().collect();
        let mut readers: FxHashMap<u32, usize> = FxHashMap::default();
        for &(_, from) in &moves {
            if let Arg::Slot(slot) = from {
                *readers.entry(slot).or_default() += 1;
            }
        }
        // First the cells that no other move reads; what is left then are cycles.
        for in_cycles in [false, true] {
            for &(first, _) in moves.iter().rev() {
                if in_cycles && sources.contains_key(&first) {
                    self.add(Step::Push(Top), Arg::Slot(first));
                    readers.remove(&first);
                }
                let mut to = first;
                while readers.get(&to).is_none_or(|&count| count == 0)
                    && let Some(from) = sources.remove(&to)
                {
                    self.load_arg(if in_cycles && from == Arg::Slot(first) {
                        Arg::Pop
                    } else {
                        from
                    });
                    self.add(Step::Set(Top), Arg::Slot(to));
                    let Arg::Slot(freed) = from else { break };
                    readers.entry(freed).and_modify(|count| *count -= 1);
                    to = freed;
                }
            }
        }
    }
}
