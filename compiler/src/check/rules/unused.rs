//! Names that nothing reads.

use crate::check::names::{Names, Suggester, Table};
use crate::check::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};

/// Reports each variable and import of the script that nothing reads.
pub fn check(names: &Names<'_>, suggester: &mut Suggester, reporter: &mut Reporter<'_>) {
    // A statement that did not parse may have been the use.
    if reporter.files().has_syntax_errors() {
        return;
    }
    for id in names.ids() {
        let definition = &names[id];
        let Some(span) = definition.scope.and(definition.span) else { continue };
        let is_library = reporter.files().name(span.file).starts_with("<library>");
        let name = &definition.name;
        if names.is_read(id)
            || definition.public
            || is_library
            || name.starts_with('_')
            || name == "self"
        {
            continue;
        }
        let excuse = || format!("remove it, or name it `_{name}` to say that this is meant");
        let (noun, hint) = match definition.kind {
            Kind::Let | Kind::Var | Kind::Parameter => (definition.kind.noun(), excuse()),
            Kind::Function if name == "main" || name == "setup" => {
                let warning = Diagnostic::warning(format!("`{name}` is never called"), span);
                reporter.report(warning.hint(format!(
                    "a file's outermost statements are the program; add `{name}()` there"
                )));
                continue;
            }
            Kind::Module => ("import", "remove this line".to_owned()),
            _ => continue,
        };
        let warning = Diagnostic::warning(format!("unused {noun} `{name}`"), span)
            .label("nothing reads it")
            .hint(hint);
        let diagnostic = misspelling(id, names, suggester).unwrap_or(warning);
        reporter.report(diagnostic);
    }
}

/// The error for an unread variable that an assignment declared by a slip of the hand.
fn misspelling(
    id: DefinitionId,
    names: &Names<'_>,
    suggester: &mut Suggester,
) -> Option<Diagnostic> {
    let definition = &names[id];
    let owner = definition.parent.filter(|_| names.is_implicit(id))?;
    let stem = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    let own_stem = stem(&definition.name);
    let neighbours = suggester.candidates(names.members(Table::Items(owner)));
    let meant = suggester.nearest(&definition.name, &neighbours, names, |other| {
        // `total1` and `total2` are two names; of two unread ones, the later is the slip.
        matches!(names[other].kind, Kind::Var | Kind::Let | Kind::Const)
            && (other < id || names.is_read(other))
            && stem(&names[other].name) != own_stem
    })?;
    let error = Diagnostic::error(
        format!("`{}` looks like a misspelling of `{}`", definition.name, names[meant].name),
        definition.span?,
    )
    .label("this declares a new variable, which nothing reads")
    .related(names[meant].span?, "declared here")
    .hint(format!("if a new variable is meant, write `var {} = …`", definition.name));
    Some(error)
}
