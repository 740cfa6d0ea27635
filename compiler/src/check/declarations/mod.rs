//! What a declaration means, worked out when it is first needed.

mod resolver;
mod signatures;
mod types;

use self::resolver::Resolver;
use crate::check::database::Database;
use crate::check::names::{Declaration, Meaning, ModuleId};
use crate::check::values::Operand;
use crate::index::DefinitionId;

/// Works out the declaration of `id`, which is in `module`.
pub fn resolve<'a>(
    db: &mut Database<'a>,
    id: DefinitionId,
    declaration: Declaration<'a>,
    module: ModuleId,
) -> Meaning<'a> {
    let owner = if let Declaration::Function(_, owner) = declaration { owner } else { None };
    let mut resolver = Resolver { db, id, module, owner };
    match declaration {
        Declaration::Constant(variable) => {
            Meaning::Constant(resolver.checker().constant_declaration(variable))
        }
        Declaration::Struct(declaration) => resolver.resolve_struct(declaration),
        Declaration::Enum(declaration) => resolver.resolve_enum(declaration),
        Declaration::Function(function, _) => resolver.resolve_function(function),
        Declaration::Default(value, ty) => {
            Meaning::Constant(Operand::Typed(resolver.checker().constant(value, &ty)))
        }
    }
}
