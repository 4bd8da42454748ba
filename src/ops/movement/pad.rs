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
        border::Border,
        declaration::{A, Body, Example, Kind, Literal, Operation, named, required},
        operators::builder,
    },
    term::Term,
};

/// Adds `(before, after)` zeros to each axis, like NumPy's `pad`. One pair serves every axis.
///
/// # Errors
///
/// Refuses another number of pairs than one or one per axis, an array with axes for the value, a transparent
/// border, and a border that repeats an empty axis.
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
    Pad { a: a.into_expr(), widths: widths.to_vec(), value: 0.into(), border: Border::Constant }
}

pub(super) const PAD: Operation = Operation {
    name: "pad",
    doc: "Adds `value` around an array, or with another `border` its own elements. `widths` is a number, `(before, after)`, or a pair per axis.",
    refuses: "another number of pairs, an array with axes for the value, a transparent border, and a border that \
        repeats an empty axis",
    parameters: &[
        A,
        required("widths", Kind::Widths),
        required("value", Kind::Operand).or(Literal::Number(0.0)),
        named::<Border>("border").or(Literal::Name("constant")).by_keyword(),
    ],
    body: Body::Elements(|x| {
        Ok(pad(x.expr("a")?, &x.get::<Vec<_>>("widths")?).value(x.expr("value")?).border(x.named("border")?).into())
    }),
    example: Example {
        arrays: &[("a", "[1, 2, 3, 4]", U8)],
        arguments: "a, (1, 2), 9",
        result: "[9, 1, 2, 3, 4, 9, 9]",
    },
    samples: &[
        (&[U8, F16], "a, [(1, 2), (3, 0), (0, 1)], [1, 2, 3, 4]"),
        (&[U8], "a, [(40, 2), (3, 90), (0, 0)], border='reflect_101'"),
    ],
};

/// A call of [`pad`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Pad {
    a: Expr,
    widths: Vec<(usize, usize)>,
    value: Expr,
    border: Border,
}

builder!(Pad);

impl Pad {
    /// What to add: a number, or a list for the last axis of the result.
    pub fn value(self, value: impl IntoExpr) -> Self {
        Self { value: value.into_expr(), ..self }
    }

    /// What to add in place of a value: the array's own elements, at any width.
    pub fn border(self, border: Border) -> Self {
        Self { border, ..self }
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
        self.border.check_opaque("pad")?;
        let widths: Vec<_> = (0..rank).map(|axis| self.widths[axis % given]).collect();
        if self.border == Border::Constant {
            return padded("pad", a, &widths, &self.value);
        }
        grown("pad", a, &widths)?;
        self.border.extend("pad", a, &widths)
    }
}

/// An array's shape with `(before, after)` more indices on each axis.
fn grown(operation: &'static str, a: &Term, widths: &[(usize, usize)]) -> Result<Shape> {
    let grown = |(extent, &(before, after)): (&usize, _)| extent.saturating_add(before).saturating_add(after);
    let shape: Shape = a.shape.iter().zip(widths).map(grown).collect();
    check_shape(operation, &shape).map(|()| shape)
}

/// The array of that shape, with a number or a list around it.
pub(in crate::ops) fn padded(
    operation: &'static str,
    a: &Term,
    widths: &[(usize, usize)],
    value: &Expr,
) -> Result<Term> {
    let (shape, value) = (grown(operation, a, widths)?, value.clone().operand()?);
    ensure!(
        value.term().is_none_or(|term| term.shape.is_empty()),
        Argument,
        operation,
        "the value must be a number or a list, not an array"
    );
    let value = value.filling(operation, a.ty, &shape)?;
    // The last axis goes first, so that a list fits it from then on.
    Ok((0..shape.len()).rfold(a.clone(), |inner, axis| {
        let (before, after) = widths[axis];
        let whole = with_extent(&inner.shape, axis, shape[axis]);
        let part = |start, len| fill_part(&value, &whole, axis, start, len);
        join([part(0, before), inner, part(if after == 0 { 0 } else { shape[axis] - after }, after)], axis)
    }))
}
