//! Blends two pictures, and pastes a masked logo into an unaligned region.
//!
//!     cargo run --release --example blend [FIRST SECOND [OUTPUT]]

mod common;

use common::Outcome;
use wgpix::{Array, Engine, add_weighted, s};

/// A ring with a colour ramp, and the mask of its pixels.
fn logo(engine: &Engine, side: usize) -> wgpix::Result<(Array, Array)> {
    let points = || (0..side * side).map(|i| [i % side, i / side].map(|n| n as f32 / side as f32));
    let pixels: Vec<u8> = points().flat_map(|[x, y]| [0.0, x, 1.0 - y].map(|level| (255.0 * level) as u8)).collect();
    let mask: Vec<u8> = points().map(|[x, y]| u8::from((0.3..0.48).contains(&(x - 0.5).hypot(y - 0.5)))).collect();
    Ok((engine.upload(&pixels, [side, side, 3])?, engine.upload(&mask, [side, side])?))
}

fn compose(engine: &Engine, paths: &[String]) -> Outcome<Array> {
    let load = |number: usize| match paths.get(number) {
        Some(path) => {
            let picture = image::open(path).map_err(|error| format!("cannot read {path}: {error}"))?;
            Ok(engine.upload_image(&picture.into_rgb8().into())?)
        }
        None => common::photograph(engine, number),
    };
    // Pictures of different sizes are blended where they overlap.
    let (a, b) = (load(0)?, load(1)?);
    let [height, width] = [0, 1].map(|axis| a.shape()[axis].min(b.shape()[axis]));
    let (a, b) = (a.slice(s![..height, ..width])?, b.slice(s![..height, ..width])?);

    let blend = add_weighted(&a, 0.7, b.flip(&[1])?, 0.3, 0.0).eval()?;
    let side = height.min(width) / 3;
    let ((logo, mask), corner) = (logo(engine, side)?, (side / 8) | usize::from(side > 0));
    blend.slice(s![corner..corner + side, corner..corner + side])?.assign_where(&mask, &logo ^ 255)?;
    Ok(blend)
}

fn main() -> Outcome<()> {
    let paths: Vec<_> = std::env::args().skip(1).collect();
    let output = paths.get(2).map_or("blend.png", String::as_str);
    common::validate_and_save(&compose(&common::engine()?, &paths)?, &compose(&Engine::reference(), &paths)?, output)
}
