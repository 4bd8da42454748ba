//! Linear interpolation of bytes, which most resizes and warps are. Each kernel is a
//! [`Shortcut`](crate::graph::sampler::Shortcut), and does the work of five to sixty others.

use fearless_simd::{dispatch, prelude::*};

use super::{
    GROUP, Kernel, Vectors,
    ahead::Ahead,
    group, inlined,
    instructions::{bytes_of_halves, high_product},
    warp::Warp,
    widen::{Source, vector},
};

/// One kernel of those.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Linear {
    /// A resize's totals across, as u16. Its inputs are pairs of u8 taps, and pairs of u16 weights.
    Across,
    /// Its bytes. The inputs are two rows of those totals, and their uniform u16 weights.
    Down,
    Warp(Warp),
}

impl Linear {
    pub fn kernel(self, vectors: Vectors) -> Kernel {
        Box::new(move |out, inputs, ahead| match self {
            Self::Across => dispatch!(vectors.0, simd => across(simd, inputs, out, ahead)),
            Self::Down => dispatch!(vectors.0, simd => down(simd, inputs, out, ahead)),
            Self::Warp(warp) => dispatch!(vectors.0, simd => warp.run(simd, inputs, out)),
        })
    }
}

#[inline(always)]
fn across<S: Simd>(simd: S, inputs: &[&[u8]], out: &mut [u8], ahead: &mut Ahead) {
    let pace = ahead.pace(out.len() / (2 * GROUP));
    for (number, out) in out.as_chunks_mut::<{ 2 * GROUP }>().0.iter_mut().enumerate() {
        ahead.fetch(pace);
        let (taps, weights) = (group(inputs[0], number, 2), group(inputs[1], number, 4));
        let total = inlined!(|own| u8::i16s(simd, taps, own)
            .pairwise_dot_product(vector::<S, S::i16s>(simd, weights, own))
            >> 4);
        for (own, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            total(2 * own).saturating_narrow(total(2 * own + 1)).to_bytes().store_slice(out);
        }
    }
}

#[inline(always)]
fn down<S: Simd>(simd: S, inputs: &[&[u8]], out: &mut [u8], ahead: &mut Ahead) {
    let pace = ahead.pace(out.len() / GROUP);
    for (number, out) in out.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
        ahead.fetch(pace);
        let rows = [group(inputs[0], number, 2), group(inputs[1], number, 2)];
        // With weights from outside the loop, the compiler would no longer see that one instruction gives these.
        let weights = [vector(simd, inputs[2], 0), vector(simd, inputs[3], 0)];
        let part = inlined!(|row: usize, own| high_product::<S>(vector(simd, rows[row], own), weights[row]));
        let total = inlined!(|own| ((part(0, own) + part(1, own) + 2) >> 2).cast_signed());
        for (own, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            bytes_of_halves::<S>(total(2 * own), total(2 * own + 1)).store_slice(out);
        }
    }
}
