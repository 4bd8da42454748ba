//! Moves bytes about within vectors, which compilers do badly when left to themselves.
//!
//! The indices are data, so one loop serves elements of any size. A source is some bytes and a place in them, and
//! whatever lies beyond its ends reads as zero.

use fearless_simd::{dispatch, prelude::*, u8x16, u8x64};

use super::{Kernel, Vectors, inlined, instructions::low_bytes_of_words, widen::vector};

/// The most channels that [`pick`] takes apart, and that [`weave`] puts together.
pub(in crate::cpu) const MAX_PICKED: usize = 4;
pub(in crate::cpu) const MAX_WOVEN: usize = 8;
/// How far a pixel's first byte is from its third.
pub(in crate::cpu) const SWAP_MARGIN: usize = 2;
/// An index that gives zero.
const NOWHERE: u8 = u8::MAX;

pub(super) trait Shuffled<S: Simd>: SimdInt<S, Element = u8, ByteVector = Self> {}

impl<S: Simd> Shuffled<S> for u8x16<S> {}
impl<S: Simd> Shuffled<S> for u8x64<S> {}

/// Calls a function that is generic over a vector of bytes. Only the widest vectors can cross their 16-byte parts at
/// no cost.
macro_rules! with_vector {
    ($vectors:expr, $function:ident($($argument:expr),*)) => {
        match $vectors.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            fearless_simd::Level::Avx512(simd) => {
                let run = $crate::cpu::kernels::inlined!(|| $function::<_, fearless_simd::u8x64<_>>(simd, $($argument),*));
                simd.vectorize(run)
            }
            level => fearless_simd::dispatch!(level, simd => $function::<_, fearless_simd::u8x16<_>>(simd, $($argument),*)),
        }
    };
}
pub(super) use with_vector;

impl Vectors {
    pub(super) fn shuffled_bytes(self) -> usize {
        if self.is_widest() { 64 } else { 16 }
    }
}

/// Copies the bytes from a place on, as far as there are any.
#[inline(never)]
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

/// The indices by which each pair of some vectors gives its part of one. `source` has the place of a byte among them all.
fn indices_by_pairs(vectors: Vectors, count: usize, source: impl Fn(usize) -> usize) -> impl Iterator<Item = u8> {
    let len = vectors.shuffled_bytes();
    (0..count.div_ceil(2) * len).map(move |own| match source(own % len) {
        place if place / (2 * len) == own / len => (place % (2 * len)) as u8,
        _ => NOWHERE,
    })
}

/// What some vectors give by those indices.
#[inline(always)]
fn merged<S: Simd, V: Shuffled<S>, const K: usize>(vectors: &[V; K], indices: &[V; MAX_WOVEN / 2]) -> V {
    let mut all = vectors[0].concat_swizzle_dyn_precise(vectors[1], indices[0]);
    for pair in 1..K.div_ceil(2) {
        all |= match vectors.get(2 * pair + 1) {
            Some(&second) => vectors[2 * pair].concat_swizzle_dyn_precise(second, indices[pair]),
            None => vectors[2 * pair].swizzle_dyn_precise(indices[pair]),
        };
    }
    all
}

/// For each byte of a vector, its element's place modulo 3.
///
/// A vector's elements are no multiple of three. So at each place, three consecutive vectors of packed pixels have three
/// different channels, and selections with one shuffle take those apart or put them together.
fn thirds(vectors: Vectors, size: usize) -> impl Iterator<Item = usize> + Clone {
    (0..vectors.shuffled_bytes()).map(move |byte| byte / size % 3)
}

/// Each byte from the vector that `which` names.
#[inline(always)]
fn one_of_three<S: Simd, V: Shuffled<S>>([a, b, c]: [V; 3], which: V) -> V {
    which.simd_eq(0).select(a, which.simd_eq(1).select(b, c))
}

/// The first so many vectors of some bytes, and then zeros.
#[inline(always)]
pub(super) fn vectors_of<S: Simd, V: Shuffled<S>, const K: usize>(simd: S, bytes: &[u8], count: usize) -> [V; K] {
    let mut vectors = [V::splat(simd, 0); K];
    for (number, vector) in vectors[..count].iter_mut().enumerate() {
        *vector = V::from_slice(simd, &bytes[number * V::LEN..][..V::LEN]);
    }
    vectors
}

/// Takes one of every two, three or four elements.
pub(in crate::cpu) struct Pick {
    vectors: Vectors,
    size: usize,
    channel: usize,
    channels: usize,
    /// For three channels: which vector has this one at each place, and then the indices that sort those.
    indices: Vec<u8>,
}

impl Pick {
    pub fn new(vectors: Vectors, size: usize, channel: usize, channels: usize) -> Self {
        let source = |byte: usize| (byte / size * channels + channel) * size + byte % size;
        let len = vectors.shuffled_bytes();
        let holder = |third: usize| (0..3).position(|vector| (vector * len / size + third) % 3 == channel);
        let indices = match channels {
            3 => (thirds(vectors, size).flat_map(holder).chain((0..len).map(|byte| source(byte) % len)))
                .map(|index| index as u8)
                .collect(),
            _ => indices_by_pairs(vectors, channels, source).collect(),
        };
        Self { vectors, size, channel, channels, indices }
    }

    pub fn run(&self, source: &[u8], place: i64, out: &mut [u8]) {
        let is_narrowing =
            self.channels != 3 && self.size * self.channels <= size_of::<u32>() && !self.vectors.is_widest();
        match within_bounds(source, place, out.len() * self.channels).filter(|_| is_narrowing) {
            Some(pixels) => dispatch!(self.vectors.0, simd => self.narrow(simd, pixels, out)),
            None => with_vector!(self.vectors, pick(self, source, place, out)),
        }
    }

    /// Takes each pixel as one integer, which is quicker than shuffling 16 bytes at a time.
    #[inline(always)]
    fn narrow<S: Simd>(&self, simd: S, pixels: &[u8], out: &mut [u8]) {
        let shift = (8 * self.size * self.channel) as u32;
        macro_rules! each {
            ($channels:literal, $pixel:ty, |$own:ident| $narrowed:expr) => {
                for (pixels, out) in pixels.chunks_exact($channels * S::u8s::LEN).zip(out.chunks_exact_mut(S::u8s::LEN))
                {
                    let $own = inlined!(|number: usize| vector::<S, $pixel>(simd, pixels, number) >> shift);
                    $narrowed.to_bytes().store_slice(out);
                }
            };
        }
        match (self.size, self.channels) {
            (1, 2) => each!(2, S::u16s, |own| own(0).narrow(own(1))),
            (2, _) => each!(2, S::u32s, |own| own(0).narrow(own(1))),
            _ => each!(4, S::u32s, |own| low_bytes_of_words::<S>([own(0), own(1), own(2), own(3)])),
        }
    }
}

#[inline(always)]
fn pick<S: Simd, V: Shuffled<S>>(simd: S, own: &Pick, source: &[u8], place: i64, out: &mut [u8]) {
    match own.channels {
        2 => pick_of::<S, V, 2>(simd, &own.indices, source, place, out),
        3 => pick_of::<S, V, 3>(simd, &own.indices, source, place, out),
        _ => pick_of::<S, V, MAX_PICKED>(simd, &own.indices, source, place, out),
    }
}

#[inline(always)]
fn pick_of<S: Simd, V: Shuffled<S>, const K: usize>(simd: S, table: &[u8], source: &[u8], place: i64, out: &mut [u8]) {
    let indices: [V; _] = vectors_of(simd, table, K.div_ceil(2));
    let one = inlined!(|out: &mut [u8], own: &[u8]| match K {
        3 => one_of_three(vectors_of(simd, own, 3), indices[0]).swizzle_dyn(indices[1]).store_slice(out),
        _ => merged(&vectors_of::<S, V, K>(simd, own, K), &indices).store_slice(out),
    });
    let inside = usize::try_from(place).ok().and_then(|place| source.get(place..)).unwrap_or_default();
    let (first, rest) = out.split_at_mut(out.len().min(inside.len() / (K * V::LEN) * V::LEN));
    for (out, own) in first.chunks_exact_mut(V::LEN).zip(inside.chunks_exact(K * V::LEN)) {
        one(out, own);
    }
    for (number, out) in rest.chunks_exact_mut(V::LEN).enumerate() {
        let place = place + (K * (first.len() + number * V::LEN)) as i64;
        one(out, window(source, place, K * V::LEN, &mut [0; 64 * MAX_PICKED]));
    }
}

/// The kernel that takes an element of each input in turn. It has none for six.
pub(in crate::cpu) fn weave(vectors: Vectors, size: usize, channels: usize) -> Kernel {
    let len = vectors.shuffled_bytes();
    if channels == 3 {
        let table = table_of_three(vectors, size);
        return Box::new(move |out, inputs, _| {
            with_vector!(vectors, weave_three(&table, [inputs[0], inputs[1], inputs[2]], out))
        });
    }
    // One vector of each input gives as many of the result.
    let of_vector = |vector: usize| {
        indices_by_pairs(vectors, channels, move |byte| {
            let element = (vector * len + byte) / size;
            element % channels * len + element / channels * size + byte % size
        })
    };
    let indices: Vec<_> = (0..channels).flat_map(of_vector).collect();
    Box::new(move |out, inputs, _| with_vector!(vectors, weave_any(&indices, inputs, out)))
}

/// Where each of three channels' elements go, and then which channel each vector of the result has at each place.
pub(super) fn table_of_three(vectors: Vectors, size: usize) -> Vec<u8> {
    let len = vectors.shuffled_bytes();
    let each = len / size;
    let pixel = move |channel, place| (0..each).position(|pixel| (3 * pixel + channel) % each == place);
    let sorted = |channel| (0..len).flat_map(move |byte| Some(pixel(channel, byte / size)? * size + byte % size));
    let holders = |vector| thirds(vectors, size).map(move |third| (vector * each + third) % 3);
    (0..3).flat_map(sorted).chain((0..3).flat_map(holders)).map(|own| own as u8).collect()
}

#[inline(always)]
pub(super) fn weave_three<S: Simd, V: Shuffled<S>>(simd: S, table: &[u8], planes: [&[u8]; 3], out: &mut [u8]) {
    let [of_a, of_b, of_c, holders @ ..] = vectors_of::<S, V, 6>(simd, table, 6);
    let [a, b, c] = planes.map(|plane| plane.chunks_exact(V::LEN));
    let sorted = inlined!(|plane: &[u8], indices: V| V::from_slice(simd, plane).swizzle_dyn(indices));
    for (out, (a, (b, c))) in out.chunks_exact_mut(3 * V::LEN).zip(a.zip(b.zip(c))) {
        let planes = [sorted(a, of_a), sorted(b, of_b), sorted(c, of_c)];
        for (out, which) in out.chunks_exact_mut(V::LEN).zip(holders) {
            one_of_three(planes, which).store_slice(out);
        }
    }
}

#[inline(always)]
fn weave_any<S: Simd, V: Shuffled<S>>(simd: S, table: &[u8], inputs: &[&[u8]], out: &mut [u8]) {
    match inputs.len() {
        2 => weave_of::<S, V, 2>(simd, table, inputs, out),
        4 => weave_of::<S, V, 4>(simd, table, inputs, out),
        5 => weave_of::<S, V, 5>(simd, table, inputs, out),
        7 => weave_of::<S, V, 7>(simd, table, inputs, out),
        _ => weave_of::<S, V, MAX_WOVEN>(simd, table, inputs, out),
    }
}

#[inline(always)]
fn weave_of<S: Simd, V: Shuffled<S>, const K: usize>(simd: S, table: &[u8], inputs: &[&[u8]], out: &mut [u8]) {
    let (mut indices, mut planes) = ([[V::splat(simd, 0); MAX_WOVEN / 2]; K], [V::splat(simd, 0); K]);
    for (number, own) in indices.iter_mut().enumerate() {
        *own = vectors_of(simd, &table[number * K.div_ceil(2) * V::LEN..], K.div_ceil(2));
    }
    let inputs: [_; K] = std::array::from_fn(|number| &inputs[number][..out.len() / K]);
    for (number, out) in out.chunks_exact_mut(K * V::LEN).enumerate() {
        for (plane, input) in planes.iter_mut().zip(inputs) {
            *plane = V::from_slice(simd, &input[number * V::LEN..(number + 1) * V::LEN]);
        }
        for (out, indices) in out.chunks_exact_mut(V::LEN).zip(&indices) {
            merged(&planes, indices).store_slice(out);
        }
    }
}

/// Looks bytes up in a table of 256, which four of the widest vectors hold.
pub(super) fn look_up_bytes(vectors: Vectors, table: &[u8], keys: &[u8], out: &mut [u8]) {
    dispatch!(vectors.0, simd => {
        let [a, b, c, d] = vectors_of::<_, u8x64<_>, 4>(simd, table, 4);
        for (out, keys) in out.chunks_exact_mut(64).zip(keys.chunks_exact(64)) {
            let keys = u8x64::from_slice(simd, keys);
            (a.concat_swizzle_dyn_precise(b, keys) | c.concat_swizzle_dyn_precise(d, keys ^ 128)).store_slice(out);
        }
    });
}

impl Vectors {
    /// Fills `out` with the elements of a source of its length, last first. It reads forwards, which suits a processor's prefetching.
    pub fn reverse(self, size: usize, source: &[u8], out: &mut [u8]) {
        dispatch!(self.0, simd => reverse(simd, size, source, out));
    }

    /// Likewise for pixels of three bytes. The source has [`SWAP_MARGIN`] more bytes at each end.
    pub fn reverse_colours(self, source: &[u8], out: &mut [u8]) {
        dispatch!(self.0, simd => reverse_colours(simd, source, out));
    }

    /// Fills `out` with each byte of a source three times, as a mask lies over colours.
    pub fn triple(self, source: &[u8], out: &mut [u8]) {
        dispatch!(self.0, simd => triple(simd, source, out));
    }
}

#[inline(always)]
fn triple<S: Simd>(simd: S, source: &[u8], out: &mut [u8]) {
    for (source, out) in source.chunks_exact(S::u8s::LEN).zip(out.chunks_exact_mut(3 * S::u8s::LEN)) {
        let own = S::u8s::from_slice(simd, source);
        let mut third = inlined!(|number: usize| {
            let indices = S::u8s::from_fn(simd, inlined!(|byte: usize| ((number * S::u8s::LEN + byte) / 3) as u8));
            own.swizzle_dyn(indices).store_slice(&mut out[number * S::u8s::LEN..][..S::u8s::LEN]);
        });
        third(0);
        third(1);
        third(2);
    }
}

#[inline(always)]
fn reverse<S: Simd>(simd: S, size: usize, source: &[u8], out: &mut [u8]) {
    macro_rules! of {
        ($vector:ty) => {
            for (source, out) in source.chunks_exact(S::u8s::LEN).zip(out.rchunks_exact_mut(S::u8s::LEN)) {
                vector::<S, $vector>(simd, source, 0).reverse().to_bytes().store_slice(out);
            }
        };
    }
    match size {
        1 => of!(S::u8s),
        2 => of!(S::u16s),
        4 => of!(S::u32s),
        _ => of!(S::u64s),
    }
}

/// Swaps each pixel's outer bytes, which reversing all bytes swaps back.
#[inline(always)]
fn reverse_colours<S: Simd>(simd: S, source: &[u8], out: &mut [u8]) {
    let len = S::u8s::LEN;
    for (stretch, out) in out.rchunks_exact_mut(3 * len).enumerate() {
        let source = &source[stretch * 3 * len..][..3 * len + 2 * SWAP_MARGIN];
        let mut third = inlined!(|number: usize| {
            let channels = S::u8s::from_fn(simd, inlined!(|byte: usize| ((number * len + byte) % 3) as u8));
            let from = inlined!(|start: usize| vector::<S, S::u8s>(simd, &source[start..], number));
            let swapped = channels
                .simd_eq(0)
                .select(from(2 * SWAP_MARGIN), channels.simd_eq(1).select(from(SWAP_MARGIN), from(0)));
            swapped.reverse().store_slice(&mut out[(2 - number) * len..][..len]);
        });
        third(0);
        third(1);
        third(2);
    }
}
