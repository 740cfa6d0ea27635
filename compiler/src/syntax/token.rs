//! The words and signs of the language.

use logos::Logos;

use super::tree::BinaryOp;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// One word or sign. Comments and white space are not tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: Kind,
    /// Where it is written.
    pub span: Span,
    /// Whether a line end comes between it and the token before.
    pub starts_line: bool,
    /// The white space that its line starts with; it only guides errors and recovery from them.
    pub indent: u16,
    /// What the parser took it for.
    pub role: Role,
    /// Whether the parser found a statement, a field or a `match` arm to start here.
    pub starts_entry: bool,
}

impl Token {
    /// The error for this sign, where it reads as if it went on with the `statement` before it.
    pub(crate) fn starts_anew(self, statement: Span) -> Diagnostic {
        let sign = self.kind.symbol();
        let join = match self.starts_line {
            true => format!("put the `{sign}` at the end of the line before"),
            false => "put what comes before it in parentheses".to_owned(),
        };
        Diagnostic::error(format!("this `{sign}` starts a new statement"), self.span)
            .related(statement, "so this value does not reach it")
            .hint(format!("to go on, {join}; to start anew, put `;` between them"))
    }
}

/// Tells apart the uses of a sign that has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its usual one.
    Plain,
    /// An operator before its only operand.
    Prefix,
    /// A bracket that belongs to what precedes it, as in `f(x)` and `a[i]`.
    Suffix,
    /// The `<` or `>` of a type.
    Angle,
    /// A bracket that holds entries with commas between them.
    List,
    /// The `{` of a `match`.
    Arms,
}

macro_rules! kinds {
    (keywords { $($keyword:ident $word:literal)* } signs { $($sign:ident $text:literal)* }) => {
        /// The kinds of token.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Kind {
            $(#[doc = concat!("`", $word, "`")] #[token($word)] $keyword,)*
            $(#[doc = concat!("`", $text, "`")] #[token($text)] $sign,)*
            /// An identifier. The lexer extends it over letters beyond ASCII.
            #[regex("[A-Za-z_][A-Za-z0-9_]*")]
            Name,
            /// An integer, float or duration, with any letters that follow it.
            #[regex(r"[0-9][0-9_]*(\.[0-9][0-9_]*)?([eE][+-]?[0-9]+)?[A-Za-z0-9_]*")]
            Number,
            /// `'A'`
            #[token("'")]
            Character,
            /// `"text"`, with its interpolations.
            #[token("\"")]
            Text,
            /// `+`, `==`, `&&` and their kin.
            #[regex(r"[-+*/%&|^<>]|<<|>>|[=!<>]=|&&|\|\|", |it| BinaryOp::from_symbol(it.slice()))]
            Operator(BinaryOp),
            /// `+=` and its kin.
            #[regex(r"([-+*/%&|^]|<<|>>)=", |it| BinaryOp::from_symbol(it.slice().trim_end_matches('=')))]
            Compound(BinaryOp),
            /// Text that the lexer has refused.
            Invalid,
            /// The end of the file.
            End,
        }

        /// The words that cannot be names.
        pub const KEYWORDS: &[(&str, Kind)] = &[$(($word, Kind::$keyword)),*];

        impl Kind {
            /// How a keyword or sign is written; nothing for other kinds.
            pub fn symbol(self) -> &'static str {
                match self {
                    $(Kind::$keyword => $word,)*
                    $(Kind::$sign => $text,)*
                    Kind::Operator(op) => op.symbol(),
                    _ => "",
                }
            }

            /// Whether it is one of [`KEYWORDS`].
            pub fn is_keyword(self) -> bool {
                matches!(self, $(Kind::$keyword)|*)
            }
        }
    };
}

kinds! {
    keywords {
        As "as" Break "break" Catch "catch" Const "const" Continue "continue" Else "else"
        Enum "enum" Extern "extern" False "false" Fn "fn" For "for" If "if" Impl "impl"
        Import "import" In "in" Let "let" Loop "loop" Match "match" Mut "mut" Pub "pub"
        Return "return" Spawn "spawn" Struct "struct" True "true" Try "try" Var "var"
        While "while" Yield "yield"
    }
    signs {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        Comma "," Semicolon ";" Colon ":" Dot "." Range ".." RangeInclusive "..="
        Equals "=" Becomes ":=" Arrow "->" FatArrow "=>" Bang "!" Tilde "~" Question "?"
    }
}

/// The words that are keywords only where they start or continue their construct.
pub const SOFT_KEYWORDS: &[&str] = &["every", "step", "task", "test", "until", "wait"];

impl Kind {
    /// Whether it can both start an expression and go on with one.
    pub fn could_continue(self) -> bool {
        matches!(self, Kind::Operator(BinaryOp::Sub) | Kind::OpenParen | Kind::OpenBracket)
    }

    /// Whether it is `(`, `[` or `{`.
    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace)
    }

    /// Whether it is `)`, `]` or `}`.
    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace)
    }

    /// Whether it is a name or a literal.
    pub fn is_atom(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | Character | Text | True | False)
    }

    /// Whether an expression can start with it.
    pub(super) fn starts_expression(self) -> bool {
        use Kind::*;
        self.is_atom()
            || self.opens()
            || matches!(self, Operator(BinaryOp::Sub) | Bang | Tilde | If | Match | Try | Invalid)
    }

    /// Whether only a declaration at the outermost level can start with it.
    pub(crate) fn starts_item(self) -> bool {
        use Kind::*;
        matches!(self, Fn | Struct | Enum | Impl | Import | Extern | Pub)
    }

    /// Whether a statement can start with it, but no expression.
    pub(super) fn starts_statement(self) -> bool {
        use Kind::*;
        self.starts_item()
            || matches!(self, Let | Var | Const | While | For | Loop)
            || matches!(self, Return | Break | Continue | Spawn | Yield)
    }
}
