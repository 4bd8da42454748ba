"""Element-wise and movement functions.

An operand is a wgpix or NumPy array, a number, or a list with one value per entry of the last
axis. A `mask` is uint8, int8 or bool over the result's leading axes: where it is zero, `out` keeps
its values and a new array holds 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, ArrayIn, Operand, asarray, call, engine_of, finish, operand
from ._engine import Engine, get_engine
from ._types import Axes, as_list, as_shape, optional_name, short_name


def zeros(shape: Axes, dtype: DTypeLike, *, engine: Engine | None = None) -> Array:
    """A new array of zeros."""
    return full(shape, 0, dtype, engine=engine)


def full(shape: Axes, value: Operand, dtype: DTypeLike, *, engine: Engine | None = None) -> Array:
    """A new array of one number, or of a list for the last axis, saturated to `dtype`."""
    engine = engine or get_engine()
    return Array(engine, engine._core.full(as_shape(shape), operand(value, engine), short_name(dtype)))


def add(
    a: Operand, b: Operand, dtype: DTypeLike | None = None, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`a + b`, saturated. Operands of different types need `dtype`."""
    return call(_core.add, (a, b), optional_name(dtype), mask=mask, out=out)


def subtract(
    a: Operand, b: Operand, dtype: DTypeLike | None = None, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`a - b`, saturated. Operands of different types need `dtype`."""
    return call(_core.subtract, (a, b), optional_name(dtype), mask=mask, out=out)


def multiply(
    a: Operand,
    b: Operand,
    scale: float | None = None,
    dtype: DTypeLike | None = None,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * scale * b`, rounded to even and saturated."""
    return call(_core.multiply, (a, b), scale, optional_name(dtype), mask=mask, out=out)


def divide(
    a: Operand,
    b: Operand,
    scale: float | None = None,
    dtype: DTypeLike | None = None,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * scale / b`, rounded to even and saturated. An integer divided by zero gives 0."""
    return call(_core.divide, (a, b), scale, optional_name(dtype), mask=mask, out=out)


def add_weighted(
    a: Operand,
    alpha: float,
    b: Operand,
    beta: float,
    gamma: float,
    dtype: DTypeLike | None = None,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * alpha + b * beta + gamma`, as two fused multiply-adds, rounded to even and saturated."""
    return call(_core.add_weighted, (a, b), alpha, beta, gamma, optional_name(dtype), mask=mask, out=out)


def scale_add(a: Operand, alpha: float, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a * alpha + b`, as one fused multiply-add."""
    return call(_core.scale_add, (a, b), alpha, mask=mask, out=out)


def absdiff(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`|a - b|`, saturated."""
    return call(_core.absdiff, (a, b), mask=mask, out=out)


def minimum(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a if a < b else b`, so a NaN on either side gives `b`."""
    return call(_core.minimum, (a, b), mask=mask, out=out)


def maximum(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a if a > b else b`, so a NaN on either side gives `b`."""
    return call(_core.maximum, (a, b), mask=mask, out=out)


def bitwise_and(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a & b` on the raw bits, of floats too. A scalar is saturated to the array's type first."""
    return call(_core.bitwise_and, (a, b), mask=mask, out=out)


def bitwise_or(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a | b` on the raw bits, of floats too. A scalar is saturated to the array's type first."""
    return call(_core.bitwise_or, (a, b), mask=mask, out=out)


def bitwise_xor(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a ^ b` on the raw bits, of floats too. A scalar is saturated to the array's type first."""
    return call(_core.bitwise_xor, (a, b), mask=mask, out=out)


def equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `a == b`, else 0."""
    return call(_core.equal, (a, b), mask=mask, out=out)


def not_equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `a != b`, else 0."""
    return call(_core.not_equal, (a, b), mask=mask, out=out)


def less(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `a < b`, else 0."""
    return call(_core.less, (a, b), mask=mask, out=out)


def less_equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `a <= b`, else 0."""
    return call(_core.less_equal, (a, b), mask=mask, out=out)


def greater(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `a > b`, else 0."""
    return call(_core.greater, (a, b), mask=mask, out=out)


def greater_equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `a >= b`, else 0."""
    return call(_core.greater_equal, (a, b), mask=mask, out=out)


def abs(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`|a|`. Integers saturate, and floats lose their sign bit."""
    return call(_core.abs, (a,), mask=mask, out=out)


def sqrt(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """The correctly rounded square root of floats."""
    return call(_core.sqrt, (a,), mask=mask, out=out)


def bitwise_not(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Every bit inverted."""
    return call(_core.bitwise_not, (a,), mask=mask, out=out)


def copy(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A new, packed array of the same bits."""
    return call(_core.copy, (a,), mask=mask, out=out)


def clamp(a: ArrayIn, lo: Operand, hi: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`minimum(maximum(a, lo), hi)`."""
    return call(_core.clamp, (a, lo, hi), mask=mask, out=out)


def in_range(a: ArrayIn, lo: Operand, hi: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """uint8 255 where `lo <= a <= hi`. With a list for a bound, all channels must be, and the last axis goes."""
    return call(_core.in_range, (a, lo, hi), mask=mask, out=out)


def convert(
    a: ArrayIn,
    dtype: DTypeLike,
    alpha: float = 1.0,
    beta: float = 0.0,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * alpha + beta` in another type, rounded to even and saturated."""
    return call(_core.convert, (a,), short_name(dtype), alpha, beta, mask=mask, out=out)


def convert_scale_abs(
    a: ArrayIn, alpha: float = 1.0, beta: float = 0.0, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`|a * alpha + beta|` as uint8."""
    return call(_core.convert_scale_abs, (a,), alpha, beta, mask=mask, out=out)


def threshold(
    a: ArrayIn,
    thresh: float,
    maxval: float,
    type: str = "binary",
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """OpenCV's threshold; `type` is "binary", "binary_inv", "trunc", "tozero" or "tozero_inv"."""
    return call(_core.threshold, (a,), thresh, maxval, type, mask=mask, out=out)


def select(
    condition: ArrayIn, a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The bits of `a` where `condition`, a mask, is not zero, else those of `b`."""
    return call(_core.select, (condition, a, b), mask=mask, out=out)


def lut(a: ArrayIn, table: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Looks 8- or 16-bit elements up in 256 or 65,536 entries; a second axis gives each channel its own."""
    return call(_core.lut, (a, table), mask=mask, out=out)


def shift(
    a: ArrayIn,
    axis: int,
    amount: int,
    low: Operand = 0,
    high: Operand = 0,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Moves elements `amount` indices up an axis. `low` enters at index 0, or `high` at the other end."""
    return call(_core.shift, (a, low, high), axis, amount, mask=mask, out=out)


def shift_carry(
    a: ArrayIn,
    axis: int,
    amount: int,
    low: Operand,
    high: Operand,
    component_axis: int = 0,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Shifts a field of vectors and repeats its edge; where that is all zero, `low` or `high` enters."""
    return call(_core.shift_carry, (a, low, high), axis, amount, component_axis, mask=mask, out=out)


def reverse(
    a: ArrayIn,
    axes: Axes | Array,
    innermost_first: bool = False,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Runs a set of axes backwards. `axes` may be an int32 wgpix array, which is read on the device."""
    return call(
        _core.reverse,
        (a, axes if isinstance(axes, Array) else as_list(axes)),
        bool(innermost_first),
        mask=mask,
        out=out,
    )


def roll(a: ArrayIn, axis: int, amount: int, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Moves elements along an axis; those that leave come back in."""
    return call(_core.roll, (a,), axis, amount, mask=mask, out=out)


def pad(
    a: ArrayIn, widths: ArrayLike, value: Operand = 0, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """Adds `value` around an array. `widths` is a number, `(before, after)`, or a pair per axis."""
    return call(_core.pad, (a, value), _pairs(widths), mask=mask, out=out)


def take(
    a: ArrayIn, indices: Sequence[int], axis: int, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The given indices of an axis: `take(rgb, [2, 1, 0], -1)` is BGR."""
    return call(_core.take, (a,), as_list(indices), axis, mask=mask, out=out)


def pack(
    a: ArrayIn, order: str, type: str, rounding: str = "rte", *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """RGBA `[..., 4]` or RGB `[..., 3]` as the bytes of an OpenCL pixel format."""
    return call(_core.pack, (a,), order, type, rounding, mask=mask, out=out)


def unpack(
    bytes: ArrayIn,
    order: str,
    type: str,
    dtype: DTypeLike = "f32",
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The bytes of an OpenCL pixel format as RGBA `[..., 4]`."""
    return call(_core.unpack, (bytes,), order, type, short_name(dtype), mask=mask, out=out)


def pack_error(
    a: ArrayIn, bytes: ArrayIn, order: str, type: str, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """How far each stored channel is from its source, in codes or ulps, as float32 `[..., 4]`."""
    return call(_core.pack_error, (a, bytes), order, type, mask=mask, out=out)


def flip(a: ArrayIn, axes: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view with these axes backwards."""
    listed = as_list(axes)
    return _placed(asarray(a, engine=engine_of((a, out, mask)))._view(lambda value: value.flip(listed)), mask, out)


def permute(a: ArrayIn, axes: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view whose axis `i` is `a`'s axis `axes[i]`."""
    listed = as_list(axes)
    return _placed(asarray(a, engine=engine_of((a, out, mask)))._view(lambda value: value.permute(listed)), mask, out)


def broadcast(a: ArrayIn, shape: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view that repeats the elements to fill a shape. It cannot be written."""
    extents = as_shape(shape)
    return _placed(
        asarray(a, engine=engine_of((a, out, mask)))._view(lambda value: value.broadcast(extents)), mask, out
    )


def rot90(a: ArrayIn, k: int = 1, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view turned anticlockwise by `k` quarter turns in its first two axes."""
    return _placed(asarray(a, engine=engine_of((a, out, mask)))._view(lambda value: value.rot90(k)), mask, out)


def reshape(a: ArrayIn, shape: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view under another shape, in which one extent may be -1. Fails where no view exists."""
    return _placed(asarray(a, engine=engine_of((a, out, mask))).reshape(shape), mask, out)


def stack(arrays: Iterable[ArrayIn], axis: int = 0, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Arrays of one shape and type along a new axis."""
    parts = list(arrays)
    engine = engine_of((*parts, out, mask))
    return finish(engine, _core.stack([operand(part, engine) for part in parts], axis), mask, out)


def _placed(view: Array, mask: ArrayIn | None, out: Array | None) -> Array:
    return view if mask is None and out is None else copy(view, mask=mask, out=out)


def _pairs(widths: ArrayLike) -> list[tuple[int, ...]]:
    rows = np.atleast_2d(widths)
    if rows.ndim != 2 or rows.shape[1] not in (1, 2):
        raise ValueError(f"pad: the widths must be a number, a pair, or a pair per axis, not {widths!r}")
    return [tuple(as_shape([row[0], row[-1]])) for row in rows]
