//! Fades from one stream of NV12 frames to another, under a scaled overlay that has alpha, and gives NV12 again.
//!
//! The picture has three of the frames side by side.

mod common;

use common::Outcome;
use wgpix::{ColorSpace::*, DType::*, *};

const OVERLAY: [usize; 2] = [110, 110];
const CORNER: isize = 16;

/// A small ring of RGBA, whose edges fade.
fn badge(engine: &Engine) -> Outcome<Array> {
    let places = convert(engine.indices([48, 48]), F32) - 23.5;
    let radius = magnitude(places.slice(s![0]), places.slice(s![1]));
    let badge = engine.full([48, 48, 4], [255, 200, 40, 0], U8)?;
    badge.slice(s![.., .., 3])?.assign(convert(400 - absdiff(radius, 17) * 70, U8))?;
    Ok(badge)
}

/// Three kernels: one converts and mixes both frames, one scales and pastes the overlay, and one converts back.
fn composed(first: &Array, second: &Array, share: f64, overlay: &Array) -> Outcome<Array> {
    let [a, b] = [first, second].map(|frame| convert_color(frame, Nv12, Rgb));
    let picture = add_weighted(a, 1.0 - share, b, share, 0.0).eval()?;
    let [rows, columns] = OVERLAY.map(|side| CORNER..CORNER + side as isize);
    let (below, scaled) = (picture.slice(s![rows, columns])?, Expr::from(resize(overlay, OVERLAY)));
    below.assign(alpha_blend(&below, scaled.slice(s![.., .., ..3]), scaled.slice(s![.., .., 3])))?;
    Ok(convert_color(&picture, Rgb, Nv12).eval()?)
}

fn picture(engine: &Engine) -> Outcome<Array> {
    let frame = |number| Outcome::Ok(convert_color(common::photograph(engine, number)?, Rgb, Nv12).eval()?);
    let (first, second, overlay) = (frame(0)?, frame(1)?, badge(engine)?);
    let shown = |share| Outcome::Ok(convert_color(composed(&first, &second, share, &overlay)?, Nv12, Rgb));
    Ok(concatenate([shown(0.15)?, shown(0.5)?, shown(0.85)?], 1).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&picture(&common::engine()?)?, &picture(&Engine::reference())?, "crossfade.png")
}
