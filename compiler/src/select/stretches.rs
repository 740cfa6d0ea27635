//! Cuts long code into stretches, so that no slice runs far without paying for what it has passed.
//!
//! A stretch has at most [`MAX_STRETCH`] bytes, and the next is only reached through a step that
//! settles. So a cut is such a step, at a place that no short jump ahead crosses.

use super::Level;
use super::code::{Action, Arg, Item, Labels};
use super::cover::{Chosen, cover};
use puce_vm::fuel::MAX_STRETCH;
use puce_vm::isa::{Reach, Service, Source::Top, Step};

/// The most bytes that a cut adds, and that a jump gains by being made far.
const GROWTH: u32 = 7;

/// The place just before an item.
#[derive(Clone, Copy, Default)]
struct Gap {
    offset: u32,
    /// The offset up to which code has been passed on arriving here, which leaves a switch's table out.
    passed: u32,
    /// The cells on the stack.
    depth: isize,
    /// The short jumps ahead that cross it, and those back.
    jumps: i32,
    loops: i32,
    /// Whether the instruction before it settles, or never leads here.
    is_closed: bool,
}

/// Adds the cuts that are missing, and says whether there were any. Jumps grow in the process, so
/// the result may need more.
pub fn cut(items: &mut Vec<Item<Chosen>>, labels: &mut Labels, level: Level) -> bool {
    let jumps = short_jumps(items, labels);
    let gaps = gaps(items, &jumps);
    let cuts = choose(&gaps);
    if cuts.is_empty() {
        return false;
    }
    let is_crossing = |&(from, to): &(usize, usize)| {
        let next = cuts.partition_point(|&cut| cut <= from);
        cuts.get(next).is_some_and(|&cut| cut <= to)
    };
    let mut crossing = jumps.into_iter().filter(is_crossing).peekable();
    let mut cuts = cuts.iter().copied().peekable();
    let mut previous: Option<Action> = None;
    for (at, item) in std::mem::take(items).into_iter().enumerate() {
        if cuts.next_if_eq(&at).is_some() && !gaps[at].is_closed {
            let beside = previous.as_ref().expect("a stretch has code");
            items.extend(cover(settle(beside, gaps[at].depth, labels), labels, level));
        }
        if let Item::Code(chosen) = &item {
            previous = Some(chosen.last().sibling(Step::Swap, Arg::Top));
        }
        match item {
            Item::Code(chosen) if crossing.next_if(|jump| jump.0 == at).is_some() => {
                items.extend(chosen.lengthened(labels, level));
            }
            item => items.push(item),
        }
    }
    true
}

/// The positions of each short jump and of its label.
fn short_jumps(items: &[Item<Chosen>], labels: &Labels) -> Vec<(usize, usize)> {
    let mut positions = vec![0; labels.0];
    for (at, item) in items.iter().enumerate() {
        if let Item::Label(label) = item {
            positions[label.0] = at;
        }
    }
    let jump = |(at, item): (usize, &Item<Chosen>)| match item {
        Item::Code(chosen) if !chosen.last_step().settles() => {
            Some((at, positions[chosen.last().targets.first()?.0]))
        }
        _ => None,
    };
    items.iter().enumerate().filter_map(jump).collect()
}

fn gaps(items: &[Item<Chosen>], jumps: &[(usize, usize)]) -> Vec<Gap> {
    // First how each count changes at each gap.
    let mut gaps = vec![Gap::default(); items.len() + 1];
    for &(from, to) in jumps {
        for (at, change) in [(from.min(to) + 1, 1), (from.max(to) + 1, -1)] {
            *if from < to { &mut gaps[at].jumps } else { &mut gaps[at].loops } += change;
        }
    }
    for (at, item) in items.iter().enumerate() {
        let (before, gap) = (gaps[at], &mut gaps[at + 1]);
        let (jumps, loops) = (before.jumps + gap.jumps, before.loops + gap.loops);
        *gap = Gap { jumps, loops, passed: before.offset, is_closed: false, ..before };
        if let Item::Code(chosen) = item {
            gap.offset += chosen.bytes();
            gap.passed = gap.offset - 2 * chosen.cases().len() as u32;
            gap.depth += chosen.stack_growth();
            gap.is_closed =
                chosen.last_step().settles() || matches!(chosen.last_step(), Step::Jump(_));
        }
    }
    gaps
}

/// The gaps to cut at, in order.
fn choose(gaps: &[Gap]) -> Vec<usize> {
    let (mut cuts, mut start, mut at) = (Vec::new(), 0, 1);
    while let Some(gap) = gaps.get(at) {
        let length = |gap: &Gap| gap.passed - gaps[start].offset;
        if length(gap) > MAX_STRETCH {
            let cost = |&candidate: &usize| {
                let gap = &gaps[candidate];
                let added = gap.jumps as u32 + u32::from(!gap.is_closed);
                let is_too_long = length(gap) + GROWTH * added > MAX_STRETCH;
                let is_early = length(gap) < MAX_STRETCH / 2;
                (is_too_long, gap.loops, is_early, gap.depth > 0 && !gap.is_closed, added)
            };
            let candidates = (start + 1..at).rev().filter(|&it| length(&gaps[it]) > 0);
            at = candidates.min_by_key(cost).expect("an instruction is shorter than a stretch");
            cuts.push(at);
            start = at;
        } else if gap.is_closed && gap.jumps == 0 {
            start = at;
        }
        at += 1;
    }
    cuts
}

/// Steps that settle and do nothing else. Every VM of this format has them.
fn settle(beside: &Action, depth: isize, labels: &mut Labels) -> Vec<Item<Action>> {
    if depth == 0 {
        let next = labels.fresh();
        let jump = Action { is_far: true, ..beside.sibling(Step::Jump(Reach::Ahead), Arg::Top) };
        return vec![Item::Code(jump.to(next)), Item::Label(next)];
    }
    // A jump needs an empty stack.
    let service = Arg::Number(Service::CaughtKind as u32);
    let steps = [(Step::Push(Top), Arg::Top), (Step::Serve, service), (Step::Load(Top), Arg::Pop)];
    steps.map(|(step, arg)| Item::Code(beside.sibling(step, arg))).into()
}
