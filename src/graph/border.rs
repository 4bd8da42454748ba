//! What lies beyond the edge of an image.

use crate::base::names::named_options;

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
    pub(crate) fn is_filled(self) -> bool {
        matches!(self, Self::Constant | Self::Transparent)
    }

    /// After how many indices it repeats, and what an index and its reflection add up to. `None` if it never does.
    pub(crate) fn period(self, extent: usize) -> Option<(usize, Option<usize>)> {
        match self {
            Self::Wrap => Some((extent, None)),
            Self::Reflect => Some((2 * extent, Some(2 * extent - 1))),
            Self::Reflect101 => Some(((2 * extent - 2).max(1), Some(2 * extent - 2))),
            Self::Constant | Self::Replicate | Self::Transparent => None,
        }
    }

    /// The index that a position reads, unless the border is filled.
    pub(crate) fn host_index(self, position: i64, extent: usize) -> usize {
        let Some((period, mirror)) = self.period(extent) else { return position.clamp(0, extent as i64 - 1) as usize };
        let place = position.rem_euclid(period as i64) as usize;
        mirror.map_or(place, |mirror| place.min(mirror - place))
    }
}
