//! Warps by a matrix.

use super::{
    Interpolation, METHOD, OPTIONAL_SHAPE, VALUE,
    interpolate::{BORDER, Warping, warping_options},
    matrices::{self, Matrix},
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F32, F64, I16, U8, U16},
        error::{Result, ensure, error},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Arguments, Body, Example, Kind, Operation, Parameter, flag, required},
        operators::{builder, options},
    },
    term::Term,
};

/// Moves each pixel (x, y) to where a matrix of 2 × 3 takes it. One matrix serves all images, or each has its own.
///
/// # Errors
///
/// Refuses an empty image or result, a matrix with a NaN or an infinity, and another number of matrices. All methods
/// but the nearest need u8, u16, i16 or floats.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 20, 30], [1, 3])?;
/// let result = wgpix::warp_affine(&a, &[[[1.0, 0.0, 0.5], [0.0, 1.0, 0.0]]]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [5, 15, 25]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn warp_affine(a: impl IntoExpr, matrices: &[[[f64; 3]; 2]]) -> Warp {
    Warp::new(WARP_AFFINE.name, a.into_expr(), matrices)
}

/// Like [`warp_affine`], for matrices of 3 × 3, whose last row divides the others.
///
/// # Errors
///
/// Refuses what [`warp_affine`] does.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 20, 30], [1, 3])?;
/// let halving = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 2.0]];
/// assert_eq!(wgpix::warp_perspective(&a, &[halving]).eval()?.to_vec::<u8>()?, [10, 30, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn warp_perspective(a: impl IntoExpr, matrices: &[[[f64; 3]; 3]]) -> Warp {
    Warp::new(WARP_PERSPECTIVE.name, a.into_expr(), matrices)
}

const PARAMETERS: &[Parameter] =
    &[A, required("matrix", Kind::Matrices), OPTIONAL_SHAPE, METHOD, BORDER, VALUE, flag("inverse"), AXES];
const REFUSES: &str = "an empty image or result, a matrix of the wrong shape or with a NaN or an infinity, and any method but \
    nearest, linear and cubic. The last two need u8, u16, i16 or floats";

pub(super) const WARP_AFFINE: Operation = Operation {
    name: "warp_affine",
    doc: "Moves each pixel (x, y) to where a `matrix` of 2 × 3 takes it, in a result of a `shape` or of the image's own. \
        A stack of matrices has one for each image. With `inverse` it maps the result to the image instead. A \
        constant border is `value`, and a transparent one is what `out` held.",
    refuses: REFUSES,
    parameters: PARAMETERS,
    body: Body::Elements(|x| Warp::of("warp_affine", 2, x)),
    example: Example {
        arrays: &[("a", "[[10, 20, 30]]", U8)],
        arguments: "a, [[1, 0, 0.5], [0, 1, 0]]",
        result: "[[5, 15, 25]]",
    },
    samples: &[
        (&[U8, F32], "a, [[0.9, 0.3, -4], [-0.3, 0.9, 7]], value=[1, 2, 3]"),
        (&[I16], "a, [[0.3, 0.1, 9], [-0.1, 0.3, 9]], method='cubic', border='reflect_101'"),
        (&[F64], "a, [[0.3, 0.1, 9], [-0.1, 0.3, 9]], (20, 30), method='nearest', border='wrap'"),
    ],
};

pub(super) const WARP_PERSPECTIVE: Operation = Operation {
    name: "warp_perspective",
    doc: "Like `warp_affine`, for a `matrix` of 3 × 3, whose last row divides the others.",
    refuses: REFUSES,
    parameters: PARAMETERS,
    body: Body::Elements(|x| Warp::of("warp_perspective", 3, x)),
    example: Example {
        arrays: &[("a", "[[10, 20, 30]]", U8)],
        arguments: "a, [[1, 0, 0], [0, 1, 0], [0, 0, 2]]",
        result: "[[10, 30, 0]]",
    },
    samples: &[
        (&[U16], "a, [[1, 0.2, -3], [0.1, 0.8, 2], [0.004, -0.03, 1]], border='replicate'"),
        (&[U8], "a, [[1, 0.2, -3], [0.1, 0.8, 2], [0.004, -0.03, 1]], method='cubic'"),
    ],
};

/// A call of [`warp_affine`] or [`warp_perspective`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Warp {
    operation: &'static str,
    warping: Warping,
    matrices: Vec<Matrix>,
    shape: Option<[usize; 2]>,
    inverse: bool,
}

builder!(Warp);
warping_options!(Warp);
options! { Warp:
    /// The result's height and width, if they are not the image's.
    shape: [usize; 2],
    /// Whether the matrices take the result's pixels to the image's, and so need no inverting.
    inverse: bool,
}

impl Warp {
    fn new<const ROWS: usize>(operation: &'static str, a: Expr, matrices: &[[[f64; 3]; ROWS]]) -> Self {
        let matrices = matrices.iter().map(|matrix| matrix.to_vec()).collect();
        Self { operation, warping: Warping::new(a), matrices, shape: None, inverse: false }
    }

    /// A call by name, whose matrices must have so many rows.
    fn of(operation: &'static str, rows: usize, x: &Arguments) -> Result<Expr> {
        let checked = |matrix: &Vec<Vec<f64>>| {
            let own: Option<Matrix> = matrix.iter().map(|row| row[..].try_into().ok()).collect();
            let columns = matrix.iter().map(Vec::len).find(|&len| len != 3).unwrap_or(3);
            let refusal = || error!(Shape, operation, "a matrix must be {rows} × 3, not {} × {columns}", matrix.len());
            own.filter(|own| own.len() == rows).ok_or_else(refusal)
        };
        let matrices = x.get::<Vec<Vec<Vec<f64>>>>("matrix")?.iter().map(checked).collect::<Result<_>>()?;
        Ok(Self { operation, warping: Warping::of(x)?, matrices, shape: x.get("shape")?, inverse: x.get("inverse")? }
            .into())
    }

    fn build(self) -> Result<Term> {
        let (operation, images) = (self.operation, self.warping.images(self.operation)?);
        let (batch, given, sides) = (images.term.shape[0], self.matrices.len(), self.shape.unwrap_or(images.sides()));
        ensure!(
            given == 1 || given == batch,
            Shape,
            operation,
            "a batch of {batch} needs one matrix or {batch}, not {given}"
        );
        self.matrices.iter().try_for_each(|matrix| matrices::check(operation, matrix))?;
        let backwards =
            if self.inverse { self.matrices } else { self.matrices.iter().map(matrices::inverted).collect() };
        let is_cubic = self.warping.method == Interpolation::Cubic;
        self.warping.warp(operation, &images, sides, || matrices::coordinates(operation, &backwards, sides, is_cubic))
    }
}
