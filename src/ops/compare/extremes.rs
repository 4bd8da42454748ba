//! The lesser or greater of two operands.

use crate::{
    api::{Expr, IntoExpr},
    base::dtype::{
        DType::{F16, F32, I32, U8, U16},
        Ty,
    },
    graph::Func,
    ops::{
        bits::of_one_type,
        declaration::{A, Body, Example, Kind, OPERAND_A, OPERAND_B, Operation, required},
    },
};

/// `a < b ? a : b`, so a NaN on either side gives `b`. A scalar is saturated first.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::minimum(&a, 128).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [10, 100, 128]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn minimum(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    extreme("minimum", Func::Min, a.into_expr(), b.into_expr())
}

pub(super) const MINIMUM: Operation = Operation {
    name: "minimum",
    doc: "`a` if it is less than `b`, else `b`. So a NaN on either side gives `b`.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(minimum(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 128", result: "[10, 100, 128]" },
    samples: &[(&[U8, F32], "a, b")],
};

/// `a > b ? a : b`, so a NaN on either side gives `b`. A scalar is saturated first.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::maximum(&a, 128).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [128, 128, 250]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn maximum(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    extreme("maximum", Func::Max, a.into_expr(), b.into_expr())
}

pub(super) const MAXIMUM: Operation = Operation {
    name: "maximum",
    doc: "`a` if it is greater than `b`, else `b`. So a NaN on either side gives `b`.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(maximum(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 128", result: "[128, 128, 250]" },
    samples: &[(&[I32, F16], "a, b")],
};

/// `minimum(maximum(a, low), high)`.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::clamp(&a, 16, 235).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [16, 100, 235]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn clamp(a: impl IntoExpr, low: impl IntoExpr, high: impl IntoExpr) -> Expr {
    extreme("clamp", Func::Min, extreme("clamp", Func::Max, a.into_expr(), low.into_expr()), high.into_expr())
}

pub(super) const CLAMP: Operation = Operation {
    name: "clamp",
    doc: "`minimum(maximum(a, lo), hi)`.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[A, required("lo", Kind::Operand), required("hi", Kind::Operand)],
    body: Body::Elements(|x| Ok(clamp(x.expr("a")?, x.expr("lo")?, x.expr("hi")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 16, 235", result: "[16, 100, 235]" },
    samples: &[(&[U16], "a, [1, 2, 3], b")],
};

fn extreme(operation: &'static str, func: Func, a: Expr, b: Expr) -> Expr {
    of_one_type(operation, a, b, |recipe, [a, b]| {
        if recipe.ty(a) != Ty::F16 {
            return recipe.call(func, recipe.ty(a), &[a, b]);
        }
        let first = if func == Func::Min { recipe.test(Func::Less, a, b) } else { recipe.test(Func::Less, b, a) };
        recipe.select(first, a, b)
    })
}
