//! The board's interface.

use rustc_hash::FxHashSet;

use super::items::Collector;
use crate::check::database::Database;
use crate::check::names::Meaning;
use crate::no_imports;
use crate::source::Span;
use crate::typed::ImportId;

/// Declares the firmware's functions and enums, and gives the functions that exist only in tests.
pub fn declare_board(db: &mut Database<'_>) -> FxHashSet<ImportId> {
    let options = db.options;
    declare_interface(db, "<board>", &options.interface);
    declare_interface(db, "<tests>", &options.test_interface)
}

/// Gives the functions that `text` declares.
fn declare_interface(db: &mut Database<'_>, name: &str, text: &str) -> FxHashSet<ImportId> {
    if text.is_empty() {
        return FxHashSet::default();
    }
    let (board, file) = (db.prelude.board(), db.reporter.add_file(name, text));
    let declared = Collector::new(db, &mut no_imports).declare_file(board, file);
    let function = |id| match db.meaning(id, Span::default()) {
        Meaning::Import(import) => Some(import),
        _ => None,
    };
    declared.into_iter().filter_map(function).collect()
}
