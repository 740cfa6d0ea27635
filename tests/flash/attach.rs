//! Each way of not reaching a chip, and its remedy.

use puce_support::rig::Accessibility::{Accessible, PermissionDenied};
use puce_support::rig::{Rig, Running, firmware, lister};

#[test]
fn trouble_with_the_probe() {
    let rig = Rig::blank();
    let two = &[Accessible, Accessible];
    rig.puce_with("monitor", &[]).end().says(1, &["no debug probe", "--port"]);
    rig.puce_with("monitor", &[PermissionDenied]).end().says(1, &["no permission", "udev"]);
    rig.puce_with("monitor", two)
        .end()
        .says(1, &["2 probes", "--probe 1209:0001:1", "PROBE_RS_PROBE"]);
    rig.puce_with("monitor --probe 1209:0001:1", two).end().says(1, &["the chip is blank"]);
    rig.puce("monitor --probe 1209:0002")
        .end()
        .says(1, &["no probe is 1209:0002", "--probe 1209:0001:0"]);
    rig.puce("monitor --probe first").end().says(2, &["VID:PID"]);

    let words = ["monitor", "--board", "microbit"].map(String::from);
    let in_use = Running::start(&words, || lister(None, &[Accessible]));
    in_use.end().says(1, &["cannot open QEMU", "any other program"]);
}

#[test]
fn trouble_with_the_chip() {
    let rig = Rig::with(&firmware(None));
    let before = rig.flash();
    let flash = |arguments| rig.send("print(1)", arguments).end();
    flash("--chip nRF99").says(1, &["no chip `nRF99`", "probe-rs chip list"]);
    flash("--chip STM32F401RE").says(1, &["has a Cortex-M0", "--chip"]);
    flash("--chip nRF51822_xxAB").says(1, &["needs flash at 0x28000", "--chip"]);
    // An nRF52 says on its second access port whether it is unlocked, and this one says nothing.
    flash("--chip nRF52833_xxAA").says(1, &["locked", "--allow-erase-all"]);
    assert!(rig.flash() == before);
    rig.chip().routines_left = Some(0);
    flash("").says(1, &["does not answer", "power and wiring"]);
}

#[test]
fn trouble_with_the_firmware_file() {
    let rig = Rig::blank();
    rig.save("interface.puce", "extern fn beep()");
    let text = rig.send("beep()", "--firmware ./interface.puce --chip nRF51822_xxAA").end();
    text.says(1, &["interface.puce is not the ELF file"]);

    let words = ["monitor", "--board", "mps2-an386"].map(String::from);
    Running::start(&words, || lister(None, &[])).end().says(1, &["no slots", "--qemu mps2-an386"]);
}
