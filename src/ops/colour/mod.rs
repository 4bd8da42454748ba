//! Colour spaces, video formats and mosaics.
//!
//! Each space has a recipe to RGB and one from it. Any other pair goes through RGB, in one kernel.

mod bayer;
pub(crate) mod convert;
mod frames;
mod hue;
mod lab;
mod lab_tables;
mod linear;
pub(crate) mod names;
pub(crate) mod transform;
mod video;

use crate::{base::dtype::Ty, ops::declaration::Group, term::formula::Value};

pub(crate) const GROUP: Group = Group { name: "colour", operations: &[convert::CONVERT_COLOR, transform::TRANSFORM] };

const NAME: &str = "convert_color";

/// How red, green, blue and alpha lie in a pixel.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Order {
    is_reversed: bool,
    has_alpha: bool,
}

impl Order {
    const RGB: Self = Self { is_reversed: false, has_alpha: false };

    /// Red, green and blue in this order; or back.
    fn swapped<T>(self, mut colours: [T; 3]) -> [T; 3] {
        if self.is_reversed {
            colours.reverse();
        }
        colours
    }

    /// An opaque pixel in this order, saturated to a type.
    fn pixel(self, rgb: [Value<'_>; 3], ty: Ty) -> Vec<Value<'_>> {
        let alpha = self.has_alpha.then(|| rgb[0].number(ty, opaque(ty)));
        self.swapped(rgb).map(|colour| colour.cast(ty)).into_iter().chain(alpha).collect()
    }
}

/// Full intensity in a type.
fn opaque(ty: Ty) -> f64 {
    if ty.is_float() { 1.0 } else { ty.range().1 as f64 }
}

/// The sum of some integers times their weights.
fn dot<'a>(values: &[Value<'a>], weights: &[f64]) -> Value<'a> {
    (1..values.len()).fold(values[0] * weights[0], |sum, index| sum + values[index] * weights[index])
}

/// A weight in fixed point.
fn fixed(weight: f64, bits: u32) -> f64 {
    (weight * f64::from(1 << bits)).round_ties_even()
}
