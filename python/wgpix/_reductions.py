"""Reductions. Results stay on the device; with no `axis` they take every axis, channels included."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from . import _core
from ._array import Array, ArrayIn, asarray, engine_of, finish, operand
from ._types import Axes, as_list


def _reduce(
    function: Callable[..., _core.Value], a: ArrayIn, axis: Axes | None, mask: ArrayIn | None, *rest: object
) -> Array:
    engine = engine_of((a, mask))
    scope = (None if axis is None else as_list(axis), None if mask is None else operand(mask, engine))
    return finish(engine, function(operand(a, engine), scope, *rest))


def sum(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The sum, as float64. Integers are added exactly; floats in one fixed order on every device."""
    return _reduce(_core.sum, a, axis, mask)


def mean(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """`sum * (1 / n)` as float64, where `n` counts the selected elements; 0 if there are none."""
    return _reduce(_core.mean, a, axis, mask)


def min(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The least element, skipping NaN; with none, the type's highest value."""
    return _reduce(_core.min, a, axis, mask)


def max(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The greatest element, skipping NaN; with none, the type's lowest value."""
    return _reduce(_core.max, a, axis, mask)


def count_nonzero(a: ArrayIn, axis: Axes | None = None, mask: ArrayIn | None = None) -> Array:
    """The number of elements that are not zero, as uint32."""
    return _reduce(_core.count_nonzero, a, axis, mask)


def norm(
    a: ArrayIn, type: str = "l2", axis: Axes | None = None, mask: ArrayIn | None = None, *, minus: ArrayIn | None = None
) -> Array:
    """A norm of `a`, or of `a - minus` unsaturated: "inf", "l1", "l2", "l2sqr", "hamming" or "hamming2"."""
    engine = engine_of((a, minus, mask))
    subtrahend = None if minus is None else operand(minus, engine)
    return _reduce(_core.norm, a if isinstance(a, Array) else asarray(a, engine=engine), axis, mask, subtrahend, type)


def histogram(
    a: ArrayIn,
    bins: int = 10,
    range: tuple[float, float] | None = None,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
) -> Array:
    """The counts of `numpy.histogram` with equal bins, as uint32. `range` is required."""
    if range is None or bins < 0:
        raise ValueError("histogram: it needs a positive number of bins, and range=(low, high)")
    return _reduce(_core.histogram, a, axis, mask, bins, tuple(range))


class Extrema(NamedTuple):
    """What `min_max_loc` finds. Indices are in NumPy's order."""

    min: float
    max: float
    min_index: tuple[int, ...]
    max_index: tuple[int, ...]


def min_max_loc(a: ArrayIn, mask: ArrayIn | None = None) -> Extrema | None:
    """Waits for the least and greatest element and where each first occurs; None if there are none."""
    engine = engine_of((a, mask))
    found = _core.min_max_loc(operand(a, engine), None if mask is None else operand(mask, engine))
    return None if found is None else Extrema(found[0], found[1], tuple(found[2]), tuple(found[3]))
