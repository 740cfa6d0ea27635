//! From offsets in an image's code back to the source. It stays on the host.

use crate::ir::{FaultKind, FunctionId, Origin, Program};
use crate::source::{FileId, Span};
use serde::{Deserialize, Serialize};

/// The source of each instruction of one image.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DebugMap {
    /// The checksum of the image that it describes.
    pub checksum: u32,
    /// The name of each function of the IR, also of those that were inlined everywhere.
    names: Vec<String>,
    /// The start and the name of each function in the image.
    functions: Vec<(u32, u32)>,
    /// The name of each inlined function, and the origin of its call.
    inlined: Vec<(u32, StoredOrigin)>,
    /// By offset: the kinds of fault that a step can raise, as bits, and its origin.
    steps: Vec<(u32, u32, StoredOrigin)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct StoredOrigin {
    file: u32,
    start: u32,
    end: u32,
    inlined: Option<u32>,
}

impl From<Origin> for StoredOrigin {
    fn from(Origin { span, inlined }: Origin) -> Self {
        Self {
            file: span.file.0,
            start: span.start,
            end: span.end,
            inlined: inlined.map(|id| id.0),
        }
    }
}

/// A function of the source, and where in it the script is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame<'a> {
    /// The function's name.
    pub function: &'a str,
    /// The expression.
    pub span: Span,
}

impl DebugMap {
    pub(super) fn new(program: &Program) -> Self {
        Self {
            names: program.functions.iter().map(|function| function.name.clone()).collect(),
            inlined: program
                .inlined
                .iter()
                .map(|call| (call.function.0, call.call.into()))
                .collect(),
            ..Self::default()
        }
    }

    pub(super) fn add(
        &mut self,
        id: FunctionId,
        start: u32,
        origins: &[(u32, &[FaultKind], Origin)],
    ) {
        self.functions.push((start, id.0));
        self.steps.extend(origins.iter().map(|&(offset, kinds, origin)| {
            (start + offset, kinds.iter().map(|&kind| 1 << kind as u32).sum(), origin.into())
        }));
    }

    /// The name of the function in the image that holds `offset`.
    pub fn function_at(&self, offset: u32) -> Option<&str> {
        let &(_, name) =
            self.functions[..self.functions.partition_point(|f| f.0 <= offset)].last()?;
        self.names.get(name as usize).map(String::as_str)
    }

    /// The calls of the source that the instruction around `offset` stands for, innermost first:
    /// more than one where functions were inlined. `fault` says which of its steps is meant.
    pub fn frames(&self, offset: u32, fault: Option<FaultKind>) -> Vec<Frame<'_>> {
        let before = &self.steps[..self.steps.partition_point(|step| step.0 <= offset)];
        let Some(last) = before.last() else { return Vec::new() };
        let mut steps = before.iter().rev().take_while(|step| step.0 == last.0);
        let step = steps.find(|step| fault.is_some_and(|kind| step.1 >> kind as u32 & 1 == 1));
        let call_of = |origin: &StoredOrigin| self.inlined.get(origin.inlined? as usize);
        let placement =
            std::iter::successors(Some(step.unwrap_or(last).2), |origin| Some(call_of(origin)?.1));
        let frame = |origin: StoredOrigin| {
            let function = match call_of(&origin) {
                Some(&(name, _)) => self.names.get(name as usize)?,
                None => self.function_at(offset)?,
            };
            let span = Span { file: FileId(origin.file), start: origin.start, end: origin.end };
            Some(Frame { function, span })
        };
        // The bound is for a map from a damaged file.
        placement.take(self.inlined.len() + 1).map_while(frame).collect()
    }

    /// The calls of the source that a backtrace stands for, innermost first.
    pub fn call_chain(&self, backtrace: &[u32], fault: FaultKind) -> Vec<Frame<'_>> {
        let kinds = std::iter::once(Some(fault)).chain(std::iter::repeat(None));
        backtrace.iter().zip(kinds).flat_map(|(&offset, kind)| self.frames(offset, kind)).collect()
    }
}
