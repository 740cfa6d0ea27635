//! The patterns of a `match`, as written.

use super::checker::BodyChecker;
use crate::check::values::{Coverage, combines_bits, fold, promoted};
use crate::diagnostic::Diagnostic;
use crate::syntax::tree::{self, PatternKind};
use crate::typed::{Expr, Pattern, Type, Value};

impl<'a> BodyChecker<'_, 'a> {
    /// Checks a pattern for the value of `subject`, and adds it to `coverage`.
    pub(super) fn pattern(
        &mut self,
        written: &'a tree::Pattern,
        subject: &Expr,
        coverage: &mut Coverage,
    ) -> Option<Pattern> {
        let pattern = self.pattern_values(written, subject);
        match &pattern {
            Some(pattern) => coverage.add(pattern, written.span, &mut self.db.reporter),
            None => coverage.add_unknown(),
        }
        pattern
    }

    fn pattern_values(&mut self, written: &'a tree::Pattern, subject: &Expr) -> Option<Pattern> {
        let ty = &subject.ty;
        let error = match (&written.kind, ty) {
            (PatternKind::Wildcard, _) => return Some(Pattern::Any),
            (PatternKind::Value(tree::Expr { kind: tree::ExprKind::Name(name), .. }), _)
                if self.find(&name.text).is_none() =>
            {
                self.undeclared(name, "a pattern declares no name; `_` takes any value".to_owned());
                return None;
            }
            (PatternKind::Value(value), _) => {
                let value = if combines_bits(subject) {
                    self.constant_mask(value, ty)
                } else {
                    self.constant(value, ty)
                };
                return match fold::value(&value)? {
                    Value::Int(value) => Some(Pattern::Range(*value, *value)),
                    Value::Text(text) => Some(Pattern::Text(text.clone())),
                    _ => None,
                };
            }
            (PatternKind::Range { start, end, inclusive }, Type::Int(int)) => {
                let (least, most) = int.range().into_inner();
                let low =
                    start.as_ref().map_or(Some(least), |start| self.constant_integer(start, ty));
                let high = match end {
                    None => most,
                    Some(last) if *inclusive => self.constant_integer(last, ty)?,
                    Some(end) => {
                        self.constant_integer(end, &promoted(ty))?.saturating_sub(1).min(most)
                    }
                };
                if low? <= high {
                    return Some(Pattern::Range(low?, high));
                }
                Diagnostic::error("this pattern can never be taken", written.span)
                    .label("the range is empty")
            }
            (_, Type::Unknown) => return None,
            _ => Diagnostic::error(format!("a range cannot match `{ty}`"), written.span)
                .hint("list the values with `|` between them"),
        };
        self.report(error);
        None
    }
}
