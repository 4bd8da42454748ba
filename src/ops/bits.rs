//! Operations on the raw bits of any type, floats included.

use crate::{
    api::{Expr, IntoExpr},
    base::dtype::DType::{F32, F64, I16, U8},
    graph::Func,
    ops::declaration::{A, Body, Example, Group, OPERAND_A, OPERAND_B, Operation},
    term::{operand::unify, recipe::Recipe},
};

pub(crate) const GROUP: Group =
    Group { name: "bits", operations: &[BITWISE_AND, BITWISE_OR, BITWISE_XOR, BITWISE_NOT] };

/// `a & b`. A scalar is saturated to the array's type first.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[3u8, 12, 255], [3])?;
/// let result = wgpix::bitwise_and(&a, 6).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [2, 4, 6]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn bitwise_and(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    bitwise("bitwise_and", Func::And, a.into_expr(), b.into_expr())
}

const BITWISE_AND: Operation = Operation {
    name: "bitwise_and",
    doc: "`a & b` on the raw bits, of floats too. A scalar is saturated to the array's type first.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(bitwise_and(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[3, 12, 255]", U8)], arguments: "a, 6", result: "[2, 4, 6]" },
    samples: &[(&[U8], "a, b, mask=m")],
};

/// `a | b`. A scalar is saturated to the array's type first.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[3u8, 12, 255], [3])?;
/// let result = wgpix::bitwise_or(&a, 6).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [7, 14, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn bitwise_or(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    bitwise("bitwise_or", Func::Or, a.into_expr(), b.into_expr())
}

const BITWISE_OR: Operation = Operation {
    name: "bitwise_or",
    doc: "`a | b` on the raw bits, of floats too. A scalar is saturated to the array's type first.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(bitwise_or(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[3, 12, 255]", U8)], arguments: "a, 6", result: "[7, 14, 255]" },
    samples: &[(&[F32], "a, b, mask=m")],
};

/// `a ^ b`. A scalar is saturated to the array's type first.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[3u8, 12, 255], [3])?;
/// let result = wgpix::bitwise_xor(&a, 6).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [5, 10, 249]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn bitwise_xor(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    bitwise("bitwise_xor", Func::Xor, a.into_expr(), b.into_expr())
}

const BITWISE_XOR: Operation = Operation {
    name: "bitwise_xor",
    doc: "`a ^ b` on the raw bits, of floats too. A scalar is saturated to the array's type first.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(bitwise_xor(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[3, 12, 255]", U8)], arguments: "a, 6", result: "[5, 10, 249]" },
    samples: &[(&[I16], "a, b, mask=m")],
};

/// Every bit inverted.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[3u8, 12, 255], [3])?;
/// let result = wgpix::bitwise_not(&a).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [252, 243, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn bitwise_not(a: impl IntoExpr) -> Expr {
    Expr::new(|| Recipe::of("bitwise_not", [a.into_expr().term("bitwise_not")?], |recipe, [a]| recipe.not(a)))
}

const BITWISE_NOT: Operation = Operation {
    name: "bitwise_not",
    doc: "Every bit inverted.",
    refuses: "a number or a list in place of the array",
    parameters: &[A],
    body: Body::Elements(|x| Ok(bitwise_not(x.expr("a")?))),
    example: Example { arrays: &[("a", "[3, 12, 255]", U8)], arguments: "a", result: "[252, 243, 0]" },
    samples: &[(&[F64], "a")],
};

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
        let (mut a, mut b) = (a.operand()?, b.operand()?);
        let ty = unify(operation, [&mut a, &mut b])?;
        let mut recipe = Recipe::over(operation, &[&a, &b])?;
        let args = [recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let result = build(&mut recipe, args);
        Ok(recipe.finish(result))
    })
}
