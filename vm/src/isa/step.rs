//! The steps that instructions are made of.
//!
//! `top` is the top of the operand stack, kept in a register. Loading replaces it; only `Push`
//! grows the stack beneath it. Whatever takes several cells finds the last in `top` and the others
//! beneath, in order, and leaves its results the same way.

use crate::arith::{Binary, Condition, Unary, Wide};

/// Where a step finds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// `top` itself.
    Top,
    /// The cell beneath `top`, which leaves the stack.
    Pop,
    /// One of the frame's first 256 cells (1 byte).
    Local,
    /// Any cell of the frame (2 bytes).
    FarLocal,
    /// The `Local` that this instruction named last.
    Same,
    /// One of the first 256 cells of the globals (1 byte).
    Global,
    /// The number 0.
    Zero,
    /// The number 1.
    One,
    /// An unsigned number (1 byte).
    U8,
    /// A signed number (2 bytes).
    I16,
    /// Any number (4 bytes).
    I32,
    /// A shift count, verified to be below 32 (1 byte).
    Count,
    /// A divisor, verified to be positive (1 byte).
    Divisor,
    /// A divisor, verified to be positive (4 bytes).
    FarDivisor,
    /// A reference into the first 64 KiB of the constants (2 bytes).
    Constant,
    /// A reference to a cell of the frame (2 bytes).
    Frame,
}

/// How an element is stored in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// One byte, read with zeros above.
    U8,
    /// One byte, read with its sign.
    I8,
    /// Two bytes, read with zeros above.
    U16,
    /// Two bytes, read with their sign.
    I16,
    /// A whole cell.
    Word,
}

impl Width {
    /// The element's size, which is also its alignment.
    #[inline(always)]
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::Word => 4,
        }
    }

    /// What reading gives back after `cell` was written.
    #[inline(always)]
    pub const fn truncate(self, cell: u32) -> u32 {
        match self {
            Self::U8 => cell as u8 as u32,
            Self::I8 => cell as i8 as u32,
            Self::U16 => cell as u16 as u32,
            Self::I16 => cell as i16 as u32,
            Self::Word => cell,
        }
    }
}

/// How a jump finds its target, counted from the end of its instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Up to 255 bytes ahead (1 byte).
    Ahead,
    /// Up to 255 bytes back (1 byte).
    Back,
    /// Anywhere in the function (4 bytes, signed).
    Far,
}

/// One thing that an instruction does. A step that may leave the straight line comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// `top = source`
    Load(Source),
    /// Puts the source on the stack, beneath `top`.
    Push(Source),
    /// `local or global = top`
    Set(Source),
    /// Exchanges `top` and the cell beneath it.
    Swap,
    /// `top = top op source`
    Op(Binary, Source),
    /// `top = source op top`
    Reverse(Binary, Source),
    /// `top = op top`
    Apply(Unary),
    /// `top = 1` if `top condition source` holds, else 0.
    Test(Condition, Source),
    /// A 64-bit operation on the stack.
    Long(Wide),
    /// `top = source[top]`, behind the data fence. An `I16` source reaches only RAM, and a
    /// `Constant` only the constants.
    Read(Width, Source),
    /// `first[second] = top`, behind the data fence. The second is fetched first.
    Write(Width, Source, Source),
    /// Jumps ahead (1 more byte) if `top condition source` holds.
    Branch(Condition, Source),
    /// Jumps back (1 more byte) if `top condition source` holds.
    Loop(Condition, Source),
    /// Jumps.
    Jump(Reach),
    /// A count (1 byte), then that many distances (2 bytes each): jumps ahead by the one that
    /// `top` picks, or goes on if there is none.
    Switch,
    /// Calls the function with this index.
    Call(Source),
    /// Calls the function whose index is `top`, with every argument beneath it. Its operand
    /// is the function's arity as the function table holds it (2 bytes).
    CallValue,
    /// Calls the imported firmware function with this index (1 byte).
    Firmware,
    /// Returns `top`.
    Return,
    /// Returns two cells.
    ReturnPair,
    /// The prefix: runs the [`Service`] with this number (1 byte), out of line.
    Serve,
    /// Ends the task.
    Finish,
}

macro_rules! services {
    ($(#[doc = $meaning:literal] $number:literal => $name:ident($takes:literal) -> $gives:literal,)*) => {
        crate::numbered! {
            /// A rare or long operation behind the prefix opcode.
            Service { $(#[doc = $meaning] $name = $number,)* }
        }

        impl Service {
            /// How many cells the service takes, and how many it gives.
            #[inline]
            pub const fn cells(self) -> (usize, usize) {
                let packed: u8 = match self { $(Self::$name => $takes << 4 | $gives,)* };
                (packed as usize >> 4, packed as usize & 15)
            }

            /// The service's line in the reference.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$name => $meaning,)* }
            }
        }
    };
}

// Stored images hold these numbers. A new service takes the next one.
services! {
    /// `(to, from, bytes)`: copies; the two may overlap.
    0 => Copy(3) -> 0,
    /// `(to, pattern, bytes)`: repeats the cell's four bytes, lowest first.
    1 => Fill(3) -> 0,
    /// `(a, b, bytes) -> bool`: whether the bytes are the same.
    2 => Equal(3) -> 1,
    /// `(low, high, format)`: hands a number to the firmware to print.
    3 => PrintNumber(3) -> 0,
    /// `(text, bytes, format)`: hands text to the firmware to print.
    4 => PrintText(3) -> 0,
    /// `() -> (low, high)`: the microseconds since the script started.
    5 => Now(0) -> 2,
    /// `(low, high)`: waits that long; with zero or less, lets the other ready tasks run first.
    6 => Sleep(2) -> 0,
    /// `(low, high)`: waits until `Now` gives that time.
    7 => SleepUntil(2) -> 0,
    /// `(function, first, count) -> n`: starts `function(n)` on `first + n`, the first idle task of these.
    8 => Spawn(3) -> 1,
    /// `(kind, message, bytes)`: raises a fault; with no bytes it has its kind's message.
    9 => Fail(3) -> 0,
    /// `(kind)`: raises a fault that has its kind's message.
    10 => Raise(1) -> 0,
    /// `() -> kind`: the last fault's kind.
    11 => CaughtKind(0) -> 1,
    /// `() -> (message, bytes)`: the last fault's message.
    12 => CaughtMessage(0) -> 2,
}

/// Set in a reference that points into the constants; the other bits are the offset.
pub const CONSTANT_BIT: u32 = 1 << 31;

/// How many of `cells` arguments or results lie beneath `top`.
#[inline(always)]
pub const fn beneath(cells: usize) -> usize {
    cells.saturating_sub(1)
}
