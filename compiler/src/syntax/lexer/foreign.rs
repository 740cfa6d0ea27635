//! Signs from other languages and from word processors. Each gets the Puce spelling, and lexing
//! goes on as if that had been written.

use super::{Lexer, quoted_length, word_length};
use crate::syntax::Dialect;
use crate::syntax::token::Kind;
use crate::syntax::tree::BinaryOp::*;

/// The sign that `text` starts with, and the token that it stands for.
fn misspelt_sign(text: &str) -> Option<(usize, Kind)> {
    let first = text.chars().next()?;
    Some(match text.as_bytes() {
        [b'=', b'=', b'=', ..] => (3, Kind::Operator(Eq)),
        [b'!', b'=', b'=', ..] => (3, Kind::Operator(Ne)),
        [b'~', b'=', ..] | [b'<', b'>', ..] => (2, Kind::Operator(Ne)),
        [b'=', b'<', ..] => (2, Kind::Operator(Le)),
        [b':', b':', ..] => (2, Kind::Dot),
        [b':', b'=', ..] => (2, Kind::Equals),
        [b'.', b'.', b'.', ..] => (3, Kind::RangeInclusive),
        _ => (first.len_utf8(), lookalike(first)?),
    })
}

fn lookalike(character: char) -> Option<Kind> {
    Some(match character {
        '−' | '–' | '—' | '‐' | '‑' => Kind::Operator(Sub),
        '×' | '∗' => Kind::Operator(Mul),
        '÷' => Kind::Operator(Div),
        '≤' => Kind::Operator(Le),
        '≥' => Kind::Operator(Ge),
        '≠' => Kind::Operator(Ne),
        '→' => Kind::Arrow,
        '←' => Kind::Equals,
        '；' | '\u{37e}' => Kind::Semicolon,
        '，' => Kind::Comma,
        '：' => Kind::Colon,
        '（' => Kind::OpenParen,
        '）' => Kind::CloseParen,
        _ => return None,
    })
}

impl Lexer<'_> {
    /// Deals with the next characters if they are a foreign habit.
    pub(super) fn foreign(&mut self) -> bool {
        let rest = self.rest();
        let first = rest.chars().next().unwrap_or_default();
        match first {
            'a'..='z' | 'A'..='Z' | '0'..='9' => return false,
            '#' => self.hash(),
            '\'' => return self.label(),
            '`' => {
                let hint = "`\"a {x}\"` puts a value in it";
                self.invalid(
                    quoted_length(rest, &['`']).unwrap_or(1),
                    "text goes in double quotes",
                    hint,
                );
            }
            '“' | '”' | '„' | '«' => self.curly_quotes(&['”', '“', '»', '"']),
            '‘' | '’' => self.curly_quotes(&['’', '‘', '\'']),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => self.odd_space(first),
            _ if first.is_whitespace() => self.odd_space(first),
            '*' if rest.starts_with("**") => {
                self.invalid(2, "there is no `**` operator", "write `math.pow(x, y)`, or `x * x`");
            }
            '-' if !self.line.has_token && rest.starts_with("-- ") => self.foreign_comment("--"),
            _ => match misspelt_sign(rest) {
                Some((length, meant)) => self.sign(length, meant),
                None => return false,
            },
        }
        true
    }

    /// Passes over `'outer:`, or the `'outer` after a `break`, if one is next.
    fn label(&mut self) -> bool {
        let end = 1 + word_length(&self.rest()[1..]);
        let last = self.out.tokens.last().filter(|_| self.line.has_token);
        let length = match last.map(|token| token.kind) {
            None if end > 1 && self.rest()[end..].starts_with(':') => end + 1,
            Some(Kind::Break | Kind::Continue) if end > 1 => end,
            _ => return false,
        };
        let hint = "`break` leaves the innermost loop; to leave several, `return` from a function";
        self.refuse(length, "loops have no labels", hint);
        self.at += length;
        true
    }

    fn sign(&mut self, length: usize, meant: Kind) {
        let written = &self.rest()[..length];
        let (meant, spelling) = match (self.dialect, meant) {
            (Dialect::Algo, Kind::Equals) => (Kind::Becomes, ":="),
            (Dialect::Algo, Kind::Operator(Ne)) => (meant, "<>"),
            _ => (meant, meant.symbol()),
        };
        if written != spelling {
            let hint = match written {
                ":=" => "declare with `let x = 1` or `var x = 1`, and assign with `x = 1`".into(),
                _ => format!("write `{spelling}`"),
            };
            self.refuse(length, format!("`{written}` is spelt `{spelling}` here"), hint);
        }
        self.push(meant, length);
    }

    fn odd_space(&mut self, space: char) {
        if !std::mem::replace(&mut self.line.has_odd_space, true) {
            let what = match space {
                '\u{a0}' | '\u{202f}' => "a no-break space",
                _ if space.is_whitespace() => "an unusual space",
                _ => "an invisible character",
            };
            let title = format!("this is {what} (U+{:04X})", space as u32);
            let hint = "replace it with an ordinary space; it often comes with pasted text";
            self.refuse(space.len_utf8(), title, hint);
        }
        self.space(space.len_utf8(), 1);
    }

    fn curly_quotes(&mut self, closers: &[char]) {
        let rest = self.rest();
        let length = quoted_length(rest, closers).unwrap_or_else(|| self.rest_of_line().len());
        let mut inside = rest[..length].chars();
        inside.next();
        let inside = inside.as_str().trim_end_matches(closers);
        let quote = if closers.contains(&'\'') && inside.len() == 1 { '\'' } else { '"' };
        let hint = format!("use straight quotes: `{quote}{inside}{quote}`");
        self.invalid(length, "these are curly quotes", hint);
    }

    fn foreign_comment(&mut self, sign: &str) {
        self.refuse(sign.len(), format!("`{sign}` does not start a comment"), "write `//`");
        self.comment(self.rest_of_line().len());
    }

    /// Python's comment, C's directives, Rust's attributes or Lua's length.
    fn hash(&mut self) {
        let after = &self.rest()[1..];
        let word = &after[..word_length(after)];
        let wants_operand = self.line.has_token
            && self.out.tokens.last().is_some_and(|it| {
                matches!(it.kind, Kind::Operator(_) | Kind::Equals | Kind::OpenParen | Kind::Range)
            });
        let (title, hint) = match word {
            "define" => return self.define(),
            "include" => (
                "there is no `#include`",
                "`import name` loads `name.puce`; built-in modules need no import",
            ),
            "ifdef" | "ifndef" | "endif" | "pragma" => {
                ("there is no preprocessor", "an `if` on a `const` costs nothing")
            }
            "" if after.starts_with('[') => ("there are no attributes", "remove this line"),
            _ if wants_operand && !word.is_empty() => {
                return self.invalid(
                    1,
                    "`#` does not give a length",
                    format!("write `{word}.len()`"),
                );
            }
            _ => return self.foreign_comment("#"),
        };
        self.refuse(1 + word.len(), title, hint);
        self.comment(self.rest_of_line().len());
    }

    /// `#define NAME value` goes on as `const NAME = value`.
    fn define(&mut self) {
        let line = self.rest_of_line();
        let name = line["#define".len()..].trim_start();
        let (name, value) = name.split_at(word_length(name));
        let is_constant = !name.is_empty() && value.starts_with([' ', '\t']);
        let hint = match is_constant {
            true => format!("write `const {name} = {}`", value.trim()),
            false => "write `const NAME = value`, or a function".into(),
        };
        self.refuse("#define".len(), "there is no `#define`", hint);
        if !is_constant {
            return self.comment(line.len());
        }
        self.push(Kind::Const, line.len() - name.len() - value.len());
        self.push(Kind::Name, name.len());
        self.push(Kind::Equals, 0);
    }
}
