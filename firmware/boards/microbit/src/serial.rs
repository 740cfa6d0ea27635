//! The one UART, which the board's USB chip shows as a serial port.

use cortex_m::peripheral::NVIC;
use nrf51_hal::gpio::{Disconnected, Level, Pin};
use nrf51_hal::pac::{Interrupt, UART0, interrupt, uart0};
use nrf51_hal::uart::{self, Baudrate, Uart};
use puce_hal::queue::Queue;
use puce_hal::uart::{Parity, Serial};

/// The speed at boot, and between scripts.
pub const BAUD: u32 = 115_200;

static RECEIVED: Queue<u8, 256> = Queue::new();

pub type Port = Serial<&'static Queue<u8, 256>, Uart<UART0>>;

pub fn new(peripheral: UART0, tx: Pin<Disconnected>, rx: Pin<Disconnected>) -> Port {
    let (txd, rxd) = (tx.into_push_pull_output(Level::High), rx.into_floating_input());
    let pins = uart::Pins { txd, rxd, cts: None, rts: None };
    let writer = Uart::new(peripheral, pins, uart::Parity::EXCLUDED, Baudrate::BAUD115200);
    // nrf51-hal waits for this event before each byte. A chip raises it at the start, QEMU does not.
    // SAFETY: an event register holds 0 or 1.
    registers().events_txdrdy.write(|w| unsafe { w.bits(1) });
    registers().intenset.write(|w| w.rxdrdy().set().error().set());
    // SAFETY: no critical section relies on this interrupt being masked.
    unsafe { NVIC::unmask(Interrupt::UART0) };
    Serial { receiver: &RECEIVED, writer, configure }
}

fn registers() -> &'static uart0::RegisterBlock {
    // SAFETY: nrf51-hal's driver only sends; receiving and the line's format are this module's.
    unsafe { &*UART0::ptr() }
}

fn configure(_: &mut Uart<UART0>, baud: u32, parity: Parity) -> bool {
    let speed = match baud {
        1200 => Baudrate::BAUD1200,
        2400 => Baudrate::BAUD2400,
        4800 => Baudrate::BAUD4800,
        9600 => Baudrate::BAUD9600,
        19_200 => Baudrate::BAUD19200,
        38_400 => Baudrate::BAUD38400,
        57_600 => Baudrate::BAUD57600,
        115_200 => Baudrate::BAUD115200,
        _ => return false,
    };
    let parity = match parity {
        Parity::None => uart::Parity::EXCLUDED,
        Parity::Even => uart::Parity::INCLUDED,
        Parity::Odd => return false,
    };
    registers().baudrate.write(|w| w.baudrate().variant(speed));
    registers().config.write(|w| w.parity().variant(parity));
    true
}

#[interrupt]
fn UART0() {
    let uart = registers();
    while uart.events_rxdrdy.read().bits() != 0 {
        uart.events_rxdrdy.reset();
        let byte = uart.rxd.read().bits() as u8;
        if puce_runtime::resident::offer(byte) {
            RECEIVED.push(byte);
        }
    }
    if uart.events_error.read().bits() != 0 {
        uart.events_error.reset();
        if uart.errorsrc.read().overrun().bit() {
            uart.errorsrc.write(|w| w.overrun().set_bit());
            RECEIVED.mark_overrun();
        }
    }
}
