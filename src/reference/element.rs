//! The reference for each [`Func`], in Rust's own arithmetic.

use std::cmp::Ordering;

use half::f16;

use crate::{
    base::dtype::Ty,
    graph::{Func, MAX_ARITY, TAME},
};

/// An element's type and bits.
pub(super) type Value = (Ty, u64);

/// The bits of one function's result. Operands beyond its arity are ignored.
pub(super) fn apply(func: Func, ty: Ty, operands: &[Value; MAX_ARITY]) -> u64 {
    let [a, b, c, ..] = *operands;
    let real = |(ty, bits): Value| ty.decode(bits);
    let single = |(_, bits): Value| f32::from_bits(bits as u32);
    let int = |(ty, bits): Value| ty.decode_int(bits);
    let order = || if a.0.is_float() { real(a).partial_cmp(&real(b)) } else { Some(int(a).cmp(&int(b))) };
    let truth = |holds: bool| if holds { 255 } else { 0 };
    // Evaluates one formula in f32 or in f64, as the step's type says.
    macro_rules! float {
        (|$($name:ident),*| $formula:expr) => {
            if ty == Ty::F32 {
                $(let $name = single($name);)*
                rounded(ty, f64::from($formula))
            } else {
                $(let $name = real($name);)*
                rounded(ty, $formula)
            }
        };
    }
    match func {
        Func::Cast if a.0.is_float() || ty.is_float() => rounded(ty, real(a)),
        Func::Cast => ty.encode_int(int(a)),
        Func::Literal(number) => number.into(),
        Func::Bitcast => a.1,
        Func::Add if ty.is_float() => float!(|a, b| a + b),
        Func::Add => ty.encode_int(int(a) + int(b)),
        Func::Subtract if ty.is_float() => float!(|a, b| a - b),
        Func::Subtract => ty.encode_int(int(a) - int(b)),
        Func::AbsDiff => ty.encode_int((int(a) - int(b)).abs()),
        Func::Multiply => float!(|a, b| a * b),
        Func::Divide | Func::DivideSmall => float!(|a, b| a / b),
        // `mul_add` calls the C library, and MinGW's rounds twice.
        Func::Fma if ty == Ty::F32 => rounded(ty, libm::fmaf(single(a), single(b), single(c)).into()),
        Func::Fma => rounded(ty, libm::fma(real(a), real(b), real(c))),
        Func::Sqrt => float!(|a| a.sqrt()),
        Func::NotNegative => float!(|a| a.abs()),
        Func::Fmod => float!(|a, b| a % b),
        Func::Round(direction) => rounded(ty, direction.round(real(a))),
        Func::Min => {
            if order() == Some(Ordering::Less) {
                a.1
            } else {
                b.1
            }
        }
        Func::Max => {
            if order() == Some(Ordering::Greater) {
                a.1
            } else {
                b.1
            }
        }
        Func::And => a.1 & b.1,
        Func::Or => a.1 | b.1,
        Func::Xor => a.1 ^ b.1,
        Func::Less => truth(order().is_some_and(Ordering::is_lt)),
        Func::LessEqual => truth(order().is_some_and(Ordering::is_le)),
        Func::Equal => truth(order().is_some_and(Ordering::is_eq)),
        Func::Select => {
            if a.1 != 0 {
                b.1
            } else {
                c.1
            }
        }
        Func::MultiplyAdd => a.1.wrapping_mul(b.1).wrapping_add(c.1) & ty.all_bits(),
        Func::WrappingAdd => a.1.wrapping_add(b.1) & ty.all_bits(),
        Func::WrappingSubtract => a.1.wrapping_sub(b.1) & ty.all_bits(),
        Func::WrappingMultiply => a.1.wrapping_mul(b.1) & ty.all_bits(),
        Func::ShiftLeft => a.1 << b.1 & ty.all_bits(),
        Func::ShiftRight => (int(a) >> b.1) as u64 & ty.all_bits(),
        Func::Quotient => a.1 / b.1.max(1),
        Func::Field => a.1 >> b.1 & c.1,
        Func::CountOnes => a.1.count_ones().into(),
        Func::WithHighWord => b.1 << 32 | a.1 & Ty::U32.all_bits(),
        Func::Part(word) => a.1 >> (32 * word) & ty.all_bits(),
        Func::Byte(byte) => a.1 >> (8 * byte) & ty.all_bits(),
        Func::OrderKey => {
            let magnitude = ty.all_bits() >> 1;
            if a.1 > magnitude { a.1 ^ magnitude } else { a.1 }
        }
        Func::ClampUnit { signed } => match real(a) {
            value if value.is_nan() || (!signed && value <= 0.0) => 0,
            value => ty.encode(value.clamp(-1.0, 1.0)),
        },
        Func::Quantise => ty.encode((single(a) * single(b)).into()),
        Func::PackHalf { toward_zero } => {
            let nearest = f16::from_f32(single(a));
            let overshot = toward_zero && nearest.to_f32().abs() > single(a).abs();
            u64::from(nearest.to_bits()) - u64::from(overshot)
        }
        Func::UnpackHalf => f16::from_bits(a.1 as u16).to_f32().to_bits().into(),
        Func::SrgbCurve => rounded(ty, srgb_curve(real(a))),
        Func::UlpError { half } => rounded(ty, ulp_error(real(a), real(b), half)),
        Func::Input(_)
        | Func::Const(_)
        | Func::Up
        | Func::Right(_)
        | Func::Either
        | Func::Word
        | Func::ColumnSum
        | Func::Dot
        | Func::Screened
        | Func::Blend
        | Func::Lookup(..)
        | Func::Tabulated
        | Func::Custom(_)
        | Func::Sample(_)
        | Func::Bundle
        | Func::Total
        | Func::Channels => {
            unreachable!("{func:?} is not a function of a graph's elements")
        }
    }
}

/// Whether a step with these operands and this result has kept the promise of a tame one.
pub(super) fn is_tame(operands: &[Value], result: Value) -> bool {
    let value = |&(ty, bits): &Value| ty.decode(bits);
    let is_within =
        |magnitude: f64| magnitude == 0.0 || (2f64.powi(TAME.start)..2f64.powi(TAME.end)).contains(&magnitude);
    if result.0.is_float() {
        operands.iter().chain([&result]).all(|own| is_within(value(own).abs()))
    } else {
        value(&operands[0]) == value(&result)
    }
}

/// The bits of an arithmetic result, whose NaN is always the positive quiet one.
pub(super) fn rounded(ty: Ty, value: f64) -> u64 {
    // The test and the choice are on integers, because the optimiser treats all NaNs as the same.
    let is_nan = value.to_bits() & !(1 << 63) > f64::INFINITY.to_bits();
    match ty {
        Ty::F16 if is_nan => 0x7E00,
        Ty::F32 if is_nan => 0x7FC0_0000,
        Ty::F64 if is_nan => 0x7FF8_0000_0000_0000,
        _ => ty.encode(value),
    }
}

/// The sRGB code of an f32's bits. The cast saturates, and takes NaN as 0.
pub(super) fn srgb_code(bits: u64) -> u64 {
    ((srgb_curve(Ty::F32.decode(bits)) + 0.5).floor() as u8).into()
}

/// The unrounded sRGB code of an amount of light.
fn srgb_curve(c: f64) -> f64 {
    255.0 * if c < 0.0031308 { 12.92 * c } else { 1.055 * c.powf(5.0 / 12.0) - 0.055 }
}

fn ulp_error(stored: f64, source: f64, half: bool) -> f64 {
    let (precision, lowest, overflow) = if half { (11, -14, 16) } else { (24, -126, 128) };
    if stored == source || (stored.is_nan() && source.is_nan()) {
        return 0.0;
    }
    if !source.is_finite() || stored.is_nan() {
        return stored - source;
    }
    let stored = stored.clamp(-2f64.powi(overflow), 2f64.powi(overflow));
    let exponent = (lowest..128).take_while(|&e| 2f64.powi(e) < source.abs()).last();
    (stored - source) / 2f64.powi(exponent.unwrap_or(lowest) - precision + 1)
}
