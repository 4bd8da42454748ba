//! What lies beyond the edge of an image.

use super::image::Images;
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::with_extent,
        names::named_options,
    },
    term::{Term, formula::Value, sampler::Places},
};

/// The longest axis that has a border. Indices and their periods then fit a word.
const MAX_EXTENT: usize = 1 << 29;

/// What lies beyond the edge of an image, as in OpenCV. The examples continue `abcd` to the left.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Border {
    /// A given value.
    Constant,
    /// `aaa|abcd`
    Replicate,
    /// `cba|abcd`
    Reflect,
    /// `dcb|abcd`
    Reflect101,
    /// `bcd|abcd`
    Wrap,
    /// For warps only: the result's old pixel, which is given as the value.
    Transparent,
}

named_options!(Border, "border", "border":
    "constant" Constant, "replicate" Replicate, "reflect" Reflect, "reflect_101" Reflect101, "wrap" Wrap,
    "transparent" Transparent);

impl Border {
    /// Whether it has a value of its own, rather than the image's.
    pub(super) fn is_filled(self) -> bool {
        matches!(self, Self::Constant | Self::Transparent)
    }

    /// After how many indices it repeats, and what an index and its reflection add up to. `None` if it never does.
    fn period(self, extent: usize) -> Option<(usize, Option<usize>)> {
        match self {
            Self::Wrap => Some((extent, None)),
            Self::Reflect => Some((2 * extent, Some(2 * extent - 1))),
            Self::Reflect101 => Some(((2 * extent - 2).max(1), Some(2 * extent - 2))),
            Self::Constant | Self::Replicate | Self::Transparent => None,
        }
    }

    /// The index that a position reads, unless the border is filled.
    pub(super) fn host_index(self, position: i64, extent: usize) -> usize {
        let Some((period, mirror)) = self.period(extent) else { return position.clamp(0, extent as i64 - 1) as usize };
        let place = position.rem_euclid(period as i64) as usize;
        mirror.map_or(place, |mirror| place.min(mirror - place))
    }

    /// Likewise for an i32 of little more than 2^30 in magnitude. A filled border leaves it as it is.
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
        // Two axes at a time, as an image's rows and columns.
        let axes = if last == 0 { [0, 1] } else { [last - 1, last] };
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
