//! The `settings` module: values in flash that outlive a power cut and a script update.

use core::ops::Range;

use embassy_futures::block_on;
use embedded_storage::nor_flash::{ErrorType, NorFlash, ReadNorFlash};
use embedded_storage_async::nor_flash as asynchronous;
use puce_vm::FaultKind;
use sequential_storage::Error;
use sequential_storage::cache::{Cache, Uncached};
use sequential_storage::map::{MapConfig, MapConfigError, MapStorage};

use crate::packed::Packed;
use crate::sealed::Sealed;

/// The longest key, in bytes.
pub const MAX_KEY: usize = 32;

type Key = heapless::Vec<u8, MAX_KEY>;

type NoCache = Cache<Uncached, Uncached, Uncached, Key>;

/// A [`Kind`], then the value's bits, lowest byte first.
pub(crate) type Record = [u8; 5];

#[derive(Clone, Copy)]
enum Kind {
    Int = 1,
    Float = 2,
    Bool = 3,
}

/// Room for a key, its length and a record, in whole words of any flash. Some need it aligned.
#[repr(align(4))]
pub(crate) struct Scratch(pub [u8; 64]);

impl Scratch {
    /// All zeros.
    pub fn new() -> Self {
        Self([0; 64])
    }
}

/// What is known of the stored map.
#[derive(Clone, Copy, PartialEq)]
enum State {
    /// A change may have been cut short.
    Unknown,
    Repaired,
    /// It has been found full, and no item has been added since.
    Packed,
}

/// The `settings` module over a range of any embedded-storage flash.
pub struct Settings<F: NorFlash> {
    map: MapStorage<Key, Blocking<Sealed<F>>, NoCache>,
    state: State,
}

impl<F: NorFlash> Settings<F> {
    /// Keeps settings in `range`, which must be two or more whole erase sectors of `flash`.
    ///
    /// If the range holds something else, beyond repair, every key is missing and the first
    /// change erases it.
    pub fn new(flash: F, range: Range<u32>) -> Result<Self, MapConfigError> {
        if range.is_empty() {
            return Err(MapConfigError::RangeTooSmall);
        }
        let flash = Sealed::new(flash, range).ok_or(MapConfigError::StartRangeNotAtPageBoundary)?;
        let config = MapConfig::try_new(0..flash.capacity() as u32)?;
        let map = MapStorage::new(Blocking(flash), config, Cache::new_uncached());
        Ok(Self { map, state: State::Unknown })
    }

    fn get(&mut self, key: &str, kind: Kind) -> Result<Option<u32>, FaultKind> {
        Ok(match self.fetch(&key_of(key)?)? {
            Some([tag, bits @ ..]) if tag == kind as u8 => Some(u32::from_le_bytes(bits)),
            _ => None,
        })
    }

    fn set(&mut self, key: &str, kind: Kind, bits: u32) -> Result<(), FaultKind> {
        let key = key_of(key)?;
        let [a, b, c, d] = bits.to_le_bytes();
        let record: Record = [kind as u8, a, b, c, d];
        let old = self.fetch(&key)?;
        if old == Some(record) {
            return Ok(());
        }
        if old.is_none() || self.state != State::Packed {
            self.state = self.add(&key, &record);
        }
        if old.is_some() && self.state == State::Packed {
            let changed = Packed(&mut self.map.flash().0).change(&key, record);
            self.state = changed.map_or(State::Unknown, |()| State::Packed);
        }
        match (self.state, old) {
            (State::Repaired, _) | (State::Packed, Some(_)) => Ok(()),
            (State::Unknown, _) | (State::Packed, None) => Err(FaultKind::Storage),
        }
    }

    /// Gives the state after it: `Repaired` if the item was added.
    fn add(&mut self, key: &Key, record: &Record) -> State {
        let mut stored = self.store(key, record);
        if let Err(Error::Corrupted { .. }) = stored {
            stored = block_on(self.map.erase_all()).and_then(|()| self.store(key, record));
        }
        match stored {
            Ok(()) => State::Repaired,
            Err(Error::FullStorage) => State::Packed,
            Err(_) => State::Unknown,
        }
    }

    /// A half-copied sector may hold a changed value that its repair will take back, so no value
    /// is given before that repair.
    fn fetch(&mut self, key: &Key) -> Result<Option<Record>, FaultKind> {
        loop {
            match block_on(self.map.fetch_item(&mut Scratch::new().0, key)) {
                Ok(Some(_)) if self.state == State::Unknown => self.repair(key)?,
                Ok(record) => return Ok(record),
                Err(Error::Corrupted { .. }) => return Ok(None),
                Err(_) => return Err(FaultKind::Storage),
            }
        }
    }

    /// sequential-storage repairs only in a store, before it finds that this value is too long.
    fn repair(&mut self, key: &Key) -> Result<(), FaultKind> {
        if let Err(Error::Storage { .. }) = self.store(key, &Scratch::new().0) {
            return Err(FaultKind::Storage);
        }
        self.state = State::Repaired;
        Ok(())
    }

    fn store(&mut self, key: &Key, value: &[u8]) -> Result<(), Error<F::Error>> {
        block_on(self.map.store_item(&mut Scratch::new().0, key, &value))
    }
}

fn key_of(text: &str) -> Result<Key, FaultKind> {
    Key::from_slice(text.as_bytes()).map_err(|_| FaultKind::BadArgument)
}

#[puce_vm::module(name = "settings")]
impl<F: NorFlash> Settings<F> {
    /// The integer saved under a key, or the default if there is none.
    pub fn get_int(&mut self, key: &str, default: i32) -> Result<i32, FaultKind> {
        Ok(self.get(key, Kind::Int)?.map_or(default, u32::cast_signed))
    }

    /// Saves an integer under a key of at most 32 bytes.
    pub fn set_int(&mut self, key: &str, value: i32) -> Result<(), FaultKind> {
        self.set(key, Kind::Int, value.cast_unsigned())
    }

    /// The float saved under a key, or the default if there is none.
    pub fn get_float(&mut self, key: &str, default: f32) -> Result<f32, FaultKind> {
        Ok(self.get(key, Kind::Float)?.map_or(default, f32::from_bits))
    }

    /// Saves a float under a key of at most 32 bytes.
    pub fn set_float(&mut self, key: &str, value: f32) -> Result<(), FaultKind> {
        self.set(key, Kind::Float, value.to_bits())
    }

    /// The bool saved under a key, or the default if there is none.
    pub fn get_bool(&mut self, key: &str, default: bool) -> Result<bool, FaultKind> {
        Ok(self.get(key, Kind::Bool)?.map_or(default, |bits| bits != 0))
    }

    /// Saves a bool under a key of at most 32 bytes.
    pub fn set_bool(&mut self, key: &str, value: bool) -> Result<(), FaultKind> {
        self.set(key, Kind::Bool, value.into())
    }
}

/// Shows a blocking flash as the asynchronous one that sequential-storage expects.
struct Blocking<F>(F);

impl<F: NorFlash> ErrorType for Blocking<F> {
    type Error = F::Error;
}

impl<F: NorFlash> asynchronous::ReadNorFlash for Blocking<F> {
    const READ_SIZE: usize = F::READ_SIZE;

    async fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), F::Error> {
        self.0.read(offset, bytes)
    }

    fn capacity(&self) -> usize {
        self.0.capacity()
    }
}

impl<F: NorFlash> asynchronous::NorFlash for Blocking<F> {
    const WRITE_SIZE: usize = F::WRITE_SIZE;
    const ERASE_SIZE: usize = F::ERASE_SIZE;

    async fn erase(&mut self, from: u32, to: u32) -> Result<(), F::Error> {
        self.0.erase(from, to)
    }

    async fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), F::Error> {
        self.0.write(offset, bytes)
    }
}
