//! How many bytes a value can take as text, so that a buffer for it can be sized.

use puce_vm::print::{Spec, Style};
use rustc_hash::FxHashMap;

use super::messages::MessageRoom;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Builtin, Expr, ExprKind, Global, Int, Local, Piece, Type, Value};

/// The most bytes in one character.
const CHARACTER: u32 = char::MAX.len_utf8() as u32;
/// The digits before the point of the largest `float`.
const FLOAT_WHOLE_DIGITS: u32 = f32::MAX_10_EXP as u32 + 1;

const fn bytes(text: &str) -> u32 {
    text.len() as u32
}

fn longest_integer(int: Int, spec: Spec) -> u32 {
    let digits = match spec.style {
        Style::Plain => int.range().end().ilog10() + 1,
        style => int.bits().div_ceil(style.radix().ilog2()),
    };
    digits + u32::from(int.is_signed() || spec.plus) + bytes(spec.radix_prefix())
}

fn longest_float(spec: Spec) -> u32 {
    match (spec.precision.map(u32::from), spec.style) {
        // From 1e16 on there is an exponent, and that form is shorter.
        (None, _) => bytes("-9999999000000000.0"),
        (Some(decimals), Style::Plain) => bytes("-.") + FLOAT_WHOLE_DIGITS + decimals,
        (Some(decimals), _) => bytes("-1.e-45") + decimals,
    }
}

/// The most bytes that a value of type `ty` can take, before padding.
fn longest(ty: &Type, spec: Spec) -> Option<u32> {
    let member =
        |ty: &Type, around: u32| Some(longest(ty, Spec::default())?.saturating_add(around));
    Some(match ty {
        Type::Bool => bytes("false"),
        Type::Int(int) => longest_integer(*int, spec),
        Type::Float => longest_float(spec),
        Type::Duration => bytes("-9223372036854.775808s"),
        Type::Enum(definition) => definition.variants.iter().map(|(name, _)| bytes(name)).max()?,
        Type::Buffer(capacity) => capacity + bytes("\"\""),
        Type::Array(item, count) | Type::List(item, count) => {
            member(item, bytes(", "))?.saturating_mul(*count).saturating_add(bytes("[]"))
        }
        Type::Struct(definition) => {
            let empty = bytes(&definition.name) + bytes(" { }");
            definition.fields.iter().try_fold(empty, |sum, field| {
                Some(sum.saturating_add(member(&field.ty, bytes(&field.name) + bytes(" : ,"))?))
            })?
        }
        Type::Unknown => 0,
        _ => return None,
    })
}

/// The length of the longest text in a constant.
fn longest_text(value: &Value) -> u32 {
    match value {
        Value::Text(text) => text.len() as u32,
        Value::Items(items) => items.iter().map(longest_text).max().unwrap_or(0),
        _ => 0,
    }
}

/// The variables that an expression may name.
#[derive(Clone, Copy)]
pub struct Variables<'v> {
    pub locals: &'v [Local],
    pub globals: &'v [Global],
}

/// What is known about the lengths of a script's texts.
pub struct TextRoom {
    /// The longest text that a variable which never changes can hold, by where it is declared.
    text_bounds: FxHashMap<Span, u32>,
    /// The longest text in each of the program's constants.
    longest_texts: Vec<u32>,
    messages: MessageRoom,
}

impl TextRoom {
    pub fn new(messages: MessageRoom) -> TextRoom {
        TextRoom { text_bounds: FxHashMap::default(), longest_texts: Vec::new(), messages }
    }

    pub fn messages(&mut self) -> &mut MessageRoom {
        &mut self.messages
    }

    /// Notes the value of the program's next constant.
    pub fn add_constant(&mut self, value: &Value) {
        self.longest_texts.push(longest_text(value));
    }

    /// The most bytes in `text`, or in any `string` inside it, if there is a bound.
    fn text_bound(&self, text: &Expr, variables: Variables<'_>) -> Option<u32> {
        let most = |values: &mut dyn Iterator<Item = &Expr>| {
            values
                .map(|value| self.text_bound(value, variables))
                .try_fold(0, |most, bound| Some(bound?.max(most)))
        };
        match (&text.kind, &text.ty) {
            (_, Type::Never) => Some(0),
            (_, Type::Buffer(length)) => Some(*length),
            (_, Type::Array(item, length) | Type::List(item, length)) if **item == Type::U8 => {
                Some(*length)
            }
            (ExprKind::Literal(value), _) => Some(longest_text(value)),
            (ExprKind::Constant(id), _) => self.longest_texts.get(id.0).copied(),
            (ExprKind::Local(id), _) => self.text_bounds.get(&variables.locals[id.0].span).copied(),
            (ExprKind::Global(id), _) => {
                self.text_bounds.get(&variables.globals[id.0].span).copied()
            }
            (
                ExprKind::Slice(whole, ..) | ExprKind::Index(whole, _) | ExprKind::Field(whole, _),
                _,
            ) => self.text_bound(whole, variables),
            (ExprKind::Builtin(Builtin::Trim, whole), _) => most(&mut whole.iter()),
            (ExprKind::If(branches, otherwise), _) => {
                most(&mut branches.iter().map(|(_, value)| value).chain(otherwise.as_deref()))
            }
            (ExprKind::Match(_, arms), _) => most(&mut arms.iter().map(|arm| &arm.body)),
            _ => None,
        }
    }

    /// Notes that the variable declared at `name` only ever holds text from `source`.
    pub fn bound_text(&mut self, name: Span, source: &Expr, variables: Variables<'_>) {
        // The items of a view may change behind its back.
        let is_fixed = !matches!(source.ty, Type::View(_));
        if is_fixed
            && source.ty.contains(&|ty| *ty == Type::Text)
            && let Some(bound) = self.text_bound(source, variables)
        {
            self.text_bounds.insert(name, bound);
        }
    }

    /// The most bytes that `value` can take, before padding.
    fn room(&self, value: &Expr, spec: Spec, variables: Variables<'_>) -> Option<u32> {
        match (&value.ty, &value.kind) {
            (Type::Text, _) => {
                let cut = spec.precision.map(|characters| CHARACTER * u32::from(characters));
                self.text_bound(value, variables).into_iter().chain(cut).min()
            }
            (Type::Fault, _) => Some(self.messages.room()),
            (_, ExprKind::Slice(whole, ..)) => self.room(whole, spec, variables),
            (ty, _) => longest(ty, spec),
        }
    }

    /// The most bytes that the pieces can take, or the value that has no bound.
    pub fn total_room<'p>(
        &self,
        pieces: &'p [Piece],
        variables: Variables<'_>,
    ) -> Result<u32, &'p Expr> {
        pieces.iter().try_fold(0, |sum: u32, piece| {
            Ok(sum.saturating_add(match piece {
                Piece::Text(text) => text.len() as u32,
                // Width counts characters, so text that is not ASCII may be padded and still be longer.
                Piece::Value(value, spec) => {
                    match (self.room(value, *spec, variables).ok_or(value)?, &value.ty) {
                        (bytes, Type::Text | Type::Enum(_) | Type::Fault) => {
                            bytes.saturating_add(spec.width.into())
                        }
                        (bytes, _) => bytes.max(spec.width.into()),
                    }
                }
            }))
        })
    }
}

/// The error for a literal at `span` that needs a buffer, and holds a `value` of any length.
pub fn unbounded(span: Span, value: &Expr) -> Diagnostic {
    Diagnostic::error("cannot tell how much room this text needs", span)
        .related(value.span, "this may have any length")
        .hint("put the text in a buffer first: `let text: string<64> = \"…\"`")
}
