//! What the stock firmwares on Embassy share: a serial line, edge capture and a script's clock.

#![no_std]

mod line;

use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;
use embassy_time::{Duration, Instant, Ticker};
use puce_hal::sampler::{Probe, Sampler};

pub use line::Line;

/// The edges that each pin holds: all of an infrared frame.
pub const DEPTH: usize = 128;

const SAMPLING_PERIOD: Duration = Duration::from_micros(100);

static LISTENING: Signal<CriticalSectionRawMutex, ()> = Signal::new();

/// A port, by the function that reads its levels.
pub struct Port(pub fn() -> u32);

impl Probe for Port {
    fn levels(&self) -> u32 {
        self.0()
    }

    fn micros(&self) -> u64 {
        Instant::now().as_micros()
    }

    fn start(&self) {
        LISTENING.signal(());
    }
}

/// Samples pins while a script listens to them. Run it on an executor that can interrupt the VM.
pub async fn sample<const N: usize>(edges: &Sampler<Port, N, DEPTH>) -> ! {
    loop {
        LISTENING.wait().await;
        let mut ticker = Ticker::every(SAMPLING_PERIOD);
        while edges.sample() {
            ticker.next().await;
        }
    }
}

/// Implements `Host` and `Resident` for a board with the fields `start`, an `Instant`, and `uart`,
/// whose port 0 is a [`Line`].
#[macro_export]
macro_rules! resident_board {
    ($board:ty) => {
        impl puce_vm::Host for $board {
            fn now(&mut self) -> u64 {
                self.start.elapsed().as_micros()
            }

            fn print(&mut self, item: puce_vm::print::Printed<'_>) {
                puce_runtime::report::print(item);
            }

            fn is_congested(&mut self) -> bool {
                puce_runtime::resident::is_congested()
            }

            fn needs_processor(&mut self) -> bool {
                self.uart.port(0).is_some_and(|line| line.is_neglected())
            }
        }

        impl puce_runtime::resident::Resident for $board {
            fn restart_clock(&mut self) {
                self.start = embassy_time::Instant::now();
            }

            fn send(&mut self, bytes: &[u8]) {
                if let Some(line) = self.uart.port(0) {
                    line.send_all(bytes);
                }
            }

            async fn nap_until(&mut self, deadline: u64) {
                let left = deadline.saturating_sub(puce_vm::Host::now(self));
                if let Some(line) = self.uart.port(0) {
                    line.nap(left).await;
                }
            }
        }
    };
}
