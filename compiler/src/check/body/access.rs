//! Reaching things: names, members, items and slices.

use super::checker::BodyChecker;
use super::frame::Role;
use crate::check::constants::{constant_part, fold_part, known_length};
use crate::check::names::{Meaning, ModuleKind, Table};
use crate::check::nodes::{literal, node, unknown};
use crate::check::rules::order;
use crate::check::values::{Operand, always_faults, apply_binary, fold, function_type};
use crate::check::wording::counted;
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind, Offer, Visible};
use crate::source::Span;
use crate::syntax::Advice;
use crate::syntax::tree::{self, Name};
use crate::typed::{Binary, Builtin, Expr, ExprKind, Type, Value};

/// What an expression stands for, where a module, a type or a function may stand too.
pub(super) enum Entity<'a> {
    Named(DefinitionId, Meaning<'a>, Span),
    Value(Operand),
}

impl From<Expr> for Entity<'_> {
    fn from(expr: Expr) -> Self {
        Entity::Value(expr.into())
    }
}

fn unshared_view(name: &str, used: Span, declared: Span) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is a view, so functions cannot share it"), used)
        .related(declared, "only the outermost code can use this")
        .hint("pass it as an argument, or give it a type that owns its contents, such as `string<32>`")
}

impl<'a> BodyChecker<'_, 'a> {
    pub(super) fn entity(&mut self, expr: &'a tree::Expr) -> Entity<'a> {
        match &expr.kind {
            tree::ExprKind::Name(name) => match self.lookup(name) {
                Some(id) => self.entity_of(id, name.span),
                None => unknown(expr.span).into(),
            },
            tree::ExprKind::Member { target, name } => {
                let target = self.entity(target);
                self.member_of(target, name, expr.span)
            }
            _ => self.value(expr).into(),
        }
    }

    /// What `id` stands for where it is named at `span`.
    pub(super) fn entity_of(&mut self, id: DefinitionId, span: Span) -> Entity<'a> {
        let meaning = self.db.meaning(id, span);
        let declared = self.db.names[id].span.unwrap_or(span);
        let name = &self.db.names[id].name;
        let error = match (meaning, &self.role) {
            (Meaning::Constant(value), _) => {
                self.db.fractions.pass_loss([value.span()], span);
                return Entity::Value(value.at(span));
            }
            (Meaning::Local(frame, local), _) if frame == self.frame.number() => {
                // Only the variable of a `for` has a loss: that of the items.
                self.db.fractions.pass_loss([declared], span);
                return node(ExprKind::Local(local), self.frame[local].ty.clone(), span).into();
            }
            (Meaning::Local(..) | Meaning::Global(_) | Meaning::Ahead, Role::Constant) => {
                let hint = match self.db.names[id].kind {
                    Kind::Parameter => "a parameter has no value until the script runs".to_owned(),
                    _ => format!("if it never changes, declare it as `const {name}`"),
                };
                Diagnostic::error(format!("`{name}` is not a constant"), span)
                    .label("this must be known at compile time")
                    .related(declared, "declared here")
                    .hint(hint)
            }
            (Meaning::Local(..), _) => unshared_view(name, span, declared),
            (Meaning::Global(global), _) => {
                return node(ExprKind::Global(global), self.db.program[global].ty.clone(), span)
                    .into();
            }
            (Meaning::Ahead, Role::Outermost) => {
                let error = order::too_early(name, span, declared);
                match self.hiding(name, Kind::Module).or_else(|| self.hiding(name, Kind::Function))
                {
                    Some(hint) => error.hint(hint),
                    None => error,
                }
            }
            // Only a constant has a function checked this early, and it will refuse any global.
            (Meaning::Ahead, Role::Function(..)) => Diagnostic::error(
                format!("a function that computes a constant cannot use `{name}`"),
                span,
            )
            .related(declared, "this variable has no value until the script runs"),
            (Meaning::Broken, _) => return unknown(span).into(),
            (meaning, _) => return Entity::Named(id, meaning, span),
        };
        self.refuse(error).into()
    }

    pub(super) fn entity_value(&mut self, entity: Entity<'a>) -> Operand {
        let (id, meaning, span) = match entity {
            Entity::Value(value) => return value,
            Entity::Named(id, meaning, span) => (id, meaning, span),
        };
        let (name, kind) =
            (self.files().quote(span, &self.db.names[id].name), self.db.names[id].kind);
        let hint = match meaning {
            Meaning::Function(function) if kind != Kind::Task => {
                self.db.bodies.enqueue(function);
                return match function_type(&self.db.program[function].signature) {
                    Type::Unknown => unknown(span).into(),
                    ty => literal(Value::Function(function), ty, span).into(),
                };
            }
            Meaning::Function(_) => format!("start it with `spawn {name}(…)`"),
            Meaning::Type(Type::Struct(_)) => format!("a value of it is written `{name} {{ … }}`"),
            Meaning::Type(Type::Enum(it)) => {
                format!("name one of its variants, as in `{name}.{}`", it.variants[0].0)
            }
            Meaning::Type(_) => format!("to convert a value, write `x as {name}`"),
            Meaning::Module(_) => format!("name one of its items, as in `{name}.…`"),
            _ => format!(
                "call it, as in `{name}(…)`; only a function written in Puce can be a value"
            ),
        };
        let hint = self.files().dialect_at(span).advise(hint, Advice::Declare);
        self.refuse(
            Diagnostic::error(format!("the {} `{name}` is not a value", kind.noun()), span)
                .hint(hint),
        )
        .into()
    }

    /// `target.name`, which covers `span`.
    pub(super) fn member_of(&mut self, target: Entity<'a>, name: &Name, span: Span) -> Entity<'a> {
        let (owner, title, tables) = match &target {
            Entity::Named(id, Meaning::Module(module), _) => {
                let (module, shown) = (&self.db.modules[*module], &self.db.names[*id].name);
                let title = match (module.kind, self.db.names[*id].visible) {
                    (ModuleKind::Firmware, Visible::Everywhere) => {
                        format!("{} has no `{shown}.{}`", self.db.options.board_name(), name.text)
                    }
                    _ => format!("the module `{shown}` has no `{}`", name.text),
                };
                (module.definition, title, vec![Table::Items(module.definition)])
            }
            Entity::Named(id, Meaning::Type(ty @ Type::Enum(_)), _) => (
                *id,
                format!("`{ty}` has no variant `{}`", name.text),
                vec![Table::Items(*id), Table::Methods(*id)],
            ),
            Entity::Named(id, Meaning::Type(ty @ Type::Struct(_)), _) => {
                (*id, format!("`{ty}` has no function `{}`", name.text), vec![Table::Methods(*id)])
            }
            Entity::Named(_, Meaning::Type(Type::Int(int)), _)
                if matches!(&*name.text, "MIN" | "MAX") =>
            {
                let (ty, (least, most)) = (int.name(), int.range().into_inner());
                let error = Diagnostic::error(format!("`{ty}` has no `{}`", name.text), span);
                return self.refuse(error.hint(format!("it holds {least} to {most}"))).into();
            }
            _ => {
                let target = self.entity_value(target);
                let target = self.require_value(target);
                return self.field(target, name, span).into();
            }
        };
        self.db.names.offer_members(name.span, vec![owner], Offer::Items);
        // What the library keeps to itself is none of a script's business.
        let is_shown =
            |id: &DefinitionId| self.db.names[*id].public || self.db.names[*id].scope.is_some();
        let Some(id) = tables
            .iter()
            .find_map(|table| self.db.names.member(*table, &name.text))
            .filter(is_shown)
        else {
            let hint = match (self.db.names[owner].name.as_str(), name.text.as_str()) {
                ("math", bare @ ("abs" | "min" | "max" | "clamp")) => {
                    format!("write `{bare}` alone")
                }
                ("math", "log") => "the natural logarithm is `math.ln`".to_owned(),
                ("math", "log10") => "write `math.ln(x) / math.ln(10)`".to_owned(),
                _ => {
                    self.unknown_member(title, name, &tables);
                    return unknown(span).into();
                }
            };
            return self.refuse(Diagnostic::error(title, name.span).hint(hint)).into();
        };
        self.db.names.refer(name, id);
        let definition = &self.db.names[id];
        if !definition.public {
            let title = format!("`{}` is private to `{}`", name.text, self.db.names[owner].name);
            let hint = match definition.kind {
                Kind::Module => "import it in this file too",
                _ => "put `pub` before its declaration",
            };
            let declared = definition.span.unwrap_or(span);
            self.report(
                Diagnostic::error(title, name.span).related(declared, "declared here").hint(hint),
            );
        }
        self.entity_of(id, span)
    }

    pub(super) fn field(&mut self, target: Expr, name: &Name, span: Span) -> Expr {
        if target.ty == Type::Unknown {
            return unknown(span);
        }
        let owners = self.db.prelude.owners(&target.ty);
        self.db.names.offer_members(name.span, owners.clone(), Offer::OfValue);
        let fields: Vec<Table> = owners
            .iter()
            .filter(|_| !matches!(target.ty, Type::Enum(_)))
            .map(|owner| Table::Items(*owner))
            .collect();
        let Some(id) = fields.iter().find_map(|table| self.db.names.member(*table, &name.text))
        else {
            let methods = owners.iter().map(|owner| Table::Methods(*owner));
            if methods.clone().any(|table| self.db.names.member(table, &name.text).is_some()) {
                let error = Diagnostic::error(
                    format!("`{}` is a method, not a field", name.text),
                    name.span,
                );
                return self.refuse(error.hint(format!("call it: `{}(…)`", name.text)));
            }
            if target.ty == Type::Fault && name.text == "message" {
                let error = Diagnostic::error("a caught error has no field `message`", name.span);
                return self.refuse(error.hint("it prints as its message: `\"{error}\"`"));
            }
            let tables: Vec<Table> = fields.into_iter().chain(methods).collect();
            self.unknown_member(
                format!("`{}` has no field `{}`", target.ty, name.text),
                name,
                &tables,
            );
            return unknown(span);
        };
        self.db.names.refer(name, id);
        let Type::Struct(definition) = target.ty.clone() else {
            return node(
                ExprKind::Builtin(Builtin::FaultKind, vec![target]),
                self.db.prelude.error_kind_type(),
                span,
            );
        };
        let position = self.db.names.field_position(&definition, id);
        let ty = definition.fields[position].ty.clone();
        self.db.fractions.note_part(target.span, Some(position), span);
        let expr = node(ExprKind::Field(Box::new(target), position), ty, span);
        fold_part(expr, &self.db.program)
    }

    /// An expression that has items, and their type.
    pub(super) fn sequence(&mut self, target: &'a tree::Expr, purpose: &str) -> (Expr, Type) {
        let target = self.value(target);
        let item = target.ty.item().cloned();
        if item.is_none() && target.ty != Type::Unknown {
            let error = Diagnostic::error(format!("cannot {purpose} `{}`", target.ty), target.span);
            let hint = match (&target.ty, purpose) {
                (Type::Int(_), "loop over") => {
                    format!("to count, write `0..{}`", self.files().quote(target.span, "n"))
                }
                _ => "only arrays, lists, views and text have items".to_owned(),
            };
            self.report(error.hint(hint));
        }
        (target, item.unwrap_or(Type::Unknown))
    }

    /// Reports an access that is always out of range: an error in a constant expression.
    fn out_of_range(&mut self, target: &Expr, length: Option<usize>, at: i64, span: Span) {
        let label = match length {
            _ if at < 0 => "indices start at 0; the last item is at `len() - 1`".to_owned(),
            Some(length) => format!("index {at} is out of range for {}", counted(length, "item")),
            None => "the range ends before it starts".to_owned(),
        };
        if constant_part(target, &self.db.program).is_some() {
            self.report(
                Diagnostic::error("index out of range in a constant expression", span).label(label),
            );
        } else {
            always_faults(&label, span, &mut self.db.reporter);
        }
    }

    pub(super) fn item(
        &mut self,
        target: &'a tree::Expr,
        index: &'a tree::Expr,
        span: Span,
    ) -> Expr {
        let (target, ty) = self.sequence(target, "index");
        let index = self.expect(index, &Type::INT);
        if ty == Type::Unknown || index.ty == Type::Unknown {
            return unknown(span);
        }
        self.db.fractions.note_part(
            target.span,
            fold::integer(&index).and_then(|at| at.try_into().ok()),
            span,
        );
        if let Some(at) = fold::integer(&index) {
            let length = known_length(&target, &self.db.program);
            if at < 0 || length.is_some_and(|length| at as usize >= length) {
                self.out_of_range(&target, length, at, span);
            } else if let Some(Value::Text(text)) = constant_part(&target, &self.db.program) {
                return literal(Value::Int(text[at as usize].into()), ty, span);
            }
        }
        fold_part(
            node(ExprKind::Index(Box::new(target), Box::new(index)), ty, span),
            &self.db.program,
        )
    }

    pub(super) fn slice(
        &mut self,
        target: &'a tree::Expr,
        start: Option<&'a tree::Expr>,
        end: Option<&'a tree::Expr>,
        inclusive: bool,
        span: Span,
    ) -> Expr {
        let (target, _) = self.sequence(target, "slice");
        let start = start.map(|start| self.expect(start, &Type::INT));
        let end = end.map(|end| match self.expect(end, &Type::INT) {
            last if inclusive && last.ty == Type::INT => apply_binary(
                Binary::Add,
                last,
                literal(Value::Int(1), Type::INT, end.span),
                Type::INT,
                end.span,
                &mut self.db.reporter,
            ),
            end => end,
        });
        let Some(ty) = target.ty.view() else { return unknown(span) };
        self.db.fractions.note_slice(target.span, span);
        let length = known_length(&target, &self.db.program);
        let from = start.as_ref().map_or(Some(0), fold::integer);
        let to = end.as_ref().map_or(length.map(|length| length as i64), fold::integer);
        if let (Some(from), Some(to)) = (from, to) {
            if from < 0 || length.is_some_and(|length| from.max(to) > length as i64) {
                self.out_of_range(
                    &target,
                    length,
                    if from < 0 { from } else { from.max(to) },
                    span,
                );
            } else if to < from {
                self.out_of_range(&target, None, to, span);
            } else if let Some(Value::Text(text)) = constant_part(&target, &self.db.program) {
                return literal(
                    Value::Text(text[from as usize..to as usize].into()),
                    Type::Text,
                    span,
                );
            }
        }
        node(ExprKind::Slice(Box::new(target), start.map(Box::new), end.map(Box::new)), ty, span)
    }
}
