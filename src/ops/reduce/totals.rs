//! Sums, means, extremes and counts.

use super::scope::{Scope, scoped};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F16, F32, I8, I32, U8, U16},
            Ty,
        },
        error::Result,
    },
    graph::{Fold, Func},
    ops::{
        declaration::{A, AXIS, Body, Example, MASK, Operation},
        operators::builder,
    },
    term::{Term, mask::aligned_mask, recipe::Recipe},
};

/// The sum, as f64. Integers are added exactly; floats in one fixed order on every engine.
///
/// # Errors
///
/// Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
/// leading axes.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let result = wgpix::sum(&a).axis(&[1]).eval()?;
/// assert_eq!(result.to_vec::<f64>()?, [6.0, 15.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn sum(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Sum, a)
}

pub(super) const SUM: Operation = Operation {
    name: "sum",
    doc: "The sum, as f64. Integers are added exactly, and floats in one fixed order on every device.",
    refuses: "an axis that is out of range or named twice, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, AXIS, MASK],
    body: Body::Reduction(|x| Ok(sum(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)], arguments: "a, axis=1", result: "[6.0, 15.0]" },
    samples: &[(&[U8, I32], "a, [0, 1], m")],
};

/// `sum * (1 / n)` as f64, where `n` counts the selected elements; 0 if there are none.
///
/// # Errors
///
/// Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
/// leading axes.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let result = wgpix::mean(&a).axis(&[0]).eval()?;
/// assert_eq!(result.to_vec::<f64>()?, [2.5, 3.5, 4.5]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn mean(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Mean, a)
}

pub(super) const MEAN: Operation = Operation {
    name: "mean",
    doc: "`sum * (1 / n)` as f64, where `n` counts the selected elements; 0 if there are none.",
    refuses: "an axis that is out of range or named twice, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, AXIS, MASK],
    body: Body::Reduction(|x| Ok(mean(x.expr("a")?).scoped_by(x)?.into())),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a, axis=0",
        result: "[2.5, 3.5, 4.5]",
    },
    samples: &[(&[U16], "a")],
};

/// The least element, skipping NaN. Given none, the type's highest value: infinity for floats.
///
/// # Errors
///
/// Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
/// leading axes.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let result = wgpix::min(&a).mask(wgpix::greater(&a, 2)).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [3]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn min(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Min, a)
}

pub(super) const MIN: Operation = Operation {
    name: "min",
    doc: "The least element, skipping NaN. Given none, the type's highest value.",
    refuses: "an axis that is out of range or named twice, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, AXIS, MASK],
    body: Body::Reduction(|x| Ok(min(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)], arguments: "a, mask=a > 2", result: "3" },
    samples: &[(&[I8, F32], "a, 1, m")],
};

/// The greatest element, skipping NaN. Given none, the type's lowest value.
///
/// # Errors
///
/// Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
/// leading axes.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let result = wgpix::max(&a).axis(&[1]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [3, 6]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn max(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Max, a)
}

pub(super) const MAX: Operation = Operation {
    name: "max",
    doc: "The greatest element, skipping NaN. Given none, the type's lowest value.",
    refuses: "an axis that is out of range or named twice, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, AXIS, MASK],
    body: Body::Reduction(|x| Ok(max(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)], arguments: "a, axis=1", result: "[3, 6]" },
    samples: &[(&[F16], "a")],
};

/// The number of elements that are not zero, as u32. NaN counts and -0 does not.
///
/// # Errors
///
/// Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
/// leading axes.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let result = wgpix::count_nonzero(wgpix::greater(&a, 2)).eval()?;
/// assert_eq!(result.to_vec::<u32>()?, [4]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn count_nonzero(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::CountNonzero, a)
}

pub(super) const COUNT_NONZERO: Operation = Operation {
    name: "count_nonzero",
    doc: "The number of elements that are not zero, as u32. NaN counts, and -0 does not.",
    refuses: "an axis that is out of range or named twice, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, AXIS, MASK],
    body: Body::Reduction(|x| Ok(count_nonzero(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)], arguments: "a > 2", result: "4" },
    samples: &[(&[F32], "a, 0")],
};

/// u8 1 where an element is not zero, else 0.
fn ones(operation: &'static str, a: &Term) -> Result<Term> {
    Recipe::of(operation, [a], |recipe, [value]| {
        let nonzero = recipe.nonzero(value);
        recipe.with(Func::And, nonzero, 1.0)
    })
}

#[derive(Debug, Clone, Copy)]
enum Total {
    Sum,
    Mean,
    Min,
    Max,
    CountNonzero,
}

/// A call of [`sum`], [`mean`], [`min`], [`max`] or [`count_nonzero`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Reduction {
    kind: Total,
    a: Expr,
    scope: Scope,
}

scoped!(Reduction);

impl Reduction {
    fn new(kind: Total, a: impl IntoExpr) -> Self {
        Self { kind, a: a.into_expr(), scope: Scope::default() }
    }

    fn build(self) -> Result<Term> {
        let (a, scope) = (&self.a, &self.scope);
        match self.kind {
            Total::Sum => scope.sum("sum", a.term("sum")?),
            Total::Mean => mean_of(a.term("mean")?, scope),
            Total::Min => scope.extreme("min", Fold::Min, a.term("min")?, f64::INFINITY),
            Total::Max => scope.extreme("max", Fold::Max, a.term("max")?, f64::NEG_INFINITY),
            Total::CountNonzero => {
                let total = scope.sum("count_nonzero", &ones("count_nonzero", a.term("count_nonzero")?)?)?;
                Recipe::of("count_nonzero", [&total], |recipe, [total]| recipe.cast(total, Ty::U32))
            }
        }
    }
}

fn mean_of(a: &Term, scope: &Scope) -> Result<Term> {
    let (sum, axes) = (scope.sum("mean", a)?, scope.axes("mean", a.shape.len())?);
    let Some(mask) = &scope.mask else {
        let len: f64 = axes.iter().map(|&axis| a.shape[axis] as f64).product();
        return Recipe::of("mean", [&sum], |recipe, [sum]| recipe.with(Func::Multiply, sum, 1.0 / len.max(1.0)));
    };
    // The mask is counted once, however many channels each of its elements selects.
    let mask = aligned_mask("mean", mask.term("mean")?, &a.shape)?;
    let repeats: f64 = axes.iter().filter(|&&axis| mask.shape[axis] == 1).map(|&axis| a.shape[axis] as f64).product();
    let selected = Scope { mask: None, ..scope.clone() }.sum("mean", &ones("mean", &mask)?)?;
    Recipe::of("mean", [&sum, &selected], |recipe, [sum, selected]| {
        let len = recipe.with(Func::Multiply, selected, repeats);
        let args = [recipe.number(Ty::F64, 1.0), recipe.with(Func::Max, len, 1.0)];
        let reciprocal = recipe.call(Func::Divide, Ty::F64, &args);
        recipe.call(Func::Multiply, Ty::F64, &[sum, reciprocal])
    })
}
