//! The lengths and angles of vectors.

use std::f64::consts::PI;

use super::float_work;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, F64},
            Ty,
        },
        error::Result,
    },
    ops::{
        arithmetic::pair::Pair,
        declaration::{Body, Example, Kind, Operation, Parameter, flag, required},
        operators::{builder, options},
    },
    term::Term,
};

/// OpenCV's odd polynomial for the arctangent of 0 to 1, highest term first.
const ARCTANGENT: [f64; 4] = [-0.04432655554792128, 0.1555786518463281, -0.3258083974640975, 0.9997878412794807];

const X: Parameter = required("x", Kind::Operand);
const Y: Parameter = required("y", Kind::Operand);

/// `sqrt(x * x + y * y)` of floats, with the sum fused.
///
/// # Errors
///
/// Refuses integers, shapes that do not broadcast, and arrays of two types.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let x = engine.upload(&[3.0f32, 5.0], [2])?;
/// let y = engine.upload(&[4.0f32, -12.0], [2])?;
/// let result = wgpix::magnitude(&x, &y).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [5.0, 13.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn magnitude(x: impl IntoExpr, y: impl IntoExpr) -> Expr {
    Expr::new(|| {
        let mut pair = Pair::new("magnitude", [x.into_expr(), y.into_expr()], None)?;
        let work = float_work("magnitude", pair.result)?;
        let sides = [pair.load(0, work)?, pair.load(1, work)?];
        let length = pair.recipe.formula(sides, |[x, y]| x.fma(x, y * y).sqrt());
        pair.finish(length)
    })
}

pub(super) const MAGNITUDE: Operation = Operation {
    name: "magnitude",
    doc: "`sqrt(x * x + y * y)` of floats, with the sum fused.",
    refuses: "integers, shapes that do not broadcast, and arrays of two types",
    parameters: &[X, Y],
    body: Body::Elements(|x| Ok(magnitude(x.expr("x")?, x.expr("y")?))),
    example: Example {
        arrays: &[("x", "[3.0, 5.0]", F32), ("y", "[4.0, -12.0]", F32)],
        arguments: "x, y",
        result: "[5.0, 13.0]",
    },
    samples: &[(&[F32, F64], "a, b")],
};

/// The angle of each vector `(x, y)` of floats, from 0 to a whole turn. It is OpenCV's: in f32, and within 0.01°.
///
/// # Errors
///
/// Refuses what `magnitude` refuses.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let x = engine.upload(&[0.0f32, -2.0], [2])?;
/// let y = engine.upload(&[1.0f32, 0.0], [2])?;
/// let result = wgpix::phase(&x, &y).degrees(true).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [90.0, 180.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn phase(x: impl IntoExpr, y: impl IntoExpr) -> Phase {
    Phase { sides: [x.into_expr(), y.into_expr()], degrees: false }
}

pub(super) const PHASE: Operation = Operation {
    name: "phase",
    doc: "The angle of each vector `(x, y)` of floats, from 0 to a whole turn. It is OpenCV's: in f32, and \
        within 0.01°.",
    refuses: "what `magnitude` refuses",
    parameters: &[X, Y, flag("degrees")],
    body: Body::Elements(|x| Ok(phase(x.expr("x")?, x.expr("y")?).degrees(x.get("degrees")?).into())),
    example: Example {
        arrays: &[("x", "[0.0, -2.0]", F32), ("y", "[1.0, 0.0]", F32)],
        arguments: "x, y, degrees=True",
        result: "[90.0, 180.0]",
    },
    samples: &[(&[F32], "a, b")],
};

/// A call of [`phase`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Phase {
    sides: [Expr; 2],
    degrees: bool,
}

builder!(Phase);
options! { Phase:
    /// Gives degrees rather than radians.
    degrees: bool,
}

impl Phase {
    fn build(self) -> Result<Term> {
        let mut pair = Pair::new("phase", self.sides, None)?;
        float_work("phase", pair.result)?;
        let sides = [pair.load(0, Ty::F32)?, pair.load(1, Ty::F32)?];
        let angle = pair.recipe.formula(sides, |[x, y]| {
            let (across, up) = (x.abs(), y.abs());
            let is_flat = across.at_least(up);
            let slope = up.when(is_flat, across) / (across.when(is_flat, up) + f64::EPSILON);
            let in_degrees = ARCTANGENT.map(|term| f64::from(term as f32 * (180.0 / PI) as f32));
            let angle = (slope * slope).polynomial(&in_degrees) * slope;
            let angle = angle.when(is_flat, 90 - angle);
            let angle = angle.unless(x.less(0), 180 - angle);
            let angle = angle.unless(y.less(0), 360 - angle);
            if self.degrees { angle } else { angle * (PI / 180.0) }
        });
        pair.finish(angle)
    }
}
