//! Both ends of the serial protocol, on noise and on sound frames that hold anything.
#![no_main]

mod flash;

use flash::{BYTES, CONFIG, boot};
use puce_update::protocol::{Firmware, Message, Receiver, Reply, Request, Server};
use puce_update::{RamFlash, Reason, Updater, checksum};

const GOOD: &[u8] = b"a script that passed its trial";

struct Log(usize);

impl Firmware for Log {
    fn function(&self, index: usize) -> Option<u32> {
        (index < 40).then_some(index as u32)
    }

    fn peek_output(&mut self, into: &mut [u8]) -> usize {
        into.len().min(self.0)
    }

    fn consume_output(&mut self, count: usize) {
        self.0 = self.0.checked_sub(count).expect("only what was offered is consumed");
    }
}

fn frame(direction: u8, message: &[u8]) -> Vec<u8> {
    let plain = [&[direction, 1], message].concat();
    let checked = [&plain[..], &checksum(&plain).to_le_bytes()].concat();
    [&[0], &cobs::encode_vec(&checked)[..], &[0]].concat()
}

fn request(request: &Request) -> Vec<u8> {
    frame(Request::DIRECTION, &postcard::to_extend(request, Vec::new()).expect("it encodes"))
}

libfuzzer_sys::fuzz_target!(|events: Vec<(u8, &[u8])>| {
    let mut flash = [0xFF; BYTES];
    let mut updater = Updater::open(RamFlash(&mut flash), &CONFIG).expect("RAM does not fail");
    updater.install(GOOD).expect("it fits");
    updater.next_script();
    updater.confirm();
    let (mut server, mut host, mut log) = (Server::default(), Receiver::default(), Log(300));
    for (kind, bytes) in events {
        let (length, crc) = (bytes.len() as u32, checksum(bytes));
        let line = match kind % 8 {
            0 => bytes.into(),
            1 => frame(Reply::DIRECTION, bytes),
            // A fuzzer would not guess the checksum with which an update gets as far as its commit.
            2 => [Request::Begin { length, crc, proof: &[] }, Request::Write { offset: 0, bytes }]
                .iter()
                .flat_map(request)
                .collect(),
            3 => {
                if updater.must_stop() || updater.fail(Reason::Fault { kind, offset: 0 }) {
                    assert!(updater.next_script().is_some());
                }
                continue;
            }
            _ => frame(Request::DIRECTION, bytes),
        };
        for byte in line {
            host.push::<Reply>(byte);
            if let Some(reply) = server.receive(byte, &mut updater, &mut log) {
                let mut receiver = Receiver::default();
                assert!(reply.bytes().iter().any(|&byte| receiver.push::<Reply>(byte).is_some()));
            }
        }
    }
    // No new script has passed a trial, so after two resets the good one is back.
    assert!(boot(&mut flash).is_some());
    assert_eq!(boot(&mut flash).as_deref(), Some(GOOD));
});
