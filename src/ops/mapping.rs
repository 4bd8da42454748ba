//! Conversions, thresholds, selections and tables.

use std::str::FromStr;

use super::{compare::bound, operators::builder};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType, Ty},
        error::{Error, Result, ensure},
        layout::broadcast_shapes,
        names::parse_name,
    },
    graph::{Func, TableFunc},
    term::{
        Term,
        mask::aligned_mask,
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

/// The same bits. Evaluating it gives a new, packed array.
pub fn copy(a: impl IntoExpr) -> Expr {
    Expr::new(|| a.into_expr().term("copy").cloned())
}

/// `a` in another type, rounded to even and saturated; NaN becomes the integer 0.
pub fn convert(a: impl IntoExpr, dtype: DType) -> Convert {
    Convert { a: a.into_expr(), dtype, alpha: 1.0, beta: 0.0 }
}

/// `|a|` as u8, computed in f32 and saturated.
pub fn convert_scale_abs(a: impl IntoExpr) -> ConvertScaleAbs {
    ConvertScaleAbs { a: a.into_expr(), alpha: 1.0, beta: 0.0 }
}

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

fn scaled(recipe: &mut Recipe, value: u8, work: Ty, alpha: f64, beta: f64) -> u8 {
    let args = [recipe.cast(value, work), recipe.number(work, alpha), recipe.number(work, beta)];
    recipe.call(Func::Fma, work, &args)
}

impl Convert {
    fn build(self) -> Result<Term> {
        let (a, to) = (self.a.term("convert")?, Ty::from(self.dtype));
        let plain = (self.alpha - 1.0).abs() < f64::EPSILON && self.beta.abs() < f64::EPSILON;
        let work = match (a.ty, to) {
            (_, Ty::F64) | (Ty::F64, Ty::F32) | (Ty::I32 | Ty::F64, Ty::I32 | Ty::U32) => Ty::F64,
            _ => Ty::F32,
        };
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

/// What [`threshold`] gives above its threshold `t`, and at or below it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threshold {
    /// `maxval` above, else 0.
    Binary,
    /// `maxval` at or below, else 0.
    BinaryInv,
    /// The element below, else `t`.
    Trunc,
    /// The element above, else 0.
    ToZero,
    /// The element at or below, else 0.
    ToZeroInv,
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Threshold::*;
        let names = [
            ("binary", Binary),
            ("binary_inv", BinaryInv),
            ("trunc", Trunc),
            ("tozero", ToZero),
            ("tozero_inv", ToZeroInv),
        ];
        parse_name("threshold", "kind", name, &names)
    }
}

/// OpenCV's `threshold`. Beside integers, `thresh` is rounded down.
pub fn threshold(a: impl IntoExpr, thresh: f64, maxval: f64, kind: Threshold) -> Expr {
    Expr::new(|| {
        let a = Operand::Term(a.into_expr().term("threshold")?.clone());
        let ty = common_type("threshold", &[&a])?;
        ensure!(
            ty.is_float() || !thresh.is_nan(),
            Argument,
            "threshold",
            "the threshold of an integer array cannot be NaN"
        );
        let mut recipe = Recipe::over("threshold", &[&a])?;
        let value = recipe.operand(&a, ty)?;
        let level = bound(&mut recipe, &thresh.into_expr().operand()?, ty, f64::floor, 0.0)?;
        let holds = match kind {
            Threshold::Binary | Threshold::ToZero => recipe.test(Func::Less, level, value),
            Threshold::BinaryInv | Threshold::ToZeroInv => recipe.test(Func::LessEqual, value, level),
            Threshold::Trunc => recipe.test(Func::Less, value, level),
        };
        let chosen =
            if matches!(kind, Threshold::Binary | Threshold::BinaryInv) { recipe.number(ty, maxval) } else { value };
        let otherwise = match kind {
            Threshold::Trunc => recipe.number(ty, if ty.is_float() { thresh } else { thresh.floor() }),
            _ => recipe.bits(ty, 0),
        };
        let result = recipe.select(holds, chosen, otherwise);
        Ok(recipe.finish(result))
    })
}

/// The bits of `a` where a mask is not zero, else those of `b`.
///
/// The mask is u8 or i8, and its shape is the leading axes of the result's.
pub fn select(mask: impl IntoExpr, a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Expr::new(|| {
        let (a, b) = (a.into_expr().operand()?, b.into_expr().operand()?);
        let ty = common_type("select", &[&a, &b])?;
        let shapes = [&a, &b].map(|operand| operand.term().map_or(&[][..], |term| &term.shape));
        let shape = broadcast_shapes("select", shapes[0], shapes[1])?;
        let mask = Operand::Term(aligned_mask("select", mask.into_expr().term("select")?, &shape)?);
        let mut recipe = Recipe::over("select", &[&a, &b])?;
        let args = [recipe.operand(&mask, ty)?, recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let result = recipe.call(Func::Select, ty, &args);
        Ok(recipe.finish(result))
    })
}

/// The entry of `table` that each element's bits, read as unsigned, number.
///
/// The table is `[256]` for 8-bit elements or `[65536]` for 16-bit ones, and sets the result's
/// type; a second axis gives each channel its own. A list is a table of `a`'s type.
pub fn lut(a: impl IntoExpr, table: impl IntoExpr) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("lut")?;
        ensure!(
            a.ty.size() <= 2,
            Type,
            "lut",
            "the array is {}, but only 8- and 16-bit elements can number a table",
            a.ty
        );
        let table = match table.into_expr().operand()? {
            Operand::Term(table) => table,
            Operand::Scalar(list) => list.to_term("lut", &[list.values.len()], a.ty, |value| a.ty.encode(value))?,
        };
        let (entries, last) = (1 << (8 * a.ty.size()), a.shape.last().copied().unwrap_or(1));
        let channels = table.shape.get(1).copied().unwrap_or(1);
        ensure!(
            table.shape.first() == Some(&entries) && table.shape.len() <= 2 && (channels == 1 || channels == last),
            Shape,
            "lut",
            "the table for {} must be [{entries}] or [{entries}, {last}], not {:?}",
            a.ty,
            &table.shape[..]
        );
        let index = |recipe: &mut Recipe, value| recipe.call(Func::Bitcast, a.ty.bits(), &[value]);
        let positions = if channels == 1 {
            Recipe::of("lut", [a], |recipe, [value]| index(recipe, value))?
        } else {
            ensure!(channels <= 1 << 16, Shape, "lut", "a table can have 65,536 channels at most, not {channels}");
            Recipe::of(
                "lut",
                [a, &Term::constant(Ty::U32, &[channels], 0..channels as u64)],
                |recipe, [value, channel]| {
                    let args = [index(recipe, value), recipe.bits(Ty::U32, channels as u64), channel];
                    recipe.call(Func::MultiplyAdd, Ty::U32, &args)
                },
            )?
        };
        Ok(table.look_up(TableFunc::Entry, &positions))
    })
}
