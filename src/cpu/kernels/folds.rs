//! The loops of reductions. Integers are folded in any order. Floats are summed by a [`Tree`](super::tree::Tree).

use bytemuck::Pod;
use fearless_simd::{dispatch, prelude::*};

use super::{
    CACHE_LINE, STREAMS, Vectors, elements, inlined,
    instructions::sums_of_eight,
    low_bytes,
    scalar::{canonical_f32, canonical_f64},
    widen::vector,
    with_type,
};
use crate::{
    base::dtype::{Ty, read_bits},
    graph::Fold,
};

/// So many terms of up to 16 bits have a sum that fits an i32.
const NARROW_TERMS: usize = 1 << 15;

/// The total of no terms.
pub(in crate::cpu) fn neutral(fold: Fold) -> i64 {
    match fold {
        Fold::Sum => 0,
        Fold::Min => i64::MAX,
        Fold::Max => i64::MIN,
    }
}

#[expect(clippy::useless_conversion, reason = "one body serves each type, the widest too")]
impl Vectors {
    /// A total, with some more integers of a type.
    pub fn fold(self, fold: Fold, ty: Ty, total: i64, terms: &[u8]) -> i64 {
        if (fold, ty) == (Fold::Sum, Ty::U8) {
            return total + dispatch!(self.0, simd => sum_of_bytes(simd, terms));
        }
        if (fold, ty) == (Fold::Sum, Ty::U16) {
            let mut totals = [total];
            self.sum_channels(ty, &mut totals, terms);
            return totals[0];
        }
        with_type!(ty, integers, T => self.run(inlined!(|| match fold {
            Fold::Min => total.min(elements(terms).fold(T::MAX, T::min).into()),
            Fold::Max => total.max(elements(terms).fold(T::MIN, T::max).into()),
            Fold::Sum if size_of::<T>() > 2 => elements::<T>(terms).fold(total, |sum, term| sum.wrapping_add(term.into())),
            Fold::Sum => {
                let mut total = total;
                for part in terms.chunks(NARROW_TERMS * size_of::<T>()) {
                    total += i64::from(elements::<T>(part).fold(0i32, |sum, term| sum.wrapping_add(i64::from(term) as i32)));
                }
                total
            }
        })))
    }

    /// How many of some integers, of up to 16 bits, are not zero.
    pub fn count_nonzero(self, ty: Ty, terms: &[u8]) -> i64 {
        dispatch!(self.0, simd => count_nonzero(simd, ty.size(), terms))
    }

    /// Adds packed pixels of u8 or u16 to the totals of their channels, which are up to four.
    pub fn sum_channels(self, ty: Ty, totals: &mut [i64], pixels: &[u8]) {
        dispatch!(self.0, simd => sum_channels(simd, ty.size(), totals, pixels));
    }

    /// The least or the greatest of a total and the order keys of some floats. A NaN has the key `of_nan`.
    pub fn fold_keys(self, fold: Fold, ty: Ty, of_nan: i64, total: i64, terms: &[u8]) -> i64 {
        let infinity = ty.encode(f64::INFINITY);
        with_type!(ty, [F32 i32, F64 i64], T => self.run(inlined!(|| {
            let keys = elements::<T>(terms).map(inlined!(|bits: T| {
                let key = if bits < 0 { bits ^ T::MAX } else { bits };
                if bits & T::MAX > infinity as T { of_nan as T } else { key }
            }));
            match fold {
                Fold::Min => total.min(keys.fold(T::MAX, T::min).into()),
                _ => total.max(keys.fold(T::MIN, T::max).into()),
            }
        })))
    }

    /// Folds one more integer of a type into each of some totals.
    pub fn fold_each(self, fold: Fold, ty: Ty, totals: &mut [i64], terms: &[u8]) {
        with_type!(ty, integers, T => self.run(inlined!(|| {
            let pairs = totals.iter_mut().zip(elements::<T>(terms));
            match fold {
                Fold::Sum => pairs.for_each(|(total, term)| *total = total.wrapping_add(term.into())),
                Fold::Min => pairs.for_each(|(total, term)| *total = i64::from(term).min(*total)),
                Fold::Max => pairs.for_each(|(total, term)| *total = i64::from(term).max(*total)),
            }
        })))
    }

    /// Adds one more float of a type to each of some sums.
    pub fn add_each(self, ty: Ty, sums: &mut [f64], terms: &[u8]) {
        with_type!(ty, [F32 f32, F64 f64], T => self.run(inlined!(|| {
            sums.iter_mut().zip(elements::<T>(terms)).for_each(|(sum, term)| *sum += f64::from(term));
        })))
    }
}

#[inline(always)]
fn count_nonzero<S: Simd>(simd: S, size: usize, terms: &[u8]) -> i64 {
    if size == 1 { count_nonzero_of::<S, S::u8s>(simd, terms) } else { count_nonzero_of::<S, S::u16s>(simd, terms) }
}

/// The counts of a part fit a byte each, and 16 bits together.
#[inline(always)]
fn count_nonzero_of<S: Simd, V: SimdInt<S, ByteVector = S::u8s, Element: Pod>>(simd: S, terms: &[u8]) -> i64 {
    const VECTORS: usize = 128;
    let (whole, rest) = terms.split_at(terms.len() - terms.len() % S::u8s::LEN);
    let (mut total, one) = (0, V::splat(simd, low_bytes(1)));
    for part in whole.chunks(VECTORS * S::u8s::LEN) {
        let mut counts = V::splat(simd, low_bytes(0));
        for bytes in part.chunks_exact(S::u8s::LEN) {
            counts += one.min(S::u8s::from_slice(simd, bytes).bitcast::<V>());
        }
        total += i64::from(counts.to_bytes().pairwise_widening_add().reduce_sum());
    }
    total + rest.chunks_exact(size_of::<V::Element>()).filter(|own| own.iter().any(|&byte| byte != 0)).count() as i64
}

#[inline(always)]
fn sum_of_bytes<S: Simd>(simd: S, terms: &[u8]) -> i64 {
    let mut sums = [S::u64s::splat(simd, 0); STREAMS];
    let add = inlined!(|stream: usize, bytes: S::u8s| sums[stream] += sums_of_eight::<S>(bytes));
    let rest = in_streams(simd, terms, add);
    sums.into_iter().map(inlined!(|own: S::u64s| own.reduce_sum().cast_signed())).sum::<i64>()
        + rest.iter().copied().map(i64::from).sum::<i64>()
}

/// Gives most vectors of some bytes to a function, each with the number of its stream, and returns the other bytes.
#[inline(always)]
fn in_streams<S: Simd>(simd: S, bytes: &[u8], mut take: impl FnMut(usize, S::u8s)) -> &[u8] {
    let lines = bytes.as_chunks::<CACHE_LINE>().0;
    let len = lines.len() / STREAMS;
    let streams: [_; STREAMS] = std::array::from_fn(inlined!(|stream: usize| &lines[stream * len..][..len]));
    for line in 0..len {
        for (stream, lines) in streams.into_iter().enumerate() {
            for number in 0..CACHE_LINE / S::u8s::LEN {
                take(stream, vector(simd, &lines[line], number));
            }
        }
    }
    &bytes[STREAMS * len * CACHE_LINE..]
}

#[inline(always)]
fn sum_channels<S: Simd>(simd: S, size: usize, totals: &mut [i64], pixels: &[u8]) {
    if size == 1 {
        sum_pairs::<S, S::u16s>(simd, totals, pixels)
    } else {
        sum_pairs::<S, S::u32s>(simd, totals, pixels)
    }
}

/// Takes two elements as one that is twice as wide. It sums those, and their upper halves, and sorts out the channels at the end.
#[inline(always)]
fn sum_pairs<S: Simd, V: SimdInt<S, ByteVector = S::u8s, Element: Into<i64>>>(
    simd: S,
    totals: &mut [i64],
    pixels: &[u8],
) {
    /// So many vectors are whole pixels of up to four channels.
    const STRETCH: usize = 3;
    let (size, len) = (size_of::<V::Element>() / 2, STRETCH * S::u8s::LEN);
    let (bits, (whole, rest)) = (8 * size as u32, pixels.split_at(pixels.len() - pixels.len() % len));
    // Those of the lower and of the upper halves, in each lane of a stretch.
    let mut wide = [[[0; CACHE_LINE / 2]; 2]; STRETCH];
    for part in whole.chunks(len << bits) {
        let zero = S::u8s::splat(simd, 0).bitcast::<V>();
        let (mut all, mut upper) = ([zero; STRETCH], [zero; STRETCH]);
        for stretch in part.chunks_exact(len) {
            for number in 0..STRETCH {
                let pairs: V = vector(simd, stretch, number);
                (all[number], upper[number]) = (all[number] + pairs, upper[number] + (pairs >> bits));
            }
        }
        for number in 0..STRETCH {
            let halves = [all[number] - (upper[number] << bits), upper[number]];
            for (sums, own) in wide[number].iter_mut().zip(halves) {
                (0..V::LEN).for_each(inlined!(|lane: usize| sums[lane] += own[lane].into()));
            }
        }
    }
    // Twelve elements are whole pixels too.
    let mut sums = [0; 12];
    for (number, [lower, upper]) in wide.iter().enumerate() {
        for lane in 0..V::LEN {
            let place = 2 * (number * V::LEN + lane) % sums.len();
            (sums[place], sums[place + 1]) = (sums[place] + lower[lane], sums[place + 1] + upper[lane]);
        }
    }
    for (place, element) in rest.chunks_exact(size).enumerate() {
        sums[place % sums.len()] += read_bits(element).cast_signed();
    }
    for pixel in sums.chunks_exact(totals.len()) {
        totals.iter_mut().zip(pixel).for_each(|(total, sum)| *total += sum);
    }
}

/// Adds to each element the sum that is `inner` elements before it. Integers wrap.
pub(in crate::cpu) fn scan(ty: Ty, bytes: &mut [u8], inner: usize) {
    match ty {
        Ty::F32 => scan_by(bytes, inner, -0.0, |a: f32, b| a + b, |sum| canonical_f32(sum).to_le_bytes()),
        Ty::F64 => scan_by(bytes, inner, -0.0, |a: f64, b| a + b, |sum| canonical_f64(sum).to_le_bytes()),
        Ty::I64 => scan_by(bytes, inner, 0, u64::wrapping_add, u64::to_le_bytes),
        _ => scan_by(bytes, inner, 0, u32::wrapping_add, u32::to_le_bytes),
    }
}

fn scan_by<T: Pod, const N: usize>(
    bytes: &mut [u8],
    inner: usize,
    zero: T,
    add: impl Fn(T, T) -> T,
    bits: impl Fn(T) -> [u8; N],
) {
    let (all, value) = (bytes.as_chunks_mut::<N>().0, |bytes: &[u8; N]| bytemuck::pod_read_unaligned::<T>(bytes));
    if inner == 1 {
        let mut sum = zero;
        for element in all {
            sum = add(sum, value(element));
            *element = bits(sum);
        }
        return;
    }
    let (mut before, rest) = all.split_at_mut(inner);
    before.iter_mut().for_each(|element| *element = bits(add(zero, value(element))));
    for row in rest.chunks_exact_mut(inner) {
        row.iter_mut().zip(&*before).for_each(|(element, sum)| *element = bits(add(value(sum), value(element))));
        before = row;
    }
}
