//! `puce boards`.

use std::io::Write;

use puce_base::{Result, output};
use puce_boards::Board;
use puce_script::Target;

/// List the stock boards with their pins, buses and limits
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  puce boards\n  puce boards microbit\n  puce boards my-board/board.toml"
)]
pub struct Args {
    /// Show one board and its functions: a stock board, or the path of a board.toml
    #[arg(value_parser = puce_script::board_parser())]
    board: Option<&'static Board>,
}

impl Args {
    pub fn run(self) -> Result {
        let mut out = output();
        match self.board {
            Some(board) => {
                let interface = Target::new(Some(board), None)?.interface;
                write!(out, "{board}\n{interface}")?;
            }
            None => Board::stock().iter().try_for_each(|board| writeln!(out, "{board}"))?,
        }
        Ok(())
    }
}
