//! Reads one vector of elements as those of a wider type.

use bytemuck::Pod;
use fearless_simd::prelude::*;

/// The vector of this number among some bytes.
#[inline(always)]
pub(super) fn vector<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(simd: S, bytes: &[u8], number: usize) -> V {
    S::u8s::from_slice(simd, &bytes[number * S::u8s::LEN..(number + 1) * S::u8s::LEN]).bitcast()
}

/// The wider vector of this number, given the one that has it and its neighbour.
#[inline(always)]
fn half<S: Simd, V: SimdWiden<S>>(both: V, number: usize) -> V::Widened {
    let (low, high) = both.widen();
    if number.is_multiple_of(2) { low } else { high }
}

/// Compilers make one instruction of this, but two of widening twice.
#[inline(always)]
fn words_of_bytes<S: Simd>(simd: S, bytes: &[u8]) -> S::i32s {
    S::i32s::from_fn(simd, super::inlined!(|lane: usize| bytes[lane].into()))
}

/// An element that a chain can read. Each method gives the vector of some number, in a type that is no narrower unless it is a
/// float. An integer of that very size keeps its bits.
pub(super) trait Source: Pod {
    #[inline(always)]
    fn i16s<S: Simd>(simd: S, bytes: &[u8], number: usize) -> S::i16s {
        vector(simd, bytes, number)
    }

    #[inline(always)]
    fn i32s<S: Simd>(simd: S, bytes: &[u8], number: usize) -> S::i32s {
        half(Self::i16s(simd, bytes, number / 2), number)
    }

    #[inline(always)]
    fn i64s<S: Simd>(simd: S, bytes: &[u8], number: usize) -> S::i64s {
        half(Self::i32s(simd, bytes, number / 2), number)
    }

    #[inline(always)]
    fn f32s<S: Simd>(simd: S, bytes: &[u8], number: usize) -> S::f32s {
        Self::i32s(simd, bytes, number).to_float()
    }

    #[inline(always)]
    fn f64s<S: Simd>(simd: S, bytes: &[u8], number: usize) -> S::f64s {
        half(Self::f32s(simd, bytes, number / 2), number)
    }
}

/// Gives types the methods in which they differ from i16.
macro_rules! sources {
    (|$simd:ident, $bytes:ident, $number:ident| $($source:ty { $($method:ident: $body:expr,)* })*) => {$(
        impl Source for $source {$(
            #[inline(always)]
            fn $method<S: Simd>($simd: S, $bytes: &[u8], $number: usize) -> S::$method {
                $body
            }
        )*}
    )*};
}

sources! { |simd, bytes, number|
    u8 {
        i16s: half(vector::<S, S::u8s>(simd, bytes, number / 2), number).bitcast(),
        i32s: words_of_bytes(simd, &bytes[number * S::i32s::LEN..(number + 1) * S::i32s::LEN]),
    }
    i8 {
        i16s: half(vector::<S, S::i8s>(simd, bytes, number / 2), number),
    }
    u16 {
        i32s: half(vector::<S, S::u16s>(simd, bytes, number / 2), number).bitcast(),
    }
    i16 {}
    u32 {
        i32s: vector(simd, bytes, number),
        i64s: half(vector::<S, S::u32s>(simd, bytes, number / 2), number).bitcast(),
        f32s: vector::<S, S::u32s>(simd, bytes, number).to_float(),
        f64s: Self::i64s(simd, bytes, number).to_float(),
    }
    i32 {
        i32s: vector(simd, bytes, number),
        f64s: Self::i64s(simd, bytes, number).to_float(),
    }
    i64 {
        i64s: vector(simd, bytes, number),
        f64s: Self::i64s(simd, bytes, number).to_float(),
    }
    f32 {
        f32s: vector(simd, bytes, number),
    }
    f64 {
        f64s: vector(simd, bytes, number),
    }
}
