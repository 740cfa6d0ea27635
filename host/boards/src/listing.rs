//! A board as `puce boards` lists it.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::{Board, Origin, Wiring};

impl Display for Board {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "{}",
            [self.name, self.summary].iter().filter(|it| !it.is_empty()).join(": ")
        )?;
        let (ram, flash) = (size(self.script_ram), size(self.script_flash));
        writeln!(out, "  a script has {ram} of RAM and {flash} of flash")?;
        match self.peripherals {
            [] => list_devices(&self.wiring, out)?,
            lines => lines.iter().try_for_each(|line| writeln!(out, "  {line}"))?,
        }
        let choice = match &self.origin {
            Origin::Stock { .. } => self.name.to_owned(),
            Origin::Own { file, .. } => format!("{file:?}"),
        };
        if self.machine.is_some() {
            writeln!(out, "  emulated: puce run --qemu {choice}")?;
        }
        if let Some(chip) = self.chip {
            writeln!(out, "  flashed as {chip}: puce flash --board {choice}")?;
        }
        Ok(())
    }
}

fn size(bytes: u32) -> String {
    match bytes % 1024 {
        0 => format!("{} KiB", bytes / 1024),
        _ => format!("{bytes} bytes"),
    }
}

/// For a description that has no words of its own for them.
fn list_devices(wiring: &Wiring, out: &mut Formatter<'_>) -> fmt::Result {
    let lists =
        [("gpio", wiring.pin_numbers().join(", ")), ("edges", wiring.edge_numbers().join(", "))];
    let numbered = wiring.counts().map(|(module, count)| (module, (0..count).join(", ")));
    let mut present = lists.into_iter().chain(numbered).filter(|(_, list)| !list.is_empty());
    present.try_for_each(|(kind, list)| writeln!(out, "  {kind}: {list}"))
}
