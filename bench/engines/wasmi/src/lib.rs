//! wasmi behind `harness/engine.h`, with the whole module translated before it runs.

#![cfg_attr(target_os = "none", no_std)]

use wasmi::{CompilationMode, Config, Engine, Error, Linker, Module, Store, TypedFunc};

unsafe extern "C" {
    safe fn pin_write(pin: i32, level: i32);
    safe fn pin_read(pin: i32) -> i32;
}

type Instance = (Store<()>, TypedFunc<i32, i32>);

static mut INSTANCE: Option<Instance> = None;

fn instantiate(program: &[u8]) -> Result<Instance, Error> {
    let engine = Engine::new(Config::default().compilation_mode(CompilationMode::Eager));
    let mut store = Store::new(&engine, ());
    let mut linker = Linker::new(&engine);
    linker.func_wrap("env", "pin_write", |pin, level| pin_write(pin, level))?;
    linker.func_wrap("env", "pin_read", |pin| pin_read(pin))?;
    let instance = linker.instantiate_and_start(&mut store, &Module::new(&engine, program)?)?;
    let entry = instance.get_typed_func(&store, "run")?;
    Ok((store, entry))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn load(program: *const u8, size: usize) -> i32 {
    // SAFETY: the harness has one thread, and passes a whole buffer.
    unsafe {
        let instance = instantiate(core::slice::from_raw_parts(program, size)).ok();
        let failed = instance.is_none();
        INSTANCE = instance;
        failed.into()
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn run(n: i32) -> i32 {
    // SAFETY: the harness has one thread.
    let instance = unsafe { (&raw mut INSTANCE).as_mut_unchecked() };
    instance.as_mut().and_then(|(store, entry)| entry.call(store, n).ok()).unwrap_or(-1)
}

/// On a board, the C library has the heap.
#[cfg(target_os = "none")]
mod board {
    use core::alloc::{GlobalAlloc, Layout};

    unsafe extern "C" {
        fn memalign(alignment: usize, size: usize) -> *mut u8;
        fn free(block: *mut u8);
    }

    #[global_allocator]
    static HEAP: Heap = Heap;
    struct Heap;

    // SAFETY: `memalign` and `free` keep the same contract.
    unsafe impl GlobalAlloc for Heap {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            unsafe { memalign(layout.align(), layout.size()) }
        }

        unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
            unsafe { free(block) }
        }
    }

    #[panic_handler]
    fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
        // SAFETY: it raises a hard fault, on which the harness exits with a failure.
        unsafe { core::arch::asm!("udf 0", options(noreturn)) }
    }
}
