//! `puce repl`.

use puce_base::Result;
use puce_boards::Board;
use puce_runner::repl;

/// Try Puce a line at a time, on the simulator
///
/// A bare expression prints its value. Ctrl-C stops what is running, and Ctrl-D leaves.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  puce repl\n  puce repl --board microbit\n  echo '6 * 7' | puce repl"
)]
pub struct Args {
    /// The board whose functions and pins there are: a name from `puce boards`, or the path of a
    /// board.toml
    #[arg(long, value_parser = puce_script::board_parser())]
    board: Option<&'static Board>,
}

impl Args {
    pub fn run(self) -> Result {
        let history = dirs::data_local_dir().map(|data| data.join("puce/history"));
        repl::run(&puce_script::Target::new(self.board, None)?, history)
    }
}
