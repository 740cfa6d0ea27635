//! The checker, through the compiler's public functions.

mod messages;

use puce_compiler::{Checked, Options};

const BOARD: &str = "enum Pull { None, Up, Down }
/// Drives a pin.
extern fn gpio.write(pin: int, high: bool)
extern fn gpio.input(pin: int, pull: Pull)
extern wait fn uart.read(port: int, mut into: [u8], timeout: duration) -> int";

fn options() -> Options {
    Options {
        interface: BOARD.to_owned(),
        test_interface: "extern fn sim.set_pin(pin: int, high: bool)".to_owned(),
        board: "bench".to_owned(),
        ..Options::default()
    }
}

fn load(path: &str) -> Result<String, String> {
    Ok(match path {
        "sensor.puce" => "pub fn read() -> int { secret() }\nfn secret() -> int { 7 }",
        "ring.puce" => "import main",
        "noisy.puce" => "print(\"loaded\")",
        _ => return Err("no such file".to_owned()),
    }
    .to_owned())
}

fn check(text: &str) -> Checked {
    puce_compiler::check("main.puce", text, &options(), &mut load)
}
