//! Flashing, with the product's own code and probe-rs's real nRF51 algorithm, on QEMU's micro:bit.

mod attach;
mod keys;
mod paced;
mod probe;
mod serial;

/// A script that says who it is, again and again.
fn ticker(name: &str) -> String {
    format!("every 20ms {{ print(\"{name}\") }}\n")
}

/// A script that divides by zero on its line 4, called from line 7.
const FAULTY: &str = "\
var parts = 0
fn share(total: int) -> int {
    print(\"sharing\")
    return total / parts
}
sleep(1ms)
print(share(6))
";

/// A script that prints far faster than any link carries, then texts longer than the board's log,
/// from flash and from RAM. Also gives what it prints.
fn flood() -> (String, String) {
    let long = "aé".repeat(700);
    let script = format!(
        "for i in 0..400 {{ print(\"line {{i}} of many\") }}
         var text: string<2100> = \"{long}\"
         print(\"{long}\", text)
         text.clear()"
    );
    let lines: String = (0..400).map(|line| format!("line {line} of many\n")).collect();
    (script, format!("{lines}{long} {long}\n"))
}
