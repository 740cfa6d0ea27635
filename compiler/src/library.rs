//! The part of the library that is written in Puce.

/// The source of a library module.
///
/// Scripts name `math` and `bytes`. `text` and `sort` hold methods, lowering calls `format`, and
/// `decimal` serves the other modules.
pub fn source(module: &str) -> Option<&'static str> {
    Some(match module {
        "bytes" => include_str!("../library/bytes.puce"),
        "decimal" => include_str!("../library/decimal.puce"),
        "format" => include_str!("../library/format.puce"),
        "math" => include_str!("../library/math.puce"),
        "sort" => include_str!("../library/sort.puce"),
        "text" => include_str!("../library/text.puce"),
        _ => return None,
    })
}
