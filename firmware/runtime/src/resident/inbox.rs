//! Bytes from the serial line, between its interrupt and the main loop.

use core::cell::RefCell;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use critical_section::Mutex;
use heapless::Deque;
use puce_update::protocol::MAX_FRAME;

/// A host sends one frame and waits, so one frame is room enough.
static BYTES: Mutex<RefCell<Deque<u8, MAX_FRAME>>> = Mutex::new(RefCell::new(Deque::new()));
/// Whether there may be any. It is quicker to ask than they are.
static HAS_INPUT: AtomicBool = AtomicBool::new(false);
static CLAIMED: AtomicBool = AtomicBool::new(false);

/// Hands over a byte that the serial line has received. Call it from the line's interrupt.
///
/// Gives whether a script that shares the line may have the byte too: not while `puce` is talking.
pub fn offer(byte: u8) -> bool {
    // A byte that does not fit spoils its frame, which the host then sends again.
    let _ = critical_section::with(|token| BYTES.borrow_ref_mut(token).push_back(byte));
    HAS_INPUT.store(true, Relaxed);
    !CLAIMED.load(Relaxed)
}

/// Whether bytes have come that the main loop has yet to look at.
#[inline]
pub fn has_input() -> bool {
    HAS_INPUT.load(Relaxed)
}

pub fn take() -> Option<u8> {
    critical_section::with(|token| {
        let mut bytes = BYTES.borrow_ref_mut(token);
        HAS_INPUT.store(bytes.len() > 1, Relaxed);
        bytes.pop_front()
    })
}

pub fn claim(claimed: bool) {
    CLAIMED.store(claimed, Relaxed);
}
