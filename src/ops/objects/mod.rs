//! From pixels to objects: edges, components, distances and moments.

pub(crate) mod canny;
pub(crate) mod components;
pub(crate) mod distance;
pub(crate) mod moments;
pub(crate) mod stats;

use super::{declaration::Group, image::Images, reduce::scope::ones};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
    },
    term::Term,
};

pub(crate) const GROUP: Group = Group {
    name: "objects",
    operations: &[
        canny::CANNY,
        components::CONNECTED_COMPONENTS,
        distance::DISTANCE_TRANSFORM,
        #[cfg(not(target_family = "wasm"))]
        stats::COMPONENT_STATS,
        #[cfg(not(target_family = "wasm"))]
        moments::MOMENTS,
    ],
};

/// The most pixels of a call, where a row counts as a multiple of so many. Labels and the numbers of runs then fit a word.
const MAX_PIXELS: u64 = (1 << 31) - 1;
const ROW_STEP: u64 = 32;

/// An array as images, of which there are not too many pixels.
fn images_of(operation: &'static str, a: &Term, axes: Option<[isize; 2]>) -> Result<Images> {
    let images = Images::of(operation, a, axes)?;
    let [count, height, width] = [0, 1, 2].map(|axis| images.term.shape[axis] as u64);
    ensure!(
        (count * height).saturating_mul(width.next_multiple_of(ROW_STEP)) <= MAX_PIXELS,
        Shape,
        operation,
        "{:?} has too many pixels for one call; the limit is {MAX_PIXELS}, with rows rounded up to {ROW_STEP}",
        &a.shape[..]
    );
    Ok(images)
}

/// The same for images of one channel, and those as `[N, H, W]`.
fn planes_of(operation: &'static str, a: &Term, axes: Option<[isize; 2]>) -> Result<(Images, Term)> {
    let images = images_of(operation, a, axes)?;
    let (shape, channels) = (&images.term.shape[..3], images.term.shape[3]);
    ensure!(
        channels == 1,
        Shape,
        operation,
        "the image must have one channel, but {:?} has {channels}; for a stack of images, give `axes`",
        &a.shape[..]
    );
    let planes = images.term.clone().reshape(shape);
    Ok((images, planes))
}

/// Bytes that are zero where an array is.
fn foreground(operation: &'static str, a: &Term) -> Result<Term> {
    if a.ty == Ty::U8 { Ok(a.clone()) } else { ones(operation, a) }
}
