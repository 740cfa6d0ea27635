//! An `if` or a `match` between untyped numbers, as an operand of an operation on bits. It has a
//! type by then, so what matters of the numbers is kept here.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::values::Operand;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, BinaryOp};
use crate::typed::Type;

/// What is known of each choice, by where it is written.
#[derive(Default)]
pub(super) struct Choices {
    /// Those whose bits are combined with another value's.
    masks: FxHashSet<Span>,
    /// The least and the greatest value of those whose branches are all untyped constants.
    extremes: FxHashMap<Span, [i128; 2]>,
}

fn inside_parentheses(expr: &tree::Expr) -> Span {
    match &expr.kind {
        tree::ExprKind::Paren(inner) => inside_parentheses(inner),
        _ => expr.span,
    }
}

impl Choices {
    /// Notes that `operand`, which is about to be checked, meets a value of type `other` in `op`.
    pub fn note_operand(&mut self, op: BinaryOp, operand: &tree::Expr, other: Option<&Type>) {
        if other.is_some() && matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor) {
            self.masks.insert(inside_parentheses(operand));
        }
    }

    /// Whether a branch of the choice at `span` may reach a sign bit.
    pub fn is_mask(&self, span: Span) -> bool {
        self.masks.contains(&span)
    }

    /// Notes the values of the choice at `span`.
    pub fn note_branches(&mut self, branches: &[Operand], span: Span) {
        let mut values = Vec::new();
        for branch in branches.iter().filter(|branch| branch.ty() != Some(&Type::Never)) {
            match branch {
                Operand::Untyped(value) => values.extend(value.exact()),
                Operand::Typed(inner) => match self.extremes.remove(&inner.span) {
                    Some(extremes) => values.extend(extremes),
                    None => return,
                },
            }
        }
        if let (Some(least), Some(greatest)) = (values.iter().min(), values.iter().max()) {
            self.extremes.insert(span, [*least, *greatest]);
        }
    }

    /// The error for `choice << count` at `span`, if that drops bits of an untyped number.
    pub fn dropped_bits(
        &self,
        choice: &tree::Expr,
        count: &Operand,
        span: Span,
    ) -> Option<Diagnostic> {
        let extremes = self.extremes.get(&inside_parentheses(choice))?;
        let count = count.known_integer().filter(|count| (0..i32::BITS.into()).contains(count))?;
        let mut shifted = extremes.iter().filter_map(|value| value.checked_mul(1 << count));
        let value = shifted.find(|value| !matches!(value >> i32::BITS, 0 | -1))?;
        let error = Diagnostic::error(format!("{value} does not fit in `int`"), span)
            .label("this shift drops bits of a branch's value");
        Some(error.hint("write `as i64` before the shift to keep them, or `as int` to drop them"))
    }
}
