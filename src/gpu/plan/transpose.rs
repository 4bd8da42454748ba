//! Plans plain transposes of pixels of up to a word.
//!
//! The general kernel reads such pixels one by one. `shaders/families/transpose.wgsl` reads four at a time,
//! but only copies, and needs aligned rows and sides that are multiples of four.

use smallvec::SmallVec;

use super::{
    CHUNK_BYTES, Dispatch, Family, FamilyParams, Grid, Kernel, Planner, TransposeParams, WalkParams, reciprocal, work,
};
use crate::{
    base::layout::Layout,
    fuse::{Fused, Origin},
    graph::Place,
};

// The sides of a tile in pixels, as in the shader.
const TILE_ROWS: usize = 64;
const TILE_WIDTH: usize = 64;
const BYTE_TILE_WIDTH: usize = 192;
/// Workgroups go down this many tiles before they go across, so that those which run together
/// read and write long stretches of memory.
const BAND: usize = 8;
/// The same for pixels of a word, whose tiles have longer rows.
const WORD_BAND: usize = 2;
/// Narrower images would leave most of each tile idle.
const MIN_SIDE: usize = 32;

impl Planner<'_> {
    /// The dispatch for a simplified copy, if that kernel can do it.
    pub(super) fn transpose(&self, fused: &Fused, destination: &Place) -> Option<Dispatch> {
        let ([source], [_]) = (&fused.operands[..], &fused.program.steps[..]) else { return None };
        let Origin::Buffer(buffer) = source.origin else { return None };
        let (ty, last) = (destination.ty, source.layout.shape.len() - 1);
        if last == 0 || buffer == destination.buffer {
            return None;
        }
        let (mut from, mut to) = (source.layout.clone(), destination.layout.clone());
        let channels = if from.strides[last] == 1 { from.shape[last] } else { 1 };
        let x = last - usize::from(channels > 1);
        let y = (0..x).find(|&axis| from.strides[axis].abs() == channels as i64)?;
        let (width, height, pixel_bytes) = (to.shape[x], to.shape[y], channels * ty.size());
        let sides_fit = [width, height].iter().all(|&side| side % 4 == 0 && side >= MIN_SIDE);
        // A tile of words is 32 bytes more than a downlevel device has.
        let tile_fits = pixel_bytes <= 4 && TILE_ROWS * TILE_WIDTH * pixel_bytes <= self.limits.workgroup_bytes;
        if !tile_fits || x > 2 || to.strides[x] != channels as i64 || !sides_fit {
            return None;
        }
        if from.strides[y] < 0 {
            [&mut from, &mut to].into_iter().for_each(|layout| layout.slice(y, height as i64 - 1, -1, height));
        }

        let bindings = [self.binding(destination.buffer, ty, to.span()), self.binding(buffer, ty, from.span())];
        let unit = if pixel_bytes == 4 { CHUNK_BYTES as i64 } else { 4 };
        let units = |elements: i64| {
            Some(elements * ty.size() as i64).filter(|bytes| bytes % unit == 0).map(|bytes| bytes / unit)
        };
        let start = |layout: &Layout, binding: usize| {
            Some((units(layout.offset)? - bindings[binding].offset as i64 / unit) as i32)
        };
        let batch = (x == 2).then(|| 1 - y);
        let stride = |layout: &Layout, axis: Option<usize>| {
            axis.map_or(Some(0), |axis| Some(units(layout.strides[axis])? as i32))
        };
        let images = batch.map_or(1, |axis| to.shape[axis]);
        let tile_width = if pixel_bytes == 1 { BYTE_TILE_WIDTH } else { TILE_WIDTH };
        let (tiles, columns) = (height.div_ceil(TILE_ROWS), width.div_ceil(tile_width));
        let bands = tiles.div_ceil(if pixel_bytes == 4 { WORD_BAND } else { BAND });
        let band = tiles.div_ceil(bands);
        let params = TransposeParams {
            width: width as u32,
            height: height as u32,
            origin: start(&to, 0)?,
            row_stride: stride(&to, Some(y))?,
            image_stride: stride(&to, batch)?,
            source_origin: start(&from, 1)?,
            source_row_stride: stride(&from, Some(x))?,
            source_image_stride: stride(&from, batch)?,
            band: band as u32,
            band_reciprocal: reciprocal(band, images * bands * columns),
            columns: columns as u32,
            columns_reciprocal: reciprocal(columns, images * bands),
            bands: bands as u32,
            bands_reciprocal: reciprocal(bands, images),
            ..TransposeParams::default()
        };
        let kernel = Kernel {
            family: Family::Transpose,
            channels,
            bindings: 1,
            steps: fused.program.steps.clone(),
            ..Kernel::default()
        };
        Some(Dispatch {
            kernel,
            bindings: bindings[..].into(),
            grid: Grid::of(images * bands * band * columns),
            walk: WalkParams { span: to.count() as i32, ..WalkParams::default() },
            family: FamilyParams::Transpose(params),
            sources: SmallVec::new(),
            data: SmallVec::new(),
            work: to.count() as u64 * work::ELEMENT,
        })
    }
}
