//! The types of the language. `layout` says how their values are stored and passed.
#![deny(clippy::wildcard_enum_match_arm)]

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// A type. Cheap to clone; structs and enums carry their definitions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No value: statements, and functions without a result.
    Unit,
    /// Control never gets past this expression. It may stand wherever any type is wanted.
    Never,
    /// `bool`: 0 or 1.
    Bool,
    /// Any integer type.
    Int(Int),
    /// `float`.
    Float,
    /// `duration`: an `i64` of microseconds.
    Duration,
    /// `string`: a view of bytes that prints as text.
    Text,
    /// `string<N>`: up to N bytes that print as text.
    Buffer(u32),
    /// `[T; N]`.
    Array(Arc<Type>, u32),
    /// `list<T, N>`.
    List(Arc<Type>, u32),
    /// `[T]`: a view of items that something else owns.
    View(Arc<Type>),
    /// A `struct`.
    Struct(Arc<Struct>),
    /// An `enum`: the value of one of its variants.
    Enum(Arc<Enum>),
    /// A function value.
    Function(Arc<Signature>),
    /// What `catch` binds. It cannot leave its `catch` block.
    Fault,
    /// Stands for a mistake that was already reported. Never in a program that passed the checker.
    Unknown,
}

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Int {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
}

/// A struct's definition. Two structs are the same type when they are the same declaration.
#[derive(Debug)]
pub struct Struct {
    /// Its name.
    pub name: String,
    /// Its fields, in order of declaration and of offset.
    pub fields: Vec<Field>,
    /// Its size in bytes, a multiple of `align`.
    pub size: u32,
    /// Its alignment in bytes.
    pub align: u32,
    /// Tells it from every other declaration.
    pub id: usize,
}

/// A field of a struct.
#[derive(Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// Bytes from the start of the struct.
    pub offset: u32,
}

/// An enum's definition. Two enums are the same type when they are the same declaration.
#[derive(Debug)]
pub struct Enum {
    /// Its name.
    pub name: String,
    /// Names and distinct values, in order of declaration; never empty.
    pub variants: Vec<(String, i32)>,
    /// Tells it from every other declaration.
    pub id: usize,
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The parameters; a method's first is `self`.
    pub parameters: Vec<Parameter>,
    /// The result, or [`Type::Unit`].
    pub result: Type,
}

/// A parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// Its type.
    pub ty: Type,
    /// Whether the function may write through it.
    pub mutable: bool,
}

macro_rules! identified_by_id {
    ($($definition:ty),*) => {$(
        impl PartialEq for $definition {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }
        impl Eq for $definition {}
        impl std::hash::Hash for $definition {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }
    )*};
}
identified_by_id!(Struct, Enum);

impl Int {
    /// Its width in bits.
    pub fn bits(self) -> u32 {
        match self {
            Int::I8 | Int::U8 => 8,
            Int::I16 | Int::U16 => 16,
            Int::I32 | Int::U32 => 32,
            Int::I64 => 64,
        }
    }

    /// Whether it has negative values.
    pub fn is_signed(self) -> bool {
        matches!(self, Int::I8 | Int::I16 | Int::I32 | Int::I64)
    }

    /// Every value that it can hold.
    pub fn range(self) -> RangeInclusive<i64> {
        let unused = 64 - self.bits();
        if self.is_signed() {
            i64::MIN >> unused..=i64::MAX >> unused
        } else {
            0..=(u64::MAX >> unused) as i64
        }
    }

    /// The value with the same low bits as `value`.
    pub fn wrap(self, value: i64) -> i64 {
        let unused = 64 - self.bits();
        if self.is_signed() {
            value << unused >> unused
        } else {
            ((value << unused) as u64 >> unused) as i64
        }
    }

    /// Its name in scripts.
    pub fn name(self) -> &'static str {
        match self {
            Int::I8 => "i8",
            Int::U8 => "u8",
            Int::I16 => "i16",
            Int::U16 => "u16",
            Int::I32 => "int",
            Int::U32 => "u32",
            Int::I64 => "i64",
        }
    }
}

impl Type {
    /// `int`.
    pub const INT: Type = Type::Int(Int::I32);
    /// `u8`.
    pub const U8: Type = Type::Int(Int::U8);
    /// `u32`.
    pub const U32: Type = Type::Int(Int::U32);
    /// `i64`.
    pub const I64: Type = Type::Int(Int::I64);

    /// Whether it is `string` or `[T]`.
    pub fn is_view(&self) -> bool {
        matches!(self, Type::Text | Type::View(_))
    }

    /// Whether it is `string` or `string<N>`.
    pub fn is_text(&self) -> bool {
        matches!(self, Type::Text | Type::Buffer(_))
    }

    /// Whether a value of this type is a function value, or has one in it.
    pub fn holds_function(&self) -> bool {
        self.contains(&|ty| matches!(ty, Type::Function(_)))
    }

    /// The type of a view of an array, list, view or text.
    pub fn view(&self) -> Option<Type> {
        if self.is_text() {
            Some(Type::Text)
        } else {
            Some(Type::View(self.item()?.clone().into()))
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Unit => f.write_str("nothing"),
            Type::Never => f.write_str("never"),
            Type::Bool => f.write_str("bool"),
            Type::Int(int) => f.write_str(int.name()),
            Type::Float => f.write_str("float"),
            Type::Duration => f.write_str("duration"),
            Type::Text => f.write_str("string"),
            Type::Buffer(capacity) => write!(f, "string<{capacity}>"),
            Type::Array(item, length) => write!(f, "[{item}; {length}]"),
            Type::List(item, capacity) => write!(f, "list<{item}, {capacity}>"),
            Type::View(item) => write!(f, "[{item}]"),
            Type::Struct(definition) => f.write_str(&definition.name),
            Type::Enum(definition) => f.write_str(&definition.name),
            Type::Function(signature) => write!(f, "fn{signature}"),
            Type::Fault => f.write_str("error"),
            Type::Unknown => f.write_str("?"),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(")?;
        for (position, Parameter { ty, mutable }) in self.parameters.iter().enumerate() {
            let comma = if position == 0 { "" } else { ", " };
            write!(f, "{comma}{}{ty}", if *mutable { "mut " } else { "" })?;
        }
        if self.result == Type::Unit { f.write_str(")") } else { write!(f, ") -> {}", self.result) }
    }
}
