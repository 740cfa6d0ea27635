//! The recursive-descent parser. This file is its cursor over the tokens; the others hold the
//! grammar, with each rule above its function.

pub(super) mod algo;
mod block;
mod expression;
mod habit;
mod item;
mod primary;
mod recover;
mod statement;
mod types;

use std::mem;

use unicode_normalization::UnicodeNormalization;

pub use habit::c_type;

use super::token::{Kind, Role, Token};
use super::tree::{File, Item, Name};
use super::{Dialect, Parsed, lex};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

pub(super) fn parse(text: &str, file: FileId, dialect: Dialect) -> Parsed {
    let lexed = lex(text, file, dialect);
    let count = |kind| lexed.tokens.iter().filter(|token| token.kind == kind).count() as isize;
    let mut parser = Parser {
        text,
        unclosed_braces: count(Kind::OpenBrace) - count(Kind::CloseBrace),
        last: Span::new(file, 0..0),
        out: Parsed {
            diagnostics: lexed.diagnostics,
            tokens: Vec::with_capacity(lexed.tokens.len()),
            comments: lexed.comments,
            token_count: lexed.token_count,
            ..Parsed::default()
        },
        ends_in_comment: lexed.in_comment,
        tokens: lexed.tokens,
        ..Parser::default()
    };
    match dialect {
        Dialect::Puce => parser.file(),
        Dialect::Algo => parser.algo_program(),
    }
    parser.resume();
    let Parser { mut out, items, past_limit, .. } = parser;
    out.file = File { items: if past_limit { Vec::new() } else { items } };
    out.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    out.diagnostics.dedup_by(|later, first| later.span == first.span && first.is_error());
    out
}

#[derive(Default)]
struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    next: usize,
    /// The span of the token before the next.
    last: Span,
    context: Context,
    items: Vec<Item>,
    out: Parsed,

    /// An error has been reported and the parser has not found its footing again, so that
    /// another would be noise.
    lost: bool,
    /// Errors before this offset would be noise too.
    quiet_until: u32,
    /// Where the statement or entry that is being read starts.
    entry_start: u32,
    /// How many more `{` than `}` the file has, less those already reported.
    unclosed_braces: isize,
    ends_in_comment: bool,

    nesting: u32,
    /// The levels of the tallest subtree in the innermost [`Parser::subtree`].
    height: u32,
    past_limit: bool,
}

/// What the surrounding brackets allow.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Inside `(` or `[`, where a line end is only white space.
    joins_lines: bool,
    /// In a block's header, where `{` starts the block and not a struct literal.
    in_header: bool,
    /// Inside a type's `<`, which `>` closes.
    in_angles: bool,
}

impl Context {
    const BRACES: Context = Context { joins_lines: false, in_header: false, in_angles: false };
    const BRACKETS: Context = Context { joins_lines: true, ..Context::BRACES };
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token {
        self.tokens[self.next]
    }

    fn nth(&self, distance: usize) -> Token {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    /// Whether a line end before the next token ends the statement.
    fn line_ends(&self) -> bool {
        self.at(Kind::End) || self.peek().starts_line && !self.context.joins_lines
    }

    /// Whether the statement goes on with `kind`.
    fn continues_with(&self, kind: Kind) -> bool {
        self.at(kind) && !self.line_ends()
    }

    /// The next token's text if it is a name, else nothing.
    fn word(&self) -> &'a str {
        if self.at(Kind::Name) { self.text_of(self.peek()) } else { "" }
    }

    /// The kind of the token after the next, if it is on the same line.
    fn second(&self) -> Option<Kind> {
        let second = self.nth(1);
        (!second.starts_line).then_some(second.kind)
    }

    /// Whether no space separates the next token from the one after.
    fn touches_second(&self) -> bool {
        self.peek().span.end == self.nth(1).span.start
    }

    fn bump(&mut self) -> Token {
        let token = self.peek();
        if token.kind != Kind::End {
            self.out.tokens.push(token);
            self.last = token.span;
            self.next += 1;
        }
        token
    }

    fn bump_as(&mut self, role: Role) -> Token {
        self.tokens[self.next].role = role;
        self.bump()
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// Takes `kind` if the statement goes on with it.
    fn eat_on_line(&mut self, kind: Kind) -> bool {
        !self.line_ends() && self.eat(kind)
    }

    fn expect(&mut self, kind: Kind) -> bool {
        let found = self.eat_on_line(kind);
        if !found {
            self.fail(self.expected(&format!("`{}`", kind.symbol())));
        }
        found
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        if self.last.end > start.start {
            start.at_start().to(self.last)
        } else {
            self.last.at_end()
        }
    }

    fn in_context<T>(&mut self, context: Context, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.context, context);
        let result = rule(self);
        self.context = outer;
        result
    }

    /// Takes the next token, whatever it is, as a name.
    fn take_name(&mut self) -> Name {
        let token = self.bump();
        let text = self.text_of(token);
        let text = if text.is_ascii() { text.to_owned() } else { text.nfc().collect() };
        Name { text, span: token.span }
    }

    fn missing_name(&self) -> Name {
        Name { text: String::new(), span: self.last.at_end() }
    }

    /// The name in a declaration; `what` says what it would name.
    fn name(&mut self, what: &str) -> Name {
        let was_lost = self.lost;
        let name = self.used_name(what);
        if self.lost && !was_lost {
            self.out.nameless.push(name.span);
        }
        name
    }

    /// A name on this line, or the first token of an entry.
    fn used_name(&mut self, what: &str) -> Name {
        let token = self.peek();
        let in_reach = !self.line_ends() || token.starts_entry;
        if in_reach && token.kind == Kind::Name {
            return self.take_name();
        }
        if in_reach && token.kind.is_keyword() && (token.starts_entry || !token.starts_line) {
            let title = format!("`{}` is a keyword, so it cannot be {what}", self.text_of(token));
            self.fail(Diagnostic::error(title, token.span).hint("choose another name"));
            return self.take_name();
        }
        self.fail(self.expected(what));
        self.missing_name()
    }

    /// path = name { "." name }
    fn path(&mut self, what: &str) -> Vec<Name> {
        let mut path = vec![self.name(what)];
        while self.eat_on_line(Kind::Dot) {
            path.push(self.used_name(what));
        }
        path
    }

    /// The `///` lines between the last token's line and the next token.
    fn doc(&self) -> String {
        let gap = &self.text[self.last.end as usize..self.peek().span.start as usize];
        let below = if self.next == 0 { Some(0) } else { gap.find('\n') };
        let Some(below) = below.filter(|_| gap.contains("///")) else { return String::new() };
        let comments = &self.out.comments;
        let first =
            comments.partition_point(|comment| comment.start < self.last.end + below as u32);
        let before = comments[first..].iter().take_while(|it| it.end <= self.peek().span.start);
        let lines = before.filter_map(|comment| {
            let line = self.text[comment.range()].strip_prefix("///")?;
            (!line.starts_with('/')).then(|| line.strip_prefix(' ').unwrap_or(line).trim_end())
        });
        lines.collect::<Vec<_>>().join("\n")
    }
}
