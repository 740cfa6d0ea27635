//! How far a slice of an image can outlast its fuel.

use super::{INSTRUCTIONS_PER_FUEL, MAX_STRETCH, OVERRUN, WORK_PER_FUEL};
use crate::image::Body;
use crate::isa::{Flow, Operand, SHAPES};

impl Body<'_> {
    /// The most processor instructions by which a slice of this script outlasts its fuel, if the
    /// script loads. For whatever today's compiler makes, that is [`OVERRUN`].
    pub fn overrun(&self) -> u32 {
        let excess = longest_stretch(self.code).saturating_sub(MAX_STRETCH);
        OVERRUN.saturating_add(excess.saturating_mul(INSTRUCTIONS_PER_FUEL.div_ceil(WORK_PER_FUEL)))
    }
}

/// The most bytes that can be passed without settling. A stretch ends with an instruction that
/// settles or that nothing follows on from, unless a short jump leads past it.
fn longest_stretch(code: &[u8]) -> u32 {
    let (mut longest, mut start, mut end, mut furthest_target) = (0, 0, 0, 0);
    while let Some(&shape) = code.get(end).and_then(|&opcode| SHAPES.get(usize::from(opcode))) {
        let (mut distance, mut cases) = (None, 0);
        end += 1;
        for operand in shape.operands() {
            let value = code.get(end).map_or(0, |&byte| usize::from(byte));
            end += operand.bytes();
            if operand == Operand::Ahead {
                distance = Some(value);
            } else if operand == Operand::Cases {
                cases = value;
            }
        }
        longest = longest.max(end - start);
        furthest_target = furthest_target.max(distance.map_or(0, |distance| end + distance));
        let is_passed = furthest_target >= end;
        end += 2 * cases;
        if !is_passed && (shape.settles() || shape.flow() != Flow::GoesOn) {
            start = end;
        }
    }
    longest as u32
}
