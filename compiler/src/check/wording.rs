//! Phrases that many messages share.

use crate::syntax::Dialect;
use crate::typed::Type;

/// What `dialect` calls `ty`.
pub fn type_name(ty: &Type, dialect: Dialect) -> String {
    match *ty {
        Type::INT => dialect.int_name().to_owned(),
        Type::Float => dialect.float_name().to_owned(),
        _ => ty.to_string(),
    }
}

/// `1 item`, `2 items`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How many missing fields or patterns a message names.
pub const MAX_LISTED: usize = 8;

/// `a`, `a and b`, `a, b and c`, or the first `shown` and how many more.
pub fn listed(items: &[String], shown: usize) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        _ if items.len() > shown + 1 => {
            format!("{} and {} more", items[..shown].join(", "), items.len() - shown)
        }
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}
