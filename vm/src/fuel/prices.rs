//! The work that slow operations pay, from the most instructions that each was measured to take.
#![deny(clippy::wildcard_enum_match_arm)]

use super::work;
use crate::arith::{Binary, Condition, Unary, Wide};
use crate::isa::{ROWS, Source, Step};

/// Picks this processor's figure. One that is not named takes the largest, so that a script never
/// needs more fuel on a board than it did on the desktop.
const fn on(thumb1: u32, thumb2: u32, rv32im: u32) -> u32 {
    assert!(thumb1 >= thumb2 && thumb1 >= rv32im);
    if cfg!(thumb2) {
        thumb2
    } else if cfg!(rv32im) {
        rv32im
    } else {
        thumb1
    }
}

/// The same for an operation that a floating-point unit does in a few instructions.
const fn soft_float(thumb1: u32, rv32im: u32) -> u32 {
    on(thumb1, if cfg!(target_abi = "eabihf") { 0 } else { thumb1 }, rv32im)
}

/// The instructions that a step can take beyond those that its bytes pay for.
const fn instructions(step: Step) -> u32 {
    use Step::*;
    match step {
        Op(op, _) | Reverse(op, _) => binary(op),
        Apply(op) => unary(op),
        Long(op) => wide(op),
        Test(condition, _) | Branch(condition, _) | Loop(condition, _) => {
            if condition as u8 >= Condition::FEq as u8 { soft_float(50, 50) } else { 0 }
        }
        Call(_) | CallValue => on(25, 0, 0),
        Return | ReturnPair => on(25, 0, 0),
        Read(_, Source::Pop) => on(25, 0, 0),
        Load(_) | Push(_) | Set(_) | Swap | Read(..) | Write(..) | Jump(_) | Switch | Serve
        | Firmware | Finish => 0,
    }
}

const fn binary(op: Binary) -> u32 {
    use Binary::*;
    match op {
        Mul => on(50, 0, 0),
        Div | Rem | DivU | RemU => on(325, 0, 0),
        FAdd | FSub | FMul => soft_float(275, 200),
        FDiv => soft_float(325, 200),
        Add | Sub | WrapAdd | WrapSub | WrapMul | And | Or | Xor | Shl | Shr | ShrU | Rotate
        | Bound => 0,
    }
}

const fn unary(op: Unary) -> u32 {
    use Unary::*;
    match op {
        IntToFloat | UnsignedToFloat => soft_float(75, 75),
        FloatToInt | FloatToUnsigned => soft_float(225, 150),
        Sqrt => soft_float(750, 400),
        FitU8 | FitI8 | FitU16 | FitI16 | FitU31 => 0,
    }
}

const fn wide(op: Wide) -> u32 {
    use Wide::*;
    match op {
        Add | Sub | Less => 0,
        Shl | Shr | Product => on(50, 0, 0),
        Mul => on(275, 0, 75),
        Div | Rem => on(1100, 500, 700),
        ToFloat | FromFloat => on(300, 75, 225),
    }
}

/// The work that an instruction with these steps pays before it starts, besides that of its bytes.
pub const fn price(mut steps: &[Step]) -> i32 {
    /// The `small` interpreter unpacks each step as it comes to it.
    const UNPACKING: u32 = if cfg!(feature = "small") { on(175, 125, 150) } else { 0 };
    let mut sum = 0;
    while let [step, rest @ ..] = steps {
        (sum, steps) = (sum + instructions(*step) + UNPACKING, rest);
    }
    work(sum)
}

/// Each opcode's price, for the interpreter that reads the rows at run time.
pub(crate) static PRICES: [u8; ROWS.len()] = {
    let (mut prices, mut opcode) = ([0; ROWS.len()], 0);
    while opcode < ROWS.len() {
        assert!(price(ROWS[opcode]) <= u8::MAX as i32);
        prices[opcode] = price(ROWS[opcode]) as u8;
        opcode += 1;
    }
    prices
};

/// The work of what the scheduler does between instructions. It is the same on every processor.
pub(crate) struct Chore;

impl Chore {
    /// Leaving the inner loop for a service, a wait or a task's end, and coming back.
    pub const STOP: i32 = work(300);
    /// Changing tasks, or asking a waiting call again, apart from looking at the tasks.
    pub const SWITCH: i32 = work(200);
    /// Comparing one task's place in line with another's, and any other look at its record.
    pub const COMPARE: i32 = work(50);
    pub const GLANCE: i32 = work(25);
    /// How far one round of asking the waiting calls may overdraw, so that even a slice with little
    /// fuel can find that there is nothing to do.
    pub const OVERDRAFT: i32 = work(5000);
    /// One step in the search for a fault's handler.
    pub const HANDLER: i32 = work(50);
    /// Printing one item, and each of its bytes. These are the stock firmware's.
    pub const PRINT: i32 = work(1750);
    pub const PRINTED_BYTE: i32 = work(75);
    /// The bytes that are copied, filled or compared for one of work.
    pub const BYTES_PER_WORK: u32 = 2;
}
