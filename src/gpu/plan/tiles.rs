//! Plans a sample whose image no binding holds, by copying that a tile at a time.
//!
//! A tile has a core, and a margin that holds the other taps of the results which the core serves. Along a
//! resized axis those results are a known range. Along any other, a pass visits them all, computes those whose
//! first tap is in the core, and adds them to the zeros that the other passes leave.

use std::ops::Range;

use super::{Limits, Planner};
use crate::{
    base::{
        error::{Result, error},
        layout::count,
    },
    fuse::{Fused, Loops, Source},
    graph::{
        Func, Op, Place,
        sampler::{Centres, IMAGE, MAX_GROUP, SOURCE, Sampler},
    },
};

/// An axis of `[N, H, W, C]`.
#[derive(Clone, Copy)]
struct Axis {
    extent: usize,
    results: usize,
    margin: usize,
    centres: Option<Centres>,
    /// The indices of a core.
    core: usize,
}

impl Axis {
    fn held(self, core: &Range<usize>) -> Range<usize> {
        core.start.saturating_sub(self.margin)..(core.end + self.margin).min(self.extent)
    }

    /// The results that a core may serve.
    fn results(self, core: &Range<usize>) -> Range<usize> {
        let Some(Centres { offset, step }) = self.centres else { return 0..self.results };
        let first_from = |index: usize| match index {
            _ if index == self.extent => self.results,
            _ => ((index as f64 / step - offset).ceil() as usize).min(self.results),
        };
        first_from(core.start)..first_from(core.end)
    }

    /// The first taps of those that it does serve. Taps beyond the image belong to the outermost cores.
    fn served(self, core: &Range<usize>) -> [i32; 2] {
        let bound = |index: usize, edge: usize, beyond| {
            if self.centres.is_some() || index == edge { beyond } else { index as i32 }
        };
        [bound(core.start, 0, i32::MIN), bound(core.end, self.extent, i32::MAX)]
    }
}

impl Planner<'_> {
    pub(super) fn sample_by_tiles(&mut self, index: usize, sampler: &Sampler, destination: Place) -> Result<()> {
        let node = &self.nodes[index];
        let image = &self.nodes[node.inputs[SOURCE]];
        let (from, to, Limits { bindings, binding_bytes, .. }) = (image.shape, node.shape, self.limits);
        let too_long = || {
            let what = format!("the taps or tables that make {to:?} of {from:?}");
            error!(Argument, "eval", "{what} exceed this device's bindings of {binding_bytes} bytes")
        };
        let too_many = || {
            let what = format!("making {to:?} of {from:?}");
            error!(
                Argument,
                "eval", "{what} takes more arrays and tables than this device's {bindings} storage buffers"
            )
        };
        let keeps_images = matches!(self.nodes[node.inputs[IMAGE]].op, Op::Position(_));
        let mut axes = [0, 1, 2, 3].map(|axis| {
            let (margin, centres) = match sampler.axes.get(usize::wrapping_sub(axis, 1)) {
                Some(taps) => (taps.reach + taps.centres.map_or(0, |_| 3), taps.centres),
                None => (0, (axis > 0 || keeps_images).then_some(Centres { offset: 0.0, step: 1.0 })),
            };
            Axis { extent: image.shape[axis], results: node.shape[axis], margin, centres, core: image.shape[axis] }
        });
        shrink_cores(&mut axes, self.fuser.window(image.ty)).ok_or_else(too_long)?;
        if !self.fuser.reaches_tables(index) {
            return Err(too_long());
        }
        let (elements, tiles) =
            (self.fuser.fuse_operand(node.inputs[SOURCE], Loops::Long), axes.map(|own| own.extent.div_ceil(own.core)));
        for tile in 0..count(&tiles) {
            let cores = [0, 1, 2, 3].map(|axis| {
                let start = tile / count(&tiles[axis + 1..]) % tiles[axis] * axes[axis].core;
                start..(start + axes[axis].core).min(axes[axis].extent)
            });
            let results = [0, 1, 2, 3].map(|axis| axes[axis].results(&cores[axis]));
            if results.iter().any(Range::is_empty) {
                continue;
            }
            let mut source =
                self.copy_tile(&elements, image.shape, [0, 1, 2, 3].map(|axis| axes[axis].held(&cores[axis])));
            let is_shared = |axis: usize| axes[axis].centres.is_none() && tiles[axis] > 1;
            source.served = (0..3).any(is_shared).then(|| [0, 1, 2].map(|axis| axes[axis].served(&cores[axis])));
            let (mut fused, mut part) =
                (self.fuser.fuse_with_source(index, source).ok_or_else(too_many)?, destination.clone());
            fused.layouts().chain([&mut part.layout]).for_each(|layout| layout.narrow(&results));
            if (0..3).any(|axis| is_shared(axis) && cores[axis].start > 0) {
                let (found, earlier) = (fused.program.result(), fused.read(part.clone()));
                fused.program.push(Func::Or, node.ty, &[found, earlier]);
            }
            self.map(fused, part);
        }
        Ok(())
    }

    /// Stores these indices of an image, and gives the source that finds each under its index in the whole.
    fn copy_tile(&mut self, elements: &Fused, shape: &[usize], held: [Range<usize>; 4]) -> Source {
        let (mut part, tile) =
            (elements.clone(), self.fuser.scratch(elements.ty(), &held.each_ref().map(ExactSizeIterator::len)));
        part.layouts().for_each(|layout| layout.narrow(&held));
        let mut whole = tile.clone();
        (0..4).for_each(|axis| whole.layout.slice(axis, -(held[axis].start as i64), 1, shape[axis]));
        self.map(part, tile);
        Source::in_memory(whole)
    }
}

/// Halves cores until a tile has at most so many elements. `None` if it would then be nearly all margin.
fn shrink_cores(axes: &mut [Axis; 4], most: usize) -> Option<()> {
    const THINNEST: usize = 8;
    while count(&axes.map(|own| (own.core + 2 * own.margin).min(own.extent))) > most {
        // Images and separate channels need no margins. Of the sides, the one whose margin costs least goes first.
        let free =
            [(0, 1), (3, MAX_GROUP)].into_iter().find(|&(axis, least)| axes[axis].core > least).map(|(axis, _)| axis);
        let can_split = |&axis: &usize| axes[axis].core > (axes[axis].margin / THINNEST).max(1);
        let axis = free.or_else(|| {
            [2, 1]
                .into_iter()
                .filter(can_split)
                .max_by_key(|&axis| THINNEST * axes[axis].core / (axes[axis].margin + 1))
        })?;
        axes[axis].core = axes[axis].core.div_ceil(2);
    }
    Some(())
}
