//! That each pass does its work. That none changes a script's meaning is for the generated programs
//! and the conformance scripts to show.

use puce_compiler::Level;
use puce_compiler::select::disassemble;

/// The steps of the last function.
fn steps(source: &str, level: Level) -> String {
    let image = crate::compiled(source, level).image;
    let listing = disassemble(&puce_vm::Image::parse(&image).unwrap(), None).to_string();
    listing.rsplit("cells\n").next().unwrap().to_owned()
}

/// `step` is there at `-O0`, and gone by default.
#[track_caller]
fn removes(step: &str, source: &str) {
    let plain = crate::compiled(source, Level::None).image;
    let plain = disassemble(&puce_vm::Image::parse(&plain).unwrap(), None).to_string();
    assert!(plain.contains(step), "{plain}");
    let steps = steps(source, Level::Speed);
    assert!(!steps.contains(step), "{steps}");
}

#[track_caller]
fn has(step: &str, source: &str) {
    let steps = steps(source, Level::Speed);
    assert!(steps.contains(step), "{steps}");
}

#[test]
fn small_functions_are_inlined_and_constants_follow() {
    let source = "fn scale(x: int) -> int { x * 7 }\npub fn f() -> int { scale(2) + scale(4) }";
    removes("call", source);
    has("load 42", source);
}

#[test]
fn a_global_that_never_changes_is_its_value() {
    has("load 42", "var half = 21\npub fn f() -> int { half * 2 }");
}

#[test]
fn a_struct_is_split_into_locals() {
    let source = "struct P { x: int, y: int }
        fn grow(mut p: P) { p.x += p.y }
        pub fn f(n: int) -> int { var p = P { x: 1, y: n }; for _ in 0..n { grow(p) }; p.x }";
    removes("read", source);
}

#[test]
fn an_index_check_goes_only_with_a_proof() {
    let sum =
        |range| format!("var a: [int; 99]\npub fn f() {{ for i in {range} {{ a[i + 2] += i }} }}");
    removes("bound", &sum("0..97"));
    removes("bound", &sum("0..99 step 3"));
    has("bound", &sum("0..98"));
    has("bound", &sum("1..99 step 3"));
    has("bound", &sum("-3..97"));
}

#[test]
fn a_view_is_indexed_unchecked_below_its_length() {
    let source = "var a: [u8; 50]
        fn mark(mut v: [u8]) { var i = 0; while i < v.len() { v[i] = i & 7; i += 1 } }
        pub fn f(n: int) { mark(a[0..n]) }";
    let steps = steps(source, Level::Speed);
    assert_eq!(steps.matches("bound").count(), 1, "only making the view is checked: {steps}");
}

#[test]
fn a_global_stays_in_a_local_across_a_loop_unless_others_can_look() {
    let stores_in_loop = |body| {
        let source = format!("var total = 0\npub fn f(n: int) {{ for i in 0..n {{ {body} }} }}");
        let steps = steps(&source, Level::Speed);
        steps.find("set g0").unwrap() < steps.rfind("loop.").unwrap()
    };
    assert!(!stores_in_loop("total += i"));
    assert!(stores_in_loop("total += i; yield"));
}

#[test]
fn a_loop_that_only_fills_is_one_service() {
    let source = "var a: [i16; 300]\npub fn f() { for i in 0..300 { a[i] = -2 } }";
    has("serve fill", source);
    has(&format!("push {}", 0xFFFE_FFFE_u32 as i32), source);
}

#[test]
fn an_inner_loop_is_unrolled_for_speed_alone() {
    let source = "pub fn f(n: int) -> int {
        var x = n
        for _ in 0..n { for _ in 0..4 { x = x * 3 % 1001 } }
        x
    }";
    assert_eq!(steps(source, Level::Speed).matches("rem").count(), 4);
    assert_eq!(steps(source, Level::Size).matches("rem").count(), 1);
}

#[test]
fn a_recursion_tests_its_base_case_before_it_calls() {
    let source = "pub fn f(n: int) -> int { count(n) }
        fn count(n: int) -> int { if n < 1 { return 0 }; count(n - 1) + 1 }";
    let steps = steps(source, Level::Speed);
    assert!(steps.find("add -1").unwrap() < steps.find("branch").unwrap(), "{steps}");
}

#[test]
fn two_shifts_make_a_rotation() {
    has("rotate 5", "pub fn f(x: u32) -> u32 { x << 5 | x >> 27 }");
    has("shl", "pub fn f(x: u32) -> u32 { x << 5 | x >> 26 }");
}

#[test]
fn counting_and_testing_are_one_instruction() {
    let source = "pub fn f(n: int) -> int { var x = 0; for i in 0..n { x ^= i }; x }";
    has("wrap_add 1; set same; loop.lt l0", source);
}

#[test]
fn an_index_is_unchecked_where_its_order_beside_the_length_is_known() {
    let checks = |body: &str| {
        let source = format!(
            "var a: [int; 50]
            fn work(mut v: [int]) {{ {body} }}
            pub fn f(n: int) {{ work(a[0..n]) }}"
        );
        // Making the view is one.
        steps(&source, Level::Speed).matches("bound").count() - 1
    };
    assert_eq!(checks("for i in 0..v.len() - 1 { v[i] = v[i + 1] }"), 0);
    assert_eq!(checks("for i in 0..v.len() - 1 { v[i] = v[i + 2] }"), 1);
    assert_eq!(checks("for i in 0..v.len() { v[i] = v[i / 2] }"), 0);
    assert_eq!(checks("var i = v.len(); while i > 0 { v[i - 1] = i; i -= 1 }"), 0);
    assert_eq!(checks("var i = v.len(); while i > 0 { v[i] = i; i -= 1 }"), 1);
    assert_eq!(checks("var i = v.len(); while i > 0 { v[i - 1] = i; i -= a[0] }"), 1);
}

#[test]
fn a_value_that_is_only_read_from_top_gets_no_cell() {
    let source = "pub fn f(n: int) -> int { let x = n * n; if x == 4 || x == 9 { 1 } else { n } }";
    removes("set", source);
}

#[test]
fn a_small_struct_of_narrow_fields_is_copied_and_split_by_field() {
    let source = "struct Colour { r: u8, g: u8, b: u8 }
        var strip: [Colour; 8]
        pub fn f(n: int) { var c = strip[n]; c.g = c.r; strip[7 - n] = c }";
    let steps = steps(source, Level::Speed);
    assert!(!steps.contains("serve") && !steps.contains('&'), "{steps}");
}

#[test]
fn a_chain_of_statements_needs_no_more_ram_for_being_long() {
    for statement in ["c = (a - c) / 74565", "c = (5 - c) % a", "c = pick(1, 2, pick(a, 3, c))"] {
        let ram = |lines: usize| {
            let source = format!(
                "extern fn pick(a: i64, b: i64, c: i64) -> i64
                 pub fn f(a: i64) -> i64 {{ var c = a\n{}c }}",
                format!("{statement}\n").repeat(lines)
            );
            [Level::None, Level::Speed, Level::Size].map(|it| crate::compiled(&source, it).ram)
        };
        assert_eq!(ram(200), ram(20), "{statement}");
        assert!(ram(200).iter().all(|&bytes| bytes < 160), "{statement}: {:?}", ram(200));
    }
}

#[test]
fn optimising_for_size_never_gives_the_larger_image() {
    let source = "fn table() -> [u32; 256] { var t: [u32; 256]; for n in 0..256 { t[n] = n * n * 7919 }; t }
        const TABLE = table()
        fn hash(data: [u8]) -> u32 { var c: u32 = 1; for b in data { c = TABLE[(c ^ b) & 0xFF] ^ c >> 8 }; c }
        every 1s { print(hash(\"abc\")) }";
    let [speed, size] =
        [Level::Speed, Level::Size].map(|it| crate::compiled(source, it).image.len());
    assert!(size <= speed && size < 200, "{size} against {speed}");
}
