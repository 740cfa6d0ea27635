//! Where the tokens of a Puce file go.
//!
//! Brackets are either on one line, or open: then the first entry and the closing bracket start
//! lines, and a list ends with a comma. They are open if the author broke a line inside.

use super::writer::{Gap, Placement, Writer};
use crate::source::Span;
use crate::syntax::token::{Kind, Role, Token};
use crate::syntax::tree::BinaryOp;

/// What a pair of brackets holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Statements,
    Fields,
    Arms,
    /// Arguments, parameters or an array's items, as many to a line as the author chose.
    Items,
    /// One expression or type.
    Single,
}

impl Content {
    fn opened_by(token: Token) -> Option<Content> {
        Some(match (token.kind, token.role) {
            (Kind::OpenBrace, Role::List) => Content::Fields,
            (Kind::OpenBrace, Role::Arms) => Content::Arms,
            (Kind::OpenBrace, _) => Content::Statements,
            (Kind::OpenParen, Role::Suffix) | (Kind::OpenBracket, Role::List) => Content::Items,
            (Kind::OpenParen | Kind::OpenBracket, _) | (LESS, Role::Angle) => Content::Single,
            _ => return None,
        })
    }

    fn has_braces(self) -> bool {
        matches!(self, Content::Statements | Content::Fields | Content::Arms)
    }

    /// Whether `kind` separates entries, so that the formatter writes its own.
    fn is_separator(self, kind: Kind) -> bool {
        kind == Kind::Comma && self != Content::Single
            || kind == Kind::Semicolon && self.has_braces()
    }
}

const LESS: Kind = Kind::Operator(BinaryOp::Lt);
const MINUS: Kind = Kind::Operator(BinaryOp::Sub);

fn closes(token: Token) -> bool {
    token.kind.closes() || token.role == Role::Angle && token.kind != LESS
}

#[derive(Clone, Copy)]
struct Group {
    content: Content,
    is_open: bool,
    /// The indentation of its entries.
    level: usize,
    /// The indentation of the line where the latest statement, `if`, `match` or `try` in it
    /// began, which a block after a header of several lines goes back to.
    header_level: usize,
}

/// For each opening bracket, whether the author broke a line inside it: anywhere for braces,
/// between its own entries for a list, and at its start for a single value.
fn find_open_groups(tokens: &[Token]) -> Vec<bool> {
    let mut is_open = vec![false; tokens.len()];
    let mut openers: Vec<(usize, Content, usize)> = Vec::new();
    let mut line = 0;
    for (index, &token) in tokens.iter().enumerate() {
        line += usize::from(token.starts_line);
        if let Some(&(opener, content, first_line)) = openers.last() {
            is_open[opener] |= match content {
                Content::Items => token.starts_line,
                Content::Single => token.starts_line && index == opener + 1,
                _ => line > first_line,
            };
        }
        if closes(token) {
            openers.pop();
        }
        openers.extend(Content::opened_by(token).map(|content| (index, content, line)));
    }
    is_open
}

struct Layout<'a, 'b> {
    writer: &'a mut Writer<'b>,
    group: Group,
    outer: Vec<Group>,
    previous: Option<Token>,
    /// The separator that has been passed over since `previous`.
    separator: Option<Span>,
    /// Whether a line has ended since `previous`.
    line_ended: bool,
    /// Whether `previous` is the `}` of a block or a `match`.
    after_block: bool,
}

pub(super) fn write(tokens: &[Token], writer: &mut Writer) {
    let group = Group { content: Content::Statements, is_open: true, level: 0, header_level: 0 };
    let mut layout = Layout {
        writer,
        group,
        outer: Vec::new(),
        previous: None,
        separator: None,
        line_ended: false,
        after_block: false,
    };
    for (&token, is_open) in tokens.iter().zip(find_open_groups(tokens)) {
        layout.line_ended |= token.starts_line;
        if layout.group.content.is_separator(token.kind) {
            layout.separator = layout.separator.or(Some(token.span));
        } else {
            layout.token(token, is_open);
        }
    }
}

impl Layout<'_, '_> {
    fn token(&mut self, token: Token, is_open: bool) {
        let is_first = self.previous.is_none_or(|it| Content::opened_by(it).is_some());
        let starts_entry = is_first || token.starts_entry || self.separator.is_some();
        if !is_first && (starts_entry || closes(token)) {
            self.end_entry(token);
        }
        let place = match closes(token) {
            true => self.place_closer(token, is_first),
            false => self.place(token, is_first, starts_entry),
        };
        self.writer.token(self.writer.source(token.span), token.span, place);

        let level = self.writer.level();
        let follows_else = self.previous.is_some_and(|it| it.kind == Kind::Else);
        if starts_entry || matches!(token.kind, Kind::If | Kind::Match | Kind::Try) && !follows_else
        {
            self.group.header_level = level;
        }
        self.after_block =
            closes(token) && matches!(self.group.content, Content::Statements | Content::Arms);
        if let Some(content) = Content::opened_by(token) {
            let has_header = matches!(content, Content::Statements | Content::Arms);
            let level = 1 + if has_header { self.group.header_level } else { level };
            self.outer.push(self.group);
            self.group = Group { content, is_open, level, header_level: level };
            self.writer.opened();
        } else if closes(token) {
            self.group = self.outer.pop().unwrap_or(self.group);
        }
        (self.previous, self.separator, self.line_ended) = (Some(token), None, false);
    }

    /// Writes the separator that goes before `next`.
    fn end_entry(&mut self, next: Token) {
        let separator = match (self.group.content, self.group.is_open) {
            // Here a `;` says that the statement before is meant to end, so it is the author's.
            (Content::Statements, _) if next.kind.could_continue() => match self.separator {
                Some(_) => ";",
                None => return,
            },
            (Content::Single, _) | (Content::Statements, true) => return,
            (_, false) if closes(next) => return,
            (Content::Statements, false) => ";",
            (Content::Arms, true) if self.after_block => return,
            _ => ",",
        };
        self.writer.separator(separator, self.separator);
    }

    fn place_closer(&self, token: Token, is_first: bool) -> Placement {
        let gap = if is_first && !self.writer.has_comment_before(token.span) {
            Gap::None
        } else if self.group.is_open {
            Gap::Line
        } else if self.group.content.has_braces() {
            Gap::Space
        } else {
            Gap::None
        };
        Placement { gap, level: self.group.level - 1, closes: true }
    }

    fn place(&self, token: Token, is_first: bool, starts_entry: bool) -> Placement {
        let Group { content, is_open, level, header_level } = self.group;
        let place = |gap, level| Placement { gap, level, closes: false };
        let Some(previous) = self.previous else { return place(Gap::Line, 0) };
        let starts_line = match content {
            _ if is_first => is_open,
            _ if starts_entry && content.has_braces() => is_open,
            _ => self.line_ended,
        };
        let gap = match starts_line {
            true => Gap::Line,
            false if starts_entry && !is_first => Gap::Space,
            false => spacing(previous, token),
        };
        let joins_header = matches!(token.kind, Kind::Else | Kind::Catch | Kind::OpenBrace)
            || previous.kind == Kind::Else;
        if starts_entry {
            place(gap, level)
        } else if joins_header {
            place(spacing(previous, token), header_level)
        } else {
            place(gap, level + usize::from(content != Content::Single))
        }
    }
}

/// What goes between two tokens on one line.
pub(super) fn spacing(previous: Token, token: Token) -> Gap {
    use Kind::*;
    let is_tight = match (previous.kind, token.kind) {
        // `--x` would look like a decrement.
        (MINUS, MINUS) => false,
        _ if previous.role == Role::Prefix || matches!(token.role, Role::Suffix | Role::Angle) => {
            true
        }
        (LESS, _) if previous.role == Role::Angle => true,
        (OpenParen | OpenBracket | Dot, _) => true,
        (_, Comma | Semicolon | Colon | Dot | CloseParen | CloseBracket) => true,
        (Range, FatArrow | Operator(BinaryOp::BitOr)) => false,
        (Range | RangeInclusive, _) => true,
        (before, Range | RangeInclusive) => before.is_atom() || before.closes(),
        _ => false,
    };
    if is_tight { Gap::None } else { Gap::Space }
}
