//! The functions and methods that the language itself provides, with what editors say of them.

use crate::index::{Definition, Kind};
use crate::typed::{Builtin, Type};

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Print,
    Assert,
    Fail,
    /// The library's way to fault with a given kind.
    Raise,
    Builtin(Builtin),
}

type Row = (&'static str, Intrinsic, &'static str, &'static str);

#[rustfmt::skip]
pub const INTRINSICS: [Row; 9] = [
    ("print", Intrinsic::Print, "(values…)", "Writes the values with a space between, and a line end."),
    ("assert", Intrinsic::Assert, "(condition: bool, why: string)", "Faults unless the condition holds. The message is optional."),
    ("fail", Intrinsic::Fail, "(why: string)", "Raises a fault. `fail(error)` passes on one that was caught."),
    ("abs", Intrinsic::Builtin(Builtin::Abs), "(x: T) -> T", "A number or duration without its sign."),
    ("min", Intrinsic::Builtin(Builtin::Min), "(a: T, b: T) -> T", "The smaller of two numbers or durations."),
    ("max", Intrinsic::Builtin(Builtin::Max), "(a: T, b: T) -> T", "The larger of two numbers or durations."),
    ("clamp", Intrinsic::Builtin(Builtin::Clamp), "(x: T, low: T, high: T) -> T", "The value nearest to `x` from `low` to `high`."),
    ("now", Intrinsic::Builtin(Builtin::Now), "() -> duration", "The time since the start. It never wraps."),
    ("sleep", Intrinsic::Builtin(Builtin::Sleep), "(time: duration)", "Waits, while other tasks run."),
];

/// The part of `math` that is not written in Puce.
#[rustfmt::skip]
pub const MATH: [Row; 3] = [
    ("sqrt", Intrinsic::Builtin(Builtin::Sqrt), "(x: float) -> float", "The square root, correctly rounded."),
    ("to_bits", Intrinsic::Builtin(Builtin::FloatToBits), "(x: float) -> u32", "The IEEE 754 bits of a float."),
    ("from_bits", Intrinsic::Builtin(Builtin::FloatFromBits), "(bits: u32) -> float", "The float with these IEEE 754 bits."),
];

#[derive(Clone, Copy)]
pub enum Method {
    Builtin(Builtin),
    Append,
    Sort,
    /// A function of the library's `text` module.
    Text(&'static str),
}

/// A set of types that share methods.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Sequence,
    /// What has items that may be changed.
    Items,
    /// Lists and `string<N>`.
    Growing,
    Buffer,
    /// Text, and anything else of bytes.
    Text,
    Fault,
}

/// The name of each [`Family`], in order.
pub const FAMILIES: [&str; 6] = ["[T]", "mut [T]", "list<T, N>", "string<N>", "string", "error"];

#[rustfmt::skip]
pub const METHODS: [(Family, &str, Method, &str, &str); 16] = [
    (Family::Sequence, "len", Method::Builtin(Builtin::Length), "() -> int", "The number of items, or of bytes in text."),
    (Family::Items, "fill", Method::Builtin(Builtin::Fill), "(item: T)", "Sets every item."),
    (Family::Items, "copy_from", Method::Builtin(Builtin::CopyFrom), "(source: [T])", "Copies items from a view of the same length, which may overlap."),
    (Family::Items, "sort", Method::Sort, "()", "Puts numbers or durations in rising order."),
    (Family::Growing, "push", Method::Builtin(Builtin::Push), "(item: T)", "Adds an item at the end. Faults when full."),
    (Family::Growing, "pop", Method::Builtin(Builtin::Pop), "() -> T", "Takes the last item. Faults when empty."),
    (Family::Growing, "insert", Method::Builtin(Builtin::Insert), "(index: int, item: T)", "Adds an item before `index`."),
    (Family::Growing, "remove", Method::Builtin(Builtin::Remove), "(index: int) -> T", "Takes the item at `index`, and closes the gap."),
    (Family::Growing, "clear", Method::Builtin(Builtin::Clear), "()", "Removes everything."),
    (Family::Buffer, "append", Method::Append, "(text: string)", "Adds text at the end. Faults if it does not all fit."),
    (Family::Text, "trim", Method::Builtin(Builtin::Trim), "() -> string", "A view of the text without the white space at its ends."),
    (Family::Text, "starts_with", Method::Text("starts_with"), "(prefix: string) -> bool", "Whether the text begins with `prefix`."),
    (Family::Text, "ends_with", Method::Text("ends_with"), "(suffix: string) -> bool", "Whether the text ends with `suffix`."),
    (Family::Text, "find", Method::Text("find"), "(part: string) -> int", "The index at which `part` first occurs, or -1."),
    (Family::Text, "parse_int", Method::Text("parse_int"), "() -> int", "Reads the whole text as an integer, or faults."),
    (Family::Text, "parse_float", Method::Text("parse_float"), "() -> float", "Reads the whole text as a number, or faults."),
];

impl Family {
    pub fn of(ty: &Type) -> impl Iterator<Item = Family> {
        let families = [
            (Family::Sequence, ty.item().is_some()),
            (Family::Items, ty.item().is_some() && *ty != Type::Text),
            (Family::Growing, matches!(ty, Type::List(..) | Type::Buffer(_))),
            (Family::Buffer, matches!(ty, Type::Buffer(_))),
            (Family::Text, ty.item() == Some(&Type::U8)),
            (Family::Fault, *ty == Type::Fault),
        ];
        families.into_iter().filter_map(|(family, belongs)| belongs.then_some(family))
    }
}

/// A definition for a built-in function, from a signature such as `(a: T, b: T) -> T`.
pub fn built_in(name: &str, kind: Kind, signature: &str, doc: &str) -> Definition {
    let list = signature
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .map_or("", |(list, _)| list);
    Definition {
        detail: signature.to_owned(),
        parameters: list.split(", ").filter(|label| !label.is_empty()).map(str::to_owned).collect(),
        doc: doc.to_owned(),
        ..Definition::new(name, kind)
    }
}
