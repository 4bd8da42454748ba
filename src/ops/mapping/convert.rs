//! Conversions between element types.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, F64, I16, U8},
            Ty,
        },
        error::Result,
    },
    graph::Func,
    ops::{
        declaration::{A, Body, Example, Kind, Literal, Operation, required},
        operators::builder,
    },
    term::{Term, recipe::Recipe},
};

/// `a` in another type, rounded to even and saturated; NaN becomes the integer 0.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[-0.5f32, 0.5, 2.0], [3])?;
/// let result = wgpix::convert(&a, wgpix::DType::U8).alpha(255.0).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 128, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn convert(a: impl IntoExpr, dtype: DType) -> Convert {
    Convert { a: a.into_expr(), dtype, alpha: 1.0, beta: 0.0 }
}

pub(super) const CONVERT: Operation = Operation {
    name: "convert",
    doc: "`a * alpha + beta` in another type, rounded to even and saturated. NaN becomes the integer 0.",
    refuses: "a number or a list in place of the array",
    parameters: &[
        A,
        required("dtype", Kind::DType),
        required("alpha", Kind::Number).or(Literal::Number(1.0)),
        required("beta", Kind::Number).or(Literal::Number(0.0)),
    ],
    body: Body::Elements(|x| {
        Ok(convert(x.expr("a")?, x.named("dtype")?).alpha(x.get("alpha")?).beta(x.get("beta")?).into())
    }),
    example: Example {
        arrays: &[("a", "[-0.5, 0.5, 2.0]", F32)],
        arguments: r#"a, "u8", alpha=255"#,
        result: "[0, 128, 255]",
    },
    samples: &[(&[U8, F64], "a, 'f32', 0.25, -1")],
};

/// `|a|` as u8, computed in f32 and saturated.
///
/// # Errors
///
/// Refuses a number or a list in place of the array.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[-600i16, -20, 8], [3])?;
/// let result = wgpix::convert_scale_abs(&a).alpha(0.5).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [255, 10, 4]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn convert_scale_abs(a: impl IntoExpr) -> ConvertScaleAbs {
    ConvertScaleAbs { a: a.into_expr(), alpha: 1.0, beta: 0.0 }
}

pub(super) const CONVERT_SCALE_ABS: Operation = Operation {
    name: "convert_scale_abs",
    doc: "`|a * alpha + beta|` as u8, computed in f32 and saturated.",
    refuses: "a number or a list in place of the array",
    parameters: &[
        A,
        required("alpha", Kind::Number).or(Literal::Number(1.0)),
        required("beta", Kind::Number).or(Literal::Number(0.0)),
    ],
    body: Body::Elements(|x| Ok(convert_scale_abs(x.expr("a")?).alpha(x.get("alpha")?).beta(x.get("beta")?).into())),
    example: Example { arrays: &[("a", "[-600, -20, 8]", I16)], arguments: "a, alpha=0.5", result: "[255, 10, 4]" },
    samples: &[(&[I16], "a, 0.5, 3")],
};

/// A call of [`convert`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Convert {
    a: Expr,
    dtype: DType,
    alpha: f64,
    beta: f64,
}

/// A call of [`convert_scale_abs`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ConvertScaleAbs {
    a: Expr,
    alpha: f64,
    beta: f64,
}

macro_rules! with_scale {
    ($($name:ident),*) => {$(
        builder!($name);

        impl $name {
            /// Converts `a * alpha + beta`, one fused multiply-add, instead of `a`.
            pub fn alpha(self, alpha: f64) -> Self {
                Self { alpha, ..self }
            }

            /// See [`alpha`](Self::alpha).
            pub fn beta(self, beta: f64) -> Self {
                Self { beta, ..self }
            }
        }
    )*};
}

with_scale!(Convert, ConvertScaleAbs);

/// The type that a scaled conversion works in.
pub(crate) fn scaling_type(from: Ty, to: Ty) -> Ty {
    match (from, to) {
        (_, Ty::F64) | (Ty::F64, Ty::F32) | (Ty::I32 | Ty::F64, Ty::I32 | Ty::U32) => Ty::F64,
        _ => Ty::F32,
    }
}

fn scaled(recipe: &mut Recipe, value: u8, work: Ty, alpha: f64, beta: f64) -> u8 {
    let args = [recipe.cast(value, work), recipe.number(work, alpha), recipe.number(work, beta)];
    recipe.call(Func::Fma, work, &args)
}

impl Convert {
    fn build(self) -> Result<Term> {
        let (a, to) = (self.a.term("convert")?, Ty::from(self.dtype));
        let plain = (self.alpha - 1.0).abs() < f64::EPSILON && self.beta.abs() < f64::EPSILON;
        let work = scaling_type(a.ty, to);
        Recipe::of("convert", [a], |recipe, [value]| {
            let value = if plain { value } else { scaled(recipe, value, work, self.alpha, self.beta) };
            recipe.cast(value, to)
        })
    }
}

impl ConvertScaleAbs {
    fn build(self) -> Result<Term> {
        Recipe::of("convert_scale_abs", [self.a.term("convert_scale_abs")?], |recipe, [value]| {
            let value = scaled(recipe, value, Ty::F32, self.alpha, self.beta);
            let value = recipe.magnitude(value);
            recipe.cast(value, Ty::U8)
        })
    }
}
