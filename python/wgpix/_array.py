"""Arrays, and when their values are computed.

Calls are eager, except inside `fuse`. There a result stays a recipe until something needs its
memory, and recipes that read an array are evaluated before that array is written.
"""

from __future__ import annotations

import math
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._engine import Engine, get_engine
from ._types import NUMPY_TYPES, Axes, as_list, as_shape, bytes_of, packed, short_name

ArrayIn: TypeAlias = "Array | NDArray[Any]"
Operand: TypeAlias = "Array | NDArray[Any] | float | np.number[Any] | Sequence[float]"
_View: TypeAlias = Callable[[_core.Value], _core.Value]


class _Trace(threading.local):
    """The recipes of the `fuse` call that this thread is in."""

    pending: list[weakref.ref[Array]] | None = None


trace = _Trace()


def _operator(function: Callable[..., _core.Value], *rest: None) -> tuple[Callable[[Array, Operand], Array], ...]:
    """An operator's plain, reflected and in-place methods."""

    def plain(self: Array, other: Operand) -> Array:
        if not isinstance(other, _OPERAND_TYPES):
            return NotImplemented  # type: ignore[no-any-return]
        engine = self._engine
        return finish(engine, function(self._now(), operand(other, engine), *rest))

    def reflected(self: Array, other: Operand) -> Array:
        return call(function, (other, self), *rest)

    def in_place(self: Array, other: Operand) -> Array:
        return call(function, (self, other), *rest, out=self)

    return plain, reflected, in_place


class Array:
    """Elements on an engine. Make one with `asarray`, `zeros` or `full`.

    Slices are views, as in NumPy. Operators saturate, as in OpenCV, and comparisons give uint8
    255 or 0. Nothing waits for the device until the elements are read.
    """

    __slots__ = ("__weakref__", "_engine", "_source", "_value")
    __module__ = "wgpix"
    # Makes `ndarray + Array` ours to compute.
    __array_priority__ = 100

    def __init__(self, engine: Engine, value: _core.Value, source: tuple[Array, _View] | None = None) -> None:
        self._engine = engine
        self._value = value
        # What this is a view of, while that is still a recipe.
        self._source = source

    def _now(self) -> _core.Value:
        return self._value if self._source is None else self._source[1](self._source[0]._now())

    def _stored(self) -> _core.Value:
        if self._source is not None:
            self._value, self._source = self._source[1](self._source[0]._stored()), None
        elif not self._value.is_stored:
            self._value = self._value.eval()
        return self._value

    def _view(self, view: _View) -> Array:
        value = view(self._now())
        if value.is_stored:
            return Array(self._engine, value)
        recipe = Array(self._engine, value, (self, view))
        if trace.pending is not None:
            trace.pending.append(weakref.ref(recipe))
        return recipe

    def _write(self, value: _core.Operand, mask: _core.Operand | None, spared: Array | None = None) -> None:
        pending = trace.pending
        if pending is not None and self._source is None and not self._value.is_stored and mask is None:
            # A recipe that is overwritten whole needs no memory of its own.
            if isinstance(value, _core.Value) and (value.shape, value.dtype) == (self._value.shape, self._value.dtype):
                self._value = _core.copy(value)
                return
        destination = self._stored()
        for other in alive(pending) if pending else ():
            if other is not spared and not other._now().is_stored and other._now().reads(destination):
                other._stored()
        destination.assign(value, mask)

    @property
    def engine(self) -> Engine:
        """The engine that holds the elements."""
        return self._engine

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""
        return tuple(self._value.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements, as NumPy's."""
        return NUMPY_TYPES[self._value.dtype]

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The bytes of the elements."""
        return self.size * self.dtype.itemsize

    @property
    def T(self) -> Array:
        """A view with the axes in reverse order."""
        return self._view(_core.Value.transposed)

    def reshape(self, *shape: Axes) -> Array:
        """A view under another shape, in which one extent may be -1. Fails where no view exists."""
        extents = [extent for part in shape for extent in as_list(part)]
        if extents.count(-1) == 1:
            extents[extents.index(-1)] = self.size // max(-math.prod(extents), 1)
        checked = as_shape(extents)
        return self._view(lambda value: value.reshape(checked))

    def copy(self) -> Array:
        """A new, packed array of the same elements."""
        return finish(self._engine, _core.copy(self._now()))

    def astype(self, dtype: DTypeLike) -> Array:
        """The elements in another type, rounded to even and saturated, unlike NumPy's."""
        return call(_core.convert, (self,), short_name(dtype), 1.0, 0.0)

    def numpy(self) -> NDArray[Any]:
        """Waits for the elements, and returns them in a new NumPy array."""
        host = np.empty(self.shape, self.dtype)
        if host.size:
            self._stored().read_into(bytes_of(host))
        return host

    def item(self) -> int | float:
        """The one element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one value; use count_nonzero, or .numpy()")
        number: int | float = self.numpy().item()
        return number

    def tolist(self) -> Any:
        """The elements as nested lists."""
        return self.numpy().tolist()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a wgpix array cannot reach NumPy without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        if copy is False:
            raise BufferError("a wgpix array cannot be exported without a copy")
        return self.numpy().__dlpack__(**{name: value for name, value in options.items() if value is not None})

    def __dlpack_device__(self) -> tuple[int, int]:
        # Exports are copies on the host.
        return (1, 0)

    def __reduce__(self) -> tuple[Any, ...]:
        return asarray, (self.numpy(),)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __getitem__(self, key: Any) -> Array:
        keys = key if isinstance(key, tuple) else (key,)
        return self._view(lambda value: value.slice(keys))

    def __setitem__(self, key: Any, value: Operand) -> None:
        view = self[key]
        recipe = (
            isinstance(value, Array)
            and value._source is None
            and not value._value.is_stored
            and value.shape == view.shape
        )
        if not recipe or trace.pending is None:
            return view._write(operand(value, self._engine), None)
        # The caller's recipe may read this array. Afterwards the view holds its value, so it
        # needs no kernel of its own to outlive the write.
        assert isinstance(value, Array)
        view._stored()
        view._write(value._now(), None, spared=value)
        if not value._value.is_stored:
            value._value = _core.copy(view._now())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __repr__(self) -> str:
        small = self.size <= 24 and self._value.is_stored
        elements = np.array2string(self.numpy(), separator=", ", prefix="wgpix.Array(") + ", " if small else ""
        return f"wgpix.Array({elements}shape={self.shape}, dtype={self.dtype}, backend={self._engine.backend})"

    __add__, __radd__, __iadd__ = _operator(_core.add, None)
    __sub__, __rsub__, __isub__ = _operator(_core.subtract, None)
    __mul__, __rmul__, __imul__ = _operator(_core.multiply, None, None)
    __truediv__, __rtruediv__, __itruediv__ = _operator(_core.divide, None, None)
    __and__, __rand__, __iand__ = _operator(_core.bitwise_and)
    __or__, __ror__, __ior__ = _operator(_core.bitwise_or)
    __xor__, __rxor__, __ixor__ = _operator(_core.bitwise_xor)
    __lt__ = _operator(_core.less)[0]
    __le__ = _operator(_core.less_equal)[0]
    __gt__ = _operator(_core.greater)[0]
    __ge__ = _operator(_core.greater_equal)[0]
    __eq__ = _operator(_core.equal)[0]  # type: ignore[assignment]
    __ne__ = _operator(_core.not_equal)[0]  # type: ignore[assignment]

    def __invert__(self) -> Array:
        return call(_core.bitwise_not, (self,))

    def __abs__(self) -> Array:
        return call(_core.abs, (self,))

    def __neg__(self) -> Array:
        # Subtracting from -0 negates zeros too.
        return call(_core.subtract, (-0.0, self), None)


_OPERAND_TYPES = (Array, int, float, np.ndarray, np.generic, list, tuple)
_NUMBER_TYPES = (int, float, np.number, np.bool_)


def asarray(x: ArrayLike, dtype: DTypeLike | None = None, *, engine: Engine | None = None) -> Array:
    """Copies any NumPy array, or what NumPy can make one of, to an engine.

    bool becomes uint8 0 or 255, and int64 becomes int32 if every value fits. `dtype` converts as
    `convert` does. A wgpix array is returned as it is, unless it has to move or be converted.
    """
    if not isinstance(x, Array) or engine not in (None, x._engine):
        host, engine = packed(x), engine or get_engine()
        x = Array(engine, engine._core.upload(bytes_of(host), host.shape, short_name(host.dtype)))
    return x if dtype is None or short_name(dtype) == x._value.dtype else x.astype(dtype)


def operand(x: Operand, engine: Engine) -> _core.Operand:
    if isinstance(x, Array):
        return x._value if x._source is None else x._now()
    if isinstance(x, _NUMBER_TYPES):
        return float(x)
    if isinstance(x, (list, tuple)):
        return list(x)
    return asarray(x, engine=engine)._now()


def engine_of(operands: Sequence[object]) -> Engine:
    for x in operands:
        if isinstance(x, Array):
            return x._engine
    return get_engine()


def alive(pending: list[weakref.ref[Array]]) -> list[Array]:
    return [array for reference in pending if (array := reference()) is not None]


def finish(engine: Engine, value: _core.Value, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
    """The array that a call returns."""
    if out is not None:
        if not isinstance(out, Array):
            raise TypeError(f"out must be a wgpix array, not {type(out).__name__}")
        out._write(value, None if mask is None else operand(mask, engine))
        return out
    if mask is not None:
        value = value.mask(operand(mask, engine))
    pending = trace.pending
    if pending is None:
        return Array(engine, value.eval())
    array = Array(engine, value)
    pending.append(weakref.ref(array))
    return array


def call(
    function: Callable[..., _core.Value],
    operands: Sequence[Operand],
    *rest: object,
    mask: ArrayIn | None = None,
    out: Array | None = None,
) -> Array:
    """Calls a native function with its operands, then its other arguments."""
    first = operands[0]
    engine = first._engine if isinstance(first, Array) else engine_of((*operands, out, mask))
    # One and two operands are spelled out, because a comprehension is slow beside a small call.
    if len(operands) == 1:
        value = function(operand(first, engine), *rest)
    elif len(operands) == 2:
        value = function(operand(first, engine), operand(operands[1], engine), *rest)
    else:
        value = function(*[operand(x, engine) for x in operands], *rest)
    return finish(engine, value, mask, out)
