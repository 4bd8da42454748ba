//! The vocabulary, as functions that return expressions. Every argument is positional.

use pyo3::prelude::*;
use wgpix::{self as w, DType, PixelFormat};

use crate::{
    OrRaise,
    value::{Operand, Value},
};

/// Applies a builder's keyword, if it was given.
trait With: Sized {
    fn with<T>(self, value: Option<T>, set: impl FnMut(Self, T) -> Self) -> Self {
        value.into_iter().fold(self, set)
    }

    fn typed(self, dtype: Option<&str>, set: impl FnMut(Self, DType) -> Self) -> PyResult<Self> {
        Ok(self.with(dtype.map(named).transpose()?, set))
    }
}

impl<Builder> With for Builder {}

fn named<T: std::str::FromStr<Err = w::Error>>(name: &str) -> PyResult<T> {
    name.parse().or_raise()
}

fn format(order: &str, ty: &str) -> PyResult<PixelFormat> {
    PixelFormat::from_names(order, ty).or_raise()
}

/// Applies a reduction's `axis` and `mask`.
macro_rules! scoped {
    ($builder:expr, $scope:ident) => {
        $builder
            .with($scope.0, |builder, axes| builder.axis(&axes))
            .with($scope.1, |builder, mask| builder.mask(mask.0))
    };
}

type Scope = (Option<Vec<isize>>, Option<Operand>);
type Extrema = (f64, f64, Vec<usize>, Vec<usize>);

#[pyfunction]
fn min_max_loc(py: Python<'_>, a: Operand, mask: Option<Operand>) -> PyResult<Option<Extrema>> {
    let found = py.detach(|| w::min_max_loc(a.0).with(mask, |search, mask| search.mask(mask.0)).get()).or_raise()?;
    Ok(found.map(|found| (found.min, found.max, found.min_index, found.max_index)))
}

macro_rules! functions {
    (plain: $($plain:ident($($operand:ident),*)),*; reductions: $($reduction:ident),*; $($name:ident($($arg:ident: $ty:ty),*) => $body:expr;)*) => {
        functions! {
            $($plain($($operand: Operand),*) => w::$plain($($operand.0),*);)*
            $($reduction(a: Operand, scope: Scope) => scoped!(w::$reduction(a.0), scope);)*
            $($name($($arg: $ty),*) => $body;)*
        }
    };
    ($($name:ident($($arg:ident: $ty:ty),*) => $body:expr;)*) => {
        $(
            #[pyfunction]
            fn $name($($arg: $ty),*) -> PyResult<Value> {
                Value::pending($body)
            }
        )*

        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_function(wrap_pyfunction!($name, module)?)?;)*
            module.add_function(wrap_pyfunction!(min_max_loc, module)?)
        }
    };
}

functions! {
    plain: absdiff(a, b), minimum(a, b), maximum(a, b), clamp(a, low, high), abs(a), sqrt(a), copy(a),
        bitwise_and(a, b), bitwise_or(a, b), bitwise_xor(a, b), bitwise_not(a), select(mask, a, b), lut(a, table),
        equal(a, b), not_equal(a, b), less(a, b), less_equal(a, b), greater(a, b), greater_equal(a, b), in_range(a, low, high);
    reductions: sum, mean, min, max, count_nonzero;
    add(a: Operand, b: Operand, dtype: Option<&str>) => w::add(a.0, b.0).typed(dtype, |x, dtype| x.dtype(dtype))?;
    subtract(a: Operand, b: Operand, dtype: Option<&str>) => w::subtract(a.0, b.0).typed(dtype, |x, dtype| x.dtype(dtype))?;
    multiply(a: Operand, b: Operand, scale: Option<f64>, dtype: Option<&str>) =>
        w::multiply(a.0, b.0).with(scale, |x, scale| x.scale(scale)).typed(dtype, |x, dtype| x.dtype(dtype))?;
    divide(a: Operand, b: Operand, scale: Option<f64>, dtype: Option<&str>) =>
        w::divide(a.0, b.0).with(scale, |x, scale| x.scale(scale)).typed(dtype, |x, dtype| x.dtype(dtype))?;
    add_weighted(a: Operand, b: Operand, alpha: f64, beta: f64, gamma: f64, dtype: Option<&str>) =>
        w::add_weighted(a.0, alpha, b.0, beta, gamma).typed(dtype, |x, dtype| x.dtype(dtype))?;
    scale_add(a: Operand, b: Operand, alpha: f64) => w::scale_add(a.0, alpha, b.0);
    convert(a: Operand, dtype: &str, alpha: f64, beta: f64) => w::convert(a.0, named(dtype)?).alpha(alpha).beta(beta);
    convert_scale_abs(a: Operand, alpha: f64, beta: f64) => w::convert_scale_abs(a.0).alpha(alpha).beta(beta);
    threshold(a: Operand, thresh: f64, maxval: f64, kind: &str) => w::threshold(a.0, thresh, maxval, named(kind)?);
    shift(a: Operand, low: Operand, high: Operand, axis: isize, amount: isize) => w::shift(a.0, axis, amount).low(low.0).high(high.0);
    shift_carry(a: Operand, low: Operand, high: Operand, axis: isize, amount: isize, component_axis: isize) =>
        w::shift_carry(a.0, axis, amount, low.0, high.0).component_axis(component_axis);
    reverse(a: Operand, axes: Operand, innermost_first: bool) => w::reverse(a.0, axes.0).innermost_first(innermost_first);
    roll(a: Operand, axis: isize, amount: isize) => w::roll(a.0, axis, amount);
    pad(a: Operand, value: Operand, widths: Vec<(usize, usize)>) => w::pad(a.0, &widths).value(value.0);
    take(a: Operand, indices: Vec<isize>, axis: isize) => w::take(a.0, &indices, axis);
    stack(arrays: Vec<Operand>, axis: isize) => w::stack(arrays.into_iter().map(|array| array.0), axis);
    pack(a: Operand, order: &str, ty: &str, rounding: &str) => w::pack(a.0, format(order, ty)?).rounding(named(rounding)?);
    unpack(bytes: Operand, order: &str, ty: &str, dtype: &str) => w::unpack(bytes.0, format(order, ty)?).dtype(named(dtype)?);
    pack_error(a: Operand, bytes: Operand, order: &str, ty: &str) => w::pack_error(a.0, bytes.0, format(order, ty)?);
    norm(a: Operand, scope: Scope, minus: Option<Operand>, kind: &str) =>
        scoped!(w::norm(a.0, named(kind)?).with(minus, |x, b| x.minus(b.0)), scope);
    histogram(a: Operand, scope: Scope, bins: usize, range: (f64, f64)) => scoped!(w::histogram(a.0, bins, range), scope);
}
