//! Fractions that an integer division has dropped, followed to where they would become a `float`.
//!
//! A loss goes through sums, products, signs, branches, `min` and its kin, and constants with their
//! items and fields, also in a `for` over them. It ends at `as`, at an operation on bits, and in a
//! `let`, a `var` or a parameter.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::operand::Operand;
use super::quotients::trace;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Advice, Dialect};
use crate::typed::{Binary, Expr, Program, Value};

/// Where a value lacks a fraction.
#[derive(Clone)]
enum Loss {
    /// It is an integer that comes from this division.
    Quotient(Span),
    /// What any of its items may lack, and what each does, if that is known.
    Items(Rc<Loss>, Option<Parts>),
    Fields(Parts),
}

/// What is known of each expression, by where it is written.
#[derive(Default)]
pub struct LostFractions {
    at: FxHashMap<Span, Loss>,
    /// Where `as` accepts any rounding. It may leave no node in the typed tree.
    accepted: FxHashSet<Span>,
}

/// The items or fields that lack something, by position.
type Parts = Rc<BTreeMap<usize, Loss>>;

impl Loss {
    /// The loss of a value that is one of two.
    fn or(self, other: Loss) -> Loss {
        match (self, other) {
            (Loss::Items(a, _), Loss::Items(b, _)) => {
                Loss::Items(Rc::new(Rc::unwrap_or_clone(a).or(Rc::unwrap_or_clone(b))), None)
            }
            (Loss::Fields(a), Loss::Fields(b)) => {
                let mut fields = Rc::unwrap_or_clone(a);
                for (position, loss) in Rc::unwrap_or_clone(b) {
                    let both = fields.remove(&position).into_iter().fold(loss, Loss::or);
                    fields.insert(position, both);
                }
                Loss::Fields(Rc::new(fields))
            }
            (first, _) => first,
        }
    }
}

/// Whether a sum, a product or a quotient still lacks what its operands lack.
pub(super) fn keeps_loss(operator: Binary) -> bool {
    matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide)
}

pub(super) fn is_exact(dividend: Option<i128>, divisor: Option<i128>) -> bool {
    dividend.zip(divisor).and_then(|(a, b)| a.checked_rem(b)) == Some(0)
}

impl LostFractions {
    fn set_loss(&mut self, span: Span, loss: Option<Loss>) {
        self.at.extend(loss.map(|loss| (span, loss)));
    }

    /// Notes that the value at `outer` lacks whatever those at `inner` lack.
    pub fn pass_loss(&mut self, inner: impl IntoIterator<Item = Span>, outer: Span) {
        let losses = inner.into_iter().filter_map(|span| self.at.get(&span).cloned());
        self.set_loss(outer, losses.reduce(Loss::or));
    }

    /// Notes that the value at `outer` is that at `inner`, in parentheses.
    pub fn note_parentheses(&mut self, inner: Span, outer: Span) {
        self.pass_loss([inner], outer);
        if self.accepted.contains(&inner) {
            self.accept_loss(outer);
        }
    }

    /// Notes that the value at `span` is the result of `as`.
    pub fn accept_loss(&mut self, span: Span) {
        self.accepted.insert(span);
    }

    /// Notes what the operation on integers at `span` loses, or still lacks.
    pub fn note_operation(&mut self, operator: Binary, operands: [&Operand; 2], span: Span) {
        let [a, b] = operands.map(Operand::known_integer);
        if operator == Binary::Divide && !is_exact(a, b) {
            self.at.insert(span, Loss::Quotient(span));
        } else if keeps_loss(operator) {
            self.pass_loss(operands.map(Operand::span), span);
        }
    }

    fn lacking_parts(&self, values: impl Iterator<Item = (usize, Span)>) -> Parts {
        Rc::new(values.filter_map(|(at, span)| Some((at, self.at.get(&span)?.clone()))).collect())
    }

    /// Notes what a literal lacks. Its `written` items may be repeated to make `count`.
    pub fn note_items(&mut self, written: &[Expr], count: usize, span: Span) {
        let items = self.lacking_parts(written.iter().map(|item| item.span).enumerate());
        let any = items.values().cloned().reduce(Loss::or);
        let each = (written.len() == count).then_some(items);
        self.set_loss(span, any.map(|any| Loss::Items(Rc::new(any), each)));
    }

    /// Notes what a struct lacks, given where the value of each field is written.
    pub fn note_fields(&mut self, fields: Vec<(usize, Span)>, span: Span) {
        let fields = self.lacking_parts(fields.into_iter());
        self.set_loss(span, (!fields.is_empty()).then_some(Loss::Fields(fields)));
    }

    /// Notes that `span` is an item or a field of `whole`, at a position that may not be known.
    pub fn note_part(&mut self, whole: Span, position: Option<usize>, span: Span) {
        let loss = match (self.at.get(&whole), position) {
            (Some(Loss::Items(_, Some(parts)) | Loss::Fields(parts)), Some(at)) => parts.get(&at),
            (Some(Loss::Items(any, _)), _) => Some(&**any),
            _ => None,
        };
        self.set_loss(span, loss.cloned());
    }

    /// Notes that `span` is a view of some of the items of `whole`.
    pub fn note_slice(&mut self, whole: Span, span: Span) {
        if let Some(Loss::Items(any, _)) = self.at.get(&whole) {
            self.at.insert(span, Loss::Items(any.clone(), None));
        }
    }

    /// Notes what the functions in `expr` lost in computing a constant's `value`, where that follows
    /// from their `let`s, their branches and their results.
    pub fn note_computed(&mut self, expr: &Expr, value: &Value, program: &Program) {
        // An assignment or a loop may have given another value.
        if let Some((traced, division)) = trace(expr, self, program)
            && *value == Value::Int(traced)
        {
            self.set_loss(expr.span, division.map(Loss::Quotient));
        }
    }

    /// Whether the value at `span` is the result of `as`.
    pub(super) fn is_accepted(&self, span: Span) -> bool {
        self.accepted.contains(&span)
    }

    /// The division that has cut the integer at `span`.
    pub fn division_at(&self, span: Span) -> Option<Span> {
        match self.at.get(&span)? {
            Loss::Quotient(division) => Some(*division),
            _ => None,
        }
    }
}

/// The error for an integer at `span` that would become a `float` after `division` has cut it.
pub fn lost_fraction(division: Span, span: Span, dialect: Dialect) -> Diagnostic {
    const LABEL: &str = "this rounds toward zero";
    let float = dialect.float_name();
    let title = format!("an integer division loses its fraction before it becomes a `{float}`");
    let (error, on_purpose) = if span.file == division.file && span.touches(division.start) {
        (Diagnostic::error(title, division).label(LABEL), "`(a / b) as float`")
    } else {
        let error = Diagnostic::error(title, span).label("this becomes a `float`");
        (error.related(division, LABEL), "`as float` here")
    };
    let hint = format!(
        "make an operand a `float`, as in `a as float / b` or `a / 2.0`; to round on purpose, write {on_purpose}"
    );
    error.hint(dialect.advise(hint, Advice::KeepFraction))
}
