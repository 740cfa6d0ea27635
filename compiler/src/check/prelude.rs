//! The names that the language itself defines.

use std::sync::Arc;

use puce_vm::FaultKind;

use super::expr::Operand;
use super::intrinsics::INTRINSICS;
use super::methods::{FAMILIES, Family, METHODS};
use super::modules::{ModuleId, ModuleKind};
use super::names::{Meaning, Table};
use super::{Checker, literal};
use crate::index::{Definition, DefinitionId, Kind, Visible};
use crate::source::Span;
use crate::typed::{Enum, Int, Type, Value};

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
pub(super) const MODULES: [(&str, &str); 2] = [
    ("math", "Elementary functions on floats."),
    ("bytes", "Reads and writes numbers in byte buffers, in either byte order."),
];

/// Where the language's own definitions are.
#[derive(Default)]
pub(super) struct Prelude {
    pub module: ModuleId,
    /// The board's interface, whose names come between a script's and the language's.
    pub board: ModuleId,
    pub error_kind: DefinitionId,
    /// The owner of each [`Family`] of built-in methods.
    families: [DefinitionId; FAMILIES.len()],
}

impl Prelude {
    pub fn family(&self, family: Family) -> DefinitionId {
        self.families[family as usize]
    }
}

/// A definition for a built-in function, from a signature such as `(a: T, b: T) -> T`.
pub(super) fn built_in(name: &str, kind: Kind, signature: &str, doc: &str) -> Definition {
    let list = signature
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(')'))
        .map_or("", |(list, _)| list);
    Definition {
        detail: signature.to_owned(),
        parameters: list.split(", ").filter(|label| !label.is_empty()).map(str::to_owned).collect(),
        doc: doc.to_owned(),
        ..Definition::new(name, kind)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_prelude(&mut self) {
        self.prelude.module = self.new_module("", ModuleKind::Language, None);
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
        self.declare_methods();
        self.declare_error_kind();
    }

    fn define_everywhere(
        &mut self,
        name: &'a str,
        definition: Definition,
        meaning: Meaning<'a>,
    ) -> DefinitionId {
        let table = self.table_of(self.prelude.module);
        self.define_in(
            table,
            name,
            Definition { visible: Visible::Everywhere, ..definition },
            meaning,
        )
    }

    fn declare_methods(&mut self) {
        self.prelude.families =
            FAMILIES.map(|name| self.define(Definition::new(name, Kind::Type), Meaning::Broken));
        for (family, name, method, signature, doc) in METHODS {
            let table = Table::Methods(self.prelude.family(family));
            self.define_in(
                table,
                name,
                built_in(name, Kind::Method, signature, doc),
                Meaning::Method(method),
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
        self.define_in(
            Table::Items(self.prelude.family(Family::Fault)),
            "kind",
            kind,
            Meaning::Field,
        );
    }

    fn declare_error_kind(&mut self) {
        const NAME: &str = "ErrorKind";
        let definition = built_in(NAME, Kind::Enum, "", "The cause of a fault: `error.kind`.");
        let id = self.define_everywhere(NAME, definition, Meaning::Broken);
        let variants =
            FaultKind::ALL.iter().map(|kind| (kind.name().to_owned(), *kind as i32)).collect();
        let ty = Type::Enum(Arc::new(Enum { name: NAME.to_owned(), variants, id: id.0 }));
        self.bindings[id.0].meaning = Meaning::Type(ty.clone());
        self.index[id].ty = Some(ty);
        self.prelude.error_kind = id;
        for kind in FaultKind::ALL {
            let value = Meaning::Constant(Operand::Typed(self.error_kind(*kind, Span::default())));
            let definition = built_in(kind.name(), Kind::Variant, NAME, kind.message());
            self.define_in(Table::Items(id), kind.name(), definition, value);
        }
    }

    pub(super) fn error_kind_type(&self) -> Type {
        self.index[self.prelude.error_kind].ty.clone().unwrap_or(Type::Unknown)
    }

    pub(super) fn error_kind(&self, kind: FaultKind, span: Span) -> crate::typed::Expr {
        literal(Value::Int(kind as i64), self.error_kind_type(), span)
    }
}
