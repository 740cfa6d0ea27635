//! A debug probe for probe-rs whose chip is in QEMU: a debug port and one memory access port.

use std::fmt;
use std::sync::{Arc, Mutex};

use probe_rs::CoreStatus;
use probe_rs::architecture::arm::sequences::ArmDebugSequence;
use probe_rs::architecture::arm::{
    ArmCommunicationInterface, ArmDebugInterface, ArmError, DapProbe, RawDapAccess, RegisterAddress,
};
use probe_rs::probe::list::{Accessibility, Lister, ProbeListItem, ProbeLister};
use probe_rs::probe::{
    DebugProbe, DebugProbeError, DebugProbeInfo, DebugProbeSelector, Probe, ProbeCreationError,
    ProbeFactory, WireProtocol,
};

use super::cortex_m::CortexM;

pub type Shared = Arc<Mutex<CortexM>>;

/// The registers of the access port.
const CSW: u32 = 0x00;
const TAR: u32 = 0x04;
const DRW: u32 = 0x0C;
const IDR: u32 = 0xFC;

/// A machine that has just these probes, numbered from 0, and sees no real one.
pub fn lister(chip: Option<&Shared>, probes: &[Accessibility]) -> Lister {
    Lister::with_lister(Box::new(Bench { chip: chip.cloned(), probes: probes.into() }))
}

#[derive(Debug)]
struct Bench {
    chip: Option<Shared>,
    probes: Vec<Accessibility>,
}

impl ProbeLister for Bench {
    fn open(&self, _: &DebugProbeSelector) -> Result<Probe, DebugProbeError> {
        let chip = self.chip.clone().ok_or(ProbeCreationError::CouldNotOpen)?;
        Ok(Probe::new(QemuProbe { chip, select: 0, power: 0, csw: 2, tar: 0 }))
    }

    fn list_with_access(&self, selector: Option<&DebugProbeSelector>) -> Vec<ProbeListItem> {
        let items = self.probes.iter().enumerate().map(|(number, &accessibility)| {
            let serial = Some(number.to_string());
            let info = DebugProbeInfo::new("QEMU", 0x1209, 1, serial, &Factory, None, false);
            ProbeListItem { info, accessibility }
        });
        items.filter(|item| selector.is_none_or(|s| s.matches_probe(&item.info))).collect()
    }
}

/// probe-rs wants one in each probe's description, but only the lister opens probes here.
#[derive(Debug)]
struct Factory;

impl fmt::Display for Factory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("QEMU")
    }
}

impl ProbeFactory for Factory {
    fn open(&self, _: &DebugProbeSelector) -> Result<Box<dyn DebugProbe>, DebugProbeError> {
        Err(ProbeCreationError::NotFound.into())
    }

    fn list_probes(&self) -> Vec<ProbeListItem> {
        Vec::new()
    }
}

#[derive(Debug)]
struct QemuProbe {
    chip: Shared,
    select: u32,
    power: u32,
    csw: u32,
    tar: u32,
}

impl QemuProbe {
    /// Which register of the first access port is meant. Other ports read as zero.
    fn port_register(&self, address: RegisterAddress) -> Option<u32> {
        (address.is_ap() && self.select >> 24 == 0)
            .then(|| self.select & 0xF0 | u32::from(address.a2_and_3()))
    }

    /// The address and the size of each of `count` accesses through this register, if it has any.
    fn access(&mut self, register: Option<u32>, count: usize) -> Option<(u32, usize)> {
        match register? {
            DRW => {
                let (address, size) = (self.tar, 1 << (self.csw & 3));
                if self.csw & 0x30 != 0 {
                    self.tar = self.tar.wrapping_add((size * count) as u32);
                }
                Some((address, size))
            }
            banked @ 0x10..=0x1C => Some((self.tar & !0xF | banked & 0xF, 4)),
            _ => None,
        }
    }

    fn chip<T>(&self, act: impl FnOnce(&mut CortexM) -> std::io::Result<T>) -> Result<T, ArmError> {
        let mut chip = self.chip.lock().map_err(|error| ArmError::Other(error.to_string()))?;
        Ok(act(&mut chip).map_err(DebugProbeError::Usb)?)
    }
}

/// Where in a word the bytes of the access with this index travel.
fn lanes(address: u32, size: usize, index: usize) -> std::ops::Range<usize> {
    let first = (address as usize + index * size) % 4;
    first..first + size
}

impl RawDapAccess for QemuProbe {
    fn raw_read_register(&mut self, address: RegisterAddress) -> Result<u32, ArmError> {
        let mut value = [0];
        self.raw_read_block(address, &mut value).map(|()| value[0])
    }

    fn raw_write_register(&mut self, address: RegisterAddress, value: u32) -> Result<(), ArmError> {
        self.raw_write_block(address, &[value])
    }

    fn raw_read_block(&mut self, at: RegisterAddress, values: &mut [u32]) -> Result<(), ArmError> {
        let register = self.port_register(at);
        if let Some((address, size)) = self.access(register, values.len()) {
            let bytes = self.chip(|chip| chip.read(address, size * values.len()))?;
            for (index, (value, bytes)) in values.iter_mut().zip(bytes.chunks(size)).enumerate() {
                let mut word = [0; 4];
                word[lanes(address, size, index)].copy_from_slice(bytes);
                *value = u32::from_le_bytes(word);
            }
            return Ok(());
        }
        values.fill(match (register, at.is_ap(), at.a2_and_3()) {
            (Some(CSW), ..) => self.csw | 0x40,
            (Some(TAR), ..) => self.tar,
            (Some(IDR), ..) => 0x0477_0021,
            (_, false, 0) => 0x0BB1_1477,
            // Each request for power is acknowledged in the next bit.
            (_, false, 4) => self.power | self.power << 1,
            _ => 0,
        });
        Ok(())
    }

    fn raw_write_block(&mut self, at: RegisterAddress, values: &[u32]) -> Result<(), ArmError> {
        let register = self.port_register(at);
        if let Some((address, size)) = self.access(register, values.len()) {
            let words = values.iter().map(|value| value.to_le_bytes()).enumerate();
            let bytes = words.flat_map(|(index, word)| word[lanes(address, size, index)].to_vec());
            return self.chip(|chip| chip.write(address, &bytes.collect::<Vec<_>>()));
        }
        for &value in values {
            match (register, at.is_ap(), at.a2_and_3()) {
                (Some(CSW), ..) => self.csw = value,
                (Some(TAR), ..) => self.tar = value,
                (_, false, 4) => self.power = value & 0x5000_0000,
                (_, false, 8) => self.select = value,
                _ => {}
            }
        }
        Ok(())
    }

    fn jtag_sequence(&mut self, _: u8, _: bool, _: u64) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn swj_sequence(&mut self, _: u8, _: u64) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn swj_pins(&mut self, levels: u32, _: u32, _: u32) -> Result<u32, DebugProbeError> {
        Ok(levels)
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }

    fn core_status_notification(&mut self, _: CoreStatus) -> Result<(), DebugProbeError> {
        Ok(())
    }
}

impl DapProbe for QemuProbe {}

const NO_RESET_PIN: Result<(), DebugProbeError> =
    Err(DebugProbeError::CommandNotSupportedByProbe { command_name: "reset pin" });

impl DebugProbe for QemuProbe {
    fn get_name(&self) -> &str {
        "QEMU"
    }

    fn speed_khz(&self) -> u32 {
        1000
    }

    fn set_speed(&mut self, speed: u32) -> Result<u32, DebugProbeError> {
        Ok(speed)
    }

    fn attach(&mut self) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn detach(&mut self) -> Result<(), probe_rs::Error> {
        Ok(())
    }

    fn target_reset(&mut self) -> Result<(), DebugProbeError> {
        NO_RESET_PIN
    }

    fn target_reset_assert(&mut self) -> Result<(), DebugProbeError> {
        NO_RESET_PIN
    }

    fn target_reset_deassert(&mut self) -> Result<(), DebugProbeError> {
        NO_RESET_PIN
    }

    fn select_protocol(&mut self, _: WireProtocol) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn active_protocol(&self) -> Option<WireProtocol> {
        Some(WireProtocol::Swd)
    }

    fn has_arm_interface(&self) -> bool {
        true
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }

    fn try_as_dap_probe(&mut self) -> Option<&mut dyn DapProbe> {
        Some(self)
    }

    fn try_get_arm_debug_interface<'probe>(
        self: Box<Self>,
        sequence: Arc<dyn ArmDebugSequence>,
    ) -> Result<Box<dyn ArmDebugInterface + 'probe>, (Box<dyn DebugProbe>, ArmError)> {
        Ok(ArmCommunicationInterface::create(self, sequence, false))
    }
}
