//! The patterns of a `match`: each must add something, and together they must cover every value.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::convert::promoted;
use super::{Checker, fold, listed};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree::{self, PatternKind};
use crate::typed::{Pattern, Type, Value};

/// The values that the arms so far have left over.
pub(super) struct Coverage {
    ty: Type,
    /// Ranges of integers, enum values or bools, from their first value to their last. For text,
    /// any one range until there is a `_`.
    left: BTreeMap<i64, i64>,
    texts: FxHashMap<Arc<[u8]>, Span>,
    /// The patterns so far, for saying which one comes first.
    earlier: BTreeMap<i64, (i64, Span)>,
    wildcard: Option<Span>,
    /// Whether a pattern had a mistake, so that what is left is not known.
    is_doubtful: bool,
}

impl Coverage {
    pub fn new(ty: Type) -> Coverage {
        let left = match &ty {
            Type::Int(int) => BTreeMap::from([int.range().into_inner()]),
            Type::Enum(definition) => definition
                .variants
                .iter()
                .map(|(_, value)| (i64::from(*value), i64::from(*value)))
                .collect(),
            _ => BTreeMap::from([(0, 1)]),
        };
        let is_doubtful = ty == Type::Unknown;
        Coverage {
            ty,
            left,
            texts: FxHashMap::default(),
            earlier: BTreeMap::new(),
            wildcard: None,
            is_doubtful,
        }
    }

    /// Takes out the values from `low` to `high`, and tells whether any was left.
    fn take(&mut self, low: i64, high: i64) -> bool {
        let touched: Vec<(i64, i64)> = self
            .left
            .range(..=high)
            .rev()
            .map(|(first, last)| (*first, *last))
            .take_while(|(_, last)| *last >= low)
            .collect();
        for &(first, last) in &touched {
            self.left.remove(&first);
            if first < low {
                self.left.insert(first, low - 1);
            }
            if last > high {
                self.left.insert(high + 1, last);
            }
        }
        !touched.is_empty()
    }

    fn missing(&self) -> Vec<String> {
        match &self.ty {
            Type::Enum(definition) => {
                let left = definition
                    .variants
                    .iter()
                    .filter(|(_, value)| self.left.contains_key(&i64::from(*value)));
                left.map(|(name, _)| format!("`{}.{name}`", definition.name)).collect()
            }
            Type::Bool => self
                .left
                .iter()
                .flat_map(|(first, last)| *first..=*last)
                .map(|value| format!("`{}`", value == 1))
                .collect(),
            Type::Int(_) => {
                let shown = |(first, last)| {
                    if first == last { format!("`{first}`") } else { format!("`{first}..={last}`") }
                };
                self.left.iter().map(shown).collect()
            }
            _ => self.left.keys().map(|_| "any other text".to_owned()).collect(),
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn pattern(
        &mut self,
        written: &'a tree::Pattern,
        coverage: &mut Coverage,
    ) -> Option<Pattern> {
        let span = written.span;
        let Some(pattern) = self.pattern_values(written, &coverage.ty) else {
            coverage.is_doubtful = true;
            return None;
        };
        let (adds, earlier) = match &pattern {
            Pattern::Any => (coverage.take(i64::MIN, i64::MAX), None),
            Pattern::Text(text) => {
                let earlier = coverage.texts.insert(text.clone(), span);
                (earlier.is_none() && coverage.wildcard.is_none(), earlier)
            }
            &Pattern::Range(low, high) => {
                let earlier = coverage
                    .earlier
                    .range(..=low)
                    .next_back()
                    .filter(|(_, (last, _))| *last >= high);
                let earlier = earlier.map(|(_, (_, span))| *span);
                coverage.earlier.entry(low).or_insert((high, span));
                (coverage.take(low, high), earlier)
            }
        };
        if !adds && coverage.ty != Type::Unknown {
            let error = Diagnostic::error("this pattern can never be taken", span);
            self.report(match earlier.or(coverage.wildcard) {
                Some(earlier) => error.related(earlier, "this one takes its values first"),
                None => error.label("the arms before it cover all of its values"),
            });
        }
        if let Pattern::Any = pattern {
            coverage.wildcard.get_or_insert(span);
        }
        Some(pattern)
    }

    fn pattern_values(&mut self, written: &'a tree::Pattern, ty: &Type) -> Option<Pattern> {
        let error = match (&written.kind, ty) {
            (PatternKind::Wildcard, _) => return Some(Pattern::Any),
            (PatternKind::Value(tree::Expr { kind: tree::ExprKind::Name(name), .. }), _)
                if self.find(&name.text).is_none() =>
            {
                self.undeclared(name, "a pattern declares no name; `_` takes any value".to_owned());
                return None;
            }
            (PatternKind::Value(value), _) => {
                return match fold::value(&self.constant(value, ty))? {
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

    pub(super) fn check_exhaustive(&mut self, coverage: &Coverage, span: Span) {
        if !coverage.left.is_empty() && !coverage.is_doubtful {
            let error = Diagnostic::error("this `match` does not cover every value", span)
                .label(format!("no arm takes {}", listed(&coverage.missing(), 8)))
                .hint("add the missing arms, or `_ => {}` for all the rest");
            self.report(error);
        }
    }
}
