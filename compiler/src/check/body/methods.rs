//! The methods of arrays, lists, views and text.

use super::calls::CallSite;
use super::checker::BodyChecker;
use crate::check::collect::{library_function, provide_for_lowering};
use crate::check::constants::known_length;
use crate::check::names::{Method, Table};
use crate::check::nodes::{literal, node, unknown, whole_view};
use crate::diagnostic::Diagnostic;
use crate::index::Kind;
use crate::syntax::tree::Name;
use crate::typed::{Builtin, Callee, Expr, ExprKind, Parameter, Type, Value};

/// Whether evaluating `expr` can neither fault nor change anything.
fn is_plain(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(_) | ExprKind::Constant(_) | ExprKind::Local(_) | ExprKind::Global(_) => {
            true
        }
        ExprKind::Field(whole, _) => is_plain(whole),
        _ => false,
    }
}

impl<'a> BodyChecker<'_, 'a> {
    pub(super) fn built_in_method(
        &mut self,
        method: Method,
        receiver: Expr,
        site: CallSite<'a>,
    ) -> Expr {
        let item = receiver.ty.item().cloned().unwrap_or(Type::Unknown);
        let builtin = match method {
            Method::Builtin(builtin) => builtin,
            Method::Append => return self.append(receiver, site),
            Method::Text(name) => return self.call_library("text", None, name, receiver, site),
            Method::Sort if matches!(item, Type::Int(_) | Type::Float | Type::Duration) => {
                return self.call_library("sort", Some(&item), "sort", receiver, site);
            }
            Method::Sort => {
                let error =
                    Diagnostic::error(format!("items of type `{item}` have no order"), site.span);
                self.report(error.hint("`sort` is for numbers and durations"));
                return self.abandon(site);
            }
        };
        if !matches!(builtin, Builtin::Length | Builtin::Trim) {
            self.require_mutable(&receiver, "this method changes it");
        }
        let view = Type::View(item.clone().into());
        let (viewed, parameters, result) = match builtin {
            Builtin::Length => (None, vec![], Type::INT),
            Builtin::Fill => (Some(view), vec![item], Type::Unit),
            Builtin::CopyFrom => (Some(view.clone()), vec![view], Type::Unit),
            Builtin::Push => (None, vec![item], Type::Unit),
            Builtin::Pop => (None, vec![], item),
            Builtin::Insert => (None, vec![Type::INT, item], Type::Unit),
            Builtin::Remove => (None, vec![Type::INT], item),
            Builtin::Trim => {
                provide_for_lowering(self.db, "text", Some(&["trim_start", "trim_end"]));
                (Some(Type::Text), vec![], Type::Text)
            }
            _ => (None, vec![], Type::Unit),
        };
        let parameters: Vec<_> =
            parameters.into_iter().map(|ty| Parameter { ty, mutable: false }).collect();
        let Some(mut arguments) = self.arguments(&parameters, site) else {
            return unknown(site.span);
        };
        if let (Builtin::Length, Some(length), true) =
            (builtin, known_length(&receiver, &self.db.program), is_plain(&receiver))
        {
            return literal(Value::Int(length as i64), result, site.span);
        }
        arguments
            .insert(0, if let Some(ty) = viewed { whole_view(receiver, ty) } else { receiver });
        node(ExprKind::Builtin(builtin, arguments), result, site.span)
    }

    fn call_library(
        &mut self,
        module: &str,
        item: Option<&Type>,
        name: &str,
        receiver: Expr,
        site: CallSite<'a>,
    ) -> Expr {
        match library_function(self.db, module, item, name) {
            Some(function) => self.apply(Callee::Function(function), Some(receiver), site),
            None => self.abandon(site),
        }
    }

    pub(super) fn unknown_method(&mut self, receiver: &Expr, name: &Name, tables: &[Table]) {
        let title = format!("`{}` has no method `{}`", receiver.ty, name.text);
        let value = self.files().quote(receiver.span, "x");
        let is_growing =
            ["push", "pop", "insert", "remove", "clear", "append"].contains(&name.text.as_str());
        let hint = match (&receiver.ty, name.text.as_str()) {
            (Type::List(item, _), "append" | "add" | "extend") if **item == Type::U8 => {
                "`push` adds a byte; a `string<N>` holds bytes too, and can `append` many"
                    .to_owned()
            }
            (Type::List(..), "append" | "add" | "extend") => "`push` adds an item".to_owned(),
            (Type::Text, _) if is_growing => {
                "a `string` is read-only; text that changes is a `string<N>`".to_owned()
            }
            (Type::Array(item, _) | Type::View(item), _) if is_growing => {
                format!("its length is fixed; a `list<{item}, N>` grows and shrinks")
            }
            (ty, "length" | "size" | "count") if ty.item().is_some() => "write `len()`".to_owned(),
            (ty, "is_empty") if ty.item().is_some() => format!("write `{value}.len() == 0`"),
            (ty, "last") if ty.item().is_some() => format!("write `{value}[{value}.len() - 1]`"),
            (ty, "substring" | "substr" | "slice") if ty.item().is_some() => {
                format!("write `{value}[start..end]`")
            }
            (ty, "split") if ty.is_text() => {
                format!(
                    "`{value}.find(\",\")` gives an index, and `{value}[..i]` what is before it"
                )
            }
            (ty, "contains") if ty.is_text() => format!("write `{value}.find(part) >= 0`"),
            (Type::Int(_) | Type::Float, name @ ("abs" | "min" | "max" | "clamp")) => {
                format!("it is a function: `{name}({value}, …)`")
            }
            (Type::Float, name @ ("sqrt" | "sin" | "cos" | "floor" | "ceil" | "round")) => {
                format!("it is a function: `math.{name}({value})`")
            }
            (_, "to_string") => format!("`\"{{{value}}}\"` makes text of it"),
            (_, "clone" | "copy") => "assignment copies".to_owned(),
            _ => match self.hiding(&value, Kind::Module) {
                Some(hint) => hint,
                None => return self.unknown_member(title, name, tables),
            },
        };
        self.report(Diagnostic::error(title, name.span).hint(hint));
    }
}
