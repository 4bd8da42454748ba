"""Element types, axes and shapes, and host arrays on their way to an engine and back."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core

Axes: TypeAlias = "int | Sequence[int]"

NUMPY_TYPES: dict[str, np.dtype[Any]] = {
    "u8": np.dtype("uint8"),
    "i8": np.dtype("int8"),
    "u16": np.dtype("uint16"),
    "i16": np.dtype("int16"),
    "u32": np.dtype("uint32"),
    "i32": np.dtype("int32"),
    "f16": np.dtype("float16"),
    "f32": np.dtype("float32"),
    "f64": np.dtype("float64"),
}
SHORT_NAMES = {dtype: name for name, dtype in NUMPY_TYPES.items()}


def short_name(dtype: DTypeLike) -> str:
    """Our name for a type. Our names count bits, so "u8" is uint8, not NumPy's uint64."""
    if isinstance(dtype, str) and dtype in NUMPY_TYPES:
        return dtype
    name = SHORT_NAMES.get(np.dtype(dtype).newbyteorder("="))
    if name is None:
        raise TypeError(f"the element type {np.dtype(dtype)} is not supported; use one of {', '.join(NUMPY_TYPES)}")
    return name


def as_list(axes: Axes) -> list[int]:
    """One whole number or several, from anything that holds them."""
    if isinstance(axes, int):
        return [operator.index(axes)]
    # An array gives all its elements at once, so that one on a device is waited for only once.
    held: Any = axes.tolist() if hasattr(axes, "tolist") else axes
    several = isinstance(held, (list, tuple)) or np.ndim(held) > 0
    return [operator.index(axis) for axis in held] if several else [operator.index(held)]


def as_integers(axes: Axes) -> Sequence[int]:
    """The same for the native module, which checks a tuple's items itself."""
    return axes if type(axes) is tuple else as_list(axes)


def as_sizes(sizes: Axes) -> list[int]:
    """The same for a window, whose size is easily mixed up with its taps."""
    if not isinstance(sizes, int) and np.ndim(sizes) > 1:
        raise ValueError("a size is one number, or one for each axis; a matrix of taps goes in `element=`")
    return as_list(sizes)


def as_pairs(widths: ArrayLike) -> list[tuple[int, int]]:
    """NumPy's forms of widths: one number, one pair, or a pair per axis."""
    rows = np.atleast_2d(widths)
    if rows.ndim != 2 or rows.shape[1] not in (1, 2):
        raise ValueError(f"the widths must be a number, a pair, or a pair per axis, not {widths!r}")
    pairs = [(operator.index(row[0]), operator.index(row[-1])) for row in rows]
    if (rows < 0).any():
        raise ValueError(f"the widths {pairs} cannot be negative")
    return pairs


def as_rows(matrix: ArrayLike) -> list[list[float]]:
    """A matrix's rows."""
    rows = np.asarray(matrix, np.float64)
    if rows.ndim != 2:
        raise ValueError(f"a matrix has two axes, but this one has the shape {rows.shape}")
    return [list(row) for row in rows]


def as_matrices(matrices: ArrayLike) -> list[list[list[float]]]:
    """One matrix, or a stack of them with any leading axes."""
    stack = np.asarray(matrices, np.float64)
    if stack.ndim < 2:
        raise ValueError(f"a matrix has two axes, but this one has the shape {stack.shape}")
    return [as_rows(stack[place]) for place in np.ndindex(stack.shape[:-2])]


def as_kernels(kernels: Any) -> list[list[float]]:
    """One kernel, or several of any lengths. Each may be a row or a column."""
    is_column = np.shape(kernels)[1:] == (1,) if hasattr(kernels, "shape") else False
    is_one = is_column or all(np.ndim(weight) == 0 for weight in kernels)
    arrays = [np.asarray(kernel, np.float64) for kernel in ([kernels] if is_one else kernels)]
    for array in arrays:
        if np.squeeze(array).ndim > 1:
            raise ValueError(f"a kernel for one axis is a row or a column, but this one has the shape {array.shape}")
    return [list(array.ravel()) for array in arrays]


def packed(x: ArrayLike) -> NDArray[Any]:
    """A C-ordered array of a supported type. bool is 0 or 255, and int64 must fit int32."""
    foreign = hasattr(x, "__dlpack__") and not hasattr(x, "__array__")
    array = np.from_dlpack(x) if foreign else np.asarray(x)  # type: ignore[arg-type]
    if array.dtype == np.bool_:
        array = np.where(array, np.uint8(255), np.uint8(0))
    elif array.dtype.kind in "iu" and array.dtype.itemsize == 8:
        narrow = array.astype(array.dtype.kind + "4")
        if not np.array_equal(narrow, array):
            raise ValueError(f"{array.dtype} loads as {narrow.dtype}, but {array[narrow != array][0]} does not fit")
        array = narrow
    return np.asarray(array, NUMPY_TYPES[short_name(array.dtype)], order="C")


def bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    """A C-ordered array's memory."""
    return array.reshape(-1).view(np.uint8)


def check_destination(out: NDArray[Any], shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if not isinstance(out, np.ndarray) or out.dtype != dtype:
        raise TypeError(f"out must be a NumPy array of {dtype}, not {getattr(out, 'dtype', type(out).__name__)}")
    if out.shape != shape:
        raise ValueError(f"out must have the shape {shape}, not {out.shape}")


def download(array: _core.ArrayBase, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """Waits for the elements, and returns them in a new NumPy array, or in `out`."""
    if out is None:
        out = np.empty(array.shape, NUMPY_TYPES[array._type_name])
    else:
        check_destination(out, array.shape, NUMPY_TYPES[array._type_name])
        if not out.flags.carray:
            out[...] = download(array)
            return out
    array._read_into(out)
    return out
