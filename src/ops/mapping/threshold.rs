//! Thresholds.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, I16, U8},
            Ty,
        },
        error::{Result, ensure},
        layout::count,
        names::named_options,
        slice,
    },
    graph::{Direction, Func},
    ops::{
        compare::relations::bound,
        declaration::{A, Body, Example, Kind, Literal, Operation, named, required},
    },
    term::{operand::Operand, recipe::Recipe},
};

/// What [`threshold`] gives above its threshold `t`, and at or below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threshold {
    /// `maxval` above, else 0.
    Binary,
    /// `maxval` at or below, else 0.
    BinaryInv,
    /// The element below, else `t`.
    Trunc,
    /// The element above, else 0.
    ToZero,
    /// The element at or below, else 0.
    ToZeroInv,
}

named_options!(Threshold, "threshold", "kind":
    "binary" Binary, "binary_inv" BinaryInv, "trunc" Trunc, "tozero" ToZero, "tozero_inv" ToZeroInv);

/// OpenCV's `threshold`. Beside integers, `thresh` is rounded down.
///
/// # Errors
///
/// Refuses a `thresh` of NaN beside integers.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::threshold(&a, 100.0, 255.0, wgpix::Threshold::Binary).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 0, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn threshold(a: impl IntoExpr, thresh: f64, maxval: f64, kind: Threshold) -> Expr {
    threshold_by(a, thresh, maxval, kind)
}

/// Like [`threshold`], for a level that may be on the device: an array of any type that broadcasts to `a`.
///
/// # Errors
///
/// Refuses a list, an array that does not broadcast to `a`, and the number NaN beside integers.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::threshold_by(&a, wgpix::mean(&a), 1.0, wgpix::Threshold::Binary).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 0, 1]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn threshold_by(a: impl IntoExpr, thresh: impl IntoExpr, maxval: f64, kind: Threshold) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let (ty, shape) = a.term("threshold").map(|a| (a.ty, a.shape.clone()))?;
        let (a, thresh) = (a.operand()?, level_of(thresh.into_expr().operand()?, ty, &shape)?);
        let mut recipe = Recipe::over("threshold", &[&a])?;
        let value = recipe.operand(&a, ty)?;
        let level = bound(&mut recipe, &thresh, ty, Some(Direction::Down), f64::INFINITY)?;
        let holds = match kind {
            Threshold::Binary | Threshold::ToZero => recipe.test(Func::Less, level, value),
            Threshold::BinaryInv | Threshold::ToZeroInv => recipe.test(Func::LessEqual, value, level),
            Threshold::Trunc => recipe.test(Func::Less, value, level),
        };
        let chosen =
            if matches!(kind, Threshold::Binary | Threshold::BinaryInv) { recipe.number(ty, maxval) } else { value };
        let otherwise = match kind {
            Threshold::Trunc => recipe.cast(level, ty),
            _ => recipe.bits(ty, 0),
        };
        let result = recipe.select(holds, chosen, otherwise);
        Ok(recipe.finish(result))
    })
}

/// A number, or an array that acts as one at each index of a shape.
fn level_of(thresh: Operand, ty: Ty, shape: &[usize]) -> Result<Operand> {
    match thresh {
        Operand::Term(term) | Operand::Held(term) => {
            let term = if count(&term.shape) == 1 { term.reshape(&[]) } else { term };
            slice::broadcast("threshold", &term.shape, shape)?;
            Ok(if term.ty == ty { Operand::Term(term) } else { Operand::Held(term) })
        }
        Operand::Scalar(scalar) => {
            ensure!(!scalar.is_list, Argument, "threshold", "the threshold must be a number or an array, not a list");
            let is_usable = ty.is_float() || !scalar.values[0].is_nan();
            ensure!(is_usable, Argument, "threshold", "the threshold of an integer array cannot be NaN");
            Ok(Operand::Scalar(scalar))
        }
    }
}

pub(super) const THRESHOLD: Operation = Operation {
    name: "threshold",
    doc: "OpenCV's `threshold`. Beside integers, `thresh` is rounded down. It may be an array of any type, \
        which stays on the device.",
    refuses: "the number NaN beside integers, and an array that does not broadcast to `a`",
    parameters: &[
        A,
        required("thresh", Kind::NumberOrArray),
        required("maxval", Kind::Number),
        named::<Threshold>("type").or(Literal::Name("binary")),
    ],
    body: Body::Elements(|x| Ok(threshold_by(x.expr("a")?, x.expr("thresh")?, x.get("maxval")?, x.named("type")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100, 255", result: "[0, 0, 255]" },
    samples: &[
        (&[U8], "a, 99, 1, 'binary_inv'"),
        (&[I16], "a, 9, 0, 'tozero'"),
        (&[F32], "a, 0.5, 0, 'tozero_inv'"),
        (&[U8], "a, mean(a), 0, 'trunc'"),
    ],
};
