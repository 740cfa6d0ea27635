//! What the verifier needs to know of each row, worked out from its steps at compile time.

use super::{ROWS, Reach, Source, Step, beneath};
use crate::numbered;

numbered! {
    /// What an operand's bytes mean.
    Operand {
        /// There is no operand.
        None,
        /// Any one byte.
        Byte,
        /// A cell of the frame.
        Local,
        /// A cell of the globals.
        Global,
        /// A shift count.
        Count,
        /// A positive number.
        Divisor,
        /// A distance ahead.
        Ahead,
        /// A distance back.
        Back,
        /// The number of distances that follow the instruction.
        Cases,
        /// An index into the function table.
        Function,
        /// An index into the imports.
        Import,
        /// A service's number.
        Service,
        /// Any two bytes.
        Half,
        /// A cell of the frame, in two bytes.
        FarLocal,
        /// An index into the function table, in two bytes.
        FarFunction,
        /// The cells that a call takes from the stack, then those that it leaves there.
        Arity,
        /// Any four bytes.
        Word,
        /// A positive number, in four bytes.
        FarDivisor,
        /// A signed distance, in four bytes.
        Far,
    }
}

impl Operand {
    /// Its size in the code.
    #[inline]
    pub const fn bytes(self) -> usize {
        match self as u8 {
            0 => 0,
            kind if kind < Self::Half as u8 => 1,
            kind if kind < Self::Word as u8 => 2,
            _ => 4,
        }
    }

    /// How far from the end of its instruction the operand jumps, if it is a distance.
    #[inline]
    pub const fn distance(self, value: u32) -> Option<i32> {
        match self {
            Self::Ahead | Self::Far => Some(value as i32),
            Self::Back => Some((value as i32).wrapping_neg()),
            _ => None,
        }
    }
}

impl Source {
    /// The operand that it reads from the code.
    pub const fn operand(self) -> Operand {
        match self {
            Self::Top | Self::Pop | Self::Same | Self::Zero | Self::One => Operand::None,
            Self::Local => Operand::Local,
            Self::FarLocal => Operand::FarLocal,
            Self::Global => Operand::Global,
            Self::U8 => Operand::Byte,
            Self::I16 | Self::Constant | Self::Frame => Operand::Half,
            Self::I32 => Operand::Word,
            Self::Count => Operand::Count,
            Self::Divisor => Operand::Divisor,
            Self::FarDivisor => Operand::FarDivisor,
        }
    }
}

impl Step {
    /// The values that it fetches or sets, in order; `Top` where there is none.
    pub const fn sources(self) -> [Source; 2] {
        match self {
            Self::Load(source)
            | Self::Push(source)
            | Self::Set(source)
            | Self::Op(_, source)
            | Self::Reverse(_, source)
            | Self::Test(_, source)
            | Self::Read(_, source)
            | Self::Branch(_, source)
            | Self::Loop(_, source)
            | Self::Call(source) => [source, Source::Top],
            Self::Write(_, reference, index) => [index, reference],
            _ => [Source::Top; 2],
        }
    }

    /// The operands that it reads from the code, in order.
    pub const fn operands(self) -> [Operand; 2] {
        let [first, second] = self.sources();
        match self {
            Self::Branch(..) => [first.operand(), Operand::Ahead],
            Self::Loop(..) => [first.operand(), Operand::Back],
            Self::Jump(Reach::Ahead) => [Operand::None, Operand::Ahead],
            Self::Jump(Reach::Back) => [Operand::None, Operand::Back],
            Self::Jump(Reach::Far) => [Operand::None, Operand::Far],
            Self::Switch => [Operand::Cases, Operand::None],
            Self::Call(Source::U8) => [Operand::Function, Operand::None],
            Self::Call(_) => [Operand::FarFunction, Operand::None],
            Self::CallValue => [Operand::Arity, Operand::None],
            Self::Firmware => [Operand::Import, Operand::None],
            Self::Serve => [Operand::Service, Operand::None],
            _ => [first.operand(), second.operand()],
        }
    }

    /// How many cells it takes from beneath `top`, and how many it then leaves there. A call's
    /// own effect depends on its operand, and is not counted.
    pub const fn stack_effect(self) -> (usize, usize) {
        let [first, second] = self.sources();
        let pops = matches!(first, Source::Pop) as usize + matches!(second, Source::Pop) as usize;
        match self {
            Self::Push(_) => (pops, 1),
            Self::Swap => (1, 1),
            Self::Long(op) => (beneath(op.cells().0), beneath(op.cells().1)),
            Self::ReturnPair => (1, 0),
            _ => (pops, 0),
        }
    }

    /// Whether it may go anywhere but to the next step, so that it must end its row.
    pub const fn leaves(self) -> bool {
        use Step::*;
        !matches!(self.flow(), Flow::GoesOn)
            || matches!(
                self,
                Branch(..) | Loop(..) | Switch | Call(_) | CallValue | Firmware | Serve
            )
    }

    const fn flow(self) -> Flow {
        match self {
            Self::Jump(_) | Self::Finish => Flow::Ends,
            Self::Return => Flow::Returns,
            Self::ReturnPair => Flow::ReturnsPair,
            _ => Flow::GoesOn,
        }
    }
}

/// Whether the next instruction can follow this one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Returns,
    ReturnsPair,
    Ends,
    GoesOn,
}

/// The cells above its starting depth that an instruction may touch: three that its steps push,
/// one for `top` during a call, and two for a waiting call's deadline.
pub(crate) const SCRATCH_CELLS: usize = 6;

/// A row, in one word: its flow, the cells that it takes and leaves (2 bits each), and its
/// operands in the order in which they are stored (5 bits each).
#[derive(Clone, Copy)]
pub(crate) struct Shape(u32);

impl Shape {
    /// Also checks what the interpreter assumes of every row.
    const fn of(row: &[Step]) -> Self {
        assert!(!row.is_empty() && row.len() <= super::MAX_STEPS);
        let (mut takes, mut leaves, mut operands, mut named_local) = (0, 0usize, 0u32, false);
        let mut at = 0;
        while at < row.len() {
            let step = row[at];
            at += 1;
            assert!(at == row.len() || !step.leaves());
            assert!(match step {
                Step::Set(to) =>
                    matches!(to, Source::Local | Source::FarLocal | Source::Same | Source::Global),
                Step::Call(index) => matches!(index, Source::U8 | Source::I16),
                _ => true,
            });
            let (pops, pushes) = step.stack_effect();
            takes += pops.saturating_sub(leaves);
            leaves = leaves.saturating_sub(pops) + pushes;
            assert!(takes <= 3 && leaves <= 3);
            let mut nth = 0;
            while nth < 2 {
                named_local |= matches!(step.sources()[nth], Source::Local);
                assert!(named_local || !matches!(step.sources()[nth], Source::Same));
                if step.operands()[nth].bytes() > 0 {
                    assert!(operands < 1 << 20, "a row has at most five operands");
                    operands = operands << 5 | step.operands()[nth] as u32;
                }
                nth += 1;
            }
        }
        let flow = row[row.len() - 1].flow() as u32;
        Self(operands << 6 | (leaves as u32) << 4 | (takes as u32) << 2 | flow)
    }

    #[inline]
    pub fn flow(self) -> Flow {
        match self.0 & 3 {
            0 => Flow::Returns,
            1 => Flow::ReturnsPair,
            2 => Flow::Ends,
            _ => Flow::GoesOn,
        }
    }

    #[inline]
    pub fn stack_effect(self) -> (usize, usize) {
        (self.0 as usize >> 2 & 3, self.0 as usize >> 4 & 3)
    }

    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Operand> {
        let mut rest = self.0 >> 6;
        core::iter::from_fn(move || {
            let bits = rest & 31;
            rest >>= 5;
            Operand::from_number(bits).filter(|&operand| operand != Operand::None)
        })
    }
}

/// Each opcode's shape.
pub(crate) static SHAPES: [Shape; ROWS.len()] = {
    assert!(ROWS.len() <= 256 && matches!(ROWS[super::FINISH as usize], [Step::Finish]));
    let mut shapes = [Shape(0); ROWS.len()];
    let mut opcode = 0;
    while opcode < ROWS.len() {
        shapes[opcode] = Shape::of(ROWS[opcode]);
        opcode += 1;
    }
    shapes
};
