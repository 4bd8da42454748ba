//! Fitting an image into a shape without stretching it.

use super::{
    Interpolation, METHOD, SHAPE, VALUE, check_sides,
    filters::Span,
    resize::{ALPHA, ANTIALIAS, resize_options},
    rules::Options,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{dtype::DType::U8, error::Result},
    ops::{
        declaration::{A, AXES, Body, Example, Field, Kind, Operation, Record, required},
        image::{Images, spatial_axes},
        movement::pad::padded,
        operators::{builder, options},
    },
    term::Term,
};

const NAME: &str = "letterbox";

/// Resizes each image to fit `[height, width]` with its proportions kept, and centres it on a value. The smaller
/// margin comes first. [`letterbox_geometry`] maps a place in the result back.
///
/// # Errors
///
/// Refuses what [`resize`](crate::resize) does, and an array with axes for the value.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 20, 30, 40], [1, 4])?;
/// let result = wgpix::letterbox(&a, [2, 2]).value(114).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [15, 35, 114, 114]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn letterbox(a: impl IntoExpr, shape: [usize; 2]) -> Letterbox {
    Letterbox { a: a.into_expr(), shape, value: 0.into(), options: Options::DEFAULT, axes: None }
}

pub(super) const LETTERBOX: Operation = Operation {
    name: NAME,
    doc: "Resizes each image to fit a `shape` with its proportions kept, and centres it on `value`. The smaller margin \
        comes first. The other options are those of `resize`.",
    refuses: "what `resize` does, and an array with axes for the value",
    parameters: &[A, SHAPE, VALUE, METHOD, ANTIALIAS, ALPHA, AXES],
    body: Body::Elements(|x| {
        let (shape, value, axes) = (x.get("shape")?, x.expr("value")?, x.get("axes")?);
        Ok(Letterbox { a: x.expr("a")?, shape, value, options: Options::of(x)?, axes }.into())
    }),
    example: Example {
        arrays: &[("a", "[[10, 20, 30, 40]]", U8)],
        arguments: "a, (2, 2), value=114",
        result: "[[15, 35], [114, 114]]",
    },
    samples: &[(&[U8], "a, 32, value=[114, 0, 255]")],
};

/// A call of [`letterbox`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Letterbox {
    a: Expr,
    shape: [usize; 2],
    value: Expr,
    options: Options,
    axes: Option<[isize; 2]>,
}

builder!(Letterbox);
resize_options!(Letterbox);
options! { Letterbox:
    /// The axes of the rows and columns, such as `[1, 2]` for planes.
    axes: [isize; 2],
}

impl Letterbox {
    /// The margins' value: a number, or a list for the last axis. It is 0 unless this says otherwise.
    pub fn value(self, value: impl IntoExpr) -> Self {
        Self { value: value.into_expr(), ..self }
    }

    fn build(self) -> Result<Term> {
        let images = Images::of(NAME, self.a.term(NAME)?, self.axes)?;
        let (sides, fitted) = (images.sides(), fit(NAME, images.sides(), self.shape)?.1);
        self.options.check(NAME, &images.term)?;
        let spans = [0, 1].map(|side| Span::new(0, sides[side], fitted[side]));
        let resized = images.transformed(fitted, |source| self.options.resize(NAME, source, spans))?;
        let mut widths = vec![(0, 0); resized.shape.len()];
        for (side, axis) in images.axes().into_iter().enumerate() {
            let spare = self.shape[side] - fitted[side];
            widths[axis] = (spare / 2, spare - spare / 2);
        }
        padded(NAME, &resized, &widths, &self.value)
    }
}

/// The scale at which an image fits a shape, and its sides then.
fn fit(operation: &'static str, image: [usize; 2], shape: [usize; 2]) -> Result<(f64, [usize; 2])> {
    check_sides(operation, "the image", image)?;
    check_sides(operation, "the result", shape)?;
    let scale = f64::min(shape[0] as f64 / image[0] as f64, shape[1] as f64 / image[1] as f64);
    Ok((scale, image.map(|side| Span::zoomed(side, scale).to.max(1))))
}

/// Where [`letterbox`] puts an image. A place `p` of its result came from `(p - offset) / scale`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct LetterboxGeometry {
    /// The result's pixels to one of the image.
    pub scale: f64,
    /// The left and top margins, as (x, y).
    pub offset: [usize; 2],
}

/// Where [`letterbox`] puts an image of `[height, width]` in a result of another such shape.
///
/// # Errors
///
/// Refuses an empty image or result.
///
/// # Examples
///
/// ```
/// let geometry = wgpix::letterbox_geometry([720, 1280], [640, 640])?;
/// assert_eq!((geometry.scale, geometry.offset), (0.5, [0, 140]));
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn letterbox_geometry(image: [usize; 2], shape: [usize; 2]) -> Result<LetterboxGeometry> {
    let (scale, fitted) = fit(LETTERBOX_GEOMETRY.name, image, shape)?;
    Ok(LetterboxGeometry { scale, offset: [1, 0].map(|side| (shape[side] - fitted[side]) / 2) })
}

const GEOMETRY: Record = Record {
    name: "LetterboxGeometry",
    doc: "A place (x, y) of a letterboxed image came from `(place - offset) / scale`.",
    fields: &[required("scale", Kind::Number), required("offset", Kind::Indices)],
};

pub(super) const LETTERBOX_GEOMETRY: Operation = Operation {
    name: "letterbox_geometry",
    doc: "Where `letterbox` puts an `image`, or one of that shape: the scale, and the margins as (x, y). A place in the \
        result came from `(place - offset) / scale`.",
    refuses: "an empty image or result",
    parameters: &[required("image", Kind::ShapeOrArray), SHAPE],
    body: Body::Query(&GEOMETRY, |x| {
        let image = x.shape("image")?;
        let sides = spatial_axes("letterbox_geometry", &image, None)?.map(|axis| image[axis]);
        let LetterboxGeometry { scale, offset } = letterbox_geometry(sides, x.get("shape")?)?;
        Ok(Some(vec![Field::Number(scale), Field::Indices(offset.into())]))
    }),
    example: Example {
        arrays: &[],
        arguments: "(720, 1280), (640, 640)",
        result: "LetterboxGeometry(scale=0.5, offset=(0, 140))",
    },
    samples: &[(&[U8], "a, (32, 24)")],
};
