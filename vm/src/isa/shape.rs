//! What the verifier needs to know of each row, worked out from its steps at compile time.
#![deny(clippy::wildcard_enum_match_arm)]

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
        use Operand::*;
        match self {
            None => 0,
            Byte | Local | Global | Count | Divisor | Ahead | Back | Cases | Function | Import
            | Service => 1,
            Half | FarLocal | FarFunction | Arity => 2,
            Word | FarDivisor | Far => 4,
        }
    }

    /// How far from the end of its instruction the operand jumps, if it is a distance.
    #[inline]
    pub const fn distance(self, value: u32) -> Option<i32> {
        match self {
            Self::Ahead | Self::Far => Some(value as i32),
            Self::Back => Some((value as i32).wrapping_neg()),
            Self::None | Self::Byte | Self::Half | Self::Word | Self::Count | Self::Divisor => None,
            Self::FarDivisor | Self::Local | Self::FarLocal | Self::Global | Self::Cases => None,
            Self::Function | Self::FarFunction | Self::Import | Self::Service | Self::Arity => None,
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
        use Step::*;
        match self {
            Load(source) | Push(source) | Set(source) | Call(source) => [source, Source::Top],
            Op(_, source) | Reverse(_, source) | Read(_, source) => [source, Source::Top],
            Test(_, source) | Branch(_, source) | Loop(_, source) => [source, Source::Top],
            Write(_, reference, index) => [index, reference],
            Swap | Apply(_) | Long(_) | Jump(_) | Switch | CallValue | Firmware | Return
            | ReturnPair | Serve | Finish => [Source::Top; 2],
        }
    }

    /// The operands that it reads from the code, in order.
    pub const fn operands(self) -> [Operand; 2] {
        use Step::*;
        let [first, second] = self.sources();
        match self {
            Branch(..) => [first.operand(), Operand::Ahead],
            Loop(..) => [first.operand(), Operand::Back],
            Jump(Reach::Ahead) => [Operand::None, Operand::Ahead],
            Jump(Reach::Back) => [Operand::None, Operand::Back],
            Jump(Reach::Far) => [Operand::None, Operand::Far],
            Switch => [Operand::Cases, Operand::None],
            Call(Source::U8) => [Operand::Function, Operand::None],
            Call(Source::I16) => [Operand::FarFunction, Operand::None],
            Call(_) => panic!("a call names its function in one byte or two"),
            CallValue => [Operand::Arity, Operand::None],
            Firmware => [Operand::Import, Operand::None],
            Serve => [Operand::Service, Operand::None],
            Load(_) | Push(_) | Set(_) | Swap | Op(..) | Reverse(..) | Apply(_) | Test(..)
            | Long(_) | Read(..) | Write(..) | Return | ReturnPair | Finish => {
                [first.operand(), second.operand()]
            }
        }
    }

    /// How many cells it takes from beneath `top`, and how many it then leaves there. A call's
    /// own effect depends on its operand, and is not counted.
    pub const fn stack_effect(self) -> (usize, usize) {
        use Step::*;
        let [first, second] = self.sources();
        let pops = matches!(first, Source::Pop) as usize + matches!(second, Source::Pop) as usize;
        match self {
            Push(_) => (pops, 1),
            Swap => (1, 1),
            Long(op) => (beneath(op.cells().0), beneath(op.cells().1)),
            ReturnPair => (1, 0),
            Load(_) | Set(_) | Op(..) | Reverse(..) | Apply(_) | Test(..) | Read(..)
            | Write(..) | Branch(..) | Loop(..) | Jump(_) | Switch | Call(_) | CallValue
            | Firmware | Return | Serve | Finish => (pops, 0),
        }
    }

    /// Whether it may go anywhere but to the next step, so that it must end its row.
    pub const fn leaves(self) -> bool {
        !matches!(self.control(), Control::Straight)
    }

    /// Whether it pays for all the code that has been passed since the last step that did.
    pub const fn settles(self) -> bool {
        matches!(self.control(), Control::Settles(_))
    }

    const fn flow(self) -> Flow {
        match self.control() {
            Control::Straight => Flow::GoesOn,
            Control::Near(flow) | Control::Settles(flow) => flow,
        }
    }

    const fn control(self) -> Control {
        use Step::*;
        match self {
            Load(_) | Push(_) | Set(_) | Swap | Op(..) | Reverse(..) | Apply(_) | Test(..)
            | Long(_) | Read(..) | Write(..) => Control::Straight,
            Branch(..) | Loop(..) | Firmware => Control::Near(Flow::GoesOn),
            Jump(Reach::Ahead | Reach::Back) => Control::Near(Flow::Ends),
            Switch | Call(_) | CallValue | Serve => Control::Settles(Flow::GoesOn),
            Jump(Reach::Far) | Finish => Control::Settles(Flow::Ends),
            Return => Control::Settles(Flow::Returns),
            ReturnPair => Control::Settles(Flow::ReturnsPair),
        }
    }
}

/// Where a step can lead.
enum Control {
    /// To the next step.
    Straight,
    /// To an instruction within a byte's distance.
    Near(Flow),
    /// To anywhere, so it settles first.
    Settles(Flow),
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

/// A row, in one word: its flow, the cells that it takes and leaves (2 bits each), whether it
/// settles (1 bit), and its operands in the order in which they are stored (5 bits each).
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
            if let Step::Set(to) = step {
                use Source::{FarLocal, Global, Local, Same};
                assert!(matches!(to, Local | FarLocal | Same | Global));
            }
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
        let last = row[row.len() - 1];
        let effect = (leaves as u32) << 4 | (takes as u32) << 2;
        Self(operands << 7 | (last.settles() as u32) << 6 | effect | last.flow() as u32)
    }

    #[inline]
    pub fn flow(self) -> Flow {
        match (self.0 & 2 != 0, self.0 & 1 != 0) {
            (false, false) => Flow::Returns,
            (false, true) => Flow::ReturnsPair,
            (true, false) => Flow::Ends,
            (true, true) => Flow::GoesOn,
        }
    }

    #[inline]
    pub fn settles(self) -> bool {
        self.0 >> 6 & 1 != 0
    }

    #[inline]
    pub fn stack_effect(self) -> (usize, usize) {
        (self.0 as usize >> 2 & 3, self.0 as usize >> 4 & 3)
    }

    #[inline]
    pub fn operands(self) -> impl Iterator<Item = Operand> {
        let mut rest = self.0 >> 7;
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
