//! Tests that give 255 or 0.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F16, F32, F64, I16, U8, U32},
            Ty,
        },
        error::Result,
    },
    graph::{Direction, Func},
    ops::{
        arithmetic::{FAR_BEYOND, whole_type},
        declaration::{A, Body, Example, Kind, OPERAND_A, OPERAND_B, Operation, required},
        reduce::scope::fold_tests,
    },
    term::{
        operand::{Operand, unify},
        recipe::Recipe,
    },
};

/// u8 255 where `a == b`, else 0.
///
/// Integers are compared with a scalar's true value; floats with its value in their type.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::equal(&a, 100).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 255, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn equal(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    compare("equal", Func::Equal, Order::AsGiven, a.into_expr(), b.into_expr())
}

pub(super) const EQUAL: Operation = Operation {
    name: "equal",
    doc: "u8 255 where `a == b`, else 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(equal(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100", result: "[0, 255, 0]" },
    samples: &[(&[F32], "a, b")],
};

/// u8 255 where `a < b`, else 0.
///
/// Integers are compared with a scalar's true value; floats with its value in their type.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::less(&a, 100).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [255, 0, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn less(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    compare("less", Func::Less, Order::AsGiven, a.into_expr(), b.into_expr())
}

pub(super) const LESS: Operation = Operation {
    name: "less",
    doc: "u8 255 where `a < b`, else 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(less(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100", result: "[255, 0, 0]" },
    samples: &[(&[U8], "a, b")],
};

/// u8 255 where `a <= b`, else 0.
///
/// Integers are compared with a scalar's true value; floats with its value in their type.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::less_equal(&a, 100).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [255, 255, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn less_equal(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    compare("less_equal", Func::LessEqual, Order::AsGiven, a.into_expr(), b.into_expr())
}

pub(super) const LESS_EQUAL: Operation = Operation {
    name: "less_equal",
    doc: "u8 255 where `a <= b`, else 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(less_equal(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100", result: "[255, 255, 0]" },
    samples: &[(&[I16], "a, b")],
};

/// u8 255 where `a > b`, else 0.
///
/// Integers are compared with a scalar's true value; floats with its value in their type.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::greater(&a, 100).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 0, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn greater(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    compare("greater", Func::Less, Order::Swapped, a.into_expr(), b.into_expr())
}

pub(super) const GREATER: Operation = Operation {
    name: "greater",
    doc: "u8 255 where `a > b`, else 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(greater(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100", result: "[0, 0, 255]" },
    samples: &[(&[F64], "a, b")],
};

/// u8 255 where `a >= b`, else 0.
///
/// Integers are compared with a scalar's true value; floats with its value in their type.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::greater_equal(&a, 100).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 255, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn greater_equal(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    compare("greater_equal", Func::LessEqual, Order::Swapped, a.into_expr(), b.into_expr())
}

pub(super) const GREATER_EQUAL: Operation = Operation {
    name: "greater_equal",
    doc: "u8 255 where `a >= b`, else 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(greater_equal(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100", result: "[0, 255, 255]" },
    samples: &[(&[U32], "a, b")],
};

/// u8 255 where `a != b`, else 0. It is the only comparison that holds for NaN.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::not_equal(&a, 100).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [255, 0, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn not_equal(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    !compare("not_equal", Func::Equal, Order::AsGiven, a.into_expr(), b.into_expr())
}

pub(super) const NOT_EQUAL: Operation = Operation {
    name: "not_equal",
    doc: "u8 255 where `a != b`, else 0.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[OPERAND_A, OPERAND_B],
    body: Body::Elements(|x| Ok(not_equal(x.expr("a")?, x.expr("b")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 100", result: "[255, 0, 255]" },
    samples: &[(&[F16], "a, b")],
};

/// `a > b` is `b < a`.
#[derive(PartialEq)]
enum Order {
    AsGiven,
    Swapped,
}

fn compare(operation: &'static str, func: Func, order: Order, a: Expr, b: Expr) -> Expr {
    Expr::new(|| {
        let (mut a, mut b) = (a.operand()?, b.operand()?);
        let ty = unify(operation, [&mut a, &mut b])?;
        let mut recipe = Recipe::over(operation, &[&a, &b])?;
        let (left, right) = if order == Order::Swapped { (&b, &a) } else { (&a, &b) };
        // The integer that compares with every other as the scalar does.
        let rounding = match func {
            Func::Less => [Some(Direction::Down), Some(Direction::Up)],
            Func::LessEqual => [Some(Direction::Up), Some(Direction::Down)],
            _ => [None, None],
        };
        let left = bound(&mut recipe, left, ty, rounding[0], f64::INFINITY)?;
        let right = bound(&mut recipe, right, ty, rounding[1], f64::NEG_INFINITY)?;
        let result = recipe.test(func, left, right);
        Ok(recipe.finish(result))
    })
}

/// An operand to compare with `ty`. Beside integers a scalar is rounded but not clamped to their
/// range. `nan` stands in for NaN and, if there is no rounding, for any fraction.
pub(crate) fn bound(
    recipe: &mut Recipe,
    operand: &Operand,
    ty: Ty,
    rounding: Option<Direction>,
    nan: f64,
) -> Result<u8> {
    let ((whole, encode), direction) = (whole_type(ty.is_narrow()), rounding.unwrap_or(Direction::Down));
    match operand {
        Operand::Scalar(scalar) if !ty.is_float() => recipe.scalar(scalar, whole, |value| {
            let rounded = direction.round(value);
            let is_usable = rounded == value || (rounding.is_some() && !value.is_nan());
            encode(if is_usable { rounded } else { nan })
        }),
        Operand::Held(term) if !ty.is_float() => recipe.held(term, |[value]| {
            let value = value.cast(Ty::F64);
            let rounded = value.round(direction);
            let rounded = rounded.when(value.equals(if rounding.is_some() { value } else { rounded }), nan);
            if whole == Ty::I64 { rounded.min(FAR_BEYOND).max(-FAR_BEYOND) } else { rounded }.cast(whole)
        }),
        _ => recipe.operand(operand, ty),
    }
}

/// u8 255 where `low <= a <= high`, else 0. Beside integers, scalar bounds round to even.
///
/// Given a list for a bound, every channel must be in range, and the result has no last axis.
///
/// # Errors
///
/// Refuses shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::in_range(&a, 50, 200).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 255, 0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn in_range(a: impl IntoExpr, low: impl IntoExpr, high: impl IntoExpr) -> Expr {
    Expr::new(|| {
        let mut a = Operand::Term(a.into_expr().term("in_range")?.clone());
        let (mut low, mut high) = (low.into_expr().operand()?, high.into_expr().operand()?);
        let ty = unify("in_range", [&mut a, &mut low, &mut high])?;
        let mut recipe = Recipe::over("in_range", &[&a, &low, &high])?;
        let value = recipe.operand(&a, ty)?;
        // Bounds that leave some of the type inside can be clamped to it, and then compared a word at a time.
        let all = |bound: &Operand, test: &dyn Fn(f64) -> bool| matches!(bound, Operand::Scalar(scalar) if scalar.values.iter().all(|&value| test(value)));
        let clamps = matches!(ty, Ty::U8 | Ty::U16)
            && all(&low, &|low| low <= ty.all_bits() as f64)
            && all(&high, &|high| high >= 0.0);
        let mut load = |operand, nan| {
            if clamps {
                recipe.operand(operand, ty)
            } else {
                bound(&mut recipe, operand, ty, Some(Direction::Nearest), nan)
            }
        };
        let (least, most) = (load(&low, f64::INFINITY)?, load(&high, f64::NEG_INFINITY)?);
        let tests = [recipe.test(Func::LessEqual, least, value), recipe.test(Func::LessEqual, value, most)];
        let both = recipe.call(Func::And, Ty::U8, &tests);
        let inside = recipe.finish(both);
        if ![low, high].iter().any(|bound| matches!(bound, Operand::Scalar(scalar) if scalar.is_list)) {
            return Ok(inside);
        }
        let last = inside.shape.len() - 1;
        Ok(fold_tests("in_range", Func::And, &inside, last)?.reshape(&inside.shape[..last]))
    })
}

pub(super) const IN_RANGE: Operation = Operation {
    name: "in_range",
    doc: "u8 255 where `lo <= a <= hi`. Given a list for a bound, all channels must be, and the last axis goes.",
    refuses: "shapes that do not broadcast, and arrays of two types",
    parameters: &[A, required("lo", Kind::Operand), required("hi", Kind::Operand)],
    body: Body::Elements(|x| Ok(in_range(x.expr("a")?, x.expr("lo")?, x.expr("hi")?))),
    example: Example { arrays: &[("a", "[10, 100, 250]", U8)], arguments: "a, 50, 200", result: "[0, 255, 0]" },
    samples: &[(&[U8, F32], "a, b, 200")],
};
