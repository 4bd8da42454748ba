//! The arithmetic of one lane that no single instruction does. It has no branches but selections, so that loops of it
//! become vector code.

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
const HALF_INFINITY: u32 = 0x7C00;
const HALF_QUIET: u32 = 0x200;
/// The digits that an f32 has and a half lacks, and the difference of their exponents' biases.
const EXTRA_DIGITS: u32 = 13;
const REBIAS: u32 = (127 - 15) << 23;
const LEAST_NORMAL_HALF: f32 = 1.0 / (1 << 14) as f32;

/// The bits of a result, whose NaN is always the positive quiet one. A compiler takes all NaNs to be the same, so the
/// test is on integers.
#[inline(always)]
pub(super) fn canonical_f32(value: f32) -> u32 {
    if value.to_bits() & !SIGN > INFINITY { 0x7FC0_0000 } else { value.to_bits() }
}

#[inline(always)]
pub(super) fn canonical_f64(value: f64) -> u64 {
    if value.to_bits() & !(1 << 63) > f64::INFINITY.to_bits() { 0x7FF8 << 48 } else { value.to_bits() }
}

/// Declares a function that rounds a float to even within some bounds, and takes NaN as 0. The result has the integer
/// in its low bits: around `$rounder`, the floats are the integers.
macro_rules! rounding {
    ($name:ident, $float:ty, $bits:ty, $rounder:expr) => {
        #[inline(always)]
        pub(super) fn $name(value: $float, low: $float, high: $float) -> $bits {
            let value = if low < 0.0 && value.is_nan() { 0.0 } else { value };
            let value = if value > low { value } else { low };
            (if value < high { value } else { high } + $rounder).to_bits()
        }
    };
}

rounding!(rounded_f32, f32, u32, (3 << 22) as f32);
rounding!(rounded_f64, f64, u64, (3u64 << 51) as f64);

/// A half's value. A NaN keeps its payload, and becomes quiet.
#[inline(always)]
pub(super) fn widened_half(half: u16) -> u32 {
    let (sign, magnitude) = (u32::from(half) << 16 & SIGN, u32::from(half) & 0x7FFF);
    let denormal = (magnitude as i32 as f32 * (LEAST_NORMAL_HALF / 1024.0)).to_bits();
    let finite = if magnitude < 0x400 { denormal } else { (magnitude << EXTRA_DIGITS) + REBIAS };
    let quiet = if magnitude > HALF_INFINITY { HALF_QUIET } else { 0 };
    sign | if magnitude >= HALF_INFINITY { (magnitude | quiet) << EXTRA_DIGITS | INFINITY } else { finite }
}

/// The half nearest to an f32, with ties to even. A NaN keeps as much of its payload as fits, and becomes quiet.
#[inline(always)]
pub(super) fn nearest_half(single: u32) -> u16 {
    let (sign, magnitude) = ((single & SIGN) >> 16, single & !SIGN);
    // Beside 0.5, the last digit of an f32 is that of a denormal half.
    let denormal = (f32::from_bits(magnitude) + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let to_even = (1 << (EXTRA_DIGITS - 1)) - 1 + (magnitude >> EXTRA_DIGITS & 1);
    let normal = (magnitude.wrapping_sub(REBIAS).wrapping_add(to_even) >> EXTRA_DIGITS).min(HALF_INFINITY);
    let number = if magnitude < LEAST_NORMAL_HALF.to_bits() { denormal } else { normal };
    let nan = magnitude >> EXTRA_DIGITS & 0x3FF | HALF_INFINITY | HALF_QUIET;
    (sign | if magnitude > INFINITY { nan } else { number }) as u16
}

#[inline(always)]
pub(super) fn half_toward_zero(single: u32) -> u16 {
    let nearest = nearest_half(single);
    let has_overshot = f32::from_bits(widened_half(nearest)).abs() > f32::from_bits(single).abs();
    nearest.wrapping_sub(has_overshot.into())
}

/// An f32 within 0..=1, or within -1..=1. NaN gives zero.
#[inline(always)]
pub(super) fn within_unit(bits: u32, is_signed: bool) -> u32 {
    let sign = if is_signed { bits & SIGN } else { 0 };
    // As integers, NaNs and negative values are all above infinity.
    if bits ^ sign > INFINITY { 0 } else { (bits ^ sign).min(1f32.to_bits()) | sign }
}

/// The sRGB code of some light within 0..=1, or the next one up: a fit that stays within 0.4 of the unrounded code plus one.
#[inline(always)]
pub(super) fn srgb_guess(light: f32) -> u8 {
    let root = 1.0 / (light + 0.0079).sqrt();
    rounded_f32(light * ((9.305532 * root + 276.3) * root - 29.447635) + 0.1034, 0.0, 255.0) as u8
}

/// The unrounded sRGB code of some light within 0..=1. Its power of 5/12 is the cube root times that one's fourth root.
#[inline(always)]
pub(super) fn srgb_curve(light: f32) -> f32 {
    let (light, root) = (f64::from(light), f64::from(light).cbrt());
    (if light < 0.0031308 { 3294.6 * light } else { 269.025 * root * root.sqrt().sqrt() - 14.025 }) as f32
}

/// `stored - source` in ulps of a half or of an f32. An overflow counts as the first power of two beyond the type.
#[inline(always)]
pub(super) fn ulp_error(stored: f32, source: f32, is_half: bool) -> f32 {
    let (fraction_bits, least, beyond) = if is_half { (10, -14, 16) } else { (23, -126, 128) };
    let power = |exponent: i32| f64::from_bits(((exponent + 1023) as u64) << 52);
    // A power of two takes the finer spacing below it.
    let binade = ((source.abs().to_bits() as i32 - 1) >> 23) - 127;
    let error = f64::from(stored).clamp(-power(beyond), power(beyond)) - f64::from(source);
    match () {
        () if stored == source || (stored.is_nan() && source.is_nan()) => 0.0,
        () if source.is_finite() => (error * power(fraction_bits - binade.max(least))) as f32,
        () => stored - source,
    }
}
