//! Keeps the analysis in proportion to the program.

/// What any program may spend, and what it may spend besides for each event, block and holder.
pub(super) const BASE: usize = 1 << 20;
const FOR_EACH_PART: usize = 8;

/// So many more steps of some work.
pub(super) struct Budget(usize);

/// A budget has run out.
pub(super) struct Exhausted;

impl Budget {
    /// The budget for a program with so many events, blocks and holders.
    pub fn new(parts: usize) -> Budget {
        Budget(BASE + FOR_EACH_PART * parts)
    }

    /// The budget for steps that take time but no memory.
    pub fn for_search(parts: usize) -> Budget {
        Budget(16 * Budget::new(parts).0)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        self.0 = self.0.checked_sub(steps).ok_or(Exhausted)?;
        Ok(())
    }
}
