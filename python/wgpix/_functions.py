# Written by python/generate.py from the declarations in src/ops. Edit those instead.
"""Element-wise and movement functions.

An operand is a wgpix or NumPy array, a number, or a list with one value per entry of the last
axis. A `mask` is uint8, int8 or bool over the result's leading axes: where it is zero, `out` keeps
its values and a new array holds 0.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike, DTypeLike

from ._array import (
    Array,
    ArrayIn,
    Operand,
    as_axes_or_array,
    as_boxes,
    as_indices_or_array,
    call,
    call_for_several,
    create,
)
from ._engine import Engine
from ._planes import writes_planes
from ._roll import takes_numpy_keywords
from ._types import Axes, as_integers, as_kernels, as_matrices, as_pairs, as_rows, as_sizes, short_name


def zeros(shape: Axes, dtype: DTypeLike, *, engine: Engine | None = None) -> Array:
    """A new array of zeros.

    Refuses more than six axes, and more bytes than a buffer holds.

    >>> import wgpix
    >>> wgpix.zeros((1, 2), "f32").tolist()
    [[0.0, 0.0]]
    """
    return create("zeros", (as_integers(shape), short_name(dtype)), engine)


def full(shape: Axes, value: Operand, dtype: DTypeLike, *, engine: Engine | None = None) -> Array:
    """A new array of one number, or of a list for the last axis, saturated to `dtype`.

    Refuses what `zeros` refuses, and a list that does not fit the last axis.

    >>> import wgpix
    >>> wgpix.full((2, 2), [7, 300], "u8").tolist()
    [[7, 255], [7, 255]]
    """
    return create("full", (as_integers(shape), value, short_name(dtype)), engine)


def indices(shape: Axes, *, engine: Engine | None = None) -> Array:
    """The coordinates of each index of a shape, as i32 `[axes, ...]`. They take no memory until they are
    written to or read whole.

    Refuses no axes or more than five, and an extent beyond i32.

    >>> import wgpix
    >>> wgpix.indices((2, 2)).tolist()
    [[[0, 0], [1, 1]], [[0, 1], [0, 1]]]
    """
    return create("indices", (as_integers(shape),), engine)


def flip(a: ArrayIn, axes: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view with these axes backwards.

    Refuses an axis that is out of range or named twice.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.flip(a, 1).tolist()
    [[3, 2, 1], [6, 5, 4]]
    """
    return call("flip", (a, as_integers(axes)), mask, out)


def permute(a: ArrayIn, axes: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view whose axis `i` is `a`'s axis `axes[i]`.

    Refuses axes that do not name every axis once.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.permute(a, (1, 0)).tolist()
    [[1, 4], [2, 5], [3, 6]]
    """
    return call("permute", (a, as_integers(axes)), mask, out)


def reshape(a: ArrayIn, shape: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view under another shape, in which one extent may be -1.

    Refuses another number of elements, and a view whose strides allow no such shape; copy that first.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 3], [4, 5, 6]], "u8")
    >>> wgpix.reshape(a, (3, -1)).tolist()
    [[1, 2], [3, 4], [5, 6]]
    """
    return call("reshape", (a, as_integers(shape)), mask, out)


def broadcast(a: ArrayIn, shape: Axes, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A view that repeats the elements to fill a shape. A write to it is refused, but a part that repeats
    no element, such as one row, can be written, and that changes the array.

    Refuses a shape that the array does not broadcast to by NumPy's rules.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2], "u8")
    >>> wgpix.broadcast(a, (2, 2)).tolist()
    [[1, 2], [1, 2]]
    """
    return call("broadcast", (a, as_integers(shape)), mask, out)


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


def exp(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """The exponential of floats, within about an ulp. It has OpenCV's bits for f32.

    Refuses integers; convert them first.

    >>> import wgpix
    >>> a = wgpix.asarray([0.0, -200.0], "f32")
    >>> wgpix.exp(a).tolist()
    [1.0, 0.0]
    """
    return call("exp", (a,), mask, out)


def log(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """The natural logarithm of floats, within an ulp. It has OpenCV's bits for f32.

    Refuses integers; convert them first.

    >>> import wgpix
    >>> a = wgpix.asarray([1.0, 2.0], "f64")
    >>> wgpix.log(a).tolist()
    [0.0, 0.6931471805599453]
    """
    return call("log", (a,), mask, out)


def power(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a` to the power `b`. Integers are rounded to even and saturated.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([2, 5, 20], "u8")
    >>> wgpix.power(a, 2).tolist()
    [4, 25, 255]
    """
    return call("power", (a, b), mask, out)


def magnitude(x: Operand, y: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`sqrt(x * x + y * y)` of floats, with the sum fused.

    Refuses integers, shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> x = wgpix.asarray([3.0, 5.0], "f32")
    >>> y = wgpix.asarray([4.0, -12.0], "f32")
    >>> wgpix.magnitude(x, y).tolist()
    [5.0, 13.0]
    """
    return call("magnitude", (x, y), mask, out)


def phase(
    x: Operand, y: Operand, *, degrees: bool = False, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The angle of each vector `(x, y)` of floats, from 0 to a whole turn. It is OpenCV's: in f32, and
    within 0.01°.

    Refuses what `magnitude` refuses.

    >>> import wgpix
    >>> x = wgpix.asarray([0.0, -2.0], "f32")
    >>> y = wgpix.asarray([1.0, 0.0], "f32")
    >>> wgpix.phase(x, y, degrees=True).tolist()
    [90.0, 180.0]
    """
    return call("phase", (x, y, degrees), mask, out)


def floor(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Rounds down. The type stays, so integers do not change.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([-1.5, 2.5, 2.75], "f32")
    >>> wgpix.floor(a).tolist()
    [-2.0, 2.0, 2.0]
    """
    return call("floor", (a,), mask, out)


def ceil(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Rounds up. The type stays, so integers do not change.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([-1.5, 2.5, 2.75], "f32")
    >>> wgpix.ceil(a).tolist()
    [-1.0, 3.0, 3.0]
    """
    return call("ceil", (a,), mask, out)


def round(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Rounds to the nearest whole number, and ties to the even one. The type stays, so integers do not
    change.

    Refuses a number or a list in place of the array.

    >>> import wgpix
    >>> a = wgpix.asarray([-1.5, 2.5, 2.75], "f32")
    >>> wgpix.round(a).tolist()
    [-2.0, 2.0, 3.0]
    """
    return call("round", (a,), mask, out)


def floor_divide(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a / b` rounded down, as in NumPy, and saturated. An integer divided by zero gives 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([7, -7], "i16")
    >>> wgpix.floor_divide(a, 2).tolist()
    [3, -4]
    """
    return call("floor_divide", (a, b), mask, out)


def remainder(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """What `floor_divide` leaves, which has the sign of `b`. An integer divided by zero leaves 0.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([7, -7], "i16")
    >>> wgpix.remainder(a, 3).tolist()
    [1, 2]
    """
    return call("remainder", (a, b), mask, out)


def shift_left(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a * 2^b` of integers, saturated. In an array, a negative count acts as a huge one.

    Refuses floats, a count that is a negative or fractional number, and what `bitwise_and` refuses.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 5, 100], "u8")
    >>> wgpix.shift_left(a, 2).tolist()
    [4, 20, 255]
    """
    return call("shift_left", (a, b), mask, out)


def shift_right(a: Operand, b: Operand, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """`a / 2^b` of integers, rounded down. In an array, a negative count acts as a huge one.

    Refuses floats, a count that is a negative or fractional number, and what `bitwise_and` refuses.

    >>> import wgpix
    >>> a = wgpix.asarray([9, -9], "i16")
    >>> wgpix.shift_right(a, 2).tolist()
    [2, -3]
    """
    return call("shift_right", (a, b), mask, out)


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
    thresh: float | ArrayIn,
    maxval: float,
    type: str = "binary",
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """OpenCV's `threshold`. Beside integers, `thresh` is rounded down. It may be an array of any type,
    which stays on the device.

    `type` is one of binary, binary_inv, trunc, tozero, tozero_inv. Refuses the number NaN beside
    integers, and an array that does not broadcast to `a`.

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
    condition: ArrayIn,
    a: Operand,
    b: Operand,
    *,
    dtype: DTypeLike | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The bits of `a` where `condition`, a mask, is not zero, else those of `b`. Two numbers or lists give
    i32 if that holds them, or else f64. `dtype` converts the result.

    Refuses a mask that is not u8 or i8 over the result's leading axes, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 100, 250], "u8")
    >>> wgpix.select(a > 50, a, 0).tolist()
    [0, 100, 250]
    """
    return call("select", (condition, a, b, None if dtype is None else short_name(dtype)), mask, out)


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
    a: ArrayIn,
    widths: ArrayLike,
    value: Operand = 0,
    *,
    border: str = "constant",
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Adds `value` around an array, or with another `border` its own elements. `widths` is a number,
    `(before, after)`, or a pair per axis.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses another
    number of pairs, an array with axes for the value, a transparent border, and a border that repeats
    an empty axis.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3, 4], "u8")
    >>> wgpix.pad(a, (1, 2), 9).tolist()
    [9, 1, 2, 3, 4, 9, 9]
    """
    return call("pad", (a, as_pairs(widths), value, border), mask, out)


def take(
    a: ArrayIn, indices: Sequence[int] | ArrayIn, axis: int, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The given indices of an axis: `take(rgb, [2, 1, 0], -1)` is BGR. Indices on the device stay there,
    and their axes replace `axis`. They count from the end if negative, and are then clamped.

    Refuses an axis or a host index that is out of range.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3, 4], "u8")
    >>> wgpix.take(a, [3, 0, 0], 0).tolist()
    [4, 1, 1]
    """
    return call("take", (a, as_indices_or_array(indices), axis), mask, out)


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


def concatenate(
    arrays: Iterable[ArrayIn], *, axis: int = 0, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """Arrays of one type end to end along an axis.

    Refuses an empty list, arrays of two types, and shapes that differ on another axis.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2], "u8")
    >>> b = wgpix.asarray([9], "u8")
    >>> wgpix.concatenate([a, b]).tolist()
    [1, 2, 9]
    """
    return call("concatenate", (list(arrays), axis), mask, out)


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


def cumsum(
    a: ArrayIn,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Running sums along an axis, or of all elements in C order. Integers are added exactly and give f64;
    floats are added one by one, in f64 if they or `dtype` are, and else in f32.

    Refuses an axis that is out of range, and more than 2³¹ terms of 32-bit integers.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2], [3, 4]], "u8")
    >>> wgpix.cumsum(a, axis=0).tolist()
    [[1.0, 2.0], [4.0, 6.0]]
    """
    return call("cumsum", (a, axis, None if dtype is None else short_name(dtype)), mask, out)


@writes_planes
def convert_color(
    a: ArrayIn | tuple[ArrayIn, ...],
    source: str,
    target: str,
    *,
    matrix: str | None = None,
    range: str | None = None,
    dtype: DTypeLike | None = None,
    bits: int | None = None,
    plane: str | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """An image in another colour space or video format, with OpenCV's bytes. A 4:2:0 frame may come as its
    planes, `(y, uv)` or `(y, u, v)`, and `plane` gives one of them. `matrix` and `range` describe
    video, and a full `range` also spreads a u8 hue over all codes. `dtype` and `bits` are the depth of
    RGB beside video.

    `source` is one of gray, rgb, bgr, rgba, bgra, hsv, hls, lab, xyz, ycrcb, yuv, nv12, nv21, i420,
    yv12, yuyv, uyvy, yvyu, p010, bayer_rggb, bayer_grbg, bayer_bggr, bayer_gbrg. `target` is one of
    gray, rgb, bgr, rgba, bgra, hsv, hls, lab, xyz, ycrcb, yuv, nv12, nv21, i420, yv12, yuyv, uyvy,
    yvyu, p010, bayer_rggb, bayer_grbg, bayer_bggr, bayer_gbrg. `matrix` is one of bt601, bt709, bt2020.
    `range` is one of limited, full. `plane` is one of y, uv, u, v. Refuses a wrong type or number of
    channels, an odd side of a video frame, a mosaic as the target, and an option that neither space
    has.

    >>> import wgpix
    >>> a = wgpix.asarray([[[200, 100, 50]]], "u8")
    >>> wgpix.convert_color(a, "rgb", "hsv").tolist()
    [[[10, 191, 200]]]
    """
    return call(
        "convert_color",
        (a, source, target, matrix, range, None if dtype is None else short_name(dtype), bits, plane),
        mask,
        out,
    )


def transform(a: ArrayIn, matrix: ArrayLike, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """A matrix times each pixel, saturated. It has a row for each channel of the result, and a column for
    each of `a`'s; one more column is added to the result.

    Refuses rows of another length, and weights that are not finite.

    >>> import wgpix
    >>> a = wgpix.asarray([[[10, 20]]], "u8")
    >>> wgpix.transform(a, [[0, 1, 5], [0.5, 0.5, 0]]).tolist()
    [[[25, 15]]]
    """
    return call("transform", (a, as_rows(matrix)), mask, out)


def alpha_blend(
    background: ArrayIn, overlay: Operand, alpha: Operand, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`overlay` pasted onto `background` as Pillow does it, for u8. `alpha` goes from 0 to 255: a number,
    or an array over the leading axes. `overlay` may be one colour.

    Refuses other types than u8, shapes that do not fit, and a number for `alpha` that is no byte.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 10, 10], "u8")
    >>> alpha = wgpix.asarray([0, 128, 255], "u8")
    >>> wgpix.alpha_blend(a, 200, alpha).tolist()
    [10, 105, 200]
    """
    return call("alpha_blend", (background, overlay, alpha), mask, out)


def blend_linear(
    a: ArrayIn,
    b: ArrayIn,
    weights_a: ArrayIn,
    weights_b: ArrayIn,
    *,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`(a * weights_a + b * weights_b) / (weights_a + weights_b + 1e-5)` of u8 or f32, as OpenCV's
    `blendLinear`. The weights are f32 over the leading axes.

    Refuses other types, and shapes that do not fit.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 10], "u8")
    >>> b = wgpix.asarray([50, 50], "u8")
    >>> w = wgpix.asarray([1.0, 3.0], "f32")
    >>> wgpix.blend_linear(a, b, w, w[::-1]).tolist()
    [40, 20]
    """
    return call("blend_linear", (a, b, weights_a, weights_b), mask, out)


def alpha_composite(
    background: ArrayIn,
    overlay: ArrayIn,
    *,
    premultiplied: bool = False,
    op: str = "over",
    pillow: bool = False,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """`overlay` combined with `background` by its own alpha, with the bytes of OpenCV's `alphaComposite`.
    Both are u8 with alpha last; a background of three channels is opaque. `pillow` gives the bytes of
    Pillow's `alpha_composite` instead, which keep faint colours better.

    `op` is one of clear, source, dest, over, dest_over, in, dest_in, out, dest_out, atop, dest_atop,
    xor, plus. Refuses other types or numbers of channels, shapes that do not broadcast, and `pillow`
    with premultiplied alpha or another operator than over.

    >>> import wgpix
    >>> a = wgpix.asarray([[[10, 20, 30, 100]]], "u8")
    >>> b = wgpix.asarray([[[200, 100, 50, 128]]], "u8")
    >>> wgpix.alpha_composite(a, b).tolist()
    [[[146, 77, 44, 178]]]
    """
    return call("alpha_composite", (background, overlay, premultiplied, op, pillow), mask, out)


def premultiply(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Scales the colours of u8 pixels by their alpha, which is the last of four channels.

    Refuses anything but u8 with four channels.

    >>> import wgpix
    >>> a = wgpix.asarray([[[200, 100, 50, 128]]], "u8")
    >>> wgpix.premultiply(a).tolist()
    [[[100, 50, 25, 128]]]
    """
    return call("premultiply", (a,), mask, out)


def unpremultiply(a: ArrayIn, *, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """Undoes `premultiply`, as far as its rounding allows. A transparent pixel becomes black.

    Refuses anything but u8 with four channels.

    >>> import wgpix
    >>> a = wgpix.asarray([[[100, 50, 25, 128]]], "u8")
    >>> wgpix.unpremultiply(a).tolist()
    [[[199, 100, 50, 128]]]
    """
    return call("unpremultiply", (a,), mask, out)


def normalize(
    a: ArrayIn,
    *,
    type: str = "l2",
    alpha: float = 1.0,
    beta: float = 0.0,
    dtype: DTypeLike | None = None,
    axis: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Scales `a` so that its norm is `alpha`, or with minmax so that it spans `alpha` to `beta`, as OpenCV
    does and with no wait. It measures along `axis`, by default all of them, and only where `mask` is
    set.

    `type` is one of minmax, l1, l2, inf. Refuses an axis that is out of range or named twice.

    >>> import wgpix
    >>> a = wgpix.asarray([10, 20, 60], "u8")
    >>> wgpix.normalize(a, type="minmax", alpha=255).tolist()
    [0, 51, 255]
    """
    return call(
        "normalize",
        (
            a,
            type,
            alpha,
            beta,
            None if dtype is None else short_name(dtype),
            None if axis is None else as_integers(axis),
        ),
        mask,
        out,
    )


def equalize_hist(
    a: ArrayIn, *, axes: Axes | None = None, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """Spreads the levels of a u8 image evenly, as OpenCV's `equalizeHist`. Each channel of each image has
    its own table.

    Refuses other types, and fewer than two axes.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 10, 20, 30, 30, 40]], "u8")
    >>> wgpix.equalize_hist(a).tolist()
    [[0, 0, 64, 191, 191, 255]]
    """
    return call("equalize_hist", (a, None if axes is None else as_integers(axes)), mask, out)


def clahe(
    a: ArrayIn,
    *,
    clip_limit: float = 40.0,
    tiles: Axes = 8,
    bit_shift: int = 0,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Equalises u8 or u16 tile by tile and blends the tiles, as OpenCV's CLAHE. `clip_limit` bounds a
    level's count, as a multiple of the mean count; 0 does not. `tiles` counts them down and across.
    `bit_shift` drops low bits first.

    Refuses other types, fewer than two axes, no tiles or over 4,096 a side, a limit that is NaN, and a
    shift of all the bits.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20], [30, 40]], "u8")
    >>> wgpix.clahe(a, clip_limit=0, tiles=1).tolist()
    [[64, 128], [191, 255]]
    """
    return call(
        "clahe", (a, clip_limit, as_integers(tiles), bit_shift, None if axes is None else as_integers(axes)), mask, out
    )


def accumulate_weighted(
    a: ArrayIn, average: ArrayIn, alpha: float, *, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """`average * (1 - alpha) + a * alpha`, in the type of `average`. Write it back there to keep a running
    average.

    Refuses an average that is not f32 or f64, and shapes that do not broadcast.

    >>> import wgpix
    >>> a = wgpix.asarray([100, 0], "u8")
    >>> average = wgpix.asarray([20.0, 20.0], "f32")
    >>> wgpix.accumulate_weighted(a, average, 0.25).tolist()
    [40.0, 15.0]
    """
    return call("accumulate_weighted", (a, average, alpha), mask, out)


def integral(
    a: ArrayIn,
    *,
    dtype: DTypeLike | None = None,
    squares: bool = False,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The sum of all that lies above and to the left of each corner of an image's pixels, so with one more
    row and column. u8 gives i32, which wraps; other types, and `squares`, give f64.

    Refuses fewer than two axes, and a `dtype` other than f32, f64 or, for integers, i32 or u32.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2], [3, 4]], "u8")
    >>> wgpix.integral(a).tolist()
    [[0, 0, 0], [0, 1, 3], [0, 4, 10]]
    """
    return call(
        "integral",
        (a, None if dtype is None else short_name(dtype), squares, None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def resize(
    a: ArrayIn,
    shape: Axes | None = None,
    *,
    scale: float | Sequence[float] | None = None,
    method: str = "linear",
    antialias: bool = False,
    alpha: bool = False,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Resizes each image to a `shape` of (height, width), or by a `scale`; one number serves both. It
    gives OpenCV's bytes, or with `antialias` Pillow's. `alpha` then weighs the colours by the last
    channel, as Pillow does for RGBA.

    `method` is one of nearest, linear, cubic, area, lanczos4, linear_exact, nearest_exact, lanczos3.
    Refuses an empty image or result, both a shape and a scale or neither, and options that do not go
    together. All methods but the nearest need u8, u16, i16, f16 or f32.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 100, 200, 40]], "u8")
    >>> wgpix.resize(a, (1, 3)).tolist()
    [[17, 150, 67]]
    """
    return call(
        "resize",
        (
            a,
            None if shape is None else as_integers(shape),
            scale,
            method,
            antialias,
            alpha,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def letterbox(
    a: ArrayIn,
    shape: Axes,
    *,
    value: Operand = 0,
    method: str = "linear",
    antialias: bool = False,
    alpha: bool = False,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Resizes each image to fit a `shape` with its proportions kept, and centres it on `value`. The
    smaller margin comes first. The other options are those of `resize`.

    `method` is one of nearest, linear, cubic, area, lanczos4, linear_exact, nearest_exact, lanczos3.
    Refuses what `resize` does, and an array with axes for the value.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20, 30, 40]], "u8")
    >>> wgpix.letterbox(a, (2, 2), value=114).tolist()
    [[15, 35], [114, 114]]
    """
    return call(
        "letterbox",
        (a, as_integers(shape), value, method, antialias, alpha, None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def crop_resize(
    a: ArrayIn,
    boxes: ArrayLike | Array,
    shape: Axes,
    *,
    image: Sequence[int] | ArrayIn | None = None,
    method: str = "linear",
    antialias: bool = False,
    alpha: bool = False,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Cuts `boxes` out of an image and resizes each to a `shape`, as one batch. A box is x0 y0 x1 y1, with
    its ends excluded, and `image` has each box's place in a batch of images. Boxes on the device stay
    there and are clipped; they take linear u8 only. The other options are those of `resize`.

    `method` is one of nearest, linear, cubic, area, lanczos4, linear_exact, nearest_exact, lanczos3.
    Refuses what `resize` does, a host box that is empty or leaves the image, and a batch without
    `image`.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20, 30, 40]], "u8")
    >>> wgpix.crop_resize(a, [[0, 0, 4, 1], [2, 0, 3, 1]], (1, 2)).tolist()
    [[[[15], [35]]], [[[30], [30]]]]
    """
    return call(
        "crop_resize",
        (
            a,
            as_boxes(boxes),
            as_integers(shape),
            None if image is None else as_indices_or_array(image),
            method,
            antialias,
            alpha,
        ),
        mask,
        out,
    )


def warp_affine(
    a: ArrayIn,
    matrix: ArrayLike,
    shape: Axes | None = None,
    *,
    method: str = "linear",
    border: str = "constant",
    value: Operand = 0,
    inverse: bool = False,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Moves each pixel (x, y) to where a `matrix` of 2 × 3 takes it, in a result of a `shape` or of the
    image's own. A stack of matrices has one for each image. With `inverse` it maps the result to the
    image instead. A constant border is `value`, and a transparent one is what `out` held.

    `method` is one of nearest, linear, cubic, area, lanczos4, linear_exact, nearest_exact, lanczos3.
    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an empty
    image or result, a matrix of the wrong shape or with a NaN or an infinity, and any method but
    nearest, linear and cubic. The last two need u8, u16, i16 or floats.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20, 30]], "u8")
    >>> wgpix.warp_affine(a, [[1, 0, 0.5], [0, 1, 0]]).tolist()
    [[5, 15, 25]]
    """
    return call(
        "warp_affine",
        (
            a,
            as_matrices(matrix),
            None if shape is None else as_integers(shape),
            method,
            border,
            value,
            inverse,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def warp_perspective(
    a: ArrayIn,
    matrix: ArrayLike,
    shape: Axes | None = None,
    *,
    method: str = "linear",
    border: str = "constant",
    value: Operand = 0,
    inverse: bool = False,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Like `warp_affine`, for a `matrix` of 3 × 3, whose last row divides the others.

    `method` is one of nearest, linear, cubic, area, lanczos4, linear_exact, nearest_exact, lanczos3.
    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an empty
    image or result, a matrix of the wrong shape or with a NaN or an infinity, and any method but
    nearest, linear and cubic. The last two need u8, u16, i16 or floats.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20, 30]], "u8")
    >>> wgpix.warp_perspective(a, [[1, 0, 0], [0, 1, 0], [0, 0, 2]]).tolist()
    [[10, 30, 0]]
    """
    return call(
        "warp_perspective",
        (
            a,
            as_matrices(matrix),
            None if shape is None else as_integers(shape),
            method,
            border,
            value,
            inverse,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def remap(
    a: ArrayIn,
    map_x: ArrayIn,
    map_y: ArrayIn | None = None,
    *,
    method: str = "linear",
    border: str = "constant",
    value: Operand = 0,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Gives each pixel the image's value at the column `map_x` and the row `map_y`. Without `map_y`, the
    last axis of `map_x` has pairs (x, y). Leading axes give each image its own map. Maps of any type
    count as f32, and one that is fused from `indices` takes no memory. The other options are those of
    `warp_affine`.

    `method` is one of nearest, linear, cubic, area, lanczos4, linear_exact, nearest_exact, lanczos3.
    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an empty
    image or map, maps that do not broadcast together or suit the batch, and any method but nearest,
    linear and cubic. The last two need u8, u16, i16 or floats.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20, 30]], "u8")
    >>> places = wgpix.asarray([[[1.5, 0], [0, 0]]], "f32")
    >>> wgpix.remap(a, places).tolist()
    [[25, 10]]
    """
    return call(
        "remap", (a, map_x, map_y, method, border, value, None if axes is None else as_integers(axes)), mask, out
    )


def pyr_down(
    a: ArrayIn,
    *,
    shape: Axes | None = None,
    border: str = "reflect_101",
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Blurs each image with a Gaussian of 5 × 5, and drops every other row and column. Odd sides round up,
    unless `shape` says otherwise.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an empty
    image, a constant or transparent border, a shape that is over a pixel from half the image's, and
    integers of other types than u8, u16 and i16.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 100, 255, 7, 50]], "u8")
    >>> wgpix.pyr_down(a).tolist()
    [[82, 126, 54]]
    """
    return call(
        "pyr_down",
        (a, None if shape is None else as_integers(shape), border, None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def pyr_up(
    a: ArrayIn,
    *,
    shape: Axes | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Doubles the sides of each image, and blurs it with the Gaussian of `pyr_down`. `shape` can make a
    side odd.

    Refuses an empty image, a shape that is over a pixel from twice the image's, and integers of other
    types than u8, u16 and i16.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 80]], "u8")
    >>> wgpix.pyr_up(a, shape=(1, 4)).tolist()
    [[20, 40, 70, 80]]
    """
    return call(
        "pyr_up",
        (a, None if shape is None else as_integers(shape), None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def gaussian_blur(
    a: ArrayIn,
    size: Axes = 0,
    *,
    sigma: float | Sequence[float] | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Blurs with a Gaussian. Its odd `size` and its `sigma` are one number, or one for each axis; where
    either is 0 or left out, it follows from the other. Three `axes` blur a volume.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, a size that is even or above 4095, and a call with neither a size
    nor a sigma.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 10, 40, 90, 160, 250]], "u8")
    >>> wgpix.gaussian_blur(a, 5, sigma=1).tolist()
    [[9, 19, 49, 99, 158, 189]]
    """
    return call(
        "gaussian_blur",
        (a, as_sizes(size), sigma, border, value, None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def box_filter(
    a: ArrayIn,
    size: Axes,
    *,
    anchor: Axes | None = None,
    normalize: bool = True,
    dtype: DTypeLike | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The mean of the window of a `size` around each element, or without `normalize` its sum. This is
    OpenCV's `blur` and `boxFilter`. Three `axes` filter a volume.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, a size of 0 or above 4095, and an anchor outside the window.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 10, 40, 90, 160, 250]], "u8")
    >>> wgpix.box_filter(a, (1, 4)).tolist()
    [[15, 15, 35, 75, 135, 165]]
    """
    return call(
        "box_filter",
        (
            a,
            as_sizes(size),
            None if anchor is None else as_sizes(anchor),
            normalize,
            None if dtype is None else short_name(dtype),
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def correlate(
    a: ArrayIn,
    kernel: ArrayLike,
    *,
    anchor: Axes | None = None,
    delta: float = 0.0,
    dtype: DTypeLike | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The weighted sum of the window around each element, plus `delta`, as OpenCV's `filter2D`. The
    `kernel` is not mirrored, and its `anchor` is its centre unless given.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, an empty kernel, a weight that is not finite, more than 4096
    weights other than zero, and an anchor outside the kernel.

    >>> import wgpix
    >>> a = wgpix.asarray([[10, 20, 60]], "u8")
    >>> wgpix.correlate(a, [[-1, 3, -1]]).tolist()
    [[0, 0, 140]]
    """
    return call(
        "correlate",
        (
            a,
            as_rows(kernel),
            None if anchor is None else as_sizes(anchor),
            delta,
            None if dtype is None else short_name(dtype),
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def correlate_separable(
    a: ArrayIn,
    kernels: ArrayLike | Sequence[ArrayLike],
    *,
    anchor: Axes | None = None,
    delta: float = 0.0,
    dtype: DTypeLike | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Like `correlate`, with one of the `kernels` for each axis, outermost first, or one for all. This is
    OpenCV's `sepFilter2D`. Three `axes` filter a volume.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, another number of kernels, one that is empty or longer than 4095,
    a weight that is not finite, and an anchor outside a kernel.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 16], [0, 0]], "u8")
    >>> wgpix.correlate_separable(a, [0.25, 0.5, 0.25]).tolist()
    [[4, 4], [4, 4]]
    """
    return call(
        "correlate_separable",
        (
            a,
            as_kernels(kernels),
            None if anchor is None else as_sizes(anchor),
            delta,
            None if dtype is None else short_name(dtype),
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def sobel(
    a: ArrayIn,
    order: Axes,
    *,
    size: int = 3,
    scale: float = 1.0,
    delta: float = 0.0,
    dtype: DTypeLike | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Sobel's derivative of an `order` along each axis, times `scale`, plus `delta`. `(0, 1)` is the slope
    along the rows. Give a `dtype` with a sign, or an unsigned image loses all that is negative.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, orders that are all zero or not below the size, and a size that
    is even or above 31.

    >>> import wgpix
    >>> a = wgpix.asarray([[40, 10, 0]], "u8")
    >>> wgpix.sobel(a, (0, 1), dtype="i16").tolist()
    [[0, -160, 0]]
    """
    return call(
        "sobel",
        (
            a,
            as_integers(order),
            size,
            scale,
            delta,
            None if dtype is None else short_name(dtype),
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def scharr(
    a: ArrayIn,
    order: Axes,
    *,
    scale: float = 1.0,
    delta: float = 0.0,
    dtype: DTypeLike | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Like `sobel` of size 3, with weights that are more alike in all directions.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, and orders that do not add up to 1.

    >>> import wgpix
    >>> a = wgpix.asarray([[40, 10, 0]], "u8")
    >>> wgpix.scharr(a, (0, 1), dtype="i16").tolist()
    [[0, -640, 0]]
    """
    return call(
        "scharr",
        (
            a,
            as_integers(order),
            scale,
            delta,
            None if dtype is None else short_name(dtype),
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def laplacian(
    a: ArrayIn,
    *,
    size: int = 1,
    scale: float = 1.0,
    delta: float = 0.0,
    dtype: DTypeLike | None = None,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The sum of the second derivatives along each axis, times `scale`, plus `delta`. A `size` of 1 takes
    5 points, or 7 along three `axes`.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, u16, i16 or floats, and a size that is even or above 31.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 1, 4]], "f32")
    >>> wgpix.laplacian(a).tolist()
    [[2.0, 2.0, -6.0]]
    """
    return call(
        "laplacian",
        (
            a,
            size,
            scale,
            delta,
            None if dtype is None else short_name(dtype),
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def erode(
    a: ArrayIn,
    size: Axes | None = None,
    *,
    shape: str | None = None,
    element: ArrayLike | None = None,
    anchor: Axes | None = None,
    iterations: int = 1,
    border: str = "constant",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The least of the taps around each element: those of a `shape` of some `size`, which is a rectangle
    of 3 unless given, or those where an `element` is not zero. A constant border without a `value`
    takes no part. Three `axes` filter a volume.

    `shape` is one of rect, cross, ellipse, diamond. `border` is one of constant, replicate, reflect,
    reflect_101, wrap, transparent. Refuses a side of 0, or above 4095 with all iterations, an anchor
    outside the window, and an element beside a size or a shape. An element that is no rectangle has two
    axes, at most 4096 taps and at most 1024 iterations.

    >>> import wgpix
    >>> a = wgpix.asarray([[5, 9, 7, 8, 1]], "u8")
    >>> wgpix.erode(a).tolist()
    [[5, 5, 7, 1, 1]]
    """
    return call(
        "erode",
        (
            a,
            None if size is None else as_sizes(size),
            shape,
            None if element is None else as_rows(element),
            None if anchor is None else as_sizes(anchor),
            iterations,
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def dilate(
    a: ArrayIn,
    size: Axes | None = None,
    *,
    shape: str | None = None,
    element: ArrayLike | None = None,
    anchor: Axes | None = None,
    iterations: int = 1,
    border: str = "constant",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Like `erode`, for the greatest.

    `shape` is one of rect, cross, ellipse, diamond. `border` is one of constant, replicate, reflect,
    reflect_101, wrap, transparent. Refuses a side of 0, or above 4095 with all iterations, an anchor
    outside the window, and an element beside a size or a shape. An element that is no rectangle has two
    axes, at most 4096 taps and at most 1024 iterations.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 0, 0], [0, 9, 0], [0, 0, 0]], "u8")
    >>> wgpix.dilate(a, 3, shape="cross").tolist()
    [[0, 9, 0], [9, 9, 9], [0, 9, 0]]
    """
    return call(
        "dilate",
        (
            a,
            None if size is None else as_sizes(size),
            shape,
            None if element is None else as_rows(element),
            None if anchor is None else as_sizes(anchor),
            iterations,
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def morphology(
    a: ArrayIn,
    op: str,
    size: Axes | None = None,
    *,
    shape: str | None = None,
    element: ArrayLike | None = None,
    anchor: Axes | None = None,
    iterations: int = 1,
    border: str = "constant",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """An `op` that is made of erosions and dilations, each with the same element and all the `iterations`.

    `op` is one of erode, dilate, open, close, gradient, tophat, blackhat. `shape` is one of rect,
    cross, ellipse, diamond. `border` is one of constant, replicate, reflect, reflect_101, wrap,
    transparent. Refuses a side of 0, or above 4095 with all iterations, an anchor outside the window,
    and an element beside a size or a shape. An element that is no rectangle has two axes, at most 4096
    taps and at most 1024 iterations.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 9, 0, 7, 7, 7]], "u8")
    >>> wgpix.morphology(a, "open").tolist()
    [[0, 0, 0, 7, 7, 7]]
    """
    return call(
        "morphology",
        (
            a,
            op,
            None if size is None else as_sizes(size),
            shape,
            None if element is None else as_rows(element),
            None if anchor is None else as_sizes(anchor),
            iterations,
            border,
            value,
            None if axes is None else as_integers(axes),
        ),
        mask,
        out,
    )


def median_blur(
    a: ArrayIn,
    size: int,
    *,
    border: str = "replicate",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """The middle value of the square window of an odd `size` around each element. NaN sorts above
    infinity.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses a size that
    is even, or above 31 for 8 bits, 21 for 16-bit integers, 15 for f16 and 32 bits, and 11 for f64.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 2, 200, 4, 5]], "u8")
    >>> wgpix.median_blur(a, 3).tolist()
    [[1, 2, 4, 5, 5]]
    """
    return call("median_blur", (a, size, border, value, None if axes is None else as_integers(axes)), mask, out)


def bilateral_filter(
    a: ArrayIn,
    size: int,
    sigma_color: float,
    sigma_space: float,
    *,
    border: str = "reflect_101",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Blurs but keeps edges: a tap of the disc whose diameter is `size` has a Gaussian weight for its
    distance, and another for its difference in colour. A size of 0 is three times `sigma_space`.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8 or f32 with one channel or three, a size above 63, and a sigma that is not finite.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 10, 40, 90, 160, 250]], "u8")
    >>> wgpix.bilateral_filter(a, 3, 50, 2).tolist()
    [[4, 13, 41, 89, 158, 240]]
    """
    return call(
        "bilateral_filter",
        (a, size, sigma_color, sigma_space, border, value, None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def adaptive_threshold(
    a: ArrayIn,
    size: int,
    *,
    offset: float = 0.0,
    max_value: float = 255.0,
    gaussian: bool = False,
    inverse: bool = False,
    border: str = "replicate",
    value: Operand | None = None,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Gives `max_value` where an element exceeds the mean of its square window minus an `offset`, and 0
    elsewhere, or the `inverse`. The mean may have `gaussian` weights.

    `border` is one of constant, replicate, reflect, reflect_101, wrap, transparent. Refuses an image
    other than u8, a size that is even, below 3 or above 4095, and an offset that is NaN.

    >>> import wgpix
    >>> a = wgpix.asarray([[200, 150, 200, 90, 40, 90]], "u8")
    >>> wgpix.adaptive_threshold(a, 3, offset=25).tolist()
    [[255, 0, 255, 255, 0, 255]]
    """
    return call(
        "adaptive_threshold",
        (a, size, offset, max_value, gaussian, inverse, border, value, None if axes is None else as_integers(axes)),
        mask,
        out,
    )


def canny(
    a: ArrayIn,
    low: float,
    high: float,
    *,
    size: int = 3,
    l2: bool = False,
    axes: Axes | None = None,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Gives 255 on the ridges of the gradient that stay above `low` and somewhere exceed `high`, and 0
    elsewhere. The gradient is Sobel's of a `size`, and its magnitude the sum of its two parts, or with
    `l2` their Euclidean length. Of several channels, each pixel takes the steepest.

    Refuses an image other than u8, a size other than 3, 5 or 7, and a threshold that is NaN.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 0, 0, 100, 100, 100]], "u8")
    >>> wgpix.canny(a, 100, 399).tolist()
    [[0, 0, 255, 0, 0, 0]]
    """
    return call("canny", (a, low, high, size, l2, None if axes is None else as_integers(axes)), mask, out)


class Components(NamedTuple):
    """What `connected_components` finds. Both stay on the device."""

    labels: Array
    count: Array  # type: ignore[assignment]


def connected_components(
    a: ArrayIn, *, connectivity: int = 8, raster_order: bool = False, axes: Axes | None = None
) -> Components:
    """Gives i32 labels for the connected sets of pixels that are not zero, and for each image the count of
    its labels, with the 0 of the background. With a `connectivity` of 4, pixels do not touch at their
    corners. Labels are in OpenCV's order, or with `raster_order` in that of their first pixels, as
    SciPy's are.

    Refuses an image of several channels, and a connectivity other than 4 or 8.

    >>> import wgpix
    >>> a = wgpix.asarray([[9, 0, 9, 9]], "u8")
    >>> [own.tolist() for own in wgpix.connected_components(a)]
    [[[1, 0, 2, 2]], 3]
    """
    return Components(
        *call_for_several(
            "connected_components", (a, connectivity, raster_order, None if axes is None else as_integers(axes))
        )
    )


def distance_transform(
    a: ArrayIn, *, axes: Axes | None = None, mask: ArrayIn | None = None, out: Array | None = None
) -> Array:
    """The exact Euclidean distance from each pixel to the nearest one that is zero, as f32. It is 65536 at
    most, and where there is none.

    Refuses an image of several channels.

    >>> import wgpix
    >>> a = wgpix.asarray([[0, 9, 9, 0, 9]], "u8")
    >>> wgpix.distance_transform(a).tolist()
    [[0.0, 1.0, 1.0, 0.0, 1.0]]
    """
    return call("distance_transform", (a, None if axes is None else as_integers(axes)), mask, out)


def component_stats(labels: ArrayIn, *, count: int | None = None, axes: Axes | None = None) -> Array:
    """An f64 table with a row for each label from 0: left, top, width, height, area, and the centroid's x
    and y. A label without pixels has an area of 0. It waits for the greatest label, unless a `count`
    gives the rows; labels outside those are skipped.

    Refuses labels that are no integers or have several channels.

    >>> import wgpix
    >>> labels = wgpix.asarray([[0, 1, 1]], "i32")
    >>> wgpix.component_stats(labels).tolist()
    [[0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0], [1.0, 0.0, 2.0, 1.0, 2.0, 1.5, 0.0]]
    """
    return call("component_stats", (labels, count, None if axes is None else as_integers(axes)))
