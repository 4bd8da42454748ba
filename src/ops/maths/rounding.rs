//! Floats rounded to whole numbers.

use crate::{
    api::{Expr, IntoExpr},
    base::dtype::{
        DType::{F16, F32, F64},
        Ty,
    },
    graph::Direction,
    ops::declaration::{A, Body, Example, Operation},
    term::formula,
};

/// Rounds down. The type stays, so integers do not change.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[-1.5f32, 2.5, 2.75], [3])?;
/// let result = wgpix::floor(&a).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [-2.0, 2.0, 2.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn floor(a: impl IntoExpr) -> Expr {
    whole("floor", a.into_expr(), Direction::Down)
}

pub(super) const FLOOR: Operation = Operation {
    name: "floor",
    doc: "Rounds down. The type stays, so integers do not change.",
    refuses: "a number or a list in place of the array",
    parameters: &[A],
    body: Body::Elements(|x| Ok(floor(x.expr("a")?))),
    example: Example { arrays: &[("a", "[-1.5, 2.5, 2.75]", F32)], arguments: "a", result: "[-2.0, 2.0, 2.0]" },
    samples: &[(&[F32, F64], "a")],
};

/// Rounds up. The type stays, so integers do not change.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[-1.5f32, 2.5, 2.75], [3])?;
/// let result = wgpix::ceil(&a).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [-1.0, 3.0, 3.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn ceil(a: impl IntoExpr) -> Expr {
    whole("ceil", a.into_expr(), Direction::Up)
}

pub(super) const CEIL: Operation = Operation {
    name: "ceil",
    doc: "Rounds up. The type stays, so integers do not change.",
    refuses: "a number or a list in place of the array",
    parameters: &[A],
    body: Body::Elements(|x| Ok(ceil(x.expr("a")?))),
    example: Example { arrays: &[("a", "[-1.5, 2.5, 2.75]", F32)], arguments: "a", result: "[-1.0, 3.0, 3.0]" },
    samples: &[(&[F16, F32], "a")],
};

/// Rounds to the nearest whole number, and ties to the even one. The type stays, so integers do not change.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[-1.5f32, 2.5, 2.75], [3])?;
/// let result = wgpix::round(&a).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [-2.0, 2.0, 3.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn round(a: impl IntoExpr) -> Expr {
    whole("round", a.into_expr(), Direction::Nearest)
}

pub(super) const ROUND: Operation = Operation {
    name: "round",
    doc: "Rounds to the nearest whole number, and ties to the even one. The type stays, so integers do not \
        change.",
    refuses: "a number or a list in place of the array",
    parameters: &[A],
    body: Body::Elements(|x| Ok(round(x.expr("a")?))),
    example: Example { arrays: &[("a", "[-1.5, 2.5, 2.75]", F32)], arguments: "a", result: "[-2.0, 2.0, 3.0]" },
    samples: &[(&[F32, F64], "a")],
};

fn whole(operation: &'static str, a: Expr, direction: Direction) -> Expr {
    Expr::new(|| match a.term(operation)? {
        a if !a.ty.is_float() => Ok(a.clone()),
        a => formula::map(operation, [a], |[x]| {
            x.cast(if a.ty == Ty::F64 { a.ty } else { Ty::F32 }).round(direction).cast(a.ty)
        }),
    })
}
