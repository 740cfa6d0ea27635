//! Why an update, or a script that it brought, was turned down.

use serde::{Deserialize, Serialize};

/// Why an update did not take place. The script that was good before it still is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    /// The flash driver failed.
    #[error("the board could not read, erase or write its flash")]
    Flash,
    /// The slots overlap, leave the flash or are not whole sectors.
    #[error("the firmware's slots are not two separate runs of whole flash sectors")]
    Layout,
    /// The script is longer than a slot holds.
    #[error("the script does not fit a slot, which holds {capacity} bytes")]
    TooLarge {
        /// The most bytes that a script may have.
        capacity: u32,
    },
    /// What was read back is not what was announced.
    #[error("the script read back from flash is not the one that was sent")]
    Mismatch,
    /// Bytes came with no update under way, as after a reset in the middle of one.
    #[error("no update is under way")]
    NotBegun,
    /// The script on trial is in the slot to write. Ask again once the firmware has stopped it.
    #[error("the firmware has not stopped the running script yet")]
    Busy,
    /// The firmware has a key and the script has no signature.
    #[error("the firmware runs only signed scripts, and this one is not signed")]
    Unsigned,
    /// The signature is not one of this image by the firmware's key.
    #[error("the script is not signed by the key that the firmware trusts")]
    BadSignature,
}

/// Why a stored script gave way to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Reason {
    /// The board restarted before the trial was over.
    #[error("the board was reset or lost power during its trial")]
    Reset,
    /// The script faulted.
    #[error("it faulted during its trial")]
    Fault {
        /// The VM's number for the kind of fault.
        kind: u8,
        /// Where in the script's code it happened.
        offset: u32,
    },
    /// The VM would not load it.
    #[error("the firmware could not verify it, link it or find it enough RAM")]
    NotLoaded,
    /// It has no signature by the firmware's key.
    #[error("it is not signed by the key that the firmware trusts")]
    NotTrusted,
}
