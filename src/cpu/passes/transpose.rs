//! Copies that turn an image's columns into rows. They go a tile at a time, and so use all of each line of the cache.

use super::{Context, shared::Shared};
use crate::{
    base::{error::Result, threads::Threads},
    cpu::{
        kernels::{CACHE_LINE, Vectors, ahead::prefetch, tiles::TILE},
        machine::Supplies,
        walk::{Access, Cursor, LANES, ROWS, Walk},
    },
    fuse::{Fused, Origin},
    graph::Place,
};

/// With more, a tile would not fit a first-level cache, and a map does as well.
const MAX_PIXEL_BYTES: usize = 16;
/// See [`Code::cost`](crate::cpu::code::Code::cost). This is for each byte.
const COST: usize = 6;

pub(in crate::cpu) struct Transpose {
    /// Its lanes and rows are those of the destination.
    walk: Walk,
    source: usize,
    /// These count bytes.
    from: Access,
    to: Access,
    pixel: usize,
    vectors: Vectors,
}

impl Transpose {
    /// `None` unless a program is such a copy of packed pixels, with room for a tile.
    pub fn plan(context: Context, fused: &Fused, destination: &Place) -> Option<Self> {
        let ([operand], [_]) = (&fused.operands[..], &fused.program.steps[..]) else { return None };
        let Origin::Buffer(source) = operand.origin else { return None };
        let (mut fused, mut to, size) = (fused.clone(), destination.layout.clone(), destination.ty.size());
        fused.follow(&mut to);
        let (mut from, last) = (fused.operands.swap_remove(0).layout, to.shape.len().checked_sub(1)?);
        let channels = if [from.strides[last], to.strides[last]] == [1, 1] { to.shape[last] } else { 1 };
        let lanes = last.checked_sub(usize::from(channels > 1))?;
        let rows = (0..lanes).find(|&axis| from.strides[axis].abs() == channels as i64)?;
        let (height, pixel) = (to.shape[rows], channels * size);
        let has_tiles = height.min(to.shape[lanes]) >= TILE && pixel <= MAX_PIXEL_BYTES;
        if !has_tiles || to.strides[lanes] != channels as i64 || source == destination.buffer || !to.is_nested() {
            return None;
        }
        if from.strides[rows] < 0 {
            [&mut from, &mut to].into_iter().for_each(|layout| layout.slice(rows, height as i64 - 1, -1, height));
        }
        let others = (0..lanes).rev().filter(|&axis| axis != rows);
        let walk = Walk::new(&to.shape, [lanes, rows].into_iter().chain(others).map(Some));
        let [from, to] = [from, to].map(|layout| walk.access(&layout).scaled(size));
        Some(Self { walk, source, from, to, pixel, vectors: context.vectors })
    }

    pub fn run(&self, supplies: Supplies, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let (walk, destination) = (&self.walk, Shared::new(destination));
        let [width, height] = [LANES, ROWS].map(|axis| walk.extents[axis]);
        let (images, bands) = (walk.lanes() / width / height, height.div_ceil(TILE));
        let count = threads.wanted(walk.lanes().saturating_mul(COST * self.pixel));
        let tile = |_| supplies.scratch.take(TILE * TILE * self.pixel);
        threads.share(&mut (0..count).map(tile).collect::<Result<Vec<_>>>()?, images * bands, |tile, task| {
            let first = walk.cursor((task / bands * height + task % bands * TILE) * width);
            self.band(supplies.buffers[self.source], first, tile, &destination);
        });
        Ok(())
    }

    /// Stores a tile's height of rows, which no other call does. A tile that would cross an edge is moved back inside.
    #[expect(unsafe_code, reason = "threads write to parts of one buffer that are interleaved")]
    fn band(&self, source: &[u8], mut at: Cursor, tile: &mut [u8], destination: &Shared) {
        let [last_left, last_top] = [LANES, ROWS].map(|axis| (self.walk.extents[axis] - TILE) as i64);
        let (skipped, len) = ((at.index[ROWS] - last_top).max(0), TILE * self.pixel);
        at.index[ROWS] -= skipped;
        for left in (0..last_left).step_by(TILE).chain([last_left]) {
            at.index[LANES] = left;
            let (from, to, step) = (self.from.at(&at), self.to.at(&at), self.from.strides[LANES]);
            let rows = std::array::from_fn(|row| &source[(from + row as i64 * step) as usize..][..len]);
            self.vectors.transpose(self.pixel, &rows, tile);
            for (row, own) in (0..).zip(tile.chunks_exact(len)).skip(skipped as usize) {
                // SAFETY: the destination is nested, so these pixels of a row hold no element of another band.
                let out = unsafe { destination.part((to + row * self.to.strides[ROWS]) as usize, len) };
                let below = rows[row as usize].as_ptr().addr().wrapping_add_signed(TILE as isize * step as isize);
                for offset in (0..len).step_by(CACHE_LINE) {
                    prefetch(below.wrapping_add(offset));
                    prefetch(out.as_ptr().addr().wrapping_add(len + offset));
                }
                out.copy_from_slice(own);
            }
        }
    }
}
