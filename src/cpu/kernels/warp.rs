//! The linear warp of bytes, which is one of the [`Linear`](super::linear::Linear) kernels.

use fearless_simd::prelude::*;

use super::{
    GROUP,
    ahead::prefetch,
    group, inlined,
    instructions::{fused, nearest},
    moves::across_an_end,
    widen::vector,
};

/// Gives a word for each lane, whose first few bytes lie between those of four pixels. Its inputs are the memory, and for each
/// lane the i32 distance to its image, its f32 row and column, and the word of a pixel that is outside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) struct Warp {
    /// The place in the memory that distances count from. They are not negative.
    pub start: usize,
    pub strides: [i32; 2],
    pub extents: [i32; 2],
    pub bytes: u32,
    /// Whether a tap outside is the nearest pixel instead.
    pub replicates: bool,
}

/// So many lanes mostly have their taps in the same lines of the cache.
const NEIGHBOURS: usize = 4;

/// The inputs of a group of lanes.
#[derive(Clone, Copy)]
struct Lanes<'a> {
    images: &'a [u8],
    places: [&'a [u8]; 2],
    fills: &'a [u8],
}

impl Lanes<'_> {
    /// The rows and the columns of a vector.
    #[inline(always)]
    fn places<S: Simd>(self, simd: S, number: usize) -> [S::f32s; 2] {
        [vector(simd, self.places[0], number), vector(simd, self.places[1], number)]
    }
}

impl Warp {
    #[inline(always)]
    pub(super) fn run<S: Simd>(self, simd: S, inputs: &[&[u8]], out: &mut [u8]) {
        let (memory, mut corners, mut pairs) = (&inputs[0][self.start..], [0; GROUP], [[0; GROUP]; 2]);
        // Whether eight bytes hold a tap and the one to its right.
        let has_close_pixels = (1..=4).contains(&self.strides[1]);
        for (number, out) in out.as_chunks_mut::<{ 4 * GROUP }>().0.iter_mut().enumerate() {
            let input = inlined!(|own: usize| group(inputs[own], number, 4));
            let lanes = Lanes { images: input(1), places: [input(2), input(3)], fills: input(4) };
            if has_close_pixels
                && self.find_corners(simd, lanes, &mut corners)
                && fetch_pairs(memory, &corners, self.strides[0], &mut pairs).is_some()
            {
                self.blend_pairs(simd, lanes, &pairs, out);
            } else {
                self.tap_by_tap(simd, memory, lanes, out);
            }
        }
    }

    /// Finds the distance to each lane's first tap. Returns whether all taps are inside the image.
    #[inline(always)]
    fn find_corners<S: Simd>(self, simd: S, lanes: Lanes, corners: &mut [u32; GROUP]) -> bool {
        let mut furthest = [S::u32s::splat(simd, 0); 2];
        for (number, corners) in corners.chunks_exact_mut(S::u32s::LEN).enumerate() {
            let mut distance: S::i32s = vector(simd, lanes.images, number);
            for (side, place) in lanes.places(simd, number).into_iter().enumerate() {
                let index = place.floor().to_int::<S::i32s>();
                furthest[side] = furthest[side].max(index.cast_unsigned());
                distance += index * self.strides[side];
            }
            distance.cast_unsigned().store_slice(corners);
        }
        let is_inside = inlined!(|side: usize| furthest[side].reduce_max() < (self.extents[side] - 1).cast_unsigned());
        is_inside(0) && is_inside(1)
    }

    /// Blends what [`fetch_pairs`] has fetched.
    #[inline(always)]
    fn blend_pairs<S: Simd>(self, simd: S, lanes: Lanes, pairs: &[[u64; GROUP]; 2], out: &mut [u8]) {
        let shift = 8 * self.strides[1].cast_unsigned();
        for (number, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            let taps = inlined!(|row: usize| {
                let half =
                    inlined!(|half| vector::<S, S::u64s>(simd, bytemuck::bytes_of(&pairs[row]), 2 * number + half));
                let low_words =
                    inlined!(|a: S::u64s, b: S::u64s| a.bitcast::<S::u32s>().unzip_low(b.bitcast::<S::u32s>()));
                [low_words(half(0), half(1)), low_words(half(0) >> shift, half(1) >> shift)]
            });
            let ([a, b], [c, d]) = (taps(0), taps(1));
            self.blend::<S>([a, b, c, d], lanes.places(simd, number)).to_bytes().store_slice(out);
        }
    }

    /// Serves any strides and any places.
    #[inline(always)]
    fn tap_by_tap<S: Simd>(self, simd: S, memory: &[u8], lanes: Lanes, out: &mut [u8]) {
        let len = S::i32s::LEN;
        let (mut distances, mut words, mut are_inside) = ([[0; GROUP]; 4], [[0; GROUP]; 4], [[0; GROUP]; 4]);
        for number in 0..GROUP / len {
            let taps = self.taps::<S>(vector(simd, lanes.images, number), lanes.places(simd, number));
            for (tap, (distance, is_inside)) in taps.into_iter().enumerate() {
                distance.store_slice(&mut distances[tap][number * len..][..len]);
                is_inside.store_slice(&mut are_inside[tap][number * len..][..len]);
            }
        }
        for lane in (0..GROUP).step_by(NEIGHBOURS) {
            for tap in [0, 3] {
                prefetch(memory.as_ptr().addr().wrapping_add(distances[tap][lane] as usize));
            }
        }
        fetch(memory, distances.as_flattened(), words.as_flattened_mut());
        for (number, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            let tap = inlined!(|tap: usize| {
                let part = inlined!(|all: &[u32; GROUP]| S::u32s::from_slice(simd, &all[number * len..][..len]));
                let fill: S::u32s = vector(simd, lanes.fills, number);
                fill ^ (fill ^ part(&words[tap])) & part(&are_inside[tap])
            });
            self.blend::<S>([tap(0), tap(1), tap(2), tap(3)], lanes.places(simd, number)).to_bytes().store_slice(out);
        }
    }

    /// The distances to the pixels nearest the four taps of some places, row by row. Each comes with all ones if it counts.
    #[inline(always)]
    fn taps<S: Simd>(self, image: S::i32s, places: [S::f32s; 2]) -> [(S::u32s, S::u32s); 4] {
        let along = inlined!(|side: usize, number: i32| {
            let index = places[side].floor().to_int::<S::i32s>() + number;
            let nearest = index.max(0).min(self.extents[side] - 1);
            (nearest * self.strides[side], nearest.simd_eq(if self.replicates { nearest } else { index }))
        });
        let (rows, columns) = ([along(0, 0), along(0, 1)], [along(1, 0), along(1, 1)]);
        let tap = inlined!(|row: usize, column: usize| {
            let ((down, has_row), (across, has_column)) = (rows[row], columns[column]);
            ((image + down + across).cast_unsigned(), (has_row & has_column).to_vector().cast_unsigned())
        });
        [tap(0, 0), tap(0, 1), tap(1, 0), tap(1, 1)]
    }

    #[inline(always)]
    fn blend<S: Simd>(self, taps: [S::u32s; 4], [row, column]: [S::f32s; 2]) -> S::u32s {
        let (down, across) = (row - row.floor(), column - column.floor());
        let between = inlined!(|a: S::f32s, b: S::f32s, fraction| fused(fraction, b - a, a));
        let mut word = S::u32s::splat(down.token(), 0);
        for shift in (0..self.bytes).map(|byte| 8 * byte) {
            let tap = inlined!(|tap: usize| (taps[tap] >> shift & 0xFF).cast_signed().to_float::<S::f32s>());
            let value = between(between(tap(0), tap(1), across), between(tap(2), tap(3), across), down);
            word |= nearest::<S>(value, u8::MAX.into()).cast_unsigned() << shift;
        }
        word
    }
}

/// The eight bytes at each of some distances, and those a row further. `None` if any lie beyond the memory.
#[inline(never)]
fn fetch_pairs(memory: &[u8], corners: &[u32; GROUP], row: i32, pairs: &mut [[u64; GROUP]; 2]) -> Option<()> {
    for corner in corners.iter().step_by(NEIGHBOURS) {
        prefetch(memory.as_ptr().addr().wrapping_add(corner.wrapping_add_signed(row) as usize));
    }
    let last = memory.len().checked_sub(size_of::<u64>())?;
    let pair = |distance: u32| {
        let start = Some(distance as usize).filter(|&start| start <= last)?;
        memory[start..].first_chunk().copied().map(u64::from_le_bytes)
    };
    for (lane, &corner) in corners.iter().enumerate() {
        (pairs[0][lane], pairs[1][lane]) = (pair(corner)?, pair(corner.wrapping_add_signed(row))?);
    }
    Some(())
}

/// The word at each of some distances.
#[inline(never)]
fn fetch(memory: &[u8], distances: &[u32], words: &mut [u32]) {
    const UNROLLED: usize = 8;
    for (words, distances) in words.as_chunks_mut::<UNROLLED>().0.iter_mut().zip(distances.as_chunks::<UNROLLED>().0) {
        for (word, &distance) in words.iter_mut().zip(distances) {
            let bytes =
                memory.get(distance as usize..distance as usize + size_of::<u32>()).and_then(<[u8]>::first_chunk);
            *word = u32::from_le_bytes(bytes.copied().unwrap_or_else(|| across_an_end(memory, distance.into())));
        }
    }
}
