//! Functions of one array.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F16, F32, I8},
        error::ensure,
    },
    graph::Func,
    ops::declaration::{A, Body, Example, Operation},
    term::recipe::Recipe,
};

/// `|a|`. Integers saturate, and floats lose their sign bit.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[-128i8, -3, 7], [3])?;
/// let result = wgpix::abs(&a).eval()?;
/// assert_eq!(result.to_vec::<i8>()?, [127, 3, 7]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn abs(a: impl IntoExpr) -> Expr {
    Expr::new(|| {
        Recipe::of("abs", [a.into_expr().term("abs")?], |recipe, [a]| {
            if recipe.ty(a).is_float() { recipe.magnitude(a) } else { recipe.with(Func::AbsDiff, a, 0.0) }
        })
    })
}

pub(super) const ABS: Operation = Operation {
    name: "abs",
    doc: "`|a|`. Integers saturate, and floats lose their sign bit.",
    refuses: "a number or a list in place of the array",
    parameters: &[A],
    body: Body::Elements(|x| Ok(abs(x.expr("a")?))),
    example: Example { arrays: &[("a", "[-128, -3, 7]", I8)], arguments: "a", result: "[127, 3, 7]" },
    samples: &[(&[I8, F16], "a")],
};

/// The correctly rounded square root of floats.
///
/// # Errors
///
/// Refuses integers; convert them first.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0.25f32, 9.0], [2])?;
/// let result = wgpix::sqrt(&a).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [0.5, 3.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn sqrt(a: impl IntoExpr) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("sqrt")?;
        ensure!(a.ty.is_float(), Type, "sqrt", "the array is {}, but must be a float; use convert(a, \"f32\")", a.ty);
        Recipe::of("sqrt", [a], |recipe, [value]| {
            let value = recipe.widen_half(value);
            let root = recipe.call(Func::Sqrt, recipe.ty(value), &[value]);
            recipe.cast(root, a.ty)
        })
    })
}

pub(super) const SQRT: Operation = Operation {
    name: "sqrt",
    doc: "The correctly rounded square root of floats.",
    refuses: "integers; convert them first",
    parameters: &[A],
    body: Body::Elements(|x| Ok(sqrt(x.expr("a")?))),
    example: Example { arrays: &[("a", "[0.25, 9.0]", F32)], arguments: "a", result: "[0.5, 3.0]" },
    samples: &[(&[F16, F32], "abs(a)")],
};
