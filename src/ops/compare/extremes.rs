//! The lesser or greater of two operands.

use crate::{
    api::{Expr, IntoExpr},
    base::dtype::Ty,
    graph::Func,
    ops::bits::of_one_type,
};

/// `a < b ? a : b`, so a NaN on either side gives `b`. A scalar is saturated first.
pub fn minimum(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    extreme("minimum", Func::Min, a.into_expr(), b.into_expr())
}

/// `a > b ? a : b`, so a NaN on either side gives `b`. A scalar is saturated first.
pub fn maximum(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    extreme("maximum", Func::Max, a.into_expr(), b.into_expr())
}

/// `minimum(maximum(a, low), high)`.
pub fn clamp(a: impl IntoExpr, low: impl IntoExpr, high: impl IntoExpr) -> Expr {
    extreme("clamp", Func::Min, extreme("clamp", Func::Max, a.into_expr(), low.into_expr()), high.into_expr())
}

fn extreme(operation: &'static str, func: Func, a: Expr, b: Expr) -> Expr {
    of_one_type(operation, a, b, |recipe, [a, b]| {
        if recipe.ty(a) != Ty::F16 {
            return recipe.call(func, recipe.ty(a), &[a, b]);
        }
        let first = if func == Func::Min { recipe.test(Func::Less, a, b) } else { recipe.test(Func::Less, b, a) };
        recipe.select(first, a, b)
    })
}
