//! Where the least and greatest elements are.

use super::scope::{Scope, folded};
use crate::{
    api::{Array, Expr, IntoExpr},
    base::{
        dtype::{DType, Ty},
        error::{Result, ensure},
        layout::{Layout, MAX_RANK, count},
    },
    gpu::run::Waiting,
    graph::{Fold, Func, Op},
    ops::movement::join,
    term::{
        Term,
        formula::{self, Value},
        mask::{aligned_mask, masked_with},
        operand::cast,
        recipe::Recipe,
    },
};
#[cfg(not(target_family = "wasm"))]
use crate::{
    base::dtype::DType::{I32, U8},
    ops::declaration::{A, Arguments, Body, Example, Field, Given, Kind, MASK, Operation, Record, required},
};

const NAME: &str = "min_max_loc";
const SIGN: u32 = 1 << 31;
/// The position that is found where no element counts.
const NOWHERE: u32 = u32::MAX;
/// What [`ranked`] gives for an element that does not count.
const NOTHING: u64 = i64::MAX as u64;

/// The least and greatest element, skipping NaN, and where each first occurs.
///
/// # Errors
///
/// Refuses a mask that is not u8 or i8 over the leading axes.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let found = wgpix::min_max_loc(&a).get()?.expect("there are elements");
/// assert_eq!((found.max, found.max_index), (6.0, vec![1, 2]));
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn min_max_loc(a: impl IntoExpr) -> MinMaxLoc {
    MinMaxLoc { a: a.into_expr(), mask: None }
}

#[cfg(not(target_family = "wasm"))]
pub(super) const MIN_MAX_LOC: Operation = Operation {
    name: "min_max_loc",
    doc: "Waits for the least and greatest element, and where each first occurs. None if there are only NaNs, or \
        nothing.",
    refuses: "a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, MASK],
    body: Body::Search(
        &EXTREMA,
        |x| MinMaxLoc::of(x)?.first_search(),
        |x, found| {
            Ok(MinMaxLoc::of(x)?.read(found)?.map(|Extrema { min, max, min_index, max_index }| {
                vec![Field::Number(min), Field::Number(max), Field::Indices(min_index), Field::Indices(max_index)]
            }))
        },
    ),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a",
        result: "Extrema(min=1.0, max=6.0, min_index=(0, 0), max_index=(1, 2))",
    },
    samples: &[(&[U8, I32], "a, m")],
};

#[cfg(not(target_family = "wasm"))]
const EXTREMA: Record = Record {
    name: "Extrema",
    doc: "What `min_max_loc` finds. Indices are in NumPy's order.",
    fields: &[
        required("min", Kind::Number),
        required("max", Kind::Number),
        required("min_index", Kind::Indices),
        required("max_index", Kind::Indices),
    ],
};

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

    #[cfg(not(target_family = "wasm"))]
    fn of(x: &Arguments) -> Result<Self> {
        Ok(min_max_loc(x.expr("a")?).given(x.get::<Option<Expr>>("mask")?, Self::mask))
    }

    /// Waits for the result, which is `None` if nothing but NaN is selected.
    #[cfg(not(target_family = "wasm"))]
    pub fn get(self) -> Result<Option<Extrema>> {
        self.read(&self.first_search()?.eval()?)
    }

    /// The result, without blocking; `None` if nothing but NaN is selected.
    pub async fn get_async(self) -> Result<Option<Extrema>> {
        self.read_waiting(&self.first_search()?.eval()?, Waiting::Yield).await
    }

    #[cfg(not(target_family = "wasm"))]
    fn read(&self, found: &Array) -> Result<Option<Extrema>> {
        pollster::block_on(self.read_waiting(found, Waiting::Block))
    }

    /// The result, given that of the first search.
    async fn read_waiting(&self, found: &Array, waiting: Waiting) -> Result<Option<Extrema>> {
        let (mut keys, mut values) = ([0; 4], [0.0; 4]);
        if found.dtype() == DType::F64 {
            found.fill(&mut values, waiting).await?;
            return self.decode(values);
        }
        found.fill(&mut keys, waiting).await?;
        match self.decode_keys(keys) {
            Some(decoded) => values = decoded,
            None => self.search()?.eval()?.fill(&mut values, waiting).await?,
        }
        self.decode(values)
    }

    /// Finds both extremes in one pass, as the least of two lists of 64-bit numbers. The high word of
    /// each is an element's place in the order of its type, reversed in the second list, and the low
    /// word is its position. Gives the four words, or [`Self::search`] for an array whose numbers would not fit.
    fn first_search(&self) -> Result<Expr> {
        let a = self.a.term(NAME)?;
        if a.ty == Ty::F64 || a.shape.len() == MAX_RANK || !(1..NOWHERE as usize).contains(&count(&a.shape)) {
            return self.search();
        }
        let shape = [&a.shape[..], &[1]].concat();
        let positions = Term::positions(Ty::I64, Layout::contiguous(&shape));
        let reversals = Term::constant(Ty::I32, &[2], [0, Ty::I32.all_bits()])?;
        let numbers =
            formula::map(NAME, [&a.clone().reshape(&shape), &reversals, &positions], |[value, reversal, position]| {
                ranked(value, order_key(value) ^ reversal, position)
            })?;
        let numbers = match &self.mask {
            Some(mask) => {
                // The mask has to fit the array, which has one axis fewer.
                aligned_mask(NAME, mask.term(NAME)?, &a.shape)?;
                masked_with(NAME, &numbers, mask.term(NAME)?, NOTHING)?
            }
            None => numbers,
        };
        let least = Term::new(Op::Reduce(Fold::Min, (0..a.shape.len()).collect()), Ty::I64, &[2], [numbers]);
        Ok(Expr::new(|| Ok(Term::new(Op::Reinterpret, Ty::U32, &[4], [least]))))
    }

    /// What [`Self::search`] would give. `None` where a zero of the other sign may come earlier:
    /// the order tells the zeros apart, but a place is the first of an *equal* element.
    fn decode_keys(&self, [min_position, min_key, max_position, max_key]: [u32; 4]) -> Option<[f64; 4]> {
        let ty = Ty::from(self.a.dtype().ok()?);
        let value = |key: u32| match ty {
            Ty::U32 => f64::from(key ^ SIGN),
            _ if ty.is_float() => f32::from_bits(if key >= SIGN { key ^ !SIGN } else { key }).into(),
            _ => key.cast_signed().into(),
        };
        let (min, max) = (value(min_key), value(!max_key));
        let is_doubtful = ty.is_float() && (min.to_bits() == (-0f64).to_bits() || max.to_bits() == 0);
        (!is_doubtful).then(|| [min, min_position.into(), max, max_position.into()])
    }

    /// The least element and its position, then the greatest and its position.
    fn search(&self) -> Result<Expr> {
        let (a, scope) = (self.a.term(NAME)?, Scope { mask: self.mask.clone(), ..Scope::default() });
        let mut found = Vec::new();
        for fold in [Fold::Min, Fold::Max] {
            for term in extreme_and_position(NAME, fold, a, &scope)? {
                found.push(cast(NAME, &term, Ty::F64)?.reshape(&[1]));
            }
        }
        Ok(Expr::new(|| Ok(join(found, 0))))
    }

    fn decode(&self, [min, min_position, max, max_position]: [f64; 4]) -> Result<Option<Extrema>> {
        let shape = self.a.shape()?;
        let strides = Layout::contiguous(shape).strides;
        let index = |position: f64| {
            strides.iter().zip(shape).map(|(&stride, &extent)| position as usize / stride as usize % extent).collect()
        };
        let exists = min_position < count(shape) as f64;
        Ok(exists.then(|| Extrema { min, max, min_index: index(min_position), max_index: index(max_position) }))
    }
}

/// An i32 in the order of an element of up to four bytes, with -0 below +0.
fn order_key(value: Value) -> Value {
    match value.ty() {
        Ty::U32 => (value ^ f64::from(SIGN)).bitcast(Ty::I32),
        ty if ty.is_float() => value.cast(Ty::F32).call(Func::OrderKey, Ty::I32, &[]),
        _ => value.cast(Ty::I32),
    }
}

/// An i64 with an element's key above its position, so that the least is the first with the least key.
fn ranked<'a>(value: Value<'a>, key: Value<'a>, position: Value<'a>) -> Value<'a> {
    let number = position.call(Func::WithHighWord, Ty::I64, &[key]);
    if !value.ty().is_float() {
        return number;
    }
    let value = value.cast(Ty::F32);
    number.when(value.equals(value), value.bits(Ty::I64, NOTHING))
}

/// The position of each index among those that it is folded with, in C order.
fn positions_within(shape: &[usize], axes: &[usize]) -> Term {
    let folded: Vec<_> = (0..shape.len()).map(|axis| if axes.contains(&axis) { shape[axis] } else { 1 }).collect();
    Term::positions(Ty::I64, Layout::contiguous(&folded))
}

/// Finds an extreme, and then the first position that has it: the highest of its type if none does.
fn extreme_and_position(operation: &'static str, fold: Fold, a: &Term, scope: &Scope) -> Result<[Term; 2]> {
    let positions = positions_within(&a.shape, &scope.axes(operation, a.shape.len())?);
    let ty = if count(&positions.shape) < NOWHERE as usize { Ty::U32 } else { Ty::I64 };
    let extreme =
        scope.extreme(operation, fold, a, if fold == Fold::Min { f64::INFINITY } else { f64::NEG_INFINITY })?;
    let beside = scope.beside(operation, a, extreme.clone())?;
    let matches = Recipe::of(operation, [a, &beside, &positions], |recipe, [value, extreme, position]| {
        let (equal, position) = (recipe.test(Func::Equal, value, extreme), recipe.cast(position, ty));
        let nowhere = recipe.number(ty, f64::INFINITY);
        recipe.select(equal, position, nowhere)
    })?;
    Ok([extreme, scope.extreme(operation, Fold::Min, &matches, f64::INFINITY)?])
}

/// The i32 position of the first least or greatest element; -1 if there is none.
pub(super) fn first_extreme(operation: &'static str, fold: Fold, a: &Term, scope: &Scope) -> Result<Term> {
    let axes = scope.axes(operation, a.shape.len())?;
    let positions = positions_within(&a.shape, &axes);
    let len = count(&positions.shape);
    ensure!(len <= i32::MAX as usize, Shape, operation, "an index among {len} elements does not fit i32");
    if a.ty == Ty::F64 {
        let [_, position] = extreme_and_position(operation, fold, a, scope)?;
        return formula::map(operation, [&position], |[position]| position.bitcast(Ty::I32));
    }
    let numbers = formula::map(operation, [a, &positions], |[value, position]| {
        let key = order_key(value);
        // Among floats only -0 has the key -1, and it equals +0.
        let key = if a.ty.is_float() { key.unless(key.equals(-1), 0) } else { key };
        ranked(value, if fold == Fold::Max { !key } else { key }, position)
    })?;
    let least = folded(Fold::Min, &scope.masked(operation, &numbers, NOTHING)?, axes, NOTHING)?;
    formula::map(operation, [&least], |[least]| (least & f64::from(NOWHERE)).cast(Ty::U32).bitcast(Ty::I32))
}
