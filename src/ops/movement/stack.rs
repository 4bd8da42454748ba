//! Joining arrays.

use super::concatenate;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{I16, U8},
        error::{Result, ensure, error},
        layout::{check_shape, resolve_axis, with_extent},
    },
    ops::declaration::{Body, Example, Kind, Literal, Operation, required},
    term::operand::{Operand, common_type},
};

/// Arrays of one shape and type along a new axis, like NumPy's `stack`.
///
/// # Errors
///
/// Refuses an empty list, and arrays of two shapes or types.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[1u8, 2], [2])?;
/// let b = engine.upload(&[8u8, 9], [2])?;
/// let result = wgpix::stack([&a, &b], 1).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [1, 8, 2, 9]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn stack<T: IntoExpr>(arrays: impl IntoIterator<Item = T>, axis: isize) -> Expr {
    Expr::new(|| {
        let parts =
            arrays.into_iter().map(|array| array.into_expr().term("stack").cloned()).collect::<Result<Vec<_>>>()?;
        let first = parts.first().ok_or_else(|| error!(Argument, "stack", "there are no arrays to stack"))?;
        for part in &parts {
            common_type("stack", &[&Operand::Term(first.clone()), &Operand::Term(part.clone())])?;
            ensure!(
                part.shape == first.shape,
                Shape,
                "stack",
                "the shapes {:?} and {:?} differ",
                &first.shape[..],
                &part.shape[..]
            );
        }
        let mut shape = first.shape.clone();
        let axis = resolve_axis("stack", axis, shape.len() + 1)?;
        shape.insert(axis, 1);
        check_shape("stack", &with_extent(&shape, axis, parts.len()))?;
        Ok(concatenate(parts.into_iter().map(|part| part.reshape(&shape)), axis))
    })
}

pub(super) const STACK: Operation = Operation {
    name: "stack",
    doc: "Arrays of one shape and type along a new axis.",
    refuses: "an empty list, and arrays of two shapes or types",
    parameters: &[required("arrays", Kind::Arrays), required("axis", Kind::Axis).or(Literal::Integer(0))],
    body: Body::Elements(|x| Ok(stack(x.get::<Vec<Expr>>("arrays")?, x.get("axis")?))),
    example: Example {
        arrays: &[("a", "[1, 2]", U8), ("b", "[8, 9]", U8)],
        arguments: "[a, b], 1",
        result: "[[1, 8], [2, 9]]",
    },
    samples: &[(&[I16], "[a, b, a]")],
};
