//! The tables of a bilateral filter, which weigh a tap by how far its value is from the centre's.

use crate::{
    api::Expr,
    base::{dtype::Ty, error::Result, layout::count},
    graph::Direction,
    ops::{
        maths::powers::exp,
        movement::join,
        reduce::totals::{max, min},
    },
    term::{
        Term,
        formula::{Value, map},
    },
};

/// The bins of a float image's table, for each channel.
pub(super) const BINS: usize = 4096;
/// The entries that follow the last bin: the end of its line, and then the bins in a unit of distance.
pub(super) const EXTRA_ENTRIES: usize = 3;

/// The weight of each distance between pixels of u8, given the factor of its square in the exponent.
pub(super) fn of_bytes(operation: &'static str, channels: usize, factor: f64) -> Result<Term> {
    // OpenCV leaves the last few to a true exponential.
    let (len, factor, exact) = (256 * channels, factor as f32, 4);
    let head = map(operation, [&Term::indices(&[len - exact], 0)], |[distance]| {
        table_exp((distance * distance).cast(Ty::F32) * f64::from(factor))
    })?;
    let tail = (len - exact..len).map(|distance| libm::exp(((distance * distance) as f32 * factor).into()));
    Ok(join([head, Term::constant(Ty::F32, &[exact], tail.map(|weight| Ty::F32.encode(weight)))?], 0))
}

/// The greatest value of each of some float images minus its least, as f64 of `[N, 1]`. NaN is skipped.
pub(super) fn spreads(operation: &'static str, images: &Term) -> Result<Term> {
    let elements = images.clone().reshape(&[images.shape[0], count(&images.shape[1..])]);
    let numbers = |nan: f64| Expr::new(|| map(operation, [&elements], |[value]| value.when(value.equals(value), nan)));
    let ends = [max(numbers(f64::NEG_INFINITY)), min(numbers(f64::INFINITY))].map(|end| Expr::from(end.axis(&[1])));
    let ends = [ends[0].term(operation)?, ends[1].term(operation)?];
    Ok(map(operation, ends, |[high, low]| high.cast(Ty::F64) - low.cast(Ty::F64))?.with_axis(1))
}

/// A table for each image, whose bins cover its spread.
pub(super) fn of_floats(operation: &'static str, spreads: &Term, channels: usize, factor: f64) -> Result<Term> {
    let bins = BINS * channels;
    let per_unit =
        map(operation, [spreads], |[spread]| bins as f64 / (spread.cast(Ty::F32) * channels as f64))?.stored();
    let distances =
        map(operation, [&Term::indices(&[1, bins + 2], 1), &per_unit], |[bin, per_unit]| bin.cast(Ty::F32) / per_unit)?;
    let head = map(operation, [&distances.range(1, 0, bins)], |[distance]| table_exp(distance * distance * factor))?;
    let exponents = map(operation, [&distances.range(1, bins, 2)], |[distance]| {
        let distance = distance.cast(Ty::F64);
        distance * distance * factor
    });
    let tail = map(operation, [exp(Expr::new(|| exponents)).term(operation)?], |[weight]| weight.cast(Ty::F32))?;
    Ok(join([head.stored(), tail.stored(), per_unit], 1))
}

/// The exponential of the Cephes library for an f32 that is not positive, with nothing fused.
fn table_exp(x: Value<'_>) -> Value<'_> {
    const LOWEST: f64 = -88.376_262_664_794_9;
    /// From here to zero every result is 1, so no step need meet a tiny value.
    const HIGHEST: f64 = -1.0 / (1 << 30) as f64;
    /// The logarithm of 2 is the first minus the second.
    const LN_2: [f64; 2] = [0.693_359_375, 2.121_944_40e-4];
    const TERMS: [f64; 6] = [
        1.987_569_150_0e-4,
        1.398_199_950_7e-3,
        8.333_451_907_3e-3,
        4.166_579_589_4e-2,
        0.166_666_654_59,
        0.500_000_012_01,
    ];
    let x = x.max(LOWEST).min(HIGHEST).tame();
    let power = (x * std::f64::consts::LOG2_E + 0.5).round(Direction::Down);
    let rest = x - power * LN_2[0] + power * LN_2[1];
    let series = TERMS[2..].iter().fold(rest * TERMS[0] + TERMS[1], |total, &term| total * rest + term);
    let scale = ((power.cast(Ty::I32) + 127).max(0) << 23).bitcast(Ty::F32);
    (series * (rest * rest) + rest + 1.0).wild() * scale
}
