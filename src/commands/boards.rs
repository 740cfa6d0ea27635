//! `puce boards`.

use std::io::{self, Write};

use puce_base::{Result, output};
use puce_boards::{BOARDS, Board};

/// List the stock boards with their pins, buses and limits
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  puce boards\n  puce boards microbit")]
pub struct Args {
    /// Show this board alone, with the functions that its firmware provides
    #[arg(value_parser = Board::named)]
    board: Option<&'static Board>,
}

impl Args {
    pub fn run(self) -> Result {
        let mut out = output();
        match self.board {
            Some(board) => {
                describe(board, &mut out)?;
                out.write_all(board.interface.as_bytes())?;
            }
            None => BOARDS.iter().try_for_each(|board| describe(board, &mut out))?,
        }
        Ok(())
    }
}

fn describe(board: &Board, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}: {}", board.name, board.summary)?;
    let (ram, flash) = (board.script_ram / 1024, board.script_flash / 1024);
    writeln!(out, "  a script has {ram} KiB of RAM and {flash} KiB of flash")?;
    for line in board.peripherals {
        writeln!(out, "  {line}")?;
    }
    if board.machine.is_some() {
        writeln!(out, "  emulated: puce run --qemu {}", board.name)?;
    }
    if let Some(chip) = board.chip {
        writeln!(out, "  flashed as {chip}: puce flash --board {}", board.name)?;
    }
    writeln!(out)
}
