//! The settings of one compilation.

use crate::select::Level;

/// What a script is compiled for.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How hard to optimise.
    pub level: Level,
    /// The board's interface: its `extern fn` and `enum` declarations.
    pub interface: String,
    /// More declarations, which only `test` blocks may reach. Without any, and unless `tests` is
    /// set, those blocks are left unchecked.
    pub test_interface: String,
    /// The board's name, for messages.
    pub board: String,
    /// The bytes of RAM that the board lends to a script.
    pub ram_limit: Option<u32>,
    /// Whether each `test` block becomes an entry point, and the outermost code only initialises
    /// the globals.
    pub tests: bool,
    /// Whether a file of declarations alone may be meant for import, so that its `pub fn`s need not
    /// be entry points. Not for an image that a firmware will get.
    pub may_be_module: bool,
}

impl Options {
    /// What messages call the board.
    pub(crate) fn board_name(&self) -> String {
        match self.board.as_str() {
            "" => "this board".to_owned(),
            phrase if phrase.starts_with("the ") => phrase.to_owned(),
            name => format!("`{name}`"),
        }
    }
}
