//! What `print` hands to the firmware, and how it becomes text.
//!
//! The VM passes values on unformatted, because Rust's float formatting alone is larger than the
//! interpreter. Whoever wants text, usually the desktop, displays the [`Printed`].

use core::fmt::{self, Write};

use crate::FaultKind;

/// One piece of a script's output.
///
/// ```
/// use puce_vm::print::{Ending, Format, Kind, Printed, Spec};
///
/// let spec = Spec::parse("#06x").unwrap();
/// let format = Format::new(Kind::U32, spec, Ending::Line);
/// assert_eq!(Printed::Number { bits: 255, format }.to_string(), "0x00ff\n");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printed<'a> {
    /// A value of one or two cells.
    Number {
        /// The value's cells, the first in the low half. A 32-bit kind ignores the high half.
        bits: u64,
        /// What the bits mean, and how to lay them out.
        format: Format,
    },
    /// Text, which need not be valid UTF-8. Bools and enums arrive as their names.
    Text {
        /// The text's bytes.
        bytes: &'a [u8],
        /// How to lay them out.
        format: Format,
    },
}

/// A [`Kind`], an [`Ending`] and a [`Spec`] packed into one cell. Any bits are a valid format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Format(pub u32);

/// What a printed item is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A signed 32-bit integer.
    Int,
    /// An unsigned 32-bit integer.
    U32,
    /// A signed 64-bit integer.
    I64,
    /// An IEEE 754 single.
    Float,
    /// Signed 64-bit microseconds, shown in `s`, `ms` or `us`.
    Duration,
    /// Text.
    Text,
    /// The number of a [`FaultKind`], shown as its standard message.
    Fault,
}

/// What follows a printed item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// Nothing: the next item continues the same value.
    None,
    /// The space between two arguments.
    Space,
    /// The line end after the last argument.
    Line,
}

/// The side of its field that a value keeps to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// Numbers go right; text and durations go left.
    #[default]
    Natural,
    /// `<`
    Left,
    /// `^`
    Centre,
    /// `>`
    Right,
}

/// The notation of a number, or of text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// Decimal.
    #[default]
    Plain,
    /// `x`
    Hex,
    /// `X`
    UpperHex,
    /// `b`
    Binary,
    /// `o`
    Octal,
    /// `e`
    Exponent,
    /// `E`
    UpperExponent,
    /// Text as a literal would spell it, without the quotes. A failed `assert` shows its sides so.
    Escaped,
}

/// What follows the colon in `"{x:08.2}"`: `[[fill]align][+][#][0][width][.precision][style]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    /// The ASCII character that pads the field.
    pub fill: u8,
    /// Where the value sits in its field.
    pub align: Align,
    /// `+`: a number that is not negative has a sign too.
    pub plus: bool,
    /// `#`: `0x`, `0b` or `0o` leads the digits.
    pub prefix: bool,
    /// `0`: a number is padded with zeros after its sign, whatever the fill and alignment.
    pub zeros: bool,
    /// The least number of characters, at most [`Spec::MAX_WIDTH`].
    pub width: u8,
    /// A float's decimals, or the most characters of a text; at most [`Spec::MAX_PRECISION`].
    pub precision: Option<u8>,
    /// The notation.
    pub style: Style,
}

/// Why a [`Spec`] was refused. It displays as a sentence for the script's author.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecError {
    /// It does not follow the grammar.
    Malformed,
    /// The fill character is not ASCII.
    Fill,
    /// The width is over [`Spec::MAX_WIDTH`].
    Width,
    /// The precision is over [`Spec::MAX_PRECISION`].
    Precision,
    /// `x`, `X`, `b` or `o` on something other than an integer.
    NeedsInteger,
    /// `e` or `E` on something other than a float.
    NeedsFloat,
    /// `+` or `0` on something other than a number.
    NeedsNumber,
    /// A precision on something other than a float or text.
    NeedsFloatOrText,
}

impl fmt::Display for SpecError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed => out.write_str(
                "a format is `[[fill]<^>][+][#][0][width][.precision][xXboeE]`, as in `08x` or `>6.2`",
            ),
            Self::Fill => out.write_str("the fill character must be ASCII"),
            Self::Width => write!(out, "the width is limited to {}", Spec::MAX_WIDTH),
            Self::Precision => write!(out, "the precision is limited to {}", Spec::MAX_PRECISION),
            Self::NeedsInteger => out.write_str("`x`, `X`, `b` and `o` format integers only"),
            Self::NeedsFloat => out.write_str("`e` and `E` format floats only"),
            Self::NeedsNumber => out.write_str("`+` and `0` format integers and floats only"),
            Self::NeedsFloatOrText => out.write_str("a precision applies to floats and text only"),
        }
    }
}

impl core::error::Error for SpecError {}

impl Default for Spec {
    fn default() -> Self {
        Format(0).spec()
    }
}

impl Spec {
    /// The widest field.
    pub const MAX_WIDTH: u8 = 127;
    /// The greatest precision.
    pub const MAX_PRECISION: u8 = 30;

    /// Reads the text after the colon. A final `?` is accepted and changes nothing.
    pub fn parse(text: &str) -> Result<Self, SpecError> {
        let mut spec = Self::default();
        let mut rest = text.strip_suffix('?').unwrap_or(text);
        let mut chars = rest.chars();
        let first = chars.next();
        let after_first = chars.as_str();
        if let (Some(fill), Some(align)) = (first, chars.next().and_then(Align::from_sign)) {
            spec.fill = u8::try_from(fill).ok().filter(u8::is_ascii).ok_or(SpecError::Fill)?;
            (spec.align, rest) = (align, chars.as_str());
        } else if let Some(align) = first.and_then(Align::from_sign) {
            (spec.align, rest) = (align, after_first);
        }
        spec.plus = take(&mut rest, '+');
        spec.prefix = take(&mut rest, '#');
        spec.zeros = take(&mut rest, '0');
        spec.width = take_number(&mut rest, Self::MAX_WIDTH, SpecError::Width)?.unwrap_or(0);
        if take(&mut rest, '.') {
            let precision = take_number(&mut rest, Self::MAX_PRECISION, SpecError::Precision)?;
            spec.precision = Some(precision.ok_or(SpecError::Malformed)?);
        }
        spec.style = match rest {
            "" => Style::Plain,
            "x" => Style::Hex,
            "X" => Style::UpperHex,
            "b" => Style::Binary,
            "o" => Style::Octal,
            "e" => Style::Exponent,
            "E" => Style::UpperExponent,
            _ => return Err(SpecError::Malformed),
        };
        Ok(spec)
    }

    /// What `#` puts before the digits.
    pub fn radix_prefix(self) -> &'static str {
        match self.style.radix() {
            16 if self.prefix => "0x",
            2 if self.prefix => "0b",
            8 if self.prefix => "0o",
            _ => "",
        }
    }

    /// Checks that every part of the spec means something for a value of this kind.
    pub fn check(self, kind: Kind) -> Result<(), SpecError> {
        let integer = matches!(kind, Kind::Int | Kind::U32 | Kind::I64);
        let float = kind == Kind::Float;
        if self.style.radix() != 10 && !integer {
            Err(SpecError::NeedsInteger)
        } else if matches!(self.style, Style::Exponent | Style::UpperExponent) && !float {
            Err(SpecError::NeedsFloat)
        } else if (self.plus || self.zeros) && !integer && !float {
            Err(SpecError::NeedsNumber)
        } else if self.precision.is_some() && !float && kind != Kind::Text {
            Err(SpecError::NeedsFloatOrText)
        } else {
            Ok(())
        }
    }
}

fn take(rest: &mut &str, sign: char) -> bool {
    rest.strip_prefix(sign).map(|after| *rest = after).is_some()
}

fn take_number(rest: &mut &str, limit: u8, excess: SpecError) -> Result<Option<u8>, SpecError> {
    let count = rest.bytes().take_while(u8::is_ascii_digit).count();
    let Some((digits, after)) = rest.split_at_checked(count).filter(|_| count > 0) else {
        return Ok(None);
    };
    *rest = after;
    digits.parse().ok().filter(|number| *number <= limit).map(Some).ok_or(excess)
}

impl Align {
    fn from_sign(sign: char) -> Option<Self> {
        match sign {
            '<' => Some(Self::Left),
            '^' => Some(Self::Centre),
            '>' => Some(Self::Right),
            _ => None,
        }
    }
}

impl Style {
    /// The base that digits are written in.
    pub fn radix(self) -> u32 {
        match self {
            Self::Hex | Self::UpperHex => 16,
            Self::Binary => 2,
            Self::Octal => 8,
            Self::Plain | Self::Exponent | Self::UpperExponent | Self::Escaped => 10,
        }
    }
}

/// A field of a [`Format`]: its lowest bit and its number of bits. The commonest come first, so
/// that most formats are small immediates.
type Field = (u32, u32);
const KIND: Field = (0, 3);
const ENDING: Field = (3, 2);
/// Zero when there is none, else one more than the precision.
const PRECISION: Field = (5, 5);
const WIDTH: Field = (10, 7);
const ZEROS: Field = (17, 1);
const STYLE: Field = (18, 3);
const ALIGN: Field = (21, 2);
const PLUS: Field = (23, 1);
const PREFIX: Field = (24, 1);
/// Exclusive-or a space, so that the default is zero.
const FILL: Field = (25, 7);

impl Format {
    /// Text as it is, with nothing after it.
    pub(crate) const PLAIN_TEXT: Self = Self(Kind::Text as u32);

    /// Packs the three parts.
    pub fn new(kind: Kind, spec: Spec, ending: Ending) -> Self {
        let fields = [
            (KIND, kind as u8),
            (ENDING, ending as u8),
            (PRECISION, spec.precision.map_or(0, |precision| precision.wrapping_add(1))),
            (WIDTH, spec.width),
            (ZEROS, spec.zeros.into()),
            (STYLE, spec.style as u8),
            (ALIGN, spec.align as u8),
            (PLUS, spec.plus.into()),
            (PREFIX, spec.prefix.into()),
            (FILL, spec.fill ^ b' '),
        ];
        let place = |((at, bits), value): (Field, u8)| (u32::from(value) & ((1 << bits) - 1)) << at;
        Self(fields.into_iter().map(place).fold(0, |word, field| word | field))
    }

    fn field(self, (at, bits): Field) -> u8 {
        ((self.0 >> at) & ((1 << bits) - 1)) as u8
    }

    pub(crate) fn width(self) -> u8 {
        self.field(WIDTH)
    }

    pub(crate) fn without_width(self) -> Self {
        Self(self.0 ^ u32::from(self.width()) << WIDTH.0)
    }

    pub(crate) fn precision(self) -> Option<u8> {
        self.field(PRECISION).checked_sub(1)
    }

    /// What the item is.
    pub fn kind(self) -> Kind {
        match self.field(KIND) {
            0 => Kind::Int,
            1 => Kind::U32,
            2 => Kind::I64,
            3 => Kind::Float,
            4 => Kind::Duration,
            6 => Kind::Fault,
            _ => Kind::Text,
        }
    }

    /// What follows the item.
    pub fn ending(self) -> Ending {
        match self.field(ENDING) {
            0 => Ending::None,
            1 => Ending::Space,
            _ => Ending::Line,
        }
    }

    /// How the item is laid out.
    pub fn spec(self) -> Spec {
        Spec {
            fill: self.field(FILL) ^ b' ',
            align: match self.field(ALIGN) {
                0 => Align::Natural,
                1 => Align::Left,
                2 => Align::Centre,
                _ => Align::Right,
            },
            plus: self.field(PLUS) != 0,
            prefix: self.field(PREFIX) != 0,
            zeros: self.field(ZEROS) != 0,
            width: self.width(),
            precision: self.precision(),
            style: match self.field(STYLE) {
                1 => Style::Hex,
                2 => Style::UpperHex,
                3 => Style::Binary,
                4 => Style::Octal,
                5 => Style::Exponent,
                6 => Style::UpperExponent,
                7 => Style::Escaped,
                _ => Style::Plain,
            },
        }
    }
}

/// Writes the item and what follows it. Bytes that are not UTF-8 show as U+FFFD.
impl fmt::Display for Printed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Number { format, .. } | Self::Text { format, .. }) = *self;
        let spec = format.spec();
        match (*self, format.kind()) {
            (Self::Text { bytes, .. }, _) if spec.style == Style::Escaped => escaped(out, bytes),
            (Self::Text { bytes, .. }, _) => text(out, bytes, spec),
            (Self::Number { bits, .. }, Kind::Float) => {
                float(out, f32::from_bits(bits as u32), spec)
            }
            (Self::Number { bits, .. }, Kind::Duration) => duration(out, bits as i64, spec),
            (Self::Number { bits, .. }, Kind::Fault) => {
                let kind = FaultKind::from_number(bits as u32).unwrap_or(FaultKind::Failed);
                text(out, kind.message().as_bytes(), spec)
            }
            (Self::Number { bits, .. }, kind) => integer(out, bits, kind, spec),
        }?;
        out.write_str(match format.ending() {
            Ending::None => "",
            Ending::Space => " ",
            Ending::Line => "\n",
        })
    }
}

fn text(out: &mut dyn Write, bytes: &[u8], spec: Spec) -> fmt::Result {
    let limit = spec.precision.map_or(usize::MAX, usize::from);
    padded(out, spec, Align::Left, &|out| {
        let chunks = bytes.utf8_chunks().flat_map(|chunk| {
            let damage = (!chunk.invalid().is_empty()).then_some(char::REPLACEMENT_CHARACTER);
            chunk.valid().chars().chain(damage)
        });
        chunks.take(limit).try_for_each(|character| out.write_char(character))
    })
}

/// Writes text so that no byte of it is hidden or lost.
fn escaped(out: &mut dyn Write, bytes: &[u8]) -> fmt::Result {
    bytes.utf8_chunks().try_for_each(|chunk| {
        chunk.valid().chars().try_for_each(|character| match character {
            '\'' => out.write_char(character),
            _ if character.is_ascii() => write!(out, "{}", (character as u8).escape_ascii()),
            _ => write!(out, "{}", character.escape_debug()),
        })?;
        write!(out, "{}", chunk.invalid().escape_ascii())
    })
}

fn integer(out: &mut dyn Write, bits: u64, kind: Kind, spec: Spec) -> fmt::Result {
    let (bits, value) = match kind {
        Kind::Int => (u64::from(bits as u32), i64::from(bits as i32)),
        Kind::U32 => (u64::from(bits as u32), i64::from(bits as u32)),
        _ => (bits, bits as i64),
    };
    let sign = sign(value < 0 && spec.style.radix() == 10, spec);
    number(out, spec, [sign, spec.radix_prefix()], &|out| match spec.style {
        Style::Hex => write!(out, "{bits:x}"),
        Style::UpperHex => write!(out, "{bits:X}"),
        Style::Binary => write!(out, "{bits:b}"),
        Style::Octal => write!(out, "{bits:o}"),
        _ => write!(out, "{}", value.unsigned_abs()),
    })
}

fn float(out: &mut dyn Write, value: f32, spec: Spec) -> fmt::Result {
    let sign = if value.is_nan() { "" } else { sign(value.is_sign_negative(), spec) };
    let size = value.abs();
    number(out, spec, [sign, ""], &|out| match (spec.style, spec.precision.map(usize::from)) {
        (Style::Exponent, None) => write!(out, "{size:e}"),
        (Style::Exponent, Some(decimals)) => write!(out, "{size:.decimals$e}"),
        (Style::UpperExponent, None) => write!(out, "{size:E}"),
        (Style::UpperExponent, Some(decimals)) => write!(out, "{size:.decimals$E}"),
        (_, None) => write!(out, "{size:?}"),
        (_, Some(decimals)) => write!(out, "{size:.decimals$}"),
    })
}

/// Writes a duration exactly, in the largest of `s`, `ms` and `us` that it reaches.
fn duration(out: &mut dyn Write, microseconds: i64, spec: Spec) -> fmt::Result {
    let size = microseconds.unsigned_abs();
    let (whole, mut fraction, mut decimals, unit) = match size {
        1..1_000 => (size, 0, 0, "us"),
        1_000..1_000_000 => (size / 1_000, size % 1_000, 3, "ms"),
        _ => (size / 1_000_000, size % 1_000_000, 6usize, "s"),
    };
    while fraction != 0 && fraction % 10 == 0 {
        (fraction, decimals) = (fraction / 10, decimals.saturating_sub(1));
    }
    let sign = if microseconds < 0 { "-" } else { "" };
    padded(out, spec, Align::Left, &|out| match fraction {
        0 => write!(out, "{sign}{whole}{unit}"),
        _ => write!(out, "{sign}{whole}.{fraction:0decimals$}{unit}"),
    })
}

fn sign(negative: bool, spec: Spec) -> &'static str {
    match (negative, spec.plus) {
        (true, _) => "-",
        (false, true) => "+",
        (false, false) => "",
    }
}

/// Writes a value. Padding runs it twice, first to measure it, and so needs no buffer.
type Body<'a> = &'a dyn Fn(&mut dyn Write) -> fmt::Result;

/// Writes a number's sign and prefix, then its digits; zero padding goes between the two.
fn number(out: &mut dyn Write, spec: Spec, lead: [&str; 2], digits: Body<'_>) -> fmt::Result {
    let write_lead = |out: &mut dyn Write| lead.iter().try_for_each(|part| out.write_str(part));
    if !spec.zeros {
        return padded(out, spec, Align::Right, &|out| write_lead(out).and_then(|()| digits(out)));
    }
    write_lead(out)?;
    let width = lead.iter().fold(spec.width, |left, part| left.saturating_sub(part.len() as u8));
    padded(out, Spec { fill: b'0', align: Align::Right, width, ..spec }, Align::Right, digits)
}

fn padded(out: &mut dyn Write, spec: Spec, natural: Align, body: Body<'_>) -> fmt::Result {
    let mut room = Room(spec.width.into());
    if spec.width > 0 {
        body(&mut room)?;
    }
    let before = match if spec.align == Align::Natural { natural } else { spec.align } {
        Align::Right => room.0,
        Align::Centre => room.0 / 2,
        Align::Left | Align::Natural => 0,
    };
    (0..before).try_for_each(|_| out.write_char(spec.fill.into()))?;
    body(out)?;
    (before..room.0).try_for_each(|_| out.write_char(spec.fill.into()))
}

/// Counts down the characters that a field still has room for.
struct Room(usize);

impl Write for Room {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.saturating_sub(text.chars().count());
        Ok(())
    }
}
