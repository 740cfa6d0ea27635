//! A value must read the same from `print`, from a buffer and from Rust.

use std::time::Duration;

use puce_vm::arith::split;
use puce_vm::print::{Format, Printed};

use crate::{any_float, awkward_floats, samples, with_script};

/// Checks that `{x:SPEC}` gives the expected text for each value, given as its cells: printed, in a
/// roomy buffer, and in one that the compiler sizes.
fn check(ty: &str, spec: &str, cases: impl Iterator<Item = (Vec<u32>, String)>) {
    let source = format!(
        r#"pub fn show(x: {ty}) {{
            let text: string<200> = "{{x:{spec}}}"
            let sized = "{{x:{spec}}}"
            print("{{x:{spec}}}")
            print(text)
            print(sized)
        }}"#
    );
    with_script(&source.replace("{x:}", "{x}"), |script| {
        for (cells, expected) in cases {
            script.call(&format!("show({ty})"), &cells).unwrap();
            assert_eq!(script.output.0, format!("{expected}\n").repeat(3), "{spec} {cells:x?}");
        }
    });
}

/// Checks each spec against Rust's, which `suffix` completes.
macro_rules! check_like_rust {
    ($ty:literal, $values:expr, $cells:expr, $suffix:literal: $($spec:literal)*) => {$(
        let rust = |x| format!(concat!("{:", $spec, $suffix, "}"), x);
        check($ty, $spec, $values.map(|x| ($cells(x), rust(x))));
    )*};
}

fn float_cells(x: f32) -> Vec<u32> {
    vec![x.to_bits()]
}

fn floats(count: usize) -> impl Iterator<Item = f32> {
    awkward_floats().chain(samples(count, any_float))
}

/// Integers of every length.
fn integers() -> impl Iterator<Item = i64> {
    let powers = (0..19).map(|power| 10i64.pow(power)).chain((0..63).map(|power| 1 << power));
    let edges = powers.flat_map(|x| [x - 1, x, -x]).chain([i64::MIN, i64::MAX]);
    edges.chain(samples(200, |random| random.i64(..) >> random.u32(..64)))
}

#[test]
fn shortest_floats() {
    check_like_rust!("float", floats(5_000), float_cells, "?": "");
    check_like_rust!("float", floats(100), float_cells, "?": "+012" "_^14");
    check_like_rust!("float", floats(100), float_cells, "": "e");
}

#[test]
fn floats_with_decimals() {
    check_like_rust!("float", floats(500), float_cells, "": ".0" ".2" "+09.3" ".30" ".0e" ".3e" "<16.7E" ".8e" ".9e");
}

#[test]
fn thirty_two_bit_integers() {
    let (signed, unsigned) = (|| integers().map(|x| x as i32), || integers().map(|x| x as u32));
    check_like_rust!("int", signed(), |x| vec![x as u32], "": "" "+" "<07" "*^9" "x" "+#012X" "#b" "#o");
    check_like_rust!("u32", unsigned(), |x| vec![x], "": "" "12" "08x" "#34b");
}

#[test]
fn sixty_four_bit_integers() {
    check_like_rust!("i64", integers(), |x| split(x).to_vec(), "": "" "+021" "#x" "o" "b");
}

#[test]
fn narrow_integers() {
    let cells = |x: i64| vec![x as u32];
    check_like_rust!("i8", i8::MIN..=i8::MAX, |x: i8| cells(x.into()), "": "" "+#b" "+#o" "x");
    check_like_rust!("u8", u8::MIN..=u8::MAX, |x: u8| cells(x.into()), "": "+" "+#b" "o");
    let edges = [i16::MIN, -1, i16::MAX].into_iter();
    check_like_rust!("i16", edges.clone(), |x: i16| cells(x.into()), "": "" "+#b" "+#o" "+#X");
}

#[test]
fn durations() {
    let expected = |x: i64| match x {
        0 => "0s".into(),
        ..0 => format!("-{:?}", Duration::from_micros(x.unsigned_abs())),
        _ => format!("{:?}", Duration::from_micros(x.unsigned_abs())),
    };
    check("duration", "", integers().map(|x| (split(x).to_vec(), expected(x).replace('µ', "u"))));
}

#[test]
fn a_buffer_one_byte_short_is_full() {
    for (value, length) in [("{-12}", 3), ("{1.5:+}", 4), ("{255:#06x}", 6), ("{true:^7}", 7)] {
        for (room, fits) in [(length, true), (length - 1, false)] {
            let source = format!("pub fn run() {{ var s: string<{room}>; s.append(\"{value}\") }}");
            with_script(&source, |script| {
                let fault = script.call("run()", &[]).err();
                assert_eq!(fault, (!fits).then_some(puce_vm::FaultKind::Full), "{value} in {room}");
            });
        }
    }
}

#[test]
fn any_format_word_gives_short_text() {
    for (format, bits) in samples(20_000, |random| (Format(random.u32(..)), random.u64(..))) {
        let text = Printed::Text { bytes: &bits.to_le_bytes(), format };
        for item in [Printed::Number { bits, format }, text] {
            assert!(item.to_string().chars().count() <= 128, "{item:?}");
        }
    }
}
