//! Corrects a u16 stack with dark and flat frames, and windows it to u8, with no download between.
//!
//! The picture has raw frames on the left and corrected ones on the right.

mod common;

use common::Outcome;
use wgpix::{DType::*, *};

fn correct(engine: &Engine) -> Outcome<Array> {
    // A camera with vignetting and striped dark current, looking at two scenes.
    let (height, width) = (300, 450);
    let pixels = || (0..height * width).map(|i| (i % width, i / width));
    let falloff = |(x, y): (usize, usize)| 1.0 - ((x as f32 - 225.0).hypot(y as f32 - 150.0) / 300.0).powi(2);
    let gain = engine.upload(&pixels().map(falloff).collect::<Vec<_>>(), [height, width])?;
    let dark =
        engine.upload(&pixels().map(|(x, _)| 1000 + (x * x % 7) as u16 * 900).collect::<Vec<_>>(), [height, width])?;
    let scenes = stack([common::photograph(engine, 0)?, common::photograph(engine, 1)?], 0).slice(s![.., .., .., 1]);
    let raw = (multiply(scenes, &gain).scale(200.0).dtype(U16) + &dark).eval()?;
    let flat = (multiply(&gain, 50_000).dtype(U16) + &dark).eval()?;

    let corrected = divide(&raw - &dark, &flat - &dark).dtype(F32).eval()?;
    let (low, high) = (min(&corrected).eval()?, max(&corrected).eval()?);
    let windowed = divide(&corrected - &low, &high - &low).scale(255.0).dtype(U8);

    let before = convert(&raw, U8).alpha(1.0 / 257.0);
    Ok(stack([Expr::from(before), windowed.into()], 2).reshape([2 * height, 2 * width]).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&correct(&common::engine()?)?, &correct(&Engine::reference())?, "flat_field.png")
}
