//! Plans plain transposes of pixels of up to a word.
//!
//! The general kernel reads such pixels one by one. `shaders/families/transpose.wgsl` reads four at a time,
//! but only copies. It is quickest on aligned rows and sides that are multiples of four, which pixels of
//! a whole word need.

use smallvec::SmallVec;

use super::{
    CHUNK_BYTES, Dispatch, Family, FamilyParams, Grid, Kernel, Planner, TransposeParams, WalkParams, reciprocal, work,
};
use crate::{
    fuse::{Fused, Origin},
    graph::Place,
};

// The sides of a block and of a tile in pixels, as in the shader.
const BLOCK_SIDE: usize = 4;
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
        let sides_fit = [width, height].iter().all(|&side| side >= MIN_SIDE);
        // A tile of words is 32 bytes more than a downlevel device has.
        let tile_fits = pixel_bytes <= 4 && TILE_ROWS * TILE_WIDTH * pixel_bytes <= self.limits.workgroup_bytes;
        if !tile_fits || x > 2 || to.strides[x] != channels as i64 || !sides_fit {
            return None;
        }
        if from.strides[y] < 0 {
            [&mut from, &mut to].into_iter().for_each(|layout| layout.slice(y, height as i64 - 1, -1, height));
        }

        let bindings = [self.binding(destination.buffer, ty, to.span()), self.binding(buffer, ty, from.span())];
        let batch = (x == 2).then(|| 1 - y);
        // The start, the row stride and the image stride of each, in bytes.
        let places = [(&to, y, 0), (&from, x, 1)].map(|(layout, rows, binding)| {
            let [start, row, image] =
                [layout.offset, layout.strides[rows], batch.map_or(0, |axis| layout.strides[axis])]
                    .map(|n| n * ty.size() as i64);
            [start - bindings[binding].offset as i64, row, image]
        });
        let aligned_unit = if pixel_bytes == 4 { CHUNK_BYTES as i64 } else { 4 };
        let skewed = width % BLOCK_SIDE != 0
            || height % BLOCK_SIDE != 0
            || places.as_flattened().iter().any(|bytes| bytes % aligned_unit != 0);
        if skewed && pixel_bytes == 4 {
            return None;
        }
        let unit = if skewed { 1 } else { aligned_unit };
        let [[origin, row_stride, image_stride], [source_origin, source_row_stride, source_image_stride]] =
            places.map(|place| place.map(|bytes| (bytes / unit) as i32));
        let images = batch.map_or(1, |axis| to.shape[axis]);
        let tile_width = if pixel_bytes == 1 { BYTE_TILE_WIDTH } else { TILE_WIDTH };
        // A skewed tile starts with a block of its neighbour's, and a skewed row reaches into one more word.
        let columns = if skewed {
            (width + BLOCK_SIDE - 1).div_ceil(tile_width - BLOCK_SIDE)
        } else {
            width.div_ceil(tile_width)
        };
        let tiles = height.div_ceil(TILE_ROWS);
        let bands = tiles.div_ceil(if pixel_bytes == 4 { WORD_BAND } else { BAND });
        let band = tiles.div_ceil(bands);
        let params = TransposeParams {
            width: width as u32,
            height: height as u32,
            origin,
            row_stride,
            image_stride,
            source_origin,
            source_row_stride,
            source_image_stride,
            band: band as u32,
            band_reciprocal: reciprocal(band, images * bands * columns),
            columns: columns as u32,
            columns_reciprocal: reciprocal(columns, images * bands),
            bands: bands as u32,
            bands_reciprocal: reciprocal(bands, images),
            source_last: (bindings[1].size / 4 - 1) as u32,
            ..TransposeParams::default()
        };
        let kernel = Kernel {
            family: Family::Transpose { skewed },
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
