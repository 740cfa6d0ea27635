//! How the lent RAM is divided: `[tasks | links | returns | globals | stacks]`.
//!
//! The first three are control, which no reference reaches. The last two are data.

use crate::image::{Body, ImportRow, TaskRow};
use crate::isa::SCRATCH_CELLS;
use crate::machine::Record;
use crate::{LoadError, verify};

/// The most tasks that a script can have, the outermost code and the entry points' included.
pub const MAX_TASKS: usize = 255;

/// The most RAM that a script can use, in cells: far enough below 2³¹ bytes that no sum overflows.
const MAX_CELLS: u32 = 1 << 26;
/// The cells of control that each call under way takes.
pub(crate) const RETURN_CELLS: usize = 2;
/// The cells of spare RAM that go with each extra call of a recursion, control included.
const CELLS_PER_SPARE_CALL: u32 = 6;

/// The least that an image needs.
pub(crate) struct Layout {
    /// Where the links start, after the tasks.
    pub links: usize,
    /// Where the returns start.
    pub returns: usize,
    /// The cells that each stack keeps free above its last frame.
    pub margin: u32,
    calls: u32,
    cells: u32,
    recursive_tasks: u32,
}

impl Layout {
    #[inline]
    pub fn of(body: &Body<'_>) -> Result<Self, LoadError> {
        let tasks = TaskRow::table(body.tasks);
        let links = tasks.len() * Record::CELLS;
        let returns = links + ImportRow::table(body.imports).len();
        let margin = body.operand_cells.saturating_add(SCRATCH_CELLS as u32);
        let (mut calls, mut recursive_tasks) = (0u32, 0);
        let mut cells = body.global_cells.saturating_add(returns as u32);
        if tasks.len() > MAX_TASKS || body.entry_task as usize >= tasks.len() {
            return Err(LoadError::Malformed);
        }
        for task in tasks.iter().map(TaskRow::read) {
            calls += u32::from(task.calls & !TaskRow::RECURSIVE);
            cells = cells.saturating_add(task.cells).saturating_add(margin);
            crate::stay_small();
            recursive_tasks += u32::from(task.calls >= TaskRow::RECURSIVE);
        }
        if cells > MAX_CELLS || calls.max(margin) > u16::MAX.into() {
            return Err(LoadError::Malformed);
        }
        cells += calls * RETURN_CELLS as u32;
        Ok(Self { links, returns, margin, calls, cells, recursive_tasks })
    }

    /// The cells that loading and running need.
    pub fn cells(&self, body: &Body<'_>) -> usize {
        (self.cells as usize).max(self.returns + verify::least_scratch(body.code))
    }

    /// Gives each task its stacks, and the recursive ones equal shares of what `ram_cells` leaves
    /// over. Gives the cells of the returns and of the data.
    #[inline]
    pub fn divide(
        &self,
        body: &Body<'_>,
        ram_cells: usize,
        tasks: &mut [Record],
    ) -> (usize, usize) {
        let spare = ram_cells.min(MAX_CELLS as usize) as u32;
        let share = |total: u32| total.checked_div(self.recursive_tasks).unwrap_or(0);
        let spare = share(spare.saturating_sub(self.cells));
        let more_calls =
            (spare / CELLS_PER_SPARE_CALL).min(share(u32::from(u16::MAX) - self.calls));
        let (mut calls, mut cells) = (0, body.global_cells);
        for (task, row) in
            tasks.iter_mut().zip(TaskRow::table(body.tasks).iter().map(TaskRow::read))
        {
            calls += u32::from(row.calls & !TaskRow::RECURSIVE);
            cells += row.cells + self.margin;
            if row.calls >= TaskRow::RECURSIVE {
                calls += more_calls;
                cells += spare - more_calls * RETURN_CELLS as u32;
            }
            crate::stay_small();
            task.end_stacks_at(cells, calls as u16);
        }
        (calls as usize * RETURN_CELLS, cells as usize)
    }
}

impl Body<'_> {
    /// The bytes of RAM that the script must be lent. One with recursion uses all that it gets.
    pub fn ram_bytes(&self) -> Result<usize, LoadError> {
        Ok(Layout::of(self)?.cells(self) * 4)
    }
}
