//! [`signature_hash`] of a signature that is known piece by piece.

use super::Type;
use crate::image::{extend_hash, signature_hash};

/// A signature whose parameters are still coming.
pub(super) struct Signature {
    hash: u32,
    separator: &'static str,
}

impl Signature {
    pub const fn new(name: &str) -> Self {
        Self { hash: extend_hash(signature_hash(name), "("), separator: "" }
    }

    pub const fn parameter(self, kind: &Type) -> Self {
        let hash = extend_hash(self.hash, self.separator);
        Self { hash: extend_hash(hash, kind.canonical), separator: "," }
    }

    pub const fn finish(self, result: &Type) -> u32 {
        let hash = extend_hash(self.hash, if result.cells == 0 { ")" } else { ")->" });
        extend_hash(hash, result.canonical)
    }
}
