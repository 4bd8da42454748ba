//! Summed-area tables.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, U8, U16},
            Ty,
        },
        error::{Result, ensure},
    },
    ops::{
        declaration::{A, AXES, Body, DTYPE, Example, Given, Operation, flag},
        image::spatial_axes,
        movement::pad::pad,
        operators::{builder, options},
    },
    term::{Term, formula::map, operand::cast},
};

const NAME: &str = "integral";

/// The sum of all that lies above and to the left of each corner of an image's pixels, so with one more row and column.
/// u8 gives i32, which wraps; other types, and `squares`, give f64.
///
/// # Errors
///
/// Refuses fewer than two axes, and a `dtype` other than f32, f64 or, for integers, i32 or u32.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[1u8, 2, 3, 4], [2, 2])?;
/// let result = wgpix::integral(&a).eval()?;
/// assert_eq!(result.to_vec::<i32>()?, [0, 0, 0, 0, 1, 3, 0, 4, 10]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn integral(a: impl IntoExpr) -> Integral {
    Integral { a: a.into_expr(), dtype: None, squares: false, axes: None }
}

pub(super) const INTEGRAL: Operation = Operation {
    name: "integral",
    doc: "The sum of all that lies above and to the left of each corner of an image's pixels, so with one more \
        row and column. u8 gives i32, which wraps; other types, and `squares`, give f64.",
    refuses: "fewer than two axes, and a `dtype` other than f32, f64 or, for integers, i32 or u32",
    parameters: &[A, DTYPE, flag("squares"), AXES],
    body: Body::Elements(|x| {
        let call = integral(x.expr("a")?).given(x.named_if_given("dtype")?, Integral::dtype).squares(x.get("squares")?);
        Ok(call.given(x.get("axes")?, Integral::axes).into())
    }),
    example: Example {
        arrays: &[("a", "[[1, 2], [3, 4]]", U8)],
        arguments: "a",
        result: "[[0, 0, 0], [0, 1, 3], [0, 4, 10]]",
    },
    samples: &[(&[U8], "a"), (&[U16], "a[..., 0], squares=True"), (&[F32], "clamp(a, 0, 9), dtype='f32'")],
};

/// A call of [`integral`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Integral {
    a: Expr,
    dtype: Option<DType>,
    squares: bool,
    axes: Option<[isize; 2]>,
}

builder!(Integral);
options! { Integral:
    /// The type that the sums are added up in.
    dtype: DType,
    /// Adds up the squares of the elements.
    squares: bool,
    /// The axes of the rows and of the columns, if they are not an image's usual ones.
    axes: [isize; 2],
}

impl Integral {
    fn build(self) -> Result<Term> {
        let a = self.a.term(NAME)?;
        let [rows, columns] = spatial_axes(NAME, &a.shape, self.axes)?;
        let result = self.dtype.map_or(if a.ty == Ty::U8 && !self.squares { Ty::I32 } else { Ty::F64 }, Ty::from);
        let has_rule = result.size() >= 4 && (result.is_float() || !a.ty.is_float());
        ensure!(has_rule, Type, NAME, "sums of {} are f32, f64 or, of integers, i32 or u32; not {result}", a.ty);
        // Where no sum in f64 would round, integers give the same, and need not be added in order.
        let term_bits = 8 * a.ty.size() as u32 * (1 + u32::from(self.squares));
        let sum_bits = term_bits + (a.shape[rows] as u64 * a.shape[columns] as u64).next_power_of_two().ilog2();
        let work =
            if result == Ty::F64 && !a.ty.is_float() && sum_bits <= f64::MANTISSA_DIGITS { Ty::I64 } else { result };

        let widths: Vec<_> = (0..a.shape.len()).map(|axis| (usize::from(axis == rows || axis == columns), 0)).collect();
        let terms = map(NAME, [Expr::from(pad(&self.a, &widths)).term(NAME)?], |[value]| {
            let value = value.cast(work);
            if self.squares { value * value } else { value }
        })?;
        cast(NAME, &terms.scan(columns).scan(rows), result)
    }
}
