//! Cuts a subject out of a green screen by its hue, and lays it over another picture.
//!
//! The picture has the shot on the left, and the composite on the right.

mod common;

use common::Outcome;
use wgpix::{ColorSpace::*, DType::*, *};

/// A cat within a soft oval, in front of a screen that is lit unevenly.
fn shot(engine: &Engine) -> Outcome<Array> {
    let cat = common::photograph(engine, 0)?;
    let grid = Expr::from(convert(engine.indices(&cat.shape()[..2]), F32));
    let (y, x) = (grid.slice(s![0]), grid.slice(s![1]));
    let distance = magnitude((&x - 230) / 150, (&y - 150) / 125);
    let light = (1.0 - &x / 900).reshape([300, 450, 1]);
    let screen = convert(light.broadcast(cat.shape()) * [30, 220, 70], U8);
    Ok(alpha_blend(screen, &cat, convert((1.0 - distance) * 6000, U8)).eval()?)
}

/// One kernel: the key, the green that spills onto the subject, and the blend.
fn key(shot: &Array, scene: &Array) -> Expr {
    let hsv = Expr::from(convert_color(shot, Rgb, Hsv));
    let is_green = in_range(&hsv, [35, 40, 40], [85, 255, 255]);
    // The stronger the green, the more of the scene shows.
    let alpha = !(is_green & ((hsv.slice(s![.., .., 1]) - 40) * 2));
    let [red, green, blue] = [0, 1, 2].map(|channel| Expr::from(shot).slice(s![.., .., channel]));
    let subject = stack([&red, &minimum(green, maximum(&red, &blue)), &blue], 2);
    alpha_blend(scene, subject, alpha)
}

fn picture(engine: &Engine) -> Outcome<Array> {
    let shot = shot(engine)?;
    let composite = key(&shot, &common::photograph(engine, 1)?).eval()?;
    Ok(concatenate([shot, composite], 1).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&picture(&common::engine()?)?, &picture(&Engine::reference())?, "chroma_key.png")
}
