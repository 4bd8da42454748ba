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

impl Warp {
    #[inline(always)]
    pub(super) fn run<S: Simd>(self, simd: S, inputs: &[&[u8]], out: &mut [u8]) {
        let (memory, len) = (&inputs[0][self.start..], S::i32s::LEN);
        let (mut distances, mut words, mut are_inside) = ([[0; GROUP]; 4], [[0; GROUP]; 4], [[0; GROUP]; 4]);
        for (number, out) in out.as_chunks_mut::<{ 4 * GROUP }>().0.iter_mut().enumerate() {
            let input = inlined!(|own: usize| group(inputs[own], number, 4));
            let (images, places, fills) = (input(1), [input(2), input(3)], input(4));
            for own in 0..GROUP / len {
                let taps = self
                    .taps::<S>(vector(simd, images, own), [vector(simd, places[0], own), vector(simd, places[1], own)]);
                for (tap, (distance, is_inside)) in taps.into_iter().enumerate() {
                    distance.store_slice(&mut distances[tap][own * len..][..len]);
                    is_inside.store_slice(&mut are_inside[tap][own * len..][..len]);
                }
            }
            for lane in (0..GROUP).step_by(NEIGHBOURS) {
                for tap in [0, 3] {
                    prefetch(memory.as_ptr().addr().wrapping_add(distances[tap][lane] as usize));
                }
            }
            fetch(memory, distances.as_flattened(), words.as_flattened_mut());
            for (own, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
                let tap = inlined!(|tap: usize| {
                    let part = inlined!(|all: &[u32; GROUP]| S::u32s::from_slice(simd, &all[own * len..][..len]));
                    let fill: S::u32s = vector(simd, fills, own);
                    fill ^ (fill ^ part(&words[tap])) & part(&are_inside[tap])
                });
                let fraction = inlined!(|side: usize| {
                    let place: S::f32s = vector(simd, places[side], own);
                    place - place.floor()
                });
                self.blend::<S>([tap(0), tap(1), tap(2), tap(3)], [fraction(0), fraction(1)])
                    .to_bytes()
                    .store_slice(out);
            }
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
    fn blend<S: Simd>(self, taps: [S::u32s; 4], [down, across]: [S::f32s; 2]) -> S::u32s {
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
