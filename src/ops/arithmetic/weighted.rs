//! Weighted sums.

use super::pair::{Pair, with_dtype};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, I16, U8},
            Ty,
        },
        error::Result,
    },
    graph::Func,
    ops::{
        declaration::{Body, Example, Given, Kind, OPERAND_A, OPERAND_B, Operation, optional, required},
        operators::builder,
    },
    term::Term,
};

/// `a * alpha + b * beta + gamma`, as two fused multiply-adds, rounded to even and saturated.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 100, 250], [3])?;
/// let b = engine.upload(&[200u8, 200, 200], [3])?;
/// let result = wgpix::add_weighted(&a, 0.5, &b, 0.25, 1.0).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [56, 101, 176]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn add_weighted(a: impl IntoExpr, alpha: f64, b: impl IntoExpr, beta: f64, gamma: f64) -> AddWeighted {
    AddWeighted {
        operation: "add_weighted",
        operands: [a.into_expr(), b.into_expr()],
        weights: [alpha, beta, gamma],
        dtype: None,
        single_fma: false,
    }
}

pub(super) const ADD_WEIGHTED: Operation = Operation {
    name: "add_weighted",
    doc: "`a * alpha + b * beta + gamma`, as two fused multiply-adds, rounded to even and saturated.",
    refuses: "shapes that do not broadcast, and arrays of two types without a `dtype`",
    parameters: &[
        OPERAND_A,
        required("alpha", Kind::Number),
        OPERAND_B,
        required("beta", Kind::Number),
        required("gamma", Kind::Number),
        optional("dtype", Kind::DType),
    ],
    body: Body::Elements(|x| {
        let call = add_weighted(x.expr("a")?, x.get("alpha")?, x.expr("b")?, x.get("beta")?, x.get("gamma")?);
        Ok(call.given(x.named_if_given("dtype")?, AddWeighted::dtype).into())
    }),
    example: Example {
        arrays: &[("a", "[10, 100, 250]", U8), ("b", "[200, 200, 200]", U8)],
        arguments: "a, 0.5, b, 0.25, 1",
        result: "[56, 101, 176]",
    },
    samples: &[(&[U8, I16], "a, 0.6, b, -0.3, 1, 'f32'"), (&[U8, F32], "a, 0.6, a, 0.3, 0")],
};

/// `a * alpha + b`, as one fused multiply-add.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 100, 250], [3])?;
/// let b = engine.upload(&[200u8, 200, 200], [3])?;
/// let result = wgpix::scale_add(&a, -1.0, &b).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [190, 100, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn scale_add(a: impl IntoExpr, alpha: f64, b: impl IntoExpr) -> Expr {
    AddWeighted { operation: "scale_add", single_fma: true, ..add_weighted(a, alpha, b, 1.0, 0.0) }.into()
}

pub(super) const SCALE_ADD: Operation = Operation {
    name: "scale_add",
    doc: "`a * alpha + b`, as one fused multiply-add.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, required("alpha", Kind::Number), OPERAND_B],
    body: Body::Elements(|x| Ok(scale_add(x.expr("a")?, x.get("alpha")?, x.expr("b")?))),
    example: Example {
        arrays: &[("a", "[10, 100, 250]", U8), ("b", "[200, 200, 200]", U8)],
        arguments: "a, -1, b",
        result: "[190, 100, 0]",
    },
    samples: &[(&[F32], "a, 0.1, [1, 2, 3]")],
};

/// A call of [`add_weighted`].
#[derive(Debug, Clone)]
#[must_use]
pub struct AddWeighted {
    operation: &'static str,
    operands: [Expr; 2],
    weights: [f64; 3],
    dtype: Option<DType>,
    /// Whether `b` has no weight and no offset, and so needs no fma of its own.
    single_fma: bool,
}

with_dtype!(AddWeighted);

impl AddWeighted {
    fn build(self) -> Result<Term> {
        let mut pair = Pair::new(self.operation, self.operands, self.dtype)?;
        let mixed_signs = pair.any(|ty| ty == Ty::U16) && pair.any(|ty| matches!(ty, Ty::I8 | Ty::I16));
        let work = if pair.has_wide_integer() || mixed_signs { Ty::F64 } else { pair.float().unwrap_or(Ty::F32) };
        let (a, mut b) = (pair.load(0, work)?, pair.load(1, work)?);
        let [alpha, beta, gamma] = self.weights;
        let recipe = &mut pair.recipe;
        if !self.single_fma || pair.result != work {
            let args = [b, recipe.number(work, beta), recipe.number(work, gamma)];
            b = recipe.call(Func::Fma, work, &args);
        }
        let alpha = recipe.number(work, alpha);
        let value = recipe.call(Func::Fma, work, &[a, alpha, b]);
        pair.finish(value)
    }
}
