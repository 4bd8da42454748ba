"""NumPy's methods, for wgpix arrays. Each is a few of wgpix's functions, and follows their rules."""

from __future__ import annotations

import builtins
import functools
import math
import sys
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar

import numpy as np
from numpy.typing import DTypeLike

# The package imports this module before its functions, so they are looked up when they are called.
import wgpix

from ._types import Axes, as_list

if TYPE_CHECKING:
    from ._array import Array, Operand

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _on_host_for_numpy(method: Callable[Concatenate[Array, _P], _R]) -> Callable[Concatenate[Array, _P], _R]:
    """`np.sum(a)` calls `a.sum` if there is one, and has to give NumPy's own result on the host.

    The arguments cannot tell NumPy's calls from others. `__array_function__` could, but Dask and xarray would then
    take a wgpix array for one that follows NumPy's rules.
    """

    @functools.wraps(method)
    def chosen(a: Array, /, *args: _P.args, **keywords: _P.kwargs) -> _R:
        if sys._getframe(1).f_globals.get("__name__", "").startswith("numpy."):
            result: _R = getattr(a.numpy(), method.__name__)(*args, **keywords)
            return result
        return method(a, *args, **keywords)

    return chosen


def _in_one_kernel(compute: Callable[[], Array]) -> Array:
    return wgpix.fuse(compute)()


def _warn_if_test(a: Array, method: str) -> None:
    if a._is_test:
        message = f"a comparison gives 255 or 0, so its {method} is 255 times NumPy's; use wgpix.count_nonzero"
        warnings.warn(message, RuntimeWarning, stacklevel=4)


@_on_host_for_numpy
def sum(a: Array, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    """As `wgpix.sum`."""
    _warn_if_test(a, "sum")
    return wgpix.sum(a, axis, keepdims=keepdims, dtype=dtype)


@_on_host_for_numpy
def mean(a: Array, axis: Axes | None = None, dtype: DTypeLike | None = None, *, keepdims: bool = False) -> Array:
    """As `wgpix.mean`."""
    _warn_if_test(a, "mean")
    return wgpix.mean(a, axis, keepdims=keepdims, dtype=dtype)


@_on_host_for_numpy
def std(
    a: Array, axis: Axes | None = None, dtype: DTypeLike | None = None, *, ddof: float = 0, keepdims: bool = False
) -> Array:
    """As `wgpix.std`, with `ddof` fewer degrees of freedom."""
    if ddof == 0:
        return wgpix.std(a, axis=axis, keepdims=keepdims, dtype=dtype)
    plain = wgpix.std(a, axis=axis, keepdims=keepdims)
    count = a.size / (plain.size or 1)
    return wgpix.multiply(plain, math.sqrt(count / (count - ddof)) if count > ddof else math.inf, dtype=dtype)


@_on_host_for_numpy
def min(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """As `wgpix.min`."""
    return wgpix.min(a, axis, keepdims=keepdims)


@_on_host_for_numpy
def max(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """As `wgpix.max`."""
    return wgpix.max(a, axis, keepdims=keepdims)


@_on_host_for_numpy
def argmin(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """As `wgpix.argmin`."""
    return wgpix.argmin(a, axis=axis, keepdims=keepdims)


@_on_host_for_numpy
def argmax(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """As `wgpix.argmax`."""
    return wgpix.argmax(a, axis=axis, keepdims=keepdims)


@_on_host_for_numpy
def any(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """255 where some element is not zero, else 0."""
    return _in_one_kernel(lambda: wgpix.count_nonzero(a, axis, keepdims=keepdims) != 0)


@_on_host_for_numpy
def all(a: Array, axis: Axes | None = None, *, keepdims: bool = False) -> Array:
    """255 where no element is zero, else 0."""
    return _in_one_kernel(lambda: wgpix.count_nonzero(wgpix.equal(a, 0), axis, keepdims=keepdims) == 0)


@_on_host_for_numpy
def clip(a: Array, min: Operand | None = None, max: Operand | None = None, out: Array | None = None) -> Array:
    """The elements within two bounds, of which either may be None."""
    if min is None:
        return wgpix.copy(a, out=out) if max is None else wgpix.minimum(a, max, out=out)
    return wgpix.maximum(a, min, out=out) if max is None else wgpix.clamp(a, min, max, out=out)


@_on_host_for_numpy
def round(a: Array, decimals: int = 0, out: Array | None = None) -> Array:
    """The elements to so many decimal places, with ties to even. The type stays."""
    if decimals == 0 or (decimals > 0 and a.dtype.kind != "f"):
        return wgpix.round(a, out=out)
    scale = 10.0 ** abs(decimals)
    there, back = (wgpix.multiply, wgpix.divide) if decimals > 0 else (wgpix.divide, wgpix.multiply)
    return _in_one_kernel(lambda: back(wgpix.round(there(a, scale)), scale, out=out))


@_on_host_for_numpy
def transpose(a: Array, *axes: Axes | None) -> Array:
    """A view with the axes in some order, or else in reverse."""
    order = [axis for part in axes if part is not None for axis in as_list(part)]
    return wgpix.permute(a, order) if order else a.T


@_on_host_for_numpy
def squeeze(a: Array, axis: Axes | None = None) -> Array:
    """A view without some axes of one index, or else without all of those."""
    dropped = [own for own, extent in enumerate(a.shape) if extent == 1] if axis is None else as_list(axis)
    key: list[Any] = [slice(None)] * a.ndim
    for own in dropped:
        if not -a.ndim <= own < a.ndim or a.shape[own] != 1:
            raise ValueError(f"squeeze: the shape {a.shape} has no axis {own} of one index")
        key[own] = 0
    return a[tuple(key)]


def ravel(a: Array) -> Array:
    """The elements along one axis: as a view if their strides allow that, and else as a copy."""
    try:
        return a.reshape(a.size)
    except ValueError:
        return a.flatten()


def flatten(a: Array) -> Array:
    """A copy of the elements along one axis."""
    return a.copy().reshape(a.size)


def tobytes(a: Array, order: Literal["C", "F"] = "C") -> bytes:
    """Waits for the elements, and returns their bytes."""
    return a.numpy().tobytes(order)


def where(condition: Operand, a: Operand, b: Operand) -> Array:
    """`a` where a condition is not zero, and else `b`. All three broadcast by NumPy's rule, unlike `select`'s mask.

    Refuses shapes that do not broadcast, and arrays of two types.

    >>> import wgpix
    >>> a = wgpix.asarray([[1, 200], [30, 4]], "u8")
    >>> wgpix.where(a[0] > 9, a, 0).tolist()
    [[0, 200], [0, 4]]
    """
    given = (condition, a, b)
    shape = np.broadcast_shapes(*map(np.shape, given))
    engine = next((own.engine for own in given if isinstance(own, wgpix.Array)), None)
    test = wgpix.asarray(condition, engine=engine)
    return _in_one_kernel(lambda: wgpix.select(wgpix.broadcast(test != 0, shape), a, b))


def is_mask(index: object) -> bool:
    """Whether an index selects elements: NumPy's bools, or what those become on the device."""
    if isinstance(index, np.ndarray):
        return index.ndim > 0 and index.dtype == np.bool_
    return isinstance(index, wgpix.Array) and index.ndim > 0 and index.dtype.itemsize == 1


def assign_where(a: Array, key: tuple[Any, ...], value: Operand) -> None:
    """`a[mask, ...] = value`."""
    mask, *others = key
    if mask.shape != a.shape[: mask.ndim]:
        raise IndexError(f"a mask of shape {mask.shape} does not match the leading axes of {a.shape}")
    view = a[(slice(None),) * mask.ndim + tuple(others)]
    given, each = np.shape(value), view.shape[mask.ndim :]
    if len(given) > len(each) or not builtins.all(n in (1, m) for n, m in zip(given[::-1], each[::-1], strict=False)):
        raise ValueError(
            f"a mask selects elements of shape {each}, but the value has the shape {given}; "
            "to take those of another image, use wgpix.copy(other, mask=mask, out=a)"
        )
    _in_one_kernel(lambda: wgpix.select(mask, value, view, out=view))
