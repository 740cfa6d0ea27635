//! A function reduced to its events, the references that it holds, and the flow between them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::place::{Path, Root, TraceId, VariablePart};
use crate::source::Span;
use crate::typed::Expr;

/// A position in [`Traces::holders`].
pub(super) type HolderId = usize;
/// The number of an event, in the order written. Changes, calls, waits and spawns are events.
pub(super) type Time = usize;

/// The functions that can run. A call of a function value goes to a trace of its own, which calls
/// each function that the value can be.
#[derive(Default)]
pub(super) struct Traces {
    pub all: Vec<Trace>,
    pub holders: Vec<Holder>,
    /// Each entry point, and whether it is a test. The outermost code is the first trace.
    pub entries: Vec<(TraceId, bool)>,
}

#[derive(Default)]
pub(super) struct Trace {
    /// Where each event is written.
    pub events: Vec<Span>,
    pub blocks: Vec<Block>,
    /// The events of each loop, in the order of their starts.
    pub loops: Vec<Range<Time>>,
    /// The holder of each parameter that is a reference.
    pub parameters: Vec<Option<HolderId>>,
    /// What is replaced, and when.
    pub changes: Vec<(Time, Reference)>,
    pub calls: Vec<Call>,
    pub waits: Vec<Time>,
    /// Each `spawn`, with its task and its number of stacks.
    pub spawns: Vec<(Time, TraceId, u32)>,
}

/// Straight code, up to the start of the next block.
pub(super) struct Block {
    pub start: Time,
    pub predecessors: Vec<usize>,
}

pub(super) struct Call {
    pub time: Time,
    pub callee: TraceId,
    /// The holder of each argument that refers to a variable.
    pub arguments: Vec<Option<HolderId>>,
}

/// What an expression refers to.
#[derive(Clone)]
pub(super) struct Reference {
    pub base: Base,
    pub path: Path,
}

#[derive(Clone, Copy)]
pub(super) enum Base {
    Variable(Root),
    Holder(HolderId),
}

impl From<Base> for Reference {
    fn from(base: Base) -> Reference {
        Reference { base, path: Path::default() }
    }
}

/// A point between two events.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub block: usize,
    pub time: Time,
}

/// Something that keeps a reference while other code runs.
pub(super) struct Holder {
    pub trace: TraceId,
    pub role: Role,
    /// The place that it refers to, unless it is made from other holders.
    pub place: Option<VariablePart>,
    /// The holders that are made from this one, each with the part that it refers to.
    pub derived: Vec<(HolderId, Path)>,
    /// The call that is given it, and the position of the argument.
    pub passed: Option<(usize, usize)>,
    /// The expression that could give a copy in place of this reference.
    pub origin: Option<Origin>,
    /// Where it gets a value, in order. All but the first are at the start of a block.
    pub definitions: Vec<Point>,
    pub uses: Vec<(Point, Span)>,
    /// The last loop that uses it and does not declare it.
    pub last_loop: Option<usize>,
}

/// What a holder should see when its items are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A variable or a parameter, which sees the new contents.
    Named,
    /// The sequence of a `for`, or a place whose index or arguments are to come. It does too.
    Unnamed,
    /// An operand that waits for the later ones. It keeps the old contents.
    Operand,
    /// An argument of a firmware call that waits. Either will do.
    Lent,
    /// The left side of an assignment, which has not been read yet.
    Target,
}

/// An expression, known by its address so that the tree can be changed afterwards.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub address: usize,
    pub span: Span,
}

impl From<&Expr> for Origin {
    fn from(expr: &Expr) -> Origin {
        Origin { address: std::ptr::from_ref(expr).addr(), span: expr.span }
    }
}

impl Traces {
    /// How many events, blocks and holders there are.
    pub fn parts(&self) -> usize {
        let parts: usize = self.all.iter().map(|it| it.blocks.len() + it.events.len()).sum();
        parts + self.holders.len()
    }

    /// The call that is given `holder`, and the position of that argument.
    pub fn call_of(&self, holder: HolderId) -> Option<(&Call, usize)> {
        let Holder { trace, passed, .. } = self.holders[holder];
        passed.map(|(call, position)| (&self.all[trace].calls[call], position))
    }
}

/// The first of the sorted `times` that is in `range`.
pub(super) fn first_in(times: &[Time], range: Range<Time>) -> Option<Time> {
    let first = times.get(times.partition_point(|time| *time < range.start));
    first.copied().filter(|time| *time < range.end)
}

impl Trace {
    /// The call that is the event at `time`.
    pub fn call_at(&self, time: Time) -> &Call {
        &self.calls[self.calls.partition_point(|call| call.time < time)]
    }

    /// The events outside of which `holder` is certainly not in use.
    pub fn extent(&self, holder: &Holder) -> Range<Time> {
        let last_use = holder.uses.last().map_or(0, |(point, _)| point.time);
        let last_round = holder.last_loop.map_or(0, |position| self.loops[position].end);
        holder.definitions[0].time..last_use.max(last_round)
    }

    /// The earliest event that can run after the one at `time`, or that one itself.
    pub fn earliest_after(&self, time: Time) -> Time {
        self.loops.iter().find(|events| events.contains(&time)).map_or(time, |events| events.start)
    }

    /// What `find` finds among the events after which `holder` may be used with the value that it
    /// had, and that use. Once the `budget` is spent, every event in the holder's extent counts.
    pub fn used_after<T>(
        &self,
        holder: &Holder,
        find: impl Fn(Range<Time>) -> Option<T>,
        budget: &mut Budget,
    ) -> Option<(T, Span)> {
        let suspect = find(self.extent(holder))?;
        let mut pending: Vec<_> = holder.uses.iter().rev().copied().collect();
        let mut seen = FxHashSet::default();
        while let Some((Point { block, time }, used)) = pending.pop() {
            if budget.spend(1).is_err() {
                return holder.uses.last().map(|(_, used)| (suspect, *used));
            }
            let definition = holder.definitions.binary_search_by_key(&block, |point| point.block);
            let start = definition.map_or(self.blocks[block].start, |n| holder.definitions[n].time);
            if let Some(found) = find(start..time) {
                return Some((found, used));
            }
            if definition.is_err() && seen.insert(block) {
                let end_of = |&block: &usize| {
                    let time = self.blocks.get(block + 1).map_or(self.events.len(), |it| it.start);
                    (Point { block, time }, used)
                };
                pending.extend(self.blocks[block].predecessors.iter().map(end_of));
            }
        }
        None
    }
}
