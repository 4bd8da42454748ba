//! Exponentials, logarithms and powers.

use super::{elementary, float_work};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F16, F32, F64, I16, U8},
            Ty,
        },
        error::Result,
    },
    ops::{
        arithmetic::pair::Pair,
        declaration::{A, Body, Example, OPERAND_A, OPERAND_B, Operation},
    },
    term::{
        Term,
        formula::{self, Value},
        operand::Operand,
    },
};

/// The largest exponent that is raised to by squaring.
const MAX_WHOLE: f64 = 65536.0;

/// The exponential of floats, within about an ulp. It has OpenCV's bits for f32.
///
/// # Errors
///
/// Refuses integers; convert them first.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[0.0f32, -200.0], [2])?;
/// let result = wgpix::exp(&a).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [1.0, 0.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn exp(a: impl IntoExpr) -> Expr {
    of_floats("exp", a.into_expr(), elementary::exp)
}

pub(super) const EXP: Operation = Operation {
    name: "exp",
    doc: "The exponential of floats, within about an ulp. It has OpenCV's bits for f32.",
    refuses: "integers; convert them first",
    parameters: &[A],
    body: Body::Elements(|x| Ok(exp(x.expr("a")?))),
    example: Example { arrays: &[("a", "[0.0, -200.0]", F32)], arguments: "a", result: "[1.0, 0.0]" },
    samples: &[(&[F16, F32, F64], "a")],
};

/// The natural logarithm of floats, within an ulp. It has OpenCV's bits for f32.
///
/// # Errors
///
/// Refuses integers; convert them first.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[1.0f64, 2.0], [2])?;
/// let result = wgpix::log(&a).eval()?;
/// assert_eq!(result.to_vec::<f64>()?, [0.0, 0.6931471805599453]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn log(a: impl IntoExpr) -> Expr {
    of_floats("log", a.into_expr(), elementary::log)
}

pub(super) const LOG: Operation = Operation {
    name: "log",
    doc: "The natural logarithm of floats, within an ulp. It has OpenCV's bits for f32.",
    refuses: "integers; convert them first",
    parameters: &[A],
    body: Body::Elements(|x| Ok(log(x.expr("a")?))),
    example: Example { arrays: &[("a", "[1.0, 2.0]", F64)], arguments: "a", result: "[0.0, 0.6931471805599453]" },
    samples: &[(&[F32, F64], "a")],
};

/// `a` to the power `b`. Integers are rounded to even and saturated.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[2u8, 5, 20], [3])?;
/// let result = wgpix::power(&a, 2).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [4, 25, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn power(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Expr::new(|| raise(Pair::new("power", [a.into_expr(), b.into_expr()], None)?))
}

pub(super) const POWER: Operation = Operation {
    name: "power",
    doc: "`a` to the power `b`. Integers are rounded to even and saturated.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(power(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[2, 5, 20]", U8)], arguments: "a, 2", result: "[4, 25, 255]" },
    samples: &[(&[F32], "a, 2.2"), (&[I16, F32], "a, -3"), (&[U8], "a, [0.5, 0.9, 1.1]")],
};

fn of_floats(operation: &'static str, a: Expr, function: fn(Value) -> Value) -> Expr {
    Expr::new(|| {
        let a = a.term(operation)?;
        let work = float_work(operation, a.ty)?;
        formula::map(operation, [a], |[x]| function(x.cast(work)).cast(a.ty))
    })
}

fn raise(mut pair: Pair) -> Result<Term> {
    let (ty, work) = (pair.result, pair.float().unwrap_or(if pair.has_wide_integer() { Ty::F64 } else { Ty::F32 }));
    let rounded =
        |number: f64| if ty.is_float() { ty.decode(ty.encode(number)) } else { work.decode(work.encode(number)) };
    let exponent = match &pair.operands[1] {
        Operand::Scalar(scalar) if !scalar.is_list => Some(rounded(scalar.values[0])),
        _ => None,
    };
    let is_simple = |p: &f64| p.abs() == 0.5 || (p.fract() == 0.0 && p.abs() <= MAX_WHOLE);
    let value = match exponent.filter(|p| is_simple(p) || (work == Ty::F32 && p.fract().abs() > 0.0)) {
        Some(p) => {
            let base = pair.load(0, work)?;
            pair.recipe
                .formula([base], |[x]| if is_simple(&p) { simple_power(x, p, ty) } else { fractional_power(x, p) })
        }
        None => {
            let operands = [pair.load(0, Ty::F64)?, pair.load(1, Ty::F64)?];
            pair.recipe.formula(operands, |[x, p]| elementary::pow(x, p))
        }
    };
    pair.finish(value)
}

/// A root, or a whole power by squaring from the exponent's lowest bit up.
fn simple_power(x: Value, exponent: f64, result: Ty) -> Value {
    let (mut power, mut square, mut bits) = ((exponent.abs() == 0.5).then(|| x.sqrt()), x, exponent.abs() as u32);
    while bits != 0 {
        if bits & 1 != 0 {
            power = Some(power.map_or(square, |power| power * square));
        }
        bits >>= 1;
        square = if bits == 0 { square } else { square * square };
    }
    let power = power.unwrap_or_else(|| x.number(x.ty(), 1.0));
    // Among integers OpenCV rounds the reciprocal of 2 to 1.
    let one = if exponent == -1.0 && !result.is_float() { 1.001 } else { 1.0 };
    if exponent < 0.0 { one / power } else { power }
}

/// OpenCV's rule for f32. Of the negative bases, only infinity has such a power.
fn fractional_power(x: Value, exponent: f64) -> Value {
    elementary::exp(elementary::log(x.unless(x.equals(f64::NEG_INFINITY), f64::INFINITY)) * exponent)
}
