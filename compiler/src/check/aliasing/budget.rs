//! Keeps the analysis in proportion to the program.

use super::trace::Traces;

/// What any program may spend, and what it may spend besides for each event, block and holder.
pub(super) const BASE: usize = 1 << 20;
const FOR_EACH_PART: usize = 8;

/// So many more steps of some work.
pub(super) struct Budget(usize);

/// A budget has run out.
pub(super) struct Exhausted;

impl Budget {
    pub fn new(traces: &Traces) -> Budget {
        let parts: usize = traces.all.iter().map(|it| it.blocks.len() + it.events.len()).sum();
        Budget(BASE + FOR_EACH_PART * (parts + traces.holders.len()))
    }

    /// The budget for steps that take time but no memory.
    pub fn for_search(traces: &Traces) -> Budget {
        Budget(16 * Budget::new(traces).0)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }
}
