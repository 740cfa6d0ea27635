//! The names that the language itself defines.

use std::sync::Arc;

use puce_vm::FaultKind;

use super::built_in::{FAMILIES, Family, INTRINSICS, METHODS, built_in};
use super::definitions::Names;
use super::meaning::{Meaning, ModuleId, Table};
use super::modules::{ModuleKind, Modules};
use crate::check::nodes::literal;
use crate::check::report::Reporter;
use crate::check::values::Operand;
use crate::index::{Definition, DefinitionId, Kind, Visible};
use crate::source::Span;
use crate::typed::{Enum, Expr, Int, Type, Value};

const TYPES: [(&str, Type, &str); 12] = [
    ("int", Type::INT, "A signed 32-bit integer. Overflow is a fault."),
    ("i32", Type::INT, "Another name for `int`."),
    ("i64", Type::I64, "A signed 64-bit integer. Overflow is a fault."),
    ("u32", Type::U32, "An unsigned 32-bit integer whose `+`, `-` and `*` wrap."),
    ("u8", Type::U8, "Storage for 0 to 255. In arithmetic it counts as `int`."),
    ("i8", Type::Int(Int::I8), "Storage for -128 to 127. In arithmetic it counts as `int`."),
    ("u16", Type::Int(Int::U16), "Storage for 0 to 65535. In arithmetic it counts as `int`."),
    ("i16", Type::Int(Int::I16), "Storage for -32768 to 32767. In arithmetic it counts as `int`."),
    ("float", Type::Float, "An IEEE 754 single-precision number."),
    ("bool", Type::Bool, "`true` or `false`."),
    ("duration", Type::Duration, "A time, as 64 bits of microseconds: `500ms`."),
    ("string", Type::Text, "Read-only text. `string<N>` owns up to N bytes of text."),
];

/// The library modules that scripts use without an import.
const MODULES: [(&str, &str); 2] = [
    ("math", "Elementary functions on floats."),
    ("bytes", "Reads and writes numbers in byte buffers, in either byte order."),
];

/// Where the language's own definitions are.
pub struct Prelude {
    language: ModuleId,
    board: ModuleId,
    error_kind: Type,
    /// The owner of each [`Family`] of built-in methods.
    families: [DefinitionId; FAMILIES.len()],
}

impl Prelude {
    /// Declares the language's names, and an empty module for the board's.
    pub fn declare<'a>(
        names: &mut Names<'a>,
        modules: &mut Modules<'a>,
        reporter: &mut Reporter<'a>,
    ) -> Prelude {
        let language = modules.add("", ModuleKind::Language, None, names);
        let mut builder = Builder { table: modules.table_of(language), names, reporter };
        builder.declare_items();
        let (families, error_kind) = (builder.declare_methods(), builder.declare_error_kind());
        let board = modules.add("", ModuleKind::Firmware, Some(language), names);
        Prelude { language, board, error_kind, families }
    }

    pub fn language(&self) -> ModuleId {
        self.language
    }

    /// The board's interface, whose names come between a script's and the language's.
    pub fn board(&self) -> ModuleId {
        self.board
    }

    pub fn error_kind_type(&self) -> Type {
        self.error_kind.clone()
    }

    pub fn error_kind(&self, kind: FaultKind, span: Span) -> Expr {
        literal(Value::Int(kind as i64), self.error_kind_type(), span)
    }

    /// The types and families whose fields and methods a value of type `ty` has.
    pub fn owners(&self, ty: &Type) -> Vec<DefinitionId> {
        match ty {
            Type::Struct(definition) => vec![DefinitionId(definition.id)],
            Type::Enum(definition) => vec![DefinitionId(definition.id)],
            _ => Family::of(ty).map(|family| self.families[family as usize]).collect(),
        }
    }
}

/// Fills in the language's module.
struct Builder<'b, 'a> {
    table: Table,
    names: &'b mut Names<'a>,
    reporter: &'b mut Reporter<'a>,
}

impl<'a> Builder<'_, 'a> {
    fn declare_items(&mut self) {
        for (name, ty, doc) in TYPES {
            let definition =
                Definition { ty: Some(ty.clone()), ..built_in(name, Kind::Type, "", doc) };
            self.define_everywhere(name, definition, Meaning::Type(ty));
        }
        for (name, doc) in MODULES {
            self.define_everywhere(
                name,
                built_in(name, Kind::Module, "", doc),
                Meaning::Library(name),
            );
        }
        for (name, intrinsic, signature, doc) in INTRINSICS {
            self.define_everywhere(
                name,
                built_in(name, Kind::Function, signature, doc),
                Meaning::Intrinsic(intrinsic),
            );
        }
    }

    fn define_everywhere(
        &mut self,
        name: &'a str,
        definition: Definition,
        meaning: Meaning<'a>,
    ) -> DefinitionId {
        self.names.define_in(
            self.table,
            name,
            Definition { visible: Visible::Everywhere, ..definition },
            meaning,
            self.reporter,
        )
    }

    /// Gives the owner of each family.
    fn declare_methods(&mut self) -> [DefinitionId; FAMILIES.len()] {
        let families = FAMILIES
            .map(|name| self.names.define(Definition::new(name, Kind::Type), Meaning::Broken));
        for (family, name, method, signature, doc) in METHODS {
            let table = Table::Methods(families[family as usize]);
            self.names.define_in(
                table,
                name,
                built_in(name, Kind::Method, signature, doc),
                Meaning::Method(method),
                self.reporter,
            );
            // What the library defines for views may also be called as a function: `sort(samples)`.
            if matches!(family, Family::Sequence | Family::Items | Family::Text) {
                let receiver = if family == Family::Text { "text: string" } else { "items: [T]" };
                let comma = if signature.starts_with("()") { "" } else { ", " };
                let signature = format!("({receiver}{comma}{}", &signature[1..]);
                self.define_everywhere(
                    name,
                    built_in(name, Kind::Function, &signature, doc),
                    Meaning::Method(method),
                );
            }
        }
        let kind = built_in("kind", Kind::Field, "ErrorKind", "What went wrong.");
        self.names.define_in(
            Table::Items(families[Family::Fault as usize]),
            "kind",
            kind,
            Meaning::Field,
            self.reporter,
        );
        families
    }

    fn declare_error_kind(&mut self) -> Type {
        const NAME: &str = "ErrorKind";
        let definition = built_in(NAME, Kind::Enum, "", "The cause of a fault: `error.kind`.");
        let id = self.define_everywhere(NAME, definition, Meaning::Broken);
        let variants =
            FaultKind::ALL.iter().map(|kind| (kind.name().to_owned(), *kind as i32)).collect();
        let ty = Type::Enum(Arc::new(Enum { name: NAME.to_owned(), variants, id: id.0 }));
        self.names.settle_meaning(id, Meaning::Type(ty.clone()));
        for kind in FaultKind::ALL {
            let value = literal(Value::Int(*kind as i64), ty.clone(), Span::default());
            let value = Meaning::Constant(Operand::Typed(value));
            let definition = built_in(kind.name(), Kind::Variant, NAME, kind.message());
            self.names.define_in(Table::Items(id), kind.name(), definition, value, self.reporter);
        }
        ty
    }
}
