//! Each function's error against `libm`'s doubles, in units of the last place. The bounds are read
//! from the table in `docs/library.md`; `--nocapture` shows what was measured.

use std::f64::consts::FRAC_PI_2;

use crate::{any_float, awkward_floats, samples, with_script};

/// The last column of the function's row in the reference.
fn stated_error(name: &str) -> f64 {
    let page = include_str!("../../../docs/library.md");
    let row = page.lines().find(|line| line.starts_with(&format!("| `math.{name}("))).unwrap();
    row.rsplit('|').nth(1).unwrap().trim().parse().unwrap()
}

fn error_in_last_places(actual: f32, exact: f64) -> f64 {
    let nearest = exact as f32;
    if exact.is_nan() || exact == 0.0 || !actual.is_finite() || !nearest.is_finite() {
        let is_same = actual.to_bits() == nearest.to_bits() || actual.is_nan() && exact.is_nan();
        return if is_same { 0.0 } else { f64::INFINITY };
    }
    let last_place = libm::ldexp(1.0, libm::ilogb(exact).max(-126) - 23);
    (f64::from(actual) - exact).abs() / last_place
}

fn measure<const N: usize>(
    name: &str,
    reference: impl Fn([f64; N]) -> f64,
    inputs: impl Iterator<Item = [f32; N]>,
) {
    let (parameters, arguments) = [("a: float", "a"), ("a: float, b: float", "a, b")][N - 1];
    let source = format!("pub fn f({parameters}) -> float {{ math.{name}({arguments}) }}");
    let signature = format!("f({})->float", ["float"; N].join(","));
    with_script(&source, |script| {
        let errors = inputs.map(|input| {
            let actual = f32::from_bits(script.call(&signature, &input.map(f32::to_bits)).unwrap());
            (error_in_last_places(actual, reference(input.map(f64::from))), input)
        });
        let (worst, input) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("{name}: {worst:.2} at {input:?}");
        assert!(worst <= stated_error(name), "{name}{input:?} is {worst} last places off");
    });
}

/// Floats of all sizes, and as many again between `-reach` and `reach`.
fn measure_one(name: &str, reference: fn(f64) -> f64, reach: f32) {
    let within = samples(5_000, move |random| (random.f32() * 2.0 - 1.0) * reach);
    // Reducing an angle loses most next to a multiple of a quarter turn.
    let quarters = (1..2_000).map(|count| (f64::from(count) * FRAC_PI_2) as f32);
    let halves = (-20..20).map(|count| count as f32 / 2.0);
    let edges = awkward_floats().chain(quarters).chain(halves).chain([7.729179e28]);
    let inputs = edges.chain(samples(5_000, any_float)).chain(within);
    measure(name, |[x]| reference(x), inputs.map(|x| [x]));
}

fn special_pairs() -> impl Iterator<Item = [f32; 2]> {
    let sizes = [0.0, 1e-45, 0.5, 1.0, 2.0, 3.0, 16_777_215.0, f32::MAX, f32::INFINITY, f32::NAN];
    let values = move || sizes.into_iter().flat_map(|x| [x, -x]);
    let specials = values().flat_map(move |a| values().map(move |b| [a, b]));
    specials.chain(samples(3_000, |random| [any_float(random), any_float(random)]))
}

#[test]
fn rounding_and_roots() {
    measure_one("floor", libm::floor, 1e7);
    measure_one("ceil", libm::ceil, 1e7);
    measure_one("round", libm::round, 1e7);
    measure_one("trunc", libm::trunc, 1e7);
    measure_one("sqrt", libm::sqrt, 100.0);
}

#[test]
fn circular_functions() {
    measure_one("sin", libm::sin, 140.0);
    measure_one("cos", libm::cos, 140.0);
    measure_one("tan", libm::tan, 140.0);
}

#[test]
fn inverse_circular_functions() {
    measure_one("asin", libm::asin, 1.0);
    measure_one("acos", libm::acos, 1.0);
    measure_one("atan", libm::atan, 4.0);
    let near = samples(5_000, |random| [random.f32() - 0.5, random.f32() - 0.5]);
    measure("atan2", |[y, x]| libm::atan2(y, x), special_pairs().chain(near));
}

#[test]
fn exponential_and_logarithm() {
    measure_one("exp", libm::exp, 105.0);
    measure_one("ln", libm::log, 3.0);
}

#[test]
fn powers() {
    // Bases of every size and bases next to 1, with exponents that keep the result in range.
    let in_range = samples(5_000, |random| {
        let near_one = 1.0 + (random.f32() - 0.5) / (1 << random.u32(..22)) as f32;
        let base = if random.bool() { any_float(random).abs() } else { near_one };
        [base, (random.f32() * 280.0 - 151.0) / libm::log2f(base)]
    });
    measure("pow", |[x, y]| libm::pow(x, y), special_pairs().chain(in_range));
}

#[test]
fn whole_powers_that_a_float_holds_are_exact() {
    with_script("pub fn f(x: float, y: float) -> float { math.pow(x, y) }", |script| {
        for (base, power) in (2..200u32).flat_map(|base| (1..24).map(move |power| (base, power))) {
            let Some(exact) = base.checked_pow(power).filter(|x| *x < 1 << 24) else { continue };
            let [base, power, exact] = [base, power, exact].map(|x| (x as f32).to_bits());
            assert_eq!(script.call("f(float,float)->float", &[base, power]), Ok(exact));
        }
    });
}
