# Written by python/generate.py from the declarations in src/ops. Edit those instead.
"""Element-wise and movement functions.

An operand is a wgpix or NumPy array, a number, or a list with one value per entry of the last
axis. A `mask` is uint8, int8 or bool over the result's leading axes: where it is zero, `out` keeps
its values and a new array holds 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from numpy.typing import ArrayLike, DTypeLike

from ._array import Array, ArrayIn, Operand, as_axes_or_array, call, create
from ._engine import Engine
from ._roll import takes_numpy_keywords
from ._types import Axes, as_list, as_pairs, short_name


def zeros(shape: Axes, dtype: DTypeLike, *, engine: Engine | None = None) -> Array:
    """A new array of zeros.

    Refuses more than six axes, and more bytes than a buffer holds.

    >>> import wgpix
    >>> wgpix.zeros((1, 2), "f32").tolist()
    [[0.0, 0.0]]
    """
    return create("zeros", (as_list(shape), short_name(dtype)), engine)


def full(shape: Axes, value: Operand, dtype: DTypeLike, *, engine: Engine | None = None) -> Array:
    """A new array of one number, or of a list for the last axis, saturated to `dtype`.

    Refuses what `zeros` refuses, and a list that does not fit the last axis.

    >>> import wgpix
    >>> wgpix.full((2, 2), [7, 300], "u8").tolist()
    [[7, 255], [7, 255]]
    """
    return create("full", (as_list(shape), value, short_name(dtype)), engine)


def flip(a: ArrayIn, axes: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view with these axes backwards.

    Refuses an axis that is out of range or named twice.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.flip(a, 1).tolist()
    [[3, 2, 1], [6, 5, 4]]
    """
    return call("flip", (a, as_list(axes)), mask, out)


def permute(a: ArrayIn, axes: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view whose axis `i` is `a`'s axis `axes[i]`.

    Refuses axes that do not name every axis once.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.permute(a, (1, 0)).tolist()
    [[1, 4], [2, 5], [3, 6]]
    """
    return call("permute", (a, as_list(axes)), mask, out)


def reshape(a: ArrayIn, shape: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view under another shape, in which one extent may be -1.

    Refuses another number of elements, and a view whose strides allow no such shape; copy that first.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.reshape(a, (3, -1)).tolist()
    [[1, 2], [3, 4], [5, 6]]
    """
    return call("reshape", (a, as_list(shape)), mask, out)


def broadcast(a: ArrayIn, shape: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view that repeats the elements to fill a shape. A write to it is refused, but a part that repeats
    no element, such as one row, can be written, and that changes the array.

    Refuses a shape that the array does not broadcast to by NumPy's rules.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2], "u8")
    >>> wgpix.broadcast(a, (2, 2)).tolist()
    [[1, 2], [1, 2]]
    """
    return call("broadcast", (a, as_list(shape)), mask, out)


def rot90(a: ArrayIn, k: int = 1, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view turned anticlockwise by `k` quarter turns in its first two axes.

    Refuses an array of fewer than two axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.rot90(a).tolist()
    [[3, 6], [2, 5], [1, 4]]
    """
    return call("rot90", (a, k), mask, out)


def add(
    a: Operand, b: Operand, dtype: DTypeLike | None = None, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`a + b`, saturated.

    Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.add(a, 50).tolist()
    [60, 150, 255]
    """
    return call("add", (a, b, None if dtype is None else short_name(dtype)), mask, out)


def subtract(
    a: Operand, b: Operand, dtype: DTypeLike | None = None, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`a - b`, saturated.

    Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.subtract(a, 50, "i16").tolist()
    [-40, 50, 200]
    """
    return call("subtract", (a, b, None if dtype is None else short_name(dtype)), mask, out)


def absdiff(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`|a - b|`, saturated.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.absdiff(a, 50).tolist()
    [40, 50, 200]
    """
    return call("absdiff", (a, b), mask, out)


def multiply(
    a: Operand,
    b: Operand,
    scale: float | None = None,
    dtype: DTypeLike | None = None,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * scale * b`, rounded to even and saturated.

    Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.multiply(a, 1.25).tolist()
    [12, 125, 255]
    """
    return call("multiply", (a, b, scale, None if dtype is None else short_name(dtype)), mask, out)


def divide(
    a: Operand,
    b: Operand,
    scale: float | None = None,
    dtype: DTypeLike | None = None,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * scale / b`, rounded to even and saturated. An integer divided by zero gives 0.

    Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.divide(a, [4, 0, 2]).tolist()
    [2, 0, 125]
    """
    return call("divide", (a, b, scale, None if dtype is None else short_name(dtype)), mask, out)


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
    """`a * alpha + b * beta + gamma`, as two fused multiply-adds, rounded to even and saturated.

    Refuses shapes that do not broadcast, and arrays of two types without a `dtype`.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> b = wgpix.asarray([200, 200, 200], "u8")
    >>> wgpix.add_weighted(a, 0.5, b, 0.25, 1).tolist()
    [56, 101, 176]
    """
    return call("add_weighted", (a, alpha, b, beta, gamma, None if dtype is None else short_name(dtype)), mask, out)


def scale_add(a: Operand, alpha: float, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a * alpha + b`, as one fused multiply-add.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> b = wgpix.asarray([200, 200, 200], "u8")
    >>> wgpix.scale_add(a, -1, b).tolist()
    [190, 100, 0]
    """
    return call("scale_add", (a, alpha, b), mask, out)


def abs(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`|a|`. Integers saturate, and floats lose their sign bit.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([-128, -3, 7], "i8")
    >>> wgpix.abs(a).tolist()
    [127, 3, 7]
    """
    return call("abs", (a,), mask, out)


def sqrt(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """The correctly rounded square root of floats.

    Refuses integers; convert them first.

    >>> import wgpix
    >>> a = wgpix.asarray([0.25, 9.0], "f32")
    >>> wgpix.sqrt(a).tolist()
    [0.5, 3.0]
    """
    return call("sqrt", (a,), mask, out)


def bitwise_and(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a & b` on the raw bits, of floats too. A scalar is saturated to the array's type first.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([3, 12, 255], "u8")
    >>> wgpix.bitwise_and(a, 6).tolist()
    [2, 4, 6]
    """
    return call("bitwise_and", (a, b), mask, out)


def bitwise_or(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a | b` on the raw bits, of floats too. A scalar is saturated to the array's type first.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([3, 12, 255], "u8")
    >>> wgpix.bitwise_or(a, 6).tolist()
    [7, 14, 255]
    """
    return call("bitwise_or", (a, b), mask, out)


def bitwise_xor(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a ^ b` on the raw bits, of floats too. A scalar is saturated to the array's type first.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([3, 12, 255], "u8")
    >>> wgpix.bitwise_xor(a, 6).tolist()
    [5, 10, 249]
    """
    return call("bitwise_xor", (a, b), mask, out)


def bitwise_not(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Every bit inverted.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([3, 12, 255], "u8")
    >>> wgpix.bitwise_not(a).tolist()
    [252, 243, 0]
    """
    return call("bitwise_not", (a,), mask, out)


def minimum(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a` if it is less than `b`, else `b`. So a NaN on either side gives `b`.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.minimum(a, 128).tolist()
    [10, 100, 128]
    """
    return call("minimum", (a, b), mask, out)


def maximum(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a` if it is greater than `b`, else `b`. So a NaN on either side gives `b`.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.maximum(a, 128).tolist()
    [128, 128, 250]
    """
    return call("maximum", (a, b), mask, out)


def clamp(a: ArrayIn, lo: Operand, hi: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`minimum(maximum(a, lo), hi)`.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.clamp(a, 16, 235).tolist()
    [16, 100, 235]
    """
    return call("clamp", (a, lo, hi), mask, out)


def equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `a == b`, else 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.equal(a, 100).tolist()
    [0, 255, 0]
    """
    return call("equal", (a, b), mask, out)


def not_equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `a != b`, else 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.not_equal(a, 100).tolist()
    [255, 0, 255]
    """
    return call("not_equal", (a, b), mask, out)


def less(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `a < b`, else 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.less(a, 100).tolist()
    [255, 0, 0]
    """
    return call("less", (a, b), mask, out)


def less_equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `a <= b`, else 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.less_equal(a, 100).tolist()
    [255, 255, 0]
    """
    return call("less_equal", (a, b), mask, out)


def greater(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `a > b`, else 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.greater(a, 100).tolist()
    [0, 0, 255]
    """
    return call("greater", (a, b), mask, out)


def greater_equal(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `a >= b`, else 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.greater_equal(a, 100).tolist()
    [0, 255, 255]
    """
    return call("greater_equal", (a, b), mask, out)


def in_range(a: ArrayIn, lo: Operand, hi: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """u8 255 where `lo <= a <= hi`. Given a list for a bound, all channels must be, and the last axis
    goes.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.in_range(a, 50, 200).tolist()
    [0, 255, 0]
    """
    return call("in_range", (a, lo, hi), mask, out)


def convert(
    a: ArrayIn,
    dtype: DTypeLike,
    alpha: float = 1.0,
    beta: float = 0.0,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`a * alpha + beta` in another type, rounded to even and saturated. NaN becomes the integer 0.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([-0.5, 0.5, 2.0], "f32")
    >>> wgpix.convert(a, "u8", alpha=255).tolist()
    [0, 128, 255]
    """
    return call("convert", (a, short_name(dtype), alpha, beta), mask, out)


def convert_scale_abs(
    a: ArrayIn, alpha: float = 1.0, beta: float = 0.0, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`|a * alpha + beta|` as u8, computed in f32 and saturated.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([-600, -20, 8], "i16")
    >>> wgpix.convert_scale_abs(a, alpha=0.5).tolist()
    [255, 10, 4]
    """
    return call("convert_scale_abs", (a, alpha, beta), mask, out)


def threshold(
    a: ArrayIn,
    thresh: float,
    maxval: float,
    type: str = "binary",
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """OpenCV's `threshold`. Beside integers, `thresh` is rounded down.

    `type` is one of binary, binary_inv, trunc, tozero, tozero_inv. Refuses a `thresh` of NaN beside
    integers.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.threshold(a, 100, 255).tolist()
    [0, 0, 255]
    """
    return call("threshold", (a, thresh, maxval, type), mask, out)


def copy(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A new, packed array of the same bits.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.copy(a[::-1]).tolist()
    [250, 100, 10]
    """
    return call("copy", (a,), mask, out)


def select(
    condition: ArrayIn, a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The bits of `a` where `condition`, a mask, is not zero, else those of `b`.

    Refuses a mask that is not u8 or i8 over the result's leading axes, arrays of two types, and two
    scalars.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.select(a > 50, a, 0).tolist()
    [0, 100, 250]
    """
    return call("select", (condition, a, b), mask, out)


def lut(a: ArrayIn, table: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Looks 8- or 16-bit elements up in 256 or 65,536 entries. A second axis gives each channel its own.

    Refuses wider elements, and a table of another shape.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.lut(a, list(range(255, -1, -1))).tolist()
    [245, 155, 5]
    """
    return call("lut", (a, table), mask, out)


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
    """Moves elements `amount` indices up an axis. `low` enters at index 0, or `high` at the other end.

    Refuses an axis that the array lacks, and a list that does not fit the last axis.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3, 4], "u8")
    >>> wgpix.shift(a, 0, 1, low=9).tolist()
    [9, 1, 2, 3]
    """
    return call("shift", (a, axis, amount, low, high), mask, out)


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
    """Shifts a field of vectors and repeats its edge. Where that is all zero, `low` or `high` enters.

    Refuses a shift along the components, and a list with another number of components.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 0], [3, 4, 0]], "u8")
    >>> wgpix.shift_carry(a, 1, -1, 0, [8, 9]).tolist()
    [[2, 0, 8], [4, 0, 9]]
    """
    return call("shift_carry", (a, axis, amount, low, high, component_axis), mask, out)


@takes_numpy_keywords
def roll(a: ArrayIn, axis: int, amount: int, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Moves elements along an axis. Those that leave come back in. NumPy's takes the amount before the
    axis, so give both by keyword; `shift=` is the same as `amount=`.

    Refuses an axis that the array lacks.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3, 4], "u8")
    >>> wgpix.roll(a, shift=1, axis=0).tolist()
    [4, 1, 2, 3]
    """
    return call("roll", (a, axis, amount), mask, out)


def reverse(
    a: ArrayIn,
    axes: Axes | Array,
    innermost_first: bool = False,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Runs a set of axes backwards. `axes` may be an i32 array, which is read on the device.

    Refuses a listed axis that the array lacks, and an array of axes that is not i32 with one axis.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.reverse(a, [0], innermost_first=True).tolist()
    [[3, 2, 1], [6, 5, 4]]
    """
    return call("reverse", (a, as_axes_or_array(axes), innermost_first), mask, out)


def pad(
    a: ArrayIn, widths: ArrayLike, value: Operand = 0, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """Adds `value` around an array. `widths` is a number, `(before, after)`, or a pair per axis.

    Refuses another number of pairs, and an array for the value.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3, 4], "u8")
    >>> wgpix.pad(a, (1, 2), 9).tolist()
    [9, 1, 2, 3, 4, 9, 9]
    """
    return call("pad", (a, as_pairs(widths), value), mask, out)


def take(
    a: ArrayIn, indices: Sequence[int], axis: int, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The given indices of an axis: `take(rgb, [2, 1, 0], -1)` is BGR.

    Refuses an axis or an index that is out of range.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3, 4], "u8")
    >>> wgpix.take(a, [3, 0, 0], 0).tolist()
    [4, 1, 1]
    """
    return call("take", (a, as_list(indices), axis), mask, out)


def stack(arrays: Iterable[ArrayIn], axis: int = 0, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Arrays of one shape and type along a new axis.

    Refuses an empty list, and arrays of two shapes or types.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2], "u8")
    >>> b = wgpix.asarray([8, 9], "u8")
    >>> wgpix.stack([a, b], 1).tolist()
    [[1, 8], [2, 9]]
    """
    return call("stack", (list(arrays), axis), mask, out)


def pack(
    a: ArrayIn, order: str, type: str, rounding: str = "rte", *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """RGBA `[..., 4]` or RGB `[..., 3]` as the bytes of an OpenCL pixel format.

    `order` is one of R, A, Rx, RG, RA, RGx, RGB, RGBx, RGBA, BGRA, ARGB, ABGR, INTENSITY, LUMINANCE,
    DEPTH, sRGB, sRGBx, sRGBA, sBGRA, 1RGB, BGR1. `type` is one of UNORM_INT8, UNORM_INT16, SNORM_INT8,
    SNORM_INT16, HALF_FLOAT, FLOAT, SIGNED_INT8, SIGNED_INT16, SIGNED_INT32, UNSIGNED_INT8,
    UNSIGNED_INT16, UNSIGNED_INT32, SFIXED14, UNORM_SHORT_565, UNORM_SHORT_555, UNORM_INT_101010,
    UNORM_INT_101010_2, UNORM_INT_2_101010. `rounding` is one of rte, rtz. Refuses an illegal format,
    another last axis, values of a type that the format does not take, and rounding toward zero except
    to `HALF_FLOAT`.

    >>> import wgpix
    >>> a = wgpix.asarray([1.0, 0.5, 0.0], "f32")
    >>> wgpix.pack(a, "BGRA", "UNORM_INT8").tolist()
    [0, 128, 255, 255]
    """
    return call("pack", (a, order, type, rounding), mask, out)


def unpack(
    bytes: ArrayIn,
    order: str,
    type: str,
    dtype: DTypeLike = "f32",
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The bytes of an OpenCL pixel format as RGBA `[..., 4]`.

    `order` is one of R, A, Rx, RG, RA, RGx, RGB, RGBx, RGBA, BGRA, ARGB, ABGR, INTENSITY, LUMINANCE,
    DEPTH, sRGB, sRGBx, sRGBA, sBGRA, 1RGB, BGR1. `type` is one of UNORM_INT8, UNORM_INT16, SNORM_INT8,
    SNORM_INT16, HALF_FLOAT, FLOAT, SIGNED_INT8, SIGNED_INT16, SIGNED_INT32, UNSIGNED_INT8,
    UNSIGNED_INT16, UNSIGNED_INT32, SFIXED14, UNORM_SHORT_565, UNORM_SHORT_555, UNORM_INT_101010,
    UNORM_INT_101010_2, UNORM_INT_2_101010. Refuses an illegal format, bytes that are not u8 with one
    pixel as their last axis, and a `dtype` that the format does not give.

    >>> import wgpix
    >>> a = wgpix.asarray([255, 0], "u8")
    >>> wgpix.unpack(a, "RG", "UNORM_INT8").tolist()
    [1.0, 0.0, 0.0, 1.0]
    """
    return call("unpack", (bytes, order, type, short_name(dtype)), mask, out)


def pack_error(
    a: ArrayIn, bytes: ArrayIn, order: str, type: str, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """How far each stored channel is from its source, in codes or ulps, as f32 `[..., 4]`.

    `order` is one of R, A, Rx, RG, RA, RGx, RGB, RGBx, RGBA, BGRA, ARGB, ABGR, INTENSITY, LUMINANCE,
    DEPTH, sRGB, sRGBx, sRGBA, sBGRA, 1RGB, BGR1. `type` is one of UNORM_INT8, UNORM_INT16, SNORM_INT8,
    SNORM_INT16, HALF_FLOAT, FLOAT, SIGNED_INT8, SIGNED_INT16, SIGNED_INT32, UNSIGNED_INT8,
    UNSIGNED_INT16, UNSIGNED_INT32, SFIXED14, UNORM_SHORT_565, UNORM_SHORT_555, UNORM_INT_101010,
    UNORM_INT_101010_2, UNORM_INT_2_101010. Refuses what `pack` and `unpack` refuse, and arrays with
    different pixels.

    >>> import wgpix
    >>> a = wgpix.asarray([0.5, 0.0, 0.0], "f32")
    >>> b = wgpix.asarray([128], "u8")
    >>> wgpix.pack_error(a, b, "R", "UNORM_INT8").tolist()
    [0.5, 0.0, 0.0, 0.0]
    """
    return call("pack_error", (a, bytes, order, type), mask, out)
