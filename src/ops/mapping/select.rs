//! Copies, and choices between two operands.

use crate::{
    api::{Expr, IntoExpr},
    base::layout::broadcast_shapes,
    graph::Func,
    term::{
        mask::aligned_mask,
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

/// The same bits. Evaluating it gives a new, packed array.
pub fn copy(a: impl IntoExpr) -> Expr {
    Expr::new(|| a.into_expr().term("copy").cloned())
}

/// The bits of `a` where a mask is not zero, else those of `b`.
///
/// The mask is u8 or i8, and its shape is the leading axes of the result's.
pub fn select(mask: impl IntoExpr, a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Expr::new(|| {
        let (a, b) = (a.into_expr().operand()?, b.into_expr().operand()?);
        let ty = common_type("select", &[&a, &b])?;
        let shapes = [&a, &b].map(|operand| operand.term().map_or(&[][..], |term| &term.shape));
        let shape = broadcast_shapes("select", shapes[0], shapes[1])?;
        let mask = Operand::Term(aligned_mask("select", mask.into_expr().term("select")?, &shape)?);
        let mut recipe = Recipe::over("select", &[&a, &b])?;
        let args = [recipe.operand(&mask, ty)?, recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let result = recipe.call(Func::Select, ty, &args);
        Ok(recipe.finish(result))
    })
}
