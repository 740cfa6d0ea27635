//! Expressions. A statement is an expression whose value is dropped.

use puce_vm::print::Spec;

use super::{ConstantId, FunctionId, GlobalId, ImportId, LocalId, Type, Value};
use crate::source::Span;

/// An expression, with its type and its place in the source.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it does.
    pub kind: ExprKind,
    /// The type of its value.
    pub ty: Type,
    /// Where a fault in it is shown.
    pub span: Span,
}

/// What an expression does. Operands are evaluated once each, in the order written here.
///
/// A *place* is a `Local`, a `Global`, or a `Field` or `Index` of a place or of any view. An
/// aggregate operand is a reference and is not copied until it is stored; one that is not a place
/// lives in a temporary until the enclosing `Block` ends.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A scalar, text or function known at compile time; or [`Value::Zero`], of any type.
    Literal(Value),
    /// A read-only aggregate in flash.
    Constant(ConstantId),
    /// A parameter or local variable.
    Local(LocalId),
    /// A global variable.
    Global(GlobalId),
    /// A struct's field, by position.
    Field(Box<Expr>, usize),
    /// An item of an array, list, view or text. The index is an `int`; out of range is a fault.
    Index(Box<Expr>, Box<Expr>),
    /// A view of an array, list, view or text, from a start (else 0) up to an end (else its
    /// length), both `int`. With neither, this is how a value becomes a `[T]` or a `string`.
    Slice(Box<Expr>, Option<Box<Expr>>, Option<Box<Expr>>),
    /// A copy, in a temporary, of an aggregate or of the items of a `Slice` of one. It stands where
    /// the original may change while it is in use.
    Snapshot(Box<Expr>),
    /// The place of an `Assign` or an `Update` whose other side may remove items. Its indices into
    /// lists are checked again once that side has been evaluated.
    Recheck(Box<Expr>),
    /// An array of all these items, or a list that starts with them.
    Items(Vec<Expr>),
    /// An array filled with, or a list that starts with, so many copies of one value.
    Repeat(Box<Expr>, u32),
    /// A struct: every field once, by position, in the order of evaluation.
    Struct(Vec<(usize, Expr)>),
    /// A new `string<N>` that holds these pieces; a fault if they do not fit.
    Format(Vec<Piece>),
    /// The operand as this expression's type.
    Convert(Conversion, Box<Expr>),
    /// An operation whose operand has this expression's type.
    Unary(Unary, Box<Expr>),
    /// Arithmetic on `int`, `u32`, `i64` or `float`, or `& | ^` on `bool`, in this expression's
    /// type. Both operands have it, except that a shift count is always an `int`. Durations
    /// count as `i64` and mix with it, without a conversion.
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// Compares two values of one type, which is never narrow. Text, arrays and lists arrive as
    /// views. Only numbers and durations are ordered.
    Compare(Compare, Box<Expr>, Box<Expr>),
    /// `&&`.
    And(Box<Expr>, Box<Expr>),
    /// `||`.
    Or(Box<Expr>, Box<Expr>),
    /// A call. Each argument has exactly its parameter's type.
    Call(Callee, Vec<Expr>),
    /// An operation of the language itself.
    Builtin(Builtin, Vec<Expr>),
    /// Evaluates every value, then writes the pieces and a line end. Spaces are pieces too.
    Print(Vec<Piece>),
    /// Finds a `string<N>` place, evaluates every value, then adds the pieces to it. If they do
    /// not all fit, that is a fault and the text is as it was.
    Append(Box<Expr>, Vec<Piece>),
    /// Gives a local its first value, a copy. It lives until the enclosing block ends.
    Let(LocalId, Box<Expr>),
    /// Finds a place, evaluates a value of its type, then stores a copy. Also initialises globals.
    Assign(Box<Expr>, Box<Expr>),
    /// `place op= operand`.
    Update(Box<Update>),
    /// A scope. Unless its type is `Unit`, its value is that of the last expression.
    Block(Vec<Expr>),
    /// A chain of conditions with their branches, and the `else`. Here, in `Match` and in `Try`, each
    /// branch has this expression's type or `Never`; when that type is `Unit`, its value is dropped.
    If(Vec<(Expr, Expr)>, Option<Box<Expr>>),
    /// Takes the first arm that matches an `int`, `u32`, `i64`, enum, `bool` or `string`. One does.
    Match(Box<Expr>, Vec<Arm>),
    /// Repeats the body while the condition, if any, holds. `wait until` becomes this too.
    Loop(Option<Box<Expr>>, Box<Expr>),
    /// `for` over a range.
    Count(Box<Count>),
    /// `for` over a view: the local gets a copy of each item, and has the item's type.
    Each(LocalId, Box<Expr>, Box<Expr>),
    /// `every`: a period, read once, and a body. A period that is not positive is a fault.
    Every(Box<Expr>, Box<Expr>),
    /// Leaves the innermost `Loop`, `Count`, `Each` or `Every`.
    Break,
    /// Starts the next round of that loop.
    Continue,
    /// Leaves the function with a copy of the value.
    Return(Option<Box<Expr>>),
    /// Body, the local of type `Fault` that the handler sees, and handler.
    Try(Box<Expr>, LocalId, Box<Expr>),
    /// Starts a task on copies of the arguments, on one of so many stacks that this node owns.
    Spawn(FunctionId, Vec<Expr>, u32),
}

/// How a value changes type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Keeps the value, or faults where it cannot: integer to integer or enum; `float` to integer,
    /// toward zero; integer to the nearest `float`; `bool` or enum to `int`; `duration` to and from
    /// `i64`.
    Checked,
    /// Integer to integer, keeping the low bits.
    Wrapping,
}

/// An operation on one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `-` on `int`, `i64` and `duration` (checked), `u32` (modular) or `float`.
    Negate,
    /// `!` on `bool`.
    Not,
    /// `~` on `int`, `u32` or `i64`.
    Complement,
}

/// An arithmetic operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Never on `float`.
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Compare {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// What a call runs.
#[derive(Clone, Debug)]
pub enum Callee {
    /// A function of the script or the library.
    Function(FunctionId),
    /// A function of the firmware.
    Import(ImportId),
    /// A function value, evaluated before the arguments.
    Value(Box<Expr>),
}

/// The operations that are neither operators nor library code. `list` is a place that holds a list
/// or a `string<N>`; a full or empty one, or an index out of range, is a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// `(array, list, view or text) -> int`.
    Length,
    /// `(list, item)`.
    Push,
    /// `(list) -> item`.
    Pop,
    /// `(list, index: int, item)`.
    Insert,
    /// `(list, index: int) -> item`.
    Remove,
    /// `(list)`.
    Clear,
    /// `(to: [T], from: [T])`. They may overlap; lengths that differ are a fault.
    CopyFrom,
    /// `(to: [T], item: T)`.
    Fill,
    /// `(string) -> string`: a view of it without the white space at its ends.
    Trim,
    /// `(T) -> T`, where `T` is `int`, `u32`, `i64`, `float` or `duration`.
    Abs,
    /// `(T, T) -> T`.
    Min,
    /// `(T, T) -> T`.
    Max,
    /// `(value: T, low: T, high: T) -> T`.
    Clamp,
    /// `(float) -> float`.
    Sqrt,
    /// `(float) -> u32`: its bits.
    FloatToBits,
    /// `(u32) -> float`.
    FloatFromBits,
    /// `() -> duration`.
    Now,
    /// `(duration)`.
    Sleep,
    /// `()`.
    Yield,
    /// `(kind) -> Never` or `(kind, message: string) -> Never`. The kind is a literal of the enum
    /// `ErrorKind`, whose values are the VM's fault codes. `fail`, a failed `assert` and the
    /// library's `raise` become this.
    Fail,
    /// `(Fault) -> Never`: passes a caught fault on.
    Rethrow,
    /// `(Fault) -> ErrorKind`.
    FaultKind,
}

/// Finds `place`, evaluates `operand`, reads `place`, converts it to `ty`, applies `operator` as
/// [`ExprKind::Binary`] does, converts back and stores. Both conversions are checked.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Update {
    pub place: Expr,
    pub operator: Binary,
    pub operand: Expr,
    pub ty: Type,
}

/// `for variable in start..end step step`. The bounds are read once and have the variable's type:
/// `int`, `u32` or `i64`. Stepping past the type's limit ends the loop, without a fault.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Count {
    pub variable: LocalId,
    pub start: Expr,
    pub end: Expr,
    pub inclusive: bool,
    /// An `int`, or an `i64` if the variable is one. It counts down when negative. Zero is a fault.
    pub step: Expr,
    pub body: Expr,
}

/// An arm of a `match`.
#[derive(Clone, Debug)]
pub struct Arm {
    /// Any of these selects the arm.
    pub patterns: Vec<Pattern>,
    /// What it does.
    pub body: Expr,
}

/// A set of values.
#[derive(Clone, Debug)]
pub enum Pattern {
    /// `_`.
    Any,
    /// Integers, enum values or bools from the first to the second, inclusive.
    Range(i64, i64),
    /// This text.
    Text(std::sync::Arc<[u8]>),
}

/// A part of what is printed or formatted.
#[derive(Clone, Debug)]
pub enum Piece {
    /// These bytes.
    Text(Vec<u8>),
    /// A value of any type but a function or `Unit`. Text arrives as `string`, arrays and lists as
    /// views, narrow integers as they are. Only scalars and text have a format other than the
    /// default.
    Value(Expr, Spec),
}

/// Calls `$visit` on each direct operand of an [`ExprKind`], which is borrowed with `mut` or without.
macro_rules! visit_children {
    (@values $pieces:ident, $visit:ident) => {
        for piece in $pieces {
            if let Piece::Value(value, _) = piece {
                $visit(value)
            }
        }
    };
    ($kind:expr, $visit:ident $(, $mutable:tt)?) => {{
        use ExprKind::*;
        match $kind {
            Literal(_) | Constant(_) | Local(_) | Global(_) | Break | Continue => {}
            Field(a, _) | Repeat(a, _) | Convert(_, a) | Unary(_, a) | Let(_, a) | Snapshot(a)
            | Recheck(a) => $visit(a),
            Index(a, b) | Binary(_, a, b) | Compare(_, a, b) | And(a, b) | Or(a, b)
            | Assign(a, b) | Each(_, a, b) | Every(a, b) | Try(a, _, b) => {
                [a, b].into_iter().for_each(|it| $visit(it))
            }
            Slice(a, b, c) => [a].into_iter().chain(b).chain(c).for_each(|it| $visit(it)),
            If(chain, otherwise) => {
                chain.into_iter().flat_map(|(a, b)| [a, b]).for_each(&mut $visit);
                otherwise.into_iter().for_each(|it| $visit(it))
            }
            Loop(a, b) => a.into_iter().chain([b]).for_each(|it| $visit(it)),
            Return(a) => a.into_iter().for_each(|it| $visit(it)),
            Call(Callee::Value(a), all) => {
                $visit(a);
                all.into_iter().for_each($visit)
            }
            Items(all) | Call(_, all) | Builtin(_, all) | Block(all) | Spawn(_, all, _) => {
                all.into_iter().for_each($visit)
            }
            Struct(fields) => fields.into_iter().for_each(|(_, value)| $visit(value)),
            Format(pieces) | Print(pieces) => visit_children!(@values pieces, $visit),
            Append(a, pieces) => {
                $visit(a);
                visit_children!(@values pieces, $visit)
            }
            Update(it) => {
                [&$($mutable)? it.place, &$($mutable)? it.operand].into_iter().for_each($visit)
            }
            Match(a, arms) => {
                $visit(a);
                arms.into_iter().for_each(|Arm { body, .. }| $visit(body))
            }
            Count(count) => {
                let self::Count { start, end, step, body, .. } = &$($mutable)? **count;
                [start, end, step, body].into_iter().for_each($visit)
            }
        }
    }};
}

impl Expr {
    /// Calls `visit` on each direct operand, in the order of evaluation.
    pub fn for_each_child<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        visit_children!(&self.kind, visit)
    }

    /// Like [`Self::for_each_child`], for a `visit` that changes them.
    pub fn for_each_child_mut(&mut self, mut visit: impl FnMut(&mut Expr)) {
        visit_children!(&mut self.kind, visit, mut)
    }

    /// Its value, if it is an integer literal.
    pub fn integer(&self) -> Option<i64> {
        let ExprKind::Literal(Value::Int(value)) = self.kind else { return None };
        Some(value)
    }

    /// Whether this is `list[i] = other.pop()`. If that pops the very item that it assigns, the
    /// item is just removed, so this needs no [`ExprKind::Recheck`].
    pub fn moves_last_item(&self) -> bool {
        let ExprKind::Assign(place, value) = &self.kind else { return false };
        let (ExprKind::Index(list, _), ExprKind::Builtin(Builtin::Pop, from)) =
            (&place.kind, &value.kind)
        else {
            return false;
        };
        matches!(list.ty, Type::List(..)) && from.iter().all(Expr::is_plain_place)
    }

    /// Whether this is a variable or a part of one, at indices that are variables or literals.
    fn is_plain_place(&self) -> bool {
        match &self.kind {
            ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Literal(_) => true,
            ExprKind::Field(whole, _) => whole.is_plain_place(),
            ExprKind::Index(whole, index) => whole.is_plain_place() && index.is_plain_place(),
            _ => false,
        }
    }
}
