//! Each opcode pays for the instructions that it takes, on each processor.
//!
//! `PUCE_EXHAUSTIVE=1` tries many more operands. With `--nocapture` this prints what the prices in
//! the VM are set from.

use fastrand::Rng;
use itertools::iproduct;
use puce_support::sketch::{Sketch, depths};
use puce_trials::Trial;
use puce_vm::arith::Binary;
use puce_vm::fuel::{INSTRUCTIONS_PER_FUEL, WORK_PER_FUEL};
use puce_vm::image::ImportRow;
use puce_vm::isa::Source::{Global, I16, I32, Local, Pop, Top, U8};
use puce_vm::isa::Step::*;
use puce_vm::isa::{self, CONSTANT_BIT, Operand, ROWS, Step};
use puce_vm::{Status, signature_hash};

use crate::boards::Emulated;
use crate::trial;

/// Enough rounds that a tick of the slowest timer is about one instruction in each.
const ROUNDS: u32 = 120;

/// The global that counts them, which no row is likely to write.
const COUNTER: u32 = 59;

/// Operands that take the long ways through software arithmetic.
const HARD: [u32; 12] = [
    0,
    1,
    3,
    0x0001_2345,
    0x0040_0001,
    0x3F80_0001,
    0xBF80_0000,
    0x4EFF_FFFF,
    0x5EFF_FFFF,
    0x7FFF_FFFF,
    CONSTANT_BIT,
    u32::MAX,
];

/// A loop that puts `values` on the stack and in the locals, and then runs the row if it is to.
/// The cheapest instructions bring the stack back to its depth, as some must in any script.
fn image(opcode: usize, values: [u32; 4], has_row: bool) -> Vec<u8> {
    let row = ROWS[opcode];
    let call = if row.contains(&CallValue) { (1, 0) } else { (0, 0) };
    let (needs, leaves) = depths(row, call);
    let mut image = Sketch::new(2);
    (image.constants, image.global_cells) = (vec![0; 16], COUNTER + 1);
    image.imports.push(ImportRow { hash: signature_hash("nothing()") });
    let start = image.here();
    (0..2).for_each(|local| _ = image.cells(&[values[local]]).step(Set(Local), local as u32));
    for nth in (1..=needs).rev() {
        image.step(Push(I32), values[nth]);
    }
    image.step(Load(I32), if row.contains(&CallValue) { 1 } else { values[0] });
    if has_row {
        // Operands take the two values in turn, and each value is also in the local of its number.
        let mut turns = [1, 0].into_iter().cycle();
        let mut next = || turns.next().unwrap();
        let mut value = |operand| match operand {
            Operand::Local | Operand::FarLocal | Operand::Global => next() as u32,
            Operand::Byte | Operand::Half | Operand::Word => values[next()],
            Operand::Divisor => values[1].clamp(1, 255),
            Operand::FarDivisor => values[1].clamp(1, i32::MAX as u32),
            Operand::Function | Operand::FarFunction | Operand::Count => 1,
            _ => 0,
        };
        let operands = Vec::from_iter(row.iter().map(|step| step.operands().map(&mut value)));
        isa::encode(opcode as u8, &operands, &mut image.code);
        image.repeat(Push(Top), needs.saturating_sub(leaves));
        image.repeat(Load(Pop), leaves.saturating_sub(needs));
    }
    image.repeat(Load(Pop), needs);
    image.step(Load(Global), COUNTER).step(Op(Binary::WrapAdd, U8), 1).step(Set(Global), COUNTER);
    let back = [[ROUNDS, image.here() + 4 - start]];
    let repeat = ROWS.iter().position(|row| *row == [Loop(puce_vm::arith::Condition::Lt, I16)]);
    isa::encode(repeat.unwrap() as u8, &back, &mut image.code);
    image.step(Return, 0).function(1, 0, 0).step(Return, 0).bytes()
}

/// The instructions that the row adds to a round, unless it faults on these values.
fn instructions(board: &mut Emulated, opcode: usize, values: [u32; 4]) -> Option<u64> {
    let [without, with] = [false, true].map(|has_row| {
        let image = image(opcode, values, has_row);
        let verdict = board.run(&Trial { fuel: u32::MAX, cells: 200, ..trial(&image) });
        (verdict.status.unwrap() == Status::Finished).then_some(verdict.longest)
    });
    Some((with? - without?) / u64::from(ROUNDS))
}

/// The instructions that it pays for.
fn paid(board: &mut Emulated, opcode: usize, values: [u32; 4]) -> u64 {
    let [without, with] = [false, true].map(|has_row| {
        let image = image(opcode, values, has_row);
        board.run(&Trial { fuel: 1, slices: u32::MAX, cells: 200, ..trial(&image) }).slices
    });
    let work = ((with - without) * WORK_PER_FUEL + ROUNDS / 2) / ROUNDS;
    (work * INSTRUCTIONS_PER_FUEL / WORK_PER_FUEL).into()
}

/// Whether its time depends much on its operands, on some processor.
fn varies(step: &Step) -> bool {
    use Binary::*;
    match step {
        Op(op, _) | Reverse(op, _) => {
            matches!(op, Mul | Div | Rem | DivU | RemU | FAdd | FSub | FMul | FDiv)
        }
        Apply(op) => op.fits().is_none(),
        step => matches!(step, Long(_) | Read(..)),
    }
}

#[test]
fn every_opcode_pays_for_its_time() {
    let samples = if std::env::var_os("PUCE_EXHAUSTIVE").is_some() { 400 } else { 24 };
    let mut unpaid = Vec::new();
    for mut board in Emulated::all() {
        let mut random = Rng::with_seed(1);
        for (opcode, row) in ROWS.iter().enumerate() {
            // The scripts of `slices` try these.
            if matches!(row, [Finish | Serve | Return | ReturnPair] | [Push(_), .., Firmware]) {
                continue;
            }
            let mut any = || match random.u8(..3) {
                0 => random.u32(..) >> random.u32(..32),
                _ => random.choice(HARD).unwrap(),
            };
            let samples = if row.iter().any(varies) { samples } else { 0 };
            let plain = iproduct!([0, 1, 3], [0, 1, 2, CONSTANT_BIT]).map(|(a, b)| [a, b, 0, 0]);
            let trials = Vec::from_iter(plain.chain((0..samples).map(|_| [(); 4].map(|()| any()))));
            let cost = |values| Some((instructions(&mut board, opcode, values)?, values));
            let (taken, values) = trials
                .into_iter()
                .filter_map(cost)
                .max()
                .unwrap_or_else(|| panic!("{row:?} always faults"));
            let paid = paid(&mut board, opcode, values);
            let line =
                format!("{}: {row:?} takes {taken} and pays {paid}, on {values:x?}", board.name);
            println!("{line}");
            unpaid.extend((taken > paid).then_some(line));
        }
    }
    assert!(unpaid.is_empty(), "{}", unpaid.join("\n"));
}
