//! The variables of one body.

use std::ops;

use crate::check::names::{Meaning, Names};
use crate::index::{DefinitionId, Storage};
use crate::source::Span;
use crate::typed::{FunctionId, Local, LocalId, Type};

/// What kind of code a body is.
#[derive(Clone)]
pub(super) enum Role {
    /// A value or a type that the compiler must work out.
    Constant,
    Outermost,
    /// A function's body, with its result type and where that is written.
    Function(Type, Option<Span>),
}

/// How a local was declared, which decides what may change it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LocalKind {
    Let,
    Var,
    /// A `[T]` declared by `var` if the first is true, whose items may change if the second is.
    View(bool, bool),
    Parameter,
    MutParameter,
    /// The variable of a `for` or a `catch`.
    Bound,
}

pub(super) struct Frame {
    /// Tells this frame's variables from those of the frames around it.
    number: usize,
    /// The function that gets the variables, if one does.
    function: Option<FunctionId>,
    locals: Vec<Local>,
    kinds: Vec<LocalKind>,
}

impl Frame {
    pub fn new(number: usize, function: Option<FunctionId>) -> Frame {
        Frame { number, function, locals: Vec::new(), kinds: Vec::new() }
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// Adds a variable to the frame.
    pub fn new_local(&mut self, name: &str, ty: Type, kind: LocalKind, span: Span) -> LocalId {
        let mutable = !matches!(
            kind,
            LocalKind::Let
                | LocalKind::Parameter
                | LocalKind::Bound
                | LocalKind::View(false, false)
        );
        self.locals.push(Local { name: name.to_owned(), ty, mutable, span });
        self.kinds.push(kind);
        LocalId(self.locals.len() - 1)
    }

    /// Makes the name `id` mean `local`.
    pub fn bind(&self, id: DefinitionId, local: LocalId, names: &mut Names<'_>) {
        let storage =
            self.function.map_or(Storage::None, |function| Storage::Local(function, local));
        names.settle_variable(
            id,
            Meaning::Local(self.number, local),
            self[local].ty.clone(),
            storage,
        );
    }

    pub fn kind(&self, local: LocalId) -> LocalKind {
        self.kinds[local.0]
    }

    pub fn locals(&self) -> &[Local] {
        &self.locals
    }

    pub fn into_locals(self) -> Vec<Local> {
        self.locals
    }
}

impl ops::Index<LocalId> for Frame {
    type Output = Local;
    fn index(&self, local: LocalId) -> &Local {
        &self.locals[local.0]
    }
}
