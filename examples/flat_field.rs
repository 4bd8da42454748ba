//! Takes a microscope's u16 stack through flat-field correction, a median, a blur in three dimensions, a maximum projection
//! and a stretch of its contrast, with no download between.
//!
//! The picture has one raw plane on the left, and the result on the right.

mod common;

use common::Outcome;
use wgpix::{DType::*, *};

const DEPTH: usize = 9;
const SIDES: [usize; 2] = [300, 450];
const WHITE: f64 = 50_000.0;

/// The stack of a camera with vignetting, striped dark current and hot pixels, and its dark and flat frames. Each band of the
/// scene is bright at a depth of its own.
fn acquire(engine: &Engine) -> Outcome<[Array; 3]> {
    let places = engine.indices([DEPTH, SIDES[0], SIDES[1]]);
    let [z, y, x] = [0, 1, 2].map(|axis| places.slice(s![axis]));
    let [rows, columns] = [&y, &x].map(|own| own.slice(s![0]));
    let radius = magnitude(convert(&rows, F32) - 150, convert(&columns, F32) - 225) / 300;
    let (gain, dark) = (1 - &radius * &radius, convert(&columns * &columns % 7 * 900 + 1000, U16).eval()?);
    let focus = maximum(1 - absdiff(convert(&z, F32), convert(&x, F32) / 110 + 2) / 12, 0);
    let light = convert(common::photograph(engine, 0)?.slice(s![.., .., 1])?, F32) * 200 * focus * &gain;
    let is_hot = equal((&x * 31 + &y * &y * 17 + z * 7) % 199, 0);
    let stack = select(is_hot, 65_535, convert(light, U16) + &dark).eval()?;
    let flat = (convert(gain * WHITE, U16) + &dark).eval()?;
    Ok([stack, dark, flat])
}

fn process([stack, dark, flat]: &[Array; 3]) -> Outcome<Expr> {
    let corrected = divide(stack - dark, flat - dark).scale(WHITE);
    let smooth = gaussian_blur(median_blur(corrected, 3).axes([1, 2]), 3).axes([0, 1, 2]);
    let projection = max(smooth).axis(&[0]).eval()?;
    let levels = percentile(&projection, [1.0, 99.5]).dtype(F32).eval()?;
    let (low, high) = (levels.slice(s![0])?, levels.slice(s![1])?);
    Ok(divide(convert(&projection, F32) - &low, high - &low).scale(255.0).dtype(U8).into())
}

fn picture(engine: &Engine) -> Outcome<Array> {
    let frames = acquire(engine)?;
    let raw = convert(frames[0].slice(s![DEPTH as isize / 2])?, U8).alpha(1.0 / 257.0);
    Ok(concatenate([raw.into(), process(&frames)?], 1).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&picture(&common::engine()?)?, &picture(&Engine::reference())?, "flat_field.png")
}
