//! Gathering lines until they make a whole entry.

use super::token::Kind;
use super::{Dialect, lex, parse_text};
use crate::source::FileId;

/// The lines of an entry so far. Inside brackets each is read only once, so long entries are quick.
#[derive(Debug, Default)]
pub struct Prompt {
    text: String,
    /// How many bytes of it have had their brackets counted.
    counted: usize,
    open_brackets: isize,
}

impl Prompt {
    /// Adds a line with its line end, and says whether more lines could complete the entry.
    pub fn wants_more_after(&mut self, line: &str) -> bool {
        self.text.push_str(line.trim_start_matches('\u{feff}'));
        let lexed = lex(&self.text[self.counted..], FileId::default(), Dialect::Puce);
        if lexed.in_comment {
            return true;
        }
        self.counted = self.text.len();
        let kinds = || lexed.tokens.iter().map(|token| token.kind);
        let opened: isize = kinds().map(|it| it.opens() as isize - it.closes() as isize).sum();
        // An unclosed text swallows the closing brackets of its line, but for a block's `{`.
        let is_sound = kinds().all(|kind| kind != Kind::Invalid);
        let opens_block = kinds().nth_back(1) == Some(Kind::OpenBrace);
        self.open_brackets += if is_sound { opened } else { opened.min(opens_block.into()) };
        self.open_brackets > 0
            || is_sound && parse_text(&self.text, FileId::default(), Dialect::Puce).cut_short
    }
}
