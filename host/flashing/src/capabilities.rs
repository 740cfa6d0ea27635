//! What the firmware on a board can run, checked before anything there is disturbed.

use puce_base::{Error, Result};
use puce_update::protocol::Description;
use puce_update::signature;
use puce_vm::image::{Image, ImportRow};
use puce_vm::signature_hash;

use crate::keys::fingerprint;

/// The limits and functions of the firmware that is really on a board.
pub struct Capabilities {
    pub description: Description,
    /// The signature hashes of its functions.
    pub functions: Vec<u32>,
}

impl Capabilities {
    /// Refuses a script that the firmware would. `imports` are signatures by which to name a
    /// missing function.
    pub fn check(&self, script: &[u8], imports: &[String]) -> Result {
        let Description { capacity, script_ram, key, .. } = self.description;
        if script.len() > capacity as usize {
            let (length, remedy) = (script.len(), "try -Os, or give the firmware larger slots");
            return Err(Error::refused(format_args!(
                "the script takes {length} bytes, and a slot on this board holds {capacity}"
            ))
            .with_remedy(remedy));
        }
        if let Some(key) = key {
            signature::verify(&key, signature::proof(script).as_ref()).map_err(|error| {
                let key = fingerprint(&key);
                Error::refused(error)
                    .with_remedy(format_args!("give --key the private key of {key}"))
            })?;
        }
        let body = Image::parse(signature::split(script).1).map_err(Error::refused)?.body;
        let ram = body.ram_bytes().map_err(Error::refused)?;
        if script_ram != 0 && ram > script_ram as usize {
            return Err(Error::refused(format_args!(
                "the script needs {ram} bytes of RAM, and the firmware on the board lends {script_ram}"
            ))
            .with_remedy("make its arrays smaller, or give scripts more RAM in the firmware"));
        }
        let mut needed = ImportRow::table(body.imports).iter().map(|row| ImportRow::read(row).hash);
        let Some(missing) = needed.find(|hash| !self.functions.contains(hash)) else {
            return Ok(());
        };
        let name = imports.iter().find(|name| signature_hash(name) == missing).map_or_else(
            || format!("a function that the script needs (signature hash {missing:#010x})"),
            |name| format!("`{name}`"),
        );
        Err(Error::refused(format_args!("the firmware on the board lacks {name}")).with_remedy(
            "give --firmware the ELF file of that firmware, or update it with a probe",
        ))
    }
}
