//! Resizes, warps and pyramids. Each is a sample: a way to find the taps of an axis, and one to combine them.

mod blocks;
pub(crate) mod crop;
mod device_boxes;
mod filters;
mod interpolate;
pub(crate) mod letterbox;
mod matrices;
pub(crate) mod pyramid;
pub(crate) mod remap;
pub(crate) mod resize;
mod rules;
mod separable;
mod tables;
pub(crate) mod warp;

use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        names::{Named, named_options},
    },
    ops::declaration::{Group, Kind, Literal, Parameter, named, optional, required},
    term::{Term, operand::cast},
};

pub(crate) const GROUP: Group = Group {
    name: "geometry",
    operations: &[
        resize::RESIZE,
        letterbox::LETTERBOX,
        letterbox::LETTERBOX_GEOMETRY,
        crop::CROP_RESIZE,
        warp::WARP_AFFINE,
        warp::WARP_PERSPECTIVE,
        remap::REMAP,
        pyramid::PYR_DOWN,
        pyramid::PYR_UP,
    ],
};

/// How a pixel is made of those around its place. Warps have only the first three.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// One pixel. A resize rounds its place down, and a warp to nearest.
    Nearest,
    /// 2 × 2 pixels.
    Linear,
    /// 4 × 4 pixels.
    Cubic,
    /// The mean of what the pixel covers.
    Area,
    /// 8 × 8 pixels.
    Lanczos4,
    /// Linear, in fixed point that rounds once.
    LinearExact,
    /// The pixel under the centre, as Pillow's nearest is.
    NearestExact,
    /// Pillow's Lanczos filter, for an antialiased resize only.
    Lanczos3,
}

named_options!(Interpolation, "method", "method":
    "nearest" Nearest, "linear" Linear, "cubic" Cubic, "area" Area, "lanczos4" Lanczos4,
    "linear_exact" LinearExact, "nearest_exact" NearestExact, "lanczos3" Lanczos3);

impl Interpolation {
    fn name(self) -> &'static str {
        Self::NAMES.iter().find(|&&(_, own)| own == self).map_or("", |&(name, _)| name)
    }
}

const SHAPE: Parameter = required("shape", Kind::Sides);
const OPTIONAL_SHAPE: Parameter = optional("shape", Kind::Sides);
const METHOD: Parameter = named::<Interpolation>("method").or(Literal::Name("linear")).by_keyword();
const VALUE: Parameter = required("value", Kind::Operand).or(Literal::Number(0.0)).by_keyword();

/// Every index of a side is an f32, as are a few beyond it.
const MAX_SIDE: usize = (1 << 24) - 4;

/// Refuses an empty size, and one that is too large. `what` has that size.
fn check_sides(operation: &'static str, what: &str, [height, width]: [usize; 2]) -> Result<()> {
    ensure!(height > 0 && width > 0, Shape, operation, "{what} is empty: {height} high and {width} wide");
    ensure!(
        height.max(width) <= MAX_SIDE,
        Shape,
        operation,
        "{what} is {height} high and {width} wide; the limit of a side is {MAX_SIDE}"
    );
    Ok(())
}

/// What some work makes of an image. Halves go through f32.
fn through_f32(operation: &'static str, a: &Term, work: impl FnOnce(&Term) -> Result<Term>) -> Result<Term> {
    if a.ty == Ty::F16 { cast(operation, &work(&cast(operation, a, Ty::F32)?)?, Ty::F16) } else { work(a) }
}
