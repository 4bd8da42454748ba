//! A threshold that follows the mean of each element's window.

use super::{
    frame::{Axes, Frame, VALUE, border_or, filter_builder},
    gaussian::blur_in_floats,
    mean::boxed,
};
use crate::{
    api::IntoExpr,
    base::{
        dtype::{DType::U8, Ty},
        error::{Result, ensure},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Kind, Operation, flag, number, required},
        image::check_type,
        operators::options,
    },
    term::{Term, formula::map},
};

const NAME: &str = "adaptive_threshold";

/// Gives 255 where an element exceeds the mean of its square window minus an offset, and 0 elsewhere.
///
/// # Errors
///
/// Refuses an image other than u8, a size that is even, below 3 or above 4095, and an offset that is NaN.
///
/// # Examples
///
/// ```
/// let page = wgpix::Engine::cpu().upload(&[200u8, 150, 200, 90, 40, 90], [1, 6])?;
/// let paper = wgpix::adaptive_threshold(&page, 3).offset(25.0).eval()?;
/// assert_eq!(paper.to_vec::<u8>()?, [255, 0, 255, 255, 0, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn adaptive_threshold(a: impl IntoExpr, size: usize) -> AdaptiveThreshold {
    let frame = Frame::new(a, Border::Replicate);
    AdaptiveThreshold { frame, size, offset: 0.0, max_value: 255.0, gaussian: false, inverse: false }
}

pub(super) const ADAPTIVE_THRESHOLD: Operation = Operation {
    name: "adaptive_threshold",
    doc: "Gives `max_value` where an element exceeds the mean of its square window minus an `offset`, and 0 elsewhere, or \
        the `inverse`. The mean may have `gaussian` weights.",
    refuses: "an image other than u8, a size that is even, below 3 or above 4095, and an offset that is NaN",
    parameters: &[
        A,
        required("size", Kind::Count),
        number("offset", 0.0),
        number("max_value", 255.0),
        flag("gaussian"),
        flag("inverse"),
        border_or("replicate"),
        VALUE,
        AXES,
    ],
    body: Body::Elements(|x| {
        let call = AdaptiveThreshold { frame: Frame::of(x)?, ..adaptive_threshold(0, x.get("size")?) };
        let call = call.offset(x.get("offset")?).max_value(x.get("max_value")?);
        Ok(call.gaussian(x.get("gaussian")?).inverse(x.get("inverse")?).into())
    }),
    example: Example {
        arrays: &[("a", "[[200, 150, 200, 90, 40, 90]]", U8)],
        arguments: "a, 3, offset=25",
        result: "[[255, 0, 255, 255, 0, 255]]",
    },
    samples: &[(&[U8], "a[..., 0], 5, offset=2.5"), (&[U8], "a[..., 0], 11, gaussian=True, inverse=True")],
};

/// A call of [`adaptive_threshold`].
#[derive(Debug, Clone)]
#[must_use]
pub struct AdaptiveThreshold {
    frame: Frame,
    size: usize,
    offset: f64,
    max_value: f64,
    gaussian: bool,
    inverse: bool,
}

filter_builder!(AdaptiveThreshold);
options! { AdaptiveThreshold:
    /// What is taken from the mean.
    offset: f64,
    /// What it gives in place of 255.
    max_value: f64,
    /// Whether the mean has Gaussian weights.
    gaussian: bool,
    /// Whether it marks the elements that do not exceed the level instead.
    inverse: bool,
}

impl AdaptiveThreshold {
    fn build(self) -> Result<Term> {
        let (size, offset) = (self.size, self.offset);
        ensure!(size % 2 == 1 && size > 1, Argument, NAME, "the size must be odd and at least 3, not {size}");
        ensure!(!offset.is_nan(), Argument, NAME, "the offset is NaN");
        self.frame.apply(NAME, Axes::Two, |field| {
            check_type(NAME, "the image", &field.term, &[Ty::U8])?;
            let size = field.without_flat_axes(field.window([1, size, size], None)?.size);
            // OpenCV blurs this in f32, and not in fixed point.
            let means = match self.gaussian {
                true => blur_in_floats(field, size, [0.0; 3])?,
                false => boxed(field, field.window(size, None)?, true, Ty::U8)?,
            };
            map(NAME, [&field.term, &means], |[own, mean]| {
                let excess = own.cast(Ty::I32) - mean.cast(Ty::I32);
                let is_marked =
                    if self.inverse { excess.at_most(-offset.floor()) } else { excess.greater(-offset.ceil()) };
                is_marked & self.max_value
            })
        })
    }
}
