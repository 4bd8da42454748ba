//! A table with the box, the area and the centroid of each label.

use super::planes_of;
use crate::{
    api::{Array, Expr, IntoExpr},
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::check_shape,
    },
    graph::{
        Op,
        objects::{EXTENT_WORDS, Objects},
    },
    ops::{operators::options, reduce::totals::max},
    term::{Term, formula::map_pixels, operand::cast},
};
#[cfg(not(target_family = "wasm"))]
use crate::{
    base::dtype::DType::{I32, U8},
    ops::declaration::{AXES, Body, Example, Given, Kind, Operation, optional, required},
};

const NAME: &str = "component_stats";

/// An f64 table with a row for each label from 0: left, top, width, height, area, and the centroid's x and y.
///
/// A label without pixels has an area of 0. Those of a batch are padded with such rows.
///
/// # Errors
///
/// Refuses labels that are no integers or have several channels.
///
/// # Examples
///
/// ```
/// let labels = wgpix::Engine::cpu().upload(&[0, 1, 1], [1, 3])?;
/// let table = wgpix::component_stats(&labels).eval()?;
/// assert_eq!(table.to_vec::<f64>()?[7..], [1.0, 0.0, 2.0, 1.0, 2.0, 1.5, 0.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn component_stats(labels: impl IntoExpr) -> ComponentStats {
    ComponentStats { labels: labels.into_expr(), count: None, axes: None }
}

#[cfg(not(target_family = "wasm"))]
pub(super) const COMPONENT_STATS: Operation = Operation {
    name: NAME,
    doc: "An f64 table with a row for each label from 0: left, top, width, height, area, and the centroid's x and y. A label \
        without pixels has an area of 0. It waits for the greatest label, unless a `count` gives the rows; labels outside \
        those are skipped.",
    refuses: "labels that are no integers or have several channels",
    parameters: &[required("labels", Kind::Array), optional("count", Kind::Integer).by_keyword(), AXES],
    body: Body::Table(|x| {
        let call = component_stats(x.expr("labels")?).given(x.get("count")?, ComponentStats::count);
        call.given(x.get("axes")?, ComponentStats::axes).eval()
    }),
    example: Example {
        arrays: &[("labels", "[[0, 1, 1]]", I32)],
        arguments: "labels",
        result: "[[0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0], [1.0, 0.0, 2.0, 1.0, 2.0, 1.5, 0.0]]",
    },
    samples: &[(&[U8], "m"), (&[I32], "a[..., 0], count=40")],
};

/// A call of [`component_stats`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ComponentStats {
    labels: Expr,
    count: Option<usize>,
    axes: Option<[isize; 2]>,
}

options! { ComponentStats:
    /// The rows of the table, so that nothing waits. Labels outside those are skipped.
    count: usize,
    /// The axes of the rows and of the columns.
    axes: [isize; 2],
}

impl ComponentStats {
    /// Makes the table. Without a [`count`](Self::count), it first waits for the greatest label.
    #[cfg(not(target_family = "wasm"))]
    pub fn eval(self) -> Result<Array> {
        self.table(match self.count {
            Some(count) => count,
            None => rows_through(&self.greatest()?.to_vec()?),
        })
    }

    /// The same, without blocking.
    pub async fn eval_async(self) -> Result<Array> {
        self.table(match self.count {
            Some(count) => count,
            None => rows_through(&self.greatest()?.to_vec_async().await?),
        })
    }

    /// The labels as i32 `[N, H, W]`, and the axes of their batch.
    fn planes(&self) -> Result<(Term, Vec<usize>)> {
        let labels = self.labels.term(NAME)?;
        ensure!(!labels.ty.is_float(), Type, NAME, "the labels are {}, but must be integers", labels.ty);
        let (images, planes) = planes_of(NAME, labels, self.axes)?;
        Ok((cast(NAME, &planes, Ty::I32)?, images.batch().into()))
    }

    fn greatest(&self) -> Result<Array> {
        max(Expr::new(|| Ok(self.planes()?.0))).eval()
    }

    fn table(&self, rows: usize) -> Result<Array> {
        let (planes, batch) = self.planes()?;
        let [images, height, width] = planes.shape[..] else { unreachable!("it is a batch") };
        let (words, shape) = ([images, rows, EXTENT_WORDS], [&batch[..], &[rows, 7]].concat());
        ensure!(rows <= i32::MAX as usize, Argument, NAME, "{rows} labels are more than i32 has");
        check_shape(NAME, &words)?;
        let extents = match planes.shape.contains(&0) || rows == 0 {
            true => Term::filled(Ty::I32, &words, 0).on_engine_of(&planes),
            false => Term::new(Op::Objects(Objects::Extents), Ty::I32, &words, [planes]),
        };
        let table = map_pixels(NAME, [&extents], |[row]| {
            let [left, top, right, bottom, area] = row.first();
            let (left, top, is_empty) = (width as f64 - left, height as f64 - top, area.equals(0));
            let mean = |word: usize| {
                let sum = row.channel(word).with_high_word(row.channel(word + 1));
                (sum.cast(Ty::F64) / area.cast(Ty::F64)).unless(is_empty, f64::NAN)
            };
            // These are what OpenCV gives for a label without pixels.
            let corner = [left.unless(is_empty, -1), top.unless(is_empty, i32::MAX)];
            let whole = corner.into_iter().chain([(right - left).max(0), (bottom - top).max(0), area]);
            whole.map(|own| own.cast(Ty::F64)).chain([mean(6), mean(8)]).collect()
        });
        Expr::new(|| Ok(table?.reshape(&shape))).eval()
    }
}

/// The rows from label 0 through the greatest.
fn rows_through(greatest: &[i32]) -> usize {
    greatest[0].max(0) as usize + 1
}
