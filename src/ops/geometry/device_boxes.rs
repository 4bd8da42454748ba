//! Crops whose boxes are on the device. The kernel works out the taps that the host otherwise puts in a table.

use super::{
    Interpolation,
    crop::NAME,
    rules::{Options, linear_bytes},
    tables::pair,
};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure, error},
        layout::with_extent,
    },
    graph::Direction,
    term::{
        Term,
        formula::{Pixel, Value, map, map_pixels},
    },
};

/// Up to this product of two sides, one division of f32 gives the place that OpenCV finds in f64.
const MAX_PRODUCT: u64 = 1 << 23;

/// The number of boxes, unless the call needs them on the host.
pub(super) fn check(source: &Term, boxes: &Term, sides: [usize; 2], options: Options) -> Result<usize> {
    let &[count, 4] = &boxes.shape[..] else {
        return Err(error!(Shape, NAME, "the boxes must be [K, 4], not {:?}", &boxes.shape[..]));
    };
    ensure!(!boxes.ty.is_float(), Type, NAME, "the boxes are {}; use convert(boxes, \"i32\")", boxes.ty);
    let (method, antialiased) = (options.method.name(), if options.antialias { "antialiased " } else { "" });
    ensure!(
        options.method == Interpolation::Linear && !options.antialias && source.ty == Ty::U8,
        Argument,
        NAME,
        "boxes on the device take linear u8 only, not {antialiased}{method} {}; give them as a host list",
        source.ty
    );
    for (&from, to) in source.shape[1..3].iter().zip(sides) {
        ensure!(
            from as u64 * to as u64 <= MAX_PRODUCT,
            Shape,
            NAME,
            "for boxes on the device, a side of {from} times one of {to} may not exceed {MAX_PRODUCT}; give them as a host list"
        );
    }
    Ok(count)
}

pub(super) fn crops(source: &Term, images: &Term, boxes: &Term, sides: [usize; 2]) -> Result<Term> {
    let boxes = boxes.clone().reshape(&[boxes.shape[0], 1, 1, 4]);
    let extents = [source.shape[1] as f64, source.shape[2] as f64];
    let places = |side: usize| {
        let indices = Term::indices(&with_extent(&[1; 4], 1 + side, sides[side]), 1 + side);
        let pairs = map_pixels(NAME, [&boxes, &indices], |[own, index]| {
            let (start, len) = clipped(own, side, extents[side]);
            vec![taps(start.min(extents[side] - 1.0), len.max(1), index.channel(0), sides[side] as f64, side)]
        });
        pairs.map(|pairs| pair(pairs, side))
    };
    let crops = source.sampled(Some(images), linear_bytes([places(0)?, places(1)?]), None);
    let has_pixels = map_pixels(NAME, [&boxes], |[own]| {
        let [height, width] = [0, 1].map(|side| clipped(own, side, extents[side]).1);
        vec![height.min(width).greater(0)]
    })?;
    map(NAME, [&crops, &has_pixels], |[crop, has_pixels]| crop & has_pixels)
}

/// The start and length of a box's rows or columns within an extent. The length may be negative.
fn clipped(own: Pixel<'_>, side: usize, extent: f64) -> (Value<'_>, Value<'_>) {
    let [low, high] = [1 - side, 3 - side].map(|end| own.channel(end).cast(Ty::I32).max(0).min(extent));
    (low, high - low)
}

/// The taps of an index among `to`, as [`pair`] takes them.
fn taps<'a>(start: Value<'a>, len: Value<'a>, index: Value<'a>, to: f64, side: usize) -> Value<'a> {
    let place = (((index * 2 + 1) * len - to).narrow(Ty::F32).wild() / (2.0 * to)).tame();
    let (before, last) = (place.round(Direction::Down), len - 1);
    let (first, fraction) = (before.narrow(Ty::I32), place - before);
    let is_inside = first.at_least(0) & first.less(last);
    let inside = start + first.max(0);
    let (low, fraction) = match side {
        0 => (inside * 2 + (is_inside & 1).narrow(Ty::I32), fraction),
        _ => (inside, fraction.when(is_inside, 0.0)),
    };
    let [near, far] =
        [1.0 - fraction, fraction].map(|weight| (weight * 2048.0).round(Direction::Nearest).narrow(Ty::I32));
    low.with_high_word(near | far << 16)
}
