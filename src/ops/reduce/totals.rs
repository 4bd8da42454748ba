//! Sums, means, extremes and counts.

use std::str::FromStr;

use super::scope::{Scope, scoped};
use crate::{
    api::{Expr, IntoExpr},
    base::{dtype::Ty, error::Result},
    graph::{Fold, Func},
    ops::operators::builder,
    term::{Term, mask::aligned_mask, recipe::Recipe},
};

/// The sum, as f64. Integers are added exactly; floats in one fixed order on every engine.
pub fn sum(a: impl IntoExpr) -> Reduction {
    Reduction::new(Kind::Sum, a)
}

/// `sum * (1 / n)` as f64, where `n` counts the selected elements; 0 if there are none.
pub fn mean(a: impl IntoExpr) -> Reduction {
    Reduction::new(Kind::Mean, a)
}

/// The least element, skipping NaN. With none, the type's highest value: infinity for floats.
pub fn min(a: impl IntoExpr) -> Reduction {
    Reduction::new(Kind::Min, a)
}

/// The greatest element, skipping NaN. With none, the type's lowest value.
pub fn max(a: impl IntoExpr) -> Reduction {
    Reduction::new(Kind::Max, a)
}

/// The number of elements that are not zero, as u32. NaN counts and -0 does not.
pub fn count_nonzero(a: impl IntoExpr) -> Reduction {
    Reduction::new(Kind::CountNonzero, a)
}

/// u8 1 where an element is not zero, else 0.
fn ones(operation: &'static str, a: &Term) -> Result<Term> {
    Recipe::of(operation, [a], |recipe, [value]| {
        let nonzero = recipe.nonzero(value);
        recipe.with(Func::And, nonzero, 1.0)
    })
}

#[derive(Debug, Clone, Copy)]
enum Kind {
    Sum,
    Mean,
    Min,
    Max,
    CountNonzero,
}

/// A call of [`sum`], [`mean`], [`min`], [`max`] or [`count_nonzero`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Reduction {
    kind: Kind,
    a: Expr,
    scope: Scope,
}

scoped!(Reduction);

impl Reduction {
    fn new(kind: Kind, a: impl IntoExpr) -> Self {
        Self { kind, a: a.into_expr(), scope: Scope::default() }
    }

    fn build(self) -> Result<Term> {
        let (a, scope) = (&self.a, &self.scope);
        match self.kind {
            Kind::Sum => scope.sum("sum", a.term("sum")?),
            Kind::Mean => mean_of(a.term("mean")?, scope),
            Kind::Min => scope.extreme("min", Fold::Min, a.term("min")?, f64::INFINITY),
            Kind::Max => scope.extreme("max", Fold::Max, a.term("max")?, f64::NEG_INFINITY),
            Kind::CountNonzero => {
                let total = scope.sum("count_nonzero", &ones("count_nonzero", a.term("count_nonzero")?)?)?;
                Recipe::of("count_nonzero", [&total], |recipe, [total]| recipe.cast(total, Ty::U32))
            }
        }
    }
}

fn mean_of(a: &Term, scope: &Scope) -> Result<Term> {
    let (sum, axes) = (scope.sum("mean", a)?, scope.axes("mean", a.shape.len())?);
    let Some(mask) = &scope.mask else {
        let len: f64 = axes.iter().map(|&axis| a.shape[axis] as f64).product();
        return Recipe::of("mean", [&sum], |recipe, [sum]| recipe.with(Func::Multiply, sum, 1.0 / len.max(1.0)));
    };
    // The mask is counted once, however many channels each of its elements selects.
    let mask = aligned_mask("mean", mask.term("mean")?, &a.shape)?;
    let repeats: f64 = axes.iter().filter(|&&axis| mask.shape[axis] == 1).map(|&axis| a.shape[axis] as f64).product();
    let selected = Scope { mask: None, ..scope.clone() }.sum("mean", &ones("mean", &mask)?)?;
    Recipe::of("mean", [&sum, &selected], |recipe, [sum, selected]| {
        let len = recipe.with(Func::Multiply, selected, repeats);
        let args = [recipe.number(Ty::F64, 1.0), recipe.with(Func::Max, len, 1.0)];
        let reciprocal = recipe.call(Func::Divide, Ty::F64, &args);
        recipe.call(Func::Multiply, Ty::F64, &[sum, reciprocal])
    })
}
