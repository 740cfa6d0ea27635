//! The image format, byte for byte, and the pages that describe it.

use std::fmt::Write;

use puce_compiler::Level;
use puce_compiler::select::mnemonic;
use puce_vm::isa::{ROWS, Service, operand_bytes};

fn page(name: &str) -> (String, String) {
    let path = format!("{}/../docs/{name}", env!("CARGO_MANIFEST_DIR"));
    (std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n"), path)
}

#[test]
fn the_example_in_the_format_page_is_what_the_compiler_writes() {
    let (page, _) = page("image.md");
    let example = page.split("## An example").nth(1).unwrap();
    let mut blocks = example.split("```").skip(1).step_by(2);
    let mut block = || blocks.next().unwrap().split_once('\n').unwrap().1;
    let (source, dump) = (block(), block());
    let hex = dump.lines().flat_map(|line| line.split("  ").next().unwrap().split(' '));
    let bytes: Vec<u8> = hex.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
    assert_eq!(
        format!("{:02x?}", crate::compiled(source, Level::Speed).image),
        format!("{bytes:02x?}")
    );
}

/// With `PUCE_BLESS=1`, rewrites the tables instead.
#[test]
fn the_instruction_reference_is_the_table() {
    let mut tables =
        "\n## Services\n\n| number | service | meaning |\n| ---: | --- | --- |\n".to_owned();
    for (number, service) in Service::ALL.iter().enumerate() {
        writeln!(tables, "| {number} | `{service:?}` |{} |", service.meaning()).unwrap();
    }
    tables += "\n## Opcodes\n\n| opcode | bytes | steps |\n| ---: | ---: | --- |\n";
    for (opcode, row) in ROWS.iter().enumerate() {
        writeln!(tables, "| {opcode:02x} | {} | `{}` |", 1 + operand_bytes(row), mnemonic(row))
            .unwrap();
    }
    let (page, path) = page("instructions.md");
    let (prose, stated) = page.split_at(page.find("\n## Services").unwrap());
    if std::env::var_os("PUCE_BLESS").is_some() {
        return std::fs::write(path, format!("{prose}{tables}")).unwrap();
    }
    assert!(stated == tables, "docs/instructions.md is stale: run this test with PUCE_BLESS=1");
}

#[test]
fn no_two_opcodes_are_the_same() {
    assert_eq!(ROWS.iter().collect::<std::collections::HashSet<_>>().len(), ROWS.len());
}
