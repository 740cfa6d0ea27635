//! Writes a function one instruction at a time.

use super::*;

/// A function under construction, with a current block that instructions are added to.
///
/// Ending a block starts an unreachable one, so code after a `return` needs no special care.
/// Blocks are laid out in the order in which they are entered.
pub struct Builder {
    function: Function,
    current: BlockId,
    entered: Vec<BlockId>,
    /// The source of the instructions that are added next.
    pub span: Span,
    /// The block that catches faults in the blocks that are entered next.
    pub handler: Option<BlockId>,
}

impl Builder {
    /// Starts a function that takes `params` cells and returns `results` cells, at most two.
    pub fn new(name: impl Into<String>, span: Span, params: usize, results: usize) -> Self {
        let (name, blocks, objects) = (name.into(), Vec::new(), Vec::new());
        let mut function = Function {
            name,
            span,
            results,
            blocks,
            objects,
            temps: 0,
            variables: 0,
            locals: Vec::new(),
        };
        let current = function.new_block(Exit::Unreachable, Origin { span, inlined: None }, None);
        function[current].params = (0..params).map(|_| function.new_temp()).collect();
        Self { function, current, entered: vec![current], span, handler: None }
    }

    /// The finished function. A block that was not ended must be unreachable.
    pub fn finish(mut self) -> Function {
        self.function.reorder(&self.entered);
        self.function.remove_unreachable();
        self.function
    }

    /// The cell of the function's arguments at `index`.
    pub fn param(&self, index: usize) -> Value {
        self.function.params()[index].into()
    }

    /// Notes where the local that is declared at `name` is kept.
    pub fn local(&mut self, name: Span, storage: super::LocalStorage) {
        self.function.locals.push((name, storage));
    }

    /// A new variable.
    pub fn variable(&mut self) -> Variable {
        self.function.new_variable()
    }

    /// The address of a new object in the frame.
    pub fn object(&mut self, bytes: u32) -> Value {
        self.function.objects.push(bytes);
        Value::Address(Object::Frame(self.function.objects.len() as u32 - 1), 0)
    }

    /// A new block, to be entered later.
    pub fn block(&mut self) -> BlockId {
        self.function.new_block(Exit::Unreachable, self.origin(), None)
    }

    /// Makes `block` the current one, under the current handler. Each block is entered once.
    pub fn enter(&mut self, block: BlockId) {
        self.function[block].handler = self.handler;
        self.entered.push(block);
        self.current = block;
    }

    fn origin(&self) -> Origin {
        Origin { span: self.span, inlined: None }
    }

    /// Adds any instruction, and gives its `results` cells.
    pub fn emit(&mut self, op: Op, args: &[Value], results: usize) -> Args {
        let results: SmallVec<[Temp; 2]> = (0..results).map(|_| self.function.new_temp()).collect();
        let values = results.iter().map(|&temp| temp.into()).collect();
        let inst = Inst { op, args: args.into(), results, origin: self.origin() };
        self.function[self.current].insts.push(inst);
        values
    }

    fn value(&mut self, op: Op, args: &[Value]) -> Value {
        self.emit(op, args, 1)[0]
    }

    /// What `variable` holds now.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.value(Op::Get(variable), &[])
    }

    /// Assigns `variable`.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.emit(Op::Set(variable), &[value], 0);
    }

    /// `a op b`
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b])
    }

    /// `op a`
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.value(Op::Unary(op), &[a])
    }

    /// 1 if `a condition b` holds, else 0.
    pub fn test(&mut self, condition: Condition, a: Value, b: Value) -> Value {
        self.value(Op::Test(condition), &[a, b])
    }

    /// A 64-bit operation.
    pub fn wide(&mut self, op: Wide, args: &[Value]) -> Args {
        debug_assert_eq!(args.len(), op.cells().0);
        self.emit(Op::Wide(op), args, op.cells().1)
    }

    /// One of the VM's services.
    pub fn service(&mut self, service: Service, args: &[Value]) -> Args {
        debug_assert_eq!(args.len(), service.cells().0);
        self.emit(Op::Service(service), args, service.cells().1)
    }

    /// The reference `index` elements of `stride` bytes after `reference`. Checks nothing.
    pub fn element(&mut self, reference: Value, index: Value, stride: u32) -> Value {
        match (reference, index) {
            (_, Value::ZERO) => reference,
            (Value::Address(object, offset), Value::Number(index)) => {
                Value::Address(object, offset.wrapping_add(index.wrapping_mul(stride) as i32))
            }
            _ => self.value(Op::Offset(stride), &[reference, index]),
        }
    }

    /// The reference `bytes` after `reference`.
    pub fn field(&mut self, reference: Value, bytes: u32) -> Value {
        self.element(reference, Value::Number(bytes), 1)
    }

    /// What is stored at `reference`, which is aligned to `width`.
    pub fn read(&mut self, width: Width, reference: Value) -> Value {
        self.value(Op::Read(width), &[reference, Value::ZERO])
    }

    /// Stores the low bits of `value` at `reference`, which is aligned to `width`.
    pub fn write(&mut self, width: Width, reference: Value, value: Value) {
        self.emit(Op::Write(width), &[reference, Value::ZERO, value], 0);
    }

    /// Ends the current block.
    pub fn end(&mut self, exit: Exit) {
        self.function[self.current].exit_origin = self.origin();
        self.function[self.current].exit = exit;
        let unreachable = self.block();
        self.enter(unreachable);
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, to: BlockId) {
        self.end(Exit::Jump(to.into()));
    }

    /// Ends the current block with a choice on `a condition b`.
    pub fn branch(&mut self, condition: Condition, a: Value, b: Value, yes: BlockId, no: BlockId) {
        self.end(Exit::Branch(condition, [a, b], [yes.into(), no.into()]));
    }

    /// Faults with `kind` unless `a condition b` holds.
    pub fn require(&mut self, condition: Condition, a: Value, b: Value, kind: FaultKind) {
        let (holds, fails) = (self.block(), self.block());
        self.branch(condition, a, b, holds, fails);
        self.enter(fails);
        self.end(Exit::Fail([Value::Number(kind as u32), Value::ZERO, Value::ZERO]));
        self.enter(holds);
    }

    /// Starts code whose faults go to `handler`, and gives the handler that it replaces. To end
    /// that code, put the old one back in [`Self::handler`] before entering the next block.
    pub fn start_try(&mut self, handler: BlockId) -> Option<BlockId> {
        let body = self.block();
        self.end(Exit::Try([body.into(), handler.into()]));
        let outer = self.handler.replace(handler);
        self.enter(body);
        outer
    }
}
