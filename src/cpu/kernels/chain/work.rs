//! What differs between the types that a chain works in: their own links, and how they become a result.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::{
    Code, End, Form, Link, Step, code,
    lanes::{Lanes, Own, Uniform, Unused, low_halves, scalar},
};
use crate::{
    base::dtype::Ty,
    cpu::kernels::{
        inlined,
        instructions::{bytes_of_halves, bytes_of_words, fused, halves_of_words, high_product, nearest},
        widen::Source,
        with_type,
    },
};

/// A type that a chain works in.
pub(super) trait Work: Pod {
    type Vector<S: Simd>: SimdBase<S, Element = Self, ByteVector = S::u8s>;

    fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> Self::Vector<S>;
    fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty, operand: &[u8]);
    fn link<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, step: &Step);
    fn finish<S: Simd, const COUNT: usize>(lanes: &Lanes<S, Self, COUNT>, end: End, out: &mut [u8]);
}

/// Applies a step, by one match of all links and forms. A type lists its own links with their functions of `v`, `x` and `w`:
/// first those that read `x`, each with the forms of `w`, and then those that find their uniform operands themselves.
macro_rules! links {
    ($lanes:ident, $step:ident, $vector:ty, [$($own:tt)*], $plain:tt) => {
        links!(@all $lanes, $step, [
            Add [Uniform Unused] inlined!(|v: $vector, x, _| v + x);
            Subtract [Uniform Unused] inlined!(|v: $vector, x, _| v - x);
            Multiply [Uniform Unused] inlined!(|v: $vector, x, _| v * x);
            AddProduct [Uniform Uniform, Own Own] inlined!(|v: $vector, x: $vector, w| v + x * w);
            $($own)*
        ], $plain)
    };
    (@all $lanes:ident, $step:ident, [$($link:ident [$($form:ident $w:ty),*] $new:expr;)*], [$($plain:ident $change:expr;)*]) => {
        match $step.code {
            $($(
                Code::<{ code(Link::$link, Form::U8, Form::$form) }>::PATTERN => $lanes.apply::<u8, $w>($step, $new),
                Code::<{ code(Link::$link, Form::U16, Form::$form) }>::PATTERN => $lanes.apply::<u16, $w>($step, $new),
                Code::<{ code(Link::$link, Form::I16, Form::$form) }>::PATTERN => $lanes.apply::<i16, $w>($step, $new),
                Code::<{ code(Link::$link, Form::Own, Form::$form) }>::PATTERN => $lanes.apply::<Own, $w>($step, $new),
                Code::<{ code(Link::$link, Form::Uniform, Form::$form) }>::PATTERN => $lanes.apply::<Uniform, $w>($step, $new),
            )*)*
            $(Code::<{ code(Link::$plain, Form::Uniform, Form::Uniform) }>::PATTERN => {
                $lanes.apply::<Unused, Unused>($step, inlined!(|v, _, _| $change(v)))
            })*
            _ => unreachable!("a chain has only the links of its type"),
        }
    };
}

macro_rules! integer_work {
    ($($work:ty, $vector:ident, $read:ident, starts $starts:tt, links $links:tt, $(bytes $bytes:ident,)?
        |$lanes:ident, $size:ident, $out:ident| $finish:expr;)*) => {$(
        impl Work for $work {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> S::$vector {
                T::$read(simd, bytes, number).bitcast()
            }

            #[inline(always)]
            fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty, operand: &[u8]) {
                with_type!(if ty.size() == size_of::<Self>() { ty.bits() } else { ty }, $starts, T => lanes.load::<T>(operand))
            }

            #[inline(always)]
            fn link<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, step: &Step) {
                let (x, w) = (inlined!(|| scalar::<Self>(step.x)), inlined!(|| scalar::<Self>(step.w)));
                let masked = inlined!(|v: S::$vector| v & x());
                let shifted = inlined!(|v: S::$vector| v >> x() as u32);
                let with_sign = inlined!(|v: S::$vector| (v.cast_signed() >> x() as u32).cast_unsigned());
                let clamped = inlined!(|v: S::$vector| v.cast_signed().max(x().cast_signed()).min(w().cast_signed()).cast_unsigned());
                links!(lanes, step, S::$vector, $links, [And masked; ShiftRight shifted; ShiftRightSigned with_sign; Clamp clamped;])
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
    u16, u16s, i16s, starts [U8 u8, I8 i8, U16 u16], links [HighProduct [Uniform Unused] inlined!(|v, x, _| high_product::<S>(v, x));], bytes store_bytes_of_halves,
        |lanes, _size, out| lanes.store::<2, _>(out, inlined!(|first: usize| low_halves::<S, _>(lanes.values[first], lanes.values[first + 1])));
    u32, u32s, i32s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32],
        links [AddShortProduct [Uniform Uniform, Own Own] inlined!(|v, x, w| with_short_product::<S>(v, x, w));
            Quotient [Uniform Unused] inlined!(|v, x, _| quotient::<S>(v, x));],
        bytes store_bytes_of_words,
        |lanes, size, out| lanes.store_words::<1, 2, 4>(size, out, inlined!(|number: usize| lanes.values[number]));
    u64, u64s, i64s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64], links [],
        |lanes, size, out| lanes.store_words::<2, 4, 8>(size, out, inlined!(|first: usize| lanes.values[first].narrow(lanes.values[first + 1])));
}

/// See [`Link::AddShortProduct`]. One of the high halves is zero.
#[inline(always)]
fn with_short_product<S: Simd>(v: S::u32s, x: S::u32s, w: S::u32s) -> S::u32s {
    v + x.bitcast::<S::i16s>().pairwise_dot_product(w.bitcast::<S::i16s>()).cast_unsigned()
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

#[inline(always)]
fn store_bytes_of_halves<S: Simd, const COUNT: usize>(lanes: &Lanes<S, u16, COUNT>, out: &mut [u8]) {
    let half = inlined!(|number: usize| lanes.values[number].cast_signed());
    lanes.store::<2, _>(out, inlined!(|first| bytes_of_halves::<S>(half(first), half(first + 1))));
}

#[inline(always)]
fn store_bytes_of_words<S: Simd, const COUNT: usize>(lanes: &Lanes<S, u32, COUNT>, out: &mut [u8]) {
    let word = inlined!(|number: usize| lanes.values[number].cast_signed());
    lanes.store::<4, _>(out, inlined!(|n| bytes_of_words::<S>([word(n), word(n + 1), word(n + 2), word(n + 3)])));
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
pub(super) use canonical;

/// Floats rounded to even within the range of a type, with NaN as 0. The integers are the results' low bits.
#[inline(always)]
fn rounded<S: Simd>(value: S::f64s, ty: Ty) -> S::u64s {
    /// Around this, the floats are the integers.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let ((low, high), simd) = (ty.range(), value.token());
    let value = if low < 0 { value.simd_eq(value).select(value, SimdBase::splat(simd, 0.0)) } else { value };
    let value = value.simd_gt(low as f64).select(value, SimdBase::splat(simd, low as f64));
    (value.min(high as f64) + ROUNDER).to_bits()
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
            fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty, operand: &[u8]) {
                with_type!(ty, $starts, T => lanes.load::<T>(operand))
            }

            #[inline(always)]
            fn link<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, step: &Step) {
                let divide_small = inlined!(|v: S::$vector, x: S::$vector, _| {
                    // From a guess of 14 bits, one correction is within an ulp, and exact wherever the quotient is a tie.
                    let quotient = if const { guesses_quotients::<S>() && size_of::<Self>() == 4 } {
                        let inverse = x.approximate_recip();
                        let guess = v * inverse;
                        (-guess).mul_add_precise(x, v).mul_add_precise(inverse, guess)
                    } else {
                        v / x
                    };
                    x.simd_eq(0.0).select(SimdBase::splat(v.token(), 0.0), quotient)
                });
                links!(lanes, step, S::$vector, [
                    Fma [Uniform Uniform, Own Own] inlined!(|v, x: S::$vector, w| fused(x, w, v));
                    Horner [Uniform Uniform, Own Own] inlined!(|v: S::$vector, x, w| fused(v, w, x));
                    Divide [Uniform Unused] inlined!(|v: S::$vector, x, _| v / x);
                    DivideSmall [Uniform Unused] divide_small;
                ], [Magnitude SimdBase::abs;])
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
    let word = inlined!(|number: usize| nearest::<S>(lanes.values[number], u16::MAX.into()));
    let signed = inlined!(|number: usize| {
        let value: S::f32s = lanes.values[number];
        nearest::<S>(value.simd_eq(value).select(value, SimdBase::splat(lanes.simd, 0.0)), u16::MAX.into())
    });
    let halves = inlined!(|first: usize| signed(first).saturating_narrow(signed(first + 1)));
    let whole = inlined!(|number: usize| -> S::f32s { lanes.values[number].round_ties_even() });
    match ty {
        Ty::U8 => lanes
            .store::<4, _>(out, inlined!(|n| bytes_of_words::<S>([word(n), word(n + 1), word(n + 2), word(n + 3)]))),
        Ty::I8 => lanes.store::<4, _>(out, inlined!(|first| halves(first).saturating_narrow(halves(first + 2)))),
        Ty::U16 => lanes.store::<2, _>(out, inlined!(|first| halves_of_words::<S>(word(first), word(first + 1)))),
        Ty::I16 => lanes.store::<2, _>(out, halves),
        Ty::U32 => lanes.store::<1, S::u32s>(out, inlined!(|number| whole(number).to_int_precise())),
        Ty::I32 => lanes.store::<1, S::i32s>(out, inlined!(|number| whole(number).to_int_precise())),
        _ => lanes.store::<1, S::i32s>(out, inlined!(|number: usize| canonical!(lanes.values[number], f32))),
    }
}

#[inline(always)]
fn finish_f64<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f64, COUNT>, ty: Ty, out: &mut [u8]) {
    let values = &lanes.values;
    let whole = inlined!(|number: usize| rounded::<S>(values[number], ty));
    match ty {
        Ty::F64 => lanes.store::<1, S::i64s>(out, inlined!(|number: usize| canonical!(values[number], f64))),
        Ty::F32 => lanes.store::<2, S::i32s>(
            out,
            inlined!(|first: usize| canonical!(values[first].narrow(values[first + 1]), f32)),
        ),
        _ => lanes.store_words::<2, 4, 8>(ty.size(), out, inlined!(|first| whole(first).narrow(whole(first + 1)))),
    }
}
