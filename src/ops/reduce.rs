//! Reductions, whose results stay on the device.

use super::operators::builder;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::{Shape, count, resolve_axes, with_extent},
    },
    graph::{Fold, Func, Op},
    term::{
        Term,
        mask::{aligned_mask, masked_with},
        recipe::Recipe,
    },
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

/// The elements that a reduction takes.
#[derive(Debug, Clone, Default)]
pub(super) struct Scope {
    pub axes: Option<Vec<isize>>,
    pub mask: Option<Expr>,
}

impl Scope {
    /// The axes to fold, ascending.
    pub fn axes(&self, operation: &'static str, rank: usize) -> Result<Shape> {
        let mut axes =
            self.axes.as_ref().map_or_else(|| Ok((0..rank).collect()), |axes| resolve_axes(operation, axes, rank))?;
        axes.sort_unstable();
        Ok(axes)
    }

    /// A value with these bits in place of the elements that the mask leaves out.
    pub fn masked(&self, operation: &'static str, value: &Term, bits: u64) -> Result<Term> {
        match &self.mask {
            Some(mask) => masked_with(operation, value, mask.term(operation)?, bits),
            None => Ok(value.clone()),
        }
    }

    /// The sum as f64.
    pub fn sum(&self, operation: &'static str, terms: &Term) -> Result<Term> {
        let terms = self.masked(operation, terms, 0)?;
        let axes = self.axes(operation, terms.shape.len())?;
        let len: u64 = axes.iter().map(|&axis| terms.shape[axis] as u64).product();
        let exact = terms.ty.is_float() || len <= 1 << (63 - 8 * terms.ty.size());
        ensure!(
            exact,
            Shape,
            operation,
            "an exact sum of {len} elements of {} could overflow; convert them to f64",
            terms.ty
        );
        Recipe::of(operation, [&folded(Fold::Sum, &terms, axes, 0)], |recipe, [sum]| {
            recipe.call(Func::Cast, Ty::F64, &[sum])
        })
    }

    /// The least or greatest element, in its own type. `empty` is the result of none.
    pub fn extreme(&self, operation: &'static str, fold: Fold, a: &Term, empty: f64) -> Result<Term> {
        let terms = self.masked(operation, a, a.ty.encode(empty))?;
        let axes = self.axes(operation, a.shape.len())?;
        if !a.ty.is_float() {
            let extreme = folded(fold, &terms, axes, a.ty.decode_int(a.ty.encode(empty)) as u64);
            return Recipe::of(operation, [&extreme], |recipe, [value]| recipe.cast(value, a.ty));
        }
        let (work, key) = if a.ty == Ty::F64 { (Ty::F64, Ty::I64) } else { (Ty::F32, Ty::I32) };
        let keys = Recipe::of(operation, [&terms], |recipe, [value]| {
            let value = recipe.cast(value, work);
            let (is_number, empty) = (recipe.test(Func::Equal, value, value), recipe.number(work, empty));
            let value = recipe.select(is_number, value, empty);
            recipe.call(Func::OrderKey, key, &[value])
        })?;
        let empty_key = key.decode_int(work.encode(empty.abs())) ^ -i64::from(empty < 0.0);
        Recipe::of(operation, [&folded(fold, &keys, axes, empty_key as u64)], |recipe, [value]| {
            let value = recipe.cast(value, key);
            let value = recipe.call(Func::OrderKey, work, &[value]);
            recipe.cast(value, a.ty)
        })
    }
}

/// Gives a builder with a `scope` its keywords.
macro_rules! scoped {
    ($name:ident) => {
        builder!($name, without mask);

        impl $name {
            /// Reduces these axes only, and keeps the others. By default it is all of them,
            /// channels included.
            pub fn axis(mut self, axes: &[isize]) -> Self {
                self.scope.axes = Some(axes.to_vec());
                self
            }

            /// Takes only the elements where a mask is not zero. The mask is u8 or i8, and its
            /// shape is the array's leading axes.
            pub fn mask(mut self, mask: impl IntoExpr) -> Self {
                self.scope.mask = Some(mask.into_expr());
                self
            }
        }
    };
}
pub(super) use scoped;

/// The shape without some axes.
pub(super) fn kept_shape(shape: &[usize], axes: &[usize]) -> Shape {
    (0..shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis]).collect()
}

/// A fold into i64 or f64, whose bits are `empty` if there are no terms.
fn folded(fold: Fold, terms: &Term, axes: Shape, empty: u64) -> Term {
    let (ty, shape) = (if terms.ty.is_float() { Ty::F64 } else { Ty::I64 }, kept_shape(&terms.shape, &axes));
    if count(&terms.shape) == 0 {
        return Term::filled(ty, &shape, empty).on_engine_of(terms);
    }
    Term::new(Op::Reduce(fold, axes), ty, &shape, [terms.clone()])
}

/// `And` or `Or` of tests (255 or 0) along an axis, which keeps an extent of 1.
/// A few are combined lane by lane, which needs no pass of its own.
pub(super) fn fold_tests(operation: &'static str, func: Func, tests: &Term, axis: usize) -> Result<Term> {
    let extent = tests.shape[axis];
    if (1..=8).contains(&extent) {
        return (1..extent).try_fold(tests.range(axis, 0, 1), |all, index| {
            Recipe::of(operation, [&all, &tests.range(axis, index, 1)], |recipe, args| recipe.call(func, Ty::U8, &args))
        });
    }
    let scope = Scope { axes: Some(vec![axis as isize]), mask: None };
    let (fold, empty) = if func == Func::And { (Fold::Min, 255.0) } else { (Fold::Max, 0.0) };
    Ok(scope.extreme(operation, fold, tests, empty)?.reshape(&with_extent(&tests.shape, axis, 1)))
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
