//! Images as bits, and the runs among those.
//!
//! A line is one row or two. A run is some consecutive columns of it that each have a pixel, and those are connected.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{dispatch, prelude::*};

use super::Batch;
use crate::{
    base::error::Result,
    cpu::memory::Block,
    graph::objects::{Linking, STRONG},
};

pub(super) const STRIP: usize = 64;

/// So many columns of a line.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Strip {
    /// The bits of its first row and of its last, and of the strong pixels of either.
    pub rows: [u64; 2],
    pub strong: u64,
    /// The columns at which runs start, and how many start before these in the line.
    pub starts: u64,
    pub earlier: u64,
}

impl Strip {
    /// How many runs of its line start up to a column.
    #[inline(always)]
    pub fn runs_through(&self, column: u32) -> usize {
        self.earlier as usize + (self.starts << (u64::BITS - 1 - column)).count_ones() as usize
    }
}

/// The places of the bits that are set.
#[inline(always)]
pub(super) fn columns(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let column = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        column
    })
}

/// Runs are numbered from 1, through all lines of all images.
pub(super) struct Runs {
    strips: Block,
    per_line: usize,
    pub per_image: usize,
    /// For each line, and one more: the runs before it.
    pub before: Vec<usize>,
}

impl Runs {
    pub fn of(batch: Batch, Linking { rows, .. }: Linking) -> Result<Self> {
        let (per_line, per_image) = (batch.width.div_ceil(STRIP), batch.height.div_ceil(rows));
        let (lines, each) = (batch.images * per_image, batch.share_of(batch.images * per_image));
        let mut strips = batch.scratch.take(lines * per_line * size_of::<Strip>())?;
        let mut before = crate::base::memory::allocate(lines + 1)?;
        let parts = bytemuck::cast_slice_mut(&mut strips).chunks_mut(each * per_line).zip(before[1..].chunks_mut(each));
        batch.each(parts, |task, (strips, counts)| {
            for ((strips, count), line) in strips.chunks_mut(per_line).zip(counts.iter_mut()).zip(task * each..) {
                let y = line % per_image * rows;
                let pixels = &batch.pixels[(line / per_image * batch.height + y) * batch.width..];
                let pixels = &pixels[..rows.min(batch.height - y) * batch.width];
                *count = dispatch!(batch.vectors.level(), simd => pack(simd, pixels.split_at(batch.width), strips));
            }
        });
        (0..lines).for_each(|line| before[line + 1] += before[line]);
        Ok(Self { strips, per_line, per_image, before })
    }

    pub fn lines(&self) -> usize {
        self.before.len() - 1
    }

    #[inline(always)]
    pub fn line(&self, line: usize) -> &[Strip] {
        &bytemuck::cast_slice(&self.strips)[line * self.per_line..][..self.per_line]
    }
}

/// Fills the strips of a line from its rows, of which the second may be empty. Returns its runs.
#[inline(always)]
fn pack<S: Simd>(simd: S, (first, second): (&[u8], &[u8]), strips: &mut [Strip]) -> usize {
    let (mut earlier, mut carry) = (0, 0);
    for (number, strip) in strips.iter_mut().enumerate() {
        let upper = flags(simd, &first[number * STRIP..]);
        let lower = if second.is_empty() { upper } else { flags(simd, &second[number * STRIP..]) };
        let either = upper[0] | lower[0];
        let starts = either & !(either << 1 | carry);
        *strip = Strip { rows: [upper[0], lower[0]], strong: upper[1] | lower[1], starts, earlier };
        (earlier, carry) = (earlier + u64::from(starts.count_ones()), either >> (STRIP - 1));
    }
    earlier as usize
}

/// The bits of the first bytes that are not zero, and of those that are strong.
#[inline(always)]
fn flags<S: Simd>(simd: S, row: &[u8]) -> [u64; 2] {
    let (mut padded, mut flags) = ([0; STRIP], [0; 2]);
    let bytes = match row.first_chunk::<STRIP>() {
        Some(bytes) => bytes,
        None => {
            padded[..row.len()].copy_from_slice(row);
            &padded
        }
    };
    for (number, bytes) in bytes.chunks_exact(S::u8s::LEN).enumerate() {
        let (bytes, place) = (S::u8s::from_slice(simd, bytes), number * S::u8s::LEN);
        flags[0] |= bytes.simd_gt(0).to_bitmask() << place;
        flags[1] |= bytes.simd_ge(STRONG).to_bitmask() << place;
    }
    flags
}
