//! The loops of reductions. Integers are folded in any order, and floats by the tree that [`SUM_RADIX`] defines.

use std::ops::AddAssign;

use bytemuck::Pod;
use fearless_simd::{dispatch, prelude::*};

use super::{
    Vectors, elements, inlined,
    scalar::{canonical_f32, canonical_f64},
    with_type,
};
use crate::{
    base::dtype::Ty,
    graph::{Fold, SUM_RADIX},
};

/// So many terms of up to 16 bits have a sum that fits an i32.
const NARROW_TERMS: usize = 1 << 15;
/// The runs of floats whose sums go to the next level together.
const RUNS: usize = 256;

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
            return terms
                .chunks(NARROW_TERMS)
                .fold(total, |total, part| total + dispatch!(self.0, simd => sum_of_bytes(simd, part)));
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

    /// The least and the greatest of some integers, in one pass.
    pub fn extremes(self, ty: Ty, terms: &[u8]) -> [i64; 2] {
        with_type!(ty, integers, T => self.run(inlined!(|| {
            let (low, high) = elements::<T>(terms).fold((T::MAX, T::MIN), |(low, high), own| (low.min(own), high.max(own)));
            [low.into(), high.into()]
        })))
    }

    /// Adds packed pixels of u8 or u16 to the totals of their channels, which are up to four.
    pub fn sum_channels(self, ty: Ty, totals: &mut [i64], pixels: &[u8]) {
        self.run(inlined!(|| match ty {
            Ty::U8 => sum_channels::<u8, u16>(totals, pixels),
            _ => sum_channels::<u16, u32>(totals, pixels),
        }));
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

    /// Fills `sums` with that of each run of floats, from left to right.
    fn add_runs<T: Pod + Into<f64>>(self, terms: &[u8], sums: &mut [f64]) {
        let done = dispatch!(self.0, simd => match size_of::<T>() {
            4 => add_runs_of(simd, terms, sums, inlined!(|own| singles(simd, own))),
            _ => add_runs_of(simd, terms, sums, inlined!(|own| doubles(simd, own))),
        });
        for (sum, run) in sums.iter_mut().zip(terms.chunks_exact(SUM_RADIX * size_of::<T>())).skip(done) {
            *sum = elements::<T>(run).fold(0.0, |sum, term| sum + term.into());
        }
    }
}

/// Takes as many runs at a time as a vector has lanes, and returns how many it has taken.
#[inline(always)]
fn add_runs_of<S: Simd, const N: usize>(
    _: S,
    terms: &[u8],
    sums: &mut [f64],
    add: impl Fn(&[u8]) -> [S::f64s; N],
) -> usize {
    let squares = terms.chunks_exact(SUM_RADIX * S::u8s::LEN);
    let done = squares.len() * N * S::f64s::LEN;
    for (sums, terms) in sums.chunks_exact_mut(N * S::f64s::LEN).zip(squares) {
        for (sums, own) in sums.chunks_exact_mut(S::f64s::LEN).zip(add(terms)) {
            own.store_slice(sums);
        }
    }
    done
}

#[inline(always)]
fn singles<S: Simd>(simd: S, terms: &[u8]) -> [S::f64s; 2] {
    let mut sums = [S::f64s::splat(simd, 0.0); 2];
    for column in columns::<S, S::f32s>(simd, terms) {
        let (low, high) = column.widen();
        sums = [sums[0] + low, sums[1] + high];
    }
    sums
}

#[inline(always)]
fn doubles<S: Simd>(simd: S, terms: &[u8]) -> [S::f64s; 1] {
    let mut sum = S::f64s::splat(simd, 0.0);
    for column in columns::<S, S::f64s>(simd, terms) {
        sum += column;
    }
    [sum]
}

/// The first term of each of some runs, then the second, and so on. Each round puts the even elements before the odd.
#[inline(always)]
fn columns<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(simd: S, terms: &[u8]) -> [V; SUM_RADIX] {
    let mut vectors = [S::u8s::splat(simd, 0).bitcast::<V>(); SUM_RADIX];
    for (vector, bytes) in vectors.iter_mut().zip(terms.chunks_exact(S::u8s::LEN)) {
        *vector = S::u8s::from_slice(simd, bytes).bitcast();
    }
    let round = inlined!(|old: [V; SUM_RADIX]| {
        let mut new = old;
        for pair in 0..SUM_RADIX / 2 {
            (new[pair], new[SUM_RADIX / 2 + pair]) = old[2 * pair].deinterleave(old[2 * pair + 1]);
        }
        new
    });
    round(round(round(round(vectors))))
}

/// The sum of some bytes. Their pairs are added in 16 bits, which hold so many.
#[inline(always)]
fn sum_of_bytes<S: Simd>(simd: S, terms: &[u8]) -> i64 {
    const PAIRS: usize = 128;
    let (whole, rest) = terms.split_at(terms.len() - terms.len() % S::u8s::LEN);
    let mut words = S::u32s::splat(simd, 0);
    for part in whole.chunks(PAIRS * S::u8s::LEN) {
        let mut pairs = S::u16s::splat(simd, 0);
        for bytes in part.chunks_exact(S::u8s::LEN) {
            pairs += S::u8s::from_slice(simd, bytes).pairwise_widening_add();
        }
        words += pairs.pairwise_widening_add();
    }
    i64::from(words.reduce_sum()) + rest.iter().copied().map(i64::from).sum::<i64>()
}

/// Adds stretches of elements in a type that is twice as wide, and sorts out their channels at the end.
#[inline(always)]
fn sum_channels<T: Pod, Wide: Pod + From<T> + AddAssign + Into<i64>>(totals: &mut [i64], pixels: &[u8]) {
    /// This is whole vectors, and whole pixels of up to four channels.
    const STRETCH: usize = 192;
    let len = STRETCH * size_of::<T>();
    for part in pixels.chunks(len << (8 * size_of::<T>())) {
        let mut sums = [Wide::zeroed(); STRETCH];
        let mut add = inlined!(|stretch: &[u8]| sums
            .iter_mut()
            .zip(elements::<T>(stretch))
            .for_each(|(sum, own)| *sum += own.into()));
        for stretch in part.chunks_exact(len) {
            add(stretch);
        }
        add(part.chunks_exact(len).remainder());
        for pixel in sums.chunks_exact(totals.len()) {
            totals.iter_mut().zip(pixel).for_each(|(total, &sum)| *total += sum.into());
        }
    }
}

/// The bits of a float sum.
pub(in crate::cpu) fn bits_of_sum(sum: f64) -> i64 {
    canonical_f64(sum).cast_signed()
}

/// A float sum that takes its terms in order, any number at a time.
#[derive(Default)]
pub(in crate::cpu) struct Tree {
    /// From the leaves up: the sum of the run that is not yet complete, and its terms.
    levels: smallvec::SmallVec<[(f64, usize); 8]>,
}

impl Tree {
    pub fn add(&mut self, vectors: Vectors, ty: Ty, terms: &[u8]) {
        with_type!(ty, [F32 f32, F64 f64], T => self.add_at::<T>(vectors, 0, terms));
    }

    fn add_at<T: Pod + Into<f64>>(&mut self, vectors: Vectors, level: usize, terms: &[u8]) {
        let (size, started) = (size_of::<T>(), self.levels.get(level).map_or(0, |&(_, terms)| terms));
        let (head, rest) = terms.split_at(terms.len().min((SUM_RADIX - started) % SUM_RADIX * size));
        let (runs, tail) = rest.split_at(rest.len() - rest.len() % (SUM_RADIX * size));
        elements::<T>(head).for_each(|term| self.add_one(level, term.into()));
        for part in runs.chunks(RUNS * SUM_RADIX * size) {
            let mut sums = [0.0; RUNS];
            let sums = &mut sums[..part.len() / size / SUM_RADIX];
            vectors.add_runs::<T>(part, sums);
            self.add_at::<f64>(vectors, level + 1, bytemuck::cast_slice(sums));
        }
        elements::<T>(tail).for_each(|term| self.add_one(level, term.into()));
    }

    fn add_one(&mut self, level: usize, term: f64) {
        if self.levels.len() <= level {
            self.levels.resize(level + 1, (0.0, 0));
        }
        let (sum, terms) = &mut self.levels[level];
        (*sum, *terms) = (*sum + term, *terms + 1);
        if *terms == SUM_RADIX {
            let (whole, _) = std::mem::take(&mut self.levels[level]);
            self.add_one(level + 1, whole);
        }
    }

    /// The sum so far, after which it starts anew. Each run that is not complete is the last term of the one above it.
    pub fn take(&mut self) -> f64 {
        self.levels.drain(..).fold(0.0, |last, (sum, _)| sum + last)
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
