//! Weighted sums and scaled products of two images in f32, as loops of their own.
//!
//! Those of integers take a few elements as a word and mask each where it lies, so that nothing is shuffled before the arithmetic.

use fearless_simd::{dispatch, prelude::*};

use super::{Chain, End, Form, Link, Place, lanes::scalar, work::canonical};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{
        CACHE_LINE, GROUP, Kernel, Vectors,
        ahead::Ahead,
        inlined,
        instructions::{fused, nearest, nearest_small, woven_bytes_of_words, woven_halves_of_words},
        widen::vector,
    },
};

/// The lines that it fetches for each that it stores. More would hold it up, and are left to the processor.
const MAX_FETCHES: usize = 2;

/// A chain of two images of u8, u16 or f32, whose result has their type.
pub(super) struct Pair {
    formula: Formula,
    ty: Ty,
    images: [Place; 2],
    numbers: [Place; 3],
}

#[derive(Clone, Copy)]
enum Formula {
    /// The numbers are a bias and two weights.
    Blend,
    /// Each number is the scale of the first image.
    Product,
}

/// Whether bytes can take a number: their blend stays small, and it stays normal when it is divided by 2^32.
fn is_moderate(number: f32) -> bool {
    number == 0.0 || (1e-20..=4096.0).contains(&number.abs())
}

impl Pair {
    /// `None` unless a chain has one of the formulas.
    pub fn of(chain: &Chain) -> Option<Self> {
        use {Form::Uniform, Link::*};
        let Chain { work: Ty::F32, start, end: End::As(ty @ (Ty::U8 | Ty::U16 | Ty::F32)), ref links } = *chain else {
            return None;
        };
        let image =
            |(place, form): (Place, Form)| (form == Form::narrow(ty, Ty::F32).unwrap_or(Form::Own)).then_some(place);
        let (formula, images, numbers) = match (start, &links[..]) {
            ((bias, None), &[(Fma, [a, (alpha, Uniform)]), (Fma, [b, (beta, Uniform)])]) => {
                (Formula::Blend, [image(a)?, image(b)?], [bias, alpha, beta])
            }
            ((a, Some(own)), &[(Multiply, [(scale, Uniform), _]), (Multiply, [b, _])])
                if own == ty && ty != Ty::F32 =>
            {
                (Formula::Product, [a, image(b)?], [scale; 3])
            }
            _ => return None,
        };
        Some(Self { formula, ty, images, numbers })
    }

    /// `general` is the chain's kernel for any numbers.
    pub fn kernel(self, vectors: Vectors, general: Kernel) -> Kernel {
        Box::new(move |out, inputs, ahead| {
            let numbers = self.numbers.each_ref().map(|place| scalar::<f32>(place.bytes(inputs)));
            if self.ty == Ty::U8 && !numbers.into_iter().all(is_moderate) {
                return general(out, inputs, ahead);
            }
            let images = self.images.each_ref().map(|place| place.bytes(inputs));
            dispatch!(vectors.0, simd => self.run(simd, numbers, images, out, ahead));
        })
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, numbers: [f32; 3], images: [&[u8]; 2], out: &mut [u8], ahead: &mut Ahead) {
        let (all, [first, alpha, beta]) = (inlined!(|number: f32| S::f32s::splat(simd, number)), numbers);
        let float = inlined!(|words: S::u32s| -> S::f32s { words.cast_signed().to_float() });
        // The elements come times a power of two, which the numbers make up for exactly.
        let blend = inlined!(|a, b, unit: f32| {
            fused(float(b), all(beta / unit), fused(float(a), all(alpha / unit), all(first)))
        });
        let product = inlined!(|a, b, unit: f32| {
            nearest::<S>(float(a) * all(first / (unit * unit)) * float(b), u16::MAX.into())
        });
        match (self.formula, self.ty) {
            (Formula::Blend, Ty::U8) => {
                each_byte(simd, images, out, ahead, inlined!(|a, b, unit| nearest_small::<S>(blend(a, b, unit))));
            }
            (Formula::Blend, Ty::F32) => {
                let blend = inlined!(|a: S::u32s, b: S::u32s| {
                    let value: S::f32s = fused(b.bitcast(), all(beta), fused(a.bitcast(), all(alpha), all(first)));
                    canonical!(value, f32).to_bytes()
                });
                each_vector::<S, { 4 * GROUP }>(simd, images, out, ahead, blend);
            }
            (Formula::Blend, _) => {
                each_half(simd, images, out, ahead, inlined!(|a, b| nearest::<S>(blend(a, b, 1.0), u16::MAX.into())));
            }
            (Formula::Product, Ty::U8) => each_byte(simd, images, out, ahead, product),
            (Formula::Product, _) => each_half(simd, images, out, ahead, inlined!(|a, b| product(a, b, 1.0))),
        }
    }
}

/// Stores a function of the elements of two images of u8, saturated. It gets those times its third argument.
#[inline(always)]
fn each_byte<S: Simd>(
    simd: S,
    images: [&[u8]; 2],
    out: &mut [u8],
    ahead: &mut Ahead,
    function: impl Fn(S::u32s, S::u32s, f32) -> S::i32s,
) {
    let all = inlined!(|a: S::u32s, b: S::u32s| {
        let in_place = inlined!(|unit: u32| function(a & (0xFF * unit), b & (0xFF * unit), unit as f32));
        // The last byte is moved, as it would be taken as signed.
        woven_bytes_of_words::<S>([in_place(1), in_place(1 << 8), in_place(1 << 16), function(a >> 24, b >> 24, 1.0)])
    });
    each_vector::<S, GROUP>(simd, images, out, ahead, all);
}

/// Stores a function of the elements of two images of u16, saturated.
#[inline(always)]
fn each_half<S: Simd>(
    simd: S,
    images: [&[u8]; 2],
    out: &mut [u8],
    ahead: &mut Ahead,
    function: impl Fn(S::u32s, S::u32s) -> S::i32s,
) {
    let both = inlined!(|a: S::u32s, b: S::u32s| woven_halves_of_words::<S>(
        function(a & 0xFFFF, b & 0xFFFF),
        function(a >> 16, b >> 16)
    ));
    each_vector::<S, { 2 * GROUP }>(simd, images, out, ahead, both);
}

/// Stores a function of the words of two images. A group of lanes has so many bytes.
#[inline(always)]
fn each_vector<S: Simd, const BYTES: usize>(
    simd: S,
    [a, b]: [&[u8]; 2],
    out: &mut [u8],
    ahead: &mut Ahead,
    function: impl Fn(S::u32s, S::u32s) -> S::u8s,
) {
    let (a, b) = (a[..out.len()].as_chunks::<BYTES>().0, b[..out.len()].as_chunks::<BYTES>().0);
    let pace = ahead.pace(a.len()).min(MAX_FETCHES * BYTES / CACHE_LINE);
    for ((out, a), b) in out.as_chunks_mut::<BYTES>().0.iter_mut().zip(a).zip(b) {
        if pace > 0 {
            ahead.fetch(pace);
        }
        for (number, out) in out.chunks_exact_mut(S::u8s::LEN).enumerate() {
            function(vector(simd, a, number), vector(simd, b, number)).store_slice(out);
        }
    }
}
