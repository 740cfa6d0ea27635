//! The instruction set.
//!
//! An instruction is a one-byte opcode, which picks a row of [`Step`]s in [`ROWS`], and then the
//! steps' operands, little-endian. They are stored last to first: the first is usually a local's
//! byte, and at the end it is fetched by the same load that advances the instruction pointer.

mod packed;
mod shape;
mod step;
mod table;

pub(crate) use packed::unpack;
pub use shape::Operand;
pub(crate) use shape::{Flow, SCRATCH_CELLS, SHAPES};
pub use step::{CONSTANT_BIT, Reach, Service, Source, Step, Width, beneath};
pub use table::ROWS;

/// The version of the instruction set and of the image format that this VM runs.
pub const FORMAT_VERSION: u8 = 1;

/// The opcode of [`Step::Finish`], with which all code begins.
pub const FINISH: u8 = 0;

/// The most steps in a row.
pub const MAX_STEPS: usize = 6;

/// The bytes that the operands of `steps` take, not counting a switch's table.
pub const fn operand_bytes(steps: &[Step]) -> usize {
    match steps {
        [] => 0,
        [first, rest @ ..] => {
            let [a, b] = first.operands();
            a.bytes() + b.bytes() + operand_bytes(rest)
        }
    }
}

/// An instruction read back from code, for tools.
#[derive(Clone, Debug)]
pub struct Instruction<'a> {
    /// Its opcode.
    pub opcode: u8,
    /// Each step with the values of its [`Step::operands`].
    pub steps: heapless::Vec<(Step, [u32; 2]), MAX_STEPS>,
    /// A switch's distances.
    pub table: &'a [[u8; 2]],
    /// The offset just past it, from which its jumps count.
    pub end: usize,
}

impl<'a> Instruction<'a> {
    /// Reads the instruction at `offset`, if a whole one is there.
    pub fn decode(code: &'a [u8], offset: usize) -> Option<Self> {
        let (&opcode, rest) = code.get(offset..)?.split_first()?;
        let row = *ROWS.get(usize::from(opcode))?;
        let (mut operands, rest) = rest.split_at_checked(operand_bytes(row))?;
        let mut steps = heapless::Vec::new();
        for &step in row {
            let values = step.operands().map(|operand| {
                let bytes;
                (operands, bytes) = operands.split_at(operands.len() - operand.bytes());
                little_endian(bytes)
            });
            steps.push((step, values)).ok()?;
        }
        let cases = match steps.last() {
            Some(&(Step::Switch, [cases, _])) => cases as usize,
            _ => 0,
        };
        let table = rest.as_chunks().0.get(..cases)?;
        Some(Self { opcode, steps, table, end: offset + 1 + operand_bytes(row) + 2 * cases })
    }

    /// The offsets that it may jump to.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        let jump = self.steps.last().and_then(|(step, values)| {
            let mut operands = step.operands().into_iter().zip(*values);
            operands.find_map(|(operand, value)| operand.distance(value))
        });
        let cases = self.table.iter().map(|&distance| i32::from(u16::from_le_bytes(distance)));
        jump.into_iter()
            .chain(cases)
            .map(|distance| self.end.wrapping_add_signed(distance as isize))
    }
}

/// Writes the instruction `opcode` with the values of each step's [`Step::operands`].
pub fn encode(opcode: u8, values: &[[u32; 2]], out: &mut impl Extend<u8>) {
    out.extend([opcode]);
    for (step, values) in ROWS[usize::from(opcode)].iter().zip(values).rev() {
        for (operand, value) in step.operands().into_iter().zip(values).rev() {
            out.extend(value.to_le_bytes().into_iter().take(operand.bytes()));
        }
    }
}

/// The number that up to four bytes hold.
#[inline]
pub(crate) fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |value, &byte| {
        crate::stay_small();
        value << 8 | u32::from(byte)
    })
}
