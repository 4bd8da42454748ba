//! Sums and differences.

use super::{
    pair::{Pair, with_dtype},
    whole_type,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F16, F32, F64, I8, I16, U8},
            Ty,
        },
        error::Result,
    },
    graph::Func,
    ops::{
        declaration::{Body, Example, Given, Kind, OPERAND_A, OPERAND_B, Operation, optional},
        operators::builder,
    },
    term::{Term, operand::Operand},
};

/// `a + b`, saturated.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::add(&a, 50).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [60, 150, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn add(a: impl IntoExpr, b: impl IntoExpr) -> Sum {
    Sum { func: Func::Add, operands: [a.into_expr(), b.into_expr()], dtype: None }
}

pub(super) const ADD: Operation = Operation {
    name: "add",
    doc: "`a + b`, saturated.",
    refuses: "shapes that do not broadcast, and arrays of two types without a `dtype`",
    parameters: &[OPERAND_A, OPERAND_B, optional("dtype", Kind::DType)],
    body: Body::Elements(|x| Ok(add(x.expr("a")?, x.expr("b")?).given(x.named_if_given("dtype")?, Sum::dtype).into())),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 50", result: "[60, 150, 255]" },
    samples: &[(&[U8, F32], "a, flip(b, 1)"), (&[I16], "a, [1, -2, 0.5], 'i32'")],
};

/// `a - b`, saturated.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::subtract(&a, 50).dtype(wgpix::DType::I16).eval()?;
/// assert_eq!(result.to_vec::<i16>()?, [-40, 50, 200]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn subtract(a: impl IntoExpr, b: impl IntoExpr) -> Sum {
    Sum { func: Func::Subtract, ..add(a, b) }
}

pub(super) const SUBTRACT: Operation = Operation {
    name: "subtract",
    doc: "`a - b`, saturated.",
    refuses: "shapes that do not broadcast, and arrays of two types without a `dtype`",
    parameters: &[OPERAND_A, OPERAND_B, optional("dtype", Kind::DType)],
    body: Body::Elements(|x| {
        Ok(subtract(x.expr("a")?, x.expr("b")?).given(x.named_if_given("dtype")?, Sum::dtype).into())
    }),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: r#"a, 50, "i16""#, result: "[-40, 50, 200]" },
    samples: &[(&[U8, F16], "a, b, 'i16'"), (&[F32, F64], "minimum(a, a), a"), (&[F32], "a, a[..., :1]")],
};

/// `|a - b|`, saturated.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::absdiff(&a, 50).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [40, 50, 200]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn absdiff(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Sum { func: Func::AbsDiff, ..add(a, b) }.into()
}

pub(super) const ABSDIFF: Operation = Operation {
    name: "absdiff",
    doc: "`|a - b|`, saturated.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(absdiff(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 50", result: "[40, 50, 200]" },
    samples: &[(&[I8, F64], "a, b")],
};

/// A call of [`add`] or [`subtract`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Sum {
    func: Func,
    operands: [Expr; 2],
    dtype: Option<DType>,
}

with_dtype!(Sum);

impl Sum {
    fn build(self) -> Result<Term> {
        let operation = match self.func {
            Func::Add => "add",
            Func::Subtract => "subtract",
            _ => "absdiff",
        };
        let mut pair = Pair::new(operation, self.operands, self.dtype)?;
        let (result, wide) = (pair.result, pair.has_wide_integer());
        let work = pair.float().or(match pair.scalar() {
            _ if pair.is_fractional() => Some(if wide || result == Ty::F64 { Ty::F64 } else { Ty::F32 }),
            // f64 holds the exact sum, whatever the scalar's size.
            Some(_) if result.is_float() => Some(Ty::F64),
            _ => None,
        });
        let value = if let Some(work) = work {
            let args = [pair.load(0, work)?, pair.load(1, work)?];
            let value = pair.recipe.call(if self.func == Func::Add { Func::Add } else { Func::Subtract }, work, &args);
            if self.func == Func::AbsDiff { pair.recipe.magnitude(value) } else { value }
        } else {
            let (whole, encode) = whole_type(!wide && (result.is_narrow() || result.is_float()));
            let mut args = [0; 2];
            for (arg, operand) in args.iter_mut().zip(&pair.operands) {
                *arg = match operand {
                    Operand::Term(term) | Operand::Held(term) => pair.recipe.input(term),
                    Operand::Scalar(scalar) => pair.recipe.scalar(scalar, whole, &encode)?,
                };
            }
            pair.recipe.call(self.func, if result.is_float() { whole } else { result }, &args)
        };
        pair.finish(value)
    }
}
