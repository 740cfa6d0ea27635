//! `puce new`.

use std::path::PathBuf;

use puce_base::{Result, note};
use puce_boards::Board;

/// Start a project: a script with a test, and its puce.toml
#[derive(clap::Args)]
#[command(after_help = "Examples:
  puce new heater --board microbit
  puce new heater --with-firmware")]
pub struct Args {
    /// The folder to create
    name: PathBuf,
    /// The board that the project is for: a name from `puce boards`, or the path of a board.toml
    #[arg(long, value_parser = puce_script::board_parser(), default_value = "mps2-an386")]
    board: &'static Board,
    /// Also make a Rust firmware crate, which gives the script a function of its own
    #[arg(long)]
    with_firmware: bool,
}

impl Args {
    pub fn run(self) -> Result {
        puce_project::create(&self.name, self.board, self.with_firmware)?;
        let folder = self.name.display();
        note(format_args!("created {folder}; in it, try `puce run` and `puce test`"));
        Ok(())
    }
}
