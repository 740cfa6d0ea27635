//! Gathering lines into entries, as a file would group them.

use std::time::Duration;

use puce_base::{Error, Result};
use puce_compiler::source::{FileId, decode};
use puce_compiler::syntax::token::Kind;
use puce_compiler::syntax::{Dialect, MAX_SOURCE_BYTES, Prompt, lex, parse_text};

use super::input::{Input, Line, too_long};

/// How long a pipe may take to add an `else`. Its writer may be waiting for the `if` to run.
const PATIENCE: Duration = Duration::from_millis(1500);

/// A source of whole entries.
pub struct Entries {
    pub input: Input,
    /// A line that was read to see that the last entry had ended.
    ahead: Option<Vec<u8>>,
}

impl Entries {
    pub fn new(input: Input) -> Self {
        Self { input, ahead: None }
    }

    /// The next entry, or why it is not text; nothing at the end of the input.
    pub fn next(&mut self) -> Result<Option<Result<String>>> {
        let (mut entry, mut prompt) = (Vec::new(), Prompt::default());
        // What may go on with an entry that could also end here.
        let (mut sequel, mut patience) = (None, Duration::MAX);
        loop {
            let line = match self.ahead.take() {
                Some(line) => Line::Text(line),
                None => self.input.line(if entry.is_empty() { "> " } else { ". " }, patience)?,
            };
            let line = match line {
                Line::Text(line) => line,
                Line::Dropped => return Ok(Some(Ok(String::new()))),
                Line::Nothing if entry.is_empty() => return Ok(None),
                Line::Nothing => break,
            };
            if entry.len() + line.len() > MAX_SOURCE_BYTES {
                return Err(too_long());
            }
            let text = String::from_utf8_lossy(&line);
            let first = lex(&text, FileId::default(), Dialect::Puce).tokens[0].kind;
            match sequel {
                Some(_) if self.input.is_terminal() && text.trim().is_empty() => break,
                Some(kind) if first != kind && first != Kind::End => {
                    self.ahead = Some(line);
                    break;
                }
                _ => entry.extend(&line),
            }
            if prompt.wants_more_after(&text) {
                (sequel, patience) = (None, Duration::MAX);
                continue;
            }
            sequel = sequel_of(&String::from_utf8_lossy(&entry));
            // A `}` that ends several lines is certain to be followed, by a blank line at least.
            let is_hurried = entry.len() == line.len() || first == Kind::End;
            match sequel {
                None => break,
                Some(Kind::Else) if is_hurried => patience = PATIENCE,
                Some(_) => patience = Duration::MAX,
            }
        }
        let entry = decode("the input", entry).map_err(Error::refused);
        Ok(Some(entry.inspect(|entry| self.input.remember(entry))))
    }
}

/// The token with which a next line would go on with `entry`, whose brackets are closed: the `{`
/// that a header lacks, or an `else` after the block of an `if`.
fn sequel_of(entry: &str) -> Option<Kind> {
    use Kind::*;
    let entry = entry.trim_start_matches('\u{feff}');
    let tokens = lex(entry, FileId::default(), Dialect::Puce).tokens;
    // The keywords that still lack their blocks, and the one whose block ends the entry so far.
    let (mut headers, mut ended, mut depth) = (Vec::new(), None, 0);
    for token in &tokens {
        let is_soft = matches!(&entry[token.span.range()], "task" | "test" | "every");
        match token.kind {
            _ if depth > 0 => {}
            End => {}
            OpenBrace => ended = headers.pop(),
            kind => {
                ended = None;
                match kind {
                    If => {
                        headers.pop_if(|header| *header == Else);
                        headers.push(If);
                    }
                    Else | While | For | Loop | Match | Try | Catch => headers.push(kind),
                    Fn | Struct | Enum | Impl => headers.push(kind),
                    Name if is_soft && headers.is_empty() => headers.push(kind),
                    _ => {}
                }
            }
        }
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
    }
    // Those words have other uses too, in entries that parse.
    if !headers.is_empty() && parse_text(entry, FileId::default(), Dialect::Puce).has_errors() {
        return Some(OpenBrace);
    }
    (ended == Some(If)).then_some(Else)
}
