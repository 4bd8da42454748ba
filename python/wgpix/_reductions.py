# Written by python/generate.py from the declarations in src/ops. Edit those instead.
"""Reductions. Results stay on the device; with no `axis` they take every axis, channels included."""

from __future__ import annotations

from typing import NamedTuple

from ._array import Array, ArrayIn, call, query
from ._types import Axes, as_list


def sum(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The sum, as f64. Integers are added exactly, and floats in one fixed order on every device.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.sum(a, axis=1).tolist()
    [6.0, 15.0]
    """
    return call("sum", (a, None if axis is None else as_list(axis), mask))


def mean(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """`sum * (1 / n)` as f64, where `n` counts the selected elements; 0 if there are none.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.mean(a, axis=0).tolist()
    [2.5, 3.5, 4.5]
    """
    return call("mean", (a, None if axis is None else as_list(axis), mask))


def min(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The least element, skipping NaN. Given none, the type's highest value.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.min(a, mask=a > 2).tolist()
    3
    """
    return call("min", (a, None if axis is None else as_list(axis), mask))


def max(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The greatest element, skipping NaN. Given none, the type's lowest value.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.max(a, axis=1).tolist()
    [3, 6]
    """
    return call("max", (a, None if axis is None else as_list(axis), mask))


def count_nonzero(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The number of elements that are not zero, as u32. NaN counts, and -0 does not.

    Refuses an axis that is out of range or named twice, and a mask that is not u8 or i8 over the
    leading axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.count_nonzero(a > 2).tolist()
    4
    """
    return call("count_nonzero", (a, None if axis is None else as_list(axis), mask))


def norm(
    a: ArrayIn, type: str = "l2", axis: Axes | None = None, mask: ArrayIn | None = None, *, minus: ArrayIn | None = None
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
    return call("norm", (a, type, None if axis is None else as_list(axis), mask, minus))


def histogram(
    a: ArrayIn,
    bins: int = 10,
    range: tuple[float, float] | None = None,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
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
        "histogram", (a, bins, None if range is None else tuple(range), None if axis is None else as_list(axis), mask)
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
