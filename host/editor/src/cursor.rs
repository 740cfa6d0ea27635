//! What is being typed, judged from the tokens before the cursor alone, since what follows it may
//! be unfinished.

use puce_compiler::source::{SourceFile, Span};
use puce_compiler::syntax::token::{Kind, Token};
use puce_compiler::syntax::{Dialect, lex};

pub struct Cursor {
    /// The tokens before it; inside `"{...}"`, those of the value.
    tokens: Vec<Token>,
    offset: u32,
    /// Whether it is in a comment or in plain text.
    pub is_in_prose: bool,
}

impl Cursor {
    pub fn new(source: &SourceFile, at: Span) -> Cursor {
        let before = &source.text()[..at.start as usize];
        let mut cursor = Cursor::reading(source, before, 0, at);
        // Cut at the cursor, a text is unclosed. The lexer leaves a final `{` out of it.
        let last = cursor.tokens.iter().rev().take(2).find(|token| token.kind == Kind::Invalid);
        let unclosed = last.map(|token| &before[token.span.start as usize..]);
        if let Some(unclosed) = unclosed.filter(|it| it.starts_with('"') && !it.contains('\n')) {
            let value = unclosed.rsplit_once('{').filter(|(text, value)| {
                let opens_hole = (text.len() - text.trim_end_matches('{').len()).is_multiple_of(2);
                opens_hole && !value.contains(['}', ':'])
            });
            match value {
                Some((_, value)) => {
                    return Cursor::reading(source, before, before.len() - value.len(), at);
                }
                None => cursor.is_in_prose = true,
            }
        }
        cursor
    }

    fn reading(source: &SourceFile, before: &str, start: usize, at: Span) -> Cursor {
        let mut lexed = lex(&before[start..], at.file, Dialect::of(source.name()));
        lexed.tokens.pop();
        for Token { span, .. } in &mut lexed.tokens {
            (span.start, span.end) = (span.start + start as u32, span.end + start as u32);
        }
        let is_in_prose = lexed.comments.last().is_some_and(|comment| {
            start + comment.end as usize == before.len() && !before.ends_with("*/")
        });
        Cursor { tokens: lexed.tokens, offset: at.start, is_in_prose }
    }

    /// The kind of the token before the word that is being typed.
    pub fn follows(&self) -> Option<Kind> {
        let is_word = |token: &&Token| {
            token.span.end == self.offset && (token.kind == Kind::Name || token.kind.is_keyword())
        };
        let typed = usize::from(self.tokens.last().filter(is_word).is_some());
        self.tokens.iter().rev().nth(typed).map(|token| token.kind)
    }

    /// The name of the innermost open call, and which of its arguments the cursor is in.
    pub fn call(&self) -> Option<(Span, usize)> {
        let (mut depth, mut commas) = (0, 0);
        for pair in self.tokens.windows(2).rev() {
            match pair[1].kind {
                kind if kind.closes() => depth += 1,
                kind if kind.opens() && depth > 0 => depth -= 1,
                _ if depth > 0 => {}
                Kind::OpenParen if pair[0].kind == Kind::Name => {
                    return Some((pair[0].span, commas));
                }
                Kind::Let | Kind::Var | Kind::Fn => return None,
                kind if kind.opens() => commas = 0,
                Kind::Comma => commas += 1,
                _ => {}
            }
        }
        None
    }
}
