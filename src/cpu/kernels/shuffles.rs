//! Moves bytes about within vectors, which compilers do badly when left to themselves.
//!
//! The indices are data, so one loop serves elements of any size. A source is some bytes and a place in them, and
//! whatever lies beyond its ends reads as zero.

use fearless_simd::{Simd, SimdInt, dispatch, u8x16, u8x64};

use super::{GROUP, Input, Kernel, Vectors, inlined};

/// The most channels that [`pick`] takes apart, and that [`weave`] puts together.
pub(in crate::cpu) const MAX_PICKED: usize = 4;
pub(in crate::cpu) const MAX_WOVEN: usize = 8;
/// An index that gives zero.
const NOWHERE: u8 = u8::MAX;

trait Bytes<S: Simd>: SimdInt<S, Element = u8, ByteVector = Self> {}

impl<S: Simd> Bytes<S> for u8x16<S> {}
impl<S: Simd> Bytes<S> for u8x64<S> {}

/// Calls a function that is generic over a vector of bytes. Only the widest vectors can cross their 16-byte parts at
/// no cost.
macro_rules! with_vector {
    ($vectors:expr, $function:ident($($argument:expr),*)) => {
        match $vectors.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512(simd) => {
                simd.vectorize(inlined!(|| $function::<_, u8x64<_>>(simd, $($argument),*)))
            }
            level => dispatch!(level, simd => $function::<_, u8x16<_>>(simd, $($argument),*)),
        }
    };
}

impl Vectors {
    fn shuffled_bytes(self) -> usize {
        if self.is_widest() { 64 } else { 16 }
    }
}

/// Copies the bytes from a place on, as far as there are any.
pub(in crate::cpu) fn copy_within_bounds(source: &[u8], place: i64, out: &mut [u8]) {
    let [start, end] = [place, place + out.len() as i64].map(|end| end.clamp(0, source.len() as i64));
    if start < end {
        out[(start - place) as usize..(end - place) as usize].copy_from_slice(&source[start as usize..end as usize]);
    }
}

/// So many bytes from a place on, if all lie within a source.
#[inline(always)]
pub(in crate::cpu) fn within_bounds(source: &[u8], place: i64, len: usize) -> Option<&[u8]> {
    source.get(usize::try_from(place).ok()?..)?.get(..len)
}

/// Likewise, or else a copy of those that do.
#[inline(always)]
fn window<'a>(source: &'a [u8], place: i64, len: usize, spare: &'a mut [u8]) -> &'a [u8] {
    if let Some(own) = within_bounds(source, place, len) {
        return own;
    }
    copy_within_bounds(source, place, &mut spare[..len]);
    &spare[..len]
}

/// Takes every second, third or fourth element.
pub(in crate::cpu) struct Pick {
    vectors: Vectors,
    step: usize,
    /// For each of `step` vectors of the source, what it gives to one of the result.
    indices: Vec<u8>,
}

impl Pick {
    pub fn new(vectors: Vectors, size: usize, step: usize) -> Self {
        let len = vectors.shuffled_bytes();
        let index = |(vector, byte): (usize, usize)| {
            let place = byte / size * size * step + byte % size;
            if place / len == vector { (place % len) as u8 } else { NOWHERE }
        };
        Self { vectors, step, indices: (0..step * len).map(|own| index((own / len, own % len))).collect() }
    }

    pub fn run(&self, source: &[u8], place: i64, out: &mut [u8]) {
        with_vector!(self.vectors, pick(self, source, place, out));
    }
}

#[inline(always)]
fn pick<S: Simd, V: Bytes<S>>(simd: S, own: &Pick, source: &[u8], place: i64, out: &mut [u8]) {
    match own.step {
        2 => pick_of::<S, V, 2>(simd, &own.indices, source, place, out),
        3 => pick_of::<S, V, 3>(simd, &own.indices, source, place, out),
        _ => pick_of::<S, V, MAX_PICKED>(simd, &own.indices, source, place, out),
    }
}

#[inline(always)]
fn pick_of<S: Simd, V: Bytes<S>, const K: usize>(simd: S, table: &[u8], source: &[u8], place: i64, out: &mut [u8]) {
    let (indices, mut spare) = (vectors_of::<S, V, K>(simd, table), [0; GROUP * MAX_PICKED]);
    for (number, out) in out.chunks_exact_mut(GROUP).enumerate() {
        let window = window(source, place + (number * GROUP * K) as i64, GROUP * K, &mut spare);
        for (out, window) in out.chunks_exact_mut(V::LEN).zip(window.chunks_exact(V::LEN * K)) {
            merged(&vectors_of::<S, V, K>(simd, window), &indices).store_slice(out);
        }
    }
}

/// The first `K` vectors of some bytes.
#[inline(always)]
fn vectors_of<S: Simd, V: Bytes<S>, const K: usize>(simd: S, bytes: &[u8]) -> [V; K] {
    let mut vectors = [V::splat(simd, 0); K];
    for (number, vector) in vectors.iter_mut().enumerate() {
        *vector = V::from_slice(simd, &bytes[number * V::LEN..][..V::LEN]);
    }
    vectors
}

/// What each of some vectors gives by its own indices, together.
#[inline(always)]
fn merged<S: Simd, V: Bytes<S>, const K: usize>(vectors: &[V; K], indices: &[V; K]) -> V {
    let mut all = vectors[0].swizzle_dyn_precise(indices[0]);
    for number in 1..K {
        all |= vectors[number].swizzle_dyn_precise(indices[number]);
    }
    all
}

/// The kernel that takes an element of each input in turn.
pub(in crate::cpu) fn weave(vectors: Vectors, size: usize, channels: usize) -> Kernel {
    let len = vectors.shuffled_bytes();
    // For each of `channels` vectors of the result, what one vector of each input gives to it.
    let index = |own: usize| {
        let (byte, channel) = (own / len / channels * len + own % len, own / len % channels);
        if byte / size % channels == channel { (byte / size / channels * size + byte % size) as u8 } else { NOWHERE }
    };
    let indices: Vec<_> = (0..channels * channels * len).map(index).collect();
    Box::new(move |out, inputs| with_vector!(vectors, weave_any(&indices, inputs, out)))
}

#[inline(always)]
fn weave_any<S: Simd, V: Bytes<S>>(simd: S, table: &[u8], inputs: &[Input], out: &mut [u8]) {
    match inputs.len() {
        2 => weave_of::<S, V, 2>(simd, table, inputs, out),
        3 => weave_of::<S, V, 3>(simd, table, inputs, out),
        4 => weave_of::<S, V, 4>(simd, table, inputs, out),
        5 => weave_of::<S, V, 5>(simd, table, inputs, out),
        6 => weave_of::<S, V, 6>(simd, table, inputs, out),
        7 => weave_of::<S, V, 7>(simd, table, inputs, out),
        _ => weave_of::<S, V, MAX_WOVEN>(simd, table, inputs, out),
    }
}

#[inline(always)]
fn weave_of<S: Simd, V: Bytes<S>, const K: usize>(simd: S, table: &[u8], inputs: &[Input], out: &mut [u8]) {
    let (inputs, mut planes) = (&inputs[..K], [V::splat(simd, 0); K]);
    let mut indices = [planes; K];
    for (number, own) in indices.iter_mut().enumerate() {
        *own = vectors_of(simd, &table[number * K * V::LEN..]);
    }
    for (number, out) in out.chunks_exact_mut(K * V::LEN).enumerate() {
        for (plane, input) in planes.iter_mut().zip(inputs) {
            *plane = V::from_slice(simd, &input.bytes[(number * V::LEN) & input.lane_mask..][..V::LEN]);
        }
        for (out, indices) in out.chunks_exact_mut(V::LEN).zip(&indices) {
            merged(&planes, indices).store_slice(out);
        }
    }
}

/// Takes elements from any places. It is quick where those of neighbouring results lie close together.
pub(in crate::cpu) struct Shuffle {
    vectors: Vectors,
    /// Each piece has a vector of indices into the two vectors at its place in the source.
    pieces: Vec<Piece>,
    indices: Vec<u8>,
}

/// Two places, in bytes. A piece stores a whole vector, of which the next overwrites what it does not need.
struct Piece {
    source: i64,
    result: usize,
}

impl Shuffle {
    /// The positions count elements of a size.
    pub fn new(vectors: Vectors, size: usize, mut positions: &[i64]) -> Self {
        let (vector, len) = (vectors.shuffled_bytes(), positions.len() * size);
        let mut shuffle = Self { vectors, pieces: Vec::new(), indices: Vec::with_capacity(2 * len) };
        while let Some(&first) = positions.first() {
            let spans = positions.iter().take(vector / size).scan((first, first), |(low, high), &position| {
                (*low, *high) = (position.min(*low), position.max(*high));
                (*high - *low < (2 * vector / size) as i64).then_some(*low)
            });
            let (last, low) = spans.enumerate().last().expect("one element fits");
            shuffle.pieces.push(Piece { source: low * size as i64, result: len - positions.len() * size });
            for position in positions.split_off(..=last).expect("they were counted") {
                let start = (position - low) as u8 * size as u8;
                shuffle.indices.extend(start..start + size as u8);
            }
            shuffle.indices.resize(shuffle.pieces.len() * vector, 0);
        }
        shuffle
    }

    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// Puts the elements at the start of `out`, and may overwrite the rest.
    pub fn run(&self, source: &[u8], place: i64, out: &mut [u8]) {
        self.repeat(source, place, [0, out.len() as i64], out);
    }

    /// Does that for each part of `out`. The two `steps` are the bytes between repeats in the source, and in `out`.
    pub fn repeat(&self, source: &[u8], place: i64, steps: [i64; 2], out: &mut [u8]) {
        with_vector!(self.vectors, shuffle(self, source, place, steps, out));
    }
}

#[inline(always)]
fn shuffle<S: Simd, V: Bytes<S>>(simd: S, own: &Shuffle, source: &[u8], place: i64, steps: [i64; 2], out: &mut [u8]) {
    let (mut spare, [advance, len]) = ([0; 128], steps);
    for repeat in 0..out.len() as i64 / len {
        let (place, out) = (place + repeat * advance, &mut out[(repeat * len) as usize..]);
        for (piece, indices) in own.pieces.iter().zip(own.indices.chunks_exact(V::LEN)) {
            let [low, high] = vectors_of::<S, V, 2>(simd, window(source, place + piece.source, 2 * V::LEN, &mut spare));
            let result = low.concat_swizzle_dyn(high, V::from_slice(simd, indices));
            match out.get_mut(piece.result..piece.result + V::LEN) {
                Some(out) => result.store_slice(out),
                None => {
                    result.store_slice(&mut spare[..V::LEN]);
                    copy_within_bounds(&spare[..V::LEN], -(piece.result as i64), out);
                }
            }
        }
    }
}
