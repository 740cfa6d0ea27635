//! How many bytes a value can take as text, so that a buffer for it can be sized.

use puce_vm::print::{Spec, Style};

use super::{Checker, MAX_MESSAGE_TEXT};
use crate::source::Span;
use crate::typed::{Builtin, Expr, ExprKind, Int, Piece, Type, Value};

/// The most bytes that a value of type `ty` can take, before padding.
fn longest(ty: &Type, spec: Spec) -> Option<u32> {
    let each = |item: &Type, extra: usize| {
        Some(longest(item, Spec::default())?.saturating_add(extra as u32))
    };
    Some(match ty {
        Type::Bool => 5,
        Type::Int(int) => {
            let bits = if *int == Int::I64 {
                64
            } else if int.is_signed() {
                32
            } else {
                int.bits()
            };
            let digits = match spec.style {
                Style::Plain => int.range().end().ilog10() + 1,
                style => bits.div_ceil(style.radix().ilog2()),
            };
            digits + u32::from(int.is_signed() || spec.plus) + 2 * u32::from(spec.prefix)
        }
        Type::Float => match (spec.precision, spec.style) {
            (None, _) => 20,
            (Some(decimals), Style::Plain) => 41 + u32::from(decimals),
            (Some(decimals), _) => 7 + u32::from(decimals),
        },
        Type::Duration => 23,
        Type::Enum(definition) => {
            definition.variants.iter().map(|(name, _)| name.len() as u32).max()?
        }
        Type::Fault => 2 * MAX_MESSAGE_TEXT,
        Type::Buffer(capacity) => capacity + 2,
        Type::Array(item, count) | Type::List(item, count) => {
            each(item, 2)?.saturating_mul(*count).saturating_add(2)
        }
        Type::Struct(definition) => {
            definition.fields.iter().try_fold(definition.name.len() as u32 + 4, |sum, field| {
                Some(sum.saturating_add(each(&field.ty, field.name.len() + 4)?))
            })?
        }
        Type::Unknown => 0,
        _ => return None,
    })
}

/// The length of the longest text in a constant.
pub(super) fn longest_text(value: &Value) -> u32 {
    match value {
        Value::Text(text) => text.len() as u32,
        Value::Items(items) => items.iter().map(longest_text).max().unwrap_or(0),
        _ => 0,
    }
}

impl Checker<'_> {
    /// The most bytes in `text`, or in any `string` inside it, if there is a bound.
    fn text_bound(&self, text: &Expr) -> Option<u32> {
        let most = |values: &mut dyn Iterator<Item = &Expr>| {
            values
                .map(|value| self.text_bound(value))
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
            (ExprKind::Local(id), _) => {
                self.text_bounds.get(&self.frame.locals[id.0].span).copied()
            }
            (ExprKind::Global(id), _) => self.text_bounds.get(&self.program[*id].span).copied(),
            (
                ExprKind::Slice(whole, ..) | ExprKind::Index(whole, _) | ExprKind::Field(whole, _),
                _,
            ) => self.text_bound(whole),
            (ExprKind::Builtin(Builtin::Trim, whole), _) => most(&mut whole.iter()),
            (ExprKind::If(branches, otherwise), _) => {
                most(&mut branches.iter().map(|(_, value)| value).chain(otherwise.as_deref()))
            }
            (ExprKind::Match(_, arms), _) => most(&mut arms.iter().map(|arm| &arm.body)),
            _ => None,
        }
    }

    /// Notes that the variable declared at `name` only ever holds text from `source`.
    pub(super) fn bound_text(&mut self, name: Span, source: &Expr) {
        // The items of a view may change behind its back.
        let is_fixed = !matches!(source.ty, Type::View(_));
        if is_fixed
            && source.ty.contains(&|ty| *ty == Type::Text)
            && let Some(bound) = self.text_bound(source)
        {
            self.text_bounds.insert(name, bound);
        }
    }

    /// The most bytes that `value` can take, before padding.
    fn room(&self, value: &Expr, spec: Spec) -> Option<u32> {
        match (&value.ty, &value.kind) {
            (Type::Text, _) => {
                let cut = spec.precision.map(|characters| 4 * u32::from(characters));
                self.text_bound(value).into_iter().chain(cut).min()
            }
            (_, ExprKind::Slice(whole, ..)) => self.room(whole, spec),
            (ty, _) => longest(ty, spec),
        }
    }

    /// The most bytes that the pieces can take, or the value that has no bound.
    pub(super) fn total_room<'p>(&self, pieces: &'p [Piece]) -> Result<u32, &'p Expr> {
        pieces.iter().try_fold(0, |sum: u32, piece| {
            Ok(sum.saturating_add(match piece {
                Piece::Text(text) => text.len() as u32,
                // Width counts characters, so text that is not ASCII may be padded and still be longer.
                Piece::Value(value, spec) => {
                    match (self.room(value, *spec).ok_or(value)?, &value.ty) {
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
