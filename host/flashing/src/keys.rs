//! Ed25519 keys on disk, and signing with them.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ed25519_compact::{KeyPair, SecretKey};
use puce_base::{Context, Error, Result, files};
use puce_update::signature;

/// A private key. It has no `Debug` or `Display`, so that nothing can log it.
pub struct Key(SecretKey);

impl Key {
    /// Makes a key, and writes it to `path` and its public half beside it. Gives the latter's path.
    pub fn create(path: &Path) -> Result<PathBuf> {
        let public_path = path.with_extension("pub");
        if public_path == path {
            return Err(Error::Usage("`.pub` is the public key's ending: choose another".into()));
        }
        let pair = KeyPair::generate();
        write_new(path, pair.sk.to_pem().as_bytes(), 0o600)?;
        write_new(&public_path, &*pair.pk, 0o644).inspect_err(|_| {
            // Half a pair is of no use, and would stand in the way of the next attempt.
            let _ = fs::remove_file(path);
        })?;
        Ok(public_path)
    }

    /// The key that follows from these secret bytes.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(KeyPair::from_seed(seed.into()).sk)
    }

    /// Reads a PKCS #8 file, as `puce keygen` and OpenSSL write.
    pub fn read(path: &Path) -> Result<Self> {
        // A secret of a CI service is easily the key itself, which no message may repeat.
        if path.to_string_lossy().contains(files::PRIVATE_KEY) {
            return Err(Error::refused("--key and PUCE_KEY take a file's path, not a key's text")
                .with_remedy("write the key to a file, and name that"));
        }
        let bytes = files::read(path)?;
        SecretKey::from_pem(&String::from_utf8_lossy(&bytes)).map(Self).map_err(|_| {
            Error::refused(format_args!("{} is not an Ed25519 private key", path.display()))
                .with_remedy("give the .key file that `puce keygen` wrote, not the .pub")
        })
    }

    /// The key that a firmware is built with.
    pub fn public(&self) -> [u8; 32] {
        *self.0.public_key()
    }

    /// The signature of an image.
    pub fn sign(&self, image: &[u8]) -> [u8; 64] {
        signature::sign(&self.0, image)
    }
}

/// The start of a public key in hexadecimal: enough to tell keys apart in a message.
pub fn fingerprint(key: &[u8; 32]) -> String {
    format!("{:08x}", u32::from_be_bytes([key[0], key[1], key[2], key[3]]))
}

fn write_new(path: &Path, bytes: &[u8], mode: u32) -> Result {
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    #[cfg(not(unix))]
    let _ = mode;
    let what = format!("cannot write {}", path.display());
    let mut file = match options.open(path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
            return Err(Error::refused(format_args!("{} exists already", path.display()))
                .with_remedy("choose another name: boards that trust the old key would be lost"));
        }
        opened => opened.context(&what)?,
    };
    file.write_all(bytes).and_then(|()| file.sync_all()).context(what).inspect_err(|_| {
        let _ = fs::remove_file(path);
    })
}
