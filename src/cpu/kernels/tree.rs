//! Sums of floats, in the order that [`SUM_RADIX`] defines.

use bytemuck::Pod;
use fearless_simd::{dispatch, f32x4, f64x4, prelude::*, u8x16};

use super::{STREAMS, Vectors, elements, inlined, lanes, scalar::canonical_f64, widen::vector};
use crate::{base::dtype::Ty, graph::SUM_RADIX};

/// The runs of floats that are added up side by side, so that no addition waits for the one before.
const BATCH: usize = 8;
/// The terms of a subtree of two levels, and those of the subtrees that are tested together for being exact.
const SUBTREE: usize = SUM_RADIX * SUM_RADIX;
const TESTED: usize = 64 * SUBTREE;

/// The bits of a float sum.
pub(in crate::cpu) fn bits_of_sum(sum: f64) -> i64 {
    canonical_f64(sum).cast_signed()
}

/// What the terms so far have been like. Each kind takes longer to add than the one before.
#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    NotNegative,
    Signed,
    /// Too far apart to be added in any order.
    Rounding,
}

/// A float sum that takes its terms in order, any number at a time.
#[derive(Default)]
pub(in crate::cpu) struct Tree {
    /// From the leaves up: the sum of the run that is not yet complete, and its terms.
    levels: smallvec::SmallVec<[(f64, usize); 8]>,
    kind: Kind,
    /// Room for the sums of whole runs, on their way to the next level.
    spare: smallvec::SmallVec<[Vec<f64>; 4]>,
}

impl Tree {
    pub fn add(&mut self, vectors: Vectors, ty: Ty, terms: &[u8]) {
        if ty == Ty::F64 {
            return self.add_at::<f64>(vectors, 0, terms);
        }
        let (size, started) = (size_of::<f32>(), |level: usize| self.levels.get(level).map_or(0, |&(_, terms)| terms));
        let missing = (SUBTREE - started(0) - SUM_RADIX * started(1)) % SUBTREE;
        let (head, mut rest) = terms.split_at(terms.len().min(missing * size));
        self.add_at::<f32>(vectors, 0, head);
        // Signed terms mostly show that at once, which saves adding them as unsigned ones first.
        if self.kind == Kind::NotNegative && elements::<i32>(rest).take(SUM_RADIX).any(i32::is_negative) {
            self.kind = Kind::Signed;
        }
        while rest.len() >= SUBTREE * size && self.kind != Kind::Rounding {
            let mut sums = [0.0; TESTED / SUBTREE];
            let count = sums.len().min(rest.len() / (SUBTREE * size));
            let (part, later) = rest.split_at(count * SUBTREE * size);
            let tried = self.kind;
            self.kind = dispatch!(vectors.0, simd => match tried {
                Kind::NotNegative => add_exactly::<_, false>(simd, part, &mut sums),
                _ => add_exactly::<_, true>(simd, part, &mut sums),
            });
            if self.kind == tried {
                let (runs, others) = sums[..count].as_chunks::<SUM_RADIX>();
                // Whole runs do not wait for each other's additions, but they must start where a run does.
                if self.levels.get(2).is_none_or(|&(_, terms)| terms == 0) {
                    self.add_few(3, runs.iter().map(|run| run.iter().fold(0.0, |sum, term| sum + term)));
                    self.add_few(2, others.iter().copied());
                } else {
                    self.add_few(2, sums[..count].iter().copied());
                }
                rest = later;
            }
        }
        self.add_at::<f32>(vectors, 0, rest);
    }

    fn add_at<T: Pod + Into<f64>>(&mut self, vectors: Vectors, level: usize, terms: &[u8]) {
        let (size, started) = (size_of::<T>(), self.levels.get(level).map_or(0, |&(_, terms)| terms));
        let (head, rest) = terms.split_at(terms.len().min((SUM_RADIX - started) % SUM_RADIX * size));
        let (runs, tail) = rest.split_at(rest.len() - rest.len() % (SUM_RADIX * size));
        self.add_few(level, elements::<T>(head).map(T::into));
        if !runs.is_empty() {
            let (mut sums, count) = (self.spare.pop().unwrap_or_default(), runs.len() / size / SUM_RADIX);
            sums.resize(count.max(sums.len()), 0.0);
            vectors.add_runs::<T>(runs, &mut sums[..count]);
            self.add_at::<f64>(vectors, level + 1, bytemuck::cast_slice(&sums[..count]));
            self.spare.push(sums);
        }
        self.add_few(level, elements::<T>(tail).map(T::into));
    }

    fn add_few(&mut self, level: usize, terms: impl Iterator<Item = f64>) {
        while self.levels.len() <= level {
            self.levels.push((0.0, 0));
        }
        let (mut sum, mut count) = self.levels[level];
        for term in terms {
            (sum, count) = (sum + term, count + 1);
            if count == SUM_RADIX {
                self.add_few(level + 1, std::iter::once(sum));
                (sum, count) = (0.0, 0);
            }
        }
        self.levels[level] = (sum, count);
    }

    /// The sum so far, after which it starts anew. Each run that is not complete is the last term of the one above it.
    pub fn take(&mut self) -> f64 {
        self.levels.drain(..).fold(0.0, |last, (sum, _)| sum + last)
    }
}

impl Vectors {
    /// Fills `sums` with that of each run of floats, from left to right.
    fn add_runs<T: Pod + Into<f64>>(self, terms: &[u8], sums: &mut [f64]) {
        let (batches, rest) = sums.as_chunks_mut::<BATCH>();
        let len = BATCH * SUM_RADIX * size_of::<T>();
        let (whole, others) = terms.split_at(batches.len() * len);
        dispatch!(self.0, simd => {
            for (sums, runs) in batches.iter_mut().zip(whole.chunks_exact(BATCH * SUM_RADIX * size_of::<T>())) {
                *sums = if size_of::<T>() == 4 { sums_of_singles(simd, runs) } else { sums_of_doubles(runs) };
            }
        });
        for (sum, run) in rest.iter_mut().zip(others.chunks_exact(SUM_RADIX * size_of::<T>())) {
            *sum = elements::<T>(run).fold(0.0, |sum, term| sum + term.into());
        }
    }
}

/// Transposes four terms of four runs at a time. Wider vectors would gain nothing, as their shuffles are slower.
#[inline(always)]
fn sums_of_singles<S: Simd>(simd: S, runs: &[u8]) -> [f64; BATCH] {
    let (quads, mut sums) = (runs.as_chunks::<16>().0, [f64x4::splat(simd, 0.0); 2]);
    for quad in 0..SUM_RADIX / 4 {
        let columns = inlined!(|first: usize| {
            let row = inlined!(|run: usize| u8x16::from_slice(simd, &quads[(first + run) * SUM_RADIX / 4 + quad])
                .bitcast::<f32x4<S>>());
            let ((a, b), (c, d)) = (row(0).interleave(row(2)), row(1).interleave(row(3)));
            let ((first, second), (third, fourth)) = (a.interleave(c), b.interleave(d));
            [first, second, third, fourth]
        });
        for (low, high) in columns(0).into_iter().zip(columns(4)) {
            let (low, high) = low.combine(high).widen();
            sums = [sums[0] + low, sums[1] + high];
        }
    }
    *sums[0].combine(sums[1])
}

#[inline(always)]
fn sums_of_doubles(runs: &[u8]) -> [f64; BATCH] {
    let (terms, mut sums) = (lanes::<f64>(runs, BATCH * SUM_RADIX), [0.0; BATCH]);
    for term in 0..SUM_RADIX {
        (0..BATCH).for_each(inlined!(|run: usize| sums[run] += terms[run * SUM_RADIX + term].0));
    }
    sums
}

/// Fills `sums` with that of each subtree of f32, in any order, and gives the kind of the terms. The order cannot matter if
/// their exponents lie so close together that no sum of them rounds in f64, as is true of most images.
#[inline(always)]
fn add_exactly<S: Simd, const IS_SIGNED: bool>(simd: S, terms: &[u8], sums: &mut [f64]) -> Kind {
    const SPARE_DIGITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS - SUBTREE.ilog2();
    let shift = u32::from(IS_SIGNED);
    let (mut least, mut greatest) = (S::u32s::splat(simd, u32::MAX), S::u32s::splat(simd, 0));
    let subtrees = terms.as_chunks::<{ SUBTREE * size_of::<f32>() }>().0;
    let turns = subtrees.len().div_ceil(STREAMS);
    for turn in 0..turns {
        // The last subtree stands in for those that a stream lacks.
        let numbers: [_; STREAMS] =
            std::array::from_fn(inlined!(|stream: usize| (stream * turns + turn).min(subtrees.len() - 1)));
        let (streams, mut totals) =
            (numbers.map(inlined!(|own: usize| &subtrees[own])), [S::f64s::splat(simd, 0.0); STREAMS]);
        for number in 0..SUBTREE / S::f32s::LEN {
            for (total, subtree) in totals.iter_mut().zip(streams) {
                // The shift drops any sign. Less one, a zero is the greatest, and so does not count among the least.
                let magnitude = vector::<S, S::u32s>(simd, subtree, number) << shift;
                (least, greatest) = (least.min(magnitude - 1), greatest.max(magnitude));
                // Converting from memory is far quicker than from the halves of a register.
                let half = inlined!(|half: usize| {
                    let singles = lanes::<f32>(&subtree[half * S::u8s::LEN / 2..], S::f64s::LEN);
                    S::f64s::from_fn(simd, inlined!(|lane: usize| singles[lane].0.into()))
                });
                *total += half(2 * number) + half(2 * number + 1);
            }
        }
        numbers
            .into_iter()
            .zip(totals)
            .for_each(inlined!(|(own, total): (usize, S::f64s)| sums[own] = total.reduce_sum()));
    }
    let [least, greatest] =
        [least.reduce_min(), greatest.reduce_max()].map(|magnitude| magnitude >> (f32::MANTISSA_DIGITS - 1 + shift));
    match greatest {
        // The bit above the exponent is a sign.
        256.. => Kind::Signed,
        _ if greatest == u8::MAX.into() || greatest > least + SPARE_DIGITS => Kind::Rounding,
        _ if IS_SIGNED => Kind::Signed,
        _ => Kind::NotNegative,
    }
}
