//! Joining arrays.

use super::join;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{I16, U8},
        error::{Result, ensure, error},
        layout::{check_shape, resolve_axis, with_extent},
    },
    ops::declaration::{Body, Example, Kind, Literal, Operation, required},
    term::{
        Term,
        operand::{Operand, common_type},
    },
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
        let parts = of_one_type("stack", arrays)?;
        let first = &parts[0].shape[..];
        if let Some(other) = parts.iter().map(|part| &part.shape[..]).find(|&other| other != first) {
            return Err(error!(Shape, "stack", "the shapes {first:?} and {other:?} differ"));
        }
        let axis = resolve_axis("stack", axis, first.len() + 1)?;
        check_shape("stack", &[&first[..axis], &[parts.len()], &first[axis..]].concat())?;
        Ok(join(parts.into_iter().map(|part| part.with_axis(axis)), axis))
    })
}

/// Arrays of one type end to end along an axis, like NumPy's `concatenate`.
///
/// # Errors
///
/// Refuses an empty list, arrays of two types, and shapes that differ on another axis.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let (a, b) = (engine.upload(&[1u8, 2], [2])?, engine.upload(&[9u8], [1])?);
/// assert_eq!(wgpix::concatenate([&a, &b], 0).eval()?.to_vec::<u8>()?, [1, 2, 9]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn concatenate<T: IntoExpr>(arrays: impl IntoIterator<Item = T>, axis: isize) -> Expr {
    Expr::new(|| {
        let parts = of_one_type("concatenate", arrays)?;
        let first = &parts[0].shape[..];
        let axis = resolve_axis("concatenate", axis, first.len())?;
        let mut len = 0usize;
        for other in parts.iter().map(|part| &part.shape[..]) {
            let fits = other.len() == first.len() && with_extent(other, axis, first[axis])[..] == *first;
            ensure!(fits, Shape, "concatenate", "the shapes {first:?} and {other:?} may differ only on axis {axis}");
            len = len.saturating_add(other[axis]);
        }
        check_shape("concatenate", &with_extent(first, axis, len))?;
        Ok(join(parts, axis))
    })
}

pub(super) const CONCATENATE: Operation = Operation {
    name: "concatenate",
    doc: "Arrays of one type end to end along an axis.",
    refuses: "an empty list, arrays of two types, and shapes that differ on another axis",
    parameters: &[required("arrays", Kind::Arrays), required("axis", Kind::Axis).or(Literal::Integer(0)).by_keyword()],
    body: Body::Elements(|x| Ok(concatenate(x.get::<Vec<Expr>>("arrays")?, x.get("axis")?))),
    example: Example { arrays: &[("a", "[1, 2]", U8), ("b", "[9]", U8)], arguments: "[a, b]", result: "[1, 2, 9]" },
    samples: &[(&[U8], "[a, b[:, :5], a[:, 3:]], axis=1")],
};

/// At least one array, and all of one type.
fn of_one_type<T: IntoExpr>(operation: &'static str, arrays: impl IntoIterator<Item = T>) -> Result<Vec<Term>> {
    let parts =
        arrays.into_iter().map(|array| array.into_expr().term(operation).cloned()).collect::<Result<Vec<_>>>()?;
    ensure!(!parts.is_empty(), Argument, operation, "there are no arrays to {operation}");
    let operands: Vec<_> = parts.iter().cloned().map(Operand::Term).collect();
    common_type(operation, &operands.iter().collect::<Vec<_>>()).map(|_| parts)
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
