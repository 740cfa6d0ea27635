//! The only way to a [`Machine`]: linking and verifying an image in the lent RAM.

use super::{Attempt, Bounds, Link, Machine, NO_WORK, Record, Registers, widen};
use crate::image::{Body, FunctionRow, ImportRow};
use crate::layout::Layout;
use crate::verify::{most_scratch, verify};
use crate::{LoadError, clear};
use core::ptr::{null, null_mut};

/// The most that a frame can reach past the end of the RAM before its call is refused.
const MAX_FRAME_BYTES: usize = 4 << 16;

impl Machine {
    /// # Safety
    /// The caller keeps all three borrows for as long as the machine.
    #[inline(always)]
    pub(crate) unsafe fn load(
        body: &Body<'_>,
        ram: &mut [u32],
        firmware: &[Link],
    ) -> Result<Self, LoadError> {
        let layout = Layout::of(body)?;
        let needed = layout.cells(body);
        let too_small = LoadError::NeedsRam(needed as u32 * 4);
        // Addresses are compared, so leave out RAM so high that a frame could wrap around.
        let below_top = (usize::MAX - MAX_FRAME_BYTES).saturating_sub(ram.as_ptr().addr()) / 4;
        let ram_cells = ram.len().min(below_top);
        let scratch = most_scratch(body.code).max(1);
        let zeroed = needed.max(ram_cells.min(layout.returns + scratch));
        let used = ram.get_mut(..zeroed).filter(|_| needed <= ram_cells).ok_or(too_small)?;
        clear(used);

        let (control, marks) = used.split_at_mut_checked(layout.returns).ok_or(too_small)?;
        let links = control.get_mut(layout.links..).ok_or(too_small)?;
        for (link, row) in links.iter_mut().zip(ImportRow::table(body.imports)) {
            let hash = ImportRow::read(row).hash;
            let function = firmware.iter().find(|row| row.hash == hash && !row.is_spawn_hook);
            let function = function.ok_or(LoadError::MissingFunction(hash))?;
            *link = core::ptr::from_ref(function).addr() as u32;
        }
        let arity = |import: usize| {
            // SAFETY: each link is the address of a row of `firmware`.
            let function = unsafe { &*widen(firmware.as_ptr(), *links.get(import)?) };
            Some((function.takes.into(), (i16::from(function.takes) + function.growth) as usize))
        };
        verify(body, marks.chunks_mut(scratch).next().ok_or(too_small)?, &arity)?;

        let task_count = layout.links / Record::CELLS;
        let base = ram.as_mut_ptr();
        // SAFETY: the RAM holds at least what `layout` needs, and `divide` hands out no more than
        // `ram_cells`. Any bits are a `Record`.
        let (returns, data, data_cells) = unsafe {
            let tasks = core::slice::from_raw_parts_mut(base.cast::<Record>(), task_count);
            let (return_cells, data_cells) = layout.divide(body, ram_cells, tasks);
            let returns = base.add(layout.returns);
            // What a recursion got beyond the need must not show what the firmware left there.
            let spare = (layout.returns + return_cells + data_cells).saturating_sub(zeroed);
            clear(core::slice::from_raw_parts_mut(base.add(zeroed), spare));
            (returns, returns.add(return_cells), data_cells)
        };
        let functions = FunctionRow::table(body.functions);
        let (fp, sp, rp) = (null_mut(), null_mut(), null_mut());
        Ok(Self {
            registers: Registers { ip: null(), fp, sp, rp, settled: 0, top: 0, work: NO_WORK },
            bounds: Bounds {
                data: data.cast(),
                fence: (data_cells as u32 - 1) * 4,
                constant_bytes: body.constants.len() as u32,
                constants: body.constants.as_ptr(),
                before_code: body.code.as_ptr().wrapping_sub(1),
                functions: functions.as_ptr(),
                function_count: functions.len() as u32,
                stack_limit: null_mut(),
                return_limit: null_mut(),
            },
            links: base.wrapping_add(layout.links),
            firmware: firmware.as_ptr(),
            spawn_hook: firmware.last().and_then(Link::spawn_hook),
            host: null_mut(),
            tasks: base.cast(),
            returns: returns.cast(),
            global_cells: body.global_cells,
            margin: layout.margin as u16,
            task_count: task_count as u8,
            current: 0,
            attempt: Attempt::First,
        })
    }
}
