//! The intermediate representation: control-flow graphs over untyped 32-bit cells.
//!
//! Each [`Temp`] is defined once, before its uses on every path. What changes lives in a
//! [`Variable`] or in memory; the optimiser turns variables into temps and block parameters.
//! Faults are ordered effects: no pass moves one across another effect.

mod builder;
mod calls;
mod dominators;
mod effects;
mod graph;
mod loops;
pub mod view;

pub use builder::Builder;
pub(crate) use calls::CallGraph;
pub(crate) use dominators::{Dominators, Visit};
pub(crate) use effects::wrapping;
pub(crate) use loops::Loops;
pub use puce_vm::FaultKind;
pub use puce_vm::arith::{Binary, Condition, Unary, Wide};
pub use puce_vm::isa::{Service, Width};

use crate::source::Span;
use smallvec::SmallVec;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            /// Its position in the list that holds it.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// One of [`Program::functions`].
    FunctionId,
    /// One of [`Program::imports`].
    ImportId,
    /// One of [`Program::spawns`].
    SpawnId,
    /// One of [`Function::blocks`].
    BlockId,
    /// A cell that is computed once.
    Temp,
    /// A cell that can be assigned many times, and has no address.
    Variable,
    /// One of [`Program::inlined`].
    InlinedId,
}

/// A whole script.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Every function. The first is the outermost code, which takes no arguments.
    pub functions: Vec<Function>,
    /// The objects in RAM, all zero at the start.
    pub globals: Vec<Global>,
    /// The objects in flash.
    pub constants: Vec<Constant>,
    /// The firmware functions that are called.
    pub imports: Vec<Import>,
    /// The functions that the firmware may call.
    pub exports: Vec<Export>,
    /// Each `spawn` in the source.
    pub spawns: Vec<Spawn>,
    /// The calls that the optimiser replaced by their function's body.
    pub inlined: Vec<Inlined>,
}

/// An object in RAM, aligned to a cell.
#[derive(Clone, Debug)]
pub struct Global {
    /// Its name in listings.
    pub name: String,
    /// Its size.
    pub bytes: u32,
}

/// An object in flash.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constant {
    /// Its content.
    pub bytes: Vec<u8>,
    /// Cells to fill in, by byte offset, with a function or the address of a constant.
    pub links: Vec<(u32, Value)>,
}

/// A function of the firmware.
#[derive(Clone, Debug)]
pub struct Import {
    /// Its canonical signature, such as `gpio.write(int,bool)`.
    pub signature: String,
    /// Whether other tasks may run before it returns.
    pub waits: bool,
}

/// An entry point.
#[derive(Clone, Debug)]
pub struct Export {
    /// Its canonical signature, such as `run(int)->int`.
    pub signature: String,
    /// What it runs.
    pub function: FunctionId,
}

/// A place that starts tasks.
#[derive(Clone, Debug)]
pub struct Spawn {
    /// What each task runs. Its one argument says which of the copies it is.
    pub function: FunctionId,
    /// How many such tasks may live at once.
    pub copies: u32,
}

/// A call that was inlined.
#[derive(Clone, Copy, Debug)]
pub struct Inlined {
    /// The function whose body took the call's place.
    pub function: FunctionId,
    /// Where the call was.
    pub call: Origin,
}

/// The source that an instruction came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Its text.
    pub span: Span,
    /// The inlined call that it belongs to.
    pub inlined: Option<InlinedId>,
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name in listings and call chains.
    pub name: String,
    /// Its declaration.
    pub span: Span,
    /// How many cells it returns: 0, 1 or 2.
    pub results: usize,
    /// Its code. The first block is the entry: nothing jumps to it, and its parameters are the
    /// function's.
    pub blocks: Vec<Block>,
    /// The size in bytes of each object in its frame. They are aligned to a cell, and hold
    /// anything at the start.
    pub objects: Vec<u32>,
    /// How many temps have been numbered.
    pub temps: u32,
    /// How many variables have been numbered.
    pub variables: u32,
    /// The script's own locals, by where they are declared. At `-O0` each keeps one place.
    pub locals: Vec<(Span, LocalStorage)>,
}

/// Where a local of the script is kept.
#[derive(Clone, Debug)]
pub enum LocalStorage {
    /// In one variable for each cell.
    Variables(smallvec::SmallVec<[Variable; 3]>),
    /// In this object of the frame.
    Object(u32),
}

/// A straight run of instructions.
#[derive(Clone, Debug)]
pub struct Block {
    /// The temps that each [`Edge`] into the block gives a value.
    pub params: Vec<Temp>,
    /// What it does.
    pub insts: Vec<Inst>,
    /// Where it goes next.
    pub exit: Exit,
    /// Where `exit` came from.
    pub exit_origin: Origin,
    /// The block that catches a fault in this one.
    pub handler: Option<BlockId>,
}

/// A piece of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Object {
    /// One of [`Program::globals`].
    Global(u32),
    /// One of [`Program::constants`].
    Constant(u32),
    /// One of [`Function::objects`].
    Frame(u32),
}

/// An operand: one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// A computed cell.
    Temp(Temp),
    /// These bits.
    Number(u32),
    /// A reference this many bytes into an object.
    Address(Object, i32),
    /// A function as a value.
    Function(FunctionId),
}

/// An instruction's operands.
pub type Args = SmallVec<[Value; 3]>;

/// `results = op(args)`
#[derive(Clone, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// What it takes.
    pub args: Args,
    /// What it gives.
    pub results: SmallVec<[Temp; 2]>,
    /// Where it came from.
    pub origin: Origin,
}

/// What an instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `(value) -> value`
    Copy,
    /// `() -> value`: reads a variable.
    Get(Variable),
    /// `(value)`: assigns a variable.
    Set(Variable),
    /// `(a, b) -> value`. The limit of a `Bound` is a length, and so never negative.
    Binary(Binary),
    /// `(a, b) -> value`, with a proof that it cannot fault.
    Proven(Binary),
    /// `(a) -> value`
    Unary(Unary),
    /// `(a, b) -> bool`
    Test(Condition),
    /// A 64-bit operation, on cells as [`Wide::cells`] counts them.
    Wide(Wide),
    /// `(reference, index) -> reference`: `index` elements of this many bytes further on, in the
    /// same object.
    Offset(u32),
    /// `(reference, index) -> value`: reads an element.
    Read(Width),
    /// `(reference, index, value)`: writes an element.
    Write(Width),
    /// Calls a function.
    Call(FunctionId),
    /// Calls the function that is the last argument.
    CallValue,
    /// Calls the firmware.
    Firmware(ImportId),
    /// `() -> copy`: readies a task, which does not run before this one waits.
    Spawn(SpawnId),
    /// One of the VM's services, other than `Spawn`, `Fail` and `Raise`.
    Service(Service),
}

/// A way into a block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The block.
    pub to: BlockId,
    /// The values of its parameters.
    pub args: Vec<Value>,
}

/// How a block ends.
#[derive(Clone, Debug)]
pub enum Exit {
    /// Goes on elsewhere.
    Jump(Edge),
    /// Takes the first edge if the condition holds for the two values, else the second.
    Branch(Condition, [Value; 2], [Edge; 2]),
    /// Takes the edge that the value picks, or the last if it is past the end, unsigned.
    Switch(Value, Vec<Edge>),
    /// Takes the first edge. The second leads to the handler of the blocks there, and stands for
    /// every fault in them.
    Try([Edge; 2]),
    /// Leaves the function with these cells.
    Return(Args),
    /// Raises a fault: its kind, a reference to its message, and the message's length.
    Fail([Value; 3]),
    /// Is never reached.
    Unreachable,
}

impl From<Temp> for Value {
    fn from(temp: Temp) -> Self {
        Self::Temp(temp)
    }
}

impl From<BlockId> for Edge {
    fn from(to: BlockId) -> Self {
        Self { to, args: Vec::new() }
    }
}

impl Value {
    /// The number 0, and `false`.
    pub const ZERO: Self = Self::Number(0);

    /// A signed number.
    pub const fn int(number: i32) -> Self {
        Self::Number(number as u32)
    }

    /// The temp, if it is one.
    pub fn temp(self) -> Option<Temp> {
        if let Self::Temp(temp) = self { Some(temp) } else { None }
    }

    /// The bits, if they are known.
    pub fn number(self) -> Option<u32> {
        if let Self::Number(bits) = self { Some(bits) } else { None }
    }
}

impl Function {
    /// Numbers a new temp.
    pub fn new_temp(&mut self) -> Temp {
        self.temps += 1;
        Temp(self.temps - 1)
    }

    /// Numbers a new variable.
    pub fn new_variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    /// Adds an empty block that ends in `exit`.
    pub fn new_block(&mut self, exit: Exit, origin: Origin, handler: Option<BlockId>) -> BlockId {
        let (params, insts) = (Vec::new(), Vec::new());
        self.blocks.push(Block { params, insts, exit, exit_origin: origin, handler });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// The temps that hold its arguments.
    pub fn params(&self) -> &[Temp] {
        &self.blocks[0].params
    }

    /// Every instruction.
    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }
}

impl std::ops::Index<BlockId> for Function {
    type Output = Block;
    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl std::ops::IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}
