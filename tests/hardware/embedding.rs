//! A firmware's side: the attribute, typed calls, and linking.

use core::task::Poll;

use puce_firmware::interface::Interface;
use puce_script::Target;
use puce_vm::print::Printed;
use puce_vm::{
    CallError, Duration, Entry, FaultKind, Firmware, Host, LoadError, StartError, Status, Vm, Wait,
    signature_hash,
};

use crate::{Folder, assert_has, compile};

const FUEL: u32 = 10_000;

/// How fast.
#[derive(Clone, Copy, Debug, PartialEq, puce_vm::Enum)]
enum Gear {
    Reverse = -1,
    Idle,
    Top = 5,
}

#[derive(Default)]
struct Counter<const STEP: i32>(i32);

#[puce_vm::module(name = "counter")]
impl<const STEP: i32> Counter<STEP> {
    fn next(&mut self) -> i32 {
        self.0 += STEP;
        self.0
    }

    #[on_stop]
    fn reset(&mut self) {
        self.0 = 0;
    }
}

#[derive(Default)]
struct Rig {
    counter: Counter<10>,
    now: u64,
    printed: String,
    mail: Option<u8>,
    stops: u32,
    is_impatient: bool,
}

#[puce_vm::firmware(ram = 4096, modules(counter: Counter<10>))]
impl Rig {
    /// Takes one of each.
    #[expect(clippy::too_many_arguments)]
    fn describe(&mut self, a: i8, b: u16, c: u32, d: i64, e: f32, f: bool, g: Gear) {
        self.printed += &format!("{a} {b} {c} {d} {e} {f} {g:?}\n");
    }

    fn shift(gear: Gear) -> Gear {
        if gear == Gear::Top { Gear::Reverse } else { Gear::Top }
    }

    fn twice(time: Duration) -> Duration {
        Duration::from_micros(time.as_micros() * 2)
    }

    fn seconds(time: core::time::Duration) -> f32 {
        time.as_secs_f32()
    }

    fn large() -> i64 {
        -1 << 40
    }

    fn shout(&self, text: &str, tail: &[u8], into: &mut [u8]) -> Result<i32, FaultKind> {
        let bytes = [text.to_uppercase().as_bytes(), tail].concat();
        into.get_mut(..bytes.len()).ok_or(FaultKind::Full)?.copy_from_slice(&bytes);
        Ok(bytes.len() as i32)
    }

    fn receive(&mut self, wait: &mut Wait, limit: Duration) -> Poll<Result<u8, FaultKind>> {
        match self.mail.take() {
            Some(byte) => Poll::Ready(Ok(byte)),
            None => wait.timeout(limit).map(|()| Err(FaultKind::NoAnswer)),
        }
    }

    fn count_down(wait: &mut Wait, left: &mut i32) -> Poll<()> {
        *left -= 1;
        if *left < 0 { Poll::Ready(()) } else { wait.retry_at(wait.now() + 7) }
    }

    #[on_stop]
    fn note_stop(&mut self) {
        self.stops += 1;
    }
}

impl Host for Rig {
    fn now(&mut self) -> u64 {
        self.now
    }

    fn print(&mut self, item: Printed<'_>) {
        self.printed += &item.to_string();
    }

    fn needs_processor(&mut self) -> bool {
        self.is_impatient
    }
}

fn image_for(interface: &str, text: &str) -> Vec<u8> {
    compile(text, Target { interface: interface.into(), ..Target::stock(None) }).image
}

fn load(text: &str) -> Vm<'static, Rig> {
    let image = image_for(Rig::INTERFACE, text).leak();
    Vm::load(image, vec![0; 1024].leak(), Rig::FUNCTIONS).unwrap()
}

fn output(text: &str) -> String {
    let mut rig = Rig::default();
    assert_eq!(load(text).run(&mut rig, FUEL), Status::Finished);
    rig.printed
}

#[test]
fn values_of_every_type_pass_both_ways() {
    let printed = output(
        "describe(-128, 65535, 0xFFFF_FFFF, -5_000_000_000, 0.5, true, Gear.Reverse)
         print(shift(Gear.Top), shift(Gear.Idle), twice(-2h), seconds(1500ms), large())
         print(counter.next(), counter.next())",
    );
    let expected = "-128 65535 4294967295 -5000000000 0.5 true Reverse\n\
        Reverse Top -14400s 1.5 -1099511627776\n10 20\n";
    assert_eq!(printed, expected);
}

#[test]
fn slices_are_lent_and_errors_can_be_caught() {
    let printed = output(
        r#"var out: [u8; 6]
        let text: string = out[0..shout("été", [33], out)]
        print(text)
        try { shout("too long", [], out) } catch error { print(error.kind) }
        try { shout([0xFF], [], out) } catch error { print(error.kind) }
        try { shout("", out[0..3], out[2..6]) } catch error { print(error.kind) }
        print(shout("", out[0..2], out[2..6]))
        try { seconds(-1s) } catch error { print(error.kind) }"#,
    );
    assert_eq!(printed, "ÉTÉ!\nFull\nBadArgument\nBadArgument\n2\nBadArgument\n");
}

#[test]
fn cells_outside_a_type_are_refused() {
    use puce_vm::embed::Value;
    assert_eq!(bool::from_cells([2, 0]), None);
    assert_eq!(u8::from_cells([256, 0]), None);
    assert_eq!(i16::from_cells([0x8000, 0]), None);
    assert_eq!(Gear::from_cells([1, 0]), None);
}

#[test]
fn a_call_that_waits_lets_tasks_run_and_keeps_its_deadline() {
    let mut vm = load(
        r#"task other() { print("other") }
        spawn other()
        print(receive(1s))
        try { receive(1s) } catch error { print(error.kind, now()) }"#,
    );
    let mut rig = Rig::default();
    assert_eq!(vm.run(&mut rig, FUEL), Status::Waiting { until: Some(1_000_000) });
    rig.now = 400_000;
    assert_eq!(vm.run(&mut rig, FUEL), Status::Waiting { until: Some(1_000_000) });
    rig.mail = Some(42);
    assert_eq!(vm.run(&mut rig, FUEL), Status::Waiting { until: Some(1_400_000) });
    rig.now = 1_400_000;
    assert_eq!(vm.run(&mut rig, FUEL), Status::Finished);
    assert_eq!(rig.printed, "other\n42\nNoAnswer 1.4s\n");
}

#[test]
fn a_call_that_could_wait_but_does_not_lets_tasks_run_too() {
    let printed = output(
        r#"task other(name: string) { for _ in 0..2 { print(name); count_down(0) } }
        spawn other("a")
        spawn other("b")
        count_down(0)
        print("main")"#,
    );
    assert_eq!(printed, "a\nb\nmain\na\nb\n");
}

#[test]
fn a_firmware_that_needs_the_processor_gets_it_after_each_call() {
    let mut vm = load(
        "var sum = large()
         for _ in 0..3 { sum += counter.next() }
         try { _ = seconds(-1s) } catch _ { sum += counter.next() }
         sum += receive(1s)
         describe(0, 0, 0, sum, 0.0, true, Gear.Idle)",
    );
    let mut rig = Rig { is_impatient: true, mail: Some(7), ..Rig::default() };
    let mut counts = Vec::new();
    while vm.run(&mut rig, FUEL) == Status::OutOfFuel {
        counts.push(rig.counter.0);
    }
    assert_eq!(counts, [0, 10, 20, 30, 30, 40, 40, 40]);
    assert_eq!(rig.printed, format!("0 0 0 {} 0 true Idle\n", 107 - (1i64 << 40)));
}

#[test]
fn a_wait_is_never_forgotten_when_asking_all_of_them_takes_several_slices() {
    let mut vm = load("task t() { print(receive(1h)) }\nfor _ in 0..40 { spawn[40] t() }");
    let mut rig = Rig::default();
    let mut rest = |rig: &mut Rig, fuel| loop {
        match vm.run(rig, fuel) {
            Status::OutOfFuel => {}
            status => break status,
        }
    };
    assert_eq!(rest(&mut rig, FUEL), Status::Waiting { until: Some(3_600_000_000) });
    // Mail may have come for the first task while the last were being asked.
    assert_eq!(rest(&mut rig, 1), Status::Waiting { until: Some(1000) });
}

#[test]
fn a_mutable_value_is_kept_between_attempts_but_not_given_back() {
    let (mut vm, mut rig) = (load("var n = 3\ncount_down(n)\nprint(n)"), Rig::default());
    let mut attempts = 1;
    while vm.run(&mut rig, FUEL) != Status::Finished && attempts < 9 {
        attempts += 1;
    }
    assert!(attempts <= 4, "{attempts} runs");
    assert_eq!(rig.printed, "3\n");
}

#[test]
fn entry_points_are_called_with_types() {
    const ADD: Entry<(i64, u8), i64> = Entry::new("add");
    const PICK: Entry<(f32, Gear), Gear> = Entry::new("pick");
    const PAUSE: Entry<(Duration,), bool> = Entry::new("pause");
    const CRASH: Entry<()> = Entry::new("crash");
    let mut vm = load(
        r#"var total: i64 = 1
        pub fn add(a: i64, b: u8) -> i64 { total += a + b; total }
        pub fn pick(speed: float, gear: Gear) -> Gear { if speed < 0.0 { Gear.Reverse } else { gear } }
        pub fn pause(time: duration) -> bool { sleep(time); true }
        pub fn crash() { fail("no") }"#,
    );
    let (vm, rig) = (&mut vm, &mut Rig::default());
    assert_eq!(ADD.call(vm, rig, (0, 0), FUEL), Err(StartError::Busy.into()));
    assert_eq!(vm.run(rig, FUEL), Status::Finished);
    assert_eq!(ADD.call(vm, rig, (1 << 40, 255), FUEL), Ok((1 << 40) + 256));
    assert_eq!(ADD.call(vm, rig, (-1 << 40, 0), FUEL), Ok(256));
    assert_eq!(PICK.call(vm, rig, (-0.5, Gear::Top), FUEL), Ok(Gear::Reverse));
    let mistyped = Entry::<(i32, u8), i64>::new("add");
    assert_eq!(mistyped.call(vm, rig, (1, 1), FUEL), Err(StartError::Unknown.into()));

    let asleep = CallError::Unfinished(Status::Asleep { until: 5000 });
    assert_eq!(PAUSE.call(vm, rig, (Duration::from_millis(5),), FUEL), Err(asleep));
    rig.now = 5000;
    assert_eq!((vm.run(rig, FUEL), PAUSE.result(vm)), (Status::Finished, Some(Ok(true))));
    assert_eq!(CRASH.call(vm, rig, (), FUEL), Err(CallError::Faulted(FaultKind::Failed)));
}

#[test]
fn an_endless_script_keeps_neither_the_firmware_nor_another_script_from_running() {
    let (mut endless, mut other) =
        (load("loop { }"), load("loop { print(counter.next()); sleep(1s) }"));
    let mut rig = Rig::default();
    for second in 1..=2 {
        assert_eq!(endless.run(&mut rig, FUEL), Status::OutOfFuel);
        assert_eq!(other.run(&mut rig, FUEL), Status::Asleep { until: second * 1_000_000 });
        rig.now += 1_000_000;
    }
    rig.stop();
    assert_eq!((&*rig.printed, rig.counter.0, rig.stops), ("10\n20\n", 0, 1));
}

#[test]
fn a_function_with_another_signature_is_refused_at_load_and_named() {
    let changed = "extern fn counter.next() -> float";
    let image = image_for(changed, "print(counter.next())");
    let refusal = Vm::load(&image, &mut [0; 256], Rig::FUNCTIONS).err();
    assert_eq!(refusal, Some(LoadError::MissingFunction(signature_hash("counter.next()->float"))));

    let folder = Folder::new("print(counter.next())").with("old.puce", changed);
    let folder = folder.with("new.puce", Rig::INTERFACE);
    folder.puce("build main.puce --firmware old.puce -o main.pbc").exits(0);
    let ran = folder.puce("run main.pbc --firmware new.puce");
    ran.exits(1);
    assert_has(&ran.err, "`counter.next()->float`");
}

#[test]
fn the_interface_has_docs_each_enum_once_and_the_ram() {
    assert_has(Rig::INTERFACE, "/// Takes one of each.\nextern fn describe(a: i8, b: u16,");
    assert_has(
        Rig::INTERFACE,
        "extern fn shout(text: string, tail: [u8], mut into: [u8]) -> int\n",
    );
    assert_has(Rig::INTERFACE, "extern wait fn receive(limit: duration) -> u8\n");
    assert_eq!(Rig::INTERFACE.matches("/// How fast.\nenum Gear {\n    Reverse = -1,").count(), 1);
    assert!(!Rig::INTERFACE.contains("stop"));
    let as_saved_on_windows = format!("\u{FEFF}{}", Rig::INTERFACE.replace('\n', "\r\n"));
    assert_eq!(Interface::from_text(as_saved_on_windows).unwrap().ram, Some(4096));
}

#[test]
fn a_file_that_is_no_firmware_is_refused_with_the_cause() {
    let folder = Folder::new("").with("cut.elf", "\x7fELF\x01");
    std::fs::write(folder.path("raw.bin"), [0xFF, 0xFE, 0x00]).unwrap();
    for (file, cause) in [("cut.elf", "damaged ELF"), ("raw.bin", "ELF file"), ("no.elf", "no.elf")]
    {
        let ran = folder.puce(&format!("check main.puce --firmware {file}"));
        ran.exits(1);
        assert_has(&ran.err, cause);
    }
}
