//! Exponentials and logarithms as plain steps, so that every engine gives the same bits.
//!
//! f32 has OpenCV's polynomials, and f64 Taylor's. Exponents are taken apart and put back in integer
//! steps, so no float step meets a denormal, an infinity or a NaN.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use crate::{base::dtype::Ty, graph::Direction, term::formula::Value};

/// The logarithm of 2 in two parts, of which the first is short enough to multiply exactly.
const LN2_F32: [f64; 2] = [0.693359375, -2.12194440e-4];
const LN2_F64: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];

const EXP_F32: [f64; 6] =
    [1.9875691500e-4, 1.3981999507e-3, 8.3334519073e-3, 4.1665795894e-2, 1.6666665459e-1, 5.0000001201e-1];
#[rustfmt::skip]
const LOG_F32: [f64; 9] = [
    7.0376836292e-2, -1.1514610310e-1, 1.1676998740e-1, -1.2420140846e-1, 1.4249322787e-1,
    -1.6668057665e-1, 2.0000714765e-1, -2.4999993993e-1, 3.3333331174e-1,
];
/// The terms of a series in f64.
const TERMS: i32 = 12;

/// How a float type lies in an integer.
#[derive(Clone, Copy)]
struct Format {
    float: Ty,
    integer: Ty,
    fraction_bits: u32,
    bias: i32,
}

impl Format {
    fn of(value: Value) -> Self {
        match value.ty() {
            Ty::F64 => Self { float: Ty::F64, integer: Ty::I64, fraction_bits: 52, bias: 1023 },
            float => Self { float, integer: Ty::I32, fraction_bits: 23, bias: 127 },
        }
    }

    /// The bits of a number, as a constant of the same program as `beside`.
    fn bits<'a>(self, beside: Value<'a>, number: f64) -> Value<'a> {
        beside.bits(self.integer, self.float.encode(number))
    }

    /// The lowest bit of the exponent, which is also the least normal number.
    fn unit(self) -> f64 {
        (1u64 << self.fraction_bits) as f64
    }
}

/// `y * 2^n`, rounded once, for a `y` near 1 and a whole `n` that takes it no further than the next
/// binade beyond either end of the type.
fn scaled<'a>(y: Value<'a>, n: Value<'a>) -> Value<'a> {
    let format @ Format { float, integer, fraction_bits, bias } = Format::of(y);
    let unit = format.unit();
    // The sum has `n` in its lowest bits.
    let moved = y.bitcast(integer) + ((n + 1.5 * unit).bitcast(integer) << fraction_bits);
    // The bits of a denormal are its multiple of the least one, which adding `unit` rounds.
    let multiple = (moved.min(unit) + f64::from(bias - 1 + fraction_bits as i32) * unit).bitcast(float).tame();
    let denormal = (multiple + unit).bitcast(integer) - format.bits(y, unit);
    moved.max(denormal).min(format.bits(y, f64::INFINITY)).bitcast(float)
}

/// A positive `x` as `m * 2^e`, with `m` from √½ to √2.
fn mantissa_and_exponent(x: Value) -> [Value; 2] {
    let format @ Format { float, integer, fraction_bits, bias } = Format::of(x);
    let bits = x.bitcast(integer);
    // A denormal's digits are a normal number's fraction, 2^(bias - 1) times as large.
    let enlarged = ((bits & (format.unit() - 1.0)) | format.bits(x, 1.0)).bitcast(float).tame() - 1;
    let normal = (enlarged.bitcast(integer) - f64::from(bias - 1) * format.unit()).when(bits.less(format.unit()), bits);
    let exponent = (normal - format.bits(x, FRAC_1_SQRT_2)) >> fraction_bits;
    let mantissa = normal + exponent * -format.unit();
    [mantissa.bitcast(float).tame(), exponent.cast(Ty::I32).bitcast(Ty::I24).cast(float).tame()]
}

/// A logarithm where `x` is positive and finite, and IEEE's result elsewhere.
fn with_special_logs<'a>(log: Value<'a>, x: Value<'a>) -> Value<'a> {
    let format = Format::of(x);
    let (bits, infinity) = (x.bitcast(format.integer), format.bits(x, f64::INFINITY));
    let special = x.when(bits.equals(infinity), f64::NAN).unless((bits * 2).equals(0), f64::NEG_INFINITY);
    log.wild().when(bits.greater(0) & bits.less(infinity), special)
}

pub(super) fn exp(x: Value) -> Value {
    if x.ty() == Ty::F64 {
        return exp_of_sum(x, x.number(Ty::F64, 0.0));
    }
    let (format, bits) = (Format::of(x), x.bitcast(Ty::I32));
    let magnitude = bits & i32::MAX;
    // Positive floats have the order of signed integers, and negative ones fall as unsigned integers rise.
    let bounded = bits.min(format.bits(x, 88.75)).bitcast(Ty::U32).min(x.bits(Ty::U32, Ty::F32.encode(-104.0)));
    let t = bounded.unless(magnitude.less(format.bits(x, 1e-9)), 0).bitcast(Ty::F32).tame();
    let n = t.fma(LOG2_E, 0.5).round(Direction::Down);
    let r = n.fma(-LN2_F32[1], n.fma(-LN2_F32[0], t));
    let y = r.polynomial(&EXP_F32).fma(r * r, r) + 1;
    scaled(y, n).unless(magnitude.greater(format.bits(x, f64::INFINITY)), f64::NAN)
}

pub(super) fn log(x: Value) -> Value {
    if x.ty() == Ty::F64 {
        return log_as_sum(x)[0];
    }
    let [m, e] = mantissa_and_exponent(x);
    let r = m - 1;
    let z = r * r;
    let [a, b, c, d] = [0, 2, 4, 6].map(|first| r.polynomial(&LOG_F32[first..first + 2]));
    let p = a.fma(z, b).fma(z * z, c.fma(z, d)).fma(r, LOG_F32[8]);
    with_special_logs(e.fma(LN2_F32[0], r + z.fma(-0.5, e.fma(LN2_F32[1], p * r * z))), x)
}

/// The exponential of an f64 plus a far smaller one.
fn exp_of_sum<'a>(high: Value<'a>, low: Value<'a>) -> Value<'a> {
    let t = high.min(709.9).max(-746);
    let n = (t * LOG2_E).round(Direction::Nearest);
    let (r_high, r_low) = (n.fma(-LN2_F64[0], t), n.fma(-LN2_F64[1], low.when(t.equals(high), 0)));
    let r = r_high + r_low;
    let series: Vec<_> = (2..2 + TERMS).rev().map(|k| 1.0 / (1..=k).map(f64::from).product::<f64>()).collect();
    let (leading, rest) = (1 + r, r.polynomial(&series).fma(r * r, r_high - r + r_low));
    scaled(leading + (1 - leading + r + rest), n).when(high.equals(high), f64::NAN)
}

/// The logarithm of an f64, and what rounding that took from it: `2 artanh(s)` for `s = (m - 1) / (m + 1)`.
fn log_as_sum(x: Value) -> [Value; 2] {
    let [m, e] = mantissa_and_exponent(x);
    let (above, below) = (m - 1, m + 1);
    let s = above / below;
    let twice_s_error = ((-s).fma(below, above) - s * (m - (below - 1))) * (1 - s);
    let (z, series) = (s * s, (1..=TERMS).rev().map(|k| 2.0 / f64::from(2 * k + 1)).collect::<Vec<_>>());
    let (whole, twice_s) = (e * LN2_F64[0], s + s);
    let leading = whole + twice_s;
    let rest = whole - leading + twice_s + z.polynomial(&series).fma(s * z, e.fma(LN2_F64[1], twice_s_error));
    let log = leading + rest;
    [with_special_logs(log, x), leading - log + rest]
}

/// C's `pow` of two f64.
pub(super) fn pow<'a>(x: Value<'a>, p: Value<'a>) -> Value<'a> {
    let base = x.abs();
    let [high, low] = log_as_sum(base);
    let product = p * high;
    let magnitude = exp_of_sum(product, p.fma(low, p.fma(high, -product)));
    let is_whole = |value: Value<'a>| value.round(Direction::Down).equals(value);
    let (whole, even) = (is_whole(p), is_whole(p * 0.5));
    let is_one = p.equals(0) | x.equals(1) | (base.equals(1) & whole);
    let signed = magnitude.unless(is_one, 1) | x.sign().when(whole & !even & base.equals(base), 0);
    signed.unless(x.less(0) & base.less(f64::INFINITY) & !whole, f64::NAN)
}
