//! Which axes of an array are an image's rows, columns and channels, and which types an operation takes.
//!
//! Two axes are `[H, W]`. More are `[..., H, W, C]`, of which the leading ones are a batch.

use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::resolve_axes,
    },
    term::Term,
};

/// Refuses an array of any but these types. `what` is the array, or what it is for.
pub(super) fn check_type(operation: &'static str, what: &str, a: &Term, types: &[Ty]) -> Result<()> {
    let mut names = types.iter().map(Ty::to_string).collect::<Vec<_>>().join(", ");
    names.rfind(',').inspect(|&last| names.replace_range(last..=last, " or"));
    ensure!(types.contains(&a.ty), Type, operation, "{what} must be {names}, not {}", a.ty);
    Ok(())
}

/// The axes of the rows and of the columns, which a caller may have named.
pub(super) fn spatial_axes(operation: &'static str, shape: &[usize], named: Option<[isize; 2]>) -> Result<[usize; 2]> {
    let rank = shape.len();
    ensure!(rank >= 2, Shape, operation, "an image is [H, W] or [..., H, W, C], not {shape:?}");
    let axes = resolve_axes(operation, &named.unwrap_or(if rank == 2 { [0, 1] } else { [-3, -2] }), rank)?;
    Ok([axes[0], axes[1]])
}

/// An image with an axis for its channels, even if it has just one.
pub(super) fn with_channels(operation: &'static str, a: &Term) -> Result<Term> {
    spatial_axes(operation, &a.shape, None)?;
    Ok(if a.shape.len() == 2 { a.clone().with_axis(2) } else { a.clone() })
}

/// The same, if it has one of these numbers of channels.
pub(super) fn check_channels(operation: &'static str, what: &str, a: &Term, wanted: &[usize]) -> Result<Term> {
    let (image, counts) = (with_channels(operation, a)?, wanted.iter().map(usize::to_string).collect::<Vec<_>>());
    let (channels, counts) = (channels_of(&image), counts.join(" or "));
    ensure!(
        wanted.contains(&channels),
        Shape,
        operation,
        "{what} must have {counts} {}, but {:?} has {channels}",
        if wanted == [1] { "channel" } else { "channels" },
        &a.shape[..]
    );
    Ok(image)
}

pub(super) fn channels_of(image: &Term) -> usize {
    image.shape[image.shape.len() - 1]
}

/// A result as callers get it: one image of one channel has no axis for that.
pub(super) fn delivered(image: Term) -> Term {
    match image.shape[..] {
        [height, width, 1] => image.reshape(&[height, width]),
        _ => image,
    }
}
