//! The machine's arithmetic on untyped cells. The compiler folds constants with it too.

use crate::FaultKind::{self, *};

/// An operation on two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// Signed sum; faults on overflow.
    Add,
    /// Signed difference; faults on overflow.
    Sub,
    /// Signed product; faults on overflow.
    Mul,
    /// Signed quotient, rounded toward zero.
    Div,
    /// Signed remainder, with the dividend's sign.
    Rem,
    /// Sum modulo 2³².
    WrapAdd,
    /// Difference modulo 2³².
    WrapSub,
    /// Product modulo 2³².
    WrapMul,
    /// Unsigned quotient.
    DivU,
    /// Unsigned remainder.
    RemU,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shift left; faults unless the count is below 32.
    Shl,
    /// Shift right, keeping the sign.
    Shr,
    /// Shift right, filling with zeros.
    ShrU,
    /// Rotation left, by the count modulo 32.
    Rotate,
    /// Float sum.
    FAdd,
    /// Float difference.
    FSub,
    /// Float product.
    FMul,
    /// Float quotient.
    FDiv,
    /// The left cell, an index; faults unless it is below the right one, unsigned.
    Bound,
}

#[inline(always)]
fn or_fault<T>(value: Option<T>, kind: FaultKind) -> Result<T, FaultKind> {
    match value {
        Some(value) => Ok(value),
        None => {
            core::hint::cold_path();
            Err(kind)
        }
    }
}

#[inline(always)]
fn require(holds: bool, kind: FaultKind) -> Result<(), FaultKind> {
    or_fault(holds.then_some(()), kind)
}

impl Binary {
    /// Computes `a op b`.
    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> Result<u32, FaultKind> {
        let (signed_a, signed_b) = (a as i32, b as i32);
        let (float_a, float_b) = (f32::from_bits(a), f32::from_bits(b));
        Ok(match self {
            Self::Add => or_fault(signed_a.checked_add(signed_b), Overflow)? as u32,
            Self::Sub => or_fault(signed_a.checked_sub(signed_b), Overflow)? as u32,
            // Thumb-1 needs a library call for a long product, and most factors are short.
            Self::Mul
                if cfg!(thumb1) && (a.wrapping_add(0x8000) | b.wrapping_add(0x8000)) >> 16 == 0 =>
            {
                a.wrapping_mul(b)
            }
            Self::Mul => or_fault(signed_a.checked_mul(signed_b), Overflow)? as u32,
            Self::Div => {
                require(b != 0, DivideByZero)?;
                or_fault(signed_a.checked_div(signed_b), Overflow)? as u32
            }
            Self::Rem => {
                require(b != 0, DivideByZero)?;
                signed_a.checked_rem(signed_b).unwrap_or(0) as u32
            }
            Self::WrapAdd => a.wrapping_add(b),
            Self::WrapSub => a.wrapping_sub(b),
            Self::WrapMul => a.wrapping_mul(b),
            Self::DivU => or_fault(a.checked_div(b), DivideByZero)?,
            Self::RemU => or_fault(a.checked_rem(b), DivideByZero)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => or_fault(a.checked_shl(b), ShiftOutOfRange)?,
            Self::Shr => or_fault(signed_a.checked_shr(b), ShiftOutOfRange)? as u32,
            Self::ShrU => or_fault(a.checked_shr(b), ShiftOutOfRange)?,
            Self::Rotate => a.rotate_left(b),
            Self::FAdd => (float_a + float_b).to_bits(),
            Self::FSub => (float_a - float_b).to_bits(),
            Self::FMul => (float_a * float_b).to_bits(),
            Self::FDiv => (float_a / float_b).to_bits(),
            Self::Bound => or_fault((a < b).then_some(a), IndexOutOfRange)?,
        })
    }

    /// The faults that the operation can raise.
    pub const fn faults(self) -> &'static [FaultKind] {
        match self {
            Self::Add | Self::Sub | Self::Mul => &[Overflow],
            Self::Div => &[DivideByZero, Overflow],
            Self::Rem | Self::DivU | Self::RemU => &[DivideByZero],
            Self::Shl | Self::Shr | Self::ShrU => &[ShiftOutOfRange],
            Self::Bound => &[IndexOutOfRange],
            Self::WrapAdd | Self::WrapSub | Self::WrapMul | Self::And | Self::Or | Self::Xor => &[],
            Self::Rotate | Self::FAdd | Self::FSub | Self::FMul | Self::FDiv => &[],
        }
    }

    /// Whether the operands may change places. NaNs' payloads do not count: no script sees them.
    pub const fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Add | Mul | WrapAdd | WrapMul | And | Or | Xor | FAdd | FMul)
    }
}

/// An operation on one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// The cell unchanged; faults unless it is in `0..=255`.
    FitU8,
    /// The cell unchanged; faults unless it is in `-128..=127`.
    FitI8,
    /// The cell unchanged; faults unless it is in `0..=65535`.
    FitU16,
    /// The cell unchanged; faults unless it is in `-32768..=32767`.
    FitI16,
    /// The cell unchanged; faults if its top bit is set, so it is both an `int` and a `u32`.
    FitU31,
    /// The nearest float to a signed integer.
    IntToFloat,
    /// The nearest float to an unsigned integer.
    UnsignedToFloat,
    /// A float rounded toward zero; faults for NaN and outside `int`.
    FloatToInt,
    /// A float rounded toward zero; faults for NaN and outside `u32`.
    FloatToUnsigned,
    /// A float's square root, correctly rounded.
    Sqrt,
}

impl Unary {
    /// Computes `op a`.
    #[inline(always)]
    pub fn apply(self, a: u32) -> Result<u32, FaultKind> {
        let float = f32::from_bits(a);
        if let Some((low, high)) = self.fits() {
            require((low..=high).contains(&(a as i32)), ValueOutOfRange)?;
        }
        Ok(match self {
            Self::IntToFloat => (a as i32 as f32).to_bits(),
            Self::UnsignedToFloat => (a as f32).to_bits(),
            Self::FloatToInt => {
                require((-2_147_483_648.0..2_147_483_648.0).contains(&float), ValueOutOfRange)?;
                float as i32 as u32
            }
            Self::FloatToUnsigned => {
                require(float > -1.0 && float < 4_294_967_296.0, ValueOutOfRange)?;
                float as u32
            }
            Self::Sqrt => sqrt(float).to_bits(),
            _ => a,
        })
    }

    /// The lowest and highest signed value that passes, if this operation is only a check.
    #[inline(always)]
    pub const fn fits(self) -> Option<(i32, i32)> {
        match self {
            Self::FitU8 => Some((0, 255)),
            Self::FitI8 => Some((-128, 127)),
            Self::FitU16 => Some((0, 65535)),
            Self::FitI16 => Some((-32768, 32767)),
            Self::FitU31 => Some((0, i32::MAX)),
            _ => None,
        }
    }

    /// The faults that the operation can raise.
    pub const fn faults(self) -> &'static [FaultKind] {
        match self {
            Self::IntToFloat | Self::UnsignedToFloat | Self::Sqrt => &[],
            _ => &[ValueOutOfRange],
        }
    }
}

/// `core` has no square root yet, and `libm` does not use Arm's instruction for it.
#[inline(always)]
fn sqrt(float: f32) -> f32 {
    #[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
    return crate::machine::hardware_sqrt(float);
    #[cfg(not(all(target_arch = "arm", target_abi = "eabihf")))]
    libm::sqrtf(float)
}

/// A question about two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// Equal bits.
    Eq,
    /// Different bits.
    Ne,
    /// Signed `<`.
    Lt,
    /// Signed `>=`.
    Ge,
    /// Signed `>`.
    Gt,
    /// Signed `<=`.
    Le,
    /// Unsigned `<`.
    LtU,
    /// Unsigned `>=`.
    GeU,
    /// Unsigned `>`.
    GtU,
    /// Unsigned `<=`.
    LeU,
    /// The cells share a set bit.
    AnyBit,
    /// The cells share no set bit.
    NoBit,
    /// Float `==`.
    FEq,
    /// Float `!=`; holds for NaN.
    FNe,
    /// Float `<`.
    FLt,
    /// Not float `<`; holds for NaN.
    FNotLt,
    /// Float `>`.
    FGt,
    /// Not float `>`; holds for NaN.
    FNotGt,
    /// Float `<=`.
    FLe,
    /// Not float `<=`; holds for NaN.
    FNotLe,
    /// Float `>=`.
    FGe,
    /// Not float `>=`; holds for NaN.
    FNotGe,
}

impl Condition {
    /// Every condition, each beside its negation.
    pub const ALL: [Self; 22] = {
        use Condition::*;
        [
            Eq, Ne, Lt, Ge, Gt, Le, LtU, GeU, GtU, LeU, AnyBit, NoBit, FEq, FNe, FLt, FNotLt, FGt,
            FNotGt, FLe, FNotLe, FGe, FNotGe,
        ]
    };

    /// Whether `a condition b` holds.
    #[inline(always)]
    pub fn holds(self, a: u32, b: u32) -> bool {
        let (float_a, float_b) = (f32::from_bits(a), f32::from_bits(b));
        let is_negation = self as u8 & 1 != 0;
        is_negation
            != match self {
                Self::Eq | Self::Ne => a == b,
                Self::Lt | Self::Ge => (a as i32) < b as i32,
                Self::Gt | Self::Le => a as i32 > b as i32,
                Self::LtU | Self::GeU => a < b,
                Self::GtU | Self::LeU => a > b,
                Self::AnyBit | Self::NoBit => a & b != 0,
                Self::FEq | Self::FNe => float_a == float_b,
                Self::FLt | Self::FNotLt => float_a < float_b,
                Self::FGt | Self::FNotGt => float_a > float_b,
                Self::FLe | Self::FNotLe => float_a <= float_b,
                Self::FGe | Self::FNotGe => float_a >= float_b,
            }
    }

    /// The condition that holds exactly when this one does not.
    pub const fn negated(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }

    /// The same question with the operands exchanged.
    pub const fn swapped(self) -> Self {
        use Condition::*;
        match self {
            Eq | Ne | AnyBit | NoBit | FEq | FNe => self,
            Lt | Ge | LtU | GeU | FLt | FNotLt | FLe | FNotLe => Self::ALL[self as usize + 2],
            Gt | Le | GtU | LeU | FGt | FNotGt | FGe | FNotGe => Self::ALL[self as usize - 2],
        }
    }
}

/// An operation on 64-bit integers, each of which is two cells: low, then high.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wide {
    /// Sum of two; faults on overflow.
    Add,
    /// Difference of two; faults on overflow.
    Sub,
    /// Product of two; faults on overflow.
    Mul,
    /// Quotient of two, rounded toward zero.
    Div,
    /// Remainder of two, with the dividend's sign.
    Rem,
    /// One shifted left by a one-cell count; faults unless that is below 64.
    Shl,
    /// One shifted right by a one-cell count, keeping the sign.
    Shr,
    /// One cell: 1 if the first of two is less than the second, else 0.
    Less,
    /// The exact product of two signed cells.
    Product,
    /// One cell: the nearest float.
    ToFloat,
    /// A one-cell float rounded toward zero; faults for NaN and outside `i64`.
    FromFloat,
}

impl Wide {
    /// How many cells the operation takes, and how many it gives.
    #[inline(always)]
    pub const fn cells(self) -> (usize, usize) {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Div | Self::Rem => (4, 2),
            Self::Shl | Self::Shr => (3, 2),
            Self::Less => (4, 1),
            Self::Product => (2, 2),
            Self::ToFloat => (2, 1),
            Self::FromFloat => (1, 2),
        }
    }

    /// Whether it is more than a few instructions on a 32-bit processor.
    #[inline(always)]
    pub(crate) const fn is_heavy(self) -> bool {
        matches!(self, Self::Mul | Self::Div | Self::Rem | Self::ToFloat | Self::FromFloat)
    }

    /// Computes the operation on the first of `cells`. A one-cell result is in the low half.
    #[inline(always)]
    pub fn apply(self, cells: [u32; 4]) -> Result<i64, FaultKind> {
        let (a, b) = (join(cells[0], cells[1]), join(cells[2], cells[3]));
        match self {
            Self::Add => or_fault(a.checked_add(b), Overflow),
            Self::Sub => or_fault(a.checked_sub(b), Overflow),
            Self::Mul => or_fault(a.checked_mul(b), Overflow),
            Self::Div | Self::Rem => {
                require(b != 0, DivideByZero)?;
                let quotient = a.checked_div(b);
                match self {
                    Self::Div => or_fault(quotient, Overflow),
                    _ => {
                        Ok(quotient.map_or(0, |quotient| a.wrapping_sub(quotient.wrapping_mul(b))))
                    }
                }
            }
            Self::Shl => or_fault(a.checked_shl(cells[2]), ShiftOutOfRange),
            Self::Shr => or_fault(a.checked_shr(cells[2]), ShiftOutOfRange),
            Self::Less => Ok((a < b).into()),
            Self::Product => Ok(i64::from(cells[0] as i32) * i64::from(cells[1] as i32)),
            Self::ToFloat => Ok((a as f32).to_bits().into()),
            Self::FromFloat => {
                const LIMIT: f32 = (1u64 << 63) as f32;
                let float = f32::from_bits(cells[0]);
                require((-LIMIT..LIMIT).contains(&float), ValueOutOfRange)?;
                Ok(float as i64)
            }
        }
    }

    /// The faults that the operation can raise.
    pub const fn faults(self) -> &'static [FaultKind] {
        match self {
            Self::Add | Self::Sub | Self::Mul => &[Overflow],
            Self::Div => &[DivideByZero, Overflow],
            Self::Rem => &[DivideByZero],
            Self::Shl | Self::Shr => &[ShiftOutOfRange],
            Self::FromFloat => &[ValueOutOfRange],
            Self::Less | Self::Product | Self::ToFloat => &[],
        }
    }
}

/// The 64-bit integer that two cells hold.
#[inline(always)]
pub const fn join(low: u32, high: u32) -> i64 {
    ((high as u64) << 32 | low as u64) as i64
}

/// The two cells of a 64-bit integer: low, then high.
#[inline(always)]
pub const fn split(value: i64) -> [u32; 2] {
    [value as u32, (value >> 32) as u32]
}
