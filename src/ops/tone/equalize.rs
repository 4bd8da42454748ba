//! Histogram equalisation.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType::U8, Ty},
        error::Result,
    },
    graph::Fold,
    ops::{
        declaration::{A, AXES, Body, Example, Given, Operation},
        image::{check_type, spatial_axes},
        operators::{builder, options},
        reduce::scope::Scope,
    },
    term::{Term, formula::map, gather::Coordinate, operand::cast},
};

const NAME: &str = "equalize_hist";

/// Spreads the levels of a u8 image evenly, as OpenCV's `equalizeHist`. Each channel of each image has its own table.
///
/// # Errors
///
/// Refuses other types, and fewer than two axes.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 10, 20, 30, 30, 40], [1, 6])?;
/// let result = wgpix::equalize_hist(&a).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 0, 64, 191, 191, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn equalize_hist(a: impl IntoExpr) -> EqualizeHist {
    EqualizeHist { a: a.into_expr(), axes: None }
}

pub(super) const EQUALIZE_HIST: Operation = Operation {
    name: "equalize_hist",
    doc: "Spreads the levels of a u8 image evenly, as OpenCV's `equalizeHist`. Each channel of each image has \
        its own table.",
    refuses: "other types, and fewer than two axes",
    parameters: &[A, AXES],
    body: Body::Elements(|x| Ok(equalize_hist(x.expr("a")?).given(x.get("axes")?, EqualizeHist::axes).into())),
    example: Example {
        arrays: &[("a", "[[10, 10, 20, 30, 30, 40]]", U8)],
        arguments: "a",
        result: "[[0, 0, 64, 191, 191, 255]]",
    },
    samples: &[(&[U8], "a >> 2"), (&[U8], "a[..., 0]")],
};

/// A call of [`equalize_hist`].
#[derive(Debug, Clone)]
#[must_use]
pub struct EqualizeHist {
    a: Expr,
    axes: Option<[isize; 2]>,
}

builder!(EqualizeHist);
options! { EqualizeHist:
    /// The axes of the rows and of the columns, if they are not an image's usual ones.
    axes: [isize; 2],
}

impl EqualizeHist {
    fn build(self) -> Result<Term> {
        let a = self.a.term(NAME)?;
        check_type(NAME, "the image", a, &[Ty::U8])?;
        let axes = spatial_axes(NAME, &a.shape, self.axes)?;
        let (pixels, last) = (a.shape[axes[0]] as f64 * a.shape[axes[1]] as f64, a.shape.len() - 2);
        let through = Scope::over(&axes).tally(NAME, &cast(NAME, a, Ty::U32)?, 256)?.scan(last);
        let used = map(NAME, [&through], |[count]| count.when(count, f64::INFINITY))?;
        let darkest = Scope::over(&[last]).extreme(NAME, Fold::Min, &used, f64::INFINITY)?.with_axis(last);
        let tables =
            map(NAME, [&through, &darkest, &Term::indices(&through.shape, last)], |[count, darkest, level]| {
                let others = pixels - darkest;
                ((count - darkest).cast(Ty::F32) * (255 / others.cast(Ty::F32)))
                    .cast(Ty::U8)
                    .when(others, level.cast(Ty::U8))
            })?;
        let planes = (0..a.shape.len()).filter(|axis| !axes.contains(axis)).map(Coordinate::Axis);
        tables.gather(NAME, &a.shape, &planes.chain([Coordinate::Computed(a.clone())]).collect::<Vec<_>>())
    }
}
