//! Sums, means, deviations, extremes and counts.

use super::{
    extrema::first_extreme,
    scope::{Scope, ones, scoped},
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F16, F32, F64, I8, I32, U8, U16},
            Ty,
        },
        error::Result,
    },
    graph::Fold,
    ops::{
        declaration::{A, AXIS, Body, DTYPE, Example, KEEPDIMS, MASK, Operation},
        operators::builder,
    },
    term::{Term, formula, operand::cast},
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
    parameters: &[A, AXIS, MASK, KEEPDIMS, DTYPE],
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
    parameters: &[A, AXIS, MASK, KEEPDIMS, DTYPE],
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
    parameters: &[A, AXIS, MASK, KEEPDIMS, DTYPE],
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
    parameters: &[A, AXIS, MASK, KEEPDIMS, DTYPE],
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
    parameters: &[A, AXIS, MASK, KEEPDIMS, DTYPE],
    body: Body::Reduction(|x| Ok(count_nonzero(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)], arguments: "a > 2", result: "4" },
    samples: &[(&[F32], "a, 0")],
};

/// The standard deviation of a whole population, as f64; 0 if there are no elements.
///
/// # Errors
///
/// Refuses what [`sum`] refuses.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 5, 5, 3], [2, 2])?;
/// let result = wgpix::std(&a).axis(&[1]).eval()?;
/// assert_eq!(result.to_vec::<f64>()?, [2.0, 1.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn std(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Std, a)
}

pub(super) const STD: Operation = Operation {
    name: "std",
    doc: "The standard deviation of a whole population, as f64; 0 if there are no elements.",
    refuses: "what `sum` refuses",
    parameters: &[A, AXIS.by_keyword(), MASK.by_keyword(), KEEPDIMS, DTYPE],
    body: Body::Reduction(|x| Ok(std(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 5], [5, 3]]", U8)], arguments: "a, axis=1", result: "[2.0, 1.0]" },
    samples: &[(&[U8], "a, axis=[0, 1], mask=m"), (&[I32], "a, keepdims=True")],
};

/// The i32 index of the first least element, counted in C order of the reduced axes. NaN is skipped,
/// and with no element the result is -1.
///
/// # Errors
///
/// Refuses what [`sum`] refuses, and an index beyond i32.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 5, 5, 3], [2, 2])?;
/// let result = wgpix::argmin(&a).axis(&[1]).eval()?;
/// assert_eq!(result.to_vec::<i32>()?, [0, 1]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn argmin(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Argmin, a)
}

pub(super) const ARGMIN: Operation = Operation {
    name: "argmin",
    doc: "The i32 index of the first least element, in C order of the reduced axes. NaN is skipped; with no \
        element it is -1.",
    refuses: "what `sum` refuses, and an index beyond i32",
    parameters: &[A, AXIS.by_keyword(), MASK.by_keyword(), KEEPDIMS, DTYPE],
    body: Body::Reduction(|x| Ok(argmin(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 5], [5, 3]]", U8)], arguments: "a, axis=1", result: "[0, 1]" },
    samples: &[(&[F32], "a, axis=1, mask=m"), (&[F64], "a")],
};

/// Like [`argmin`], for the first greatest element.
///
/// # Errors
///
/// Refuses what [`sum`] refuses, and an index beyond i32.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 5, 5, 3], [2, 2])?;
/// let result = wgpix::argmax(&a).eval()?;
/// assert_eq!(result.to_vec::<i32>()?, [1]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn argmax(a: impl IntoExpr) -> Reduction {
    Reduction::new(Total::Argmax, a)
}

pub(super) const ARGMAX: Operation = Operation {
    name: "argmax",
    doc: "Like `argmin`, for the first greatest element.",
    refuses: "what `sum` refuses, and an index beyond i32",
    parameters: &[A, AXIS.by_keyword(), MASK.by_keyword(), KEEPDIMS, DTYPE],
    body: Body::Reduction(|x| Ok(argmax(x.expr("a")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[[1, 5], [5, 3]]", U8)], arguments: "a", result: "1" },
    samples: &[(&[U8], "a, axis=2, dtype='u8'")],
};

#[derive(Debug, Clone, Copy)]
enum Total {
    Sum,
    Mean,
    Min,
    Max,
    CountNonzero,
    Std,
    Argmin,
    Argmax,
}

/// A call of [`sum`], [`mean`], [`std()`], [`min`], [`max`], [`argmin`], [`argmax`] or [`count_nonzero`].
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
        let name = match self.kind {
            Total::Sum => "sum",
            Total::Mean => "mean",
            Total::Min => "min",
            Total::Max => "max",
            Total::CountNonzero => "count_nonzero",
            Total::Std => "std",
            Total::Argmin => "argmin",
            Total::Argmax => "argmax",
        };
        let (a, scope) = (self.a.term(name)?, &self.scope);
        let result = match self.kind {
            Total::Sum => scope.sum(name, a),
            Total::Mean => scope.mean(name, a),
            Total::Min => scope.extreme(name, Fold::Min, a, f64::INFINITY),
            Total::Max => scope.extreme(name, Fold::Max, a, f64::NEG_INFINITY),
            Total::CountNonzero => cast(name, &scope.sum(name, &ones(name, a)?)?, Ty::U32),
            Total::Std => deviation(a, scope),
            Total::Argmin => first_extreme(name, Fold::Min, a, scope),
            Total::Argmax => first_extreme(name, Fold::Max, a, scope),
        };
        scope.deliver(name, a, result?)
    }
}

fn deviation(a: &Term, scope: &Scope) -> Result<Term> {
    let mean = scope.mean("std", a)?;
    // The squares of these types would round, and a small spread about a large mean be lost in that.
    if matches!(a.ty, Ty::I32 | Ty::U32 | Ty::F64) {
        let squares = formula::map("std", [a, &scope.beside("std", a, mean)?], |[value, mean]| {
            let distance = value.cast(Ty::F64) - mean;
            distance * distance
        })?;
        return formula::map("std", [&scope.mean("std", &squares)?], |[variance]| variance.sqrt());
    }
    let squares = formula::map("std", [a], |[value]| {
        let value = value.cast(if a.ty.is_float() { Ty::F64 } else { Ty::I32 });
        (value * value).bitcast(if a.ty.is_float() { Ty::F64 } else { Ty::U32 })
    })?;
    let squares = if a.ty.size() == 1 { cast("std", &squares, Ty::U16)? } else { squares };
    formula::map("std", [&scope.mean("std", &squares)?, &mean], |[square, mean]| {
        let variance = square - mean * mean;
        variance.unless(variance.less(0), 0).sqrt()
    })
}
