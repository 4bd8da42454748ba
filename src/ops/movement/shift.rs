//! Shifts along an axis.

use super::{fill_part, join};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F32, U8, U16},
        error::{Result, ensure},
        layout::{resolve_axis, with_extent},
    },
    graph::Func,
    ops::{
        declaration::{A, Body, Example, Kind, Literal, Operation, required},
        operators::builder,
        reduce::scope::fold_tests,
    },
    term::{Term, mask::choose, operand::Operand, recipe::Recipe},
};

/// `a` moved along an axis. `entering(start, len)` gives the indices that it leaves.
fn shifted(a: &Term, axis: usize, amount: isize, entering: impl FnOnce(usize, usize) -> Term) -> Term {
    let gap = amount.unsigned_abs().min(a.shape[axis]);
    let kept = a.shape[axis] - gap;
    if amount >= 0 {
        join([entering(0, gap), a.range(axis, 0, kept)], axis)
    } else {
        join([a.range(axis, if kept == 0 { 0 } else { gap }, kept), entering(kept, gap)], axis)
    }
}

/// Moves elements `amount` indices up an axis, or down if it is negative. Zeros enter.
///
/// # Errors
///
/// Refuses an axis that the array lacks, and a list that does not fit the last axis.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::new()?.upload(&[1u8, 2, 3, 4], [4])?;
/// assert_eq!(wgpix::shift(&a, 0, 1).low(9).eval()?.to_vec::<u8>()?, [9, 1, 2, 3]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn shift(a: impl IntoExpr, axis: isize, amount: isize) -> Shift {
    Shift { a: a.into_expr(), axis, amount, fills: [0.into(), 0.into()] }
}

pub(super) const SHIFT: Operation = Operation {
    name: "shift",
    doc: "Moves elements `amount` indices up an axis. `low` enters at index 0, or `high` at the other end.",
    refuses: "an axis that the array lacks, and a list that does not fit the last axis",
    parameters: &[
        A,
        required("axis", Kind::Axis),
        required("amount", Kind::Integer),
        required("low", Kind::Operand).or(Literal::Number(0.0)),
        required("high", Kind::Operand).or(Literal::Number(0.0)),
    ],
    body: Body::Elements(|x| {
        let call = shift(x.expr("a")?, x.get("axis")?, x.get("amount")?);
        Ok(call.low(x.expr("low")?).high(x.expr("high")?).into())
    }),
    example: Example { arrays: &[("a", "[1, 2, 3, 4]", U8)], arguments: "a, 0, 1, low=9", result: "[9, 1, 2, 3]" },
    samples: &[(&[U8, F32], "a, 1, 5, [1, 2, 3]")],
};

/// A call of [`shift`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Shift {
    a: Expr,
    axis: isize,
    amount: isize,
    fills: [Expr; 2],
}

builder!(Shift);

impl Shift {
    /// What enters at index 0: a number, or a list for the last axis.
    pub fn low(mut self, low: impl IntoExpr) -> Self {
        self.fills[0] = low.into_expr();
        self
    }

    /// What enters at the last index: a number, or a list for the last axis.
    pub fn high(mut self, high: impl IntoExpr) -> Self {
        self.fills[1] = high.into_expr();
        self
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term("shift")?;
        let axis = resolve_axis("shift", self.axis, a.shape.len())?;
        let [low, high] = self.fills.map(|fill| fill.operand()?.filling("shift", a.ty, &a.shape));
        let (low, high) = (low?, high?);
        let fill = if self.amount < 0 { high } else { low };
        Ok(shifted(a, axis, self.amount, |start, len| fill_part(&fill, &a.shape, axis, start, len)))
    }
}

/// Like [`shift`] for a field of vectors, but the edge vector repeats into the gap. Where that
/// is zero in every component, `low` or `high` enters instead: a number, or one per component.
///
/// # Errors
///
/// Refuses a shift along the components, and a list with another number of components.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 0, 3, 4, 0], [2, 3])?;
/// let result = wgpix::shift_carry(&a, 1, -1, 0, [8, 9]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [2, 0, 8, 4, 0, 9]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn shift_carry(
    a: impl IntoExpr,
    axis: isize,
    amount: isize,
    low: impl IntoExpr,
    high: impl IntoExpr,
) -> ShiftCarry {
    ShiftCarry { shift: shift(a, axis, amount).low(low).high(high), component_axis: 0 }
}

pub(super) const SHIFT_CARRY: Operation = Operation {
    name: "shift_carry",
    doc: "Shifts a field of vectors and repeats its edge. Where that is all zero, `low` or `high` enters.",
    refuses: "a shift along the components, and a list with another number of components",
    parameters: &[
        A,
        required("axis", Kind::Axis),
        required("amount", Kind::Integer),
        required("low", Kind::Operand),
        required("high", Kind::Operand),
        required("component_axis", Kind::Axis).or(Literal::Integer(0)),
    ],
    body: Body::Elements(|x| {
        let call = shift_carry(x.expr("a")?, x.get("axis")?, x.get("amount")?, x.expr("low")?, x.expr("high")?);
        Ok(call.component_axis(x.get("component_axis")?).into())
    }),
    example: Example {
        arrays: &[("a", "[[1, 2, 0], [3, 4, 0]]", U8)],
        arguments: "a, 1, -1, 0, [8, 9]",
        result: "[[2, 0, 8], [4, 0, 9]]",
    },
    samples: &[(&[F32], "permute(a, [2, 0, 1]), 2, -1, 0, [0, 0, 1]")],
};

/// A call of [`shift_carry`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ShiftCarry {
    shift: Shift,
    component_axis: isize,
}

builder!(ShiftCarry);

impl ShiftCarry {
    /// The axis of the vectors' components; by default 0, as in a planar field.
    pub fn component_axis(self, component_axis: isize) -> Self {
        Self { component_axis, ..self }
    }

    fn build(self) -> Result<Term> {
        const NAME: &str = "shift_carry";
        let Shift { a, axis, amount, fills } = self.shift;
        let a = a.term(NAME)?;
        let rank = a.shape.len();
        let (axis, components) = (resolve_axis(NAME, axis, rank)?, resolve_axis(NAME, self.component_axis, rank)?);
        ensure!(
            axis != components,
            Argument,
            NAME,
            "axis {axis} holds the components, so it cannot be the one shifted"
        );
        let count = a.shape[components];
        let [low, high] = fills.map(|fill| {
            let fill = fill.operand()?;
            if let Operand::Scalar(list) = &fill {
                let len = list.values.len();
                ensure!(
                    !list.is_list || len == count,
                    Shape,
                    NAME,
                    "a fill has {len} values, but the field has {count} components"
                );
            }
            let vector = fill.filling(NAME, a.ty, &[count])?.broadcast(&[count]);
            Ok(vector.reshape(&with_extent(&vec![1; rank], components, count)))
        });
        let (low, high) = (low?, high?);
        let fill = if amount < 0 { high } else { low };
        if a.shape.contains(&0) {
            return Ok(a.clone());
        }
        let edge = a.range(axis, if amount < 0 { a.shape[axis] - 1 } else { 0 }, 1);
        let nonzero = Recipe::of(NAME, [&edge], |recipe, [value]| recipe.nonzero(value))?;
        let carried = choose(NAME, &fold_tests(NAME, Func::Or, &nonzero, components)?, &edge, &fill)?;
        Ok(shifted(a, axis, amount, |_, len| carried.broadcast(&with_extent(&a.shape, axis, len))))
    }
}

/// Moves elements along an axis, and those that leave come back in. NumPy's `roll` does the same,
/// but takes the amount before the axis.
///
/// # Errors
///
/// Refuses an axis that the array lacks.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4], [4])?;
/// let result = wgpix::roll(&a, 0, 1).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [4, 1, 2, 3]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn roll(a: impl IntoExpr, axis: isize, amount: isize) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("roll")?;
        let axis = resolve_axis("roll", axis, a.shape.len())?;
        let amount = amount.rem_euclid(a.shape[axis].max(1) as isize);
        Ok(shifted(a, axis, amount, |_, len| a.range(axis, if len == 0 { 0 } else { a.shape[axis] - len }, len)))
    })
}

pub(super) const ROLL: Operation = Operation {
    name: "roll",
    doc: "Moves elements along an axis. Those that leave come back in. NumPy's takes the amount before the axis, so \
          give both by keyword; `shift=` is the same as `amount=`.",
    refuses: "an axis that the array lacks",
    parameters: &[A, required("axis", Kind::Axis), required("amount", Kind::Integer).also_named("shift")],
    body: Body::Elements(|x| Ok(roll(x.expr("a")?, x.get("axis")?, x.get("amount")?))),
    example: Example { arrays: &[("a", "[1, 2, 3, 4]", U8)], arguments: "a, shift=1, axis=0", result: "[4, 1, 2, 3]" },
    samples: &[(&[U16], "a, 1, -7")],
};
