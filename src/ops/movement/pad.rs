//! Borders.

use std::str::FromStr;

use super::{concatenate, fill_part};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        error::{Result, ensure},
        layout::{Shape, check_shape, with_extent},
    },
    ops::operators::builder,
    term::Term,
};

/// Adds `(before, after)` zeros to each axis, like NumPy's `pad`. One pair serves every axis.
pub fn pad(a: impl IntoExpr, widths: &[(usize, usize)]) -> Pad {
    Pad { a: a.into_expr(), widths: widths.to_vec(), value: 0.into() }
}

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
        ensure!(value.term().is_none(), Argument, "pad", "the value must be a number or a list, not an array");
        let value = value.filling("pad", a.ty, &shape)?;
        // The last axis goes first, so that a list fits it from then on.
        Ok((0..rank).rfold(a.clone(), |inner, axis| {
            let (before, after) = widths(axis);
            let whole = with_extent(&inner.shape, axis, shape[axis]);
            let part = |start, len| fill_part(&value, &whole, axis, start, len);
            concatenate([part(0, before), inner, part(if after == 0 { 0 } else { shape[axis] - after }, after)], axis)
        }))
    }
}
