//! The bodies of functions and of tests.

use super::checker::BodyChecker;
use super::frame::{LocalKind, Role};
use super::statements::closing_brace;
use crate::check::database::{Database, WaitingBody};
use crate::check::names::{ModuleId, Scopes};
use crate::check::report::{Mark, Reporter};
use crate::check::values::Want;
use crate::diagnostic::Topic;
use crate::index::Kind;
use crate::syntax::tree;
use crate::typed::{FunctionId, Parameter, Type};

/// Checks a function's body, unless that has begun.
pub fn check_body(db: &mut Database<'_>, id: FunctionId) {
    let Some((WaitingBody { function, module, definition }, block)) = db.bodies.start(id) else {
        return;
    };
    let signature = db.program[id].signature.clone();
    let role = Role::Function(signature.result.clone(), function.result.as_ref().map(|ty| ty.span));
    let owner = db.names[definition].parent.filter(|parent| db.names[*parent].kind != Kind::Module);
    let mut scopes = Scopes::new(module, owner, &db.modules);
    scopes.open("fn", function.span, Some(definition), &mut db.names);

    let mut checker = BodyChecker::new(db, role, scopes, Some(id));
    for (name, Parameter { ty, mutable }) in function.parameter_names().zip(&signature.parameters) {
        let kind = if *mutable { LocalKind::MutParameter } else { LocalKind::Parameter };
        checker.declare_local(name, ty.clone(), kind, name.span);
    }
    let since = checker.db.reporter.mark();
    let want = if signature.result == Type::Unit {
        Want::Nothing
    } else {
        Want::Exactly(&signature.result)
    };
    let body = checker.block(block, "block", want);
    let body = checker.deliver(body, want);
    explain_result(since, block, function, &mut checker.db.reporter);
    checker.db.finish_function(id, checker.frame.into_locals(), body);
}

/// Checks a `test` block of `module`, and gives the function that runs it.
pub fn check_test<'a>(db: &mut Database<'a>, module: ModuleId, test: &'a tree::Test) -> FunctionId {
    let id = db.new_procedure(module, format!("test \"{}\"", test.name), test.name_span);
    let scopes = Scopes::new(module, None, &db.modules);
    let mut checker = BodyChecker::new(db, Role::Function(Type::Unit, None), scopes, Some(id));
    let body = checker.body(&test.body, "test");
    checker.db.finish_function(id, checker.frame.into_locals(), body);
    id
}

/// Points at the signature from what was said, since then, about the value that ends `block`.
fn explain_result(
    since: Mark,
    block: &tree::Block,
    function: &tree::Function,
    reporter: &mut Reporter<'_>,
) {
    let last = block.statements.last().map(|statement| statement.span);
    for error in reporter.since(since) {
        if let (None, true) =
            (&function.result, Some(error.span) == last && error.is_about(Topic::UnusedValue))
        {
            error.hint = Some(format!(
                "to return it, give `{}` a result type, such as `-> int`",
                function.name.text
            ));
        }
    }
    if let Some(result) = &function.result {
        for span in last.into_iter().chain([closing_brace(block)]) {
            reporter.explain(since, span, result.span, "the result type is declared here");
        }
    }
}
