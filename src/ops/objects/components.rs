//! Labels for the connected parts of a mask.

use super::{foreground, planes_of};
use crate::{
    api::{Array, Expr, IntoExpr},
    base::{
        dtype::{DType::U8, Ty},
        error::{Result, ensure},
        layout::count,
    },
    graph::{
        Op,
        objects::{Linking, Objects},
    },
    ops::{
        declaration::{A, AXES, Body, Example, Given, Kind, Literal, Operation, Record, flag, required},
        operators::options,
    },
    term::Term,
};

const NAME: &str = "connected_components";

/// Labels each connected set of pixels that are not zero, from 1 and in OpenCV's order. Zeros get the label 0.
///
/// # Errors
///
/// Refuses an image of several channels, and a connectivity other than 4 or 8.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[9u8, 0, 9, 9], [1, 4])?;
/// let found = wgpix::connected_components(&a).eval()?;
/// assert_eq!(found.labels.to_vec::<i32>()?, [1, 0, 2, 2]);
/// assert_eq!(found.count.to_vec::<i32>()?, [3]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn connected_components(a: impl IntoExpr) -> ConnectedComponents {
    ConnectedComponents { a: a.into_expr(), connectivity: 8, raster_order: false, axes: None }
}

pub(super) const CONNECTED_COMPONENTS: Operation = Operation {
    name: NAME,
    doc: "Gives i32 labels for the connected sets of pixels that are not zero, and for each image the count of its labels, \
        with the 0 of the background. With a `connectivity` of 4, pixels do not touch at their corners. Labels are in \
        OpenCV's order, or with `raster_order` in that of their first pixels, as SciPy's are.",
    refuses: "an image of several channels, and a connectivity other than 4 or 8",
    parameters: &[
        A,
        required("connectivity", Kind::Count).or(Literal::Integer(8)).by_keyword(),
        flag("raster_order"),
        AXES,
    ],
    body: Body::Arrays(&COMPONENTS, |x| {
        let call = connected_components(x.expr("a")?).connectivity(x.get("connectivity")?);
        let found =
            call.raster_order(x.get("raster_order")?).given(x.get("axes")?, ConnectedComponents::axes).eval()?;
        Ok(vec![found.labels, found.count])
    }),
    example: Example { arrays: &[("a", "[[9, 0, 9, 9]]", U8)], arguments: "a", result: "[[[1, 0, 2, 2]], 3]" },
    samples: &[(&[U8], "a[..., 0] > 230"), (&[U8], "a > 170, connectivity=4, axes=(0, 2)")],
};

const COMPONENTS: Record = Record {
    name: "Components",
    doc: "What `connected_components` finds. Both stay on the device.",
    fields: &[required("labels", Kind::Array), required("count", Kind::Array)],
};

/// What [`connected_components`] finds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Components {
    /// The i32 label of each pixel.
    pub labels: Array,
    /// The i32 count of each image's labels, with the 0 of the background. It has the axes of the batch.
    pub count: Array,
}

/// A call of [`connected_components`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ConnectedComponents {
    a: Expr,
    connectivity: usize,
    raster_order: bool,
    axes: Option<[isize; 2]>,
}

options! { ConnectedComponents:
    /// The neighbours of a pixel: 8, or 4 without those at its corners.
    connectivity: usize,
    /// Whether components are numbered by their first pixels. With 8 neighbours, OpenCV goes by blocks of 2 × 2 instead.
    raster_order: bool,
    /// The axes of the rows and of the columns.
    axes: [isize; 2],
}

impl ConnectedComponents {
    /// Finds them. It does not wait for the device.
    pub fn eval(self) -> Result<Components> {
        let (a, connectivity) = (self.a.term(NAME)?, self.connectivity);
        ensure!([4, 8].contains(&connectivity), Argument, NAME, "the connectivity must be 4 or 8, not {connectivity}");
        let (images, planes) = planes_of(NAME, a, self.axes)?;
        let (pixels, evaluated) = (count(&planes.shape), |term: Term| Expr::new(|| Ok(term)).eval());
        if pixels == 0 {
            let filled = |shape: &[usize], bits| evaluated(Term::filled(Ty::I32, shape, bits).on_engine_of(a));
            return Ok(Components { labels: filled(&a.shape, 0)?, count: filled(images.batch(), 1)? });
        }
        let linking = match (connectivity, self.raster_order) {
            (8, false) => Linking::BY_BLOCKS,
            _ => Linking { diagonal: connectivity == 8, rows: 1 },
        };
        let (op, shape) = (Op::Objects(Objects::Label(linking)), [pixels + planes.shape[0]]);
        let both = evaluated(Term::new(op, Ty::I32, &shape, [foreground(NAME, &planes)?]))?;
        // A copy of the counts does not keep the labels' memory.
        let count = evaluated(both.term().range(0, pixels, planes.shape[0]).reshape(images.batch()))?;
        let Op::Array(layout) = &images.restored(both.term().range(0, 0, pixels)).0.op.clone() else {
            unreachable!("a packed array takes any view")
        };
        Ok(Components { labels: Array { layout: layout.clone(), ..both }, count })
    }
}
