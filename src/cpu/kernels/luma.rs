//! A weighted sum of the channels of packed pixels, such as their grey. Taking the channels apart first would take most of its
//! time.

use fearless_simd::{dispatch, prelude::*};

use super::{GROUP, Kernel, Vectors, ahead::Ahead, group, inlined, instructions::bytes_of_words, widen::vector};

const BLOCK: usize = 16;
/// The pixels that become a block of words.
const PIXELS: usize = BLOCK / size_of::<u32>();

/// Gives `(bias + the weighted bytes of a pixel) >> shift`, which is a byte. A pixel has three or four.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) struct Luma {
    pub channels: usize,
    pub weights: [i16; 4],
    pub bias: i32,
    pub shift: u32,
}

impl Luma {
    pub fn kernel(self, vectors: Vectors) -> Kernel {
        Box::new(move |out, inputs, ahead| match self.channels {
            3 => dispatch!(vectors.0, simd => self.run::<_, 3>(simd, inputs[0], out, ahead)),
            _ => dispatch!(vectors.0, simd => self.run::<_, 4>(simd, inputs[0], out, ahead)),
        })
    }

    #[inline(always)]
    fn run<S: Simd, const CHANNELS: usize>(self, simd: S, input: &[u8], out: &mut [u8], ahead: &mut Ahead) {
        let weights =
            inlined!(|first: usize| S::i16s::from_fn(simd, inlined!(|lane: usize| self.weights[first + lane % 2 * 2])));
        let (pace, even, odd) = (ahead.pace(out.len() / GROUP), weights(0), weights(1));
        for (number, out) in out.as_chunks_mut::<GROUP>().0.iter_mut().enumerate() {
            ahead.fetch(pace);
            let pixels = group(input, number, CHANNELS).chunks_exact(CHANNELS * S::u8s::LEN);
            for (pixels, out) in pixels.zip(out.chunks_exact_mut(S::u8s::LEN)) {
                let total = inlined!(|own: usize| {
                    let words: S::u16s =
                        if CHANNELS == 3 { words_of_three(simd, pixels, own) } else { vector(simd, pixels, own) };
                    let (low, high) = ((words & 0xFF).cast_signed(), (words >> 8).cast_signed());
                    (low.pairwise_dot_product(even) + high.pairwise_dot_product(odd) + self.bias) >> self.shift
                });
                bytes_of_words::<S>([total(0), total(1), total(2), total(3)]).store_slice(out);
            }
        }
    }
}

/// The vector of this number, with a word for each pixel of three bytes. Its blocks are read one by one, and every other one
/// from a little earlier, so that none goes beyond the last pixel.
#[inline(always)]
fn words_of_three<S: Simd>(simd: S, pixels: &[u8], number: usize) -> S::u16s {
    let block = inlined!(|byte: usize| (number * S::u8s::LEN + byte) / BLOCK);
    let early = inlined!(|byte: usize| block(byte) % 2 * (BLOCK - 3 * PIXELS));
    let eight = inlined!(|lane: usize| {
        let start = 3 * PIXELS * block(8 * lane) - early(8 * lane) + 8 * lane % BLOCK;
        bytemuck::pod_read_unaligned(&pixels[start..start + 8])
    });
    let index = inlined!(|byte: usize| (early(byte) + byte % BLOCK / 4 * 3 + (byte % 4).min(2)) as u8);
    S::u64s::from_fn(simd, eight).to_bytes().swizzle_dyn_within_blocks(S::u8s::from_fn(simd, index)).bitcast()
}
