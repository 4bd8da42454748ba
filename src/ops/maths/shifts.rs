//! Shifts of each element's bits.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I8, I16, I32, U8, U32},
            Ty,
        },
        error::ensure,
    },
    graph::Func,
    ops::declaration::{Body, Example, OPERAND_A, OPERAND_B, Operation},
    term::{
        formula::Value,
        operand::{Operand, unify},
        recipe::Recipe,
    },
};

/// The longest shift of a word.
const MAX_COUNT: i32 = 31;

/// `a * 2^b` of integers, saturated. In an array, a negative count acts as a huge one.
///
/// # Errors
///
/// Refuses floats, a count that is a negative or fractional number, and what `bitwise_and` refuses.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[1u8, 5, 100], [3])?;
/// let result = wgpix::shift_left(&a, 2).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [4, 20, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn shift_left(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    shifted("shift_left", a.into_expr(), b.into_expr(), left)
}

pub(super) const SHIFT_LEFT: Operation = Operation {
    name: "shift_left",
    doc: "`a * 2^b` of integers, saturated. In an array, a negative count acts as a huge one.",
    refuses: "floats, a count that is a negative or fractional number, and what `bitwise_and` refuses",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(shift_left(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[1, 5, 100]", U8)], arguments: "a, 2", result: "[4, 20, 255]" },
    samples: &[(&[I8, U32], "a, b & 63")],
};

/// `a / 2^b` of integers, rounded down. In an array, a negative count acts as a huge one.
///
/// # Errors
///
/// Refuses floats, a count that is a negative or fractional number, and what `bitwise_and` refuses.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[9i16, -9], [2])?;
/// let result = wgpix::shift_right(&a, 2).eval()?;
/// assert_eq!(result.to_vec::<i16>()?, [2, -3]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn shift_right(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    shifted("shift_right", a.into_expr(), b.into_expr(), right)
}

pub(super) const SHIFT_RIGHT: Operation = Operation {
    name: "shift_right",
    doc: "`a / 2^b` of integers, rounded down. In an array, a negative count acts as a huge one.",
    refuses: "floats, a count that is a negative or fractional number, and what `bitwise_and` refuses",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(shift_right(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[9, -9]", I16)], arguments: "a, 2", result: "[2, -3]" },
    samples: &[(&[I32, U32], "a, b & 63")],
};

/// `shift` takes a word and a u32 count.
fn shifted(operation: &'static str, a: Expr, b: Expr, shift: for<'a> fn(Value<'a>, Value<'a>) -> Value<'a>) -> Expr {
    Expr::new(|| {
        let (mut a, mut b) = (a.operand()?, b.operand()?);
        let ty = unify(operation, [&mut a, &mut b])?;
        ensure!(!ty.is_float(), Type, operation, "the array is {ty}, but must be integers");
        if let Operand::Scalar(counts) = &b {
            let is_valid = counts.is_whole() && counts.values.iter().all(|&count| count >= 0.0);
            ensure!(
                is_valid,
                Argument,
                operation,
                "a count must be whole and not negative, unlike {:?}",
                &counts.values[..]
            );
        }
        let (mut recipe, word) = (Recipe::over(operation, &[&a, &b])?, if ty == Ty::U32 { ty } else { Ty::I32 });
        let operands = [recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let result = recipe.formula(operands, |[a, b]| shift(a.cast(word), b.cast(word).bitcast(Ty::U32)).cast(ty));
        Ok(recipe.finish(result))
    })
}

/// A shift that loses no bit can be undone.
fn left<'a>(value: Value<'a>, count: Value<'a>) -> Value<'a> {
    let (ty, bits) = (value.ty(), count.min(MAX_COUNT));
    let moved = value.call(Func::ShiftLeft, ty, &[bits]);
    let is_whole = moved.call(Func::ShiftRight, ty, &[bits]).equals(value) & (bits.equals(count) | value.equals(0));
    moved.when(is_whole, value.number(ty, f64::INFINITY).unless(value.less(0), f64::NEG_INFINITY))
}

fn right<'a>(value: Value<'a>, count: Value<'a>) -> Value<'a> {
    let moved = value.call(Func::ShiftRight, value.ty(), &[count.min(MAX_COUNT)]);
    if value.ty() == Ty::U32 { moved.when(count.at_most(MAX_COUNT), 0) } else { moved }
}
