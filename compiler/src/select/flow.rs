//! Lays the blocks out: skips empty ones, and turns loops round.

use super::code::{Action, Arg, Item, Label};
use super::emit::BlockSteps;
use super::{Level, top};
use puce_vm::isa::{Reach, Source::Top, Step};

/// The most steps that are copied to spare a jump.
const MAX_COPIED_STEPS: usize = 8;
/// The same for a jump ahead, where a copied test spares it on only one of its two ways.
const MAX_COPIED_AHEAD: usize = 3;

/// `last_argument` is the cell whose value `top` holds at the start. No reference reaches the first
/// `private` cells of the frame.
pub fn lay_out(
    mut runs: Vec<BlockSteps>,
    last_argument: Option<u32>,
    private: u32,
    level: Level,
) -> Vec<Item<Action>> {
    skip_empty(&mut runs);
    if level != Level::None {
        copy_short_targets(&mut runs, level);
    }
    let order = reachable(&runs);
    if level != Level::None {
        top::mark_known_loads(&mut runs, &order, last_argument, private);
        top::remove_dead_stores(&mut runs, &order, private);
    }

    let mut items = Vec::new();
    for (position, &index) in order.iter().enumerate() {
        let following = order.get(position + 1).map(|&index| Label(index));
        let run = &mut runs[index];
        if let (Some(last), Some(next)) = (run.actions.last_mut(), &mut run.next)
            && let Step::Branch(condition, _) = last.step
            && Some(*next) != following
            // Failing that, the way round a loop is the one to take without a second jump.
            && (Some(last.targets[0]) == following || next.0 <= index && last.targets[0].0 > index)
        {
            last.step = Step::Branch(condition.negated(), Top);
            std::mem::swap(&mut last.targets[0], next);
        }
        if let Some(next) = run.next.filter(|&next| Some(next) != following) {
            let jump = Action::new(Step::Jump(Reach::Ahead), Arg::Top, run.origin, run.handler);
            run.actions.push(jump.to(next));
        }
        items.push(Item::Label(Label(index)));
        items.extend(std::mem::take(&mut run.actions).into_iter().map(|mut action| {
            action.is_backward = action.targets.iter().any(|target| target.0 <= index);
            Item::Code(action)
        }));
    }
    items
}

impl BlockSteps {
    pub fn successors(&self) -> impl Iterator<Item = Label> {
        self.actions.last().into_iter().flat_map(|last| &last.targets).chain(&self.next).copied()
    }

    fn jumps(&self) -> bool {
        self.actions.last().is_some_and(|last| !last.targets.is_empty())
    }
}

fn skip_empty(runs: &mut [BlockSteps]) {
    let mut ends: Vec<Label> = (0..runs.len()).map(Label).collect();
    for (index, run) in runs.iter().enumerate().rev() {
        if let Some(next) = run.next.filter(|_| run.actions.is_empty()) {
            ends[index] = ends[next.0];
        }
    }
    for run in runs {
        let targets = run.actions.last_mut().into_iter().flat_map(|last| &mut last.targets);
        targets.chain(&mut run.next).for_each(|label| *label = ends[label.0]);
    }
}

/// Replaces a jump to a short test or return by a copy of it. That is what moves a loop's test to
/// its bottom, where it can fuse with the counting.
fn copy_short_targets(runs: &mut [BlockSteps], level: Level) {
    let mut is_header = vec![false; runs.len()];
    for (index, run) in runs.iter().enumerate() {
        run.successors().filter(|to| to.0 <= index).for_each(|to| is_header[to.0] = true);
    }
    for index in 0..runs.len() {
        let Some(Label(to)) = runs[index].next.filter(|_| !runs[index].jumps()) else { continue };
        let (run, target) = (&runs[index], &runs[to]);
        if to == index || run.handler != target.handler || target.actions.len() > MAX_COPIED_STEPS {
            continue;
        }
        if let Some(next) = decided(run, target) {
            runs[index].next = Some(next);
            continue;
        }
        let is_test = matches!(target.actions.last(), Some(Action { step: Step::Branch(..), .. }));
        let worth_it = match level {
            Level::Size => is_test && to < index && target.actions.len() <= 2,
            _ => {
                let is_short = target.actions.len() <= MAX_COPIED_AHEAD;
                (is_test || target.next.is_none())
                    && (to < index || to > index + 1 && !is_header[to] && is_short)
            }
        };
        if worth_it {
            let BlockSteps { actions, next, .. } = target.clone();
            if let Some(Action { step: Step::Load(_), args: [counter, _], .. }) = actions.first() {
                count_last(&mut runs[index].actions, *counter);
            }
            runs[index].actions.extend(actions);
            runs[index].next = next;
        }
    }
}

/// Moves the `counter += n` among the last few assignments to the very end, next to its test.
fn count_last(actions: &mut [Action], counter: Arg) {
    let is_plain = |action: &Action| ![Arg::Pop, Arg::Top, counter].contains(&action.args[0]);
    let mut end = actions.len();
    loop {
        let (length, step) = match &actions[..end] {
            [.., Action { step: Step::Load(_), .. }, Action { step: Step::Set(_), .. }] => {
                (2, None)
            }
            [.., Action { step: Step::Load(_), .. }, op, Action { step: Step::Set(_), .. }]
                if matches!(op.step, Step::Op(..)) && super::cover::faults(op).is_empty() =>
            {
                (3, Some(op.args[0]))
            }
            _ => return,
        };
        let assignment = &actions[end - length..end];
        let counts = assignment[0].args[0] == counter && assignment[length - 1].args[0] == counter;
        if counts && matches!(step, Some(Arg::Number(_))) {
            return actions[end - length..].rotate_left(length);
        }
        if !assignment.iter().all(is_plain) {
            return;
        }
        end -= length;
    }
}

/// Where a test of a cell against a number leads, if `run` ends by setting the cell to a number.
fn decided(run: &BlockSteps, test: &BlockSteps) -> Option<Label> {
    let [load, branch] = &test.actions[..] else { return None };
    let (Step::Load(_), Step::Branch(condition, _), Arg::Number(limit)) =
        (load.step, branch.step, branch.args[0])
    else {
        return None;
    };
    let is_move =
        |pair: &&[Action]| matches!((pair[0].step, pair[1].step), (Step::Load(_), Step::Set(_)));
    let mut moves = run.actions.rchunks_exact(2).take_while(is_move);
    let Arg::Number(value) = moves.find(|pair| pair[1].args[0] == load.args[0])?[0].args[0] else {
        return None;
    };
    if condition.holds(value, limit) { Some(branch.targets[0]) } else { test.next }
}

fn reachable(runs: &[BlockSteps]) -> Vec<usize> {
    let (mut reached, mut pending) = (vec![false; runs.len()], vec![Label(0)]);
    while let Some(Label(index)) = pending.pop() {
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(runs[index].successors().chain(runs[index].handler));
        }
    }
    (0..runs.len()).filter(|&index| reached[index]).collect()
}
