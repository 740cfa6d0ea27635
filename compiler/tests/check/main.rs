//! The checker, through the compiler's public functions.

mod limits;
mod messages;
mod mutations;
mod symbols;

use puce_compiler::diagnostic::render_all;
use puce_compiler::{Checked, Compiled, Options};
use puce_vm::print::Printed;
use puce_vm::{Host, Status, Vm};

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
        _ => {
            // `chain3.puce` imports `chain2.puce`, and so on down to `chain1.puce`.
            let number = path
                .strip_prefix("chain")
                .and_then(|rest| rest.strip_suffix(".puce")?.parse::<u32>().ok());
            return match number.ok_or("no such file")? {
                1 => Ok(String::new()),
                number => Ok(format!("import chain{}", number - 1)),
            };
        }
    }
    .to_owned())
}

fn check(text: &str) -> Checked {
    puce_compiler::check("main.puce", text, &options(), &mut load)
}

struct Console(String);

impl Host for Console {
    fn now(&mut self) -> u64 {
        0
    }

    fn print(&mut self, item: Printed<'_>) {
        self.0 += &item.to_string();
    }
}

/// What the script prints, or why it does not compile.
fn run(text: &str, options: &Options) -> Result<String, String> {
    let Compiled { sources, diagnostics, output } =
        puce_compiler::compile("main.puce", text, options, &mut load);
    let output = output.ok_or_else(|| render_all(&diagnostics, &sources, false))?;
    let (mut ram, mut console) = (vec![0; output.ram as usize / 4], Console(String::new()));
    let status = Vm::load(&output.image, &mut ram, &[]).unwrap().run(&mut console, u32::MAX);
    assert_eq!(status, Status::Finished);
    Ok(console.0)
}
