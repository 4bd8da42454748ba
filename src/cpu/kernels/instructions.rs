//! Small steps that differ between instruction sets.
//!
//! For most of these x86 has an instruction or two, but `fearless_simd` no name, and the portable form takes several times as
//! many. That form serves all vectors of 16 bytes, so tests on x86 reach both.

use fearless_simd::prelude::*;

use super::inlined;

/// Returns what some intrinsics make of some vectors, if those are of AVX2 or of AVX-512.
macro_rules! on_x86 {
    ($simd:expr, |$($vector:ident),*| $avx2:expr, $avx512:expr) => {
        on_x86!(@one $simd, Avx2, u8x32, __m256i, |$($vector),*| $avx2);
        on_x86!(@one $simd, Avx512, u8x64, __m512i, |$($vector),*| $avx512);
    };
    (@one $simd:expr, $level:ident, $bytes:ident, $register:ident, |$($vector:ident),*| $body:expr) => {
        #[cfg(target_arch = "x86_64")]
        if let fearless_simd::Level::$level(token) = $simd.level() {
            use std::arch::x86_64::*;

            use fearless_simd::$bytes;
            fearless_simd::kernel!(
                #[inline(always)]
                fn intrinsics(_token: $level, $($vector: $register),*) -> $register {
                    $body
                }
            );
            let result = intrinsics(token, $($bytes::from_slice(token, $vector.to_bytes().as_slice()).into()),*);
            return S::u8s::from_slice($simd, $bytes::simd_from(token, result).as_slice()).bitcast();
        }
    };
}

/// Floats rounded to even, and capped at a whole number below 2^22. NaN, and all below -2^22, give at most -2^22.
#[inline(always)]
pub(super) fn nearest<S: Simd>(value: S::f32s, most: f32) -> S::i32s {
    const LEAST: f32 = -((1 << 22) as f32);
    let simd = value.token();
    let most = S::f32s::splat(simd, most);
    // Of a NaN and a number, the minimum is its second operand.
    on_x86!(
        simd,
        |value, most| _mm256_cvtps_epi32(_mm256_min_ps(_mm256_castsi256_ps(most), _mm256_castsi256_ps(value))),
        _mm512_cvtps_epi32(_mm512_min_ps(_mm512_castsi512_ps(most), _mm512_castsi512_ps(value)))
    );
    let value = value.simd_gt(LEAST).select(value, S::f32s::splat(simd, LEAST));
    nearest_small::<S>(value.min(most))
}

/// Floats within 2^22 of zero, rounded to even.
#[inline(always)]
pub(super) fn nearest_small<S: Simd>(value: S::f32s) -> S::i32s {
    /// Around this, the floats are the integers.
    const ROUNDER: f32 = (3 << 22) as f32;
    on_x86!(
        value.token(),
        |value| _mm256_cvtps_epi32(_mm256_castsi256_ps(value)),
        _mm512_cvtps_epi32(_mm512_castsi512_ps(value))
    );
    (value + ROUNDER).to_bits().cast_signed() - ROUNDER.to_bits().cast_signed()
}

/// Signed halves, clamped to bytes.
#[inline(always)]
pub(super) fn bytes_of_halves<S: Simd>(a: S::i16s, b: S::i16s) -> S::u8s {
    on_x86!(
        a.token(),
        |a, b| _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi16(a, b)),
        _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packus_epi16(a, b))
    );
    a.max(0).cast_unsigned().saturating_narrow(b.max(0).cast_unsigned())
}

/// Signed words, clamped to unsigned halves.
#[inline(always)]
pub(super) fn halves_of_words<S: Simd>(a: S::i32s, b: S::i32s) -> S::u16s {
    on_x86!(
        a.token(),
        |a, b| _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi32(a, b)),
        _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packus_epi32(a, b))
    );
    a.max(0).cast_unsigned().saturating_narrow(b.max(0).cast_unsigned())
}

/// The same, with a half of each vector by turns.
#[inline(always)]
pub(super) fn woven_halves_of_words<S: Simd>(a: S::i32s, b: S::i32s) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    let turns =
        S::u8s::from_fn(a.token(), inlined!(|place: usize| (place % 2 + place / 2 % 2 * 8 + place / 4 % 4 * 2) as u8));
    on_x86!(
        a.token(),
        |a, b, turns| _mm256_shuffle_epi8(_mm256_packus_epi32(a, b), turns),
        _mm512_shuffle_epi8(_mm512_packus_epi32(a, b), turns)
    );
    let half = inlined!(|word: S::i32s| word.max(0).min(0xFFFF));
    (half(a) | half(b) << 16).to_bytes()
}

/// Signed words, clamped to bytes. x86 packs within 16 bytes, and one shuffle at the end can undo two rounds of that.
#[inline(always)]
pub(super) fn bytes_of_words<S: Simd>([a, b, c, d]: [S::i32s; 4]) -> S::u8s {
    on_x86!(
        a.token(),
        |a, b, c, d| _mm256_permutevar8x32_epi32(
            _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d)),
            _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)
        ),
        _mm512_permutexvar_epi32(
            _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15),
            _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d))
        )
    );
    bytes_of_halves::<S>(a.saturating_narrow(b), c.saturating_narrow(d))
}

/// The same, with a byte of each vector by turns.
#[inline(always)]
pub(super) fn woven_bytes_of_words<S: Simd>([a, b, c, d]: [S::i32s; 4]) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    let turns = S::u8s::from_fn(a.token(), inlined!(|place: usize| (place % 4 * 4 + place / 4 % 4) as u8));
    on_x86!(
        a.token(),
        |a, b, c, d, turns| _mm256_shuffle_epi8(
            _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d)),
            turns
        ),
        _mm512_shuffle_epi8(_mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d)), turns)
    );
    let byte = inlined!(|word: S::i32s| word.max(0).min(255));
    (byte(a) | byte(b) << 8 | byte(c) << 16 | byte(d) << 24).to_bytes()
}

#[inline(always)]
pub(super) fn low_bytes_of_words<S: Simd>([a, b, c, d]: [S::u32s; 4]) -> S::u8s {
    let byte = inlined!(|word: S::u32s| (word & 0xFF).cast_signed());
    bytes_of_words::<S>([byte(a), byte(b), byte(c), byte(d)])
}

/// The sum of each eight bytes.
#[inline(always)]
pub(super) fn sums_of_eight<S: Simd>(bytes: S::u8s) -> S::u64s {
    on_x86!(
        bytes.token(),
        |bytes| _mm256_sad_epu8(bytes, _mm256_setzero_si256()),
        _mm512_sad_epu8(bytes, _mm512_setzero_si512())
    );
    bytes.pairwise_widening_add().pairwise_widening_add().pairwise_widening_add()
}

/// The upper 16 bits of each product.
#[inline(always)]
pub(super) fn high_product<S: Simd>(a: S::u16s, b: S::u16s) -> S::u16s {
    on_x86!(a.token(), |a, b| _mm256_mulhi_epu16(a, b), _mm512_mulhi_epu16(a, b));
    let (low, high) = a.widening_mul(b);
    low.bitcast::<S::u16s>().unzip_high(high.bitcast::<S::u16s>())
}

/// `a * b + c`, rounded once. Narrow vectors other than Arm's do that in software, which is too long to repeat at each use.
#[inline(always)]
pub(super) fn fused<S: Simd, V: SimdFloat<S>>(a: V, b: V, c: V) -> V {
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
