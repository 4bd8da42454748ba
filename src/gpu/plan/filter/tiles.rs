//! Plans a filter whose source no binding holds, by copying that a tile at a time.
//!
//! A tile has a core, and the margins that its windows reach. It is filtered as an image of its own, of whose results
//! only the core's are taken. So the border shows only where an edge of the tile is one of the image.

use std::ops::Range;

use crate::{
    base::{
        error::{Result, error},
        layout::{Layout, View, count},
    },
    fuse::{Fused, Loops, Part, Source},
    gpu::plan::Planner,
    graph::{
        Place,
        border::Border,
        filter::{Filter, MAX_STENCIL_CHANNELS, SOURCE},
    },
};

/// An axis of `[B, D, H, W, C]`.
#[derive(Clone, Copy)]
struct Axis {
    extent: usize,
    margin: usize,
    wraps: bool,
    /// The indices of a core, and the fewest that it may have.
    core: usize,
    least: usize,
}

impl Axis {
    /// The positions that a tile holds. They go beyond the image only where that wraps around.
    fn held(self, core: &Range<usize>) -> Range<i64> {
        let (start, end) = (core.start as i64 - self.margin as i64, (core.end + self.margin) as i64);
        if self.wraps && self.core < self.extent { start..end } else { start.max(0)..end.min(self.extent as i64) }
    }

    fn most_held(self) -> usize {
        let len = self.core + 2 * self.margin;
        if self.wraps && self.core < self.extent { len } else { len.min(self.extent) }
    }

    /// The indices that some positions read, in stretches. Each comes with its own place among them.
    fn stretches(self, held: &Range<i64>) -> Vec<[Range<usize>; 2]> {
        let (mut stretches, mut position) = (Vec::new(), held.start);
        while position < held.end {
            let (index, place) = (position.rem_euclid(self.extent as i64) as usize, (position - held.start) as usize);
            let len = (self.extent - index).min((held.end - position) as usize);
            stretches.push([index..index + len, place..place + len]);
            position += len as i64;
        }
        stretches
    }
}

impl Planner<'_> {
    pub(in crate::gpu::plan) fn filter_by_tiles(
        &mut self,
        index: usize,
        filter: &Filter,
        mut destination: Place,
    ) -> Result<()> {
        let (node, window) = (&self.nodes[index], filter.window);
        let [images, height, columns, group] = node.shape[..] else { unreachable!("it has four axes") };
        let shape = [images / filter.depth, filter.depth, height, columns / filter.spacing, filter.spacing * group];
        let mut axes: [Axis; 5] = std::array::from_fn(|axis| {
            let (before, after) = if (1..4).contains(&axis) { window.margins(axis - 1) } else { (0, 0) };
            // A stencil counts on its spacing, if that is short.
            let least = if axis == 4 { MAX_STENCIL_CHANNELS } else { 1 };
            let (extent, margin) = (shape[axis], before.max(after));
            Axis { extent, margin, wraps: filter.border == Border::Wrap, core: extent, least: least.max(margin / 8) }
        });
        let mut elements = self.fuser.fuse_operand(node.inputs[SOURCE], Loops::Long);
        let too_long = || {
            let (what, bytes) = (format!("a window of {:?} taps", window.size), self.limits.binding_bytes);
            error!(Argument, "eval", "{what}, or its table, exceeds this device's bindings of {bytes} bytes")
        };
        if !self.fuser.reaches_tables(index) || shrink_cores(&mut axes, self.fuser.window(elements.ty())).is_none() {
            return Err(too_long());
        }
        let split = View::Reshape(shape[..].into());
        for layout in elements.layouts().chain([&mut destination.layout]) {
            assert!(layout.apply(&split), "any axis can be split");
        }

        let tiles = axes.map(|own| own.extent.div_ceil(own.core));
        for tile in indices(tiles) {
            let cores: [_; 5] = std::array::from_fn(|axis| {
                let Axis { extent, core, .. } = axes[axis];
                tile[axis] * core..((tile[axis] + 1) * core).min(extent)
            });
            let held: [_; 5] = std::array::from_fn(|axis| axes[axis].held(&cores[axis]));
            let copy = self.copy_stretches(&elements, std::array::from_fn(|axis| axes[axis].stretches(&held[axis])));
            let [batch, depth, height, width, channels] = copy.layout.shape[..] else {
                unreachable!("it has five axes")
            };
            let (spacing, first_image) = (channels / group, cores[0].start * filter.depth);
            let part = Part { shape: [batch * depth, height, width * spacing, group], depth, spacing, first_image };
            let source = Source::in_memory(Place { layout: Layout::contiguous(&part.shape), ..copy });
            let mut fused = self.fuser.fuse_part(index, source, part);
            let own: [_; 5] = std::array::from_fn(|axis| {
                let start = (cores[axis].start as i64 - held[axis].start) as usize;
                start..start + cores[axis].len()
            });
            let results = &mut fused.operands[0].layout;
            assert!(results.apply(&View::Reshape(copy.layout.shape)), "any axis can be split");
            results.narrow(&own);
            let mut core = destination.clone();
            core.layout.narrow(&cores);
            self.filter(fused, &core);
        }
        Ok(())
    }

    /// Stores some stretches of each axis of a program, side by side.
    fn copy_stretches(&mut self, elements: &Fused, stretches: [Vec<[Range<usize>; 2]>; 5]) -> Place {
        let tile = self.fuser.scratch(elements.ty(), &stretches.each_ref().map(|own| own[own.len() - 1][1].end));
        for block in indices(stretches.each_ref().map(Vec::len)) {
            let ranges = |side: usize| [0, 1, 2, 3, 4].map(|axis| stretches[axis][block[axis]][side].clone());
            let (mut fused, mut copy) = (elements.clone(), tile.clone());
            fused.layouts().for_each(|layout| layout.narrow(&ranges(0)));
            copy.layout.narrow(&ranges(1));
            self.map(fused, copy);
        }
        tile
    }
}

/// Each index of a shape, in C order.
fn indices(shape: [usize; 5]) -> impl Iterator<Item = [usize; 5]> {
    (0..count(&shape)).map(move |index| std::array::from_fn(|axis| index / count(&shape[axis + 1..]) % shape[axis]))
}

/// Halves cores until a tile has at most so many elements. `None` if it would then be nearly all margin.
fn shrink_cores(axes: &mut [Axis; 5], most: usize) -> Option<()> {
    while count(&axes.map(Axis::most_held)) > most {
        // The axis whose margin costs least goes first, and of equals the outermost.
        let worth = |&axis: &usize| (8 * axes[axis].core).checked_div(axes[axis].margin).unwrap_or(usize::MAX);
        let axis = (0..5).rev().filter(|&axis| axes[axis].core > axes[axis].least).max_by_key(worth)?;
        axes[axis].core = axes[axis].core.div_ceil(2);
    }
    Some(())
}
