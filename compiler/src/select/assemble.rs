//! Turns one function into bytes.

use super::code::{Action, Arg, Item, Label, Labels};
use super::cover::{Chosen, cover, faults};
use super::emit::Emitter;
use super::placement::Placement;
use super::slots::Slots;
use super::stackify::StackPlan;
use super::{Level, flow, limit, stretches};
use crate::diagnostic::Diagnostic;
use crate::ir::{FaultKind, Function, LocalStorage, Origin, Program};
use crate::source::Span;
use puce_vm::fuel::MAX_STRETCH;
use puce_vm::isa::{self, Operand, ROWS, Reach, Step};
use std::ops::Range;

/// The most cells in a frame, and of a call's arguments.
const MAX_FRAME_CELLS: usize = u16::MAX as usize;
const MAX_ARGUMENT_CELLS: usize = 256;

/// A function's code, with offsets from its own start.
#[derive(Default)]
pub struct Assembled {
    pub code: Vec<u8>,
    pub frame: u32,
    /// The first cell of each of [`Function::locals`].
    pub locals: Vec<(Span, u32)>,
    /// The most cells that it keeps beneath `top`, and the most that stay there during a call.
    pub operand_cells: u32,
    pub cells_under_calls: u32,
    /// Code whose faults are caught, and where.
    pub handlers: Vec<(Range<u32>, u32)>,
    /// For each instruction's offset, the source of its last step and of each that can fault.
    pub origins: Vec<(u32, &'static [FaultKind], Origin)>,
}

pub fn assemble(
    program: &Program,
    placement: &Placement,
    function: &Function,
    level: Level,
) -> Result<Assembled, Diagnostic> {
    let params = function.params().len();
    let most_args = function.insts().map(|inst| inst.args.len()).fold(params, usize::max);
    limit("cells of arguments in one call", most_args, MAX_ARGUMENT_CELLS, function.span)?;
    let plan = StackPlan::new(function);
    let slots = Slots::new(function, &plan);
    let (mut frame, mut objects) = (slots.count as usize, Vec::new());
    for &bytes in &function.objects {
        objects.push(frame as u32);
        frame += bytes.div_ceil(4) as usize;
    }
    limit("cells of local variables in one function", frame, MAX_FRAME_CELLS, function.span)?;

    let emitter =
        Emitter { program, placement, function, plan: &plan, slots: &slots, objects: &objects };
    let runs = function.blocks.iter().enumerate().map(|(index, block)| emitter.block(index, block));
    let items = flow::lay_out(runs.collect(), (params as u32).checked_sub(1), slots.count, level);
    let mut labels = Labels(function.blocks.len());
    let items = cover(items, &mut labels, level);
    let (items, offsets) = relax(items, &mut labels, level);

    let locals = function.locals.iter().filter_map(|(name, storage)| match storage {
        LocalStorage::Variables(variables) => {
            Some((*name, *slots.variables.get(variables.first()?)?))
        }
        LocalStorage::Object(index) => Some((*name, objects[*index as usize])),
    });
    let mut out =
        Assembled { frame: frame.max(1) as u32, locals: locals.collect(), ..Assembled::default() };
    let mut depth = 0;
    for item in &items {
        if let Item::Code(chosen) = item {
            out.write(chosen, &offsets);
            out.follow_stack(chosen, &mut depth);
        }
    }
    Ok(out)
}

impl Chosen {
    fn row(&self) -> &'static [Step] {
        ROWS[usize::from(self.opcode)]
    }

    pub fn last_step(&self) -> Step {
        *self.row().last().expect("a row has steps")
    }

    pub fn last(&self) -> &Action {
        self.actions.last().expect("a row has steps")
    }

    /// The targets in its table.
    pub fn cases(&self) -> &[Label] {
        if self.last().step == Step::Switch { &self.last().targets } else { &[] }
    }

    pub fn bytes(&self) -> u32 {
        (1 + isa::operand_bytes(self.row()) + 2 * self.cases().len()) as u32
    }

    /// How far its targets may be.
    fn reach(&self) -> u32 {
        match self.last_step() {
            Step::Switch => u16::MAX.into(),
            Step::Jump(Reach::Far) => u32::MAX,
            _ => u8::MAX.into(),
        }
    }

    /// The instructions that do the same, and reach any target.
    pub fn lengthened(mut self, labels: &mut Labels, level: Level) -> Vec<Item<Self>> {
        self.actions.last_mut().expect("a row has steps").is_far = true;
        cover(self.actions.into_iter().map(Item::Code).collect(), labels, level)
    }

    /// How many more cells are on the stack after it.
    pub fn stack_growth(&self) -> isize {
        let growth = |(step, action): (&Step, &Action)| {
            let ((pops, pushes), (takes, gives)) = (step.stack_effect(), action.arity);
            (pushes + gives).cast_signed() - (pops + takes).cast_signed()
        };
        self.row().iter().zip(&self.actions).map(growth).sum()
    }
}

/// Lengthens the jumps that do not reach, until all do and no stretch is too long. Gives the offset
/// of each label.
fn relax(
    mut items: Vec<Item<Chosen>>,
    labels: &mut Labels,
    level: Level,
) -> (Vec<Item<Chosen>>, Vec<u32>) {
    // One lengthened jump can push the next out of reach: a growing margin cuts such chains short.
    let mut margin = 0;
    loop {
        let (mut offsets, mut end) = (vec![0; labels.0], 0);
        for item in &items {
            match item {
                Item::Label(label) => offsets[label.0] = end,
                Item::Code(chosen) => end += chosen.bytes(),
            }
        }
        let (mut relaxed, mut changed) = (Vec::with_capacity(items.len()), false);
        end = 0;
        for item in items {
            let Item::Code(chosen) = item else {
                relaxed.push(item);
                continue;
            };
            end += chosen.bytes();
            let reaches =
                |target: &Label| offsets[target.0].abs_diff(end) <= chosen.reach() - margin;
            if chosen.last().targets.iter().all(reaches) {
                relaxed.push(Item::Code(chosen));
                continue;
            }
            relaxed.extend(chosen.lengthened(labels, level));
            changed = true;
        }
        if !changed && (end <= MAX_STRETCH || !stretches::cut(&mut relaxed, labels, level)) {
            return (relaxed, offsets);
        }
        items = relaxed;
        if changed {
            margin = (2 * margin + 1).min(200);
        }
    }
}

impl Assembled {
    fn write(&mut self, chosen: &Chosen, offsets: &[u32]) {
        let start = self.code.len() as u32;
        let end = start + chosen.bytes();
        let distance = |target: &Label| offsets[target.0].wrapping_sub(end);
        let values = chosen.row().iter().zip(&chosen.actions).map(|(step, action)| {
            std::array::from_fn(|nth| match (step.operands()[nth], action.args[nth]) {
                (Operand::Ahead | Operand::Far, _) => distance(&action.targets[0]),
                (Operand::Back, _) => distance(&action.targets[0]).wrapping_neg(),
                (_, Arg::Slot(value) | Arg::Number(value) | Arg::Frame(value)) => value,
                (_, Arg::Global(cell)) => cell.into(),
                (_, Arg::Top | Arg::Pop) => 0,
            })
        });
        isa::encode(chosen.opcode, &values.collect::<Vec<_>>(), &mut self.code);
        self.code
            .extend(chosen.cases().iter().flat_map(|case| (distance(case) as u16).to_le_bytes()));

        let faulting = chosen.actions.iter().filter(|action| !faults(action).is_empty());
        self.origins.extend(faulting.map(|action| (start, faults(action), action.origin)));
        if self.origins.last().is_none_or(|last| last.0 != start) {
            self.origins.push((start, &[], chosen.last().origin));
        }
        if let Some(target) = chosen.last().handler.map(|handler| offsets[handler.0]) {
            match self.handlers.last_mut() {
                Some((range, last)) if (range.end, *last) == (start, target) => range.end = end,
                _ => self.handlers.push((start..end, target)),
            }
        }
    }

    fn follow_stack(&mut self, chosen: &Chosen, depth: &mut u32) {
        *depth = depth.strict_add_signed(chosen.stack_growth() as i32);
        if matches!(chosen.last_step(), Step::Call(_) | Step::CallValue) {
            let results = chosen.last().arity.1 as u32;
            self.cells_under_calls = self.cells_under_calls.max(*depth - results);
        }
        self.operand_cells = self.operand_cells.max(*depth);
    }
}
