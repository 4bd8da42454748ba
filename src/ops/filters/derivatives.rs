//! Sobel's and Scharr's derivatives, and the Laplacian.

use super::{
    DELTA,
    field::Field,
    frame::{Axes, Frame, PerAxis, VALUE, border_or, filter_builder, listed},
    linear::Linear,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{self, F32, I16, U8},
        error::{Result, ensure},
    },
    ops::{
        border::Border,
        declaration::{
            A, AXES, Arguments, Body, DTYPE, Example, Kind, Literal, Operation, Parameter, number, required,
        },
        mapping::convert::convert,
        operators::options,
    },
    term::{Term, formula::map},
};

const MAX_SIZE: usize = 31;

/// Sobel's derivative of an order along each axis: `[0, 1]` is the slope along the rows.
///
/// The result has the image's type unless [`dtype`](Derivative::dtype) says otherwise, and so u8 loses all that is negative.
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, orders that are all zero or not below the size, and a size that
/// is even or above 31.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[40u8, 10, 0], [1, 3])?;
/// let slope = wgpix::sobel(&a, [0, 1]).dtype(wgpix::DType::I16).eval()?;
/// assert_eq!(slope.to_vec::<i16>()?, [0, -160, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn sobel(a: impl IntoExpr, order: impl PerAxis<usize>) -> Derivative {
    Derivative::new(a, Operator::Sobel(listed(order)), 3)
}

/// Like [`sobel`] of size 3, with weights that are more alike in all directions.
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, orders that do not add up to 1, and another size.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[40u8, 10, 0], [1, 3])?;
/// let slope = wgpix::scharr(&a, [0, 1]).dtype(wgpix::DType::I16).eval()?;
/// assert_eq!(slope.to_vec::<i16>()?, [0, -640, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn scharr(a: impl IntoExpr, order: impl PerAxis<usize>) -> Derivative {
    Derivative::new(a, Operator::Scharr(listed(order)), 3)
}

/// The sum of the second derivatives along each axis. Its size is 1 unless given, which takes 5 points, or 7 in a volume.
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, and a size that is even or above 31.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0f32, 1.0, 4.0], [1, 3])?;
/// assert_eq!(wgpix::laplacian(&a).eval()?.to_vec::<f32>()?, [2.0, 2.0, -6.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn laplacian(a: impl IntoExpr) -> Derivative {
    Derivative::new(a, Operator::Laplacian, 1)
}

const ORDER: Parameter = required("order", Kind::Orders);
const SCALE: Parameter = number("scale", 1.0);
const BORDER: Parameter = border_or("reflect_101");

const fn size_or(default: isize) -> Parameter {
    required("size", Kind::Count).or(Literal::Integer(default)).by_keyword()
}

pub(super) const SOBEL: Operation = Operation {
    name: "sobel",
    doc: "Sobel's derivative of an `order` along each axis, times `scale`, plus `delta`. `(0, 1)` is the slope along \
        the rows. Give a `dtype` with a sign, or an unsigned image loses all that is negative.",
    refuses: "an image other than u8, u16, i16 or floats, orders that are all zero or not below the size, and a size \
        that is even or above 31",
    parameters: &[A, ORDER, size_or(3), SCALE, DELTA, DTYPE, BORDER, VALUE, AXES],
    body: Body::Elements(|x| Derivative::of(x, Operator::Sobel(x.get("order")?), x.get("size")?)),
    example: Example {
        arrays: &[("a", "[[40, 10, 0]]", U8)],
        arguments: r#"a, (0, 1), dtype="i16""#,
        result: "[[0, -160, 0]]",
    },
    samples: &[(&[U8], "a, (1, 0), dtype='i16'"), (&[F32], "a, (1, 2), size=5, scale=0.37")],
};

pub(super) const SCHARR: Operation = Operation {
    name: "scharr",
    doc: "Like `sobel` of size 3, with weights that are more alike in all directions.",
    refuses: "an image other than u8, u16, i16 or floats, and orders that do not add up to 1",
    parameters: &[A, ORDER, SCALE, DELTA, DTYPE, BORDER, VALUE, AXES],
    body: Body::Elements(|x| Derivative::of(x, Operator::Scharr(x.get("order")?), 3)),
    example: Example {
        arrays: &[("a", "[[40, 10, 0]]", U8)],
        arguments: r#"a, (0, 1), dtype="i16""#,
        result: "[[0, -640, 0]]",
    },
    samples: &[(&[I16], "a, (0, 1), scale=0.03, delta=0.5")],
};

pub(super) const LAPLACIAN: Operation = Operation {
    name: "laplacian",
    doc: "The sum of the second derivatives along each axis, times `scale`, plus `delta`. A `size` of 1 takes 5 points, \
        or 7 along three `axes`.",
    refuses: "an image other than u8, u16, i16 or floats, and a size that is even or above 31",
    parameters: &[A, size_or(1), SCALE, DELTA, DTYPE, BORDER, VALUE, AXES],
    body: Body::Elements(|x| Derivative::of(x, Operator::Laplacian, x.get("size")?)),
    example: Example { arrays: &[("a", "[[0, 1, 4]]", F32)], arguments: "a", result: "[[2.0, 2.0, -6.0]]" },
    samples: &[(&[F32], "a, axes=(0, 1, 2)"), (&[U8], "a, size=5, dtype='i16'")],
};

#[derive(Debug, Clone)]
enum Operator {
    Sobel(Vec<usize>),
    Scharr(Vec<usize>),
    Laplacian,
}

/// A call of [`sobel`], [`scharr`] or [`laplacian`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Derivative {
    frame: Frame,
    operator: Operator,
    size: usize,
    scale: f64,
    delta: f64,
    dtype: Option<DType>,
}

filter_builder!(Derivative);
options! { Derivative:
    /// The odd side of its window. With 1, it smooths along no axis.
    size: usize,
    /// What each sum is multiplied by.
    scale: f64,
    /// What is added after that.
    delta: f64,
    /// The result's type, if it is not the image's.
    dtype: DType,
}

impl Derivative {
    fn new(a: impl IntoExpr, operator: Operator, size: usize) -> Self {
        Self { frame: Frame::new(a, Border::Reflect101), operator, size, scale: 1.0, delta: 0.0, dtype: None }
    }

    fn of(x: &Arguments, operator: Operator, size: usize) -> Result<Expr> {
        let (frame, scale, delta) = (Frame::of(x)?, x.get("scale")?, x.get("delta")?);
        Ok(Self { frame, operator, size, scale, delta, dtype: x.named_if_given("dtype")? }.into())
    }

    fn build(self) -> Result<Term> {
        let (size, operation) = match self.operator {
            Operator::Sobel(_) => (self.size, SOBEL.name),
            Operator::Scharr(_) => (self.size, SCHARR.name),
            Operator::Laplacian => (self.size, LAPLACIAN.name),
        };
        let is_valid = size % 2 == 1 && size <= MAX_SIZE;
        ensure!(is_valid, Argument, operation, "the size must be odd and at most {MAX_SIZE}, not {size}");
        self.frame.apply(operation, Axes::TwoOrThree, |field| {
            let linear = Linear::new(field, self.dtype, self.delta)?;
            linear.check(field, "the scale", &[self.scale])?;
            match &self.operator {
                Operator::Sobel(order) => {
                    let (orders, most) = (field.per_axis("order", order, 0)?, if size == 1 { 2 } else { size - 1 });
                    let fits = (1..=most).contains(&orders.into_iter().max().unwrap_or(0));
                    ensure!(
                        fits,
                        Argument,
                        operation,
                        "with size {size}, the highest of the orders {order:?} must be from 1 to {most}"
                    );
                    derivative(field, linear, orders, self.scale, |order| sobel_kernel(order, size))
                }
                Operator::Scharr(order) => {
                    let orders = field.per_axis("order", order, 0)?;
                    let fits = orders.into_iter().fold(0, usize::saturating_add) == 1;
                    ensure!(fits, Argument, operation, "one order must be 1 and the others 0, not {order:?}");
                    ensure!(size == 3, Argument, operation, "its size is 3, not {size}");
                    let kernel = |order| if order == 0 { vec![3.0, 10.0, 3.0] } else { vec![-1.0, 0.0, 1.0] };
                    derivative(field, linear, orders, self.scale, kernel)
                }
                Operator::Laplacian if size <= 3 => self.small_laplacian(field, linear),
                Operator::Laplacian => self.large_laplacian(field, linear),
            }
        })
    }

    /// One kernel that holds all the second derivatives.
    fn small_laplacian(&self, field: &Field, linear: Linear) -> Result<Term> {
        let (window, axes) = (field.window(field.per_axis("size", &[3], 1)?, None)?, 3 - field.axes..3);
        let (curve, smooth) = ([1.0, -2.0, 1.0], if self.size == 1 { [0.0, 1.0, 0.0] } else { [1.0, 2.0, 1.0] });
        let weight = |tap: [usize; 3]| {
            let part =
                |own| axes.clone().map(|axis| if axis == own { curve } else { smooth }[tap[axis]]).product::<f64>();
            axes.clone().map(part).sum::<f64>() * linear.rounded(self.scale)
        };
        linear.correlate(field, window, &window.taps().map(weight).collect::<Vec<_>>())
    }

    /// The sum of unscaled derivatives in floats, which is then converted.
    fn large_laplacian(&self, field: &Field, linear: Linear) -> Result<Term> {
        let unscaled = Linear::new(field, linear.work.dtype(), 0.0)?;
        let second = |own: usize| {
            let orders = std::array::from_fn(|axis| if axis == own { 2 } else { 0 });
            derivative(field, unscaled, orders, 1.0, |order| sobel_kernel(order, self.size))
        };
        let add = |total: Term, axis| map(field.operation, [&total, &second(axis)?], |[total, own]| total + own);
        let total = (3 - field.axes..2).rev().try_fold(second(2)?, add);
        let converted = convert(Expr::new(|| total), self.dtype.unwrap_or(field.term.dtype()));
        Expr::from(converted.alpha(self.scale).beta(self.delta)).term(field.operation).cloned()
    }
}

/// The separable filter that has a kernel for each order.
fn derivative(
    field: &Field,
    linear: Linear,
    orders: [usize; 3],
    scale: f64,
    kernel: impl Fn(usize) -> Vec<f64>,
) -> Result<Term> {
    let scaled = if orders[2] == 0 { 2 } else { 1 };
    let kernels = [0, 1, 2].map(|axis| {
        let (weights, scale) = match axis {
            0 if field.axes == 2 => (vec![1.0], 1.0),
            _ => (kernel(orders[axis]), if axis == scaled { linear.rounded(scale) } else { 1.0 }),
        };
        weights.into_iter().map(|weight| linear.rounded(linear.rounded(weight) * scale)).collect::<Vec<_>>()
    });
    linear.separable(field, kernels.each_ref().map(Vec::as_slice), None)
}

/// Sums of neighbours, and then as many differences as the order.
fn sobel_kernel(order: usize, size: usize) -> Vec<f64> {
    let size = if size == 1 && order > 0 { 3 } else { size };
    (1..size).fold(vec![1.0], |weights, step| {
        let sign = if step > order { 1.0 } else { -1.0 };
        let (own, before) = (weights.iter().chain(&[0.0]), [0.0].iter().chain(&weights));
        own.zip(before).map(|(own, before)| before + sign * own).collect()
    })
}
