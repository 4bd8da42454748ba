//! Histograms with NumPy's equal bins.

use super::{
    binning::Binning,
    scope::{Scope, kept_shape, scoped},
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, U8},
            Ty,
        },
        error::{Result, ensure, error},
        layout::{Layout, check_shape, count},
    },
    graph::{Func, Op},
    ops::{
        declaration::{A, AXIS, Body, DTYPE, Example, KEEPDIMS, Kind, Literal, MASK, Operation, optional, required},
        operators::builder,
    },
    term::{Term, recipe::Recipe},
};

pub(super) const NAME: &str = "histogram";
const MAX_BINS: usize = 1 << 24;
/// The bin of an element that is not counted.
pub(crate) const NOWHERE: u64 = u32::MAX as u64;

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
        KEEPDIMS,
        DTYPE,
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
        let bin = Binning { bins, low: self.low, high: self.high }.bins_of(a)?;
        self.scope.deliver(NAME, a, self.scope.tally(NAME, &bin, bins)?)
    }
}

impl Scope {
    /// How often each of some bins occurs in u32 that are below their number, or [`NOWHERE`]. The bins
    /// follow the axes that are kept.
    pub fn tally(&self, operation: &'static str, bin: &Term, bins: usize) -> Result<Term> {
        let (whole, axes) = (&bin.shape[..], self.axes(operation, bin.shape.len())?);
        let mut shape = kept_shape(whole, &axes);
        shape.push(bins);
        check_shape(operation, &shape)?;
        let each: u64 = axes.iter().map(|&axis| whole[axis] as u64).product();
        ensure!(
            each.max(count(&shape) as u64) < NOWHERE,
            Shape,
            operation,
            "counts are u32, so {whole:?} is too large"
        );

        let mut bin = self.masked(operation, bin, NOWHERE)?;
        if count(whole) == 0 {
            return Ok(Term::filled(Ty::U32, &shape, 0).on_engine_of(&bin));
        }
        if count(&shape) > bins {
            let mut kept = Layout::contiguous(&shape).strides.into_iter();
            let strides = (0..whole.len()).map(|axis| if axes.contains(&axis) { 0 } else { kept.next().unwrap_or(0) });
            let first_bins =
                Term::positions(Ty::U32, Layout { strides: strides.collect(), ..Layout::contiguous(whole) });
            // The sum saturates, so `NOWHERE` stays.
            bin = Recipe::of(operation, [&bin, &first_bins], |recipe, args| recipe.call(Func::Add, Ty::U32, &args))?;
        }
        Ok(Term::new(Op::Count, Ty::U32, &shape, [bin]))
    }
}
