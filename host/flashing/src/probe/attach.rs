//! Finding a probe and attaching to its chip, with a remedy for each way in which that fails.

use std::error::Error as StdError;
use std::fmt::Display;

use probe_rs::architecture::arm::ArmError;
use probe_rs::config::{Registry, RegistryError, TargetSelector};
use probe_rs::probe::list::{Accessibility, Lister};
use probe_rs::probe::{DebugProbeSelector, Probe};
use probe_rs::{CoreType, MemoryInterface, Permissions, Session};
use puce_base::{Error, Result};

use crate::device::{Link, RECONNECT};

const CHIP_LIST: &str = "give --chip a name from `probe-rs chip list`, such as nRF52833_xxAA";
const UDEV: &str = "install probe-rs's udev rules \
    (https://probe.rs/docs/getting-started/probe-setup/), then plug the probe in again";

/// Attaches without a reset, and without leave to erase a locked chip.
pub fn attach(link: &Link, board_chip: Option<&str>, probes: &Lister) -> Result<Session> {
    let registry = Registry::from_builtin_families();
    let target = match link.chip.as_deref().or(board_chip) {
        Some(name) => {
            TargetSelector::Specified(registry.get_target_by_name(name).map_err(|error| {
                Error::refused(format_args!("no chip `{name}`: {error}")).with_remedy(CHIP_LIST)
            })?)
        }
        None => TargetSelector::Auto,
    };
    let mut probe = open(link.probe.as_deref(), probes)?;
    if let Some(speed) = link.speed {
        probe.set_speed(speed).map_err(|error| {
            failure("cannot set the probe's speed", &error).with_remedy("try another --speed")
        })?;
    }
    let attached = probe.attach_with_registry(target, Permissions::new(), &registry);
    let mut session = attached.map_err(|error| cannot_attach(&error))?;
    check_processor(&mut session)?;
    Ok(session)
}

fn open(wanted: Option<&str>, probes: &Lister) -> Result<Probe> {
    let selector = wanted.map(str::parse::<DebugProbeSelector>).transpose().map_err(|error| {
        Error::Usage(format!("--probe takes VID:PID or VID:PID:SERIAL: {}", causes(&error)))
    })?;
    let choices = || {
        let lines = probes.list_all().into_iter().map(|probe| {
            format!("\n         --probe {}  {}", DebugProbeSelector::from(&probe), probe.identifier)
        });
        lines.collect::<String>()
    };
    match &probes.list_with_access(selector.as_ref())[..] {
        [] if choices().is_empty() => Err(none_connected()),
        [] => Err(Error::refused(format_args!("no probe is {}", wanted.unwrap_or_default()))
            .with_remedy(format_args!("choose one of these:{}", choices()))),
        [only] if only.accessibility == Accessibility::PermissionDenied => {
            Err(Error::refused(format_args!("no permission to use {}", only.info.identifier))
                .with_remedy(UDEV))
        }
        [only] => probes.open(&only.info).map_err(|error| {
            failure(format_args!("cannot open {}", only.info.identifier), &error)
                .with_remedy(format_args!("close any other program that uses it, or {UDEV}"))
        }),
        several => Err(Error::refused(format_args!("{} probes are connected", several.len()))
            .with_remedy(format_args!("choose one, or set PROBE_RS_PROBE:{}", choices()))),
    }
}

/// The refusal for a machine with no probe.
pub fn none_connected() -> Error {
    Error::refused("no debug probe is connected").with_remedy(
        "plug the board in with a cable that carries data, or flash with --port DEVICE",
    )
}

fn cannot_attach(error: &probe_rs::Error) -> Error {
    use probe_rs::Error::{Arm, ChipNotFound, MissingPermissions};
    match error {
        MissingPermissions(_) | Arm(ArmError::MissingPermissions(_)) => {
            Error::refused("the chip is locked against debugging").with_remedy(
                "use --port if it runs a Puce firmware; `probe-rs erase --allow-erase-all` \
                 unlocks it, and erases everything on it",
            )
        }
        ChipNotFound(RegistryError::ChipAutodetectFailed) => {
            Error::refused("the probe cannot tell which chip this is").with_remedy(CHIP_LIST)
        }
        _ => failure("the chip does not answer the probe", error).with_remedy(
            "check its power and wiring, that --board or --chip is right, and --speed",
        ),
    }
}

/// probe-rs takes a chip's name on trust. The processor's own part number catches the commonest
/// slip, one generation of a board for another, before the wrong flash algorithm runs on it.
fn check_processor(session: &mut Session) -> Result {
    const CPUID: u64 = 0xE000_ED00;
    let name = session.target().name.clone();
    let mut core = session.core(0).map_err(lost)?;
    let expected = core.core_type();
    if !expected.is_cortex_m() {
        return Ok(());
    }
    let v7 = matches!(expected, CoreType::Armv7m | CoreType::Armv7em);
    let (found, fits) = match core.read_word_32(CPUID).map_err(lost)? >> 4 & 0xFFF {
        0xC20 => ("Cortex-M0", expected == CoreType::Armv6m),
        0xC60 => ("Cortex-M0+", expected == CoreType::Armv6m),
        0xC23 => ("Cortex-M3", v7),
        0xC24 => ("Cortex-M4", v7),
        0xC27 => ("Cortex-M7", v7),
        0xD21 => ("Cortex-M33", expected == CoreType::Armv8m),
        _ => return Ok(()),
    };
    if fits {
        return Ok(());
    }
    Err(wrong_chip(format_args!("the chip has a {found}, so it is no {name}")))
}

/// A refusal for a chip that is not the one named.
pub fn wrong_chip(evidence: impl Display) -> Error {
    Error::refused(evidence).with_remedy("check --board, --chip and PROBE_RS_CHIP")
}

/// A refusal for a chip that answered before and no longer does.
pub fn lost(error: impl StdError) -> Error {
    failure("lost contact with the chip", &error).with_remedy(RECONNECT)
}

/// A refusal with the error's whole chain of causes: probe-rs puts the useful one last.
pub fn failure(what: impl Display, error: &dyn StdError) -> Error {
    Error::refused(format_args!("{what}: {}", causes(error)))
}

fn causes(error: &dyn StdError) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    let causes = chain.map(|cause| cause.to_string().trim_end_matches('.').to_owned());
    causes.collect::<Vec<_>>().join(": ")
}
