//! A firmware that touches every byte that it is lent.

use std::hint::black_box;

use puce_vm::print::Printed;
use puce_vm::{Call, Function, Host, Reply};

/// The cells that each function takes and gives. Its hash is its position.
pub const ARITIES: [(usize, usize); 4] = [(0, 2), (2, 1), (6, 0), (1, 1)];

pub const FUNCTIONS: &[Function<Board>] = &[
    Function::new::<0>(0, 2, |board, call| call.pair(board.now as i64)),
    Function::new(1, 1, read),
    Function::new(2, 0, transfer),
    Function::new(3, 1, wait),
];

#[derive(Default)]
pub struct Board {
    pub now: u64,
}

impl Host for Board {
    fn now(&mut self) -> u64 {
        self.now
    }

    fn print(&mut self, item: Printed<'_>) {
        black_box(item.to_string());
    }
}

fn read(_: &mut Board, mut call: Call<2>) -> Reply {
    let ([bytes], []) = call.slices([call.args().into()], [])?;
    Ok(bytes.iter().map(|&byte| u32::from(byte)).sum())
}

fn transfer(_: &mut Board, mut call: Call<6>) -> Reply {
    let [a, b, c, d, e, f] = call.args();
    let ([from], [first, second]) = call.slices([(a, b)], [(c, d), (e, f)])?;
    let before = from.to_vec();
    first.fill(0xAA);
    second.fill(0x55);
    assert!(black_box(from) == before && black_box(first).iter().all(|&byte| byte == 0xAA));
    Ok(0)
}

fn wait(board: &mut Board, call: Call<1>) -> Reply {
    let deadline = call.deadline().unwrap_or(board.now.saturating_add(call.args()[0].into()));
    if board.now < deadline { call.wait(deadline) } else { Ok(1) }
}
