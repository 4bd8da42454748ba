//! Functions of one array.

use crate::{
    api::{Expr, IntoExpr},
    base::error::ensure,
    graph::Func,
    term::recipe::Recipe,
};

/// `|a|`. Integers saturate, and floats lose their sign bit.
pub fn abs(a: impl IntoExpr) -> Expr {
    Expr::new(|| {
        Recipe::of("abs", [a.into_expr().term("abs")?], |recipe, [a]| {
            if recipe.ty(a).is_float() { recipe.magnitude(a) } else { recipe.with(Func::AbsDiff, a, 0.0) }
        })
    })
}

/// The correctly rounded square root of floats.
pub fn sqrt(a: impl IntoExpr) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("sqrt")?;
        ensure!(a.ty.is_float(), Type, "sqrt", "the array is {}, but must be a float; use convert(a, \"f32\")", a.ty);
        Recipe::of("sqrt", [a], |recipe, [value]| {
            let value = recipe.widen_half(value);
            let root = recipe.call(Func::Sqrt, recipe.ty(value), &[value]);
            recipe.cast(root, a.ty)
        })
    })
}
