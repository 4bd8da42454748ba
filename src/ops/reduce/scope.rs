//! What all reductions share: their axes and mask, and the folds that they are made of.

use crate::{
    api::Expr,
    base::{
        dtype::{DType, Ty, read_bits},
        error::{Result, ensure},
        layout::{Shape, View, check_shape, count, resolve_axes, with_extent},
    },
    graph::{Fold, Func, Op},
    term::{
        Term, formula,
        mask::{aligned_mask, masked_with},
        operand::cast,
        recipe::Recipe,
    },
};

/// The most tests that [`fold_tests`] combines lane by lane.
const FEW_TESTS: usize = 8;
/// Likewise for the terms of any fold.
const FEW_TERMS: usize = 8;

/// The elements that a reduction takes, and the form of its result.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scope {
    pub axes: Option<Vec<isize>>,
    pub mask: Option<Expr>,
    pub keepdims: bool,
    pub dtype: Option<DType>,
}

impl Scope {
    pub fn over(axes: &[usize]) -> Self {
        Self { axes: Some(axes.iter().map(|&axis| axis as isize).collect()), ..Self::default() }
    }

    /// A result with an axis of one index in the place of each that was folded of `a`, so that it
    /// broadcasts to that.
    pub fn beside(&self, operation: &'static str, a: &Term, result: Term) -> Result<Term> {
        Ok(self.axes(operation, a.shape.len())?.into_iter().fold(result, Term::with_axis))
    }

    /// A reduction of `a` in the form that the caller has asked for.
    pub fn deliver(&self, operation: &'static str, a: &Term, result: Term) -> Result<Term> {
        let result = cast(operation, &result, self.dtype.map_or(result.ty, Ty::from))?;
        let result = if self.keepdims { self.beside(operation, a, result)? } else { result };
        check_shape(operation, &result.shape).map(|()| result)
    }

    /// How many elements of `a` each result takes, as f64 that broadcast to the results.
    pub fn count(&self, operation: &'static str, a: &Term) -> Result<Term> {
        let axes = self.axes(operation, a.shape.len())?;
        let Some(mask) = &self.mask else {
            return Ok(Term::filled(
                Ty::F64,
                &[],
                axes.iter().map(|&axis| a.shape[axis] as f64).product::<f64>().to_bits(),
            ));
        };
        // The mask is counted once, however many channels each of its elements selects.
        let mask = aligned_mask(operation, mask.term(operation)?, &a.shape)?;
        let repeats: f64 =
            axes.iter().filter(|&&axis| mask.shape[axis] == 1).map(|&axis| a.shape[axis] as f64).product();
        let selected = Self::over(&axes).sum(operation, &ones(operation, &mask)?)?;
        Recipe::of(operation, [&selected], |recipe, [selected]| recipe.with(Func::Multiply, selected, repeats))
    }

    /// `sum * (1 / n)` as f64; 0 if there are no terms.
    pub fn mean(&self, operation: &'static str, terms: &Term) -> Result<Term> {
        let (sum, len) = (self.sum(operation, terms)?, self.count(operation, terms)?);
        match &len.op {
            Op::Constant(bytes) => {
                formula::map(operation, [&sum], |[sum]| sum * (1.0 / f64::from_bits(read_bits(bytes)).max(1.0)))
            }
            _ => formula::map(operation, [&sum, &len], |[sum, len]| sum * (1.0 / len.max(1.0))),
        }
    }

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

            /// Keeps each reduced axis, with one index, so that the result broadcasts to the array.
            pub fn keepdims(mut self, keepdims: bool) -> Self {
                self.scope.keepdims = keepdims;
                self
            }

            /// Converts the result to a type, rounded to even and saturated.
            pub fn dtype(mut self, dtype: $crate::base::dtype::DType) -> Self {
                self.scope.dtype = Some(dtype);
                self
            }

            /// Takes those four from a call by name.
            fn scoped_by(mut self, x: &$crate::ops::declaration::Arguments) -> Result<Self> {
                let (keepdims, dtype) = (x.get("keepdims")?, x.named_if_given("dtype")?);
                self.scope = Scope { axes: x.get("axis")?, mask: x.get("mask")?, keepdims, dtype };
                Ok(self)
            }
        }
    };
}
pub(super) use scoped;

/// u8 1 where an element is not zero, else 0.
pub(crate) fn ones(operation: &'static str, a: &Term) -> Result<Term> {
    Recipe::of(operation, [a], |recipe, [value]| {
        let nonzero = recipe.nonzero(value);
        recipe.with(Func::And, nonzero, 1.0)
    })
}

/// The shape without some axes.
pub(crate) fn kept_shape(shape: &[usize], axes: &[usize]) -> Shape {
    (0..shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| shape[axis]).collect()
}

/// A fold into i64 or f64, whose bits are `empty` if there are no terms.
pub(super) fn folded(fold: Fold, terms: &Term, axes: Shape, empty: u64) -> Result<Term> {
    let (ty, shape) = (if terms.ty.is_float() { Ty::F64 } else { Ty::I64 }, kept_shape(&terms.shape, &axes));
    if count(&terms.shape) == 0 {
        return Ok(Term::filled(ty, &shape, empty).on_engine_of(terms));
    }
    if let [axis] = axes[..]
        && (1..=FEW_TERMS).contains(&terms.shape[axis])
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
        Fold::Sum => (Func::WrappingAdd, if terms.ty.is_narrow() { Ty::I32 } else { Ty::I64 }),
    };
    let order = (0..terms.shape.len()).filter(|&other| other != axis).chain([axis]).collect();
    formula::map_pixels("reduce", [&terms.clone().view(View::Permute(order))], |[pixel]| {
        let term = |index| pixel.channel(index).cast(ty);
        // A float sum starts from +0.
        let first = if ty == Ty::F64 { 0 + term(0) } else { term(0) };
        vec![(1..pixel.channels).fold(first, |total, index| total.call(func, ty, &[term(index)]))]
    })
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
    let (fold, empty) = if func == Func::And { (Fold::Min, 255.0) } else { (Fold::Max, 0.0) };
    Ok(Scope::over(&[axis]).extreme(operation, fold, tests, empty)?.reshape(&with_extent(&tests.shape, axis, 1)))
}
