//! Weighted sums.

use std::str::FromStr;

use super::pair::{Pair, with_dtype};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType, Ty},
        error::Result,
    },
    graph::Func,
    ops::operators::builder,
    term::Term,
};

/// `a * alpha + b * beta + gamma`, as two fused multiply-adds, rounded to even and saturated.
pub fn add_weighted(a: impl IntoExpr, alpha: f64, b: impl IntoExpr, beta: f64, gamma: f64) -> AddWeighted {
    AddWeighted {
        operation: "add_weighted",
        operands: [a.into_expr(), b.into_expr()],
        weights: [alpha, beta, gamma],
        dtype: None,
    }
}

/// `a * alpha + b`, as one fused multiply-add.
pub fn scale_add(a: impl IntoExpr, alpha: f64, b: impl IntoExpr) -> Expr {
    AddWeighted { operation: "scale_add", ..add_weighted(a, alpha, b, 1.0, 0.0) }.into()
}

/// A call of [`add_weighted`].
#[derive(Debug, Clone)]
#[must_use]
pub struct AddWeighted {
    operation: &'static str,
    operands: [Expr; 2],
    weights: [f64; 3],
    dtype: Option<DType>,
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
        if self.operation != "scale_add" || pair.result != work {
            let args = [b, recipe.number(work, beta), recipe.number(work, gamma)];
            b = recipe.call(Func::Fma, work, &args);
        }
        let alpha = recipe.number(work, alpha);
        let value = recipe.call(Func::Fma, work, &[a, alpha, b]);
        pair.finish(value)
    }
}
