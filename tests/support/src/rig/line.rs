//! A serial line between a pseudo-terminal and QEMU's UART, which can drop and damage bytes.

use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serialport::{SerialPort, TTYPort};

#[derive(Default)]
pub struct Noise {
    /// One byte in about this many is dropped or damaged, each way. 0 is a clean line.
    pub period: AtomicUsize,
    pub dropped: AtomicUsize,
    pub damaged: AtomicUsize,
    /// The bytes that the host has sent.
    pub sent: AtomicUsize,
    /// The cable is pulled when the host has sent this many, unless it is 0.
    pub pulled_at: AtomicUsize,
    closed: AtomicBool,
}

/// A cable between the board and a port of this machine.
pub struct Line {
    /// The port, as `--port` takes it.
    pub port: String,
    /// What goes wrong on the cable, and what it has carried.
    pub noise: Arc<Noise>,
    carriers: Vec<JoinHandle<()>>,
    /// Without an open far end, reading the near one fails.
    _far_end: TTYPort,
}

impl Line {
    /// Plugs a cable into the socket of QEMU's serial port.
    pub fn new(uart: &UnixStream) -> Self {
        let (near, far) = TTYPort::pair().unwrap();
        let noise = Arc::<Noise>::default();
        uart.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
        let carriers = vec![
            carry(near.try_clone_native().unwrap(), uart.try_clone().unwrap(), true, &noise),
            carry(uart.try_clone().unwrap(), near, false, &noise),
        ];
        Self { port: far.name().unwrap(), noise, carriers, _far_end: far }
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        self.noise.closed.store(true, Relaxed);
        self.carriers.drain(..).for_each(|carrier| drop(carrier.join()));
    }
}

fn carry(
    mut from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
    from_host: bool,
    noise: &Arc<Noise>,
) -> JoinHandle<()> {
    let noise = noise.clone();
    let mut seed = 1 + u64::from(from_host);
    thread::spawn(move || {
        let mut bytes = [0; 256];
        while !noise.closed.load(Relaxed) {
            let count = match from.read(&mut bytes) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock) =>
                {
                    continue;
                }
                Ok(0) | Err(_) => return,
                Ok(count) => count,
            };
            let sent = noise.sent.fetch_add(if from_host { count } else { 0 }, Relaxed);
            if (1..=sent).contains(&noise.pulled_at.load(Relaxed)) {
                return noise.closed.store(true, Relaxed);
            }
            let carried: Vec<u8> =
                bytes[..count].iter().filter_map(|&byte| noise.spoil(byte, &mut seed)).collect();
            let _ = to.write_all(&carried);
        }
    })
}

impl Noise {
    fn spoil(&self, byte: u8, seed: &mut u64) -> Option<u8> {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let roll = (*seed >> 33) as usize;
        match roll.checked_rem(2 * self.period.load(Relaxed)) {
            Some(0) => {
                self.dropped.fetch_add(1, Relaxed);
                None
            }
            Some(1) => {
                self.damaged.fetch_add(1, Relaxed);
                Some(byte ^ 1 << (roll >> 20 & 7))
            }
            _ => Some(byte),
        }
    }
}
