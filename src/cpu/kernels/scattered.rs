//! Takes elements from any places, a vector at a time.

use fearless_simd::prelude::*;

use super::{
    Vectors,
    shuffles::{Shuffled, copy_within_bounds, vectors_of, with_vector},
};

/// It is quick where the elements of neighbouring results lie close together.
pub(in crate::cpu) struct Shuffle {
    vectors: Vectors,
    pieces: Vec<Piece>,
    /// Each piece has a vector of these, into the one or two vectors at its place in the source.
    indices: Vec<u8>,
    needs_two: bool,
    /// The bytes of all its results.
    len: usize,
}

/// Two places, in bytes. A piece stores a whole vector, of which the next overwrites what it does not need.
#[derive(Clone, Copy)]
struct Piece {
    source: i64,
    result: u32,
}

/// Cuts positions into runs of up to so many, which lie within some reach. Each comes with its lowest.
fn runs(mut positions: &[i64], most: usize, reach: usize) -> impl Iterator<Item = (i64, &[i64])> {
    std::iter::from_fn(move || {
        let (mut low, mut high, mut len) = (*positions.first()?, positions[0], 0);
        for &position in &positions[..most.min(positions.len())] {
            if position.max(high) - position.min(low) >= reach as i64 {
                break;
            }
            (low, high, len) = (position.min(low), position.max(high), len + 1);
        }
        Some((low, positions.split_off(..len)?))
    })
}

impl Shuffle {
    /// The positions count elements of a size.
    pub fn new(vectors: Vectors, size: usize, positions: &[i64]) -> Self {
        /// So many elements tell whether pieces of two vectors are worth their time, which is half as long again.
        const SAMPLE: usize = 512;
        let (vector, each) = (vectors.shuffled_bytes(), vectors.shuffled_bytes() / size);
        let count = |reach| runs(&positions[..SAMPLE.min(positions.len())], each, reach).count();
        let needs_two = 3 * count(2 * each) < 2 * count(each);
        let (mut pieces, mut indices, mut len) = (Vec::new(), Vec::with_capacity(2 * size * positions.len()), 0);
        for (low, run) in runs(positions, each, if needs_two { 2 * each } else { each }) {
            let start = indices.len();
            indices.resize(start + vector, 0);
            for (byte, index) in indices[start..][..run.len() * size].iter_mut().enumerate() {
                *index = (((run[byte >> size.ilog2()] - low) as usize * size) | byte & (size - 1)) as u8;
            }
            pieces.push(Piece { source: low * size as i64, result: len as u32 });
            len += run.len() * size;
        }
        Self { vectors, pieces, indices, needs_two, len }
    }

    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// Puts the elements at the start of `out`, and may overwrite the rest.
    pub fn run(&self, source: &[u8], place: i64, out: &mut [u8]) {
        self.repeat(1, source, [place, 0], out);
    }

    /// Does that so many times, one after the other. Each time it reads so many bytes further on.
    pub fn repeat(&self, times: usize, source: &[u8], [place, advance]: [i64; 2], out: &mut [u8]) {
        let mut next = Progress { time: 0, piece: 0 };
        while next.time < times {
            let places = [place + next.time as i64 * advance, advance];
            next = match self.needs_two {
                true => with_vector!(self.vectors, of_two(self, next, times, source, places, out)),
                false => with_vector!(self.vectors, of_one(self, next, times, source, places, out)),
            };
            if next.time < times {
                self.across_an_end(
                    next.piece,
                    source,
                    place + next.time as i64 * advance,
                    &mut out[next.time * self.len..],
                );
                let is_last = next.piece + 1 == self.pieces.len();
                next = if is_last {
                    Progress { time: next.time + 1, piece: 0 }
                } else {
                    Progress { piece: next.piece + 1, ..next }
                };
            }
        }
    }

    /// Takes a piece whose vectors do not fit the source or the result.
    fn across_an_end(&self, number: usize, source: &[u8], place: i64, out: &mut [u8]) {
        let (Piece { source: from, result: start }, vector) = (self.pieces[number], self.vectors.shuffled_bytes());
        let (end, mut window) = (self.pieces.get(number + 1).map_or(self.len, |next| next.result as usize), [0; 128]);
        copy_within_bounds(source, place.wrapping_add(from), &mut window[..2 * vector]);
        for (byte, &index) in out[start as usize..end].iter_mut().zip(&self.indices[number * vector..]) {
            *byte = window[usize::from(index) % window.len()];
        }
    }
}

/// The next piece to take.
#[derive(Clone, Copy)]
struct Progress {
    time: usize,
    piece: usize,
}

#[inline(always)]
fn of_one<S: Simd, V: Shuffled<S>>(
    simd: S,
    own: &Shuffle,
    next: Progress,
    times: usize,
    source: &[u8],
    places: [i64; 2],
    out: &mut [u8],
) -> Progress {
    take_pieces::<S, V, 1>(simd, own, (next, times), (source, places), out)
}

#[inline(always)]
fn of_two<S: Simd, V: Shuffled<S>>(
    simd: S,
    own: &Shuffle,
    next: Progress,
    times: usize,
    source: &[u8],
    places: [i64; 2],
    out: &mut [u8],
) -> Progress {
    take_pieces::<S, V, 2>(simd, own, (next, times), (source, places), out)
}

/// Goes on until a piece does not fit. Its loop calls nothing, and so has all that it needs in registers.
#[inline(always)]
fn take_pieces<S: Simd, V: Shuffled<S>, const K: usize>(
    simd: S,
    own: &Shuffle,
    (mut next, times): (Progress, usize),
    (source, [mut place, advance]): (&[u8], [i64; 2]),
    out: &mut [u8],
) -> Progress {
    let Some(last_from) = source.len().checked_sub(K * V::LEN) else { return next };
    while next.time < times {
        let out = &mut out[next.time * own.len..];
        let Some(last_to) = out.len().checked_sub(V::LEN) else { return next };
        for (piece, indices) in
            own.pieces[next.piece..].iter().zip(own.indices[next.piece * V::LEN..].chunks_exact(V::LEN))
        {
            let (from, to) = (place.wrapping_add(piece.source).cast_unsigned(), piece.result as usize);
            if from > last_from as u64 || to > last_to {
                return next;
            }
            let window = vectors_of::<S, V, K>(simd, &source[from as usize..][..K * V::LEN], K);
            let indices = V::from_slice(simd, indices);
            let taken = if K == 1 {
                window[0].swizzle_dyn(indices)
            } else {
                window[0].concat_swizzle_dyn(window[K - 1], indices)
            };
            taken.store_slice(&mut out[to..][..V::LEN]);
            next.piece += 1;
        }
        (next, place) = (Progress { time: next.time + 1, piece: 0 }, place + advance);
    }
    next
}
