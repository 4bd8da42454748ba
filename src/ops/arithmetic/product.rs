//! Products and quotients.

use super::pair::{Pair, with_dtype};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, F64, U8, U16},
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

/// `a * b`, rounded to even and saturated.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::multiply(&a, 1.25).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [12, 125, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn multiply(a: impl IntoExpr, b: impl IntoExpr) -> Product {
    Product { func: Func::Multiply, operands: [a.into_expr(), b.into_expr()], scale: None, dtype: None }
}

pub(super) const MULTIPLY: Operation = Operation {
    name: "multiply",
    doc: "`a * scale * b`, rounded to even and saturated.",
    refuses: "shapes that do not broadcast, and arrays of two types without a `dtype`",
    parameters: &[OPERAND_A, OPERAND_B, optional("scale", Kind::Number), optional("dtype", Kind::DType)],
    body: Body::Elements(|x| {
        let call = multiply(x.expr("a")?, x.expr("b")?).given(x.get("scale")?, Product::scale);
        Ok(call.given(x.named_if_given("dtype")?, Product::dtype).into())
    }),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 1.25", result: "[12, 125, 255]" },
    samples: &[(&[U16, F32], "a, b, 0.001")],
};

/// `a / b`, rounded to even and saturated. An integer divided by zero gives 0.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::divide(&a, [4, 0, 2]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [2, 0, 125]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn divide(a: impl IntoExpr, b: impl IntoExpr) -> Product {
    Product { func: Func::Divide, ..multiply(a, b) }
}

pub(super) const DIVIDE: Operation = Operation {
    name: "divide",
    doc: "`a * scale / b`, rounded to even and saturated. An integer divided by zero gives 0.",
    refuses: "shapes that do not broadcast, and arrays of two types without a `dtype`",
    parameters: &[OPERAND_A, OPERAND_B, optional("scale", Kind::Number), optional("dtype", Kind::DType)],
    body: Body::Elements(|x| {
        let call = divide(x.expr("a")?, x.expr("b")?).given(x.get("scale")?, Product::scale);
        Ok(call.given(x.named_if_given("dtype")?, Product::dtype).into())
    }),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, [4, 0, 2]", result: "[2, 0, 125]" },
    samples: &[(&[U8, F32], "a, b, 255"), (&[F64], "maximum(a, a), a")],
};

/// A call of [`multiply`] or [`divide`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Product {
    func: Func,
    operands: [Expr; 2],
    scale: Option<f64>,
    dtype: Option<DType>,
}

with_dtype!(Product);

impl Product {
    /// Multiplies the first operand, or the scalar of a product, by this first.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    fn build(self) -> Result<Term> {
        let divides = self.func == Func::Divide;
        let mut pair = Pair::new(if divides { "divide" } else { "multiply" }, self.operands, self.dtype)?;
        let alike = pair.types[0] == pair.types[1] || !pair.any(|ty| ty.size() > 1);
        let fits_f32 = alike && !pair.has_wide_integer() && !pair.is_fractional();
        let work = pair.float().unwrap_or(if fits_f32 { Ty::F32 } else { Ty::F64 });
        if !divides && pair.operands[1].term().is_none() {
            pair.operands.swap(0, 1);
        }
        let (mut a, b) = (pair.load(0, work)?, pair.load(1, work)?);
        if let Some(scale) = self.scale {
            a = pair.recipe.with(Func::Multiply, a, scale);
        }
        let follows_ieee = pair.float().is_some() || (pair.is_fractional() && pair.result.is_float());
        let recipe = &mut pair.recipe;
        if !divides || follows_ieee {
            let value = recipe.call(self.func, work, &[a, b]);
            return pair.finish(value);
        }
        // An integer divided by zero gives 0. The zero is replaced by one first, because an
        // infinite quotient would send the run through software floats.
        let nonzero = match &pair.operands[1] {
            Operand::Term(term) => recipe.input(term),
            Operand::Scalar(scalar) => recipe.scalar(scalar, Ty::U8, |value| u64::from(value != 0.0))?,
            Operand::Held(term) => recipe.held(term, |[value]| !value.cast(Ty::F64).equals(0))?,
        };
        let is_small = work == Ty::F32 && self.scale.is_none() && !pair.result.is_float();
        let quotient = match &pair.operands {
            [Operand::Term(_), Operand::Term(divisor)] if is_small => {
                let one = recipe.bits(divisor.ty, 1);
                let divisor = recipe.select(nonzero, nonzero, one);
                let divisor = recipe.cast(divisor, work);
                recipe.call(Func::DivideSmall, work, &[a, divisor])
            }
            [_, Operand::Scalar(divisor)] if is_small && divisor.values.iter().all(|value| value.abs() <= 65535.0) => {
                let divisor =
                    recipe.scalar(divisor, work, |value| work.encode(if value == 0.0 { 1.0 } else { value }))?;
                recipe.call(Func::DivideSmall, work, &[a, divisor])
            }
            _ => {
                let one = recipe.number(work, 1.0);
                let divisor = recipe.select(nonzero, b, one);
                recipe.call(Func::Divide, work, &[a, divisor])
            }
        };
        let zero = recipe.bits(work, 0);
        let value = recipe.select(nonzero, quotient, zero);
        pair.finish(value)
    }
}
