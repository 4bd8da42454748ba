//! Running averages.

use crate::{
    api::{Expr, IntoExpr},
    base::dtype::{
        DType::{F32, U8},
        Ty,
    },
    ops::{
        declaration::{A, Body, Example, Kind, Operation, required},
        image::check_type,
    },
    term::formula::map,
};

const NAME: &str = "accumulate_weighted";

/// `average * (1 - alpha) + a * alpha`, in the type of `average`. Write it back there to keep a running average.
///
/// # Errors
///
/// Refuses an average that is not f32 or f64, and shapes that do not broadcast.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[100u8, 0], [2])?;
/// let average = engine.upload(&[20.0f32, 20.0], [2])?;
/// let result = wgpix::accumulate_weighted(&a, &average, 0.25).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [40.0, 15.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn accumulate_weighted(a: impl IntoExpr, average: impl IntoExpr, alpha: f64) -> Expr {
    let (a, average) = (a.into_expr(), average.into_expr());
    Expr::new(|| {
        let (a, average) = (a.term(NAME)?, average.term(NAME)?);
        check_type(NAME, "the average", average, &[Ty::F32, Ty::F64])?;
        map(NAME, [a, average], |[new, old]| old.fma(1.0 - alpha, new.cast(average.ty) * alpha))
    })
}

pub(super) const ACCUMULATE_WEIGHTED: Operation = Operation {
    name: "accumulate_weighted",
    doc: "`average * (1 - alpha) + a * alpha`, in the type of `average`. Write it back there to keep a running \
        average.",
    refuses: "an average that is not f32 or f64, and shapes that do not broadcast",
    parameters: &[A, required("average", Kind::Array), required("alpha", Kind::Number)],
    body: Body::Elements(|x| Ok(accumulate_weighted(x.expr("a")?, x.expr("average")?, x.get("alpha")?))),
    example: Example {
        arrays: &[("a", "[100, 0]", U8), ("average", "[20.0, 20.0]", F32)],
        arguments: "a, average, 0.25",
        result: "[40.0, 15.0]",
    },
    samples: &[(&[U8], "a, convert(b, 'f32'), 0.1"), (&[F32], "a, b, 0.02, mask=m, out=b")],
};
