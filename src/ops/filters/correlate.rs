//! Linear filters with the caller's weights.

use super::{
    ANCHOR, DELTA,
    field::Field,
    frame::{Axes, Frame, PerAxis, VALUE, border_or, filter_builder, listed},
    linear::Linear,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{self, F32, F64, I16, U8, U16},
        error::{Result, ensure},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Arguments, Body, DTYPE, Example, Kind, Operation, required},
        operators::options,
    },
    term::Term,
};

/// The weighted sum of the window around each element, as OpenCV's `filter2D`. The kernel is not mirrored.
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, a kernel that is empty or ragged, a weight that is not finite,
/// more than 4096 weights other than zero, and an anchor outside the kernel.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 20, 60], [1, 3])?;
/// let sharpened = wgpix::correlate(&a, &[[-1.0, 3.0, -1.0]]).eval()?;
/// assert_eq!(sharpened.to_vec::<u8>()?, [0, 0, 140]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn correlate(a: impl IntoExpr, kernel: &[impl AsRef<[f64]>]) -> Correlate {
    Correlate::new(a, kernel, false)
}

/// Like [`correlate`], with a kernel for each axis, outermost first, or one for all. This is OpenCV's `sepFilter2D`.
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, another number of kernels, one that is empty or longer than 4095,
/// a weight that is not finite, and an anchor outside a kernel.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 16, 0, 0], [2, 2])?;
/// let blurred = wgpix::correlate_separable(&a, &[[0.25, 0.5, 0.25]]).eval()?;
/// assert_eq!(blurred.to_vec::<u8>()?, [4; 4]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn correlate_separable(a: impl IntoExpr, kernels: &[impl AsRef<[f64]>]) -> Correlate {
    Correlate::new(a, kernels, true)
}

pub(super) const CORRELATE: Operation = Operation {
    name: "correlate",
    doc: "The weighted sum of the window around each element, plus `delta`, as OpenCV's `filter2D`. The `kernel` is \
        not mirrored, and its `anchor` is its centre unless given.",
    refuses: "an image other than u8, u16, i16 or floats, an empty kernel, a weight that is not finite, more than 4096 \
        weights other than zero, and an anchor outside the kernel",
    parameters: &[A, required("kernel", Kind::Matrix), ANCHOR, DELTA, DTYPE, border_or("reflect_101"), VALUE, AXES],
    body: Body::Elements(|x| Correlate::of(x, "kernel", false)),
    example: Example { arrays: &[("a", "[[10, 20, 60]]", U8)], arguments: "a, [[-1, 3, -1]]", result: "[[0, 0, 140]]" },
    samples: &[
        (&[U8, F32], "a, [[0.1, 0, -0.3], [0.7, 0.2, 0.3]], delta=0.5"),
        (&[I16], "a, [[0.3], [0.6]], dtype='f32', border='wrap'"),
    ],
};

pub(super) const CORRELATE_SEPARABLE: Operation = Operation {
    name: "correlate_separable",
    doc: "Like `correlate`, with one of the `kernels` for each axis, outermost first, or one for all. This is OpenCV's \
        `sepFilter2D`. Three `axes` filter a volume.",
    refuses: "an image other than u8, u16, i16 or floats, another number of kernels, one that is empty or longer than \
        4095, a weight that is not finite, and an anchor outside a kernel",
    parameters: &[A, required("kernels", Kind::Kernels), ANCHOR, DELTA, DTYPE, border_or("reflect_101"), VALUE, AXES],
    body: Body::Elements(|x| Correlate::of(x, "kernels", true)),
    example: Example {
        arrays: &[("a", "[[0, 16], [0, 0]]", U8)],
        arguments: "a, [0.25, 0.5, 0.25]",
        result: "[[4, 4], [4, 4]]",
    },
    samples: &[(&[U16, F64], "a, [[0.3, 0.7], [-0.4, 0, 0.4]], delta=9, border='reflect'")],
};

/// A call of [`correlate`] or [`correlate_separable`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Correlate {
    frame: Frame,
    /// The kernel's rows, or the kernel of each axis.
    rows: Vec<Vec<f64>>,
    is_separable: bool,
    anchor: Option<Vec<usize>>,
    delta: f64,
    dtype: Option<DType>,
}

filter_builder!(Correlate);
options! { Correlate:
    /// What is added to each sum.
    delta: f64,
    /// The result's type, if it is not the image's.
    dtype: DType,
}

/// The depth, height and width of a matrix.
pub(super) fn size_of_matrix(field: &Field, what: &str, rows: &[Vec<f64>]) -> Result<[usize; 3]> {
    let width = rows.first().map_or(0, Vec::len);
    ensure!(rows.iter().all(|row| row.len() == width), Shape, field.operation, "the rows of {what} differ in length");
    Ok([1, rows.len(), width])
}

impl Correlate {
    fn new(a: impl IntoExpr, rows: &[impl AsRef<[f64]>], is_separable: bool) -> Self {
        let (frame, rows) = (Frame::new(a, Border::Reflect101), rows.iter().map(|row| row.as_ref().into()).collect());
        Self { frame, rows, is_separable, anchor: None, delta: 0.0, dtype: None }
    }

    fn of(x: &Arguments, rows: &str, is_separable: bool) -> Result<Expr> {
        let (frame, rows, anchor) = (Frame::of(x)?, x.get(rows)?, x.get("anchor")?);
        Ok(Self { frame, rows, is_separable, anchor, delta: x.get("delta")?, dtype: x.named_if_given("dtype")? }.into())
    }

    /// The place of the result in its window, if that is not the centre.
    pub fn anchor(self, anchor: impl PerAxis<usize>) -> Self {
        Self { anchor: Some(listed(anchor)), ..self }
    }

    fn build(self) -> Result<Term> {
        let anchor = self.anchor.as_deref();
        if self.is_separable {
            return self.frame.apply(CORRELATE_SEPARABLE.name, Axes::TwoOrThree, |field| {
                let kernels = field.per_axis("kernels", &self.rows, vec![1.0])?;
                Linear::new(field, self.dtype, self.delta)?.separable(
                    field,
                    kernels.each_ref().map(Vec::as_slice),
                    anchor,
                )
            });
        }
        self.frame.apply(CORRELATE.name, Axes::Two, |field| {
            let window = field.window(size_of_matrix(field, "the kernel", &self.rows)?, anchor)?;
            Linear::new(field, self.dtype, self.delta)?.correlate(field, window, &self.rows.concat())
        })
    }
}
