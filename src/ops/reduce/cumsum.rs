//! Running sums.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, I16, U8},
            Ty,
        },
        error::{Result, ensure},
        layout::{count, resolve_axis},
    },
    ops::{
        declaration::{A, Body, DTYPE, Example, Given, Kind, Operation, optional},
        operators::{builder, options},
    },
    term::{Term, operand::cast},
};

/// Running sums of the elements in C order, like NumPy's `cumsum`.
///
/// Integers are added exactly, and give f64. Floats keep their type, and are added one by one in it;
/// f16 in f32.
///
/// # Errors
///
/// Refuses an axis that is out of range, and more than 2³¹ terms of 32-bit integers.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4], [2, 2])?;
/// let result = wgpix::cumsum(&a).axis(0).dtype(wgpix::DType::I32).eval()?;
/// assert_eq!(result.to_vec::<i32>()?, [1, 2, 4, 6]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn cumsum(a: impl IntoExpr) -> Cumsum {
    Cumsum { a: a.into_expr(), axis: None, dtype: None }
}

pub(super) const CUMSUM: Operation = Operation {
    name: "cumsum",
    doc: "Running sums along an axis, or of all elements in C order. Integers are added exactly and give f64; floats \
        are added one by one, in f64 if they or `dtype` are, and else in f32.",
    refuses: "an axis that is out of range, and more than 2³¹ terms of 32-bit integers",
    parameters: &[A, optional("axis", Kind::Axis).by_keyword(), DTYPE],
    body: Body::Elements(|x| {
        Ok(cumsum(x.expr("a")?)
            .given(x.get("axis")?, Cumsum::axis)
            .given(x.named_if_given("dtype")?, Cumsum::dtype)
            .into())
    }),
    example: Example {
        arrays: &[("a", "[[1, 2], [3, 4]]", U8)],
        arguments: "a, axis=0",
        result: "[[1.0, 2.0], [4.0, 6.0]]",
    },
    samples: &[(&[I16], "a, dtype='i32'"), (&[F32], "clamp(a, -9, 9), axis=1")],
};

/// A call of [`cumsum`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Cumsum {
    a: Expr,
    axis: Option<isize>,
    dtype: Option<DType>,
}

builder!(Cumsum);
options! { Cumsum:
    /// Sums along this axis, and keeps the shape.
    axis: isize,
    /// The result's type, to which sums saturate. With f64, floats are added in that.
    dtype: DType,
}

impl Cumsum {
    fn build(self) -> Result<Term> {
        let a = self.a.term("cumsum")?;
        let (a, axis) = match self.axis {
            Some(axis) => (a.clone(), resolve_axis("cumsum", axis, a.shape.len())?),
            None => (a.clone().reshape(&[count(&a.shape)]), 0),
        };
        let result = self.dtype.map_or(if a.ty.is_float() { a.ty } else { Ty::F64 }, Ty::from);
        let work = match a.ty {
            ty if !ty.is_float() => exact_type("cumsum", ty, a.shape[axis])?,
            _ if a.ty == Ty::F64 || result == Ty::F64 => Ty::F64,
            _ => Ty::F32,
        };
        cast("cumsum", &cast("cumsum", &a, work)?.scan(axis), result)
    }
}

/// The narrower of i32 and i64 that holds any sum of this many integers.
pub(crate) fn exact_type(operation: &'static str, ty: Ty, terms: usize) -> Result<Ty> {
    let bits = 8 * ty.size() as u32 + (terms as u64).next_power_of_two().ilog2();
    ensure!(
        bits < 64,
        Shape,
        operation,
        "an exact sum of {terms} elements of {ty} could overflow; convert them to f64"
    );
    Ok(if bits < 32 { Ty::I32 } else { Ty::I64 })
}
