//! Thresholds.

use std::str::FromStr;

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::DType::{F32, I16, U8},
        error::{Error, Result, ensure},
        names::{Named, parse_name},
    },
    graph::Func,
    ops::{
        compare::relations::bound,
        declaration::{A, Body, Example, Kind, Literal, Operation, named, required},
    },
    term::{
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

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

impl Named for Threshold {
    const NAMES: &[(&str, Self)] = &[
        ("binary", Self::Binary),
        ("binary_inv", Self::BinaryInv),
        ("trunc", Self::Trunc),
        ("tozero", Self::ToZero),
        ("tozero_inv", Self::ToZeroInv),
    ];
}

impl FromStr for Threshold {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("threshold", "kind", name, Self::NAMES)
    }
}

/// OpenCV's `threshold`. Beside integers, `thresh` is rounded down.
///
/// # Errors
///
/// Refuses a `thresh` of NaN beside integers.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::threshold(&a, 100.0, 255.0, wgpix::Threshold::Binary).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 0, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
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

pub(super) const THRESHOLD: Operation = Operation {
    name: "threshold",
    doc: "OpenCV's `threshold`. Beside integers, `thresh` is rounded down.",
    refuses: "a `thresh` of NaN beside integers",
    parameters: &[
        A,
        required("thresh", Kind::Number),
        required("maxval", Kind::Number),
        named::<Threshold>("type").or(Literal::Name("binary")),
    ],
    body: Body::Elements(|x| Ok(threshold(x.expr("a")?, x.get("thresh")?, x.get("maxval")?, x.named("type")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100, 255", result: "[0, 0, 255]" },
    samples: &[(&[U8], "a, 99, 1, 'binary_inv'"), (&[I16], "a, 9, 0, 'tozero'"), (&[F32], "a, 0.5, 0, 'tozero_inv'")],
};
