//! [`ROWS`] in few bytes, for the interpreter that reads it at run time.

use super::{ROWS, Source, Step, operand_bytes};

/// Each distinct step once, and each row as a run of indices into those.
struct Packed<const DISTINCT: usize, const TOTAL: usize> {
    steps: [Step; DISTINCT],
    distinct: usize,
    runs: [u8; TOTAL],
    /// Where each row's run starts, below the size of its operands in the top four bits.
    starts: [u16; ROWS.len() + 1],
}

const TOTAL: usize = {
    let (mut total, mut opcode) = (0, 0);
    while opcode < ROWS.len() {
        total += ROWS[opcode].len();
        opcode += 1;
    }
    assert!(total < 1 << 12);
    total
};

/// Stands in for `==`, which is not yet `const`.
const fn key(step: Step) -> u32 {
    let (kind, detail) = match step {
        Step::Load(_) => (0, 0),
        Step::Push(_) => (1, 0),
        Step::Set(_) => (2, 0),
        Step::Swap => (3, 0),
        Step::Op(op, _) => (4, op as u8),
        Step::Reverse(op, _) => (5, op as u8),
        Step::Apply(op) => (6, op as u8),
        Step::Test(condition, _) => (7, condition as u8),
        Step::Long(op) => (8, op as u8),
        Step::Read(width, _) => (9, width as u8),
        Step::Write(width, ..) => (10, width as u8),
        Step::Branch(condition, _) => (11, condition as u8),
        Step::Loop(condition, _) => (12, condition as u8),
        Step::Jump(reach) => (13, reach as u8),
        Step::Switch => (14, 0),
        Step::Call(_) => (15, 0),
        Step::CallValue => (16, 0),
        Step::Firmware => (17, 0),
        Step::Return => (18, 0),
        Step::ReturnPair => (19, 0),
        Step::Serve => (20, 0),
        Step::Finish => (21, 0),
    };
    let [first, second] = step.sources();
    u32::from_le_bytes([kind, detail, first as u8, second as u8])
}

const fn pack<const DISTINCT: usize>() -> Packed<DISTINCT, TOTAL> {
    let mut packed = Packed {
        steps: [Step::Load(Source::Top); DISTINCT],
        distinct: 0,
        runs: [0; TOTAL],
        starts: [TOTAL as u16; ROWS.len() + 1],
    };
    let (mut keys, mut opcode, mut at) = ([0; DISTINCT], 0, 0);
    while opcode < ROWS.len() {
        let mut row = ROWS[opcode];
        assert!(operand_bytes(row) < 16);
        packed.starts[opcode] = (operand_bytes(row) << 12 | at) as u16;
        while let [step, rest @ ..] = row {
            let (key, mut index) = (key(*step), 0);
            while index < packed.distinct && keys[index] != key {
                index += 1;
            }
            (keys[index], packed.steps[index]) = (key, *step);
            packed.distinct += (index == packed.distinct) as usize;
            packed.runs[at] = index as u8;
            (row, at) = (rest, at + 1);
        }
        opcode += 1;
    }
    packed
}

static PACKED: Packed<{ pack::<256>().distinct }, TOTAL> = pack();

/// The size of an opcode's operands, and its steps.
#[inline]
pub(crate) fn unpack(opcode: u8) -> Option<(usize, impl Iterator<Item = Step>)> {
    let &[start, end] = PACKED.starts.get(usize::from(opcode)..)?.first_chunk()?;
    let run = PACKED.runs.get(usize::from(start & 0xFFF)..usize::from(end & 0xFFF))?;
    let steps = run.iter().map_while(|&index| PACKED.steps.get(usize::from(index)).copied());
    Some((usize::from(start >> 12), steps))
}
