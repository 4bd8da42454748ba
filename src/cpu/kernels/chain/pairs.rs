//! Weighted sums of two images of bytes in f32, as a loop of their own. It has no shuffle before the arithmetic, and no cap after.

use fearless_simd::{dispatch, prelude::*};

use super::{Chain, End, Form, Link, Place, lanes::scalar};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{
        GROUP, Kernel, Vectors,
        ahead::Ahead,
        group, inlined,
        instructions::{fused, nearest_small, woven_bytes_of_words},
        widen::vector,
    },
};

/// A bias, and two [`Link::Fma`] of an image with a weight.
pub(super) struct Blend {
    images: [Place; 2],
    /// The bias and the weights.
    numbers: [Place; 3],
}

/// Whether the loop can take a number: the sum stays small, and a weight over 2^16 stays normal.
fn is_moderate(number: f32) -> bool {
    number == 0.0 || (1e-30..=4096.0).contains(&number.abs())
}

impl Blend {
    /// `None` unless a chain is such a sum.
    pub fn of(chain: &Chain) -> Option<Self> {
        let Chain { work: Ty::F32, start: (bias, None), end: End::As(Ty::U8), ref links } = *chain else { return None };
        let term = |&(link, [x, w]): &(Link, [(Place, Form); 2])| {
            ((link, x.1, w.1) == (Link::Fma, Form::U8, Form::Uniform)).then_some((x.0, w.0))
        };
        let [first, second] = &links[..] else { return None };
        let ((a, alpha), (b, beta)) = (term(first)?, term(second)?);
        Some(Self { images: [a, b], numbers: [bias, alpha, beta] })
    }

    /// `general` is the chain's kernel for any numbers.
    pub fn kernel(self, vectors: Vectors, general: Kernel) -> Kernel {
        Box::new(move |out, inputs, ahead| {
            let numbers = self.numbers.each_ref().map(|place| scalar::<f32>(place.bytes(inputs)));
            if !numbers.into_iter().all(is_moderate) {
                return general(out, inputs, ahead);
            }
            let images = self.images.each_ref().map(|place| place.bytes(inputs));
            dispatch!(vectors.0, simd => blend(simd, images, numbers, out, ahead));
        })
    }
}

/// Takes four bytes as a word, and masks each where it is. Its weight makes up for that, exactly.
#[inline(always)]
fn blend<S: Simd>(simd: S, [a, b]: [&[u8]; 2], [bias, alpha, beta]: [f32; 3], out: &mut [u8], ahead: &mut Ahead) {
    let groups = out.as_chunks_mut::<GROUP>().0;
    let (pace, bias) = (ahead.pace(groups.len()), S::f32s::splat(simd, bias));
    let add_term = inlined!(|total: S::f32s, words: S::u32s, byte: u32, weight: f32| {
        // The last byte would be taken as signed.
        let (own, unit) = if byte < 3 { (words & 0xFF << (8 * byte), 1 << (8 * byte)) } else { (words >> 24, 1) };
        fused(own.cast_signed().to_float(), S::f32s::splat(simd, weight / unit as f32), total)
    });
    for (number, out) in groups.iter_mut().enumerate() {
        if pace > 0 {
            ahead.fetch(pace);
        }
        let (a, b) = (group(a, number, 1), group(b, number, 1));
        for (number, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            let (a, b) = (vector(simd, a, number), vector(simd, b, number));
            let sum = inlined!(|byte| nearest_small::<S>(add_term(add_term(bias, a, byte, alpha), b, byte, beta)));
            woven_bytes_of_words::<S>([sum(0), sum(1), sum(2), sum(3)]).store_slice(out);
        }
    }
}
