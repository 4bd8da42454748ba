//! Plans counts of how often each value occurs.

use std::ops::Range;

use super::{
    Family, Planner, WORKGROUP_SIZE,
    access::{MAX_POSITIONS, halve},
    reduce::{advanced, unordered_lanes},
};
use crate::{base::layout::Layout, fuse::Fused, graph::Place};

/// As in `shaders/families/count.wgsl`.
const LOCAL_COUNTS: usize = 4096;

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
        let too_many = layout.count() > MAX_POSITIONS as usize;
        if let Some(misfit) = too_many.then_some(&layout).or_else(|| self.misfit(&fused)) {
            for (fused, half) in halve(misfit, &fused, &layout) {
                self.count_part(fused, &half.shape, counts, bins.clone());
            }
            return;
        }
        let (family, lanes) = (Family::Count { local: bins.end < LOCAL_COUNTS }, unordered_lanes(&fused));
        let block = self.unordered_block(layout.count());
        let mut dispatch = self.describe_terms((family, lanes), &mut fused, shape, true, counts, bins.len());
        let header = &mut dispatch.header;
        (header.first_bin, header.outputs) = (bins.start as u32, bins.len() as u32);
        header.turns = (block / (lanes * WORKGROUP_SIZE)) as u32;
        header.set_groups(layout.count().div_ceil(block));
        self.dispatches.push(dispatch);
    }
}
