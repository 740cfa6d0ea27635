//! Images that no compiler wrote, on the desktop and on each 32-bit processor.

mod boards;
mod fence;
mod header;
mod prices;
mod rules;
mod slices;

use std::cell::RefCell;

use puce_trials::{GUARD_CELLS, Trial, Verdict};
use puce_vm::{LoadError, Status, signature_hash};

use boards::Emulated;

/// The hash of the firmware's function that reads one slice and writes another.
const TRANSFER: u32 = signature_hash("transfer([u8],mut[u8])");

thread_local! {
    static BOARDS: RefCell<Vec<Emulated>> = RefCell::new(Emulated::all());
}

fn trial(bytes: &[u8]) -> Trial<'_> {
    Trial { bytes, skip: 0, cells: 1024, fuel: 1000, slices: 1 }
}

fn on_the_desktop(trial: &Trial<'_>) -> Verdict {
    let verdict = trial.run(&mut vec![0; trial.cells + 2 * GUARD_CELLS], |_| (), || 0);
    assert!(verdict.are_guards_whole);
    verdict
}

/// Gives the status, which must be the same everywhere. Nothing around the lent RAM may change.
fn everywhere(trial: Trial<'_>) -> Result<Status, LoadError> {
    let status = on_the_desktop(&trial).status;
    BOARDS.with_borrow_mut(|boards| {
        for board in boards {
            assert_eq!(board.run(&trial).status, status, "on {}", board.name);
        }
    });
    status
}

fn run(image: &[u8]) -> Result<Status, LoadError> {
    everywhere(trial(image))
}
