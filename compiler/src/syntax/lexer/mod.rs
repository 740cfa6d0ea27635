//! From text to tokens. Logos knows the words and signs; comments and quotes, which nest, are
//! scanned by hand.

mod foreign;

use std::ops::Range;

use logos::Logos;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::token::{Kind, Role, Token};
use super::{Dialect, MAX_SOURCE_BYTES, MAX_TOKENS, literal};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// What the lexer makes of a text.
#[derive(Debug, Default)]
pub struct Lexed {
    /// The tokens; the last is [`Kind::End`].
    pub tokens: Vec<Token>,
    /// The comments, in order.
    pub comments: Vec<Span>,
    /// What it refused. Where the meaning was clear, the tokens are those that were meant.
    pub diagnostics: Vec<Diagnostic>,
    /// The text ends inside a `/* */` comment.
    pub(super) in_comment: bool,
    /// What counts towards [`MAX_TOKENS`]. Mistakes do too.
    pub(super) token_count: usize,
}

impl Lexed {
    fn size(&self) -> usize {
        self.tokens.len() + self.comments.len() + self.diagnostics.len()
    }
}

/// Splits `text`, which has no byte order mark, into tokens with spans in `file`.
pub fn lex(text: &str, file: FileId, dialect: Dialect) -> Lexed {
    let (limit, token_count) = if text.len() > MAX_SOURCE_BYTES {
        (format!("{} MiB", MAX_SOURCE_BYTES >> 20), 0)
    } else {
        match lex_range(text, 0..text.len(), file, dialect) {
            lexed if lexed.token_count <= MAX_TOKENS => return lexed,
            lexed => (format!("{MAX_TOKENS} tokens"), lexed.token_count),
        }
    };
    let title = format!("this file is past the limit of {limit}");
    let diagnostics = vec![Diagnostic::error(title, Span::new(file, 0..0))];
    Lexed { diagnostics, token_count, ..lex_range(text, 0..0, file, dialect) }
}

/// Stops soon after [`MAX_TOKENS`].
pub(super) fn lex_range(text: &str, range: Range<usize>, file: FileId, dialect: Dialect) -> Lexed {
    let mut lexer = Lexer {
        text: &text[..range.end],
        at: range.start,
        file,
        dialect,
        line: Line::default(),
        seen_lone_return: false,
        out: Lexed::default(),
    };
    while lexer.at < range.end && lexer.out.token_count <= MAX_TOKENS {
        let before = lexer.out.size();
        lexer.step();
        let ends_item = matches!(lexer.out.tokens[..], [.., item, last]
            if last.kind == Kind::Comma && last.span.end as usize == lexer.at && item.kind != last.kind);
        lexer.out.token_count += lexer.out.size().saturating_sub(before + usize::from(ends_item));
    }
    lexer.line = Line::default();
    lexer.push(Kind::End, 0);
    lexer.out
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    file: FileId,
    dialect: Dialect,
    line: Line,
    seen_lone_return: bool,
    out: Lexed,
}

/// What is known of the current line.
#[derive(Default)]
struct Line {
    has_token: bool,
    indent: u16,
    has_odd_space: bool,
    /// A text has an unclosed `{`; looking for the end of each later one would be quadratic.
    has_open_hole: bool,
    /// How many tokens and diagnostics there were before its first text.
    first_text: Option<(usize, usize)>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())]
    }

    /// The span of the next `length` bytes.
    fn ahead(&self, length: usize) -> Span {
        Span::new(self.file, self.at..self.at + length)
    }

    fn refuse(&mut self, length: usize, title: impl Into<String>, hint: impl Into<String>) {
        self.out.diagnostics.push(Diagnostic::error(title, self.ahead(length)).hint(hint));
    }

    fn push(&mut self, kind: Kind, length: usize) {
        self.out.tokens.push(Token {
            kind,
            span: self.ahead(length),
            starts_line: !self.line.has_token,
            indent: self.line.indent,
            role: Role::Plain,
            starts_entry: false,
        });
        self.line.has_token = true;
        self.at += length;
    }

    fn space(&mut self, length: usize, width: u16) {
        if !self.line.has_token {
            self.line.indent = self.line.indent.saturating_add(width);
        }
        self.at += length;
    }

    fn comment(&mut self, length: usize) {
        self.out.comments.push(self.ahead(length));
        self.at += length;
    }

    fn step(&mut self) {
        match self.rest().as_bytes() {
            [b' ' | b'\x0c', ..] => self.space(1, 1),
            [b'\t', ..] => self.space(1, 4),
            [b'\r', b'\n', ..] => self.at += 1,
            [end @ (b'\n' | b'\r'), ..] => {
                if *end == b'\r' && !std::mem::replace(&mut self.seen_lone_return, true) {
                    let hint = "save the file with LF or CRLF line ends";
                    self.refuse(0, "a line ends with a carriage return alone", hint);
                }
                self.line = Line::default();
                self.at += 1;
            }
            [b'/', b'/', ..] => self.comment(self.rest_of_line().len()),
            [b'/', b'*', ..] => self.block_comment(),
            _ if self.foreign() => {}
            _ => self.token(),
        }
    }

    fn token(&mut self) {
        let rest = self.rest();
        let mut logos = Kind::lexer(rest);
        match logos.next().and_then(Result::ok) {
            Some(Kind::Text) => self.text(),
            Some(Kind::Character) => self.character(),
            Some(kind) if kind.is_atom() || kind.is_keyword() => {
                let ascii = logos.span().end;
                let more = word_length(&rest[ascii..]);
                self.push(
                    if more > 0 && kind.is_keyword() { Kind::Name } else { kind },
                    ascii + more,
                );
            }
            Some(kind) => self.push(kind, logos.span().end),
            None if rest.starts_with(is_xid_start) => self.push(Kind::Name, word_length(rest)),
            None => self.unknown(),
        }
    }

    fn block_comment(&mut self) {
        let rest = self.rest();
        let (mut length, mut open) = (2, 1);
        while open > 0 && length < rest.len() {
            match rest.as_bytes()[length..] {
                [b'/', b'*', ..] => (length, open) = (length + 2, open + 1),
                [b'*', b'/', ..] => (length, open) = (length + 2, open - 1),
                _ => length += 1,
            }
        }
        if open > 0 {
            self.out.in_comment = true;
            let hint = "end it with `*/`; comments nest, so each `/*` inside needs its own";
            self.refuse(2, "this comment is never closed", hint);
        }
        if rest[..length].contains('\n') {
            self.line = Line { indent: self.line.indent, ..Line::default() };
        }
        self.comment(length);
    }

    fn text(&mut self) {
        let rest = self.rest();
        let with_holes = if self.line.has_open_hole { None } else { literal::text_length(rest) };
        self.line.has_open_hole = with_holes.is_none();
        match with_holes.or_else(|| quoted_length(rest, &['"'])) {
            Some(length) => {
                self.line
                    .first_text
                    .get_or_insert((self.out.tokens.len(), self.out.diagnostics.len()));
                self.push(Kind::Text, length);
            }
            None => self.unclosed_text(),
        }
    }

    /// Any of the line's quotes may be the odd one, so all that follows the first is given up,
    /// but for a final `{`, which is probably a block's.
    fn unclosed_text(&mut self) {
        if let Some((token, diagnostics)) = self.line.first_text.take() {
            self.out.tokens.truncate(token + 1);
            self.out.tokens[token].kind = Kind::Invalid;
            self.out.diagnostics.truncate(diagnostics);
        }
        let line = self.rest_of_line().trim_end();
        let hint = "add a `\"`; text stays on one line, and `\\n` writes a line end";
        self.invalid(
            line.strip_suffix('{').unwrap_or(line).len(),
            "this text is never closed",
            hint,
        );
    }

    fn character(&mut self) {
        let Some(length) = quoted_length(self.rest(), &['\'']) else {
            let hint = "a character is written `'a'`, and text `\"abc\"`";
            return self.invalid(self.rest_of_line().len(), "this `'` is never closed", hint);
        };
        let inside = &self.rest()[1..length - 1];
        if literal::is_one_character(inside) {
            self.push(Kind::Character, length);
        } else {
            let hint = format!("write `\"{inside}\"`; single quotes hold one character");
            self.invalid(length, "text goes in double quotes", hint);
        }
    }

    fn invalid(&mut self, length: usize, title: impl Into<String>, hint: impl Into<String>) {
        self.refuse(length, title, hint);
        self.push(Kind::Invalid, length);
    }

    /// One error for a whole run of characters that mean nothing.
    fn unknown(&mut self) {
        let character = self.rest().chars().next().unwrap_or_default();
        let (length, code) = (character.len_utf8(), character as u32);
        if self.line.has_token && self.out.tokens.last().is_some_and(|it| it.kind == Kind::Invalid)
        {
            return self.push(Kind::Invalid, length);
        }
        let title = match character.is_control() {
            true => format!("unexpected control character U+{code:04X}"),
            false => format!("unexpected character `{character}` (U+{code:04X})"),
        };
        let hint = match character {
            '\0' => "if the file is UTF-16, save it as UTF-8",
            '\\' => "a line goes on by itself after an operator or a comma, and inside `(` or `[`",
            _ => "it may only appear in text or in a comment",
        };
        self.invalid(length, title, hint);
    }
}

fn word_length(text: &str) -> usize {
    text.find(|character| !is_xid_continue(character)).unwrap_or(text.len())
}

/// The length of the quotation that `text` starts with, if one of `closers` ends it on this line.
fn quoted_length(text: &str, closers: &[char]) -> Option<usize> {
    let mut escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        match character {
            '\n' | '\r' => break,
            _ if !escaped && closers.contains(&character) => {
                return Some(at + character.len_utf8());
            }
            _ => escaped = !escaped && character == '\\',
        }
    }
    None
}
