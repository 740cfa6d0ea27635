//! [`signature_hash`] of a signature that is known piece by piece.

use super::Type;
use crate::signature_hash;

/// A signature whose parameters are still coming.
pub(super) struct Signature {
    hash: u32,
    separator: &'static str,
}

impl Signature {
    pub const fn new(name: &str) -> Self {
        Self { hash: extend(signature_hash(name), "("), separator: "" }
    }

    pub const fn parameter(self, kind: &Type) -> Self {
        Self { hash: extend(extend(self.hash, self.separator), kind.canonical), separator: "," }
    }

    pub const fn finish(self, result: &Type) -> u32 {
        extend(extend(self.hash, if result.cells == 0 { ")" } else { ")->" }), result.canonical)
    }
}

/// Carries FNV-1a on over more text.
const fn extend(mut hash: u32, text: &str) -> u32 {
    let mut rest = text.as_bytes();
    while let [byte, after @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), after);
    }
    hash
}
