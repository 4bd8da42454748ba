//! Plans counts of how often each value occurs.

use std::ops::Range;

use super::{
    CountParams, Counters, Family, FamilyParams, Planner, WORKGROUP_SIZE,
    binding::{MAX_POSITIONS, halve},
    reduce::{advanced, in_c_order, unordered_lanes},
    walk::Walk,
};
use crate::{
    base::layout::{Layout, count},
    fuse::Fused,
    graph::Place,
};

/// The words of workgroup memory that a downlevel device has.
const LOCAL_COUNTS: usize = 4088;
/// The most that a window takes. With more, too few workgroups would run at once.
const MAX_WINDOW: usize = 12288;
/// A random atomic in a buffer costs as much as this many passes over the values.
const MAX_WINDOWS: usize = 12;
/// A workgroup adds its whole window to the buffer, which pays only if it has counted much more.
const WINDOW_BLOCK: usize = 1 << 17;
/// So it takes up to this many such blocks, while that leaves this many workgroups.
const MAX_WINDOW_BLOCKS: usize = 4;
const WINDOW_GROUPS: usize = 256;

impl Planner<'_> {
    pub(super) fn count(&mut self, input: usize, destination: Place) {
        let mut zero = Fused::default();
        zero.program.constant(destination.ty, 0);
        self.map(zero, destination.clone());
        let (fused, shape) = (self.fuse_terms(input), self.nodes[input].shape);
        let (bins, local_window) = (destination.layout.count(), (self.limits.workgroup_bytes / 4).min(MAX_WINDOW));
        let windows_pay = bins <= MAX_WINDOWS * local_window && count(shape) >= 32 * WINDOW_BLOCK;
        let (counters, window) = match bins {
            ..LOCAL_COUNTS => (Counters::Local(LOCAL_COUNTS), bins),
            _ if windows_pay => (Counters::Window(local_window), local_window - 1),
            _ => (Counters::Global, self.fuser.window(destination.ty)),
        };
        for first in (0..bins).step_by(window) {
            let bins = first..bins.min(first + window);
            self.count_part(fused.clone(), shape, &advanced(&destination, first), bins, counters);
        }
    }

    fn count_part(
        &mut self,
        mut fused: Fused,
        shape: &[usize],
        counts: &Place,
        bins: Range<usize>,
        counters: Counters,
    ) {
        let layout = Layout::contiguous(shape);
        let too_many = layout.count() > self.most_terms(&fused).min(MAX_POSITIONS as usize);
        if let Some(misfit) = too_many.then_some(&layout).or_else(|| self.misfit(&fused)) {
            for (fused, half) in halve(misfit, &fused, &layout) {
                self.count_part(fused, &half.shape, counts, bins.clone(), counters);
            }
            return;
        }
        let (family, lanes) = (Family::Count(counters), unordered_lanes(&fused));
        let block = match counters {
            Counters::Window(_) => {
                WINDOW_BLOCK * layout.count().div_ceil(WINDOW_BLOCK * WINDOW_GROUPS).min(MAX_WINDOW_BLOCKS)
            }
            Counters::Local(_) | Counters::Global => self.unordered_block(layout.count()),
        };
        let groups = layout.count().div_ceil(block);
        let (destination, origin) = self.results_binding(counts, bins.len());
        let turns = (block / (lanes * WORKGROUP_SIZE)) as u32;
        let params = CountParams { origin, turns, first_bin: bins.start as u32, bins: bins.len() as u32 };
        let (layout, deep_pixels) = (in_c_order(shape, &mut fused), shape.len() >= 3);
        let walk = Walk { family, layout: &layout, lanes, group: 1, deep_pixels, on_grid: true, destination };
        self.dispatches.push(self.describe(&fused, &walk, FamilyParams::Count(params), groups));
    }
}
