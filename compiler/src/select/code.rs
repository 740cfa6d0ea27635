//! Steps whose operands are known, but not yet how they are encoded.

use crate::ir::Origin;
use puce_vm::isa::Step;

/// A place in a function's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub usize);

/// A value that a step takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    Top,
    Pop,
    /// A cell of the frame.
    Slot(u32),
    /// One of the first 256 cells of the globals.
    Global(u8),
    Number(u32),
    /// A reference to a cell of the frame.
    Frame(u32),
}

/// A step to be encoded.
#[derive(Clone, Debug)]
pub struct Action {
    /// What it does, with `Top` for each source, and `Branch` and `Ahead` for any direction.
    pub step: Step,
    /// The values for [`Step::sources`]. The first is also the operand of a call or a service.
    pub args: [Arg; 2],
    /// Where it may jump.
    pub targets: Vec<Label>,
    /// It cannot overflow, so the wrapping operation will do as well.
    pub is_proven: bool,
    /// It is a load of what `top` holds already: worth keeping only as part of a longer row.
    /// Within `top::remove_dead_stores`, it also marks the stores that are about to go.
    pub is_optional: bool,
    /// Whether it jumps back, and whether further than one byte can say.
    pub is_backward: bool,
    pub is_far: bool,
    /// For a call, the cells that it takes from beneath `top` and leaves there.
    pub arity: (usize, usize),
    pub origin: Origin,
    pub handler: Option<Label>,
}

impl Action {
    pub fn new(step: Step, arg: Arg, origin: Origin, handler: Option<Label>) -> Self {
        Self {
            step,
            args: [arg, Arg::Top],
            targets: Vec::new(),
            is_proven: false,
            is_optional: false,
            is_backward: false,
            is_far: false,
            arity: (0, 0),
            origin,
            handler,
        }
    }

    /// Another action from the same source.
    pub fn sibling(&self, step: Step, arg: Arg) -> Self {
        Self::new(step, arg, self.origin, self.handler)
    }

    /// The same, jumping to `target`.
    pub fn to(mut self, target: Label) -> Self {
        self.targets = vec![target];
        self
    }
}

/// A function's code, in order.
#[derive(Clone, Debug)]
pub enum Item<T> {
    Label(Label),
    Code(T),
}

/// Hands out labels. Each block has the one with its own number.
pub struct Labels(pub usize);

impl Labels {
    pub fn fresh(&mut self) -> Label {
        self.0 += 1;
        Label(self.0 - 1)
    }
}
