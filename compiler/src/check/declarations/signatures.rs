//! The signatures of functions.

use std::sync::Arc;

use super::resolver::Resolver;
use crate::check::database::WaitingBody;
use crate::check::names::Meaning;
use crate::check::values::checked_parameter;
use crate::diagnostic::Diagnostic;
use crate::interface;
use crate::syntax::tree::{self, FunctionKind, Name};
use crate::typed::{Import, ImportId, Parameter, Signature, Type};

impl<'a> Resolver<'_, 'a> {
    pub(super) fn resolve_function(&mut self, function: &'a tree::Function) -> Meaning<'a> {
        let signature = Arc::new(self.signature(function));
        self.describe_function(function, &signature);
        if let FunctionKind::Extern { waits } = function.kind {
            let names: Vec<&str> = function
                .module
                .iter()
                .chain([&function.name])
                .map(|name| name.text.as_str())
                .collect();
            let name = names.join(".");
            let canonical = interface::canonical(&name, &signature);
            self.db.program.imports.push(Import { name, signature, canonical, waits });
            return Meaning::Import(ImportId(self.db.program.imports.len() - 1));
        }
        let name = self.db.names.full_name(self.id);
        let new = self.db.new_function(self.module, name, function.name.span, signature);
        self.db.program[new].is_task = function.kind == FunctionKind::Task;
        self.db.bodies.add(new, WaitingBody { function, module: self.module, definition: self.id });
        Meaning::Function(new)
    }

    fn describe_function(&mut self, function: &tree::Function, signature: &Signature) {
        let label = |(name, Parameter { ty, mutable }): (&Name, &Parameter)| {
            let (prefix, name) = (if *mutable { "mut " } else { "" }, &name.text);
            if name == "self" { format!("{prefix}self") } else { format!("{prefix}{name}: {ty}") }
        };
        let mut labels: Vec<String> =
            function.parameter_names().zip(&signature.parameters).map(label).collect();
        let definition = &mut self.db.names[self.id];
        definition.detail = match &signature.result {
            Type::Unit => format!("({})", labels.join(", ")),
            result => format!("({}) -> {result}", labels.join(", ")),
        };
        definition.parameters = labels.split_off(usize::from(function.receiver.is_some()));
    }

    fn signature(&mut self, function: &'a tree::Function) -> Signature {
        let mut parameters = Vec::new();
        if let Some(receiver) = &function.receiver {
            let ty = match self.owner.map(|owner| self.db.meaning(owner, receiver.name.span)) {
                Some(Meaning::Type(ty)) => ty,
                _ => Type::Unknown,
            };
            parameters.push(checked_parameter(
                ty,
                receiver.mutable,
                receiver.name.span,
                &mut self.db.reporter,
            ));
        }
        for parameter in &function.parameters {
            let ty = match function.kind {
                FunctionKind::Task => {
                    self.checker().stored_type(&parameter.ty, "a task's parameter")
                }
                FunctionKind::Plain => self.checker().written_type(&parameter.ty),
                FunctionKind::Extern { .. } => {
                    self.firmware_type(&parameter.ty, interface::is_argument, "take")
                }
            };
            parameters.push(checked_parameter(
                ty,
                parameter.mutable,
                parameter.name.span.to(parameter.ty.span),
                &mut self.db.reporter,
            ));
        }
        let result = match (&function.result, function.kind) {
            // The parser may have lost it.
            (None, _) if self.db.reporter.files().is_damaged(function.name.span) => Type::Unknown,
            (None, _) => Type::Unit,
            (Some(result), FunctionKind::Plain) => {
                self.checker().stored_type(result, "a function's result")
            }
            (Some(result), FunctionKind::Extern { .. }) => {
                self.firmware_type(result, interface::is_scalar, "return")
            }
            (Some(result), FunctionKind::Task) => {
                let error = Diagnostic::error("a task cannot return a value", result.span);
                let hint = "nothing waits for a task's end; let it store the value in a global";
                self.db.reporter.report(error.hint(hint));
                Type::Unknown
            }
        };
        Signature { parameters, result }
    }

    fn firmware_type(
        &mut self,
        written: &'a tree::Type,
        allowed: fn(&Type) -> bool,
        verb: &str,
    ) -> Type {
        let ty = self.checker().written_type(written);
        if allowed(&ty) || ty == Type::Unknown {
            return ty;
        }
        let error = Diagnostic::error(format!("a firmware function cannot {verb} `{ty}`"), written.span).hint(
            "it may take and return numbers, `bool`, `duration` and enums, and also take `string`, `[u8]` and `mut [u8]`",
        );
        self.db.reporter.report(error);
        Type::Unknown
    }
}
