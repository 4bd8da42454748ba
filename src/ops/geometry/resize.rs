//! Resizing whole images.

use super::{Interpolation, METHOD, OPTIONAL_SHAPE, check_sides, filters::Span, rules::Options};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F16, F32, F64, I16, U8, U16},
        error::{Result, ensure, error},
    },
    ops::{
        declaration::{A, AXES, Argument, Arguments, Body, Example, Kind, Operation, Parameter, flag, optional},
        image::Images,
        operators::{builder, options},
    },
    term::Term,
};

const NAME: &str = "resize";

/// Resizes each image to `[height, width]`, with OpenCV's bytes. With no shape, give [`Resize::scale`].
///
/// # Errors
///
/// Refuses an empty image or result, both a shape and a scale or neither, and options that do not go together. All
/// methods but the nearest need u8, u16, i16, f16 or f32.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 100, 200, 40], [1, 4])?;
/// assert_eq!(wgpix::resize(&a, [1, 3]).eval()?.to_vec::<u8>()?, [17, 150, 67]);
/// assert_eq!(wgpix::resize(&a, None).scale([2.0, 0.5]).eval()?.shape(), [2, 2]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn resize(a: impl IntoExpr, shape: impl Into<Option<[usize; 2]>>) -> Resize {
    Resize { a: a.into_expr(), shape: shape.into(), scale: None, options: Options::DEFAULT, axes: None }
}

pub(super) const ANTIALIAS: Parameter = flag("antialias");
pub(super) const ALPHA: Parameter = flag("alpha");

pub(super) const RESIZE: Operation = Operation {
    name: NAME,
    doc: "Resizes each image to a `shape` of (height, width), or by a `scale`; one number serves both. It gives OpenCV's \
        bytes, or with `antialias` Pillow's. `alpha` then weighs the colours by the last channel, as Pillow does for RGBA.",
    refuses: "an empty image or result, both a shape and a scale or neither, and options that do not go together. All \
        methods but the nearest need u8, u16, i16, f16 or f32",
    parameters: &[A, OPTIONAL_SHAPE, optional("scale", Kind::Numbers).by_keyword(), METHOD, ANTIALIAS, ALPHA, AXES],
    body: Body::Elements(|x| {
        let scale = match x.get("scale")? {
            None => None,
            Some(Argument::Number(both)) => Some([both; 2]),
            Some(_) => Some(x.get::<(f64, f64)>("scale")?.into()),
        };
        let (shape, axes) = (x.get("shape")?, x.get("axes")?);
        Ok(Resize { a: x.expr("a")?, shape, scale, options: Options::of(x)?, axes }.into())
    }),
    example: Example { arrays: &[("a", "[[0, 100, 200, 40]]", U8)], arguments: "a, (1, 3)", result: "[[17, 150, 67]]" },
    samples: &[
        (&[U8, I16, F32], "a, (25, 61)"),
        (&[U8, F16], "a, (50, 19), method='cubic'"),
        (&[U8, U16], "a, (9, 50), method='lanczos4'"),
        (&[U8, I16], "a, (41, 27), method='linear_exact'"),
        (&[U8, F32], "a, (15, 13), method='area'"),
        (&[U8, F32], "a, (12, 11), method='area'"),
        (&[U16], "a, scale=0.5"),
        (&[U8, F64], "a, scale=(1.3, 0.6), method='nearest'"),
        (&[U8, F32], "a, (11, 17), method='cubic', antialias=True"),
    ],
};

impl Options {
    pub(super) fn of(x: &Arguments) -> Result<Self> {
        Ok(Self { method: x.named("method")?, antialias: x.get("antialias")?, alpha: x.get("alpha")? })
    }
}

/// Gives a builder with `options` the methods that set them.
macro_rules! resize_options {
    ($name:ident) => {
        impl $name {
            /// Linear, unless this says otherwise.
            pub fn method(self, method: Interpolation) -> Self {
                Self { options: Options { method, ..self.options }, ..self }
            }

            /// Gives Pillow's bytes: its filters widen as the image shrinks. [`Interpolation::Area`] is then its box.
            pub fn antialias(self, antialias: bool) -> Self {
                Self { options: Options { antialias, ..self.options }, ..self }
            }

            /// With antialiasing, weighs the colours of u8 by the last of 2 or 4 channels, as Pillow does.
            pub fn alpha(self, alpha: bool) -> Self {
                Self { options: Options { alpha, ..self.options }, ..self }
            }
        }
    };
}
pub(super) use resize_options;

/// A call of [`resize`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Resize {
    a: Expr,
    shape: Option<[usize; 2]>,
    scale: Option<[f64; 2]>,
    options: Options,
    axes: Option<[isize; 2]>,
}

builder!(Resize);
resize_options!(Resize);
options! { Resize:
    /// The factors of the height and the width, in place of a shape.
    scale: [f64; 2],
    /// The axes of the rows and columns, such as `[1, 2]` for planes.
    axes: [isize; 2],
}

impl Resize {
    fn build(self) -> Result<Term> {
        let images = Images::of(NAME, self.a.term(NAME)?, self.axes)?;
        let sides = images.sides();
        check_sides(NAME, "the image", sides)?;
        self.options.check(NAME, &images.term)?;
        let spans = match (self.shape, self.scale) {
            (Some(shape), None) => [0, 1].map(|side| Span::new(0, sides[side], shape[side])),
            (None, Some(scale)) => {
                let is_positive = scale.iter().all(|&own| own > 0.0 && own.is_finite());
                ensure!(is_positive, Argument, NAME, "the scale must be positive and finite, not {scale:?}");
                [0, 1].map(|side| Span::zoomed(sides[side], scale[side]))
            }
            _ => return Err(error!(Argument, NAME, "give either a shape or a scale")),
        };
        let sides = spans.map(|span| span.to);
        check_sides(NAME, "the result", sides)?;
        images.transformed(sides, |source| self.options.resize(NAME, source, spans))
    }
}
