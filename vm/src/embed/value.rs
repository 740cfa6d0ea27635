//! The values that pass between a firmware and a script by copy.

/// A type as scripts know it.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// Its name in a declaration. Empty for no value at all.
    pub name: &'static str,
    /// Its text in the signature that is hashed.
    pub canonical: &'static str,
    /// The Puce text that declares it, if it is not built in.
    pub declaration: &'static str,
    /// The cells that it takes.
    pub cells: usize,
}

impl Type {
    /// `&str`.
    pub const TEXT: Self = Self::built_in("string", 2);
    /// `&[u8]`.
    pub const BYTES: Self = Self::built_in("[u8]", 2);
    /// `&mut [u8]`.
    pub const BUFFER: Self = Self { canonical: "mut[u8]", ..Self::BYTES };

    const fn built_in(name: &'static str, cells: usize) -> Self {
        Self { name, canonical: name, declaration: "", cells }
    }
}

/// A type that a script and a firmware can hand to each other.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot pass between a firmware and a script",
    label = "scripts have no such type",
    note = "use i8, i16, i32, i64, u8, u16, u32, f32, bool, a `Duration`, or an enum with \
            `#[derive(puce_vm::Enum)]`; a firmware function also takes `&str`, `&[u8]` and `&mut [u8]`"
)]
pub trait Value: Sized {
    /// What scripts know it as.
    const TYPE: Type;

    /// The value in these cells, if they hold one. A type of one cell ignores the second.
    fn from_cells(cells: [u32; 2]) -> Option<Self>;

    /// The value's cells.
    fn into_cells(self) -> [u32; 2];
}

/// A script's `duration`: microseconds, which may be negative.
///
/// `core::time::Duration` can be used too, at the price of a 64-bit division; a negative duration
/// is then a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, defmt::Format)]
pub struct Duration(i64);

impl Duration {
    /// This many microseconds.
    pub const fn from_micros(micros: i64) -> Self {
        Self(micros)
    }

    /// This many milliseconds.
    pub const fn from_millis(millis: i32) -> Self {
        Self(millis as i64 * 1000)
    }

    /// Its microseconds.
    pub const fn as_micros(self) -> i64 {
        self.0
    }
}

macro_rules! values {
    ($($type:ty as $name:literal in $count:literal, |$cells:pat_param| $from:expr, |$value:pat_param| $into:expr;)*) => {$(
        impl Value for $type {
            const TYPE: Type = Type::built_in($name, $count);

            #[inline]
            fn from_cells($cells: [u32; 2]) -> Option<Self> {
                $from
            }

            #[inline]
            fn into_cells(self) -> [u32; 2] {
                let $value = self;
                $into
            }
        }
    )*};
}

values! {
    () as "" in 0, |_| Some(()), |()| [0, 0];
    bool as "bool" in 1, |[cell, _]| (cell < 2).then_some(cell == 1), |value| [value.into(), 0];
    u8 as "u8" in 1, |[cell, _]| cell.try_into().ok(), |value| [value.into(), 0];
    u16 as "u16" in 1, |[cell, _]| cell.try_into().ok(), |value| [value.into(), 0];
    u32 as "u32" in 1, |[cell, _]| Some(cell), |value| [value, 0];
    i8 as "i8" in 1, |[cell, _]| cell.cast_signed().try_into().ok(), |value| [value as u32, 0];
    i16 as "i16" in 1, |[cell, _]| cell.cast_signed().try_into().ok(), |value| [value as u32, 0];
    i32 as "int" in 1, |[cell, _]| Some(cell.cast_signed()), |value| [value.cast_unsigned(), 0];
    f32 as "float" in 1, |[cell, _]| Some(f32::from_bits(cell)), |value| [value.to_bits(), 0];
    i64 as "i64" in 2,
        |[low, high]| Some(i64::from(high.cast_signed()) << 32 | i64::from(low)),
        |value| [value as u32, (value >> 32) as u32];
    Duration as "duration" in 2,
        |cells| i64::from_cells(cells).map(Duration),
        |value| value.0.into_cells();
    core::time::Duration as "duration" in 2,
        |cells| i64::from_cells(cells)?.try_into().ok().map(core::time::Duration::from_micros),
        |value| i64::try_from(value.as_micros()).unwrap_or(i64::MAX).into_cells();
}
