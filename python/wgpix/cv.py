"""OpenCV's names, argument order and constants, for the functions that wgpix has.

NumPy arrays in give a NumPy array out. If any array is a wgpix array, the result stays on the
device. A `dst` of the right shape and type is filled and returned; as in OpenCV, any other is
replaced by a new array.

Whatever wgpix lacks goes to the installed OpenCV, which warns once if it has to download an array for that. With
`WGPIX_CV_STRICT=1`, or with no OpenCV, a name raises AttributeError instead, and a flag NotImplementedError.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _cv_dnn as dnn  # noqa: F401
from . import _cv_fallback
from . import _functions as ops
from . import _reductions as reductions
from ._array import Array, Operand
from ._cv_arguments import Mat as Mat
from ._cv_arguments import (
    Rule,
    apply,
    channels_of,
    counted,
    deliver,
    depth_of,
    flag,
    image_of,
    is_bool,
    mask_for,
    one_image,
    reads_at_once,
)
from ._cv_codes import *
from ._cv_colour import *
from ._cv_filters import *
from ._cv_flags import *
from ._cv_geometry import *
from ._cv_maths import *
from ._cv_matrices import *
from ._cv_objects import *
from ._cv_tone import *
from ._types import packed

Point: TypeAlias = tuple[int, int]

_COMPARISONS = dict(enumerate([ops.equal, ops.greater, ops.greater_equal, ops.less, ops.less_equal, ops.not_equal]))
_THRESHOLDS = dict(enumerate(["binary", "binary_inv", "trunc", "tozero", "tozero_inv"]))
_LEVELS = {0: None, THRESH_OTSU: reductions.otsu, THRESH_TRIANGLE: reductions.triangle}
_TURNS = {ROTATE_90_CLOCKWISE: -1, ROTATE_180: 2, ROTATE_90_COUNTERCLOCKWISE: 1}
_NORMS = {1: "inf", 2: "l1", 4: "l2", 5: "l2sqr", 6: "hamming", 7: "hamming2"}


def _arithmetic(
    function: Callable[..., Array],
    given: Sequence[Operand],
    dst: Mat | None,
    mask: Mat | None,
    dtype: int | None,
    **options: Any,
) -> Mat:
    depth = depth_of(dtype)
    return apply(function, given, dst, mask, rule=Rule.ARITHMETIC, keeps_type=depth is None, dtype=depth, **options)


def add(src1: Operand, src2: Operand, dst: Mat | None = None, mask: Mat | None = None, dtype: int | None = -1) -> Mat:
    """The saturated sum."""
    return _arithmetic(ops.add, (src1, src2), dst, mask, dtype)


def subtract(
    src1: Operand, src2: Operand, dst: Mat | None = None, mask: Mat | None = None, dtype: int | None = -1
) -> Mat:
    """The saturated difference."""
    return _arithmetic(ops.subtract, (src1, src2), dst, mask, dtype)


def multiply(src1: Operand, src2: Operand, dst: Mat | None = None, scale: float = 1.0, dtype: int | None = -1) -> Mat:
    """The saturated product, times `scale`."""
    return _arithmetic(ops.multiply, (src1, src2), dst, None, dtype, scale=None if scale == 1 else scale)


def divide(src1: Operand, src2: Operand, dst: Mat | None = None, scale: float = 1.0, dtype: int | None = -1) -> Mat:
    """The saturated quotient, times `scale`. A number divided by an image is the reciprocal form."""
    return _arithmetic(ops.divide, (src1, src2), dst, None, dtype, scale=None if scale == 1 else scale)


def absdiff(src1: Operand, src2: Operand, dst: Mat | None = None) -> Mat:
    """The saturated absolute difference."""
    return apply(ops.absdiff, (src1, src2), dst, rule=Rule.ARITHMETIC)


def addWeighted(
    src1: Operand,
    alpha: float,
    src2: Operand,
    beta: float,
    gamma: float,
    dst: Mat | None = None,
    dtype: int | None = -1,
) -> Mat:
    """`src1 * alpha + src2 * beta + gamma`, saturated."""
    return apply(
        lambda a, b: ops.add_weighted(a, alpha, b, beta, gamma, depth_of(dtype)), (src1, src2), dst, keeps_type=False
    )


def scaleAdd(src1: Mat, alpha: float, src2: Mat, dst: Mat | None = None) -> Mat:
    """`src1 * alpha + src2`, saturated."""
    return apply(lambda a, b: ops.scale_add(a, alpha, b), (src1, src2), dst, keeps_type=False)


def min(src1: Operand, src2: Operand, dst: Mat | None = None) -> Mat:
    """The lesser of each pair."""
    return apply(ops.minimum, (src1, src2), dst)


def max(src1: Operand, src2: Operand, dst: Mat | None = None) -> Mat:
    """The greater of each pair."""
    return apply(ops.maximum, (src1, src2), dst)


def bitwise_and(src1: Operand, src2: Operand, dst: Mat | None = None, mask: Mat | None = None) -> Mat:
    """`src1 & src2` on the raw bits."""
    return apply(ops.bitwise_and, (src1, src2), dst, mask)


def bitwise_or(src1: Operand, src2: Operand, dst: Mat | None = None, mask: Mat | None = None) -> Mat:
    """`src1 | src2` on the raw bits."""
    return apply(ops.bitwise_or, (src1, src2), dst, mask)


def bitwise_xor(src1: Operand, src2: Operand, dst: Mat | None = None, mask: Mat | None = None) -> Mat:
    """`src1 ^ src2` on the raw bits."""
    return apply(ops.bitwise_xor, (src1, src2), dst, mask)


def bitwise_not(src: Mat, dst: Mat | None = None, mask: Mat | None = None) -> Mat:
    """Every bit inverted."""
    return apply((lambda image: image == 0) if is_bool(src) else ops.bitwise_not, (src,), dst, mask)


def compare(src1: Operand, src2: Operand, cmpop: int, dst: Mat | None = None) -> Mat:
    """255 where the comparison holds, else 0."""
    return apply(flag("comparison", cmpop, _COMPARISONS), (src1, src2), dst, keeps_type=False)


def inRange(src: Mat, lowerb: Operand, upperb: Operand, dst: Mat | None = None) -> Mat:
    """255 where every channel is within its bounds, else 0."""

    def inside(image: Array, low: Operand, high: Operand) -> Array:
        tests = ops.in_range(image, low, high)
        return ops.in_range(tests, [255] * channels_of(tests), 255) if tests.ndim == 3 else tests

    return apply(inside, (_as_mask(src), lowerb, upperb), dst, rule=Rule.BOUNDS, keeps_type=False)


def _as_mask(src: Mat) -> Mat:
    """For the functions in which OpenCV refuses bool, and wgpix counts it as 255."""
    return packed(src) if is_bool(src) else src


def threshold(src: Mat, thresh: Any, maxval: float, type: int, dst: Mat | None = None) -> tuple[Any, Mat]:
    """The threshold that was used, and the result. One that is on the device stays there."""
    kind, method = flag("threshold type", type & 7, _THRESHOLDS), flag("threshold method", type & ~7, _LEVELS)
    image = _as_mask(src)
    if method is not None:
        image = _one_channel(image, dst)
        thresh = method(image)
    result = deliver(lambda: ops.threshold(image_of(image, dst, thresh), thresh, maxval, kind), (_as_mask(src),), dst)
    if isinstance(thresh, Array):
        return thresh if src.dtype.kind == "f" else ops.floor(thresh), result
    return float(thresh if src.dtype.kind == "f" else np.floor(thresh)), result


def convertScaleAbs(src: Mat, dst: Mat | None = None, alpha: float = 1.0, beta: float = 0.0) -> Mat:
    """`|src * alpha + beta|` as uint8."""
    return apply(ops.convert_scale_abs, (src,), dst, keeps_type=False, alpha=alpha, beta=beta)


@reads_at_once
def LUT(src: Mat, lut: Mat, dst: Mat | None = None) -> Mat:
    """Looks each element up in a table with one channel, or as many as the image."""
    table = image_of(lut, src)
    entries = ops.copy(table).reshape(-1, channels_of(table))
    return deliver(lambda: ops.lut(image_of(src, lut), entries), (src, lut), dst, keeps_type=False)


def copyTo(src: Mat, mask: Mat | None, dst: Mat | None = None) -> Mat:
    """Copies the pixels where the mask is not zero."""
    return apply(ops.copy, (src,), dst, mask)


def flip(src: Mat, flipCode: int, dst: Mat | None = None) -> Mat:
    """Reverses the rows (0), the columns (positive) or both (negative). A vector is one row."""

    def flipped(image: Array) -> Array:
        if image.ndim < 2 and (flipCode == 0 or image.size == 1):
            return image
        return ops.flip(one_image("flip", image), [0, 1] if flipCode < 0 else int(flipCode > 0))

    return apply(flipped, (src,), dst)


def rotate(src: Mat, rotateCode: int, dst: Mat | None = None) -> Mat:
    """Turns an image by a quarter or a half."""
    turns = flag("rotation", rotateCode, _TURNS)
    return apply(lambda image: ops.rot90(one_image("rotate", image), turns), (src,), dst)


def transpose(src: Mat, dst: Mat | None = None) -> Mat:
    """Swaps rows and columns."""

    def transposed(image: Array) -> Array:
        return ops.permute(one_image("transpose", image), [1, 0, *range(2, image.ndim)])

    return apply(transposed, (src,), dst)


@reads_at_once
def split(m: Mat, mv: Sequence[Mat] | None = None) -> tuple[Mat, ...]:
    """Each channel as an image of its own."""
    planes, targets = _planes(image_of(m)), iter(mv or ())
    return tuple(deliver(plane.copy, (m,), next(targets, None)) for plane in planes)


@reads_at_once
def merge(mv: Sequence[Mat], dst: Mat | None = None) -> Mat:
    """The channels of several images, in one."""
    planes = [plane for x in mv for plane in _planes(image_of(counted(x), *mv))]
    return deliver(lambda: planes[0] if len(planes) == 1 else ops.stack(planes, -1), mv, dst)


def _planes(image: Array) -> list[Array]:
    return [image[..., channel] for channel in range(image.shape[2])] if image.ndim == 3 else [image]


def _per_channel(reduce: Callable[..., Array], src: Mat, mask: Mat | None) -> tuple[float, ...]:
    image = image_of(src, mask)
    if channels_of(image) > 4:
        raise ValueError(f"a scalar holds four channels, but the image has {channels_of(image)}")
    values = reduce(image, (0, 1) if image.ndim == 3 else None, mask_for(image, mask))
    return (*values.numpy().ravel().tolist(), 0.0, 0.0, 0.0)[:4]


@reads_at_once
def sumElems(src: Mat) -> tuple[float, ...]:
    """The sum of each channel, as four numbers."""
    return _per_channel(reductions.sum, counted(src), None)


@reads_at_once
def mean(src: Mat, mask: Mat | None = None) -> tuple[float, ...]:
    """The mean of each channel, as four numbers."""
    return _per_channel(reductions.mean, src, mask)


def _one_channel(src: Mat, *others: object) -> Array:
    image = image_of(counted(src), *others)
    if image.ndim == 3:
        raise ValueError(f"the image must have one channel, but its shape is {image.shape}")
    return image


@reads_at_once
def minMaxLoc(src: Mat, mask: Mat | None = None) -> tuple[float, float, Point, Point]:
    """The least and greatest element of one channel, and the (x, y) where each first occurs."""
    image = _one_channel(src, mask)
    if image.ndim > 2:
        raise ValueError(f"a location is (x, y), but the array has rank {image.ndim}; use wgpix.min_max_loc")
    found = reductions.min_max_loc(image, mask_for(image, mask))
    if found is None:
        return 0.0, 0.0, (-1, -1), (-1, -1)
    (low_y, low_x), (high_y, high_x) = [(0, 0, *index)[-2:] for index in (found.min_index, found.max_index)]
    return found.min, found.max, (low_x, low_y), (high_x, high_y)


@reads_at_once
def countNonZero(src: Mat) -> int:
    """The elements of one channel that are not zero."""
    return int(reductions.count_nonzero(_one_channel(src)))


@reads_at_once
def norm(src1: Mat, *args: Any, **keywords: Any) -> float:
    """`norm(src1, normType=NORM_L2, mask=None)`, or `norm(src1, src2, normType=NORM_L2, mask=None)`."""
    has_second = "src2" in keywords or (args and isinstance(args[0], Array | np.ndarray))
    return _norm(src1, *args, **keywords) if has_second else _norm(src1, None, *args, **keywords)


def _norm(src1: Mat, src2: Mat | None, normType: int = NORM_L2, mask: Mat | None = None) -> float:
    kind = flag("norm", normType if src2 is None else normType & ~NORM_RELATIVE, _NORMS)
    a = image_of(counted(src1), src2, mask)
    b, selection = None if src2 is None else image_of(counted(src2), a), mask_for(a, mask)
    if b is not None and b.shape != a.shape:
        raise ValueError(f"the images' shapes differ: {a.shape} and {b.shape}")
    value = float(reductions.norm(a, kind, mask=selection, minus=b))
    if b is not None and normType & NORM_RELATIVE:
        value /= float(reductions.norm(b, kind, mask=selection)) + sys.float_info.epsilon
    return value


def __getattr__(name: str) -> Any:
    return _cv_fallback.missing(__name__, name)


_cv_fallback.forward_refusals(globals())
