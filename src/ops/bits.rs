//! Operations on the raw bits of any type, floats included.

use crate::{
    api::{Expr, IntoExpr},
    graph::Func,
    term::{operand::common_type, recipe::Recipe},
};

/// `a & b`. A scalar is saturated to the array's type first.
pub fn bitwise_and(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    bitwise("bitwise_and", Func::And, a.into_expr(), b.into_expr())
}

/// `a | b`. A scalar is saturated to the array's type first.
pub fn bitwise_or(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    bitwise("bitwise_or", Func::Or, a.into_expr(), b.into_expr())
}

/// `a ^ b`. A scalar is saturated to the array's type first.
pub fn bitwise_xor(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    bitwise("bitwise_xor", Func::Xor, a.into_expr(), b.into_expr())
}

/// Every bit inverted.
pub fn bitwise_not(a: impl IntoExpr) -> Expr {
    Expr::new(|| Recipe::of("bitwise_not", [a.into_expr().term("bitwise_not")?], |recipe, [a]| recipe.not(a)))
}

fn bitwise(operation: &'static str, func: Func, a: Expr, b: Expr) -> Expr {
    of_one_type(operation, a, b, |recipe, args| recipe.call(func, recipe.ty(args[0]), &args))
}

/// A function of two operands of one type, to which a scalar is saturated.
pub(super) fn of_one_type(
    operation: &'static str,
    a: Expr,
    b: Expr,
    build: impl FnOnce(&mut Recipe, [u8; 2]) -> u8,
) -> Expr {
    Expr::new(|| {
        let (a, b) = (a.operand()?, b.operand()?);
        let ty = common_type(operation, &[&a, &b])?;
        let mut recipe = Recipe::over(operation, &[&a, &b])?;
        let args = [recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let result = build(&mut recipe, args);
        Ok(recipe.finish(result))
    })
}
