//! Buffers that the firmware holds while a call waits, and `assert` on operands that change.

use crate::{Folder, assert_has};

#[test]
fn a_write_sends_its_text_although_another_task_replaces_it() {
    let script = r#"var line: string<64>
        task meddle() { sleep(1ms); line = "?" }
        test "sent" {
            uart.open(0, 9600, Parity.None)
            line = "the quick brown fox jumps over the lazy dog"
            spawn meddle()
            uart.write(0, line)
            var got: [u8; 64]
            let length = sim.uart_received(0, got)
            assert(line == "?")
            assert(got[..length] == "the quick brown fox jumps over the lazy dog")
        }"#;
    assert_has(Folder::new(script).puce("test main.puce").exits(0), "1 passed");
}

#[test]
fn one_task_may_refill_its_own_buffer_in_each_test() {
    let script = r#"var line: string<4>
        task listen() { line = "...."; uart.read(0, line, 1s) }
        test "first" { uart.open(0, 9600, Parity.None); spawn listen(); sleep(2s) }
        test "second" { uart.open(0, 9600, Parity.None); line = ""; spawn listen(); sleep(2s) }"#;
    assert_has(Folder::new(script).puce("test main.puce").exits(0), "2 passed");
}

#[test]
fn an_assertion_means_the_same_in_a_test_and_outside() {
    let script = r#"struct P { x: int }
        var p: P
        var a = [0]
        var s: string<4>
        fn next_p() -> P { p.x += 1; p }
        fn next_a() -> [int; 1] { a[0] += 1; a }
        fn next_s() -> string<4> { s = "b"; s }
        fn all() {
            s = "a"
            assert(p != next_p())
            assert(a != next_a())
            assert(s != next_s())
            let view = a[..]
            assert(view == next_a())
        }
        test "all" { all() }
        all()
        print("passed")"#;
    let folder = Folder::new(script);
    assert_has(folder.puce("test main.puce").exits(0), "1 passed");
    assert_has(folder.puce("run main.puce").exits(0), "passed");
}
