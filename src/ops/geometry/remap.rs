//! Warps by a map of places.

use super::{
    Interpolation, METHOD, VALUE,
    interpolate::{BORDER, Coordinates, Warping, warping_options},
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F16, F32, U8},
            Ty,
        },
        error::{Result, ensure, error},
        layout::{broadcast_shapes, count},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Kind, Operation, optional, required},
        operators::builder,
    },
    term::{Term, operand::cast},
};

const NAME: &str = "remap";

/// Gives each pixel the image's value at the column and row that two maps of `[H, W]` have for it. Leading axes give
/// each image its own maps. Maps of any type count as f32, and may be expressions over coordinates, which take no memory.
///
/// # Errors
///
/// Refuses an empty image or map, and maps that do not broadcast together or suit the batch. All methods but the
/// nearest need u8, u16, i16 or floats.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 20, 30], [1, 3])?;
/// let (x, y) = (engine.upload(&[1.5f32, 0.0], [1, 2])?, engine.upload(&[0f32], [1, 1])?);
/// assert_eq!(wgpix::remap(&a, &x, &y).eval()?.to_vec::<u8>()?, [25, 10]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn remap(a: impl IntoExpr, map_x: impl IntoExpr, map_y: impl IntoExpr) -> Remap {
    Remap { warping: Warping::new(a.into_expr()), map_x: map_x.into_expr(), map_y: Some(map_y.into_expr()) }
}

pub(super) const REMAP: Operation = Operation {
    name: NAME,
    doc: "Gives each pixel the image's value at the column `map_x` and the row `map_y`. Without `map_y`, the last axis of \
        `map_x` has pairs (x, y). Leading axes give each image its own map. Maps of any type count as f32, and one that \
        is fused from `indices` takes no memory. The other options are those of `warp_affine`.",
    refuses: "an empty image or map, maps that do not broadcast together or suit the batch, and any method but nearest, \
        linear and cubic. The last two need u8, u16, i16 or floats",
    parameters: &[A, required("map_x", Kind::Array), optional("map_y", Kind::Array), METHOD, BORDER, VALUE, AXES],
    body: Body::Elements(|x| {
        Ok(Remap { warping: Warping::of(x)?, map_x: x.expr("map_x")?, map_y: x.get("map_y")? }.into())
    }),
    example: Example {
        arrays: &[("a", "[[10, 20, 30]]", U8), ("places", "[[[1.5, 0], [0, 0]]]", F32)],
        arguments: "a, places",
        result: "[[25, 10]]",
    },
    samples: &[(&[U8, F16], "a, reshape(p, [37, 54, 2]) * 40, border='reflect'")],
};

/// A call of [`remap`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Remap {
    warping: Warping,
    map_x: Expr,
    /// Without it, `map_x` has pairs.
    map_y: Option<Expr>,
}

builder!(Remap);
warping_options!(Remap);

impl Remap {
    /// The maps of the rows and of the columns.
    fn maps(&self) -> Result<[Term; 2]> {
        let first = self.map_x.term(NAME)?;
        match (&self.map_y, &first.shape[..]) {
            (Some(rows), _) => Ok([rows.term(NAME)?.clone(), first.clone()]),
            (None, [shape @ .., 2]) if shape.len() >= 2 => Ok([1, 0].map(|own| first.channel(own).reshape(shape))),
            (None, shape) => Err(error!(Shape, NAME, "a single map must be [..., H, W, 2], not {shape:?}")),
        }
    }

    fn build(self) -> Result<Term> {
        let (images, [rows, columns]) = (self.warping.images(NAME)?, self.maps()?);
        let shape = broadcast_shapes(NAME, &columns.shape, &rows.shape)?;
        let &[ref leading @ .., height, width] = &shape[..] else {
            return Err(error!(Shape, NAME, "the maps must be [..., H, W], not {:?}", &shape[..]));
        };
        let (batch, given) = (images.term.shape[0], count(leading));
        ensure!(
            given == 1 || given == batch,
            Shape,
            NAME,
            "a batch of {batch} needs one map or {batch}, but {:?} is {given} of {height} × {width}",
            &shape[..]
        );
        let arranged = |map: &Term| Ok(cast(NAME, map, Ty::F32)?.broadcast(&shape).reshape(&[given, height, width, 1]));
        let coordinates = || Ok(Coordinates { terms: [arranged(&rows)?, arranged(&columns)?], are_tame: false });
        self.warping.warp(NAME, &images, [height, width], coordinates)
    }
}
