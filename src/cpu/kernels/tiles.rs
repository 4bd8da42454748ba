//! Transposes a square of pixels.

use fearless_simd::{dispatch, prelude::*, u8x16, u16x8, u32x4, u64x2};

use super::{Vectors, moves::with_length};

/// The pixels on each side of a tile.
pub(in crate::cpu) const TILE: usize = 64;
const VECTOR_BYTES: usize = 16;

impl Vectors {
    /// Fills a packed tile with the columns of some rows, whose pixels have so many bytes.
    pub fn transpose(self, pixel: usize, rows: &[&[u8]; TILE], tile: &mut [u8]) {
        dispatch!(self.0, simd => match pixel {
            1 => by_squares::<_, u8x16<_>, 16>(simd, rows, tile),
            2 => by_squares::<_, u16x8<_>, 8>(simd, rows, tile),
            4 => by_squares::<_, u32x4<_>, 4>(simd, rows, tile),
            8 => by_squares::<_, u64x2<_>, 2>(simd, rows, tile),
            _ => by_pixels(pixel, rows, tile),
        });
    }
}

/// Each round interleaves the upper half of a square's `N` rows with the lower.
#[inline(always)]
fn by_squares<S: Simd, V: SimdBase<S, ByteVector = u8x16<S>>, const N: usize>(
    simd: S,
    rows: &[&[u8]],
    tile: &mut [u8],
) {
    let row_bytes = TILE / N * VECTOR_BYTES;
    for (down, rows) in rows.as_chunks::<N>().0.iter().enumerate() {
        for (across, out) in tile.chunks_exact_mut(N * row_bytes).take(TILE / N).enumerate() {
            let mut square = [u8x16::splat(simd, 0).bitcast::<V>(); N];
            for (vector, row) in square.iter_mut().zip(rows) {
                *vector = u8x16::from_slice(simd, &row[..row_bytes][across * VECTOR_BYTES..][..VECTOR_BYTES]).bitcast();
            }
            for _ in 0..N.ilog2() {
                let old = square;
                for row in 0..N / 2 {
                    (square[2 * row], square[2 * row + 1]) = old[row].interleave(old[N / 2 + row]);
                }
            }
            for (out, vector) in out.chunks_exact_mut(row_bytes).zip(square) {
                vector.to_bytes().store_slice(&mut out[down * VECTOR_BYTES..][..VECTOR_BYTES]);
            }
        }
    }
}

fn by_pixels(pixel: usize, rows: &[&[u8]; TILE], tile: &mut [u8]) {
    with_length!(pixel, [3, 6, 12, 16], len => {
        for (number, row) in rows.iter().enumerate() {
            for (out, own) in tile.chunks_exact_mut(TILE * len).zip(row.chunks_exact(len)) {
                out[number * len..][..len].copy_from_slice(own);
            }
        }
    });
}
