//! The VM's bytes of flash: interpreter, verifier, loader, tasks and the helpers that they pull in.

use puce_base::Result;
use puce_boards::Board;

use crate::firmware::Build;
use crate::table::Table;
use crate::{M4F, Options};

pub fn report(options: &Options) -> Result<String> {
    let mut table = Table::new(["board", "release", "opt-level \"s\"", "and `small`"]);
    let boards = [M4F, "microbit", "riscv32-virt"];
    let is_named = |board: &&str| options.only.iter().any(|name| name == board);
    let all = !boards.iter().any(is_named);
    for name in boards.into_iter().filter(|board| all || is_named(board)) {
        let mut row = vec![name.to_owned()];
        for build in [Build::Ordinary, Build::OptimisedForSize, Build::Small] {
            row.push(build.flash(Board::named(name)?)?.to_string());
        }
        table.row(row);
    }
    Ok(table.to_string())
}
