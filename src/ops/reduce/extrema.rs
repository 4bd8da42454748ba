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
        layout::{Layout, count},
    },
    graph::{Fold, Func, Op},
    ops::{
        declaration::{A, Body, Example, Field, Given, Kind, MASK, Operation, Record, required},
        movement::concatenate,
    },
    term::{Term, recipe::Recipe},
};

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
