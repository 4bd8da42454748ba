//! Copies, and choices between two operands.

use super::convert::convert;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F64, I16, U8},
            Ty,
        },
        error::Result,
        layout::{broadcast_shapes, check_shape},
    },
    graph::Func,
    ops::declaration::{A, Body, DTYPE, Example, Given, Kind, OPERAND_A, OPERAND_B, Operation, required},
    term::{
        mask::aligned_mask,
        operand::{Operand, unify},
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
/// The mask is u8 or i8, and its shape is the leading axes of the result's. Between two numbers or
/// lists, the result has the mask's shape and the lists' axis. It is i32 if that holds them, or else f64.
///
/// # Errors
///
/// Refuses a mask that is not u8 or i8 over the result's leading axes, and arrays of two types.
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
        let (mask, mut a, mut b) = (mask.into_expr(), a.into_expr().operand()?, b.into_expr().operand()?);
        let mask = mask.term("select")?;
        fill_one(&mask.shape, [&mut a, &mut b])?;
        let ty = unify("select", [&mut a, &mut b])?;
        let shapes = [&a, &b].map(|operand| operand.term().map_or(&[][..], |term| &term.shape));
        let shape = broadcast_shapes("select", shapes[0], shapes[1])?;
        let mask = Operand::Term(aligned_mask("select", mask, &shape)?);
        let mut recipe = Recipe::over("select", &[&a, &b])?;
        let args = [recipe.operand(&mask, ty)?, recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let result = recipe.call(Func::Select, ty, &args);
        Ok(recipe.finish(result))
    })
}

/// Where neither operand has axes, spreads the first over a mask's shape, and over a list's axis after that.
fn fill_one(mask: &[usize], [a, b]: [&mut Operand; 2]) -> Result<()> {
    let (mut shape, mut is_whole) = (mask.to_vec(), true);
    for operand in [&*a, b] {
        match operand {
            Operand::Scalar(scalar) => {
                shape.extend((scalar.is_list && shape.len() == mask.len()).then_some(scalar.values.len()));
                is_whole &= scalar.values.iter().all(|&value| f64::from(value as i32) == value);
            }
            Operand::Term(term) | Operand::Held(term) if term.shape.is_empty() => {}
            Operand::Term(_) | Operand::Held(_) => return Ok(()),
        }
    }
    check_shape("select", &shape)?;
    let has_arrays = a.term().or(b.term()).is_some();
    let ty = if has_arrays {
        unify("select", [a, b])?
    } else if is_whole {
        Ty::I32
    } else {
        Ty::F64
    };
    *a = Operand::Term(a.filling("select", ty, &shape)?.broadcast(&shape));
    Ok(())
}

pub(super) const SELECT: Operation = Operation {
    name: "select",
    doc: "The bits of `a` where `condition`, a mask, is not zero, else those of `b`. Two numbers or lists \
        give i32 if that holds them, or else f64. `dtype` converts the result.",
    refuses: "a mask that is not u8 or i8 over the result's leading axes, and arrays of two types",
    parameters: &[required("condition", Kind::Mask), OPERAND_A, OPERAND_B, DTYPE],
    body: Body::Elements(|x| {
        let chosen = select(x.expr("condition")?, x.expr("a")?, x.expr("b")?);
        Ok(chosen.given(x.named_if_given("dtype")?, |chosen, dtype| convert(chosen, dtype).into()))
    }),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a > 50, a, 0", result: "[0, 100, 250]" },
    samples: &[(&[I16], "m, a, [1, 2, 3]"), (&[U8], "m, [255, 0, 9], 1, dtype='u8'")],
};
