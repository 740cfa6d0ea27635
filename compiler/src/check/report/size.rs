//! The limits on all of a script's files together, which bound the compiler's memory.

use super::reporter::Reporter;
use crate::check::limits::MAX_ALL_CONSTANT_BYTES;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{MAX_SOURCE_BYTES, MAX_TOKENS};

/// How much of each limit has been used.
#[derive(Default)]
pub struct ScriptSize {
    source_bytes: usize,
    tokens: usize,
    constant_bytes: usize,
    /// A limit has been passed, and that has been reported.
    is_too_large: bool,
}

impl ScriptSize {
    pub fn is_too_large(&self) -> bool {
        self.is_too_large
    }

    /// Counts bytes of source, and says whether the script is still within its limits.
    pub fn count_source(&mut self, bytes: usize, span: Span, reporter: &mut Reporter<'_>) -> bool {
        self.source_bytes += bytes;
        let limit = || format!("{} MiB of source", MAX_SOURCE_BYTES >> 20);
        self.is_within(self.source_bytes <= MAX_SOURCE_BYTES, limit, span, reporter)
    }

    /// Counts tokens, and says whether the script is still within its limits.
    pub fn count_tokens(&mut self, tokens: usize, span: Span, reporter: &mut Reporter<'_>) -> bool {
        self.tokens += tokens;
        self.is_within(self.tokens <= MAX_TOKENS, || format!("{MAX_TOKENS} tokens"), span, reporter)
    }

    /// Counts bytes of constants, and says whether the script is still within its limits.
    pub fn count_constant(&mut self, bytes: u32, span: Span, reporter: &mut Reporter<'_>) -> bool {
        self.constant_bytes += bytes as usize;
        let limit = || format!("{} MiB of constants", MAX_ALL_CONSTANT_BYTES >> 20);
        self.is_within(self.constant_bytes <= MAX_ALL_CONSTANT_BYTES, limit, span, reporter)
    }

    fn is_within(
        &mut self,
        fits: bool,
        limit: impl Fn() -> String,
        span: Span,
        reporter: &mut Reporter<'_>,
    ) -> bool {
        if !fits && !std::mem::replace(&mut self.is_too_large, true) {
            let title = format!("the script is past the limit of {}", limit());
            reporter.report(
                Diagnostic::error(title, span).hint("that counts all the files it imports"),
            );
        }
        !self.is_too_large
    }
}
