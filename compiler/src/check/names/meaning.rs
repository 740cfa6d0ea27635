//! What a name can mean.

use super::built_in::{Intrinsic, Method};
use crate::check::values::Operand;
use crate::index::DefinitionId;
use crate::syntax::tree;
use crate::typed::{FunctionId, GlobalId, ImportId, LocalId, Type};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ModuleId(pub usize);

#[derive(Clone)]
pub enum Meaning<'a> {
    /// Not worked out yet; `Database::meaning` never gives this or `Resolving`.
    Pending(Declaration<'a>, ModuleId),
    Resolving,
    /// Its declaration has a mistake.
    Broken,
    /// A global whose declaration the outermost code has not reached.
    Ahead,
    /// A variable of the frame with this number.
    Local(usize, LocalId),
    Global(GlobalId),
    /// A constant, a variant, or a field's default.
    Constant(Operand),
    /// A field without a default.
    Field,
    Function(FunctionId),
    Import(ImportId),
    Type(Type),
    Module(ModuleId),
    /// A library module, which may not have been read yet.
    Library(&'static str),
    Intrinsic(Intrinsic),
    Method(Method),
}

/// The source of something that is worked out on demand.
#[derive(Clone)]
pub enum Declaration<'a> {
    Constant(&'a tree::Variable),
    Struct(&'a tree::Struct),
    Enum(&'a tree::Enum),
    /// A function, and the type whose `impl` holds it.
    Function(&'a tree::Function, Option<DefinitionId>),
    /// A field's default.
    Default(&'a tree::Expr, Type),
}

/// A set of members. A struct may have a field and a method of one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Table {
    /// A module's items, a struct's fields or an enum's variants.
    Items(DefinitionId),
    Methods(DefinitionId),
}
