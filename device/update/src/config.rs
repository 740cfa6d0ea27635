//! Where a firmware keeps its scripts, and the record that tells `puce flash` so.

use core::ops::Range;

use crate::slot::{self, BLOCK};

/// Where a firmware keeps its scripts, and on what terms it runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// The address at which the processor sees offset 0 of the flash driver.
    pub base: u32,
    /// Each slot's offset in the flash driver.
    pub starts: [u32; 2],
    /// The bytes in each slot: a whole number of erase sectors.
    pub size: u32,
    /// The bytes of RAM that the firmware lends to a script.
    pub script_ram: u32,
    /// How long a new script must run before it counts as good, in milliseconds.
    pub trial_ms: u32,
    /// Private, so that a firmware cannot name a key without the code that checks signatures.
    key: Option<[u8; 32]>,
}

impl Config {
    /// The symbol under which a firmware keeps its [`record`](Self::record).
    pub const SYMBOL: &str = "PUCE_SLOTS";
    /// The length of a record.
    pub const RECORD_SIZE: usize = 64;
    const MAGIC: [u8; 4] = *b"PUS\x01";

    /// Two slots of `size` bytes at these offsets, and a trial of three seconds.
    pub const fn new(starts: [u32; 2], size: u32) -> Self {
        Self { base: 0, starts, size, script_ram: 0, trial_ms: 3000, key: None }
    }

    /// Says where the processor sees offset 0 of the flash driver.
    #[must_use]
    pub const fn mapped_at(self, base: u32) -> Self {
        Self { base, ..self }
    }

    /// Says how many bytes of RAM a script gets.
    #[must_use]
    pub const fn script_ram(self, script_ram: u32) -> Self {
        Self { script_ram, ..self }
    }

    /// Sets the length of the trial.
    #[must_use]
    pub const fn trial_ms(self, trial_ms: u32) -> Self {
        Self { trial_ms, ..self }
    }

    /// Runs only scripts signed by this Ed25519 public key.
    #[cfg(feature = "signed")]
    #[must_use]
    pub const fn signed_by(self, key: [u8; 32]) -> Self {
        Self { key: Some(key), ..self }
    }

    /// The public key that scripts must be signed by, if any.
    pub const fn key(&self) -> Option<[u8; 32]> {
        if cfg!(feature = "signed") { self.key } else { None }
    }

    /// The most bytes that a script may have, signature included.
    pub const fn capacity(&self) -> u32 {
        self.capacity_in_pages(BLOCK)
    }

    /// The capacity for a writer that programs whole pages, and so must spare those of the marks.
    pub const fn capacity_in_pages(&self, page: u32) -> u32 {
        self.size.saturating_sub(slot::MARKS.next_multiple_of(page)).saturating_sub(BLOCK)
    }

    /// The flash offsets of a slot's script, if it is `length` bytes long.
    pub const fn script(&self, slot: usize, length: u32) -> Range<u32> {
        let start = self.starts[slot] + BLOCK;
        start..start + length
    }

    /// This configuration as `puce flash` reads it. [`publish!`](crate::publish) stores it.
    pub const fn record(&self) -> [u8; Self::RECORD_SIZE] {
        let mut record = [0; Self::RECORD_SIZE];
        let (head, key) = record.split_at_mut(BLOCK as usize);
        head.copy_from_slice(&slot::block(&[
            u32::from_le_bytes(Self::MAGIC),
            self.base,
            self.starts[0],
            self.starts[1],
            self.size,
            self.script_ram,
            self.trial_ms,
            self.key.is_some() as u32,
        ]));
        if let Some(bytes) = &self.key {
            key.copy_from_slice(bytes);
        }
        record
    }

    /// Reads the record that these bytes start with.
    #[cfg(feature = "signed")]
    pub fn from_record(record: &[u8]) -> Option<Self> {
        let (head, rest) = record.split_first_chunk()?;
        let [magic, base, first, second, size, script_ram, trial_ms, signed] = slot::words(head);
        let key = (signed == 1).then_some(*rest.first_chunk()?);
        let addressable = base.checked_add(first.max(second))?.checked_add(size).is_some();
        (magic.to_le_bytes() == Self::MAGIC && signed <= 1 && addressable).then_some(Self {
            base,
            starts: [first, second],
            size,
            script_ram,
            trial_ms,
            key,
        })
    }
}

/// Stores a firmware's [`Config`] in its flash, where `puce flash` finds it.
///
/// ```
/// const CONFIG: puce_update::Config = puce_update::Config::new([0x30000, 0x34000], 0x4000);
/// puce_update::publish!(CONFIG);
/// ```
#[macro_export]
macro_rules! publish {
    ($config:expr) => {
        #[used]
        #[unsafe(no_mangle)]
        static PUCE_SLOTS: [u8; $crate::Config::RECORD_SIZE] = $config.record();
    };
}
