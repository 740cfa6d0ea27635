//! The verifier: one pass over the code, with one bit of scratch for each byte.
//!
//! With less scratch, each of several passes checks the targets in one part of the code.
//!
//! It proves what the interpreter does not check again. Each [`Rule`] is one of those facts.
#![deny(clippy::wildcard_enum_match_arm)]

use crate::image::{Body, FunctionRow, HandlerRow};
use crate::isa::{self, Flow, Operand, SHAPES, Service, beneath};
use crate::{LoadError, Rule};

/// How many cells a call takes from beneath `top`, and how many it leaves there.
pub(crate) type Arity = (usize, usize);

/// The most passes that a firmware which lends little RAM has to wait for.
const MAX_PASSES: usize = 32;

/// The cells of scratch with which verifying `code` takes one pass.
pub(crate) fn most_scratch(code: &[u8]) -> usize {
    code.len().div_ceil(32)
}

/// The cells of scratch that it needs.
pub(crate) fn least_scratch(code: &[u8]) -> usize {
    code.len() / (32 * MAX_PASSES) + 1
}

/// Checks all code. `marks` is at least one cell of zeroed scratch, and is left zeroed. `import` gives
/// a linked import's arity.
pub(crate) fn verify(
    body: &Body<'_>,
    marks: &mut [u32],
    import: &dyn Fn(usize) -> Option<Arity>,
) -> Result<(), LoadError> {
    let handlers = HandlerRow::table(body.handlers);
    let mut first = 0;
    loop {
        let mut verifier =
            Verifier { body, import, marks, first, handlers, at: 1, start: 0, end: 1, owed: 0 };
        let outcome = verifier.all().map_err(|rule| LoadError::Invalid(rule, verifier.at as u32));
        crate::clear(marks);
        first += 32 * marks.len();
        if outcome.is_err() || first >= body.code.len() {
            return outcome;
        }
    }
}

struct Verifier<'a> {
    body: &'a Body<'a>,
    import: &'a dyn Fn(usize) -> Option<Arity>,
    /// Up to `at`, the offsets that may be jumped to. After it, those that are jumped to.
    marks: &'a mut [u32],
    /// The offset that the first mark stands for.
    first: usize,
    /// The handlers of this function and of later ones.
    handlers: &'a [[u8; HandlerRow::BYTES]],
    /// The offset of the instruction being checked.
    at: usize,
    /// The extent of the function being checked.
    start: usize,
    end: usize,
    /// How many marks after `at` no instruction has met yet.
    owed: usize,
}

fn ensure(holds: bool, otherwise: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// The stack's depth after an effect.
fn after(depth: usize, (takes, gives): Arity) -> Result<usize, Rule> {
    Ok(depth.checked_sub(takes).ok_or(Rule::Underflow)? + gives)
}

impl Verifier<'_> {
    fn all(&mut self) -> Result<(), Rule> {
        let code = self.body.code;
        ensure(code.first() == Some(&isa::FINISH), Rule::Tiling)?;
        let mut rows = FunctionRow::table(self.body.functions);
        while let [row, rest @ ..] = rows {
            let function = FunctionRow::read(row);
            ensure(function.start as usize == self.end, Rule::Tiling)?;
            self.start = self.end;
            self.end = rest.first().map_or(code.len(), |row| FunctionRow::read(row).start as usize);
            self.function(function)?;
            rows = rest;
        }
        ensure(self.end == code.len(), Rule::Tiling)?;
        ensure(self.handlers.is_empty(), Rule::Handler)
    }

    fn function(&mut self, function: FunctionRow) -> Result<(), Rule> {
        let mut code = self.body.code.get(self.start..self.end).ok_or(Rule::Tiling)?;
        ensure(function.frame > function.takes.into() && function.gives <= 1, Rule::Frame)?;
        let (mut depth, mut flow) = (0, Flow::GoesOn);
        while let [opcode, rest @ ..] = code {
            self.at = self.end - code.len();
            code = rest;
            if depth == 0 && self.mark(self.at) == Some(true) {
                self.owed -= 1;
            }
            let shape = *SHAPES.get(usize::from(*opcode)).ok_or(Rule::Opcode)?;
            depth = after(depth, shape.stack_effect())?;
            let (mut jump, mut cases) = (None, 0);
            for operand in shape.operands() {
                let mut value = u32::from(*code.split_off_first().ok_or(Rule::PastEnd)?);
                if operand.bytes() > 1 {
                    let more = code.split_off(..operand.bytes() - 1).ok_or(Rule::PastEnd)?;
                    value |= isa::little_endian(more) << 8;
                }
                match operand {
                    Operand::None | Operand::Byte | Operand::Half | Operand::Word => {}
                    Operand::Local | Operand::FarLocal => {
                        ensure(value < function.frame.into(), Rule::Local)?;
                    }
                    Operand::Global => ensure(value < self.body.global_cells, Rule::Global)?,
                    Operand::Count => ensure(value < 32, Rule::Immediate)?,
                    Operand::Divisor | Operand::FarDivisor => {
                        ensure(value as i32 > 0, Rule::Immediate)?;
                    }
                    Operand::Ahead | Operand::Back | Operand::Far => jump = operand.distance(value),
                    Operand::Cases => cases = value as usize,
                    Operand::Function | Operand::FarFunction => {
                        depth = after(depth, self.callee(value)?)?;
                    }
                    Operand::Import => {
                        depth = after(depth, (self.import)(value as usize).ok_or(Rule::Callee)?)?;
                    }
                    Operand::Service => depth = after(depth, service(value)?)?,
                    // The last argument lies beneath the function's index.
                    Operand::Arity => {
                        depth = after(depth, ((value as usize & 0xFF) + 1, value as usize >> 8))?;
                    }
                }
            }
            let mut table = code.split_off(..2 * cases).ok_or(Rule::PastEnd)?;
            // Each distance in turn: the operand's, or the table's.
            while let Some(distance) = jump.take().or_else(|| next_case(&mut table)) {
                ensure(depth == 0, Rule::Leftover)?;
                self.target((self.end - code.len()).wrapping_add_signed(distance as isize))?;
            }
            ensure(depth <= self.body.operand_cells as usize, Rule::Overflow)?;
            flow = shape.flow();
            if flow != Flow::GoesOn {
                ensure(depth == 0, Rule::Leftover)?;
                ensure(flow == Flow::Ends || flow as u8 == function.gives, Rule::Results)?;
            }
        }
        ensure(flow != Flow::GoesOn, Rule::PastEnd)?;
        self.handlers(function.frame)?;
        // A mark that is still owed lies inside an instruction, or where the stack is not empty.
        ensure(self.owed == 0, Rule::Target)
    }

    fn callee(&self, index: u32) -> Result<Arity, Rule> {
        let row = FunctionRow::table(self.body.functions).get(index as usize);
        let function = FunctionRow::read(row.ok_or(Rule::Callee)?);
        Ok((function.takes.into(), function.gives.into()))
    }

    /// Checks the handlers that start in this function.
    fn handlers(&mut self, frame: u16) -> Result<(), Rule> {
        let mut covered = self.start as u32;
        while let [row, rest @ ..] = self.handlers {
            let handler = HandlerRow::read(row);
            if handler.start as usize >= self.end {
                break;
            }
            let in_order = covered <= handler.start && handler.start < handler.end;
            let fits = handler.end as usize <= self.end && handler.frame == frame;
            ensure(in_order && fits, Rule::Handler)?;
            self.target(handler.target as usize)?;
            (covered, self.handlers) = (handler.end, rest);
        }
        Ok(())
    }

    fn target(&mut self, target: usize) -> Result<(), Rule> {
        ensure((self.start..self.end).contains(&target), Rule::Target)?;
        if self.mark(target) == Some(false) {
            ensure(target > self.at, Rule::Target)?;
            self.owed += 1;
        }
        Ok(())
    }

    /// Marks `offset`, and says whether it was marked already, unless that is for another pass.
    fn mark(&mut self, offset: usize) -> Option<bool> {
        let cell = self.marks.get_mut(offset.wrapping_sub(self.first) / 32)?;
        let bit = 1 << (offset % 32);
        Some(core::mem::replace(cell, *cell | bit) & bit != 0)
    }
}

fn service(number: u32) -> Result<Arity, Rule> {
    let (takes, gives) = Service::from_number(number).ok_or(Rule::Opcode)?.cells();
    Ok((beneath(takes), beneath(gives)))
}

fn next_case(table: &mut &[u8]) -> Option<i32> {
    let (distance, rest) = table.split_first_chunk()?;
    *table = rest;
    Some(u16::from_le_bytes(*distance).into())
}
