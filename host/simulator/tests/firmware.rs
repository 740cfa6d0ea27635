//! A firmware's own tests: its functions and its script, on the simulated hardware.

use std::task::Poll;
use std::time::Duration;

use puce_simulator::{Board, Controls, Rig, Wiring};
use puce_vm::print::Printed;
use puce_vm::{CallError, Entry, FaultKind, Firmware, Host, LoadError, Wait};

const MS: Duration = Duration::from_millis(1);

/// A whole firmware, whose own clock and output the simulator replaces.
#[derive(Default)]
struct Fan {
    percent: u8,
}

#[puce_vm::firmware(name = "fan")]
impl Fan {
    fn set(&mut self, percent: u8) -> Result<(), FaultKind> {
        self.percent = if percent <= 100 { percent } else { return Err(FaultKind::BadArgument) };
        Ok(())
    }

    #[on_stop]
    fn full_speed(&mut self) {
        self.percent = 100;
    }
}

impl Host for Fan {
    fn now(&mut self) -> u64 {
        unreachable!("there is no timer on the desktop")
    }

    fn print(&mut self, _: Printed<'_>) {
        unreachable!("there is no log on the desktop")
    }
}

#[derive(Default)]
struct Mailbox {
    letter: Option<i32>,
    spawned: Vec<u8>,
}

#[puce_vm::module(name = "mailbox")]
impl Mailbox {
    fn receive(&mut self, wait: &mut Wait, limit: puce_vm::Duration) -> Poll<i32> {
        self.letter.take().map_or_else(|| wait.timeout(limit).map(|()| -1), Poll::Ready)
    }

    #[on_spawn]
    fn note(&mut self, task: u8) {
        self.spawned.push(task);
    }
}

puce_simulator::chip! {
    struct FanChip { fan: Fan, mailbox: Mailbox }
}

fn compile(interface: &str, script: &str) -> &'static [u8] {
    let options = puce_compiler::Options { interface: interface.into(), ..Default::default() };
    let compiled = puce_compiler::compile("a", script, &options, &mut puce_compiler::no_imports);
    compiled.output.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics)).image.leak()
}

fn load(sim: &Controls, image: &'static [u8]) -> Result<Rig<'static, FanChip>, LoadError> {
    Rig::load(FanChip::new(sim, Fan::default(), Mailbox::default()), image, vec![0; 1024].leak())
}

fn start(script: &str) -> (Controls, Rig<'static, FanChip>) {
    let sim = Controls::new(&Wiring::ALL);
    let rig = load(&sim, compile(FanChip::INTERFACE, script)).unwrap();
    (sim, rig)
}

#[test]
fn a_script_joins_the_buses_to_the_firmwares_own_functions() {
    let (sim, mut rig) = start(
        "uart.open(0, 9600, Parity.None)
        var byte: [u8; 1]
        loop {
            if uart.read(0, byte, 1s) == 0 { i2c.write_read(0, 0x48, [3], byte) }
            fan.set(byte[0])
            uart.write(0, byte)
            spi.write(0, byte)
            pwm.set(1, adc.read(0))
        }",
    );
    sim.i2c_registers(0, 0x48, 3, &[35]).unwrap();
    sim.set_adc(0, 0.25).unwrap();
    rig.run_for(1010 * MS).unwrap();
    assert_eq!((rig.chip().fan.percent, sim.pwm(1)), (35, Ok(0.25)));

    // At 9,600 baud a byte takes a little over a millisecond.
    sim.uart_start_sending(0, &[60]).unwrap();
    rig.run_for(MS).unwrap();
    assert_eq!(rig.chip().fan.percent, 35);
    rig.run_for(5 * MS).unwrap();
    let (mut uart, mut spi) = ([0; 2], [0; 2]);
    assert_eq!((sim.uart_received(0, &mut uart), sim.spi_received(0, &mut spi)), (Ok(2), Ok(2)));
    assert_eq!((rig.chip().fan.percent, uart, spi), (60, [35, 60], [35, 60]));
}

#[test]
fn the_firmwares_own_waits_are_in_virtual_time() {
    let (_, mut rig) = start(r#"for _ in 0..2 { print("{mailbox.receive(1h)} {now() / 1min}") }"#);
    rig.run_for(Duration::from_mins(90)).unwrap();
    rig.chip().mailbox.letter = Some(7);
    rig.run_for(Duration::from_mins(30)).unwrap();
    assert_eq!(rig.take_output(), "-1 60\n7 90\n");
    assert_eq!(rig.now(), Duration::from_hours(2));
}

#[test]
fn the_size_of_the_steps_changes_nothing() {
    const SCRIPT: &str = "gpio.output(13)
        every 500ms { gpio.toggle(13); print(now() / 1us) }";
    for step in [1, 500, 3000] {
        let (sim, mut rig) = start(SCRIPT);
        (0..3000 / step).for_each(|_| rig.run_for(step * MS).unwrap());
        let times = String::from_iter((0..=6).map(|round| format!("{}\n", round * 500_000)));
        assert_eq!((rig.take_output(), sim.pin(13), rig.now()), (times, Ok(true), 3000 * MS));
    }
}

#[test]
fn a_script_that_never_waits_is_paused_and_loses_nothing() {
    let (sim, mut rig) = start(
        "gpio.input(2, Pull.Down)
        while !gpio.read(2) {}
        print(now() / 1ms)
        var spins = 0
        while spins >= 0 { spins = (spins + 1) % 1000 }",
    );
    rig.run_for(50 * MS).unwrap();
    sim.set_pin(2, true).unwrap();
    rig.run_for(50 * MS).unwrap();
    assert_eq!(rig.take_output(), "50\n");
    assert!((100 * MS..111 * MS).contains(&rig.now()), "{:?}", rig.now());
}

#[test]
fn a_call_gives_its_result_and_a_fault_makes_the_outputs_safe() {
    const SET: Entry<(u8,), bool> = Entry::new("set");
    const SCRIPT: &str = "gpio.output(13); gpio.write(13, true)
        pub fn set(percent: u8) -> bool { fan.set(percent); print(percent); percent > 50 }
        sleep(1s); fan.set(101)";
    for is_in_call in [true, false] {
        let (sim, mut rig) = start(SCRIPT);
        rig.run_for(Duration::ZERO).unwrap();
        assert_eq!(rig.call(&SET, (60,), 1000), Ok(true));
        assert_eq!((rig.take_output(), sim.pin(13)), ("60\n".into(), Ok(true)));
        if is_in_call {
            assert_eq!(
                rig.call(&SET, (200,), 1000),
                Err(CallError::Faulted(FaultKind::BadArgument))
            );
        } else {
            assert_eq!(rig.run_for(5000 * MS).unwrap_err().kind, FaultKind::BadArgument);
            assert_eq!(rig.now(), 1000 * MS);
        }
        assert_eq!((rig.chip().fan.percent, sim.pin(13)), (100, Ok(false)));
    }
}

#[test]
fn a_chip_has_only_its_boards_pins_and_no_sim_module() {
    let sim = Controls::new(&Board::named("microbit").unwrap().wiring);
    assert_eq!(sim.set_pin(24, true), Err(FaultKind::NoDevice));
    let mut rig = load(&sim, compile(FanChip::INTERFACE, "gpio.output(24)")).unwrap();
    assert_eq!(rig.run_for(MS).unwrap_err().kind, FaultKind::NoDevice);

    let cheat = compile(&puce_simulator::Simulator::test_interface(), "sim.set_pin(1, true)");
    assert!(matches!(load(&sim, cheat), Err(LoadError::MissingFunction(_))));
}

#[test]
fn every_module_that_asks_hears_of_each_spawn() {
    let (sim, mut rig) = start(
        "task once() { print(gpio.wait_edge(2, Edge.Rising, 1h) / 1ms) }
        task always() { loop { let _ = gpio.wait_edge(2, Edge.Any, 1h) } }
        gpio.input(2, Pull.Down)
        spawn always()
        for _ in 0..2 { spawn once(); sleep(95ms) }",
    );
    for _ in 0..10 {
        sim.set_pin(2, false).unwrap();
        rig.run_for(10 * MS).unwrap();
        sim.set_pin(2, true).unwrap();
    }
    rig.run_for(MS).unwrap();
    // The second `once` has the first one's number, and must not see the edges since its end.
    assert_eq!(rig.take_output(), "10\n100\n");
    assert!(matches!(rig.chip().mailbox.spawned[..], [a, b, c] if a != b && b == c));
    assert_eq!(Fan::FUNCTIONS.len(), 1, "a firmware that does not ask has no row for it");
}
