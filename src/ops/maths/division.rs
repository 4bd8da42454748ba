//! Division that rounds down, and what it leaves.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, F64, I16, I32, U8},
            Ty,
        },
        error::Result,
    },
    graph::{Direction, Func},
    ops::{
        arithmetic::{pair::Pair, whole_type},
        declaration::{Body, Example, OPERAND_A, OPERAND_B, Operation},
    },
    term::{Term, formula::Value, operand::Operand},
};

/// `a / b` rounded down, as in NumPy, and saturated. An integer divided by zero gives 0.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[7i16, -7], [2])?;
/// let result = wgpix::floor_divide(&a, 2).eval()?;
/// assert_eq!(result.to_vec::<i16>()?, [3, -4]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn floor_divide(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Expr::new(|| divide("floor_divide", Wanted::Quotient, [a.into_expr(), b.into_expr()]))
}

pub(super) const FLOOR_DIVIDE: Operation = Operation {
    name: "floor_divide",
    doc: "`a / b` rounded down, as in NumPy, and saturated. An integer divided by zero gives 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(floor_divide(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[7, -7]", I16)], arguments: "a, 2", result: "[3, -4]" },
    samples: &[(&[I32, F32], "a, b"), (&[U8], "a, 2.5")],
};

/// What `floor_divide` leaves, which has the sign of `b`. An integer divided by zero leaves 0.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[7i16, -7], [2])?;
/// let result = wgpix::remainder(&a, 3).eval()?;
/// assert_eq!(result.to_vec::<i16>()?, [1, 2]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn remainder(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Expr::new(|| divide("remainder", Wanted::Remainder, [a.into_expr(), b.into_expr()]))
}

pub(super) const REMAINDER: Operation = Operation {
    name: "remainder",
    doc: "What `floor_divide` leaves, which has the sign of `b`. An integer divided by zero leaves 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(remainder(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[7, -7]", I16)], arguments: "a, 3", result: "[1, 2]" },
    samples: &[(&[U8, I16, F64], "a, b")],
};

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Quotient,
    Remainder,
}

fn divide(operation: &'static str, wanted: Wanted, operands: [Expr; 2]) -> Result<Term> {
    let mut pair = Pair::new(operation, operands, None)?;
    let (ty, numbers) = (pair.result, pair.scalar().map_or(&[][..], |scalar| &scalar.values));
    let all_within = |ty: Ty| numbers.iter().all(|number| number.abs() <= ty.range().1 as f64);
    if ty.is_float() || pair.is_fractional() || !all_within(Ty::U32) {
        let work = pair.float().unwrap_or(Ty::F64);
        let operands = [pair.load(0, work)?, pair.load(1, work)?];
        let value = pair.recipe.formula(operands, |[a, b]| {
            let value = divide_floats(a, b, wanted);
            if ty.is_float() { value } else { value.unless(b.equals(0), 0) }
        });
        return pair.finish(value);
    }
    let (has_signs, (whole, encode)) =
        (!ty.is_unsigned() || numbers.iter().any(|&number| number < 0.0), whole_type(all_within(Ty::I24)));
    let mut load = |side: usize| match &pair.operands[side] {
        Operand::Scalar(scalar) => pair.recipe.scalar(scalar, whole, &encode),
        array => pair.recipe.operand(array, ty),
    };
    let operands = [load(0)?, load(1)?];
    let value = pair.recipe.formula(operands, |[a, b]| divide_integers(a, b, wanted, has_signs.then_some(ty)));
    pair.finish(value)
}

/// Divides the magnitudes. If there may be signs, it puts them back, and saturates to the type `signed`.
fn divide_integers<'a>(a: Value<'a>, b: Value<'a>, wanted: Wanted, signed: Option<Ty>) -> Value<'a> {
    let [dividend, divisor] = [a, b].map(|value| value.call(Func::AbsDiff, Ty::U32, &[value.number(value.ty(), 0.0)]));
    let quotient = dividend / divisor;
    let remainder = (dividend - quotient * divisor).when(divisor, 0);
    let quotient = quotient.when(divisor, 0);
    let Some(ty) = signed else { return if wanted == Wanted::Quotient { quotient } else { remainder } };
    let signs_differ = a.less(0) ^ b.less(0);
    let rounds_away = signs_differ & remainder.greater(0);
    let (magnitude, is_negative) = match wanted {
        Wanted::Quotient => (quotient.unless(rounds_away, quotient + 1), signs_differ),
        Wanted::Remainder => (remainder.unless(rounds_away, divisor - remainder), b.less(0)),
    };
    magnitude.number(Ty::U32, 0.0).call(Func::Subtract, ty, &[magnitude]).when(is_negative, magnitude.cast(ty))
}

/// NumPy's results: the quotient is the one that goes with the exact remainder.
fn divide_floats<'a>(a: Value<'a>, b: Value<'a>, wanted: Wanted) -> Value<'a> {
    let toward_zero = a.call(Func::Fmod, a.ty(), &[b]);
    let is_exact = toward_zero.equals(0);
    let rounds_away = !is_exact & (toward_zero.less(0) ^ b.less(0));
    if wanted == Wanted::Remainder {
        return toward_zero.unless(rounds_away, toward_zero + b).unless(is_exact, b.sign());
    }
    let (nearly_whole, plain) = ((a - toward_zero) / b, a / b);
    let nearly_whole = nearly_whole.unless(rounds_away, nearly_whole - 1);
    let floor = nearly_whole.round(Direction::Down);
    let whole = floor.unless((nearly_whole - floor).greater(0.5), floor + 1);
    whole.unless(nearly_whole.equals(0), plain.sign()).unless(b.equals(0), plain)
}
