//! The `puce` command.

fn main() -> std::process::ExitCode {
    puce::commands::main()
}
