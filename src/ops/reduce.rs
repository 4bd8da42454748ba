//! Reductions, whose results stay on the device.

use std::str::FromStr;

use super::{Recipe, aligned_mask, common_type, masked_with, movement::concatenate, operators::builder, parse_name};
use crate::{
    Array, Error, Expr, IntoExpr,
    dtype::Ty,
    error::{Result, ensure},
    expr::Operand,
    graph::{Fold, Func, Op},
    layout::{Layout, Shape, count, resolve_axes, with_extent},
    term::Term,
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

/// A norm, as f64.
pub fn norm(a: impl IntoExpr, norm: Norm) -> NormOf {
    NormOf { a: a.into_expr(), norm, subtrahend: None, scope: Scope::default() }
}

/// The least and greatest element, skipping NaN, and where each first occurs.
pub fn min_max_loc(a: impl IntoExpr) -> MinMaxLoc {
    MinMaxLoc { a: a.into_expr(), mask: None }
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

    /// The sum as f64.
    fn sum(&self, operation: &'static str, terms: &Term) -> Result<Term> {
        let terms = masked_with(operation, terms, self.mask.as_ref(), 0)?;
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
    fn extreme(&self, operation: &'static str, fold: Fold, a: &Term, empty: f64) -> Result<Term> {
        let terms = masked_with(operation, a, self.mask.as_ref(), a.ty.encode(empty))?;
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
        return Term::filled(ty, &shape, empty).beside(terms);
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
    let mask = aligned_mask("mean", mask, &a.shape)?;
    let repeats: f64 = axes.iter().filter(|&&axis| mask.shape[axis] == 1).map(|&axis| a.shape[axis] as f64).product();
    let selected = Scope { mask: None, ..scope.clone() }.sum("mean", &ones("mean", &mask)?)?;
    Recipe::of("mean", [&sum, &selected], |recipe, [sum, selected]| {
        let len = recipe.with(Func::Multiply, selected, repeats);
        let args = [recipe.number(Ty::F64, 1.0), recipe.with(Func::Max, len, 1.0)];
        let reciprocal = recipe.call(Func::Divide, Ty::F64, &args);
        recipe.call(Func::Multiply, Ty::F64, &[sum, reciprocal])
    })
}

/// A kind of [`norm`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// The greatest magnitude, skipping NaN.
    Inf,
    /// The sum of magnitudes.
    L1,
    /// The root of the sum of squares.
    L2,
    /// The sum of squares.
    L2Sqr,
    /// The set bits of u8.
    Hamming,
    /// The pairs of bits of u8 that are not zero.
    Hamming2,
}

impl FromStr for Norm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Norm::*;
        let names =
            [("inf", Inf), ("l1", L1), ("l2", L2), ("l2sqr", L2Sqr), ("hamming", Hamming), ("hamming2", Hamming2)];
        parse_name("norm", "norm", name, &names)
    }
}

/// A call of [`norm`].
#[derive(Debug, Clone)]
#[must_use]
pub struct NormOf {
    a: Expr,
    norm: Norm,
    subtrahend: Option<Expr>,
    scope: Scope,
}

scoped!(NormOf);

impl NormOf {
    /// Takes the norm of `a - b`, which does not saturate; for the Hamming norms, of `a ^ b`.
    pub fn minus(self, b: impl IntoExpr) -> Self {
        Self { subtrahend: Some(b.into_expr()), ..self }
    }

    fn build(self) -> Result<Term> {
        let a = Operand::Term(self.a.term("norm")?.clone());
        let subtracts = self.subtrahend.is_some();
        let b = self.subtrahend.unwrap_or_else(|| 0.into()).operand()?;
        let ty = common_type("norm", &[&a, &b])?;
        let mut recipe = Recipe::over("norm", &[&a, &b])?;
        let args = [recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let magnitude = if matches!(self.norm, Norm::Hamming | Norm::Hamming2) {
            ensure!(ty == Ty::U8, Type, "norm", "the Hamming norms take u8, not {ty}");
            let mut bits = recipe.call(Func::Xor, ty, &args);
            if self.norm == Norm::Hamming2 {
                let field = [bits, recipe.bits(ty, 1), recipe.bits(ty, 0x55)];
                let halves = [recipe.call(Func::Field, ty, &field), recipe.with(Func::And, bits, 0x55.into())];
                bits = recipe.call(Func::Or, ty, &halves);
            }
            recipe.call(Func::CountOnes, ty, &[bits])
        } else if ty.is_float() {
            let args = args.map(|arg| recipe.widen_half(arg));
            let value = if subtracts { recipe.call(Func::Subtract, recipe.ty(args[0]), &args) } else { args[0] };
            recipe.magnitude(value)
        } else {
            recipe.call(Func::AbsDiff, ty.bits(), &args)
        };
        let term = match self.norm {
            Norm::L2 | Norm::L2Sqr if ty.is_narrow() => {
                let zero = recipe.bits(Ty::U32, 0);
                recipe.call(
                    Func::MultiplyAdd,
                    if ty.size() == 1 { Ty::U16 } else { Ty::U32 },
                    &[magnitude, magnitude, zero],
                )
            }
            Norm::L2 | Norm::L2Sqr => {
                let wide = recipe.cast(magnitude, Ty::F64);
                recipe.call(Func::Multiply, Ty::F64, &[wide, wide])
            }
            _ => magnitude,
        };
        let terms = recipe.finish(term);
        let total = match self.norm {
            Norm::Inf => self.scope.extreme("norm", Fold::Max, &terms, 0.0)?,
            _ => self.scope.sum("norm", &terms)?,
        };
        Recipe::of("norm", [&total], |recipe, [total]| match self.norm {
            Norm::L2 => recipe.call(Func::Sqrt, Ty::F64, &[total]),
            _ => recipe.cast(total, Ty::F64),
        })
    }
}

/// What [`min_max_loc`] finds. An index has one entry per axis, in NumPy's order.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Extrema {
    /// The least element.
    pub min: f64,
    /// The greatest element.
    pub max: f64,
    /// The first index, in C order, of the least.
    pub min_index: Vec<usize>,
    /// The first index, in C order, of the greatest.
    pub max_index: Vec<usize>,
}

/// A call of [`min_max_loc`].
#[derive(Debug, Clone)]
#[must_use]
pub struct MinMaxLoc {
    a: Expr,
    mask: Option<Expr>,
}

impl MinMaxLoc {
    /// Takes only the elements where a mask is not zero.
    pub fn mask(self, mask: impl IntoExpr) -> Self {
        Self { mask: Some(mask.into_expr()), ..self }
    }

    /// Waits for the result, which is `None` if nothing but NaN is selected.
    #[cfg(not(target_family = "wasm"))]
    pub fn get(self) -> Result<Option<Extrema>> {
        self.decode(&self.search()?.to_vec()?)
    }

    /// The result, without blocking; `None` if nothing but NaN is selected.
    pub async fn get_async(self) -> Result<Option<Extrema>> {
        self.decode(&self.search()?.to_vec_async().await?)
    }

    /// The least element and its position, then the greatest and its position.
    fn search(&self) -> Result<Array> {
        const NAME: &str = "min_max_loc";
        let (a, scope) = (self.a.term(NAME)?, Scope { axes: None, mask: self.mask.clone() });
        let positions = Term::new(Op::Position(Layout::contiguous(&a.shape)), Ty::I64, &a.shape, []);
        let position_type = if count(&a.shape) < u32::MAX as usize { Ty::U32 } else { Ty::I64 };
        let mut found = Vec::new();
        for (fold, empty) in [(Fold::Min, f64::INFINITY), (Fold::Max, f64::NEG_INFINITY)] {
            let extreme = scope.extreme(NAME, fold, a, empty)?;
            let matches = Recipe::of(NAME, [a, &extreme, &positions], |recipe, [value, extreme, position]| {
                let (equal, position) =
                    (recipe.test(Func::Equal, value, extreme), recipe.cast(position, position_type));
                let nowhere = recipe.number(position_type, f64::INFINITY);
                recipe.select(equal, position, nowhere)
            })?;
            for term in [extreme, scope.extreme(NAME, Fold::Min, &matches, f64::INFINITY)?] {
                found.push(Recipe::of(NAME, [&term], |recipe, [value]| recipe.cast(value, Ty::F64))?.reshape(&[1]));
            }
        }
        Expr::new(|| Ok(concatenate(found, 0))).eval()
    }

    fn decode(&self, found: &[f64]) -> Result<Option<Extrema>> {
        let shape = self.a.shape()?;
        let strides = Layout::contiguous(shape).strides;
        let index = |position: f64| {
            strides.iter().zip(shape).map(|(&stride, &extent)| position as usize / stride as usize % extent).collect()
        };
        let exists = found[1] < count(shape) as f64;
        Ok(exists.then(|| Extrema {
            min: found[0],
            max: found[2],
            min_index: index(found[1]),
            max_index: index(found[3]),
        }))
    }
}
