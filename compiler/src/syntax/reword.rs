//! The checker's messages, in the words of the French dialect.

use super::Dialect;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// What a hint in Puce's spelling holds, and the advice that fits an `.algo` file.
const HINTS: [(&str, &str); 6] = [
    ("i64", "an `entier` has 32 bits; a `réel` goes further"),
    ("as float", "make an operand a `réel`, as in `a * 1.0 / b` or `a / 2.0`"),
    ("as int", "a `réel` never becomes an `entier`; declare the variable as `réel`"),
    ("a unit", "this dialect has no durations"),
    ("`var ", "declare it before `Début`, as in `Var x : entier;`"),
    ("call it", "declare it before `Début`, as in `Var x : entier;`"),
];

/// Rewrites `diagnostic` if it is about an `.algo` file, where Puce's spellings would mislead.
pub fn reword(diagnostic: &mut Diagnostic, sources: &Sources) {
    if Dialect::of(sources.file(diagnostic.span.file).name()) != Dialect::Algo {
        return;
    }
    let in_puce = diagnostic.hint.as_deref().unwrap_or("");
    if let Some((_, hint)) = HINTS.iter().find(|(spelling, _)| in_puce.contains(spelling)) {
        diagnostic.hint = Some((*hint).into());
    }
    for text in diagnostic.label.iter_mut().chain([&mut diagnostic.title]) {
        *text = text.replace("`int`", "`entier`").replace("`float`", "`réel`");
    }
}
