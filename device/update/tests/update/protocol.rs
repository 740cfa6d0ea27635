//! Frames, byte for byte, and the board's answers.

use std::collections::VecDeque;

use puce_update::protocol::{
    CHUNK, Description, Firmware, Frame, MAX_FRAME, Message, Receiver, Reply, Request, Server,
};
use puce_update::{Entry, Error, Reason, State, Updater, checksum};

use crate::nor::Nor;
use crate::{CONFIG, running, script, start};

struct Functions {
    log: VecDeque<u8>,
}

impl Firmware for Functions {
    fn function(&self, index: usize) -> Option<u32> {
        (index < 33).then_some(index as u32)
    }

    fn peek_output(&mut self, into: &mut [u8]) -> usize {
        into.iter_mut().zip(&self.log).map(|(place, byte)| *place = *byte).count()
    }

    fn consume_output(&mut self, count: usize) {
        self.log.drain(..count);
    }
}

struct Board {
    flash: Nor<4>,
    updater: Updater<Nor<4>>,
    server: Server,
    firmware: Functions,
}

impl Board {
    fn new() -> Self {
        let (flash, updater) = running(b"old", &CONFIG);
        let firmware = Functions { log: script(3, 200).into() };
        Self { flash, updater, server: Server::default(), firmware }
    }

    fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        let replies = bytes
            .iter()
            .filter_map(|&byte| self.server.receive(byte, &mut self.updater, &mut self.firmware));
        replies.flat_map(|frame| frame.bytes().to_vec()).collect()
    }

    #[track_caller]
    fn answers(&mut self, request: Request<'_>, reply: Reply<'_>) {
        assert_eq!(self.feed(&frame(&request)), frame(&reply), "{request:?} -> {reply:?}");
    }
}

fn frame<'a>(message: &impl Message<'a>) -> Vec<u8> {
    Frame::new(7, message).unwrap().bytes().to_vec()
}

/// The postcard bytes inside a frame.
fn body<'a>(message: &impl Message<'a>) -> Vec<u8> {
    let mut bytes = frame(message).split_off(1);
    let length = cobs::decode_in_place(&mut bytes).unwrap();
    bytes[2..length - 4].to_vec()
}

#[test]
fn a_whole_frame() {
    assert_eq!(frame(&Request::Describe), [0, 3, b'?', 7, 5, 0x78, 0xED, 0x37, 0x9F, 0]);
}

#[test]
fn every_request() {
    assert_eq!(body(&Request::Functions { from: 32 }), [1, 32]);
    assert_eq!(body(&Request::Slots), [2]);
    assert_eq!(body(&Request::Begin { length: 300, crc: 5, proof: &[] }), [3, 0xAC, 2, 5, 0]);
    assert_eq!(body(&Request::Write { offset: 128, bytes: b"ab" }), [4, 0x80, 1, 2, b'a', b'b']);
    assert_eq!(body(&Request::Finish { sequence: 9 }), [5, 9]);
    assert_eq!(body(&Request::Output { received: Some(4) }), [6, 1, 4]);
}

#[test]
fn every_reply() {
    let description = Description {
        version: 1,
        script_ram: 2,
        capacity: 3,
        trial_ms: 4,
        key: None,
        build: Some(5),
    };
    assert_eq!(body(&Reply::Description(description)), [0, 1, 2, 3, 4, 0, 1, 5]);
    assert_eq!(body(&Reply::Functions(&[9, 8, 7, 6])), [1, 4, 9, 8, 7, 6]);
    let entry = |state| Entry { sequence: 7, length: 8, crc: 9, state };
    let failed = entry(State::Failed(Reason::Fault { kind: 5, offset: 6 }));
    assert_eq!(body(&Reply::Slots([None, Some(failed)])), [2, 0, 1, 7, 8, 9, 3, 1, 5, 6]);
    assert_eq!(body(&Reply::Begun { sequence: 9 }), [3, 9]);
    assert_eq!(body(&Reply::Written { next: 9 }), [4, 9]);
    assert_eq!(body(&Reply::Stored(entry(State::New))), [5, 7, 8, 9, 0]);
    assert_eq!(body(&Reply::Output { end: 9, bytes: b"a" }), [6, 9, 1, b'a']);
    assert_eq!(body(&Reply::Refused(Error::TooLarge { capacity: 9 })), [7, 2, 9]);
    assert_eq!(body(&Reply::Refused(Error::BadSignature)), [7, 7]);
}

#[test]
fn the_longest_messages_fit_a_frame() {
    let (most, bytes) = (u32::MAX, &[0xFF; CHUNK]);
    assert!(frame(&Request::Begin { length: most, crc: most, proof: bytes }).len() <= MAX_FRAME);
    assert!(frame(&Reply::Output { end: most, bytes }).len() <= MAX_FRAME);
    assert!(Frame::new(0, &Request::Write { offset: 0, bytes: &[1; MAX_FRAME] }).is_none());
}

#[test]
fn no_damaged_frame_is_heard_and_the_next_one_is() {
    let request = Request::Write { offset: 3, bytes: &script(0, 20) };
    let sound = frame(&request);
    let mut damaged = vec![vec![0x55; 1000], frame(&Reply::Written { next: 0 })];
    for at in 1..sound.len() - 1 {
        damaged.push([&sound[..at], &sound[at + 1..]].concat());
        damaged.extend(
            (0..8).map(|bit| [&sound[..at], &[sound[at] ^ 1 << bit], &sound[at + 1..]].concat()),
        );
    }
    let mut receiver = Receiver::default();
    for noise in damaged {
        let mut heard = 0;
        for &byte in noise.iter().chain(&sound) {
            if let Some(message) = receiver.push(byte) {
                assert_eq!(message, (7, request));
                heard += 1;
            }
        }
        assert_eq!(heard, 1, "{noise:?}");
    }
}

#[test]
fn an_update_in_which_every_request_comes_twice() {
    let (mut board, script) = (Board::new(), script(9, 200));
    let begin = Request::Begin { length: 200, crc: checksum(&script), proof: &[] };
    let (first, second) = script.split_at(CHUNK);
    board.answers(Request::Write { offset: 0, bytes: first }, Reply::Refused(Error::NotBegun));
    board.answers(Request::Finish { sequence: 2 }, Reply::Refused(Error::NotBegun));
    let crc = checksum(&[&script[..], &[2, 0, 0, 0, 200, 0, 0, 0]].concat());
    let entry = Entry { sequence: 2, length: 200, crc, state: State::New };
    for (request, reply) in [
        (begin, Reply::Begun { sequence: 2 }),
        (Request::Write { offset: 128, bytes: second }, Reply::Written { next: 0 }),
        (Request::Write { offset: 0, bytes: first }, Reply::Written { next: 128 }),
        (Request::Write { offset: 128, bytes: second }, Reply::Written { next: 200 }),
        (Request::Finish { sequence: 2 }, Reply::Stored(entry)),
    ] {
        board.answers(request, reply);
        board.answers(request, reply);
    }
    assert_eq!(start(&mut board.updater, &board.flash).unwrap(), script);
}

#[test]
fn output_is_kept_until_it_is_acknowledged() {
    let (mut board, log) = (Board::new(), script(3, 200));
    for (received, end, bytes) in [
        (None, 128, &log[..128]),
        (None, 128, &log[..128]),
        (Some(128), 200, &log[128..]),
        (Some(128), 200, &log[128..]),
        (Some(200), 200, &[]),
    ] {
        board.answers(Request::Output { received }, Reply::Output { end, bytes });
    }
}

#[test]
fn functions_come_in_pages() {
    let mut board = Board::new();
    let page: Vec<u8> = (0..32).flat_map(u32::to_le_bytes).collect();
    board.answers(Request::Functions { from: 0 }, Reply::Functions(&page));
    board.answers(Request::Functions { from: 32 }, Reply::Functions(&[32, 0, 0, 0]));
    board.answers(Request::Functions { from: u32::MAX }, Reply::Functions(&[]));
}
