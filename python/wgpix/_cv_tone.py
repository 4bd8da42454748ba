"""OpenCV's histograms, equalisation, normalisation and sums."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from . import _functions as ops
from . import _reductions as reductions
from ._array import Array
from ._cv_arguments import Mat, apply, channels_of, deliver, depth_of, flag, image_of, mask_for, reads_at_once
from ._cv_flags import NORM_INF, NORM_L1, NORM_L2, NORM_MINMAX

__all__ = [
    "CLAHE",
    "accumulateWeighted",
    "calcHist",
    "createCLAHE",
    "equalizeHist",
    "integral",
    "integral2",
    "meanStdDev",
    "normalize",
]

_NORMALIZATIONS = {NORM_MINMAX: "minmax", NORM_L1: "l1", NORM_L2: "l2", NORM_INF: "inf"}
#: The offset of an element that lies in no bin. Sums saturate, so theirs stays negative.
_OUTSIDE = -(2**31)


def equalizeHist(src: Mat, dst: Mat | None = None) -> Mat:
    """Spreads the levels of uint8 evenly."""
    return apply(ops.equalize_hist, (src,), dst)


class CLAHE:
    """The settings of a contrast-limited adaptive equalisation. Sizes are (width, height)."""

    def __init__(self, clipLimit: float, tileGridSize: Sequence[int]) -> None:
        self.setClipLimit(clipLimit)
        self.setTilesGridSize(tileGridSize)
        self.setBitShift(0)

    def apply(self, src: Mat, dst: Mat | None = None) -> Mat:
        """Equalises uint8 or uint16."""
        return apply(ops.clahe, (src,), dst, clip_limit=self._limit, tiles=self._tiles[::-1], bit_shift=self._shift)

    def getClipLimit(self) -> float:
        return self._limit

    def setClipLimit(self, clipLimit: float) -> None:
        self._limit = float(clipLimit)

    def getTilesGridSize(self) -> tuple[int, int]:
        return self._tiles

    def setTilesGridSize(self, tileGridSize: Sequence[int]) -> None:
        across, down = tileGridSize
        self._tiles = across, down

    def getBitShift(self) -> int:
        return self._shift

    def setBitShift(self, bitShift: int) -> None:
        self._shift = bitShift

    def collectGarbage(self) -> None:
        """It holds no memory between calls."""


def createCLAHE(clipLimit: float = 40.0, tileGridSize: Sequence[int] = (8, 8)) -> CLAHE:
    """An equaliser, whose `apply` does the work."""
    return CLAHE(clipLimit, tileGridSize)


def normalize(
    src: Mat,
    dst: Mat | None,
    alpha: float = 1.0,
    beta: float = 0.0,
    norm_type: int = NORM_L2,
    dtype: int | None = -1,
    mask: Mat | None = None,
) -> Mat:
    """Scales an image to the norm `alpha`, or to the range from `alpha` to `beta`."""
    kind = flag("normalization", norm_type, _NORMALIZATIONS)

    def scaled() -> Array:
        image = image_of(src, dst, mask)
        return ops.normalize(
            image, type=kind, alpha=alpha, beta=beta, dtype=depth_of(dtype), mask=mask_for(image, mask)
        )

    return deliver(scaled, (src,), dst, mask, keeps_type=False)


def meanStdDev(
    src: Mat, mean: Mat | None = None, stddev: Mat | None = None, mask: Mat | None = None
) -> tuple[Mat, Mat]:
    """The mean and the standard deviation of each channel, as two columns."""
    image = image_of(src, mask)
    axes, selection = (0, 1) if image.ndim == 3 else None, mask_for(image, mask)
    means = reductions.mean(image, axes, selection).reshape(-1, 1)
    deviations = reductions.std(image, axis=axes, mask=selection).reshape(-1, 1)
    return deliver(lambda: means, (src,), mean, keeps_type=False), deliver(
        lambda: deviations, (src,), stddev, keeps_type=False
    )


def accumulateWeighted(src: Mat, dst: Mat, alpha: float, mask: Mat | None = None) -> Mat:
    """Moves the running average in `dst` towards an image."""
    if src.shape[:2] != dst.shape[:2] or channels_of(src) != channels_of(dst):
        raise ValueError(f"the image has the shape {src.shape}, but the average has {dst.shape}")
    return deliver(
        lambda: ops.accumulate_weighted(image_of(src, dst), image_of(dst, src), alpha), (src, dst), dst, mask
    )


def integral(src: Mat, sum: Mat | None = None, sdepth: int = -1) -> Mat:
    """The sum of all pixels above and to the left of each corner."""
    return apply(ops.integral, (src,), sum, keeps_type=False, dtype=depth_of(sdepth))


def integral2(
    src: Mat, sum: Mat | None = None, sqsum: Mat | None = None, sdepth: int = -1, sqdepth: int = -1
) -> tuple[Mat, Mat]:
    """Those sums, and the sums of the squares."""
    squares = apply(ops.integral, (src,), sqsum, keeps_type=False, dtype=depth_of(sqdepth), squares=True)
    return integral(src, sum, sdepth), squares


def _offsets(plane: Array, bins: int, bounds: Sequence[float], stride: int, in_f32: bool) -> Array:
    """Each element's bin times a stride, as int32."""
    low, high = (float(np.float32(bound)) for bound in bounds)
    if not (bins > 0 and low < high and math.isfinite(high - low)):
        raise ValueError(f"a histogram needs bins and an ascending range, not {bins} from {low} to {high}")
    gain, work = bins / (high - low), "f32" if in_f32 else "f64"
    place = ops.floor(plane.astype(work) * gain - gain * low)
    offset = ops.clamp(place.astype("i32"), 0, bins - 1) * stride
    return ops.select((plane >= low) & (plane < high), offset, _OUTSIDE)


@reads_at_once
def calcHist(
    images: Sequence[Mat],
    channels: Sequence[int],
    mask: Mat | None,
    histSize: Sequence[int],
    ranges: Sequence[float],
    hist: Mat | None = None,
    accumulate: bool = False,
) -> Mat:
    """Counts pixels in equal bins along one channel or several, as float32. Channels count through all the images."""
    channels, sizes, bounds = list(channels) or list(range(len(histSize))), list(histSize), list(np.ravel(ranges))
    loaded = [image_of(x, *images, mask, hist) for x in images]
    planes = [x[..., own] if x.ndim == 3 else x for x in loaded for own in range(channels_of(x))]
    if not bounds and all(plane.dtype == np.uint8 for plane in planes):
        bounds = [0, 256] * len(sizes)
    if not sizes or len(channels) != len(sizes) or len(bounds) != 2 * len(sizes):
        raise ValueError(f"{len(sizes)} sizes need as many channels and pairs of bounds, not {channels} and {bounds}")
    if not all(0 <= channel < len(planes) for channel in channels):
        raise IndexError(f"the images have {len(planes)} channels, so {channels} is out of range")
    # OpenCV's loop for one plain channel of uint16 rounds differently.
    in_f32 = len(sizes) == 1 and mask is None and channels_of(loaded[0]) == 1 and loaded[0].dtype == np.uint16

    def counts() -> Array:
        places, *others = (
            _offsets(
                planes[channel], sizes[axis], bounds[2 * axis : 2 * axis + 2], math.prod(sizes[axis + 1 :]), in_f32
            )
            for axis, channel in enumerate(channels)
        )
        places, total = sum(others, places), math.prod(sizes)
        found = reductions.histogram(places, total, (0, total), mask=mask_for(places, mask), dtype="f32").reshape(sizes)
        return found + image_of(hist, found).reshape(sizes) if accumulate and hist is not None else found

    return deliver(counts, images, hist, keeps_type=False)
