//! Names that nothing reads.

use super::Checker;
use super::names::Table;
use crate::diagnostic::Diagnostic;
use crate::index::{DefinitionId, Kind};

impl Checker<'_> {
    pub(super) fn report_unused(&mut self) {
        // A statement that did not parse may have been the use.
        if !self.syntax_errors.is_empty() {
            return;
        }
        for id in (0..self.bindings.len()).map(DefinitionId) {
            let definition = &self.index[id];
            let Some(span) = definition.scope.and(definition.span) else { continue };
            let is_library = self.sources.file(span.file).name().starts_with("<library>");
            let name = definition.name.clone();
            if self.bindings[id.0].is_read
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
                    self.report(warning.hint(format!(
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
            let diagnostic = self.misspelling(id).unwrap_or(warning);
            self.report(diagnostic);
        }
    }

    /// The error for an unread variable that an assignment declared by a slip of the hand.
    fn misspelling(&mut self, id: DefinitionId) -> Option<Diagnostic> {
        let definition = self.index[id].clone();
        let owner = definition.parent.filter(|_| self.bindings[id.0].is_implicit)?;
        let stem = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
        let own_stem = stem(&definition.name);
        let neighbours = self.members_of([Table::Items(owner)]);
        let meant = self.nearest(&definition.name, &neighbours, |this, other| {
            let binding = &this.bindings[other.0];
            // `total1` and `total2` are two names; of two unread ones, the later is the slip.
            matches!(this.index[other].kind, Kind::Var | Kind::Let | Kind::Const)
                && (other < id || binding.is_read)
                && stem(&this.index[other].name) != own_stem
        })?;
        let error = Diagnostic::error(
            format!(
                "`{}` looks like a misspelling of `{}`",
                definition.name, self.index[meant].name
            ),
            definition.span?,
        )
        .label("this declares a new variable, which nothing reads")
        .related(self.index[meant].span?, "declared here")
        .hint(format!("if a new variable is meant, write `var {} = …`", definition.name));
        Some(error)
    }
}
