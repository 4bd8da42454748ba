//! What differs between the types that a chain works in: their own links, and how they become a result.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::{End, Lanes, Link, Run, low_bytes_of};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{inlined, widen::Source, with_type},
};

/// A type that a chain works in.
pub(super) trait Work: Pod {
    type Vector<S: Simd>: SimdBase<S, Element = Self, ByteVector = S::u8s>;

    fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> Self::Vector<S>;
    fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty);
    /// Links that only integers have, or only floats.
    fn own_links<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, run: Run);
    fn finish<S: Simd, const COUNT: usize>(lanes: &Lanes<S, Self, COUNT>, end: End, out: &mut [u8]);
}

macro_rules! integer_work {
    ($($work:ty, $vector:ident, $read:ident, starts $starts:tt, $(links $links:ident,)? $(bytes $bytes:ident,)?
        |$lanes:ident, $size:ident, $out:ident| $finish:expr;)*) => {$(
        impl Work for $work {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> S::$vector {
                T::$read(simd, bytes, number).bitcast()
            }

            #[inline(always)]
            fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty) {
                with_type!(if ty.size() == size_of::<Self>() { ty.bits() } else { ty }, $starts, T => lanes.load::<T>())
            }

            #[inline(always)]
            fn own_links<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, run: Run) {
                $(if matches!(run.link, Link::AddShortProduct | Link::Quotient) {
                    return $links(lanes, run);
                })?
                for _ in 0..run.count {
                    let x = lanes.next_scalar();
                    match run.link {
                        Link::And => lanes.update(inlined!(|v| v & x)),
                        Link::ShiftRight => lanes.update(inlined!(|v| v >> x as u32)),
                        Link::ShiftRightSigned => lanes.update(inlined!(|v: S::$vector| (v.cast_signed() >> x as u32).cast_unsigned())),
                        _ => {
                            let (low, high) = (x.cast_signed(), lanes.next_scalar().cast_signed());
                            lanes.update(inlined!(|v: S::$vector| v.cast_signed().max(low).min(high).cast_unsigned()));
                        }
                    }
                }
            }

            #[inline(always)]
            fn finish<S: Simd, const COUNT: usize>($lanes: &Lanes<S, Self, COUNT>, end: End, $out: &mut [u8]) {
                $(if let End::Byte = end {
                    return $bytes($lanes, $out);
                })?
                match end.size() {
                    size if size == size_of::<Self>() => $lanes.store::<1, _>($out, inlined!(|number: usize| $lanes.values[number])),
                    $size => $finish,
                }
            }
        }
    )*};
}

integer_work! {
    u16, u16s, i16s, starts [U8 u8, I8 i8, U16 u16], bytes bytes_of_halves,
        |lanes, _size, out| lanes.store::<2, _>(out, inlined!(|first: usize| low_bytes_of::<S>(lanes.values[first], lanes.values[first + 1])));
    u32, u32s, i32s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32], links links_of_words, bytes bytes_of_words,
        |lanes, size, out| lanes.store_words::<1, 2, 4>(size, out, inlined!(|number: usize| lanes.values[number]));
    u64, u64s, i64s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64],
        |lanes, size, out| lanes.store_words::<2, 4, 8>(size, out, inlined!(|first: usize| lanes.values[first].narrow(lanes.values[first + 1])));
}

#[inline(always)]
fn links_of_words<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, u32, COUNT>, run: Run) {
    let halves = inlined!(|x: S::u32s| x.bitcast::<S::i16s>());
    match run.link {
        Link::Quotient => lanes.with_one(run, inlined!(|v, x| quotient::<S>(v, x))),
        // One of the high halves is zero.
        _ => lanes
            .with_two(run, inlined!(|v: S::u32s, x, w| v + halves(x).pairwise_dot_product(halves(w)).cast_unsigned())),
    }
}

/// `a * b + c`, rounded once. Narrow vectors other than Arm's do that in software, which is too long to repeat in each link.
#[inline(always)]
fn fused<S: Simd, V: SimdFloat<S>>(a: V, b: V, c: V) -> V {
    #[inline(never)]
    fn in_software<S: Simd, V: SimdFloat<S>>(a: V, b: V, c: V) -> V {
        a.token().vectorize(inlined!(|| a.mul_add_precise(b, c)))
    }
    if const { S::u8s::LEN > 16 || cfg!(target_arch = "aarch64") } {
        a.mul_add_precise(b, c)
    } else {
        in_software(a, b, c)
    }
}

/// AVX-512 divides slowly, but guesses a reciprocal to 14 bits.
const fn guesses_quotients<S: Simd>() -> bool {
    S::u8s::LEN == 64
}

/// See [`Link::Quotient`].
#[inline(always)]
fn quotient<S: Simd>(dividend: S::u32s, divisor: S::u32s) -> S::u32s {
    let (dividend, divisor): (S::f32s, S::f32s) =
        (dividend.cast_signed().to_float(), divisor.cast_signed().max(1).to_float());
    let quotient = if const { guesses_quotients::<S>() } {
        // After one step of Newton's, the product is within 2^-22 of its value, and the added half keeps that value further
        // than this from any integer.
        let guess = divisor.approximate_recip();
        (dividend + 0.5) * guess.mul_add_precise((-divisor).mul_add_precise(guess, 1.0), guess)
    } else {
        dividend / divisor
    };
    quotient.to_int::<S::i32s>().cast_unsigned()
}

/// A u8 is this much more than the i8 with its top bit flipped. Vectors can only be narrowed to their own signedness.
pub(in crate::cpu::kernels) const BYTE_BIAS: i16 = 128;

/// The bytes of integers that lack [`BYTE_BIAS`], clamped.
#[inline(always)]
pub(in crate::cpu::kernels) fn biased_bytes<S: Simd>(low: S::i16s, high: S::i16s) -> S::i8s {
    low.saturating_narrow(high) ^ i8::MIN
}

#[inline(always)]
fn bytes_of_halves<S: Simd, const COUNT: usize>(lanes: &Lanes<S, u16, COUNT>, out: &mut [u8]) {
    let half = inlined!(|number: usize| lanes.values[number].cast_signed().saturating_sub(BYTE_BIAS));
    lanes.store::<2, _>(out, inlined!(|first| biased_bytes::<S>(half(first), half(first + 1))));
}

#[inline(always)]
fn bytes_of_words<S: Simd, const COUNT: usize>(lanes: &Lanes<S, u32, COUNT>, out: &mut [u8]) {
    let word = inlined!(|number: usize| lanes.values[number].cast_signed());
    let half = inlined!(|first: usize| word(first).saturating_narrow(word(first + 1)).saturating_sub(BYTE_BIAS));
    lanes.store::<4, _>(out, inlined!(|first| biased_bytes::<S>(half(first), half(first + 2))));
}

#[inline(always)]
fn bytes_of_floats<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f32, COUNT>, out: &mut [u8]) {
    // From here on, floats are whole and their bits count them.
    const ROUNDER: f32 = (1 << 23) as f32;
    let word = inlined!(|number: usize| {
        let value: S::f32s = lanes.values[number];
        let positive = value.simd_gt(0.0).select(value, SimdBase::splat(lanes.simd, 0.0));
        (positive + ROUNDER).to_bits().cast_signed() - (ROUNDER.to_bits().cast_signed() + i32::from(BYTE_BIAS))
    });
    let half = inlined!(|first: usize| word(first).saturating_narrow(word(first + 1)));
    lanes.store::<4, _>(out, inlined!(|first| biased_bytes::<S>(half(first), half(first + 2))));
}

/// The bits of a result, whose NaN is always the positive quiet one. A compiler takes all NaNs to be the same, so the
/// test is on integers.
macro_rules! canonical {
    ($value:expr, $float:ty) => {{
        let (bits, infinity) = ($value.to_bits().cast_signed(), <$float>::INFINITY.to_bits().cast_signed());
        let magnitude = bits & !(-0.0 as $float).to_bits().cast_signed();
        magnitude.simd_gt(infinity).select(SimdBase::splat(bits.token(), infinity | infinity >> 1), bits)
    }};
}

/// Floats rounded to even within the range of a type, with NaN as 0. The integers are the results' low bits, because around
/// `$rounder` the floats are the integers.
macro_rules! rounded {
    ($value:expr, $ty:expr, $float:ty, $rounder:expr) => {{
        let ((low, high), value) = ($ty.range(), $value);
        let value =
            if low < 0 { value.simd_eq(value).select(value, SimdBase::splat(value.token(), 0.0)) } else { value };
        let value = value.simd_gt(low as $float).select(value, SimdBase::splat(value.token(), low as $float));
        (value.min(high as $float) + $rounder as $float).to_bits()
    }};
}

macro_rules! float_work {
    ($($work:ty, $vector:ident, starts $starts:tt, $finish:ident;)*) => {$(
        impl Work for $work {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> S::$vector {
                T::$vector(simd, bytes, number)
            }

            #[inline(always)]
            fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty) {
                with_type!(ty, $starts, T => lanes.load::<T>())
            }

            #[inline(always)]
            fn own_links<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, run: Run) {
                match run.link {
                    Link::Fma => lanes.with_two(run, inlined!(|v, x: S::$vector, w| fused(x, w, v))),
                    Link::Horner => lanes.with_two(run, inlined!(|v: S::$vector, x, w| fused(v, w, x))),
                    Link::Magnitude => lanes.update(inlined!(|v: S::$vector| v.abs())),
                    // From a guess of 14 bits, one correction is within an ulp, and exact wherever the quotient is a tie.
                    Link::DivideSmall if const { guesses_quotients::<S>() && size_of::<Self>() == 4 } => {
                        lanes.with_one(run, inlined!(|v: S::$vector, x: S::$vector| {
                            let inverse = x.approximate_recip();
                            let guess = v * inverse;
                            (-guess).mul_add_precise(x, v).mul_add_precise(inverse, guess)
                        }))
                    }
                    _ => lanes.with_one(run, inlined!(|v, x| v / x)),
                }
            }

            #[inline(always)]
            fn finish<S: Simd, const COUNT: usize>(lanes: &Lanes<S, Self, COUNT>, end: End, out: &mut [u8]) {
                $finish(lanes, if let End::As(ty) = end { ty } else { Ty::U8 }, out);
            }
        }
    )*};
}

float_work! {
    f32, f32s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, F32 f32], finish_f32;
    f64, f64s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64, F32 f32, F64 f64], finish_f64;
}

#[inline(always)]
fn finish_f32<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f32, COUNT>, ty: Ty, out: &mut [u8]) {
    macro_rules! narrow {
        ($ty:expr) => {
            lanes.store_words::<1, 2, 4>(
                $ty.size(),
                out,
                inlined!(|own: usize| rounded!(lanes.values[own], $ty, f32, 3 << 22)),
            )
        };
    }
    let whole = inlined!(|number: usize| -> S::f32s { lanes.values[number].round_ties_even() });
    match ty {
        Ty::U8 => bytes_of_floats(lanes, out),
        Ty::I8 => narrow!(Ty::I8),
        Ty::U16 => narrow!(Ty::U16),
        Ty::I16 => narrow!(Ty::I16),
        Ty::U32 => lanes.store::<1, S::u32s>(out, inlined!(|number| whole(number).to_int_precise())),
        Ty::I32 => lanes.store::<1, S::i32s>(out, inlined!(|number| whole(number).to_int_precise())),
        _ => lanes.store::<1, S::i32s>(out, inlined!(|number: usize| canonical!(lanes.values[number], f32))),
    }
}

#[inline(always)]
fn finish_f64<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f64, COUNT>, ty: Ty, out: &mut [u8]) {
    let values = &lanes.values;
    let whole = inlined!(|number: usize| rounded!(values[number], ty, f64, 3u64 << 51));
    match ty {
        Ty::F64 => lanes.store::<1, S::i64s>(out, inlined!(|number: usize| canonical!(values[number], f64))),
        Ty::F32 => lanes.store::<2, S::i32s>(
            out,
            inlined!(|first: usize| canonical!(values[first].narrow(values[first + 1]), f32)),
        ),
        _ => lanes.store_words::<2, 4, 8>(ty.size(), out, inlined!(|first| whole(first).narrow(whole(first + 1)))),
    }
}
