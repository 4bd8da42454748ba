//! The median of a window of 3 × 3, whose thirty comparisons would otherwise be as many passes.

use fearless_simd::{dispatch, prelude::*};

use super::{Kernel, Vectors, with_type};
use crate::base::dtype::Ty;

/// The kernel that takes nine inputs of integers.
pub(super) fn median_of_nine(vectors: Vectors, ty: Ty) -> Kernel {
    with_type!(ty, integers, T => Box::new(move |out, inputs, _| dispatch!(vectors.0, simd => medians::<_, T>(simd, inputs, out))))
}

#[inline(always)]
fn medians<S: Simd, T: SimdIntElement>(simd: S, inputs: &[&[u8]], out: &mut [u8]) {
    let (taps, len) = (std::array::from_fn::<_, 9, _>(|tap| &inputs[tap][..out.len()]), S::u8s::LEN);
    for (number, out) in out.chunks_exact_mut(len).enumerate() {
        let tap = super::inlined!(|tap: usize| {
            <T as SimdIntElement>::Native::<S>::from_bytes(SimdBase::from_slice(
                simd,
                &taps[tap][number * len..][..len],
            ))
        });
        let [a, b, c] =
            [sorted(tap(0), tap(1), tap(2)), sorted(tap(3), tap(4), tap(5)), sorted(tap(6), tap(7), tap(8))];
        // It is the greatest of the least, the middle of the middles, or the least of the greatest.
        let [_, median, _] =
            sorted(sorted(a[0], b[0], c[0])[2], sorted(a[1], b[1], c[1])[1], sorted(a[2], b[2], c[2])[0]);
        median.to_bytes().store_slice(out);
    }
}

#[inline(always)]
fn sorted<S: Simd, V: SimdBase<S>>(a: V, b: V, c: V) -> [V; 3] {
    let (low, high) = (a.min(b), a.max(b));
    [low.min(c), low.max(high.min(c)), high.max(c)]
}
