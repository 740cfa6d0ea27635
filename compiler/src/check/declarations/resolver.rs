//! The context of one declaration.

use crate::check::body::BodyChecker;
use crate::check::database::Database;
use crate::check::names::ModuleId;
use crate::index::DefinitionId;

pub(super) struct Resolver<'r, 'a> {
    pub db: &'r mut Database<'a>,
    /// What is declared.
    pub id: DefinitionId,
    pub module: ModuleId,
    /// The type whose `impl` holds it.
    pub owner: Option<DefinitionId>,
}

impl<'a> Resolver<'_, 'a> {
    /// A checker for the types and the constants that are written in the declaration.
    pub fn checker(&mut self) -> BodyChecker<'_, 'a> {
        BodyChecker::for_declaration(self.db, self.module, self.owner)
    }
}
