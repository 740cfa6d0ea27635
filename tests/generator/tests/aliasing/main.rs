//! Scripts that do little but change lists under views, against a model that shares nothing with
//! the compiler, not even its checker.

mod model;
mod plan;
mod scale;
mod text;

use plan::{Plan, Taste};
use puce_compiler::typed::{Expr, ExprKind};
use puce_compiler::{Options, check, no_imports};
use puce_generator::{Finding, Inconclusive, judge};

const BATCH: u64 = 150;

/// Runs a batch, and counts the scripts that are refused.
fn refusals(taste: Taste) -> usize {
    let is_refused = |seed: &u64| {
        let plan = Plan::new(*seed, taste);
        let source = text::source(&plan);
        match judge(&source, &|_| {}) {
            Ok(run) => assert_eq!(run.output, model::output(&plan), "seed {seed}:\n{source}"),
            Err(Finding::Inconclusive(Inconclusive::Aliased)) => return true,
            Err(finding) => panic!("seed {seed}: {finding}\n{source}"),
        }
        false
    };
    (0..BATCH).filter(is_refused).count()
}

#[test]
fn a_view_keeps_the_items_that_its_owner_loses() {
    assert_eq!(refusals(Taste { removes: true, writes: false, tangles: false }), 0);
}

#[test]
fn a_view_sees_writes() {
    assert_eq!(refusals(Taste { removes: false, writes: true, tangles: false }), 0);
}

#[test]
fn any_mixture_gives_the_right_values_or_is_refused() {
    let refused = refusals(Taste { removes: true, writes: true, tangles: true });
    assert!((1..BATCH as usize / 3).contains(&refused), "{refused} scripts are refused");
}

#[test]
fn nothing_is_copied_for_writes_and_pushes() {
    fn has_copy(expr: &Expr) -> bool {
        let mut found = matches!(expr.kind, ExprKind::Snapshot(_));
        expr.for_each_child(|child| found |= has_copy(child));
        found
    }
    let with_copies = |removes| {
        let copies = |seed: &u64| {
            let plan = Plan::new(*seed, Taste { removes, writes: !removes, tangles: false });
            let checked =
                check("a.puce", &text::source(&plan), &Options::default(), &mut no_imports);
            checked.program.unwrap().functions.iter().any(|function| has_copy(&function.body))
        };
        (0..BATCH).filter(copies).count()
    };
    assert_eq!(with_copies(false), 0);
    assert!(with_copies(true) > BATCH as usize / 4, "the batch is too tame");
}
