//! The `puce` command.

fn main() {}
