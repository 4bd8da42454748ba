//! Percentiles, by finding the digits of an element of some rank from the highest down.
//!
//! A round counts the elements below each value that the next digit could give. Where a result has many
//! elements, a digit has 8 bits and the counts are a histogram. Where it has few, as in the median of
//! a stack of frames, that would outgrow the array, so a digit is one bit and its count is a sum.

use super::scope::{Scope, kept_shape, scoped};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I16, U8},
            Ty,
        },
        error::{Result, ensure, error},
        layout::{MAX_RANK, check_shape, count},
    },
    graph::Direction,
    ops::{
        declaration::{A, AXIS, Body, DTYPE, Example, KEEPDIMS, Kind, MASK, Operation, required},
        movement::join,
        operators::builder,
    },
    term::{
        Term, formula,
        operand::{Operand, cast},
    },
};

const NAME: &str = "percentile";
/// With this many elements to a result, histograms of bytes take no more room than the array.
const MANY: usize = 1024;
/// The percentiles that are searched for together. Their counts then fit the memory of a workgroup.
const SHARED_SEARCHES: usize = 4;

/// The value below which `q` percent of the elements lie, as f64, interpolated as by NumPy's `percentile`.
///
/// `q` is a number, or a list that becomes the result's first axis. With no elements the result is 0.
///
/// # Errors
///
/// Refuses what [`sum`](crate::sum) refuses, other types than integers of 8 and 16 bits, and a `q` outside 0 to 100.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[40u8, 10, 30, 20], [4])?;
/// assert_eq!(wgpix::percentile(&a, [0, 50]).eval()?.to_vec::<f64>()?, [10.0, 25.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn percentile(a: impl IntoExpr, q: impl IntoExpr) -> Percentile {
    Percentile { a: a.into_expr(), q: q.into_expr(), scope: Scope::default() }
}

pub(super) const PERCENTILE: Operation = Operation {
    name: NAME,
    doc: "`numpy.percentile` of integers of 8 or 16 bits, as f64; 0 if there are no elements. A list for `q` becomes \
        the first axis.",
    refuses: "what `sum` refuses, other types, and a `q` outside 0 to 100",
    parameters: &[A, required("q", Kind::Numbers), AXIS.by_keyword(), MASK.by_keyword(), KEEPDIMS, DTYPE],
    body: Body::Reduction(|x| Ok(percentile(x.expr("a")?, x.expr("q")?).scoped_by(x)?.into())),
    example: Example { arrays: &[("a", "[40, 10, 30, 20]", U8)], arguments: "a, [0, 50]", result: "[10.0, 25.0]" },
    samples: &[(&[I16], "a, [1, 99], mask=m"), (&[U8], "a, 50, axis=0")],
};

/// A call of [`percentile`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Percentile {
    a: Expr,
    q: Expr,
    scope: Scope,
}

scoped!(Percentile);

impl Percentile {
    fn build(self) -> Result<Term> {
        let (a, scope) = (self.a.term(NAME)?, &self.scope);
        ensure!(a.ty.is_narrow(), Type, NAME, "the array is {}, but must be integers of 8 or 16 bits", a.ty);
        let Operand::Scalar(q) = self.q.clone().operand()? else {
            return Err(error!(Argument, NAME, "`q` must be a number or a list, not an array"));
        };
        let is_valid = !q.values.is_empty() && q.values.iter().all(|q| (0.0..=100.0).contains(q));
        ensure!(is_valid, Argument, NAME, "`q` must be one or more numbers from 0 to 100, not {:?}", &q.values[..]);
        let search = Search::new(a, scope)?;
        let mut results = Vec::new();
        for percents in q.values.chunks(SHARED_SEARCHES) {
            for result in search.percentiles(percents)? {
                results.push(scope.deliver(NAME, a, result)?);
            }
        }
        let all =
            if q.is_list { join(results.into_iter().map(|result| result.with_axis(0)), 0) } else { results[0].clone() };
        check_shape(NAME, &all.shape).map(|()| all)
    }
}

#[derive(Clone)]
struct Search<'a> {
    a: &'a Term,
    scope: &'a Scope,
    digit_bits: u32,
    /// The elements of each result, as f64.
    len: Term,
    /// Where every search starts: the type's lowest value, as i32, and the counts of the first round.
    start: (Term, Term),
}

impl<'a> Search<'a> {
    fn new(a: &'a Term, scope: &'a Scope) -> Result<Self> {
        let kept = kept_shape(&a.shape, &scope.axes(NAME, a.shape.len())?);
        let digit_bits = if count(&a.shape) >= MANY * count(&kept) || count(&kept) == 1 { 8 } else { 1 };
        let lowest = Term::filled(Ty::I32, &kept, Ty::I32.encode_int(a.ty.range().0));
        let mut search = Self { a, scope, digit_bits, len: scope.count(NAME, a)?, start: (lowest.clone(), lowest) };
        search.start.1 = search.counts(&search.start.0, 8 * a.ty.size() as u32 - digit_bits)?;
        Ok(search)
    }

    /// How many elements lie below `found + (digit << shift)`, for each digit from 1 up, along a last axis.
    fn counts(&self, found: &Term, shift: u32) -> Result<Term> {
        let (found, last) = (self.scope.beside(NAME, self.a, found.clone())?, found.shape.len());
        let digits = formula::map(NAME, [self.a, &found], |[value, found]| {
            let digit = ((value.cast(Ty::I32) - found) >> shift).max(0);
            if self.digit_bits == 1 { digit.equals(0) & 1 } else { digit.min(255).bitcast(Ty::U32) }
        })?;
        if self.digit_bits == 1 {
            return Ok(cast(NAME, &self.scope.sum(NAME, &digits)?, Ty::U32)?.with_axis(last));
        }
        Ok(self.scope.tally(NAME, &digits, 256)?.scan(last).range(last, 0, 255))
    }

    /// The element that has a rank, as i32. Ranks are u32, from 0.
    fn element(&self, rank: &Term) -> Result<Term> {
        let (mut found, mut counts) = self.start.clone();
        let (rank, last) = (rank.clone().with_axis(rank.shape.len()), found.shape.len());
        for shift in (0..8 * self.a.ty.size() as u32).step_by(self.digit_bits as usize).rev() {
            let passed = formula::map(NAME, [&counts, &rank], |[count, rank]| count.at_most(rank) & 1)?;
            let digit = if self.digit_bits == 1 {
                passed.reshape(&found.shape)
            } else {
                Scope::over(&[last]).sum(NAME, &passed)?
            };
            found = formula::map(NAME, [&found, &digit], |[found, digit]| found + (digit.cast(Ty::I32) << shift))?;
            counts = self.counts(&found, shift.saturating_sub(self.digit_bits))?;
        }
        Ok(found)
    }

    /// Those of several ranks. For one result they share their passes, along a new first axis.
    fn elements(&self, ranks: &[Term]) -> Result<Vec<Term>> {
        let (found, counts) = &self.start;
        if count(&found.shape) != 1 || self.a.shape.len().max(counts.shape.len()) >= MAX_RANK {
            return ranks.iter().map(|rank| self.element(rank)).collect();
        }
        let repeated = |term: &Term| term.clone().broadcast(&[&[ranks.len()], &term.shape[..]].concat());
        let axes: Vec<_> = self.scope.axes(NAME, self.a.shape.len())?.iter().map(|axis| axis + 1).collect();
        let mask = self.scope.mask.as_ref().map(|mask| Expr::new(|| mask.term(NAME).map(repeated)));
        let (a, scope) = (&repeated(self.a), &Scope { mask, ..Scope::over(&axes) });
        let all = Search { a, scope, start: (repeated(found), repeated(counts)), ..self.clone() };
        let stacked = join(ranks.iter().map(|rank| rank.clone().broadcast(&found.shape).with_axis(0)), 0);
        let elements = all.element(&stacked.stored())?.stored();
        Ok((0..ranks.len()).map(|number| elements.range(0, number, 1).reshape(&found.shape)).collect())
    }

    fn percentiles(&self, percents: &[f64]) -> Result<Vec<Term>> {
        let place = |percent: &f64| formula::map(NAME, [&self.len], |[len]| (len - 1).max(0) * (percent / 100.0));
        let places = percents.iter().map(place).collect::<Result<Vec<_>>>()?;
        let ranks = places.iter().flat_map(|place| {
            let rank = |direction| formula::map(NAME, [place], |[place]| place.round(direction).cast(Ty::U32));
            [Direction::Down, Direction::Up].map(rank)
        });
        let elements = self.elements(&ranks.collect::<Result<Vec<_>>>()?)?;
        elements.chunks(2).zip(&places).map(|(both, place)| self.between(&both[0], &both[1], place)).collect()
    }

    fn between(&self, below: &Term, above: &Term, place: &Term) -> Result<Term> {
        let between = formula::map(NAME, [below, above, place], |[below, above, place]| {
            let (below, above, part) = (below.cast(Ty::F64), above.cast(Ty::F64), place - place.round(Direction::Down));
            // NumPy measures from the nearer end.
            let gap = above - below;
            (below + gap * part).when(part.less(0.5), above - gap * (1 - part))
        })?;
        formula::map(NAME, [&between, &self.len], |[value, len]| value.when(len.greater(0), 0))
    }
}
