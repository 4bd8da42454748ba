//! The structuring elements that have names.

use super::MAX_SIDE;
use crate::base::{
    error::{Result, ensure},
    names::named_options,
};

/// Which taps of its window an erosion or a dilation takes, as in OpenCV's `getStructuringElement`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ElementShape {
    /// All of them.
    Rect,
    /// The row and the column of the anchor.
    Cross,
    /// The ellipse that fits the window.
    Ellipse,
    /// Those that are at most half its height from the centre, in steps along rows and columns.
    Diamond,
}

named_options!(ElementShape, "shape", "shape": "rect" Rect, "cross" Cross, "ellipse" Ellipse, "diamond" Diamond);

impl ElementShape {
    fn holds(self, size: [usize; 2], anchor: [usize; 2], tap: [usize; 2]) -> bool {
        let [b, a] = size.map(|side| side as i64 / 2);
        let (v, u) = ((tap[0] as i64 - b).abs(), (tap[1] as i64 - a).abs());
        match self {
            Self::Rect => true,
            Self::Cross => tap[0] == anchor[0] || tap[1] == anchor[1],
            Self::Ellipse => u == 0 || (2 * u - 1).pow(2) * b * b < 4 * a * a * (b * b - v * v),
            Self::Diamond => u + v <= b,
        }
    }
}

/// Whether an element of a height and a width has each tap, in C order.
///
/// # Errors
///
/// Refuses a side of 0 or above 4095, and an anchor outside the element.
pub fn structuring_element(shape: ElementShape, size: [usize; 2], anchor: [usize; 2]) -> Result<Vec<bool>> {
    const NAME: &str = "getStructuringElement";
    let fits = size.iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(fits, Argument, NAME, "each side must be from 1 to {MAX_SIDE}, not {size:?}");
    ensure!(anchor[0] < size[0] && anchor[1] < size[1], Argument, NAME, "the anchor is outside the element");
    Ok((0..size[0] * size[1]).map(|tap| shape.holds(size, anchor, [tap / size[1], tap % size[1]])).collect())
}
