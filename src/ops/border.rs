//! Continues an image beyond its edge.

use super::image::Images;
pub use crate::graph::border::Border;
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::{count, with_extent},
    },
    graph::sampler::MAX_GROUP,
    term::{Term, formula::Value, sampler::Places},
};

/// The longest axis that has a border. Indices and their periods then fit a word.
pub(super) const MAX_EXTENT: usize = 1 << 29;

impl Border {
    /// Refuses a transparent border, which has no values for a pad or a filter to read.
    pub(super) fn check_opaque(self, operation: &'static str) -> Result<()> {
        ensure!(self != Self::Transparent, Argument, operation, "only a warp can have a transparent border");
        Ok(())
    }

    /// The index that a position reads, for an i32 of little more than 2^30 in magnitude. A filled border leaves it
    /// as it is.
    pub(super) fn index(self, position: Value<'_>, extent: usize) -> Value<'_> {
        let Some((period, mirror)) = self.period(extent) else {
            return if self.is_filled() { position } else { position.max(0).min(extent as f64 - 1.0) };
        };
        let positive = position.bitcast(Ty::U32) + (3usize << 29).next_multiple_of(period) as f64;
        let place = (positive - positive / period as f64 * period as f64).bitcast(Ty::I32);
        mirror.map_or(place, |mirror| place.min(mirror as f64 - place))
    }

    /// An array with `(before, after)` more indices on each axis, which repeat its own elements.
    pub(super) fn extend(self, operation: &'static str, a: &Term, widths: &[(usize, usize)]) -> Result<Term> {
        let rank = a.shape.len();
        if rank == 1 {
            let row = self.extend(operation, &a.clone().with_axis(0), &[(0, 0), widths[0]])?;
            return Ok(row.clone().reshape(&row.shape[1..]));
        }
        let Some(last) = widths.iter().rposition(|&width| width != (0, 0)) else { return Ok(a.clone()) };
        // Two axes at a time, as an image's rows and columns. What follows those should be no more than a pixel.
        let has_columns = last == 0 || (widths[last - 1] == (0, 0) && count(&a.shape[last + 1..]) > MAX_GROUP);
        let axes = if has_columns { [last, last + 1] } else { [last - 1, last] };
        let grown = axes.map(|axis| a.shape[axis] + widths[axis].0 + widths[axis].1);
        for (axis, extent) in axes.into_iter().zip(grown) {
            let shape = &a.shape[..];
            ensure!(shape[axis] > 0 || extent == 0, Shape, operation, "axis {axis} of {shape:?} has nothing to repeat");
            ensure!(
                extent <= MAX_EXTENT,
                Shape,
                operation,
                "an axis with a border has at most {MAX_EXTENT} indices, not {extent}"
            );
        }
        let images = Images::of(operation, a, Some(axes.map(|axis| axis as isize)))?;
        let extended = images.transformed(grown, |source| {
            let along = |side: usize| {
                let positions = Term::indices(&with_extent(&[1; 4], 1 + side, grown[side]), 1 + side);
                let (before, extent) = (widths[axes[side]].0 as f64, source.shape[1 + side]);
                Places::single(positions, |position| self.index(position - before, extent)).picked(a.ty)
            };
            Ok(source.sampled(None, [along(0), along(1)], None))
        })?;
        let rest: Vec<_> = (0..rank).map(|axis| if axis < axes[0] { widths[axis] } else { (0, 0) }).collect();
        self.extend(operation, &extended, &rest)
    }
}
