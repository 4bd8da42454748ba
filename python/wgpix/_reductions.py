# Written by python/generate.py from the declarations in src/ops. Edit those instead.
"""Reductions. Results stay on the device; with no `axis` they take every axis, channels included."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import DTypeLike

from ._array import (
    Array,
    ArrayIn,
    as_shape,
    call,
    query,
)
from ._types import Axes, as_integers, short_name


def sum(
    a: ArrayIn,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The sum, as f64. Integers are added exactly, and floats in one fixed order on every device.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.sum(a, axis=1).tolist()
    [6.0, 15.0]
    """
    return call(
        "sum",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def mean(
    a: ArrayIn,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """`sum * (1 / n)` as f64, where `n` counts the selected elements; 0 if there are none.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.mean(a, axis=0).tolist()
    [2.5, 3.5, 4.5]
    """
    return call(
        "mean",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def std(
    a: ArrayIn,
    *,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The standard deviation of a whole population, as f64; 0 if there are no elements.

    Refuses what `sum` refuses.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 5], [5, 3]], "u8")
    >>> wgpix.std(a, axis=1).tolist()
    [2.0, 1.0]
    """
    return call(
        "std",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def min(
    a: ArrayIn,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The least element, skipping NaN. Given none, the type's highest value.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.min(a, mask=a > 2).tolist()
    3
    """
    return call(
        "min",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def max(
    a: ArrayIn,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The greatest element, skipping NaN. Given none, the type's lowest value.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.max(a, axis=1).tolist()
    [3, 6]
    """
    return call(
        "max",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def argmin(
    a: ArrayIn,
    *,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The i32 index of the first least element, in C order of the reduced axes. NaN is skipped; with no
    element it is -1.

    Refuses what `sum` refuses, and an index beyond i32.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 5], [5, 3]], "u8")
    >>> wgpix.argmin(a, axis=1).tolist()
    [0, 1]
    """
    return call(
        "argmin",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def argmax(
    a: ArrayIn,
    *,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """Like `argmin`, for the first greatest element.

    Refuses what `sum` refuses, and an index beyond i32.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 5], [5, 3]], "u8")
    >>> wgpix.argmax(a).tolist()
    1
    """
    return call(
        "argmax",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def percentile(
    a: ArrayIn,
    q: float | Sequence[float],
    *,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """`numpy.percentile` of integers of 8 or 16 bits, as f64; 0 if there are no elements. A list for `q`
    becomes the first axis.

    Refuses what `sum` refuses, other types, and a `q` outside 0 to 100.

    >>> import wgpix
    >>> a = wgpix.asarray([40, 10, 30, 20], "u8")
    >>> wgpix.percentile(a, [0, 50]).tolist()
    [10.0, 25.0]
    """
    return call(
        "percentile",
        (
            a,
            q,
            None if axis is None else as_integers(axis),
            mask,
            keepdims,
            None if dtype is None else short_name(dtype),
        ),
    )


def count_nonzero(
    a: ArrayIn,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The number of elements that are not zero, as u32. NaN counts, and -0 does not.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.count_nonzero(a > 2).tolist()
    4
    """
    return call(
        "count_nonzero",
        (a, None if axis is None else as_integers(axis), mask, keepdims, None if dtype is None else short_name(dtype)),
    )


def norm(
    a: ArrayIn,
    type: str = "l2",
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    minus: ArrayIn | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """A norm of `a`, or of `a - minus` without saturation, as f64.

    `type` is one of inf, l1, l2, l2sqr, hamming, hamming2. Refuses what `sum` refuses, arrays of two
    types, and a Hamming norm of anything but u8.

    >>> import wgpix
    >>> a = wgpix.asarray([3, 0], "u8")
    >>> b = wgpix.asarray([0, 4], "u8")
    >>> wgpix.norm(a, "l2", minus=b).tolist()
    5.0
    """
    return call(
        "norm",
        (
            a,
            type,
            None if axis is None else as_integers(axis),
            mask,
            minus,
            keepdims,
            None if dtype is None else short_name(dtype),
        ),
    )


def histogram(
    a: ArrayIn,
    bins: int = 10,
    range: tuple[float, float] | None = None,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    *,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
) -> Array:
    """The counts of `numpy.histogram` with equal bins, as u32. `range` has to be given.

    Refuses what `sum` refuses, no bins or over 2²⁴, a range that is not finite and ascending, and edges
    that the type cannot tell apart.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.histogram(a, 2, (0, 256)).tolist()
    [2, 1]
    """
    return call(
        "histogram",
        (
            a,
            bins,
            None if range is None else tuple(range),
            None if axis is None else as_integers(axis),
            mask,
            keepdims,
            None if dtype is None else short_name(dtype),
        ),
    )


class Extrema(NamedTuple):
    """What `min_max_loc` finds. Indices are in NumPy's order."""

    min: float
    max: float
    min_index: tuple[int, ...]
    max_index: tuple[int, ...]


def min_max_loc(a: ArrayIn, mask: ArrayIn | None = None) -> Extrema | None:
    """Waits for the least and greatest element, and where each first occurs. None if there are only NaNs,
    or nothing.

    Refuses a mask that is not u8 or i8 over the leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.min_max_loc(a)
    Extrema(min=1.0, max=6.0, min_index=(0, 0), max_index=(1, 2))
    """
    fields = query("min_max_loc", (a, mask))
    return None if fields is None else Extrema(*fields)


def otsu(a: ArrayIn, *, mask: ArrayIn | None = None) -> float:
    """Waits for Otsu's threshold of u8 or u16: the level that best parts the elements in two. It is 0 if
    none does.

    Refuses other types, and a mask that is not u8 or i8 over the leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 10, 10, 20, 200, 210], "u8")
    >>> wgpix.otsu(a)
    20.0
    """
    return float(query("otsu", (a, mask)))


def triangle(a: ArrayIn, *, mask: ArrayIn | None = None) -> float:
    """Waits for the triangle threshold of u8: the level at which the histogram lies furthest below the
    line from its peak to its far end.

    Refuses other types, and a mask that is not u8 or i8 over the leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 10, 10, 20, 200, 210], "u8")
    >>> wgpix.triangle(a)
    12.0
    """
    return float(query("triangle", (a, mask)))


class LetterboxGeometry(NamedTuple):
    """A place (x, y) of a letterboxed image came from `(place - offset) / scale`."""

    scale: float
    offset: tuple[int, ...]


def letterbox_geometry(image: Axes | ArrayIn, shape: Axes) -> LetterboxGeometry | None:
    """Where `letterbox` puts an `image`, or one of that shape: the scale, and the margins as (x, y). A
    place in the result came from `(place - offset) / scale`.

    Refuses an empty image or result.

    >>> import wgpix
    >>> wgpix.letterbox_geometry((720, 1280), (640, 640))
    LetterboxGeometry(scale=0.5, offset=(0, 140))
    """
    fields = query("letterbox_geometry", (as_shape(image), as_integers(shape)))
    return None if fields is None else LetterboxGeometry(*fields)


class Moments(NamedTuple):
    """What `moments` finds: sums about the first pixel and about the centroid, and the latter for any scale."""

    m00: float
    m10: float
    m01: float
    m20: float
    m11: float
    m02: float
    m30: float
    m21: float
    m12: float
    m03: float
    mu20: float
    mu11: float
    mu02: float
    mu30: float
    mu21: float
    mu12: float
    mu03: float
    nu20: float
    nu11: float
    nu02: float
    nu30: float
    nu21: float
    nu12: float
    nu03: float


def moments(a: ArrayIn, *, binary: bool = False, axes: Axes | None = None) -> Moments | list[Moments]:
    """Waits for an image's moments up to the third order, or for a list with those of each image of a
    batch. With `binary`, a pixel that is not zero counts as 1. Those of integers are exact sums,
    rounded once.

    Refuses an image of several channels, and a side above 2²¹.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 1, 3]], "u8")
    >>> wgpix.moments(a)  # doctest: +ELLIPSIS
    Moments(m00=4.0, m10=7.0, m01=0.0, ...)
    """
    found = query("moments", (a, binary, None if axes is None else as_integers(axes)))
    return [Moments(*one) for one in found] if isinstance(found, list) else Moments(*found)
