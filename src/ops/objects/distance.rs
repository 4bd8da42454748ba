//! The exact Euclidean distance to the nearest zero.

use super::{foreground, planes_of};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType::U8, Ty},
        error::Result,
    },
    graph::{Op, objects::Objects},
    ops::{
        declaration::{A, AXES, Body, Example, Given, Operation},
        operators::{builder, options},
    },
    term::{Term, formula::map},
};

const NAME: &str = "distance_transform";

/// The Euclidean distance from each pixel to the nearest one that is zero, as f32. It is 65536 at most, and where there is none.
///
/// # Errors
///
/// Refuses an image of several channels.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 9, 9, 9], [2, 2])?;
/// assert_eq!(wgpix::distance_transform(&a).eval()?.to_vec::<f32>()?, [0.0, 1.0, 1.0, 2f32.sqrt()]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn distance_transform(a: impl IntoExpr) -> DistanceTransform {
    DistanceTransform { a: a.into_expr(), axes: None }
}

pub(super) const DISTANCE_TRANSFORM: Operation = Operation {
    name: NAME,
    doc: "The exact Euclidean distance from each pixel to the nearest one that is zero, as f32. It is 65536 at most, and where \
        there is none.",
    refuses: "an image of several channels",
    parameters: &[A, AXES],
    body: Body::Elements(|x| {
        Ok(distance_transform(x.expr("a")?).given(x.get("axes")?, DistanceTransform::axes).into())
    }),
    example: Example {
        arrays: &[("a", "[[0, 9, 9, 0, 9]]", U8)],
        arguments: "a",
        result: "[[0.0, 1.0, 1.0, 0.0, 1.0]]",
    },
    samples: &[(&[U8], "a[..., 0] != 2")],
};

/// A call of [`distance_transform`].
#[derive(Debug, Clone)]
#[must_use]
pub struct DistanceTransform {
    a: Expr,
    axes: Option<[isize; 2]>,
}

builder!(DistanceTransform);
options! { DistanceTransform:
    /// The axes of the rows and of the columns.
    axes: [isize; 2],
}

impl DistanceTransform {
    fn build(self) -> Result<Term> {
        let a = self.a.term(NAME)?;
        let (images, planes) = planes_of(NAME, a, self.axes)?;
        if a.shape.contains(&0) {
            return Ok(Term::filled(Ty::F32, &a.shape, 0).on_engine_of(a));
        }
        let squares =
            Term::new(Op::Objects(Objects::SquaredDistance), Ty::U32, &planes.shape, [foreground(NAME, &planes)?]);
        map(NAME, [&images.restored(squares)], |[square]| square.cast(Ty::F32).tame().sqrt())
    }
}
