//! How far each function's body has been checked.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::names::ModuleId;
use crate::index::DefinitionId;
use crate::syntax::tree;
use crate::typed::FunctionId;

/// A function whose signature is known, and whose body is not.
pub struct WaitingBody<'a> {
    pub function: &'a tree::Function,
    pub module: ModuleId,
    pub definition: DefinitionId,
}

/// The work on bodies that is to come, under way or done.
#[derive(Default)]
pub struct Bodies<'a> {
    waiting: FxHashMap<FunctionId, WaitingBody<'a>>,
    being_checked: FxHashSet<FunctionId>,
    /// Functions that are in use and may not have been checked yet.
    queue: Vec<FunctionId>,
    /// Functions that are known to be fit to run at compile time.
    pure: FxHashSet<FunctionId>,
    /// How many frames have been numbered.
    frames: usize,
}

impl<'a> Bodies<'a> {
    pub fn add(&mut self, function: FunctionId, body: WaitingBody<'a>) {
        self.waiting.insert(function, body);
    }

    /// Notes that `function` is in use, so that its body must be checked.
    pub fn enqueue(&mut self, function: FunctionId) {
        self.queue.push(function);
    }

    /// The functions that have come into use since the last call, if there are any.
    pub fn take_queue(&mut self) -> Option<Vec<FunctionId>> {
        Some(mem::take(&mut self.queue)).filter(|queue| !queue.is_empty())
    }

    /// The body to check, unless that has begun or there is none.
    pub fn start(&mut self, function: FunctionId) -> Option<(WaitingBody<'a>, &'a tree::Block)> {
        let waiting = self.waiting.remove(&function)?;
        let block = waiting.function.body.as_ref()?;
        self.being_checked.insert(function);
        Some((waiting, block))
    }

    pub fn finish(&mut self, function: FunctionId) {
        self.being_checked.remove(&function);
    }

    pub fn is_being_checked(&self, function: FunctionId) -> bool {
        self.being_checked.contains(&function)
    }

    /// Whether `function` is known to be fit to run at compile time.
    pub fn is_pure(&self, function: FunctionId) -> bool {
        self.pure.contains(&function)
    }

    pub fn add_pure(&mut self, functions: impl IntoIterator<Item = FunctionId>) {
        self.pure.extend(functions);
    }

    /// A number that tells a new frame's variables from those of every other.
    pub fn number_frame(&mut self) -> usize {
        self.frames += 1;
        self.frames
    }
}
