//! Borders.

use super::{fill_part, join};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F16, U8},
        error::{Result, ensure},
        layout::{Shape, check_shape, with_extent},
    },
    ops::{
        declaration::{A, Body, Example, Kind, Literal, Operation, required},
        operators::builder,
    },
    term::Term,
};

/// Adds `(before, after)` zeros to each axis, like NumPy's `pad`. One pair serves every axis.
///
/// # Errors
///
/// Refuses another number of pairs than one or one per axis, and an array with axes for the value.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4], [4])?;
/// let result = wgpix::pad(&a, &[(1, 2)]).value(9).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [9, 1, 2, 3, 4, 9, 9]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn pad(a: impl IntoExpr, widths: &[(usize, usize)]) -> Pad {
    Pad { a: a.into_expr(), widths: widths.to_vec(), value: 0.into() }
}

pub(super) const PAD: Operation = Operation {
    name: "pad",
    doc: "Adds `value` around an array. `widths` is a number, `(before, after)`, or a pair per axis.",
    refuses: "another number of pairs, and an array with axes for the value",
    parameters: &[A, required("widths", Kind::Widths), required("value", Kind::Operand).or(Literal::Number(0.0))],
    body: Body::Elements(|x| Ok(pad(x.expr("a")?, &x.get::<Vec<_>>("widths")?).value(x.expr("value")?).into())),
    example: Example {
        arrays: &[("a", "[1, 2, 3, 4]", U8)],
        arguments: "a, (1, 2), 9",
        result: "[9, 1, 2, 3, 4, 9, 9]",
    },
    samples: &[(&[U8, F16], "a, [(1, 2), (3, 0), (0, 1)], [1, 2, 3, 4]")],
};

/// A call of [`pad`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Pad {
    a: Expr,
    widths: Vec<(usize, usize)>,
    value: Expr,
}

builder!(Pad);

impl Pad {
    /// What to add: a number, or a list for the last axis of the result.
    pub fn value(self, value: impl IntoExpr) -> Self {
        Self { value: value.into_expr(), ..self }
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term("pad")?;
        let (rank, given) = (a.shape.len(), self.widths.len());
        ensure!(
            given == rank || given == 1,
            Shape,
            "pad",
            "{:?} needs {rank} pairs of widths or one, not {given}",
            &a.shape[..]
        );
        let widths = |axis: usize| self.widths[axis % given];
        let grown = |axis: usize| a.shape[axis].saturating_add(widths(axis).0).saturating_add(widths(axis).1);
        let shape: Shape = (0..rank).map(grown).collect();
        check_shape("pad", &shape)?;
        let value = self.value.operand()?;
        ensure!(
            value.term().is_none_or(|term| term.shape.is_empty()),
            Argument,
            "pad",
            "the value must be a number or a list, not an array"
        );
        let value = value.filling("pad", a.ty, &shape)?;
        // The last axis goes first, so that a list fits it from then on.
        Ok((0..rank).rfold(a.clone(), |inner, axis| {
            let (before, after) = widths(axis);
            let whole = with_extent(&inner.shape, axis, shape[axis]);
            let part = |start, len| fill_part(&value, &whole, axis, start, len);
            join([part(0, before), inner, part(if after == 0 { 0 } else { shape[axis] - after }, after)], axis)
        }))
    }
}
