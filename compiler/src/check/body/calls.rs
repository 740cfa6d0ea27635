//! Calls of functions, of methods written in Puce and of the firmware, and `spawn`.

use super::access::Entity;
use super::checker::BodyChecker;
use crate::check::limits::MAX_SPAWN_STACKS;
use crate::check::names::{Meaning, Table};
use crate::check::nodes::{node, nothing, unknown};
use crate::check::values::{Operand, Want};
use crate::check::wording::counted;
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind, Offer};
use crate::source::Span;
use crate::syntax::tree::{self, Name};
use crate::typed::{Callee, Expr, ExprKind, Parameter, Signature, Type};

/// A call as written.
#[derive(Clone, Copy)]
pub(super) struct CallSite<'a> {
    /// What is called, if it has a name.
    pub callee: Option<DefinitionId>,
    /// The arguments in the parentheses that are still to be checked.
    pub arguments: &'a [tree::Expr],
    pub span: Span,
}

impl<'a> BodyChecker<'_, 'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a tree::Expr,
        arguments: &'a [tree::Expr],
        want: Want<'_>,
        span: Span,
    ) -> Operand {
        let site = CallSite { callee: None, arguments, span };
        let entity = match &callee.kind {
            tree::ExprKind::Member { target, name } => match self.entity(target) {
                Entity::Value(receiver) => {
                    let receiver = self.require_value(receiver);
                    return self.method_call(receiver, name, site).into();
                }
                target => self.member_of(target, name, callee.span),
            },
            _ => self.entity(callee),
        };
        let Entity::Named(id, meaning, _) = entity else {
            let value = self.entity_value(entity);
            let value = self.require_value(value);
            return self.call_value(value, site).into();
        };
        let site = CallSite { callee: Some(id), ..site };
        let name = self.files().quote(callee.span, &self.db.names[id].name);
        let hint = match meaning {
            Meaning::Function(function) if !self.db.program[function].is_task => {
                self.db.bodies.enqueue(function);
                return self.apply(Callee::Function(function), None, site).into();
            }
            Meaning::Import(import) => {
                return self.apply(Callee::Import(import), None, site).into();
            }
            Meaning::Intrinsic(intrinsic) => return self.intrinsic(intrinsic, site, want),
            Meaning::Method(_) => return self.method_as_function(&name, site).into(),
            Meaning::Function(_) => {
                format!("start it with `spawn {name}(…)`, or declare it with `fn`")
            }
            Meaning::Type(Type::Struct(_)) => {
                format!("a value of it is written `{name} {{ field: … }}`")
            }
            Meaning::Type(Type::Text) => "put the value in a text literal: `\"{x}\"`".to_owned(),
            Meaning::Type(_) => format!("to convert a value, write `x as {name}`"),
            _ => format!("call one of its functions, as in `{name}.…()`"),
        };
        let error = Diagnostic::error(
            format!("the {} `{name}` cannot be called", self.db.names[id].kind.noun()),
            callee.span,
        );
        self.report(error.hint(hint));
        self.abandon(site).into()
    }

    /// Gives up on a call, after looking for mistakes in its arguments.
    pub(super) fn abandon(&mut self, site: CallSite<'a>) -> Expr {
        self.check_aside(site.arguments);
        unknown(site.span)
    }

    fn call_value(&mut self, callee: Expr, site: CallSite<'a>) -> Expr {
        match &callee.ty {
            Type::Function(_) => return self.apply(Callee::Value(Box::new(callee)), None, site),
            Type::Unknown => {}
            ty => {
                let name = self.files().quote(callee.span, "this");
                let error = Diagnostic::error(format!("`{name}` is not a function"), callee.span)
                    .label(format!("its type is `{ty}`"));
                let hint = ty.item().map(|_| format!("an item is `{name}[i]`"));
                self.report(error.hint_if(self.hiding(&name, Kind::Function).or(hint)));
            }
        }
        self.abandon(site)
    }

    /// `len(items)`, which means `items.len()`.
    fn method_as_function(&mut self, name: &str, site: CallSite<'a>) -> Expr {
        let Some((first, rest)) = site.arguments.split_first() else {
            self.wrong_count(site, 1, 1);
            return unknown(site.span);
        };
        let receiver = self.value(first);
        let owners = self.db.prelude.owners(&receiver.ty);
        let found =
            owners.into_iter().find_map(|owner| self.db.names.member(Table::Methods(owner), name));
        let site = CallSite { callee: found, arguments: rest, ..site };
        match found.map(|id| self.db.names.current_meaning(id)) {
            Some(&Meaning::Method(method)) => return self.built_in_method(method, receiver, site),
            _ if receiver.ty == Type::Unknown => {}
            _ => self.report(Diagnostic::error(
                format!("`{name}` does not apply to `{}`", receiver.ty),
                first.span,
            )),
        }
        self.abandon(site)
    }

    fn method_call(&mut self, receiver: Expr, name: &'a Name, site: CallSite<'a>) -> Expr {
        if receiver.ty == Type::Unknown {
            return self.abandon(site);
        }
        let owners = self.db.prelude.owners(&receiver.ty);
        self.db.names.offer_members(name.span, owners.clone(), Offer::OfValue);
        let tables: Vec<Table> = owners.iter().map(|owner| Table::Methods(*owner)).collect();
        let Some(id) = tables.iter().find_map(|table| self.db.names.member(*table, &name.text))
        else {
            let is_field = |owner: &DefinitionId| {
                self.db.names.member(Table::Items(*owner), &name.text).is_some()
            };
            if !matches!(receiver.ty, Type::Enum(_)) && owners.iter().any(is_field) {
                let span = receiver.span.to(name.span);
                let field = self.field(receiver, name, span);
                return self.call_value(field, site);
            }
            self.unknown_method(&receiver, name, &tables);
            return self.abandon(site);
        };
        self.db.names.refer(name, id);
        let site = CallSite { callee: Some(id), ..site };
        match self.db.meaning(id, name.span) {
            Meaning::Method(method) => return self.built_in_method(method, receiver, site),
            Meaning::Function(function) if self.db.names[id].kind == Kind::Method => {
                self.db.bodies.enqueue(function);
                return self.apply(Callee::Function(function), Some(receiver), site);
            }
            Meaning::Function(function) => self.report(
                Diagnostic::error(format!("`{}` is not a method", name.text), name.span)
                    .related(self.db.program[function].span, "it does not take `self`")
                    .hint(format!("call it as `{}.{}(…)`", receiver.ty, name.text)),
            ),
            _ => {}
        }
        self.abandon(site)
    }

    fn signature_of(&self, callee: &Callee) -> Option<std::sync::Arc<Signature>> {
        Some(match callee {
            Callee::Function(function) => self.db.program[*function].signature.clone(),
            Callee::Import(import) => self.db.program[*import].signature.clone(),
            Callee::Value(value) => match &value.ty {
                Type::Function(signature) => signature.clone(),
                _ => return None,
            },
        })
    }

    /// Calls `callee` with the `receiver`, if any, and then the site's arguments.
    pub(super) fn apply(
        &mut self,
        callee: Callee,
        receiver: Option<Expr>,
        site: CallSite<'a>,
    ) -> Expr {
        let Some(signature) = self.signature_of(&callee) else { return self.abandon(site) };
        let (first, rest) = signature.parameters.split_at(usize::from(receiver.is_some()));
        let mut arguments = Vec::new();
        for (receiver, parameter) in receiver.into_iter().zip(first) {
            if parameter.mutable {
                self.require_mutable(&receiver, "this method changes it");
            }
            arguments.push(self.coerce(receiver.into(), &parameter.ty));
        }
        arguments.extend(self.arguments(rest, site).unwrap_or_default());
        node(ExprKind::Call(callee, arguments), signature.result.clone(), site.span)
    }

    /// The site's arguments, each as its parameter's type, unless there are too many or too few.
    pub(super) fn arguments(
        &mut self,
        parameters: &[Parameter],
        site: CallSite<'a>,
    ) -> Option<Vec<Expr>> {
        if !self.has_arguments(site, parameters.len(), parameters.len()) {
            return None;
        }
        let declared = site.callee.and_then(|id| self.db.names[id].span);
        let argument = |(position, (written, parameter)): (usize, (&'a tree::Expr, &Parameter))| {
            let since = self.db.reporter.mark();
            let value = self.argument(written, parameter);
            if let (Some(id), Some(declared), true) =
                (site.callee, declared, !self.db.reporter.since(since).is_empty())
            {
                let labels = &self.db.names[id].parameters;
                let label = (position + labels.len())
                    .checked_sub(parameters.len())
                    .and_then(|position| labels.get(position));
                let label = format!("the parameter is `{}`", label.map_or("self", String::as_str));
                self.db.reporter.explain(since, written.span, declared, &label);
            }
            value
        };
        Some(site.arguments.iter().zip(parameters).enumerate().map(argument).collect())
    }

    fn argument(&mut self, written: &'a tree::Expr, parameter: &Parameter) -> Expr {
        if !parameter.mutable || parameter.ty == Type::Unknown {
            return self.expect(written, &parameter.ty);
        }
        let value = self.valued(written, Want::Exactly(&parameter.ty));
        let value = self.deliver(value, Want::Any);
        let is_viewed = parameter.ty.is_view() && value.ty.item() == parameter.ty.item();
        if value.ty != parameter.ty && value.ty != Type::Unknown && !is_viewed {
            return self.mismatch(&value, &parameter.ty);
        }
        self.require_mutable(&value, "it is passed to a `mut` parameter");
        self.coerce(value.into(), &parameter.ty)
    }

    /// Whether the site has from `least` to `most` arguments; if not, says so and checks them aside.
    pub(super) fn has_arguments(&mut self, site: CallSite<'a>, least: usize, most: usize) -> bool {
        let is_right = (least..=most).contains(&site.arguments.len());
        if !is_right {
            self.wrong_count(site, least, most);
            self.check_aside(site.arguments);
        }
        is_right
    }

    fn wrong_count(&mut self, site: CallSite<'a>, least: usize, most: usize) {
        // The parser may have dropped an argument or a parameter, or made two of one.
        let definition = site.callee.map(|id| &self.db.names[id]);
        let declared = definition.and_then(|it| it.span);
        if self.files().has_syntax_error_in(site.span)
            || declared.is_some_and(|it| self.files().is_damaged(it))
        {
            return;
        }
        let given = site.arguments.len();
        let takes = counted(if given < least { least } else { most }, "argument");
        let name = definition.map_or("this function".to_owned(), |it| format!("`{}`", it.name));
        let verb = if given == 1 { "is" } else { "are" };
        let error =
            Diagnostic::error(format!("{name} takes {takes}, but {given} {verb} given"), site.span);
        let hint = definition.map(|it| format!("its signature is `{}{}`", it.name, it.detail));
        self.report(error.hint_if(hint));
    }

    pub(super) fn spawn(
        &mut self,
        stacks: Option<&'a tree::Expr>,
        task: &'a tree::Expr,
        arguments: &'a [tree::Expr],
        span: Span,
    ) -> Expr {
        let count =
            stacks.and_then(|stacks| self.constant_integer(stacks, &Type::INT)).unwrap_or(1);
        if let Some(stacks) = stacks.filter(|_| !(1..=MAX_SPAWN_STACKS.into()).contains(&count)) {
            let error =
                Diagnostic::error(format!("a `spawn` cannot own {count} stacks"), stacks.span);
            self.report(error.hint(format!("the limit is 1 to {MAX_SPAWN_STACKS}")));
        }
        let error = Diagnostic::error(
            format!("`{}` is not a task", self.files().quote(task.span, "this")),
            task.span,
        );
        match self.entity(task) {
            Entity::Named(id, Meaning::Function(function), _)
                if self.db.program[function].is_task =>
            {
                // A task changes only its own copies.
                let copied =
                    |parameter: &Parameter| Parameter { mutable: false, ..parameter.clone() };
                let parameters: Vec<_> =
                    self.db.program[function].signature.parameters.iter().map(copied).collect();
                let arguments = self
                    .arguments(&parameters, CallSite { callee: Some(id), arguments, span })
                    .unwrap_or_default();
                return node(ExprKind::Spawn(function, arguments, count as u32), Type::Unit, span);
            }
            Entity::Named(_, Meaning::Function(function), _) => self.report(
                error
                    .related(self.db.program[function].span, "declared with `fn`")
                    .hint("`spawn` starts what is declared with `task`"),
            ),
            Entity::Value(value) if value.is_unknown() => {}
            _ => self.report(error.hint("`spawn` starts what is declared with `task`")),
        }
        self.check_aside(arguments);
        nothing(span)
    }
}
