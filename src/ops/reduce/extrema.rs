//! The least and greatest element with their places, as host values.

use super::scope::Scope;
use crate::{
    api::{Array, Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I32, U8},
            Ty,
        },
        error::Result,
        layout::{Layout, MAX_RANK, count},
    },
    graph::{Fold, Func, Op},
    ops::{
        declaration::{A, Body, Example, Field, Given, Kind, MASK, Operation, Record, required},
        movement::concatenate,
    },
    term::{
        Term,
        mask::{aligned_mask, masked_with},
        recipe::Recipe,
    },
};

const NAME: &str = "min_max_loc";
const SIGN: u32 = 1 << 31;
/// The position that is found where no element counts.
const NOWHERE: u32 = u32::MAX;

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
    body: Body::Query(&EXTREMA, |x| {
        let found = min_max_loc(x.expr("a")?).given(x.get::<Option<Expr>>("mask")?, MinMaxLoc::mask).get()?;
        Ok(found.map(|Extrema { min, max, min_index, max_index }| {
            vec![Field::Number(min), Field::Number(max), Field::Indices(min_index), Field::Indices(max_index)]
        }))
    }),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a",
        result: "Extrema(min=1.0, max=6.0, min_index=(0, 0), max_index=(1, 2))",
    },
    samples: &[(&[U8, I32], "a, m")],
};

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

    /// Waits for the result, which is `None` if nothing but NaN is selected.
    #[cfg(not(target_family = "wasm"))]
    pub fn get(self) -> Result<Option<Extrema>> {
        let found = self.search_once()?.map(|keys| keys.to_vec()).transpose()?;
        match found.and_then(|keys| self.decode_keys(&keys)) {
            Some(found) => self.decode(&found),
            None => self.decode(&self.search()?.to_vec()?),
        }
    }

    /// The result, without blocking; `None` if nothing but NaN is selected.
    pub async fn get_async(self) -> Result<Option<Extrema>> {
        if let Some(keys) = self.search_once()?
            && let Some(found) = self.decode_keys(&keys.to_vec_async().await?)
        {
            return self.decode(&found);
        }
        self.decode(&self.search()?.to_vec_async().await?)
    }

    /// Finds both extremes in one pass, as the least of two lists of 64-bit numbers. The high word of
    /// each is an element's place in the order of its type, reversed in the second list, and the low
    /// word is its position. Gives the four words; `None` for an array whose numbers would not fit.
    fn search_once(&self) -> Result<Option<Array>> {
        let a = self.a.term(NAME)?;
        if a.ty == Ty::F64 || a.shape.len() == MAX_RANK || !(1..NOWHERE as usize).contains(&count(&a.shape)) {
            return Ok(None);
        }
        let shape = [&a.shape[..], &[1]].concat();
        let positions = Term::new(Op::Position(Layout::contiguous(&shape)), Ty::I64, &shape, []);
        let reversals = Term::constant(Ty::I32, &[2], [0, Ty::I32.all_bits()])?;
        let nothing = i64::MAX as u64;
        let numbers = Recipe::of(
            NAME,
            [&a.clone().reshape(&shape), &reversals, &positions],
            |recipe, [value, reversal, position]| {
                let value = recipe.widen_half(value);
                let key = match a.ty {
                    Ty::U32 => {
                        let sign = recipe.bits(Ty::U32, SIGN.into());
                        let moved = recipe.call(Func::Xor, Ty::U32, &[value, sign]);
                        recipe.call(Func::Bitcast, Ty::I32, &[moved])
                    }
                    ty if ty.is_float() => recipe.call(Func::OrderKey, Ty::I32, &[value]),
                    _ => recipe.cast(value, Ty::I32),
                };
                let key = recipe.call(Func::Xor, Ty::I32, &[key, reversal]);
                let number = recipe.call(Func::WithHighWord, Ty::I64, &[position, key]);
                if !a.ty.is_float() {
                    return number;
                }
                let (is_number, nothing) = (recipe.test(Func::Equal, value, value), recipe.bits(Ty::I64, nothing));
                recipe.select(is_number, number, nothing)
            },
        )?;
        let numbers = match &self.mask {
            Some(mask) => {
                // The mask has to fit the array, which has one axis fewer.
                aligned_mask(NAME, mask.term(NAME)?, &a.shape)?;
                masked_with(NAME, &numbers, mask.term(NAME)?, nothing)?
            }
            None => numbers,
        };
        let least = Term::new(Op::Reduce(Fold::Min, (0..a.shape.len()).collect()), Ty::I64, &[2], [numbers]);
        Expr::new(|| Ok(Term::new(Op::Reinterpret, Ty::U32, &[4], [least]))).eval().map(Some)
    }

    /// What [`Self::search`] would give. `None` where a zero of the other sign may come earlier:
    /// the order tells the zeros apart, but a place is the first of an *equal* element.
    fn decode_keys(&self, words: &[u32]) -> Option<[f64; 4]> {
        let (&[min_position, min_key, max_position, max_key], ty) =
            (<&[u32; 4]>::try_from(words).ok()?, Ty::from(self.a.dtype().ok()?));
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
    fn search(&self) -> Result<Array> {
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
        let &[min, min_position, max, max_position] = found else { unreachable!("the search gives four values") };
        let shape = self.a.shape()?;
        let strides = Layout::contiguous(shape).strides;
        let index = |position: f64| {
            strides.iter().zip(shape).map(|(&stride, &extent)| position as usize / stride as usize % extent).collect()
        };
        let exists = min_position < count(shape) as f64;
        Ok(exists.then(|| Extrema { min, max, min_index: index(min_position), max_index: index(max_position) }))
    }
}
