//! The two languages that share one tree.

/// The language that a file is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Puce itself.
    Puce,
    /// The French teaching dialect.
    Algo,
}

impl Dialect {
    /// The dialect of the file called `name`.
    pub fn of(name: &str) -> Dialect {
        match name.rsplit_once('.') {
            Some((_, extension)) if extension.eq_ignore_ascii_case("algo") => Dialect::Algo,
            _ => Dialect::Puce,
        }
    }
}
