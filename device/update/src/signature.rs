//! Signed scripts: `"PSIG"`, an Ed25519 signature of the image's SHA-512, then the image.
//!
//! Signing the digest, rather than the image, lets a board turn a script down on its [`Proof`]
//! alone, before it has stopped or erased anything.

#[cfg(feature = "signed")]
use ed25519_compact::{PublicKey, SecretKey, Signature, sha512::Hash};
use embedded_storage::nor_flash::NorFlash;

use crate::{Error, Slots};

/// The first bytes of a signed script. No image starts with them.
pub const MAGIC: [u8; 4] = *b"PSIG";
/// The bytes that a signed script has before its image.
pub const PREFIX_SIZE: usize = MAGIC.len() + 64;

/// A signature, then the SHA-512 that it signs.
pub type Proof = [u8; 128];

/// Splits a script into its signature, if it has one, and its image.
pub fn split(script: &[u8]) -> (Option<&[u8; 64]>, &[u8]) {
    match script.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk) {
        Some((signature, image)) => (Some(signature), image),
        None => (None, script),
    }
}

/// The proof of a script, if it is signed.
#[cfg(feature = "signed")]
pub fn proof(script: &[u8]) -> Option<Proof> {
    let (signature, image) = split(script);
    Some(join(signature?, &Hash::hash(image)))
}

/// The signature of an image.
#[cfg(feature = "signed")]
pub fn sign(key: &SecretKey, image: &[u8]) -> [u8; 64] {
    *key.sign(Hash::hash(image), None)
}

/// Checks a proof against a public key.
#[cfg(feature = "signed")]
pub fn verify(key: &[u8; 32], proof: Option<&Proof>) -> Result<(), Error> {
    let (signature, digest) = proof.ok_or(Error::Unsigned)?.split_at(64);
    let signature = Signature::from_slice(signature).map_err(|_| Error::BadSignature)?;
    // Used where it lies, the state takes a kilobyte less of the stack than in `PublicKey::verify`.
    let Ok(state) = &mut PublicKey::new(*key).verify_incremental(&signature) else {
        return Err(Error::BadSignature);
    };
    state.absorb(digest);
    state.verify().map_err(|_| Error::BadSignature)
}

#[cfg(feature = "signed")]
fn join(signature: &[u8; 64], digest: &[u8; 64]) -> Proof {
    core::array::from_fn(|index| [signature, digest][index / 64][index % 64])
}

/// Decides which scripts a firmware runs. Without the feature `signed` it is empty and lets all in.
#[derive(Default)]
pub(crate) struct Gate {
    /// The last proof that held. A check takes seconds on a small chip, and an update meets the
    /// same proof when it begins, finishes and starts.
    #[cfg(feature = "signed")]
    accepted: Option<Proof>,
}

#[cfg(feature = "signed")]
impl Gate {
    pub fn admit(&mut self, key: Option<[u8; 32]>, proof: Option<&Proof>) -> Result<(), Error> {
        let Some(key) = key else { return Ok(()) };
        if proof.is_none() || proof != self.accepted.as_ref() {
            verify(&key, proof)?;
            self.accepted = proof.copied();
        }
        Ok(())
    }

    pub fn admit_stored<F: NorFlash>(
        &mut self,
        slots: &mut Slots<F>,
        slot: usize,
        length: u32,
    ) -> Result<(), Error> {
        let Some(key) = slots.config.key() else { return Ok(()) };
        self.admit(Some(key), Some(&slots.proof(slot, length)?))
    }
}

#[cfg(not(feature = "signed"))]
impl Gate {
    pub fn admit(&mut self, _: Option<[u8; 32]>, _: Option<&Proof>) -> Result<(), Error> {
        Ok(())
    }

    pub fn admit_stored<F>(&mut self, _: &mut Slots<F>, _: usize, _: u32) -> Result<(), Error> {
        Ok(())
    }
}

impl<F: NorFlash> Slots<F> {
    /// As [`proof`], for the script in a slot. It is off the stack before the check begins.
    #[cfg(feature = "signed")]
    #[inline(never)]
    fn proof(&mut self, slot: usize, length: u32) -> Result<Proof, Error> {
        let (signature, image) = self.split(slot, length)?;
        let signature = signature.ok_or(Error::Unsigned)?;
        let mut hash = Hash::new();
        self.scan(image, &mut |bytes| hash.update(bytes))?;
        Ok(join(&signature, &hash.finalize()))
    }

    /// As [`split`], for the script in a slot: the image is given by its flash offsets.
    pub(crate) fn split(
        &mut self,
        slot: usize,
        length: u32,
    ) -> Result<(Option<[u8; 64]>, core::ops::Range<u32>), Error> {
        let script = self.config.script(slot, length);
        let image = script.start + PREFIX_SIZE as u32..script.end;
        let mut prefix = [0; PREFIX_SIZE];
        if image.start <= image.end {
            let mut free = prefix.iter_mut();
            self.scan(script.start..image.start, &mut |bytes| {
                bytes.iter().zip(&mut free).for_each(|(byte, place)| *place = *byte);
            })?;
        }
        Ok(match split(&prefix).0 {
            Some(signature) => (Some(*signature), image),
            None => (None, script),
        })
    }
}
