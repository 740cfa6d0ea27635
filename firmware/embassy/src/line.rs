//! A serial line that scripts and updates share.

use core::task::Poll;

use embassy_futures::select::select;
use embassy_futures::{block_on, poll_once};
use embassy_time::{Duration, Instant, Timer};
use embedded_io_async::{BufRead, Write};
use puce_hal::queue::Queue;
use puce_hal::uart::{Parity, Port};
use puce_runtime::resident;
use puce_vm::FaultKind;

/// Keeps the conversion to ticks from overflowing.
const LONGEST_NAP: u64 = 3_600_000_000;

/// The longest that a script's calls of the firmware may keep the main loop from the line.
const PATIENCE: Duration = Duration::from_millis(10);

/// One of Embassy's buffered UARTs, as a port for scripts.
pub struct Line<U> {
    uart: U,
    for_script: Queue<u8, 256>,
    configure: fn(&mut U, u32, Parity) -> bool,
    is_sending: fn(&U) -> bool,
    /// When the main loop must next look for input.
    due: Instant,
}

impl<U: BufRead + Write> Line<U> {
    /// `configure` sets a speed and a parity if the UART has them. `is_sending` says whether bits
    /// are still leaving after its `flush`.
    pub fn new(
        uart: U,
        configure: fn(&mut U, u32, Parity) -> bool,
        is_sending: fn(&U) -> bool,
    ) -> Self {
        Self { uart, for_script: Queue::new(), configure, is_sending, due: Instant::MIN }
    }

    /// Goes back to the speed at which updates come.
    pub fn reset(&mut self) {
        (self.configure)(&mut self.uart, 115_200, Parity::None);
    }

    /// Sends all the bytes. The update protocol makes up for any that an error loses.
    pub fn send_all(&mut self, bytes: &[u8]) {
        let _ = block_on(self.uart.write_all(bytes));
    }

    /// Lets the chip sleep until bytes arrive, or for this many microseconds.
    pub async fn nap(&mut self, micros: u64) {
        select(self.take_input(), Timer::after_micros(micros.min(LONGEST_NAP))).await;
        self.due = Instant::now() + PATIENCE;
    }

    /// Whether the last [`nap`](Self::nap) was too long ago.
    pub fn is_neglected(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Waits for input, and passes it on to the updater and the script.
    async fn take_input(&mut self) {
        let Ok(bytes) = self.uart.fill_buf().await else { return self.for_script.mark_overrun() };
        for &byte in bytes.iter().filter(|&&byte| resident::offer(byte)) {
            self.for_script.push(byte);
        }
        let count = bytes.len();
        self.uart.consume(count);
    }
}

impl<U: BufRead + Write> Port for Line<U> {
    fn open(&mut self, baud: u32, parity: Parity) -> Result<(), FaultKind> {
        (self.configure)(&mut self.uart, baud, parity).then_some(()).ok_or(FaultKind::BadArgument)
    }

    fn receive(&mut self) -> Result<Option<u8>, FaultKind> {
        if self.for_script.is_empty() {
            let _ = poll_once(self.take_input());
        }
        Ok(self.for_script.pop()?)
    }

    fn send(&mut self, data: &[u8]) -> Result<usize, FaultKind> {
        match poll_once(self.uart.write(data)) {
            Poll::Ready(taken) => taken.map_err(|_| FaultKind::Bus),
            Poll::Pending => Ok(0),
        }
    }

    fn flush(&mut self) -> Result<(), FaultKind> {
        block_on(self.uart.flush()).map_err(|_| FaultKind::Bus)?;
        while (self.is_sending)(&self.uart) {}
        Ok(())
    }
}
