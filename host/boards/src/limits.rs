//! What a board's firmware can do with its devices.

use serde::Deserialize;

/// The limits that a description states. None means that it states none.
#[derive(Debug, Default)]
pub struct Limits {
    /// The edges of one pin that are kept until a task takes them.
    pub edge_queue: Option<u32>,
    /// The microseconds between two looks at the pins for edges.
    pub edge_period: Option<u32>,
    /// The most pairs of a task and a pin that it has waited on.
    pub watchers: Option<u32>,
    /// The speeds at which a serial port opens.
    pub bauds: Option<Bauds>,
    /// The parities with which it opens.
    pub parities: Option<Vec<Parity>>,
    /// The received bytes that are kept until a script reads them.
    pub receive_queue: Option<u32>,
    /// The number of flash sectors that hold settings, and the bytes in each.
    pub settings_sectors: Option<(u32, u32)>,
}

/// The speeds of a serial port.
#[derive(Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a list of speeds, or `{ from = SLOWEST, to = FASTEST }`")]
pub enum Bauds {
    /// Only these.
    Listed(Vec<u32>),
    /// Any in a range.
    Between {
        /// The slowest.
        from: u32,
        /// The fastest.
        to: u32,
    },
}

impl Bauds {
    /// Whether this speed is among them.
    pub fn contains(&self, baud: u32) -> bool {
        match self {
            Self::Listed(bauds) => bauds.contains(&baud),
            Self::Between { from, to } => (*from..=*to).contains(&baud),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::Listed(bauds) => bauds.is_empty(),
            Self::Between { from, to } => from > to,
        }
    }
}

/// A serial port's parity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Parity {
    /// No parity bit.
    None,
    /// An even number of ones.
    Even,
    /// An odd number of ones.
    Odd,
}
