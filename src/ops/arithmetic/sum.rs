//! Sums and differences.

use std::str::FromStr;

use super::{
    pair::{Pair, with_dtype},
    whole_type,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType, Ty},
        error::Result,
    },
    graph::Func,
    ops::operators::builder,
    term::{Term, operand::Operand},
};

/// `a + b`, saturated.
pub fn add(a: impl IntoExpr, b: impl IntoExpr) -> Sum {
    Sum { func: Func::Add, operands: [a.into_expr(), b.into_expr()], dtype: None }
}

/// `a - b`, saturated.
pub fn subtract(a: impl IntoExpr, b: impl IntoExpr) -> Sum {
    Sum { func: Func::Subtract, ..add(a, b) }
}

/// `|a - b|`, saturated.
pub fn absdiff(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Sum { func: Func::AbsDiff, ..add(a, b) }.into()
}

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
            Some(_) if pair.is_fractional() => Some(if wide || result == Ty::F64 { Ty::F64 } else { Ty::F32 }),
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
                    Operand::Term(term) => pair.recipe.input(term),
                    Operand::Scalar(scalar) => pair.recipe.scalar(scalar, whole, &encode)?,
                };
            }
            pair.recipe.call(self.func, if result.is_float() { whole } else { result }, &args)
        };
        pair.finish(value)
    }
}
