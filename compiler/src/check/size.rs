//! The limits on all of a script's files together, which bound the compiler's memory.

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{MAX_SOURCE_BYTES, MAX_TOKENS};

/// The most bytes in all constants and tables together.
pub const MAX_ALL_CONSTANT_BYTES: usize = 16 << 20;

/// How much of each limit has been used.
#[derive(Default)]
pub(super) struct Size {
    source_bytes: usize,
    tokens: usize,
    constant_bytes: usize,
    /// A limit has been passed, and that has been reported.
    pub is_too_large: bool,
}

impl Checker<'_> {
    /// Counts bytes of source, and says whether the script is still within its limits.
    pub(super) fn count_source(&mut self, bytes: usize, span: Span) -> bool {
        self.size.source_bytes += bytes;
        let limit = || format!("{} MiB of source", MAX_SOURCE_BYTES >> 20);
        self.is_within(self.size.source_bytes <= MAX_SOURCE_BYTES, limit, span)
    }

    /// Counts tokens, and says whether the script is still within its limits.
    pub(super) fn count_tokens(&mut self, tokens: usize, span: Span) -> bool {
        self.size.tokens += tokens;
        self.is_within(self.size.tokens <= MAX_TOKENS, || format!("{MAX_TOKENS} tokens"), span)
    }

    /// Counts bytes of constants, and says whether the script is still within its limits.
    pub(super) fn count_constant(&mut self, bytes: u32, span: Span) -> bool {
        self.size.constant_bytes += bytes as usize;
        let limit = || format!("{} MiB of constants", MAX_ALL_CONSTANT_BYTES >> 20);
        self.is_within(self.size.constant_bytes <= MAX_ALL_CONSTANT_BYTES, limit, span)
    }

    fn is_within(&mut self, fits: bool, limit: impl Fn() -> String, span: Span) -> bool {
        if !fits && !std::mem::replace(&mut self.size.is_too_large, true) {
            let title = format!("the script is past the limit of {}", limit());
            self.report(
                Diagnostic::error(title, span).hint("that counts all the files it imports"),
            );
        }
        !self.size.is_too_large
    }
}
