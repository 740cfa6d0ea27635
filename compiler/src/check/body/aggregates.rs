//! Literals of arrays, lists and structs.

use std::sync::Arc;

use super::checker::BodyChecker;
use crate::check::constants::{field_default, known_value, materialise};
use crate::check::limits::MAX_CONSTANT_BYTES;
use crate::check::names::Table;
use crate::check::nodes::{node, repeat, unknown};
use crate::check::values::{Operand, Want, common_type, storable};
use crate::check::wording::{MAX_LISTED, counted, listed};
use crate::diagnostic::{Diagnostic, Topic};
use crate::index::{DefinitionId, Offer};
use crate::source::Span;
use crate::syntax::tree::{self, Name};
use crate::typed::{Expr, ExprKind, Type};

impl<'a> BodyChecker<'_, 'a> {
    pub(super) fn array(&mut self, written: &'a [tree::Expr], want: Want<'_>, span: Span) -> Expr {
        let Some((items, ty)) = self.items(written, written.len(), want, span) else {
            return unknown(span);
        };
        let array = node(ExprKind::Items(items), ty, span);
        let is_table = matches!(array.ty, Type::Array(..)) && array.ty.size() <= MAX_CONSTANT_BYTES;
        match known_value(self.db, &array).filter(|_| is_table) {
            Some(value) => materialise(self.db, value, array.ty, span),
            None => array,
        }
    }

    pub(super) fn repeated(
        &mut self,
        value: &'a tree::Expr,
        count: &'a tree::Expr,
        want: Want<'_>,
        span: Span,
    ) -> Expr {
        let Some(count) = self.length(count) else {
            self.check_aside([value]);
            return unknown(span);
        };
        match self.items(std::slice::from_ref(value), count as usize, want, span) {
            Some((mut items, ty)) => repeat(items.remove(0), count, ty, span),
            None => unknown(span),
        }
    }

    /// The written items of a literal that has `count` in all, and the literal's type.
    fn items(
        &mut self,
        written: &'a [tree::Expr],
        count: usize,
        want: Want<'_>,
        span: Span,
    ) -> Option<(Vec<Expr>, Type)> {
        let wanted =
            want.ty().and_then(|ty| if *ty == Type::Unknown { Some(ty) } else { ty.item() });
        let (items, item) = match wanted {
            Some(item) => {
                (written.iter().map(|value| self.expect(value, item)).collect(), item.clone())
            }
            None => self.inferred_items(written, span),
        };
        if item == Type::Unknown || items.iter().any(|item: &Expr| item.ty == Type::Unknown) {
            return None;
        }
        self.db.fractions.note_items(&items, count, span);
        let item = Arc::new(item);
        let ty = match want {
            Want::Exactly(ty @ (Type::Array(_, room) | Type::List(_, room))) => {
                let is_list = matches!(ty, Type::List(..));
                if self.files().has_syntax_error_in(span) {
                    return None;
                }
                if count > *room as usize || count < *room as usize && !is_list {
                    let most = if is_list { "at most " } else { "" };
                    let title = format!(
                        "expected {most}{}, found {count}",
                        counted(*room as usize, "item")
                    );
                    let hint = (count < *room as usize).then(|| {
                        format!("`[x; {room}]` repeats a value, and a `list` may be partly full")
                    });
                    self.report(
                        Diagnostic::error(title, span).about(Topic::Mismatch).hint_if(hint),
                    );
                    return None;
                }
                ty.clone()
            }
            _ => self.db.extents.within_limits(
                Type::Array(item, count as u32),
                span,
                &mut self.db.reporter,
            ),
        };
        (ty != Type::Unknown).then_some((items, ty))
    }

    fn inferred_items(&mut self, written: &'a [tree::Expr], span: Span) -> (Vec<Expr>, Type) {
        let Some(first) = written.first() else {
            let error = Diagnostic::error("an empty literal needs a type", span);
            self.report(error.hint("declare the variable as, say, `var items: list<int, 16>`"));
            return (Vec::new(), Type::Unknown);
        };
        let mut operands: Vec<Operand> = Vec::new();
        for value in written {
            // The rows of `[[0.5, 1], [2, 3]]` take their items' type from the first.
            let like = operands
                .first()
                .and_then(Operand::ty)
                .filter(|ty| matches!(ty, Type::Array(..)))
                .cloned();
            operands.push(self.valued(value, like.as_ref().map_or(Want::Any, Want::Like)));
        }
        let item = common_type(operands.iter(), Want::Any);
        let item = storable(item, "an item", span, &mut self.db.reporter);
        let coerce = |operand: Operand| {
            let (since, span) = (self.db.reporter.mark(), operand.span());
            let value = self.coerce(operand, &item);
            if span != first.span {
                self.db.reporter.explain(since, span, first.span, "all items have one type");
            }
            value
        };
        (operands.into_iter().map(coerce).collect(), item)
    }

    pub(super) fn struct_literal(
        &mut self,
        path: &'a [Name],
        written: &'a [tree::FieldValue],
        span: Span,
    ) -> Expr {
        let ty = self.named_type(path);
        let Type::Struct(definition) = &ty else {
            if ty != Type::Unknown {
                self.report(Diagnostic::error(
                    format!("`{ty}` is not a struct"),
                    path[0].span.to(path[path.len() - 1].span),
                ));
            }
            self.check_aside(written.iter().map(|field| &field.value));
            return unknown(span);
        };
        // A field that is left to its default costs as much as one that is written.
        if !self.db.size.count_tokens(
            definition.fields.len().saturating_sub(written.len()),
            span,
            &mut self.db.reporter,
        ) {
            return unknown(span);
        }
        let owner = DefinitionId(definition.id);
        let starts =
            [path[path.len() - 1].span].into_iter().chain(written.iter().map(|it| it.value.span));
        let ends = written.iter().map(|it| it.name.span.end).chain([span.end - 1]);
        for (before, end) in starts.zip(ends) {
            let room = Span { start: before.end + 1, end, ..span };
            self.db.names.offer_members(room, vec![owner], Offer::Fields);
        }
        let mut given: Vec<Option<Span>> = vec![None; definition.fields.len()];
        let mut fields = Vec::new();
        let mut is_sound = !self.files().has_syntax_error_in(span);
        for tree::FieldValue { name, value } in written {
            let Some(id) = self.db.names.member(Table::Items(owner), &name.text) else {
                self.unknown_member(
                    format!("`{ty}` has no field `{}`", name.text),
                    name,
                    &[Table::Items(owner)],
                );
                self.check_aside([value]);
                is_sound = false;
                continue;
            };
            self.db.names.refer(name, id);
            let position = self.db.names.field_position(definition, id);
            let declared = self.db.names[id].span.unwrap_or(span);
            let value = self.expect_because(
                value,
                &definition.fields[position].ty,
                declared,
                "the field is declared here",
            );
            match given[position].replace(name.span) {
                None => fields.push((position, value)),
                Some(first) => self.report(
                    Diagnostic::error(
                        format!("the field `{}` is given twice", name.text),
                        name.span,
                    )
                    .related(first, "first given here"),
                ),
            }
        }

        let mut missing = Vec::new();
        let mut sources: Vec<_> = fields.iter().map(|(at, value)| (*at, value.span)).collect();
        for position in (0..given.len()).filter(|position| given[*position].is_none()) {
            match field_default(self.db, definition, position, span) {
                Some(value) => {
                    sources.push((position, value.span));
                    fields.push((position, Expr { span, ..value }));
                }
                None => missing.push(format!("`{}`", definition.fields[position].name)),
            }
        }
        if is_sound && !missing.is_empty() {
            let error = Diagnostic::error(
                format!("this `{ty}` lacks {}", listed(&missing, MAX_LISTED)),
                span,
            );
            self.report(error.hint(format!(
                "give every field that has no default, such as `x: int = 0`; `var a: {ty}` needs none"
            )));
        }
        if !is_sound
            || !missing.is_empty()
            || fields.iter().any(|(_, value)| value.ty == Type::Unknown)
        {
            return unknown(span);
        }
        self.db.fractions.note_fields(sources, span);
        node(ExprKind::Struct(fields), ty, span)
    }
}
