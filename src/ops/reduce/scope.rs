//! What all reductions share: their axes and mask, and the folds that they are made of.

use crate::{
    api::Expr,
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::{Shape, count, resolve_axes, with_extent},
    },
    graph::{Fold, Func, Op},
    term::{Term, mask::masked_with, operand::Operand, recipe::Recipe},
};

/// The most tests that [`fold_tests`] combines lane by lane.
const FEW_TESTS: usize = 8;
/// Likewise for the terms of any fold.
const FEW_TERMS: usize = 4;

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
        // Integers add up in an i64, whose bits beyond a term's own are room for carries.
        let exact = terms.ty.is_float() || len <= 1 << (i64::BITS as usize - 1 - 8 * terms.ty.size());
        ensure!(
            exact,
            Shape,
            operation,
            "an exact sum of {len} elements of {} could overflow; convert them to f64",
            terms.ty
        );
        Recipe::of(operation, [&folded(Fold::Sum, &terms, axes, 0)?], |recipe, [sum]| {
            recipe.call(Func::Cast, Ty::F64, &[sum])
        })
    }

    /// The least or greatest element, in its own type. `empty` is the result of none.
    pub fn extreme(&self, operation: &'static str, fold: Fold, a: &Term, empty: f64) -> Result<Term> {
        let terms = self.masked(operation, a, a.ty.encode(empty))?;
        let axes = self.axes(operation, a.shape.len())?;
        if !a.ty.is_float() {
            let extreme = folded(fold, &terms, axes, a.ty.decode_int(a.ty.encode(empty)) as u64)?;
            return Recipe::of(operation, [&extreme], |recipe, [value]| recipe.cast(value, a.ty));
        }
        // Floats are folded as integers that have the same order, so no device can flush one.
        let (work, key) = if a.ty == Ty::F64 { (Ty::F64, Ty::I64) } else { (Ty::F32, Ty::I32) };
        let keys = Recipe::of(operation, [&terms], |recipe, [value]| {
            let value = recipe.cast(value, work);
            let (is_number, empty) = (recipe.test(Func::Equal, value, value), recipe.number(work, empty));
            let value = recipe.select(is_number, value, empty);
            recipe.call(Func::OrderKey, key, &[value])
        })?;
        let magnitude = key.decode_int(work.encode(empty.abs()));
        let empty_key = if empty < 0.0 { !magnitude } else { magnitude };
        Recipe::of(operation, [&folded(fold, &keys, axes, empty_key as u64)?], |recipe, [value]| {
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

            /// Takes the `axis` and `mask` of a call by name.
            fn scoped_by(mut self, x: &$crate::ops::declaration::Arguments) -> Result<Self> {
                self.scope = Scope { axes: x.get("axis")?, mask: x.get("mask")? };
                Ok(self)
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
fn folded(fold: Fold, terms: &Term, axes: Shape, empty: u64) -> Result<Term> {
    let (ty, shape) = (if terms.ty.is_float() { Ty::F64 } else { Ty::I64 }, kept_shape(&terms.shape, &axes));
    if count(&terms.shape) == 0 {
        return Ok(Term::filled(ty, &shape, empty).on_engine_of(terms));
    }
    if let [axis] = axes[..]
        && (2..=FEW_TERMS).contains(&terms.shape[axis])
        && !shape.is_empty()
    {
        return Ok(folded_in_steps(fold, terms, axis)?.reshape(&shape));
    }
    Ok(Term::new(Op::Reduce(fold, axes), ty, &shape, [terms.clone()]))
}

/// A fold along a short axis, such as a pixel's channels, as steps that fuse like any others.
/// Its type is no wider than it needs to be.
fn folded_in_steps(fold: Fold, terms: &Term, axis: usize) -> Result<Term> {
    let (func, ty) = match fold {
        Fold::Min => (Func::Min, terms.ty),
        Fold::Max => (Func::Max, terms.ty),
        Fold::Sum if terms.ty.is_float() => (Func::Add, Ty::F64),
        Fold::Sum => (Func::Add, if terms.ty.is_narrow() { Ty::I32 } else { Ty::I64 }),
    };
    let mut recipe = Recipe::over("reduce", &[&Operand::Term(terms.range(axis, 0, 1))])?;
    // A float sum starts from +0.
    let mut total = (ty == Ty::F64).then(|| recipe.number(ty, 0.0));
    for index in 0..terms.shape[axis] {
        let term = recipe.input(&terms.range(axis, index, 1));
        let term = if ty == Ty::F64 { recipe.cast(term, ty) } else { term };
        total = Some(total.map_or(term, |total| recipe.call(func, ty, &[total, term])));
    }
    Ok(recipe.finish(total.unwrap_or_default()))
}

/// `And` or `Or` of tests (255 or 0) along an axis, which keeps an extent of 1.
/// A few are combined lane by lane, which needs no pass of its own.
pub(crate) fn fold_tests(operation: &'static str, func: Func, tests: &Term, axis: usize) -> Result<Term> {
    let extent = tests.shape[axis];
    if (1..=FEW_TESTS).contains(&extent) {
        return (1..extent).try_fold(tests.range(axis, 0, 1), |all, index| {
            Recipe::of(operation, [&all, &tests.range(axis, index, 1)], |recipe, args| recipe.call(func, Ty::U8, &args))
        });
    }
    let scope = Scope { axes: Some(vec![axis as isize]), mask: None };
    let (fold, empty) = if func == Func::And { (Fold::Min, 255.0) } else { (Fold::Max, 0.0) };
    Ok(scope.extreme(operation, fold, tests, empty)?.reshape(&with_extent(&tests.shape, axis, 1)))
}
