//! The boards that have a stock firmware.

mod wiring;

use puce_base::{Error, Result};

pub use wiring::{BUSES, CHANNELS, PINS, Wiring};

/// A board with a stock firmware in `firmware/boards/NAME`, a package called `puce-NAME`.
#[derive(Debug)]
pub struct Board {
    /// The name that `--board` and `--qemu` take.
    pub name: &'static str,
    /// The hardware, in one line.
    pub summary: &'static str,
    /// The pins and buses that scripts may use, one line for each kind.
    pub peripherals: &'static [&'static str],
    /// The same for the simulator.
    pub wiring: Wiring,
    /// The Rust target that its firmware is built for.
    pub target: &'static str,
    /// The chip's name in probe-rs, if a probe can flash it.
    pub chip: Option<&'static str>,
    /// How QEMU emulates it, if it does.
    pub machine: Option<Machine>,
    /// The bytes of RAM that the firmware lends to a script.
    pub script_ram: u32,
    /// The bytes of flash that an image may take.
    pub script_flash: u32,
    /// The functions that the firmware provides, as Puce declarations.
    pub interface: &'static str,
}

/// A machine that QEMU emulates.
#[derive(Debug)]
pub struct Machine {
    /// The QEMU executable.
    pub program: &'static str,
    /// The Debian package that holds it.
    pub package: &'static str,
    /// The arguments that select the machine.
    pub arguments: &'static [&'static str],
}

/// Every stock board.
pub static BOARDS: &[Board] = &[
    Board {
        name: "mps2-an386",
        summary: "Arm MPS2 with a Cortex-M4F at 25 MHz",
        peripherals: &["gpio: outputs 0 and 1, the user LEDs", "i2c: bus 0, on the second shield"],
        wiring: Wiring { pins: 0b11, i2c: 1, ..Wiring::NONE },
        target: "thumbv7em-none-eabihf",
        chip: None,
        machine: Some(Machine {
            program: "qemu-system-arm",
            package: "qemu-system-arm",
            arguments: &["-M", "mps2-an386"],
        }),
        script_ram: 256 * 1024,
        script_flash: 256 * 1024,
        interface: include_str!("../../../firmware/boards/mps2-an386/interface.puce"),
    },
    Board {
        name: "microbit",
        summary: "BBC micro:bit v1: nRF51822 with a Cortex-M0 at 16 MHz",
        peripherals: &[
            "gpio: 0 to 23, 26 and 30, as P0.n; edges on pads 3, 2, 1 and buttons 17, 26",
            "uart: port 0, on USB; 1200 to 115200 baud, no odd parity",
            "settings, random",
        ],
        wiring: Wiring {
            pins: 0xFF_FFFF | Wiring::mask(&[26, 30]),
            edges: Wiring::mask(&[1, 2, 3, 17, 26]),
            uart: 1,
            ..Wiring::NONE
        },
        target: "thumbv6m-none-eabi",
        chip: Some("nRF51822_xxAA"),
        machine: Some(Machine {
            program: "qemu-system-arm",
            package: "qemu-system-arm",
            arguments: &["-M", "microbit"],
        }),
        script_ram: 8 * 1024,
        script_flash: 14 * 1024,
        interface: include_str!("../../../firmware/boards/microbit/interface.puce"),
    },
    Board {
        name: "riscv32-virt",
        summary: "QEMU's generic RISC-V machine with an RV32IMAC core",
        peripherals: &[],
        wiring: Wiring::NONE,
        target: "riscv32imac-unknown-none-elf",
        chip: None,
        machine: Some(Machine {
            program: "qemu-system-riscv32",
            package: "qemu-system-misc",
            arguments: &["-M", "virt", "-bios", "none"],
        }),
        script_ram: 256 * 1024,
        script_flash: 256 * 1024,
        interface: include_str!("../../../firmware/boards/riscv32-virt/interface.puce"),
    },
    Board {
        name: "microbit-v2",
        summary: "BBC micro:bit v2: nRF52833 with a Cortex-M4F at 64 MHz (compiled only)",
        peripherals: &[
            "gpio: as P0.n, and 37 for P1.05; edges on pad 3, pin 12 and buttons 14, 23",
            "gpio: LED rows 21, 22, 15, 24, 19 and columns 28, 11, 31, 37, 30",
            "adc: channel 0, on the first pad; pwm: channel 0, on the third, at 1 kHz",
            "i2c: bus 0, on the edge connector; spi: device 0, selected by edge pin 16",
            "uart: port 0, on USB; 1200 to 115200 baud, no odd parity",
            "settings, random",
        ],
        wiring: Wiring {
            pins: Wiring::mask(&[3, 11, 12, 14, 15, 19, 21, 22, 23, 24, 28, 30, 31, 37]),
            edges: Wiring::mask(&[3, 12, 14, 23]),
            adc: 1,
            pwm: 1,
            uart: 1,
            i2c: 1,
            spi: 1,
        },
        target: "thumbv7em-none-eabihf",
        chip: Some("nRF52833_xxAA"),
        machine: None,
        script_ram: 64 * 1024,
        script_flash: 27 * 1024,
        interface: include_str!("../../../firmware/boards/microbit-v2/interface.puce"),
    },
    Board {
        name: "pico",
        summary: "Raspberry Pi Pico: RP2040 with a Cortex-M0+ at 125 MHz (compiled only)",
        peripherals: &[
            "gpio: 2, 3, 6 to 13, 20 to 22 and the LED, 25; edges on 2, 3 and 6 to 9",
            "adc: channels 0 to 2, on GP26 to GP28; pwm: channels 0 and 1, on GP14 and GP15",
            "i2c: bus 0, SDA on GP4 and SCL on GP5; spi: device 0, on GP16 to GP19",
            "uart: port 0, TX on GP0 and RX on GP1",
            "settings, random",
        ],
        wiring: Wiring {
            pins: Wiring::mask(&[2, 3, 6, 7, 8, 9, 10, 11, 12, 13, 20, 21, 22, 25]),
            edges: Wiring::mask(&[2, 3, 6, 7, 8, 9]),
            adc: 3,
            pwm: 2,
            uart: 1,
            i2c: 1,
            spi: 1,
        },
        target: "thumbv6m-none-eabi",
        chip: Some("RP2040"),
        machine: None,
        script_ram: 128 * 1024,
        script_flash: 27 * 1024,
        interface: include_str!("../../../firmware/boards/pico/interface.puce"),
    },
];

impl Machine {
    /// How to install the QEMU that emulates it.
    pub fn remedy(&self) -> String {
        if cfg!(target_os = "macos") {
            return "run `brew install qemu`".into();
        }
        format!("run `sudo apt-get install {}`, or your system's equivalent", self.package)
    }
}

impl Board {
    /// The machine on which QEMU emulates this board.
    pub fn emulated(&self) -> Result<&Machine> {
        self.machine.as_ref().ok_or_else(|| {
            let emulated = BOARDS.iter().filter(|board| board.machine.is_some());
            let names = emulated.map(|board| board.name).collect::<Vec<_>>().join(", ");
            Error::Usage(format!("QEMU does not emulate {}; it does emulate {names}", self.name))
        })
    }

    /// The stock board of this name.
    pub fn named(name: &str) -> Result<&'static Self> {
        BOARDS.iter().find(|board| board.name == name).ok_or_else(|| {
            let names: Vec<_> = BOARDS.iter().map(|board| board.name).collect();
            Error::Usage(format!("no board is called `{name}`; there are {}", names.join(", ")))
        })
    }
}
