//! Copies, and choices between two operands.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F64, I16, U8},
        layout::broadcast_shapes,
    },
    graph::Func,
    ops::declaration::{A, Body, Example, Kind, OPERAND_A, OPERAND_B, Operation, required},
    term::{
        mask::aligned_mask,
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

/// The same bits. Evaluating it gives a new, packed array.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::copy(a.flip(&[0])?).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [250, 100, 10]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn copy(a: impl IntoExpr) -> Expr {
    Expr::new(|| a.into_expr().term("copy").cloned())
}

pub(super) const COPY: Operation = Operation {
    name: "copy",
    doc: "A new, packed array of the same bits.",
    refuses: "a number or a list in place of the array",
    parameters: &[A],
    body: Body::Elements(|x| Ok(copy(x.expr("a")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a[::-1]", result: "[250, 100, 10]" },
    samples: &[(&[U8, F64], "a[::-1], mask=m, out=b")],
};

/// The bits of `a` where a mask is not zero, else those of `b`.
///
/// The mask is u8 or i8, and its shape is the leading axes of the result's.
///
/// # Errors
///
/// Refuses a mask that is not u8 or i8 over the result's leading axes, arrays of two types, and two
/// scalars.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::select(wgpix::greater(&a, 50), &a, 0).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 100, 250]);
/// # Ok::<(), wgpix::Error>(())
/// ```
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

pub(super) const SELECT: Operation = Operation {
    name: "select",
    doc: "The bits of `a` where `condition`, a mask, is not zero, else those of `b`.",
    refuses: "a mask that is not u8 or i8 over the result's leading axes, arrays of two types, and two scalars",
    parameters: &[required("condition", Kind::Mask), OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(select(x.expr("condition")?, x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a > 50, a, 0", result: "[0, 100, 250]" },
    samples: &[(&[I16], "m, a, [1, 2, 3]")],
};
