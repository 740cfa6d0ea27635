//! What the checker learnt about names, for editors and for the symbols view.
//!
//! It is filled in for code with mistakes too.

use std::ops::{Index as Subscript, IndexMut};

use serde::Serialize;

use crate::source::Span;
use crate::typed::{ConstantId, FunctionId, GlobalId, ImportId, LocalId, Type};

/// Every name of a script, of its board and of the language.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// All that has a name.
    pub definitions: Vec<Definition>,
    /// Each use of a name, in no particular order. Declarations are not among them.
    pub references: Vec<(Span, DefinitionId)>,
    /// Each name after a dot, a missing one included, and each field name in a struct literal.
    pub members: Vec<Member>,
    /// Files, functions and blocks, each after the one that holds it.
    pub scopes: Vec<Scope>,
}

/// A position in [`Index::definitions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DefinitionId(pub usize);

/// A position in [`Index::scopes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub usize);

/// Something with a name.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// Its name in the source; none for what the language itself defines.
    pub span: Option<Span>,
    /// Its type, or a function's signature with names: `(pin: int) -> bool`.
    pub detail: String,
    /// The value of a variant, or of a constant that is a number or a duration.
    pub value: Option<String>,
    /// A function's parameters as they are in `detail`, without `self`.
    pub parameters: Vec<String>,
    /// Its doc comment.
    pub doc: String,
    /// Where its bare name can be used.
    pub visible: Visible,
    /// The module or type that it is a member of.
    pub parent: Option<DefinitionId>,
    /// Whether other files may use it.
    pub public: bool,
    /// The scope that declares it, if it is in a script.
    pub scope: Option<ScopeId>,
    /// The type of a variable, constant or field; what a type's name stands for.
    pub ty: Option<Type>,
    /// Where it is at run time.
    pub storage: Storage,
}

/// What a definition is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Kind {
    Module,
    /// A type of the language itself.
    Type,
    Struct,
    Field,
    Enum,
    Variant,
    Function,
    /// A function that takes `self`.
    Method,
    Task,
    Const,
    Let,
    Var,
    Parameter,
}

/// Where a bare name can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visible {
    /// In every file: the language's and the board's names.
    Everywhere,
    /// In this stretch of one file.
    Within(Span),
    /// Only after a dot.
    AsMember,
}

/// Where a definition is at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Storage {
    /// It exists only while compiling.
    None,
    Global(GlobalId),
    Local(FunctionId, LocalId),
    Constant(ConstantId),
    Function(FunctionId),
    Import(ImportId),
    /// So many bytes into its struct.
    Field(u32),
}

/// A place where a member's name stands or could stand.
#[derive(Clone, Debug)]
pub struct Member {
    /// The name, which is empty if it is missing; in a struct literal, the room for one.
    pub span: Span,
    /// The modules, types or families of built-in methods that it may come from.
    pub owners: Vec<DefinitionId>,
    /// Which of their members may stand there.
    pub offer: Offer,
}

/// Which members of a module or a type may stand at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// After its own name: all but fields and methods.
    Items,
    /// After a value: fields and methods.
    OfValue,
    /// In a struct literal: fields.
    Fields,
}

/// A file, a function or a block.
#[derive(Clone, Debug)]
pub struct Scope {
    /// What opens it: `file`, `fn`, `for`, `block` and so on.
    pub kind: &'static str,
    /// What it covers.
    pub span: Span,
    /// The scope that holds it.
    pub parent: Option<ScopeId>,
    /// The function whose body it is.
    pub function: Option<DefinitionId>,
}

impl Index {
    /// What may stand at `member`.
    pub fn candidates<'a>(&'a self, member: &'a Member) -> impl Iterator<Item = DefinitionId> + 'a {
        let fits = |definition: &Definition| {
            let is_offered = match definition.kind {
                Kind::Field => member.offer != Offer::Items,
                Kind::Method => member.offer == Offer::OfValue,
                _ => member.offer == Offer::Items,
            };
            definition.public
                && definition.parent.is_some_and(|parent| member.owners.contains(&parent))
                && is_offered
        };
        (0..self.definitions.len()).map(DefinitionId).filter(move |id| fits(&self[*id]))
    }
}

impl Definition {
    /// A member of nothing, with no place in the source.
    pub(crate) fn new(name: &str, kind: Kind) -> Definition {
        Definition {
            name: name.to_owned(),
            kind,
            span: None,
            detail: String::new(),
            value: None,
            parameters: Vec::new(),
            doc: String::new(),
            visible: Visible::AsMember,
            parent: None,
            public: true,
            scope: None,
            ty: None,
            storage: Storage::None,
        }
    }
}

impl Kind {
    /// What messages call it.
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Module => "module",
            Kind::Type => "type",
            Kind::Struct => "struct",
            Kind::Field => "field",
            Kind::Enum => "enum",
            Kind::Variant => "variant",
            Kind::Function => "function",
            Kind::Method => "method",
            Kind::Task => "task",
            Kind::Const => "constant",
            Kind::Let | Kind::Var => "variable",
            Kind::Parameter => "parameter",
        }
    }
}

impl Subscript<DefinitionId> for Index {
    type Output = Definition;
    fn index(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.0]
    }
}

impl IndexMut<DefinitionId> for Index {
    fn index_mut(&mut self, id: DefinitionId) -> &mut Definition {
        &mut self.definitions[id.0]
    }
}
