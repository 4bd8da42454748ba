//! Tests that give 255 or 0.

use crate::{
    api::{Expr, IntoExpr},
    base::{dtype::Ty, error::Result},
    graph::Func,
    ops::{arithmetic::whole_type, reduce::scope::fold_tests},
    term::{
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident: $func:ident, $swap:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// Integers are compared with a scalar's true value; floats with its value in their type.
        pub fn $name(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
            compare(stringify!($name), Func::$func, $swap, a.into_expr(), b.into_expr())
        }
    )*};
}

comparisons! {
    /// u8 255 where `a == b`, else 0.
    equal: Equal, false;
    /// u8 255 where `a < b`, else 0.
    less: Less, false;
    /// u8 255 where `a <= b`, else 0.
    less_equal: LessEqual, false;
    /// u8 255 where `a > b`, else 0.
    greater: Less, true;
    /// u8 255 where `a >= b`, else 0.
    greater_equal: LessEqual, true;
}

/// u8 255 where `a != b`, else 0. It is the only comparison that holds for NaN.
pub fn not_equal(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    !compare("not_equal", Func::Equal, false, a.into_expr(), b.into_expr())
}

fn compare(operation: &'static str, func: Func, swap: bool, a: Expr, b: Expr) -> Expr {
    Expr::new(|| {
        let (a, b) = (a.operand()?, b.operand()?);
        let ty = common_type(operation, &[&a, &b])?;
        let mut recipe = Recipe::over(operation, &[&a, &b])?;
        let (left, right) = if swap { (&b, &a) } else { (&a, &b) };
        // The integer that compares with every other as the scalar does.
        let (up, down) = (f64::ceil as fn(f64) -> f64, f64::floor as fn(f64) -> f64);
        let exact = (|value: f64| if value.fract() == 0.0 { value } else { f64::NAN }) as fn(f64) -> f64;
        let rounding = match func {
            Func::Less => [down, up],
            Func::LessEqual => [up, down],
            _ => [exact, exact],
        };
        let left = bound(&mut recipe, left, ty, rounding[0], f64::INFINITY)?;
        let right = bound(&mut recipe, right, ty, rounding[1], f64::NEG_INFINITY)?;
        let result = recipe.test(func, left, right);
        Ok(recipe.finish(result))
    })
}

/// An operand to compare with `ty`. Beside integers a scalar is rounded but not clamped to their
/// range, and `nan` stands in for NaN.
pub(crate) fn bound(recipe: &mut Recipe, operand: &Operand, ty: Ty, round: fn(f64) -> f64, nan: f64) -> Result<u8> {
    match operand {
        Operand::Scalar(scalar) if !ty.is_float() => {
            let (whole, encode) = whole_type(ty.is_narrow());
            recipe.scalar(scalar, whole, |value| encode(if round(value).is_nan() { nan } else { round(value) }))
        }
        _ => recipe.operand(operand, ty),
    }
}

/// u8 255 where `low <= a <= high`, else 0. Beside integers, scalar bounds round to even.
///
/// With a list for a bound, every channel must be in range, and the result has no last axis.
pub fn in_range(a: impl IntoExpr, low: impl IntoExpr, high: impl IntoExpr) -> Expr {
    Expr::new(|| {
        let a = Operand::Term(a.into_expr().term("in_range")?.clone());
        let (low, high) = (low.into_expr().operand()?, high.into_expr().operand()?);
        let ty = common_type("in_range", &[&a, &low, &high])?;
        let mut recipe = Recipe::over("in_range", &[&a, &low, &high])?;
        let value = recipe.operand(&a, ty)?;
        let least = bound(&mut recipe, &low, ty, f64::round_ties_even, f64::INFINITY)?;
        let most = bound(&mut recipe, &high, ty, f64::round_ties_even, f64::NEG_INFINITY)?;
        let tests = [recipe.test(Func::LessEqual, least, value), recipe.test(Func::LessEqual, value, most)];
        let both = recipe.call(Func::And, Ty::U8, &tests);
        let inside = recipe.finish(both);
        if ![low, high].iter().any(|bound| matches!(bound, Operand::Scalar(scalar) if scalar.is_list)) {
            return Ok(inside);
        }
        let last = inside.shape.len() - 1;
        Ok(fold_tests("in_range", Func::And, &inside, last)?.reshape(&inside.shape[..last]))
    })
}
