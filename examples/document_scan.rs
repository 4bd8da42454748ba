//! Flattens a page that was photographed at a slant, and makes it black and white whatever its lighting.
//!
//! The picture has the photograph on the left, and the scan on the right.

mod common;

use common::Outcome;
use wgpix::{ColorSpace::*, DType::*, *};

const PAGE: [usize; 2] = [400, 300];
/// Takes a place on the page to its place in the photograph. A real scanner finds it from the page's corners.
const SLANT: [[f64; 3]; 3] = [[0.75, -0.28, 130.0], [0.12, 0.38, 40.0], [0.0003, -0.0009, 1.0]];

/// A printed picture above lines of "words".
fn page(engine: &Engine) -> Outcome<Array> {
    let page = engine.full([PAGE[0], PAGE[1], 3], 245, U8)?;
    page.slice(s![30..190, 30..270])?.assign(resize(common::photograph(engine, 0)?, [160, 240]).antialias(true))?;
    let places = engine.indices([160, 240]);
    let (y, x) = (places.slice(s![0]), places.slice(s![1]));
    let is_ink = less(&y % 16, 5) & less((x + floor_divide(&y, 16) * 17) % 47, 39);
    page.slice(s![215..375, 30..270])?.assign_where(is_ink, 40)?;
    Ok(page)
}

/// The page on a table, under a lamp to its left.
fn photograph(engine: &Engine) -> Outcome<Array> {
    let table = resize(common::photograph(engine, 1)?, [400, 450]).eval()?;
    let placed = warp_perspective(page(engine)?, &[SLANT]).shape([400, 450]).border(Border::Transparent).value(&table);
    let light = (1.0 - convert(engine.indices([450]), F32) / 800).reshape([450, 1]);
    Ok(convert(convert(placed, F32) * light, U8).eval()?)
}

/// Ink is what is darker than its surroundings. The opening closes the small gaps in it.
fn scan(photograph: &Array) -> Expr {
    let flat = warp_perspective(convert_color(photograph, Rgb, Gray), &[SLANT]).shape(PAGE).inverse(true);
    morphology(adaptive_threshold(flat, 31).offset(10.0), MorphologyOp::Open).into()
}

fn picture(engine: &Engine) -> Outcome<Array> {
    let photograph = photograph(engine)?;
    Ok(concatenate([Expr::from(&photograph), convert_color(scan(&photograph), Gray, Rgb).into()], 1).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&picture(&common::engine()?)?, &picture(&Engine::reference())?, "document_scan.png")
}
