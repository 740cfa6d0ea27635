//! The image: a fixed header, then a postcard body whose tables are used where they lie.

use crate::LoadError;
use serde::{Deserialize, Serialize};

pub use crate::isa::FORMAT_VERSION;

/// The first bytes of every image.
pub const MAGIC: [u8; 4] = *b"PUCE";
/// The size of the header: magic, version (1 byte), the body's length (3) and its CRC-32 (4).
pub const HEADER_BYTES: usize = 12;
/// The largest body that the header can describe.
pub const MAX_BODY_BYTES: usize = (1 << 24) - 1;

/// An image's body. Nothing in it has been checked: [`Vm::load`](crate::Vm::load) does that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Body<'a> {
    /// The cells that the globals take.
    pub global_cells: u32,
    /// The most cells that any function keeps beneath `top`.
    pub operand_cells: u32,
    /// The task on which entry points run: 0 if the outermost code never waits, else 1.
    pub entry_task: u32,
    /// [`FINISH`](crate::isa::FINISH), then each function's instructions.
    pub code: &'a [u8],
    /// Read-only data.
    pub constants: &'a [u8],
    /// [`FunctionRow`]s, in the order of their code. The first is the outermost code.
    pub functions: &'a [u8],
    /// [`TaskRow`]s. The first is the outermost code's.
    pub tasks: &'a [u8],
    /// [`HandlerRow`]s, in the order of the code that they cover.
    pub handlers: &'a [u8],
    /// [`ImportRow`]s.
    pub imports: &'a [u8],
    /// [`ExportRow`]s.
    pub exports: &'a [u8],
}

/// An image whose header and checksum are right, and whose body has been decoded.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    /// Its content.
    pub body: Body<'a>,
    /// The body's CRC-32, which ties a debug map to it.
    pub checksum: u32,
    /// Its size, header included.
    pub bytes: usize,
}

impl<'a> Image<'a> {
    /// Reads the image at the start of `bytes`, which may be a whole flash slot.
    #[inline(always)]
    pub fn parse(bytes: &'a [u8]) -> Result<Self, LoadError> {
        let (encoded, checksum) = Self::open(bytes)?;
        let (mut numbers, mut tables) = ([0; 3], [&[][..]; 7]);
        decode(encoded, &mut numbers, &mut tables).ok_or(LoadError::Malformed)?;
        let [global_cells, operand_cells, entry_task] = numbers;
        let [code, constants, functions, tasks, handlers, imports, exports] = tables;
        let body = Body {
            global_cells,
            operand_cells,
            entry_task,
            code,
            constants,
            functions,
            tasks,
            handlers,
            imports,
            exports,
        };
        Ok(Self { body, checksum, bytes: HEADER_BYTES + encoded.len() })
    }

    /// Checks the header, and gives the encoded body and its checksum.
    fn open(bytes: &'a [u8]) -> Result<(&'a [u8], u32), LoadError> {
        let Some((header, rest)) = bytes.split_first_chunk::<HEADER_BYTES>() else {
            return Err(match bytes.first() {
                None => LoadError::Empty,
                Some(&first) if first == MAGIC[0] => LoadError::CutOff,
                Some(_) => LoadError::NotAnImage,
            });
        };
        let [m0, m1, m2, m3, version, l0, l1, l2, c0, c1, c2, c3] = *header;
        match [m0, m1, m2, m3] {
            MAGIC => {}
            [0, 0, 0, 0] | [0xFF, 0xFF, 0xFF, 0xFF] => return Err(LoadError::Empty),
            _ => return Err(LoadError::NotAnImage),
        }
        if version != FORMAT_VERSION {
            return Err(LoadError::Version(version));
        }
        let length = u32::from_le_bytes([l0, l1, l2, 0]) as usize;
        let encoded = rest.get(..length).ok_or(LoadError::CutOff)?;
        let checksum = u32::from_le_bytes([c0, c1, c2, c3]);
        if crc32(encoded) == checksum { Ok((encoded, checksum)) } else { Err(LoadError::Damaged) }
    }
}

/// Decodes a [`Body`]'s fields in two loops, which take a fifth of the flash of a derived decoder.
#[inline(never)]
fn decode<'a>(encoded: &'a [u8], numbers: &mut [u32], tables: &mut [&'a [u8]]) -> Option<()> {
    let mut decoder = postcard::Deserializer::from_bytes(encoded);
    for number in numbers {
        *number = Deserialize::deserialize(&mut decoder).ok()?;
        crate::stay_small();
    }
    for table in tables {
        *table = Deserialize::deserialize(&mut decoder).ok()?;
        crate::stay_small();
    }
    decoder.finalize().ok()?.is_empty().then_some(())
}

/// The header for an encoded body of at most [`MAX_BODY_BYTES`].
pub fn header(body: &[u8]) -> [u8; HEADER_BYTES] {
    let [m0, m1, m2, m3] = MAGIC;
    let [l0, l1, l2, _] = (body.len() as u32).to_le_bytes();
    let [c0, c1, c2, c3] = crc32(body).to_le_bytes();
    [m0, m1, m2, m3, FORMAT_VERSION, l0, l1, l2, c0, c1, c2, c3]
}

/// CRC-32 (ISO-HDLC), four bits at a time: the `crc` crate's table takes 1 KB of flash, and without
/// it checking an image takes longer than all the rest of loading.
pub fn crc32(bytes: &[u8]) -> u32 {
    static TABLE: [u32; 16] = {
        let (mut table, mut round) = ([0; 16], 0);
        while round < 16 * 4 {
            let crc = if round % 4 == 0 { round as u32 / 4 } else { table[round / 4] };
            table[round / 4] = crc >> 1 ^ if crc & 1 != 0 { 0xEDB8_8320 } else { 0 };
            round += 1;
        }
        table
    };
    let nibble = |crc: u32, _| crc >> 4 ^ TABLE[crc as usize & 15];
    let (words, rest) = bytes.as_chunks();
    let mut crc = !0;
    for &word in words {
        crc = (0..8).fold(crc ^ u32::from_le_bytes(word), nibble);
        crate::stay_small();
    }
    for &byte in rest {
        crc = (0..2).fold(crc ^ u32::from(byte), nibble);
        crate::stay_small();
    }
    !crc
}

/// The name by which an image knows a function: FNV-1a of its canonical signature, such as
/// `gpio.write(int,bool)` or `run(int)->int`.
pub const fn signature_hash(signature: &str) -> u32 {
    extend_hash(0x811C_9DC5, signature)
}

/// Continues a [`signature_hash`] over more text.
pub(crate) const fn extend_hash(mut hash: u32, text: &str) -> u32 {
    let mut rest = text.as_bytes();
    while let [byte, after @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u32).wrapping_mul(0x0100_0193), after);
    }
    hash
}

/// Defines a table's row: little-endian fields without padding, so that it lies at any alignment.
macro_rules! rows {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }

        impl $name {
            /// The size of one row.
            pub const BYTES: usize = 0 $(+ size_of::<$type>())*;

            /// The whole rows in a table's bytes.
            #[inline(always)]
            pub fn table(bytes: &[u8]) -> &[[u8; Self::BYTES]] {
                bytes.as_chunks().0
            }

            /// Decodes a row.
            #[inline(always)]
            pub fn read(row: &[u8; Self::BYTES]) -> Self {
                let mut rest = row.as_slice();
                Self { $($field: <$type>::from_le_bytes(take(&mut rest)),)* }
            }

            /// Appends the row to a table's bytes.
            pub fn write(self, table: &mut impl Extend<u8>) {
                $(table.extend(self.$field.to_le_bytes());)*
            }
        }
    )*};
}

#[inline(always)]
fn take<const N: usize>(bytes: &mut &[u8]) -> [u8; N] {
    let (first, rest) = bytes.split_first_chunk().unwrap_or((&[0; N], &[]));
    *bytes = rest;
    *first
}

rows! {
    /// A function.
    FunctionRow {
        /// The offset of its first instruction.
        start: u32,
        /// The cells of its frame, which begins with its arguments.
        frame: u16,
        /// How many of its argument cells lie beneath `top`.
        takes: u8,
        /// How many of its result cells lie beneath `top`: 1 for a pair, else 0.
        gives: u8,
    }
    /// A task's stacks.
    TaskRow {
        /// The cells that its frames and operands need.
        cells: u32,
        /// How many calls can be under way, with [`TaskRow::RECURSIVE`] set if there is no bound.
        calls: u16,
    }
    /// Code whose faults are caught.
    HandlerRow {
        /// Its first offset.
        start: u32,
        /// The offset just past it.
        end: u32,
        /// Where to go on.
        target: u32,
        /// The frame of the function that holds both.
        frame: u16,
    }
    /// A firmware function that the script calls.
    ImportRow {
        /// Its [`signature_hash`].
        hash: u32,
    }
    /// An entry point.
    ExportRow {
        /// Its [`signature_hash`].
        hash: u32,
        /// Its index in the function table.
        function: u16,
    }
}

impl TaskRow {
    /// Marks a task that gets a share of the RAM that is left over.
    pub const RECURSIVE: u16 = 1 << 15;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_is_the_standard_one() {
        let bytes: [u8; 256] = core::array::from_fn(|index| index as u8);
        let standard = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
        for length in 0..=bytes.len() {
            assert_eq!(crc32(&bytes[..length]), standard.checksum(&bytes[..length]));
        }
    }

    #[test]
    fn the_hash_is_fnv_1a() {
        assert_eq!(signature_hash("a"), 0xE40C_292C);
    }
}
