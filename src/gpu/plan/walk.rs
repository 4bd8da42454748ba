//! Chooses how a kernel walks its indices.

use super::{Binding, Family, MAX_CHANNELS, WalkParams, reciprocal};
use crate::{
    base::layout::Layout,
    fuse::{Fused, Operand, Origin, are_neighbours},
};

/// Up to this stride, in elements, reading the gaps too is quicker than skipping them.
pub(super) const NEAR: i64 = 4;
/// Likewise where other loads want some of those gaps, as in a pair of pixels.
const SHARED_NEAR: i64 = 8;
/// The most consecutive bytes of a source that one invocation should read.
pub(super) const MAX_STRETCH_BYTES: usize = 32;

/// Rewrites the walked layout and the operands alike, so that the walk has few axes, runs
/// forwards through memory, and ends in an axis of stride 1.
pub(super) fn simplify(walk: &mut Layout, fused: &mut Fused) {
    fused.follow(walk);
    if walk.strides.last() != Some(&1) {
        // A single element reads like the start of a packed array, and so shares its pipeline.
        let row_stride = i64::from(walk.shape.is_empty());
        for (layout, stride) in fused.layouts().map(|layout| (layout, row_stride)).chain([(walk, 1)]) {
            layout.shape.push(1);
            layout.strides.push(stride);
        }
    }
}

/// The longest stride at which an operand is read with its gaps.
pub(super) fn near(fused: &Fused, operand: &Operand) -> i64 {
    let is_beside = |other: &Operand| {
        other.origin == operand.origin
            && (1..SHARED_NEAR).contains(&(other.layout.offset - operand.layout.offset).abs())
            && are_neighbours(&other.layout, &operand.layout)
    };
    if fused.operands.iter().any(is_beside) { SHARED_NEAR } else { NEAR }
}

/// The extent of the last axis, if the one before it leaves no gaps.
pub(super) fn packed_channels(layout: &Layout) -> Option<usize> {
    let ([.., _, channels], [.., pixel, _]) = (&layout.shape[..], &layout.strides[..]) else { return None };
    (*pixel == *channels as i64).then_some(*channels)
}

/// How one dispatch walks a simplified layout.
pub(super) struct Walk<'a> {
    pub family: Family,
    pub layout: &'a Layout,
    pub lanes: usize,
    /// The elements of the destination that each index stands for, and that `layout` counts in.
    pub group: usize,
    /// Whether the last axis may hold up to [`MAX_CHANNELS`] channels, rather than [`NEAR`].
    pub deep_pixels: bool,
    /// Whether every run starts at a multiple of `lanes`, counted from `layout`'s position 0.
    pub on_grid: bool,
    pub destination: Binding,
}

/// The strides of an operand along a row.
#[derive(Clone, Copy)]
pub(super) struct RowStrides {
    /// Whether it needs a stride for channels besides the one for pixels.
    pub periodic: bool,
    pub pixel: i64,
    pub channel: i64,
}

impl Walk<'_> {
    /// The extent of the last axis, if it is short and rows can run through it. Those of a sweep cannot.
    pub fn channels(&self) -> Option<usize> {
        let most = if self.deep_pixels { MAX_CHANNELS } else { NEAR as usize };
        packed_channels(self.layout)
            .filter(|&channels| channels <= most && !matches!(self.family, Family::Sweep { .. }))
    }

    pub fn outer_axes(&self) -> usize {
        self.layout.shape.len() - 1 - usize::from(self.channels().is_some())
    }

    pub fn row_strides(&self, layout: &Layout) -> RowStrides {
        let last = layout.strides[layout.strides.len() - 1];
        let pixel = layout.strides[self.outer_axes()];
        match self.channels() {
            Some(channels) if pixel != last * channels as i64 => RowStrides { periodic: true, pixel, channel: last },
            _ => RowStrides { periodic: false, pixel: last, channel: 0 },
        }
    }

    /// The bytes that a run reads of an operand for each lane; 0 if its lanes lie far apart, and
    /// are read one by one.
    pub fn lane_bytes(&self, fused: &Fused, operand: &Operand) -> usize {
        let strides = self.row_strides(&operand.layout);
        let channels = if strides.periodic { self.channels().unwrap_or(1) } else { 1 };
        let stretches = matches!(operand.origin, Origin::Buffer(_)) && strides.pixel.abs() <= near(fused, operand);
        if stretches { (strides.pixel.unsigned_abs() as usize * operand.ty.size()).div_ceil(channels) } else { 0 }
    }

    /// Gives each element a position. Positions follow the destination's memory, except that the
    /// gaps between its rows lose every whole run that they can. So a run still covers one aligned
    /// chunk of memory, but few invocations fall into a gap and have nothing to do.
    pub fn params(&self) -> WalkParams {
        let (layout, lanes, outer) = (self.layout, self.lanes as i64, self.outer_axes());
        let row = layout.shape[outer..].iter().product::<usize>() as i64;
        let mut params = WalkParams { row: row as i32, lead: (layout.offset % lanes) as i32, ..WalkParams::default() };
        let (mut span, mut short_span) = (row, row);
        for axis in (0..outer).rev() {
            let (steps, stride) = (layout.shape[axis] as i64 - 1, layout.strides[axis]);
            let gap = stride - span;
            let short_stride = short_span + gap.min(lanes + gap % lanes);
            params.axes[axis] = [
                short_stride as i32,
                short_span as i32,
                stride as i32,
                reciprocal(short_stride as usize, layout.shape[axis]) as i32,
            ];
            span += steps * stride;
            short_span += steps * short_stride;
        }
        params.span = short_span as i32;
        params
    }
}
