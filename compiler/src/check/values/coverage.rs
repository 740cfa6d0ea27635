//! Each pattern of a `match` must add something, and together they must cover every value.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::check::report::Reporter;
use crate::check::wording::{MAX_LISTED, listed};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Pattern, Type};

/// The values that the arms so far have left over.
pub struct Coverage {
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

    /// Notes a pattern with a mistake.
    pub fn add_unknown(&mut self) {
        self.is_doubtful = true;
    }

    /// Takes out the values of `pattern`, and reports it if it has none left to take.
    pub fn add(&mut self, pattern: &Pattern, span: Span, reporter: &mut Reporter<'_>) {
        let (adds, earlier) = match pattern {
            Pattern::Any => (self.take(i64::MIN, i64::MAX), None),
            Pattern::Text(text) => {
                let earlier = self.texts.insert(text.clone(), span);
                (earlier.is_none() && self.wildcard.is_none(), earlier)
            }
            &Pattern::Range(low, high) => {
                let earlier =
                    self.earlier.range(..=low).next_back().filter(|(_, (last, _))| *last >= high);
                let earlier = earlier.map(|(_, (_, span))| *span);
                self.earlier.entry(low).or_insert((high, span));
                (self.take(low, high), earlier)
            }
        };
        if !adds && self.ty != Type::Unknown {
            let error = Diagnostic::error("this pattern can never be taken", span);
            reporter.report(match earlier.or(self.wildcard) {
                Some(earlier) => error.related(earlier, "this one takes its values first"),
                None => error.label("the arms before it cover all of its values"),
            });
        }
        if let Pattern::Any = pattern {
            self.wildcard.get_or_insert(span);
        }
    }

    pub fn check_exhaustive(&self, span: Span, reporter: &mut Reporter<'_>) {
        if !self.left.is_empty() && !self.is_doubtful {
            let error = Diagnostic::error("this `match` does not cover every value", span)
                .label(format!("no arm takes {}", listed(&self.missing(), MAX_LISTED)))
                .hint("add the missing arms, or `_ => {}` for all the rest");
            reporter.report(error);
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
