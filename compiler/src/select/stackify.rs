//! Decides which temps need no cell, because they can wait in `top` or on the operand stack for
//! their one use. Nothing is reordered: a temp that would be in the way gets a cell instead.

use crate::ir::{Block, Exit, Function, Op, Temp, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many temps may wait at once. It bounds the operand stack, apart from calls' arguments.
const MAX_WAITING: usize = 16;
/// How many early pushes may lie beneath an expression that has some of its own. Without a bound,
/// a chain of statements that each feed the next would push all their operands before the first.
const MAX_NESTED_PUSHES: usize = 4;

#[derive(Default)]
pub struct StackPlan {
    /// For each temp, whether it travels on the stack.
    pub is_stacked: Vec<bool>,
    /// How often each temp is read.
    pub uses: Vec<u32>,
    /// By block and instruction: arguments of a later call to push first, since they must lie
    /// beneath an argument whose computation starts there.
    pub early_pushes: FxHashMap<(usize, usize), Vec<Value>>,
}

/// A temp that has not met its use yet.
#[derive(Clone, Copy)]
struct PendingTemp {
    temp: Temp,
    /// The first instruction of the expression that computes it.
    start: usize,
    /// The most early pushes that are on the stack at once in that expression.
    pushes: usize,
    /// Whether it is the second of a pair.
    is_second: bool,
}

/// How an instruction takes its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StackedArguments {
    /// Only the last may be on the stack.
    Last,
    /// Any one of them.
    One,
    /// Either or both, in any order.
    Either,
    /// All of them on the stack, in order.
    All,
}

impl StackedArguments {
    fn of(op: Op) -> Self {
        match op {
            Op::Copy | Op::Get(_) | Op::Set(_) | Op::Unary(_) | Op::Read(_) | Op::Write(_) => {
                Self::Last
            }
            Op::Offset(_) => Self::Last,
            Op::Binary(_) | Op::Proven(_) | Op::Test(_) => Self::Either,
            _ => Self::All,
        }
    }
}

impl StackPlan {
    pub fn new(function: &Function) -> Self {
        let is_stacked = vec![false; function.temps as usize];
        let mut plan = Self { is_stacked, uses: function.use_counts(), ..Self::default() };
        let mut defined_at = vec![(usize::MAX, 0); function.temps as usize];
        for (index, block) in function.blocks.iter().enumerate() {
            for (at, inst) in block.insts.iter().enumerate() {
                inst.results.iter().for_each(|temp| defined_at[temp.index()] = (index, at));
            }
            Scan { plan: &mut plan, defined_at: &defined_at, block: index, waiting: Vec::new() }
                .run(block);
        }
        plan
    }

    pub fn stacks(&self, value: Value) -> bool {
        value.temp().is_some_and(|temp| self.is_stacked[temp.index()])
    }
}

struct Scan<'a> {
    plan: &'a mut StackPlan,
    defined_at: &'a [(usize, usize)],
    block: usize,
    waiting: Vec<PendingTemp>,
}

impl Scan<'_> {
    fn run(mut self, block: &Block) {
        for (at, inst) in block.insts.iter().enumerate() {
            let (start, pushes) = self.consume(&inst.args, StackedArguments::of(inst.op), at);
            let once = |temp: &Temp| self.plan.uses[temp.index()] == 1;
            if inst.results.is_empty() || !inst.results.iter().all(once) {
                // A statement has ended: a cell is cheaper than a push and a pop around it.
                self.waiting.clear();
                continue;
            }
            for (nth, &temp) in inst.results.iter().enumerate() {
                self.waiting.push(PendingTemp { temp, start, pushes, is_second: nth == 1 });
            }
            self.waiting.drain(..self.waiting.len().saturating_sub(MAX_WAITING));
        }
        let takes = if matches!(block.exit, Exit::Branch(..)) {
            StackedArguments::One
        } else {
            StackedArguments::All
        };
        self.consume(block.exit.args(), takes, block.insts.len());
    }

    /// Stacks those of `args` that wait uppermost, and gives the start of the whole expression
    /// and its early pushes.
    fn consume(&mut self, args: &[Value], takes: StackedArguments, at: usize) -> (usize, usize) {
        // From the top of the stack down, each with its position among the arguments.
        let mut taken: Vec<(usize, PendingTemp)> = Vec::new();
        for &waiting in self.waiting.iter().rev() {
            let Some(position) = args.iter().position(|&arg| arg == waiting.temp.into()) else {
                break;
            };
            let next = taken.last().map_or(args.len(), |&(position, _)| position);
            let fits = match takes {
                StackedArguments::Last => position + 1 == args.len(),
                StackedArguments::One => taken.is_empty(),
                StackedArguments::Either => true,
                // Nothing can be pushed between the halves of a pair.
                StackedArguments::All if taken.last().is_some_and(|(_, above)| above.is_second) => {
                    position + 1 == next
                }
                StackedArguments::All => position < next,
            };
            if !fits {
                break;
            }
            taken.push((position, waiting));
        }
        // For each that is taken, its own early pushes and those that go beneath it.
        let pushes = |taken: &[(usize, PendingTemp)]| -> SmallVec<[(usize, usize); 4]> {
            let added =
                |position, below| if takes == StackedArguments::All { position - below } else { 0 };
            let upwards = taken.iter().rev().enumerate();
            upwards.map(|(below, &(at, waiting))| (waiting.pushes, added(at, below))).collect()
        };
        let is_deep = |&(own, added): &_| own > 0 && added > 0 && own + added > MAX_NESTED_PUSHES;
        if takes == StackedArguments::All {
            while pushes(&taken).iter().any(is_deep) || !self.push_early(args, &taken) {
                taken.pop();
            }
        }
        taken.iter().for_each(|(_, waiting)| self.plan.is_stacked[waiting.temp.index()] = true);
        self.waiting.retain(|waiting| !args.contains(&waiting.temp.into()));
        let start = taken.iter().map(|(_, waiting)| waiting.start).min().unwrap_or(at);
        (start, pushes(&taken).iter().map(|(own, added)| own + added).max().unwrap_or(0))
    }

    /// Plans to push the arguments that lie beneath the stacked ones, if they exist by then.
    fn push_early(&mut self, args: &[Value], taken: &[(usize, PendingTemp)]) -> bool {
        let mut pushes = Vec::new();
        let mut from = 0;
        for &(position, waiting) in taken.iter().rev() {
            if from < position {
                pushes.push((waiting.start, &args[from..position]));
            }
            from = position + 1;
        }
        let exists = |start: usize, temp: Temp| {
            let (block, at) = self.defined_at[temp.index()];
            block != self.block || at < start
        };
        let mut needed =
            pushes.iter().flat_map(|&(start, values)| values.iter().map(move |v| (start, v)));
        if !needed.all(|(start, value)| value.temp().is_none_or(|temp| exists(start, temp))) {
            return false;
        }
        for (start, values) in pushes {
            let early = self.plan.early_pushes.entry((self.block, start)).or_default();
            early.splice(..0, values.iter().copied());
        }
        true
    }
}
