//! The value that a variable or a field has when none is given.

use std::sync::Arc;

use crate::check::database::Database;
use crate::check::names::Meaning;
use crate::check::nodes::{is_zero, literal, node, repeat, unknown};
use crate::check::values::Operand;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Expr, ExprKind, Struct, Type, Value};

/// Zero, false, empty, the first variant, or a struct of its fields' defaults.
pub fn default_value(db: &mut Database<'_>, ty: &Type, span: Span) -> Expr {
    let value = match ty {
        Type::Bool | Type::Int(_) | Type::Duration => Value::Int(0),
        Type::Float => Value::Float(0.0),
        Type::Enum(definition) => Value::Int(definition.variants[0].1.into()),
        Type::Text => Value::Text(Arc::default()),
        Type::Array(item, length @ 1..) => {
            let item = default_value(db, item, span);
            return if item.ty == Type::Unknown {
                item
            } else {
                repeat(item, *length, ty.clone(), span)
            };
        }
        Type::Struct(definition) => {
            let mut fields = Vec::new();
            for position in 0..definition.fields.len() {
                let value = field_default(db, definition, position, span)
                    .map(|value| Expr { span, ..value });
                let value = value
                    .unwrap_or_else(|| default_value(db, &definition.fields[position].ty, span));
                if value.ty == Type::Unknown {
                    return value;
                }
                fields.push((position, value));
            }
            if !fields.iter().all(|(_, value)| is_zero(value)) {
                return node(ExprKind::Struct(fields), ty.clone(), span);
            }
            Value::Zero
        }
        Type::Function(_) => {
            let error = Diagnostic::error("a function value needs an initialiser", span)
                .label(format!("`{ty}` has no default"))
                .hint("give it the name of a function to start with");
            return db.reporter.refuse(error);
        }
        Type::Unknown => return unknown(span),
        _ => Value::Zero,
    };
    literal(value, ty.clone(), span)
}

/// The default that a field declares, as it is written there. It is needed at `span`.
pub fn field_default(
    db: &mut Database<'_>,
    owner: &Struct,
    position: usize,
    span: Span,
) -> Option<Expr> {
    let field = db.names.field_definition(owner, position)?;
    match db.meaning(field, span) {
        Meaning::Constant(Operand::Typed(value)) => Some(value),
        Meaning::Field => None,
        _ => Some(unknown(span)),
    }
}
