//! Covers a run of steps with the cheapest rows of the instruction table.
//!
//! Nothing here knows which fused rows there are. A step that no row does is spelt out in simpler
//! ones, until it reaches the rows that take everything from the stack.

use super::Level;
use super::code::{Action, Arg, Item, Labels};
use crate::ir::{Binary, Condition, FaultKind, wrapping};
use puce_vm::isa::{self, CONSTANT_BIT, ROWS, Reach, Source, Source::Top, Step};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::sync::LazyLock;

/// An instruction: its row, and an action for each of the row's steps.
#[derive(Clone, Debug)]
pub struct Chosen {
    pub opcode: u8,
    pub actions: Vec<Action>,
}

/// The rows as a tree of their steps.
#[derive(Default)]
struct Node {
    opcode: Option<u8>,
    next: FxHashMap<Step, Node>,
}

static TREE: LazyLock<Node> = LazyLock::new(|| {
    let mut root = Node::default();
    for (opcode, row) in (0..=u8::MAX).zip(ROWS) {
        let end = row.iter().fold(&mut root, |node, &step| node.next.entry(step).or_default());
        end.opcode = Some(opcode);
    }
    root
});

/// Roughly the processor instructions that a row takes, leaving out what any cover pays alike.
fn instructions(row: &[Step]) -> usize {
    let source = |source| match source {
        Source::Top | Source::Same | Source::Zero | Source::One => 0,
        Source::Local | Source::FarLocal | Source::Global | Source::Frame => 2,
        _ => 1,
    };
    let check = |step| match step {
        Step::Op(op, Source::Count | Source::Divisor | Source::FarDivisor) => {
            usize::from(op == Binary::Rem)
        }
        Step::Op(op, _) | Step::Reverse(op, _) => {
            op.faults().len() * (1 + usize::from(op == Binary::Mul))
        }
        Step::Push(_) | Step::Swap => 1,
        _ => 0,
    };
    // One load both fetches a first operand of one byte and advances; a wider one takes a sum too.
    let first = row.iter().flat_map(|step| step.operands()).find(|operand| operand.bytes() > 0);
    3 + usize::from(first.is_some_and(|operand| operand.bytes() > 1))
        + row
            .iter()
            .map(|&step| step.sources().map(source).iter().sum::<usize>() + check(step))
            .sum::<usize>()
}

fn cost(row: &[Step], level: Level) -> usize {
    let bytes = 1 + isa::operand_bytes(row);
    if level == Level::Size { 8 * bytes + instructions(row) } else { 8 * instructions(row) + bytes }
}

/// What is assumed for a step that has to be spelt out.
const SPELLING_COST: usize = 8 * 16;

/// The sources that can stand for `arg`, given the local that the row named last.
fn sources(arg: Arg, last_local: Option<u32>) -> SmallVec<[Source; 8]> {
    let possible: &[(Source, bool)] = match arg {
        Arg::Top => &[(Top, true)],
        Arg::Pop => &[(Source::Pop, true)],
        Arg::Global(_) => &[(Source::Global, true)],
        Arg::Frame(_) => &[(Source::Frame, true)],
        Arg::Slot(slot) => &[
            (Source::Same, last_local == Some(slot)),
            (Source::Local, slot < 256),
            (Source::FarLocal, true),
        ],
        Arg::Number(bits) => &[
            (Source::Zero, bits == 0),
            (Source::One, bits == 1),
            (Source::U8, bits < 256),
            (Source::I16, i16::try_from(bits as i32).is_ok()),
            (Source::I32, true),
            (Source::Count, bits < 32),
            (Source::Divisor, (1..256).contains(&bits)),
            (Source::FarDivisor, bits as i32 > 0),
            (Source::Constant, bits ^ CONSTANT_BIT <= u16::MAX.into()),
        ],
    };
    possible.iter().filter(|(_, fits)| *fits).map(|&(source, _)| source).collect()
}

/// The steps that would do `action`.
fn forms(action: &Action, last_local: Option<u32>) -> SmallVec<[Step; 12]> {
    let mut forms = SmallVec::new();
    let mut with = |form: &dyn Fn(Source) -> Step| {
        forms.extend(sources(action.args[0], last_local).into_iter().map(form));
    };
    match action.step {
        Step::Load(_) => with(&Step::Load),
        Step::Push(_) => with(&Step::Push),
        Step::Set(_) => with(&Step::Set),
        Step::Call(_) => with(&Step::Call),
        Step::Op(op, _) | Step::Reverse(op, _) => {
            let form = if let Step::Op(..) = action.step { Step::Op } else { Step::Reverse };
            with(&|source| form(op, source));
            if action.is_proven && wrapping(op) != op {
                with(&|source| form(wrapping(op), source));
            }
        }
        Step::Test(condition, _) => with(&|source| Step::Test(condition, source)),
        Step::Read(width, _) => with(&|source| Step::Read(width, source)),
        Step::Write(width, ..) => {
            // The index is fetched first, so the reference cannot count on an earlier local.
            for reference in sources(action.args[1], None) {
                with(&|index| Step::Write(width, reference, index));
            }
        }
        Step::Branch(..) | Step::Switch if action.is_far => {}
        Step::Branch(condition, _) => {
            let form = if action.is_backward { Step::Loop } else { Step::Branch };
            with(&|source| form(condition, source));
        }
        Step::Jump(_) if action.is_far => forms.push(Step::Jump(Reach::Far)),
        Step::Jump(_) if action.is_backward => forms.push(Step::Jump(Reach::Back)),
        Step::Switch if action.is_backward => {}
        step => forms.push(step),
    }
    forms
}

/// The faults that a step raises by itself.
pub fn faults(action: &Action) -> &'static [FaultKind] {
    match action.step {
        Step::Op(op, _) | Step::Reverse(op, _) if !action.is_proven => op.faults(),
        Step::Apply(op) => op.faults(),
        Step::Long(op) => op.faults(),
        Step::Call(_) | Step::CallValue => &[FaultKind::StackFull],
        Step::Firmware | Step::Serve => FaultKind::ALL,
        _ => &[],
    }
}

/// Whether a fault in one instruction made of both could still be shown in the right place: at
/// the last step that can raise its kind.
fn can_fuse(earlier: &Action, later: &Action) -> bool {
    let (inner, outer) = (earlier.origin.span, later.origin.span);
    let is_inside = earlier.origin.inlined == later.origin.inlined
        && inner.file == outer.file
        && outer.start <= inner.start
        && inner.end <= outer.end;
    is_inside || !faults(earlier).iter().any(|kind| faults(later).contains(kind))
}

/// Calls `found` with each row below `node` that does the actions from `length` on, and its length.
fn matches(
    node: &Node,
    actions: &[Action],
    length: usize,
    last_local: Option<u32>,
    found: &mut impl FnMut(u8, usize),
) {
    node.opcode.inspect(|&opcode| found(opcode, length));
    // Inside a row, a load of what `top` holds is left out.
    let is_idle = |action: &&Action| length > 0 && action.is_optional;
    let length = length + actions[length..].iter().take_while(is_idle).count();
    let Some(action) = actions.get(length).filter(|_| !node.next.is_empty()) else { return };
    if !actions[..length].iter().all(|earlier| can_fuse(earlier, action)) {
        return;
    }
    for step in forms(action, last_local) {
        let Some(next) = node.next.get(&step) else { continue };
        let named = step.sources().into_iter().zip(action.args).rev().find_map(|pair| match pair {
            (Source::Local, Arg::Slot(slot)) => Some(slot),
            _ => None,
        });
        matches(next, actions, length + 1, named.or(last_local), found);
    }
}

#[derive(Clone, Copy)]
enum Choice {
    Row(u8, usize),
    Skip,
    SpellOut,
}

/// The cheapest way on from each action.
fn choose(actions: &[Action], level: Level) -> Vec<Choice> {
    let mut best = vec![(0, Choice::Skip); actions.len() + 1];
    for at in (0..actions.len()).rev() {
        let mut options: SmallVec<[_; 16]> = smallvec![];
        matches(&TREE, &actions[at..], 0, None, &mut |opcode, length| {
            let total = cost(ROWS[usize::from(opcode)], level) + best[at + length].0;
            options.push((total, Choice::Row(opcode, length)));
        });
        if actions[at].is_optional {
            options.push((best[at + 1].0, Choice::Skip));
        } else if !options.iter().any(|option| matches!(option.1, Choice::Row(_, 1))) {
            options.push((SPELLING_COST + best[at + 1].0, Choice::SpellOut));
        }
        best[at] = options.into_iter().min_by_key(|option| option.0).expect("there is an option");
    }
    best.into_iter().map(|(_, choice)| choice).collect()
}

/// Covers all of `items`.
pub fn cover(items: Vec<Item<Action>>, labels: &mut Labels, level: Level) -> Vec<Item<Chosen>> {
    let (mut out, mut actions) = (Vec::new(), Vec::new());
    for item in items.into_iter().map(Some).chain([None]) {
        if let Some(Item::Code(action)) = item {
            actions.push(action);
            continue;
        }
        cover_run(std::mem::take(&mut actions), labels, level, &mut out);
        if let Some(Item::Label(label)) = item {
            out.push(Item::Label(label));
        }
    }
    out
}

fn cover_run(actions: Vec<Action>, labels: &mut Labels, level: Level, out: &mut Vec<Item<Chosen>>) {
    let choices = choose(&actions, level);
    let length = |choice| if let Choice::Row(_, length) = choice { length } else { 1 };
    let starts = std::iter::successors(Some(0), |&at| Some(at + length(*choices.get(at)?)));
    let path: Vec<Choice> =
        starts.take_while(|&at| at < actions.len()).map(|at| choices[at]).collect();
    let mut actions = actions.into_iter();
    if path.iter().any(|choice| matches!(choice, Choice::SpellOut)) {
        // The simpler steps may fuse with their neighbours, so start again.
        let mut items = Vec::new();
        for choice in path {
            for action in actions.by_ref().take(length(choice)) {
                match choice {
                    Choice::SpellOut => spell_out(action, labels, &mut items),
                    _ => items.push(Item::Code(action)),
                }
            }
        }
        return out.extend(cover(items, labels, level));
    }
    for choice in path {
        let covered = actions.by_ref().take(length(choice)).enumerate();
        let kept = covered.filter(|(nth, action)| *nth == 0 || !action.is_optional);
        let actions = kept.map(|(_, action)| action).collect();
        if let Choice::Row(opcode, _) = choice {
            out.push(Item::Code(Chosen { opcode, actions }));
        }
    }
}

fn has_row(action: &Action) -> bool {
    forms(action, None)
        .iter()
        .any(|step| TREE.next.get(step).is_some_and(|node| node.opcode.is_some()))
}

/// Says what `action` does in simpler steps.
fn spell_out(action: Action, labels: &mut Labels, out: &mut Vec<Item<Action>>) {
    let [arg, second] = action.args;
    let simple = |step, arg| action.sibling(step, arg);
    let (push, load) = (|arg| simple(Step::Push(Top), arg), |arg| simple(Step::Load(Top), arg));
    let swap = || simple(Step::Swap, Arg::Top);
    let popping = |step| Action { step, args: [Arg::Pop, Arg::Top], ..action.clone() };
    let jump = |target| Action {
        is_far: action.is_far,
        is_backward: action.is_backward,
        ..simple(Step::Jump(Reach::Ahead), Arg::Top).to(target)
    };
    // The step that does the same with the operands exchanged.
    let exchanged = match action.step {
        Step::Op(op, _) if !op.commutes() => Step::Reverse(op, Top),
        Step::Reverse(op, _) => Step::Op(op, Top),
        Step::Test(condition, _) => Step::Test(condition.swapped(), Top),
        step => step,
    };
    let actions = match action.step {
        Step::Push(_) => vec![push(Arg::Top), load(arg), swap()],
        Step::Op(..) | Step::Test(..) if arg != Arg::Pop => {
            vec![push(Arg::Top), load(arg), popping(exchanged)]
        }
        Step::Reverse(..) | Step::Read(..) if arg != Arg::Pop => {
            vec![push(arg), popping(action.step)]
        }
        Step::Op(..) => vec![swap(), popping(exchanged)],
        Step::Write(..) => {
            vec![push(second), push(arg), Action { args: [Arg::Pop; 2], ..action.clone() }]
        }
        Step::Test(condition @ (Condition::AnyBit | Condition::NoBit), _) => {
            let bits = if condition == Condition::AnyBit { Condition::Ne } else { Condition::Eq };
            vec![popping(Step::Op(Binary::And, Top)), simple(Step::Test(bits, Top), Arg::Number(0))]
        }
        Step::Test(condition, _) => match popping(Step::Test(condition.negated(), Top)) {
            _ if has_row(&popping(exchanged)) => vec![swap(), popping(exchanged)],
            opposite => vec![opposite, simple(Step::Op(Binary::Xor, Top), Arg::Number(1))],
        },
        Step::Branch(condition, _) if action.is_far || action.is_backward => {
            let past = labels.fresh();
            let skip = simple(Step::Branch(condition.negated(), Top), arg).to(past);
            return out.extend([
                Item::Code(skip),
                Item::Code(jump(action.targets[0])),
                Item::Label(past),
            ]);
        }
        Step::Branch(condition, _) => spell_out_branch(&action, condition),
        Step::Switch => {
            let hops: Vec<_> = action.targets.iter().map(|_| labels.fresh()).collect();
            let past = labels.fresh();
            let switch = Action { targets: hops.clone(), ..simple(Step::Switch, arg) };
            out.extend(
                [switch, simple(Step::Jump(Reach::Ahead), Arg::Top).to(past)].map(Item::Code),
            );
            for (hop, &target) in hops.into_iter().zip(&action.targets) {
                out.extend([Item::Label(hop), Item::Code(Action { is_far: true, ..jump(target) })]);
            }
            return out.push(Item::Label(past));
        }
        step => unreachable!("the instruction table lacks a row for {step:?}"),
    };
    out.extend(actions.into_iter().map(Item::Code));
}

/// Whether a branch has a row, and so leaves `top` as it was. Any other is worked out in `top`.
pub fn keeps_top(branch: &Action) -> bool {
    let Step::Branch(condition, _) = branch.step else { return true };
    let either_way = [condition, condition.negated()].map(|condition| Step::Branch(condition, Top));
    either_way.into_iter().all(|step| has_row(&branch.sibling(step, branch.args[0])))
}

fn spell_out_branch(action: &Action, condition: Condition) -> Vec<Action> {
    let (arg, target) = (action.args[0], action.targets[0]);
    let branch = |condition, arg| action.sibling(Step::Branch(condition, Top), arg).to(target);
    if arg != Arg::Pop && has_row(&branch(condition.swapped(), Arg::Pop)) {
        let (push, load) =
            (action.sibling(Step::Push(Top), Arg::Top), action.sibling(Step::Load(Top), arg));
        return vec![push, load, branch(condition.swapped(), Arg::Pop)];
    }
    // Each condition has an even number, and its negation the next: only the first has a test.
    let is_negation = condition as usize % 2 == 1;
    let test = match if is_negation { condition.negated() } else { condition } {
        Condition::AnyBit => Step::Op(Binary::And, Top),
        positive => Step::Test(positive, Top),
    };
    let on_result = if is_negation { Condition::Eq } else { Condition::Ne };
    vec![action.sibling(test, arg), branch(on_result, Arg::Number(0))]
}
