//! Plans counts of how often each value occurs.

use std::ops::Range;

use super::{
    CountParams, Family, FamilyParams, Planner, WORKGROUP_SIZE,
    binding::{MAX_POSITIONS, halve},
    reduce::{advanced, in_c_order, unordered_lanes},
    walk::Walk,
};
use crate::{base::layout::Layout, fuse::Fused, graph::Place};

/// As in `shaders/families/count.wgsl`.
const LOCAL_COUNTS: usize = 4088;

impl Planner<'_> {
    pub(super) fn count(&mut self, input: usize, destination: Place) {
        let mut zero = Fused::default();
        zero.program.constant(destination.ty, 0);
        self.map(zero, destination.clone());
        let (fused, shape) = (self.fuse_terms(input), self.nodes[input].shape);
        let (bins, window) = (destination.layout.count(), self.fuser.window(destination.ty));
        for first in (0..bins).step_by(window) {
            self.count_part(fused.clone(), shape, &advanced(&destination, first), first..bins.min(first + window));
        }
    }

    fn count_part(&mut self, mut fused: Fused, shape: &[usize], counts: &Place, bins: Range<usize>) {
        let layout = Layout::contiguous(shape);
        let too_many = layout.count() > self.most_terms(&fused).min(MAX_POSITIONS as usize);
        if let Some(misfit) = too_many.then_some(&layout).or_else(|| self.misfit(&fused)) {
            for (fused, half) in halve(misfit, &fused, &layout) {
                self.count_part(fused, &half.shape, counts, bins.clone());
            }
            return;
        }
        let (family, lanes) = (Family::Count { local: bins.end < LOCAL_COUNTS }, unordered_lanes(&fused));
        let block = self.unordered_block(layout.count());
        let groups = layout.count().div_ceil(block);
        let (destination, origin) = self.results_binding(counts, bins.len());
        let turns = (block / (lanes * WORKGROUP_SIZE)) as u32;
        let params = CountParams { origin, turns, first_bin: bins.start as u32, bins: bins.len() as u32 };
        let (layout, deep_pixels) = (in_c_order(shape, &mut fused), shape.len() >= 3);
        let walk = Walk { family, layout: &layout, lanes, deep_pixels, on_grid: true, destination };
        self.dispatches.push(self.describe(&fused, &walk, FamilyParams::Count(params), groups));
    }
}
