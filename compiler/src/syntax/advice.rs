//! The words of messages in an `.algo` file, where Puce's spellings would mislead.

use super::Dialect;

/// What the French dialect advises in place of one of Puce's hints.
#[derive(Clone, Copy)]
pub(crate) enum Advice {
    TooLarge,
    KeepFraction,
    DeclareAsReal,
    NoDurations,
    Declare,
}

impl Advice {
    fn text(self) -> &'static str {
        match self {
            Advice::TooLarge => "an `entier` has 32 bits; a `réel` goes further",
            Advice::KeepFraction => "make an operand a `réel`, as in `a * 1.0 / b` or `a / 2.0`",
            Advice::DeclareAsReal => {
                "a `réel` never becomes an `entier`; declare the variable as `réel`"
            }
            Advice::NoDurations => "this dialect has no durations",
            Advice::Declare => "declare it before `Début`, as in `Var x : entier;`",
        }
    }
}

impl Dialect {
    /// What it calls `int`.
    pub(crate) fn int_name(self) -> &'static str {
        if self == Dialect::Algo { "entier" } else { "int" }
    }

    /// What it calls `float`.
    pub(crate) fn float_name(self) -> &'static str {
        if self == Dialect::Algo { "réel" } else { "float" }
    }

    /// The `hint` that is written for Puce, or the `advice` that replaces it.
    pub(crate) fn advise(self, hint: impl Into<String>, advice: Advice) -> String {
        match self {
            Dialect::Puce => hint.into(),
            Dialect::Algo => advice.text().to_owned(),
        }
    }
}
