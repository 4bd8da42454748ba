//! The loops that find the least and the greatest of some *keys*. Those are integers, or the order keys of some f32.

use bytemuck::Pod;
use fearless_simd::{dispatch, prelude::*};

use super::{CACHE_LINE, GROUP, Vectors, elements, inlined, widen::vector, with_type};
use crate::base::dtype::Ty;

/// Extremes are placed to within so many bytes. Shorter pieces would take longer to sum up than to search again.
const PIECE_BYTES: usize = 16 << 10;

/// A key, and a place shortly before the first element that has it.
type Extreme = (i64, usize);

/// The order key of an f32's bits, and the other way round.
fn order_key(bits: i32) -> i32 {
    if bits < 0 { bits ^ i32::MAX } else { bits }
}

impl Vectors {
    /// The least key, and the complement of the greatest, in one pass.
    pub fn extremes(self, ty: Ty, terms: &[u8]) -> [Extreme; 2] {
        dispatch!(self.0, simd => extremes(simd, ty, terms))
    }

    /// The place of the first element that has a key.
    pub fn find(self, ty: Ty, terms: &[u8], key: i64) -> Option<usize> {
        let key = if ty == Ty::F32 { order_key(key as i32).into() } else { key };
        with_type!(ty, bits, T => self.run(inlined!(|| {
            let has = inlined!(|group: &[u8]| elements::<T>(group).fold(false, |has, own| has | (own == key as T)));
            let start = terms.chunks(GROUP * size_of::<T>()).position(has)? * GROUP;
            Some(start + elements::<T>(&terms[start * size_of::<T>()..]).position(|own| own == key as T)?)
        })))
    }
}

#[inline(always)]
fn extremes<S: Simd>(simd: S, ty: Ty, terms: &[u8]) -> [Extreme; 2] {
    match ty {
        Ty::U8 => extremes_of::<S, S::u8s, false>(simd, terms),
        Ty::I8 => extremes_of::<S, S::i8s, false>(simd, terms),
        Ty::U16 => extremes_of::<S, S::u16s, false>(simd, terms),
        Ty::I16 => extremes_of::<S, S::i16s, false>(simd, terms),
        Ty::U32 => extremes_of::<S, S::u32s, false>(simd, terms),
        Ty::I32 => extremes_of::<S, S::i32s, false>(simd, terms),
        Ty::F32 => extremes_of::<S, S::i32s, true>(simd, terms),
        other => unreachable!("no key is {other}"),
    }
}

/// It reads two halves side by side, since the outer caches feed two streams faster than one. They may overlap.
#[inline(always)]
fn extremes_of<S: Simd, V: SimdInt<S, ByteVector = S::u8s, Element: Pod + Into<i64>>, const IS_FLOAT: bool>(
    simd: S,
    terms: &[u8],
) -> [Extreme; 2] {
    let half = terms.len().div_ceil(2).next_multiple_of(CACHE_LINE).min(terms.len());
    let (mut best, mut has_negative) = ([(i64::MAX, 0); 2], false);
    for start in (0..half).step_by(PIECE_BYTES) {
        let (starts, len) = ([start, start + terms.len() - half], PIECE_BYTES.min(half - start));
        let pieces = [&terms[starts[0]..][..len], &terms[starts[1]..][..len]];
        // Only negative floats need the third limit, and the compiler leaves it out of the first call.
        let mut both = [[0; 3]; 2];
        if !has_negative {
            let [a, b] = limits::<S, V>(simd, pieces);
            (both, has_negative) = ([[a[0], a[1], 0], [b[0], b[1], 0]], IS_FLOAT && a[0].min(b[0]) < 0);
        }
        if has_negative {
            both = limits::<S, V>(simd, pieces);
        }
        for (start, [low, high, last]) in starts.into_iter().zip(both) {
            // The bits of negative floats go the other way.
            let of_floats = [if low < 0 { last } else { low }, if high < 0 { low } else { high }];
            let [low, high] = if IS_FLOAT { of_floats.map(|bits| order_key(bits as i32).into()) } else { [low, high] };
            let place = start / size_of::<V::Element>();
            best = [best[0].min((low, place)), best[1].min((!high, place))];
        }
    }
    best
}

/// For each of two equally long lists: its least element, its greatest, and its greatest word without a sign.
#[inline(always)]
fn limits<S: Simd, V: SimdInt<S, ByteVector = S::u8s, Element: Pod + Into<i64>>>(
    simd: S,
    terms: [&[u8]; 2],
) -> [[i64; 3]; 2] {
    let start = inlined!(|terms: &[u8]| {
        let first = V::splat(simd, bytemuck::pod_read_unaligned(&terms[..size_of::<V::Element>()]));
        (first, first, first.bitcast::<S::u32s>())
    });
    let mut all = [start(terms[0]), start(terms[1])];
    let mut take = inlined!(|list: usize, line: &[u8; CACHE_LINE]| {
        for number in 0..CACHE_LINE / S::u8s::LEN {
            let (own, (low, high, last)): (V, _) = (vector(simd, line, number), all[list]);
            all[list] = (low.min(own), high.max(own), last.max(own.bitcast::<S::u32s>()));
        }
    });
    let [(first, first_rest), (second, second_rest)] = terms.map(<[u8]>::as_chunks::<CACHE_LINE>);
    for (first, second) in first.iter().zip(second) {
        take(0, first);
        take(1, second);
    }
    if !first_rest.is_empty() {
        // Repeating elements changes no limit.
        let line = inlined!(|rest: &[u8]| {
            let mut bytes = rest.iter().copied().cycle();
            [(); CACHE_LINE].map(|()| bytes.next().unwrap_or_default())
        });
        take(0, &line(first_rest));
        take(1, &line(second_rest));
    }
    let end = inlined!(|(low, high, last): (V, V, S::u32s)| [
        low.reduce_min().into(),
        high.reduce_max().into(),
        last.reduce_max().into()
    ]);
    [end(all[0]), end(all[1])]
}
