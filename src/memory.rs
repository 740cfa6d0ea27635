//! The limit on the command's memory.
//!
//! The compiler's own limits keep nearly every script far below it. Some constructs multiply, as
//! a long name does with its uses, and for those this gives a message where the system would kill.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// With the stacks and the program itself, this fits in 2 GB.
const MOST_BYTES: usize = 1536 << 20;

/// What the system's allocator adds to a block.
const OVERHEAD: usize = 16;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// The system's allocator, which ends the process with status 1 at the limit.
pub struct Limited;

/// Gets a block that takes so many more bytes.
fn within_limit(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    if IN_USE.fetch_add(bytes, Relaxed).saturating_add(bytes) > MOST_BYTES {
        refuse(
            "error: this is past the limit of 1.5 GiB of memory\n help: make the script smaller\n",
        );
    }
    let block = allocate();
    if block.is_null() {
        refuse("error: the system has no more memory\n");
    }
    block
}

/// Does not allocate.
#[cold]
fn refuse(message: &str) -> ! {
    let _ = std::io::stderr().write_all(message.as_bytes());
    std::process::exit(1)
}

// SAFETY: every call goes to `System` as it came, and none unwinds.
unsafe impl GlobalAlloc for Limited {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are the ones that `System` asks for.
        within_limit(layout.size() + OVERHEAD, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        within_limit(layout.size() + OVERHEAD, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: as above.
        within_limit(size, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size() + OVERHEAD, Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
