//! From text to tree: the lexer, the parsers of both dialects, and views of what they make.

mod advice;
mod dialect;
mod lexer;
mod limits;
mod literal;
mod operator;
mod parse;
mod parsed;
mod parser;
mod prompt;
pub mod token;
pub mod tree;
pub mod view;

pub(crate) use advice::Advice;
pub use dialect::Dialect;
pub use lexer::{Lexed, lex};
pub use limits::{MAX_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, MAX_TOKENS, with_deep_stack};
pub use parse::{parse, parse_text};
pub use parsed::Parsed;
pub use parser::algo::{KEYWORDS as ALGO_KEYWORDS, keyword as algo_keyword};
pub(crate) use parser::c_type;
pub use prompt::Prompt;
