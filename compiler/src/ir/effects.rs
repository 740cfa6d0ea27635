//! What an instruction does besides giving its results.

use super::{Binary, Import, Inst, Op, Service, Value};

impl Op {
    /// Whether its results depend on its arguments alone, and it does nothing else.
    pub fn is_pure(self) -> bool {
        match self {
            Self::Copy | Self::Proven(_) | Self::Test(_) | Self::Offset(_) => true,
            Self::Binary(op) => op.faults().is_empty(),
            Self::Unary(op) => op.faults().is_empty(),
            Self::Wide(op) => op.faults().is_empty(),
            _ => false,
        }
    }

    /// Whether it can be dropped if nothing reads its results.
    pub fn is_removable(self) -> bool {
        use Service::{CaughtKind, CaughtMessage, Equal};
        self.is_pure()
            || matches!(self, Self::Get(_) | Self::Read(_))
            || matches!(self, Self::Service(CaughtKind | CaughtMessage | Equal))
    }

    /// Whether it lets other tasks run, other than through a call of the script's own.
    pub fn waits(self, imports: &[Import]) -> bool {
        match self {
            Self::Firmware(import) => imports[import.index()].waits,
            Self::Service(service) => matches!(service, Service::Sleep | Service::SleepUntil),
            _ => false,
        }
    }

    /// Whether it is only a check, whose result is its first argument.
    pub fn is_check(self) -> bool {
        match self {
            Self::Binary(op) => op == Binary::Bound,
            Self::Unary(op) => op.fits().is_some(),
            _ => false,
        }
    }
}

impl Inst {
    /// An instruction with at most one result.
    pub fn new(op: Op, args: &[Value], result: Option<super::Temp>, origin: super::Origin) -> Self {
        Self { op, args: args.into(), results: result.into_iter().collect(), origin }
    }
}

/// The operation that gives the same bits as `op` without checking for overflow.
pub fn wrapping(op: Binary) -> Binary {
    match op {
        Binary::Add => Binary::WrapAdd,
        Binary::Sub => Binary::WrapSub,
        Binary::Mul => Binary::WrapMul,
        _ => op,
    }
}
