//! What a firmware tells the desktop, as frames of its defmt log.
//!
//! A frame is known by its format string, which the firmware's ELF file holds. Released firmwares
//! must stay readable, so a format never changes: add another instead. They all use `println!`,
//! which no `DEFMT_LOG` setting removes.

/// Defines [`Message`], how each is logged, and how each is read back.
macro_rules! messages {
    ($(
        $(#[$doc:meta])*
        $name:ident $({ $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })? = $format:literal;
    )*) => {
        /// One frame that the desktop reads as data.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Message<'a> {
            $($(#[$doc])* $name $({ $($(#[$field_doc])* $field: $type,)* })?,)*
        }

        impl<'a> Message<'a> {
            /// Writes it to the log. In line, so that a firmware holds only the frames that it sends.
            #[cfg(feature = "log")]
            #[inline(always)]
            pub fn log(self) {
                match self {
                    $(Self::$name $({ $($field),* })? => defmt::println!($format $($(, $field)*)?),)*
                }
            }

            /// The message with this format string, whose arguments are taken off the front of
            /// `bytes`. `None` if the format is no message's, or if there are too few bytes.
            pub fn read(format: &str, bytes: &mut &'a [u8]) -> Option<Self> {
                match format {
                    $($format => Some(Self::$name $({ $($field: Argument::take(bytes)?),* })?),)*
                    _ => None,
                }
            }

            /// The bytes of the arguments of the message with this format string, if that is fixed.
            pub fn fixed_size(format: &str) -> Option<usize> {
                match format {
                    $($format => Some(0 $($(+ <$type as Argument>::SIZE?)*)?),)*
                    _ => None,
                }
            }
        }
    };
}

messages! {
    /// The firmware has started, and found its [job](crate::job).
    Started = "puce.started";
    /// What follows comes from this script.
    Script {
        /// The number of the update that brought it.
        sequence: u32,
        /// The checksum of its image.
        checksum: u32,
    } = "puce.script {=u32} {=u32}";
    /// The script has printed a number.
    Number {
        /// How to write it.
        format: u32,
        /// The number.
        bits: u64,
    } = "puce.number {=u32} {=u64}";
    /// The script has printed a text.
    Text {
        /// How to write it.
        format: u32,
        /// The text, or what its parts have left of it.
        bytes: &'a [u8],
    } = "puce.text {=u32} {=[u8]}";
    /// A part of a long text that follows. Only the first release's firmware sends these.
    Part {
        /// The part.
        bytes: &'a [u8],
    } = "puce.part {=[u8]}";
    /// Frames were dropped, since nobody read the log.
    Lost {
        /// How many.
        frames: u32,
    } = "puce.lost {=u32}";
    /// One of the calls that led to the fault that follows, from the innermost out.
    At {
        /// An offset inside its instruction.
        offset: u32,
    } = "puce.at {=u32}";
    /// A fault has stopped the script.
    Fault {
        /// The number of its kind.
        kind: u32,
        /// The script's own words for it, if it has any.
        message: &'a [u8],
    } = "puce.fault {=u32} {=[u8]}";
    /// How long the processor was awake in the job's call, or else in its script.
    Busy {
        /// That time.
        nanoseconds: u64,
    } = "puce.busy {=u64}";
    /// The script has ended, or the call has returned.
    Finished {
        /// The first cell of the result.
        low: u32,
        /// The second.
        high: u32,
    } = "puce.finished {=u32} {=u32}";
    /// The job's time is up.
    TimeUp = "puce.time-up";
}

macro_rules! refusal {
    ($format:literal) => {
        /// The format string of a refusal. Its argument is for people, so defmt renders it.
        pub const REFUSAL: &str = $format;

        /// Logs why an image or a call cannot run.
        #[cfg(feature = "log")]
        pub fn refusal(why: impl defmt::Format) {
            defmt::println!($format, why);
        }
    };
}

refusal!("puce.refused {}");

/// A type that defmt puts in a frame as plain bytes.
trait Argument<'a>: Sized {
    const SIZE: Option<usize>;

    fn take(bytes: &mut &'a [u8]) -> Option<Self>;
}

impl Argument<'_> for u32 {
    const SIZE: Option<usize> = Some(4);

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        bytes.split_off(..4)?.try_into().ok().map(Self::from_le_bytes)
    }
}

impl Argument<'_> for u64 {
    const SIZE: Option<usize> = Some(8);

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        bytes.split_off(..8)?.try_into().ok().map(Self::from_le_bytes)
    }
}

impl<'a> Argument<'a> for &'a [u8] {
    const SIZE: Option<usize> = None;

    fn take(bytes: &mut &'a [u8]) -> Option<Self> {
        let length = u32::take(bytes)?;
        bytes.split_off(..length as usize)
    }
}
