//! Mixing two images by a weight for each pixel.

use super::over_255;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, U8},
            Ty,
        },
        error::{Result, ensure},
        layout::broadcast_shapes,
    },
    ops::{
        declaration::{A, Body, Example, Kind, Operation, required},
        image::check_type,
    },
    term::{
        Term,
        formula::map,
        mask::over_leading_axes,
        operand::{Operand, unify},
    },
};

/// `overlay` pasted onto `background` as Pillow does it, for u8. `alpha` goes from 0 to 255: a number, or an array over
/// the leading axes. `overlay` may be one colour.
///
/// # Errors
///
/// Refuses other types than u8, shapes that do not fit, and a number for `alpha` that is no byte.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 10, 10], [3])?;
/// let alpha = engine.upload(&[0u8, 128, 255], [3])?;
/// let result = wgpix::alpha_blend(&a, 200, &alpha).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [10, 105, 200]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn alpha_blend(background: impl IntoExpr, overlay: impl IntoExpr, alpha: impl IntoExpr) -> Expr {
    Expr::new(|| paste(background.into_expr(), overlay.into_expr(), alpha.into_expr()))
}

pub(super) const ALPHA_BLEND: Operation = Operation {
    name: "alpha_blend",
    doc: "`overlay` pasted onto `background` as Pillow does it, for u8. `alpha` goes from 0 to 255: a number, \
        or an array over the leading axes. `overlay` may be one colour.",
    refuses: "other types than u8, shapes that do not fit, and a number for `alpha` that is no byte",
    parameters: &[
        required("background", Kind::Array),
        required("overlay", Kind::Operand),
        required("alpha", Kind::Operand),
    ],
    body: Body::Elements(|x| Ok(alpha_blend(x.expr("background")?, x.expr("overlay")?, x.expr("alpha")?))),
    example: Example {
        arrays: &[("a", "[10, 10, 10]", U8), ("alpha", "[0, 128, 255]", U8)],
        arguments: "a, 200, alpha",
        result: "[10, 105, 200]",
    },
    samples: &[(&[U8], "a, b, m")],
};

/// `(a * weights_a + b * weights_b) / (weights_a + weights_b + 1e-5)` of u8 or f32, as OpenCV's `blendLinear`. The
/// weights are f32 over the leading axes.
///
/// # Errors
///
/// Refuses other types, and shapes that do not fit.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 10], [2])?;
/// let b = engine.upload(&[50u8, 50], [2])?;
/// let w = engine.upload(&[1.0f32, 3.0], [2])?;
/// let result = wgpix::blend_linear(&a, &b, &w, w.flip(&[0])?).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [40, 20]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn blend_linear(a: impl IntoExpr, b: impl IntoExpr, weights_a: impl IntoExpr, weights_b: impl IntoExpr) -> Expr {
    Expr::new(|| mix([a.into_expr(), b.into_expr()], [weights_a.into_expr(), weights_b.into_expr()]))
}

pub(super) const BLEND_LINEAR: Operation = Operation {
    name: "blend_linear",
    doc: "`(a * weights_a + b * weights_b) / (weights_a + weights_b + 1e-5)` of u8 or f32, as OpenCV's \
        `blendLinear`. The weights are f32 over the leading axes.",
    refuses: "other types, and shapes that do not fit",
    parameters: &[
        A,
        required("b", Kind::Array),
        required("weights_a", Kind::Array),
        required("weights_b", Kind::Array),
    ],
    body: Body::Elements(|x| Ok(blend_linear(x.expr("a")?, x.expr("b")?, x.expr("weights_a")?, x.expr("weights_b")?))),
    example: Example {
        arrays: &[("a", "[10, 10]", U8), ("b", "[50, 50]", U8), ("w", "[1.0, 3.0]", F32)],
        arguments: "a, b, w, w[::-1]",
        result: "[40, 20]",
    },
    samples: &[(&[U8, F32], "a, b, convert(m, 'f32'), convert(~m, 'f32')")],
};

fn paste(background: Expr, overlay: Expr, alpha: Expr) -> Result<Term> {
    const NAME: &str = "alpha_blend";
    let (under, mut over) = (background.term(NAME)?, overlay.operand()?);
    check_type(NAME, "the background", under, &[Ty::U8])?;
    unify(NAME, [&mut Operand::Term(under.clone()), &mut over])?;
    let shape = broadcast_shapes(NAME, &under.shape, over.term().map_or(&[], |over| &over.shape))?;
    let alpha = match alpha.operand()? {
        Operand::Term(alpha) | Operand::Held(alpha) => {
            check_type(NAME, "alpha", &alpha, &[Ty::U8])?;
            over_leading_axes(NAME, "alpha's", &alpha, &shape)?
        }
        Operand::Scalar(alpha) => {
            let is_byte = alpha.values.iter().all(|&value| f64::from(value as u8) == value);
            ensure!(is_byte, Argument, NAME, "alpha is a whole number from 0 to 255, not {:?}", &alpha.values[..]);
            Operand::Scalar(alpha).filling(NAME, Ty::U8, &shape)?
        }
    };
    map(NAME, [under, &over.filling(NAME, Ty::U8, &shape)?, &alpha], |bytes| {
        let [under, over, alpha] = bytes.map(|byte| byte.cast(Ty::I32));
        over_255(over * alpha + (under * (255 - alpha) + 127)).narrow(Ty::U8)
    })
}

fn mix(images: [Expr; 2], weights: [Expr; 2]) -> Result<Term> {
    const NAME: &str = "blend_linear";
    let (a, b) = (images[0].term(NAME)?, images[1].term(NAME)?);
    check_type(NAME, "the first image", a, &[Ty::U8, Ty::F32])?;
    check_type(NAME, "the second image", b, &[a.ty])?;
    let shape = broadcast_shapes(NAME, &a.shape, &b.shape)?;
    let aligned = |weights: &Expr| {
        check_type(NAME, "the weights", weights.term(NAME)?, &[Ty::F32])?;
        over_leading_axes(NAME, "the weights'", weights.term(NAME)?, &shape)
    };
    let (of_a, of_b) = (aligned(&weights[0])?, aligned(&weights[1])?);
    let first = map(NAME, [a, &of_a], |[value, weight]| value.cast(Ty::F32) * weight)?;
    let sum = map(NAME, [&first, b, &of_b], |[first, value, weight]| first + value.cast(Ty::F32) * weight)?;
    map(NAME, [&sum, &of_a, &of_b], |[sum, of_a, of_b]| (sum / (of_a + of_b + 1e-5)).cast(a.ty))
}
