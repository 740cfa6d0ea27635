//! The `puce` command.

mod memory;

#[global_allocator]
static MEMORY: memory::Limited = memory::Limited;

fn main() -> std::process::ExitCode {
    puce::commands::main()
}
