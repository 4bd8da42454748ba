//! The colours of two pixels of a video frame, which would otherwise take a dozen short kernels.

use fearless_simd::prelude::*;

use super::{
    GROUP, Kernel, Vectors,
    ahead::Ahead,
    inlined,
    instructions::bytes_of_halves,
    shuffles::{Shuffled, table_of_three, weave_three, with_vector},
    widen::{Source, vector},
};

/// The bits of fraction in a sum. Without them it fits the half of a word.
pub(in crate::cpu) const SHIFT: u32 = 20;

/// Each of a lane's six bytes is `(max(luma, black) * gain + chroma) >> SHIFT`, clamped. The inputs are the u8 lumas of
/// its two pixels, side by side, and then an i32 for each channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) struct PixelPairs {
    pub black: u8,
    pub gain: i32,
}

impl PixelPairs {
    pub fn kernel(self, vectors: Vectors) -> Kernel {
        let table = table_of_three(vectors, 1);
        Box::new(move |out, inputs, ahead| with_vector!(vectors, colours(self, &table, inputs, out, ahead)))
    }
}

#[inline(always)]
fn colours<S: Simd, V: Shuffled<S>>(
    simd: S,
    own: PixelPairs,
    table: &[u8],
    inputs: &[&[u8]],
    out: &mut [u8],
    ahead: &mut Ahead,
) {
    let groups = out.as_chunks_mut::<{ 6 * GROUP }>().0;
    let (pace, mut planes) = (ahead.pace(groups.len()), [[0; 2 * GROUP]; 3]);
    let blacks = S::u32s::splat(simd, u32::from_le_bytes([own.black, own.black, 0, 0])).to_bytes();
    for (group, out) in groups.iter_mut().enumerate() {
        ahead.fetch(pace);
        let chroma = inlined!(|channel: usize| &inputs[1 + channel].as_chunks::<{ 4 * GROUP }>().0[group]);
        let (lumas, chromas) = (&inputs[0].as_chunks::<{ 2 * GROUP }>().0[group], [chroma(0), chroma(1), chroma(2)]);
        let scaled = inlined!(|number: usize| {
            let both: S::i32s = u16::i32s(simd, lumas, number).to_bytes().max(blacks).bitcast();
            [(both & 0xFF) * own.gain, (both >> 8) * own.gain]
        });
        // Two vectors of lanes give one of each channel's bytes.
        for part in 0..2 * GROUP / S::u8s::LEN {
            let [low, high] = [2 * part, 2 * part + 1];
            let (of_low, of_high) = (scaled(low), scaled(high));
            for (plane, chroma) in planes.iter_mut().zip(chromas) {
                let low = descaled::<S>(of_low, vector(simd, chroma, low));
                let bytes = bytes_of_halves::<S>(low, descaled::<S>(of_high, vector(simd, chroma, high)));
                bytes.store_slice(&mut plane[part * S::u8s::LEN..][..S::u8s::LEN]);
            }
        }
        weave_three::<S, V>(simd, table, [&planes[0], &planes[1], &planes[2]], out);
    }
}

/// One channel of both pixels, in the halves of each lane.
#[inline(always)]
fn descaled<S: Simd>([first, second]: [S::i32s; 2], chroma: S::i32s) -> S::i16s {
    let (first, second) = ((first + chroma) >> SHIFT, (second + chroma) >> (SHIFT - u16::BITS));
    ((first & 0xFFFF) | (second & !0xFFFF)).bitcast()
}
