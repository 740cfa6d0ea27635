//! How much there is to each type, and the limits on that.

use rustc_hash::FxHashMap;

use crate::check::limits::{MAX_FIELDS, MAX_TYPE_BYTES, MAX_TYPE_NESTING};
use crate::check::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::Type;

/// How much there is to a type, which bounds the work of anything that goes through one.
#[derive(Clone, Copy, Default)]
struct Extent {
    nesting: u32,
    fields: u32,
    /// Its size, if even an empty part took a byte.
    bytes: u32,
}

impl Extent {
    /// That of a struct, with one more field.
    fn with_field(self, field: Extent) -> Extent {
        Extent {
            nesting: self.nesting.max(field.nesting + 1),
            fields: self.fields.saturating_add(field.fields).saturating_add(1),
            bytes: self.bytes.saturating_add(field.bytes),
        }
    }
}

/// The extent of each struct, by its id, so that none is worked out twice.
#[derive(Default)]
pub struct Extents {
    structs: FxHashMap<usize, Extent>,
}

impl Extents {
    pub fn add_struct<'t>(&mut self, id: usize, fields: impl Iterator<Item = &'t Type>) {
        let extent =
            fields.fold(Extent::default(), |so_far, ty| so_far.with_field(self.extent(ty)));
        self.structs.insert(id, extent);
    }

    /// The size of `ty`, if even an empty part took a byte.
    pub fn bytes(&self, ty: &Type) -> u32 {
        self.extent(ty).bytes
    }

    fn extent(&self, ty: &Type) -> Extent {
        let bytes = ty.size().max(1);
        match ty {
            Type::Struct(definition) => {
                let extent = self.structs.get(&definition.id).copied().unwrap_or_default();
                Extent { bytes: extent.bytes.max(bytes), ..extent }
            }
            Type::Array(item, length) | Type::List(item, length) => {
                let item = self.extent(item);
                Extent {
                    nesting: item.nesting + 1,
                    bytes: item.bytes.saturating_mul(*length).max(bytes),
                    ..item
                }
            }
            Type::View(item) => Extent { bytes, ..self.extent(item) },
            _ => Extent { bytes, ..Extent::default() },
        }
    }

    /// `ty`, unless it is too large.
    pub fn within_limits(&self, ty: Type, span: Span, reporter: &mut Reporter<'_>) -> Type {
        let extent = self.extent(&ty);
        let error = if extent.fields > MAX_FIELDS {
            Diagnostic::error(format!("`{ty}` has too many fields"), span)
                .hint(format!("the limit is {MAX_FIELDS}, counting those of the structs inside it"))
        } else if extent.nesting > MAX_TYPE_NESTING {
            Diagnostic::error("this type nests too deeply", span)
                .hint(format!("the limit is {MAX_TYPE_NESTING} levels"))
        } else if extent.bytes > MAX_TYPE_BYTES {
            Diagnostic::error(format!("`{ty}` is too large"), span)
                .hint(format!("the limit for one value is {MAX_TYPE_BYTES} bytes"))
        } else {
            return ty;
        };
        reporter.report(error);
        Type::Unknown
    }
}
