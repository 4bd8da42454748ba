//! Histograms with NumPy's equal bins.

use super::scope::{Scope, kept_shape, scoped};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, U8},
            Ty,
        },
        error::{Result, ensure, error},
        layout::{Layout, check_shape, count},
        memory,
    },
    graph::{Func, Op, TableFunc},
    ops::{
        declaration::{A, AXIS, Body, Example, Kind, Literal, MASK, Operation, optional, required},
        operators::builder,
    },
    term::{Term, recipe::Recipe},
};

const NAME: &str = "histogram";
const MAX_BINS: usize = 1 << 24;
/// The bin of an element that is not counted.
const NOWHERE: u64 = u32::MAX as u64;

/// How many elements fall in each of `bins` equal parts of `low..=high`, as u32, like
/// `numpy.histogram`. The bins are the result's last axis. NaN is skipped.
///
/// # Errors
///
/// Refuses what `sum` refuses, no bins or over 2²⁴, a range that is not finite and ascending, and
/// edges that the type cannot tell apart.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::histogram(&a, 2, (0.0, 256.0)).eval()?;
/// assert_eq!(result.to_vec::<u32>()?, [2, 1]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn histogram(a: impl IntoExpr, bins: usize, (low, high): (f64, f64)) -> Histogram {
    Histogram { a: a.into_expr(), bins, low, high, scope: Scope::default() }
}

pub(super) const HISTOGRAM: Operation = Operation {
    name: "histogram",
    doc: "The counts of `numpy.histogram` with equal bins, as u32. `range` has to be given.",
    refuses: "what `sum` refuses, no bins or over 2²⁴, a range that is not finite and ascending, and edges that the \
        type cannot tell apart",
    parameters: &[
        A,
        required("bins", Kind::Integer).or(Literal::Integer(10)),
        optional("range", Kind::Range),
        AXIS,
        MASK,
    ],
    body: Body::Reduction(|x| {
        let range = x.get::<Option<_>>("range")?.ok_or_else(|| error!(Argument, NAME, "it needs range=(low, high)"))?;
        let bins: isize = x.get("bins")?;
        let bins =
            bins.try_into().map_err(|_| error!(Argument, NAME, "it needs a positive number of bins, not {bins}"))?;
        Ok(histogram(x.expr("a")?, bins, range).scoped_by(x)?.into())
    }),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 2, (0, 256)", result: "[2, 1]" },
    samples: &[(&[U8, F32], "a, 16, (0, 256), [0, 1], m")],
};

/// A call of [`histogram`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Histogram {
    a: Expr,
    bins: usize,
    low: f64,
    high: f64,
    scope: Scope,
}

scoped!(Histogram);

impl Histogram {
    fn build(mut self) -> Result<Term> {
        let (bins, low, high) = (self.bins, self.low, self.high);
        ensure!((1..=MAX_BINS).contains(&bins), Argument, NAME, "there must be 1 to {MAX_BINS} bins, not {bins}");
        ensure!(
            (high - low).is_finite() && low <= high,
            Argument,
            NAME,
            "the range must be finite and ascending, not [{low}, {high}]"
        );
        if low == high {
            (self.low, self.high) = (low - 0.5, high + 0.5);
        }
        let a = self.a.term(NAME)?;
        let axes = self.scope.axes(NAME, a.shape.len())?;
        let mut shape = kept_shape(&a.shape, &axes);
        shape.push(bins);
        check_shape(NAME, &shape)?;
        let each: u64 = axes.iter().map(|&axis| a.shape[axis] as u64).product();
        ensure!(
            each.max(count(&shape) as u64) < NOWHERE,
            Shape,
            NAME,
            "counts are u32, so {:?} is too large",
            &a.shape[..]
        );

        let edges = self.edges(if a.ty.is_float() { a.ty } else { Ty::F64 })?;
        let bin = match dropped_bits(a.ty, &edges) {
            Some(0) => Recipe::of(NAME, [a], |recipe, [value]| recipe.cast(value, Ty::U32))?,
            Some(bits) => Recipe::of(NAME, [a], |recipe, [value]| {
                let args = [value, recipe.bits(Ty::U32, bits.into()), recipe.bits(Ty::U32, a.ty.all_bits())];
                recipe.call(Func::Field, Ty::U32, &args)
            })?,
            None if a.ty.is_narrow() => by_table(a, &edges)?,
            None => self.by_search(a, &edges)?,
        };
        let mut bin = self.scope.masked(NAME, &bin, NOWHERE)?;
        if count(&a.shape) == 0 {
            return Ok(Term::filled(Ty::U32, &shape, 0).on_engine_of(a));
        }
        if shape.len() > 1 {
            let mut kept = Layout::contiguous(&shape).strides.into_iter();
            let strides =
                (0..a.shape.len()).map(|axis| if axes.contains(&axis) { 0 } else { kept.next().unwrap_or(0) });
            let first_bins = Layout { strides: strides.collect(), ..Layout::contiguous(&a.shape) };
            let first_bins = Term::new(Op::Position(first_bins), Ty::I64, &a.shape, []);
            // The sum saturates, so `NOWHERE` stays.
            bin = Recipe::of(NAME, [&bin, &first_bins], |recipe, args| recipe.call(Func::Add, Ty::U32, &args))?;
        }
        Ok(Term::new(Op::Count, Ty::U32, &shape, [bin]))
    }

    /// `numpy.linspace`, rounded to a type.
    fn edges(&self, ty: Ty) -> Result<Vec<f64>> {
        let width = (self.high - self.low) / self.bins as f64;
        let exact = (0..self.bins).map(|bin| bin as f64 * width + self.low).chain([self.high]);
        let edges = memory::collect(self.bins + 1, exact.map(|edge| ty.decode(ty.encode(edge))))?;
        let distinct =
            edges.is_sorted_by(|a, b| a < b) && edges.iter().all(|edge| edge.is_finite()) && width.is_normal();
        ensure!(distinct, Argument, NAME, "{ty} cannot tell {} bins apart in [{}, {}]", self.bins, self.low, self.high);
        Ok(edges)
    }

    /// Estimates the nearest edge, and compares with it exactly.
    fn by_search(&self, a: &Term, edges: &[f64]) -> Result<Term> {
        let (bins, density) = (self.bins as f64, self.bins as f64 / (self.high - self.low));
        let exact = if matches!(a.ty, Ty::F16 | Ty::F32) { Ty::F32 } else { Ty::F64 };
        // An estimate in f32 is within half a bin, unless the bins are many or the density extreme.
        let f32_will_do = bins <= 65536.0 && (1e-30..1e30).contains(&density);
        let work = if f32_will_do { exact } else { Ty::F64 };
        let nearest = Recipe::of(NAME, [a], |recipe, [value]| {
            let value = recipe.cast(value, work);
            let distance = recipe.with(Func::Subtract, value, edges[0]);
            let args = [distance, recipe.number(work, density), recipe.number(work, (edges[0] - self.low) * density)];
            let estimate = recipe.call(Func::Fma, work, &args);
            // Rounding to 16 bits takes fewer instructions.
            let nearest = recipe.cast(estimate, if self.bins <= 1 << 16 { Ty::U16 } else { Ty::U32 });
            // The last bin includes its upper edge, so that one is never compared with.
            recipe.with(Func::Min, nearest, bins - 1.0)
        })?;
        // Values are compared as integers in their order, in which NaNs lie beyond the infinities.
        // Of the zeros, -0 is the lower there, so it stands for a zero that starts a bin.
        let key = if exact == Ty::F32 { Ty::I32 } else { Ty::I64 };
        let key_of = |edge: f64| exact.encode(edge) ^ if edge.is_sign_negative() { key.all_bits() >> 1 } else { 0 };
        let start_of = |edge: f64| key_of(if edge == 0.0 { -0.0 } else { edge });
        let table = Term::constant(key, &[self.bins], edges.iter().copied().map(start_of))?;
        let edge = table.look_up(TableFunc::Entry, &nearest);
        Recipe::of(NAME, [a, &nearest, &edge], |recipe, [value, nearest, edge]| {
            let (value, nearest) = (recipe.cast(value, exact), recipe.cast(nearest, Ty::U32));
            let value = recipe.call(Func::OrderKey, key, &[value]);
            let (below, previous) = (recipe.test(Func::Less, value, edge), recipe.with(Func::Subtract, nearest, 1.0));
            let bin = recipe.select(below, previous, nearest);
            let (first, last) =
                (recipe.bits(key, start_of(edges[0])), recipe.bits(key, key_of(edges[self.bins] + 0.0)));
            let (nowhere, is_low) = (recipe.bits(Ty::U32, NOWHERE), recipe.test(Func::Less, value, first));
            let (bin, is_high) = (recipe.select(is_low, nowhere, bin), recipe.test(Func::Less, last, value));
            recipe.select(is_high, nowhere, bin)
        })
    }
}

/// The `n` for which the bin of every u8 or u16 is `value >> n`, if there is one.
fn dropped_bits(ty: Ty, edges: &[f64]) -> Option<u32> {
    let (bins, highest) = (edges.len() - 1, matches!(ty, Ty::U8 | Ty::U16).then(|| ty.all_bits() as usize)?);
    let bits = ((highest + 1) / bins).checked_ilog2()?;
    let starts_agree = (1..bins).all(|bin| edges[bin].ceil() == (bin << bits) as f64);
    (bins << bits > highest && starts_agree && edges[0] <= 0.0 && edges[bins] >= highest as f64).then_some(bits)
}

/// Looks the bin of each 8- or 16-bit element up.
fn by_table(a: &Term, edges: &[f64]) -> Result<Term> {
    let bins = edges.len() - 1;
    let bin = |bits: u64| match a.ty.decode(bits) {
        value if (edges[0]..=edges[bins]).contains(&value) => {
            edges[1..bins].partition_point(|&edge| edge <= value) as u64
        }
        _ => NOWHERE,
    };
    let table = Term::constant(Ty::U32, &[a.ty.all_bits() as usize + 1], (0..=a.ty.all_bits()).map(bin))?;
    let index = Recipe::of(NAME, [a], |recipe, [value]| recipe.call(Func::Bitcast, a.ty.bits(), &[value]))?;
    Ok(table.look_up(TableFunc::Entry, &index))
}
