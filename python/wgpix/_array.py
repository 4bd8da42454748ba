"""Arrays, and the calls that make them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _methods, _picture
from ._cuda import DEFAULT_STREAM, CudaArray, is_on_cuda
from ._engine import Engine, get_engine
from ._host_arguments import host_arguments
from ._types import NUMPY_TYPES, SHORT_NAMES, Axes, as_list, as_rows, check_destination, download, short_name

ArrayIn: TypeAlias = "Array | NDArray[Any]"
Operand: TypeAlias = "Array | NDArray[Any] | float | np.number[Any] | Sequence[float]"


def _operator(name: str) -> tuple[Callable[[Array, Operand], Array], ...]:
    """An operator's plain, reflected and in-place methods."""

    def plain(self: Array, other: Operand) -> Array:
        if not isinstance(other, _OPERAND_TYPES):
            return NotImplemented  # type: ignore[no-any-return]
        return call(name, (self, other))

    def reflected(self: Array, other: Operand) -> Array:
        return call(name, (other, self))

    def in_place(self: Array, other: Operand) -> Array:
        return call(name, (self, other), out=self)

    return plain, reflected, in_place


def _giving_tests(method: Callable[[Array, Operand], Array], always: bool = False) -> Callable[[Array, Operand], Array]:
    """Marks a comparison's result as one, and so too what bit operations make of that."""

    def marking(self: Array, other: Operand) -> Array:
        result = method(self, other)
        if result is not NotImplemented:
            result._is_test = always or (self._is_test and getattr(other, "_is_test", False))
        return result

    return marking


def _operator_beside_numpy(name: str, on_host: Callable[[Any, Any], Any]) -> tuple[Callable[[Array, Any], Any], ...]:
    """Like `_operator`, for those that NumPy computes on the host if the other operand is its own."""
    plain, reflected, in_place = _operator(name)

    def unless_numpy(method: Callable[[Array, Operand], Array], step: int) -> Callable[[Array, Any], Any]:
        def chosen(self: Array, other: Any) -> Any:
            if isinstance(other, np.ndarray | np.generic):
                return on_host(*(self.numpy(), other)[::step])
            return method(self, other)

        return chosen

    return unless_numpy(plain, 1), unless_numpy(reflected, -1), unless_numpy(in_place, 1)


class Array(_core.ArrayBase):
    """Elements on an engine. Make one with `asarray`, `zeros` or `full`.

    Slices are views, as in NumPy. Operators saturate, as in OpenCV, and comparisons give uint8
    255 or 0. Nothing waits for the device until the elements are read.
    """

    __slots__ = ("__weakref__",)
    __module__ = "wgpix"
    # Makes `ndarray + Array` ours to compute.
    __array_priority__ = 100

    @property
    def engine(self) -> Engine:
        """The engine that holds the elements."""
        return self._engine

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements, as NumPy's."""
        return NUMPY_TYPES[self._type_name]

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
        return self._transposed()

    def reshape(self, *shape: Axes) -> Array:
        """A view under another shape, in which one extent may be -1. Fails where no view exists."""
        return call("reshape", (self, [extent for part in shape for extent in as_list(part)]))

    def copy(self) -> Array:
        """A new, packed array of the same elements."""
        return call("copy", (self,))

    def astype(self, dtype: DTypeLike) -> Array:
        """The elements in another type, rounded to even and saturated, unlike NumPy's."""
        return call("convert", (self, short_name(dtype)))

    sum = _methods.sum
    mean = _methods.mean
    std = _methods.std
    min = _methods.min
    max = _methods.max
    argmin = _methods.argmin
    argmax = _methods.argmax
    any = _methods.any
    all = _methods.all
    clip = _methods.clip
    round = _methods.round
    transpose = _methods.transpose
    squeeze = _methods.squeeze
    ravel = _methods.ravel
    flatten = _methods.flatten
    tobytes = _methods.tobytes
    _repr_png_ = _picture.png_of

    def numpy(self, *, dtype: DTypeLike | None = None, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """Waits for the elements, and returns them in a new NumPy array, or in `out`.

        `dtype=bool` gives a mask that NumPy can index with: true where an element is not zero. Any of
        wgpix's types converts as `astype` does, and another type must be able to hold every value.
        `out` must have the result's shape and type.
        """
        if dtype is None:
            few = self._read_if_few() if out is None else None
            return download(self, out) if few is None else few
        wanted = NUMPY_TYPES.get(dtype, dtype) if isinstance(dtype, str) else dtype
        if np.dtype(wanted) in SHORT_NAMES:
            return self.astype(wanted).numpy(out=out)
        host = self.numpy().astype(wanted, casting="unsafe" if np.dtype(wanted) == np.bool_ else "safe")
        if out is None:
            return host
        check_destination(out, host.shape, host.dtype)
        out[...] = host
        return out

    def cuda(self) -> CudaArray:
        """Waits for the elements, and returns them in CUDA's memory, for `torch.from_dlpack` and the like.

        Inside a fused function they are computed straight into that memory, and otherwise copied on the
        device. Later writes on one side do not reach the other.

        Raises RuntimeError unless the engine is an NVIDIA GPU, through Vulkan on Linux.
        """
        return CudaArray(self._cuda(), self.shape, self.dtype)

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
        if keys and _methods.is_mask(keys[0]):
            raise TypeError(
                "a mask can select elements only to write them; use `mask=` or `where`, or index `.numpy()`"
            )
        return self._slice(keys)

    def __setitem__(self, key: Any, value: Operand) -> None:
        keys = key if isinstance(key, tuple) else (key,)
        if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype != self.dtype:
            # People write a colour as `np.array([0, 0, 255])`.
            value = value.tolist()
        if keys and _methods.is_mask(keys[0]):
            return _methods.assign_where(self, keys, value)
        view = self._slice(keys)
        _write(view, view._assign, value)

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

    def __index__(self) -> int:
        if self.shape or self.dtype.kind == "f":
            raise TypeError(f"only one integer is an index, not an array of {self.dtype} and shape {self.shape}")
        return int(self)

    def __float__(self) -> float:
        return float(self.item())

    def __round__(self, digits: int | None = None) -> int | float:
        return round(self.item(), digits)

    def __format__(self, form: str) -> str:
        return format(self.item(), form) if form else str(self)

    def __str__(self) -> str:
        return repr(self) if self.shape else str(self.numpy())

    def __sizeof__(self) -> int:
        # Dask plans its workers' memory by this.
        return object.__sizeof__(self) + self.nbytes

    def __repr__(self) -> str:
        small = self.size <= _MOST_ELEMENTS_SHOWN
        elements = np.array2string(self.numpy(), separator=", ", prefix="wgpix.Array(") + ", " if small else ""
        return f"wgpix.Array({elements}shape={self.shape}, dtype={self.dtype}, backend={self._engine.backend})"

    __add__, __radd__, __iadd__ = _operator("add")
    __sub__, __rsub__, __isub__ = _operator("subtract")
    __mul__, __rmul__, __imul__ = _operator("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operator("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operator_beside_numpy("floor_divide", operator.floordiv)
    __mod__, __rmod__, __imod__ = _operator_beside_numpy("remainder", operator.mod)
    __pow__, __rpow__, __ipow__ = _operator_beside_numpy("power", operator.pow)
    __lshift__, __rlshift__, __ilshift__ = _operator_beside_numpy("shift_left", operator.lshift)
    __rshift__, __rrshift__, __irshift__ = _operator_beside_numpy("shift_right", operator.rshift)
    __and__, __rand__, __iand__ = map(_giving_tests, _operator("bitwise_and"))
    __or__, __ror__, __ior__ = map(_giving_tests, _operator("bitwise_or"))
    __xor__, __rxor__, __ixor__ = map(_giving_tests, _operator("bitwise_xor"))
    __lt__ = _giving_tests(_operator("less")[0], always=True)
    __le__ = _giving_tests(_operator("less_equal")[0], always=True)
    __gt__ = _giving_tests(_operator("greater")[0], always=True)
    __ge__ = _giving_tests(_operator("greater_equal")[0], always=True)
    __eq__ = _giving_tests(_operator("equal")[0], always=True)  # type: ignore[assignment]
    __ne__ = _giving_tests(_operator("not_equal")[0], always=True)  # type: ignore[assignment]

    def __invert__(self) -> Array:
        result = call("bitwise_not", (self,))
        result._is_test = self._is_test
        return result

    def __abs__(self) -> Array:
        return call("abs", (self,))

    def __neg__(self) -> Array:
        # Subtracting from -0 negates zeros too.
        return call("subtract", (-0.0, self))


_OPERAND_TYPES = (Array, int, float, np.ndarray, np.generic, list, tuple)
_MOST_ELEMENTS_SHOWN = 24


def asarray(x: ArrayLike, dtype: DTypeLike | None = None, *, engine: Engine | None = None) -> Array:
    """Copies any NumPy array, or what NumPy can make one of, to an engine.

    bool becomes uint8 0 or 255, and int64 becomes int32 if every value fits. `dtype` converts as
    `convert` does. A wgpix array is returned as it is, unless it has to move or be converted. A tensor
    in CUDA's memory is copied as by `from_dlpack`.

    Refuses other element types, such as complex, and more than six axes.

    >>> import wgpix
    >>> wgpix.asarray([[1, 300]], "u8").tolist()
    [[1, 255]]
    """
    if not isinstance(x, Array | np.ndarray) and is_on_cuda(x):
        x = from_dlpack(x, engine=engine)
    if not isinstance(x, Array) or engine not in (None, x._engine):
        x = (engine or get_engine())._upload(x)
    return x if dtype is None or short_name(dtype) == x._type_name else x.astype(dtype)


def from_dlpack(x: Any, *, engine: Engine | None = None) -> Array:
    """Copies another library's tensor to an engine. One in CUDA's memory is copied once, on the device.

    The copy comes after the work so far on that library's current stream, and is complete when this returns.

    Refuses a tensor of CUDA's unless the engine is that same GPU, and element types that wgpix lacks.

    >>> import numpy, wgpix
    >>> wgpix.from_dlpack(numpy.uint8([1, 2])).tolist()
    [1, 2]
    """
    if isinstance(x, Array):
        return asarray(x, engine=engine)
    if not is_on_cuda(x):
        return asarray(np.from_dlpack(x), engine=engine)
    engine = engine or get_engine()
    copy, is_bool = engine._core.copy_from_cuda(x.__dlpack__(stream=DEFAULT_STREAM), engine)
    return copy != 0 if is_bool else copy


def engine_of(arguments: Sequence[object]) -> Engine:
    """The engine of the first wgpix array among some arguments, or in a list among them."""
    for x in arguments:
        if isinstance(x, Array):
            return x._engine
    listed = (item for x in arguments if isinstance(x, list | tuple) for item in x)
    return next((item._engine for item in listed if isinstance(item, Array)), None) or get_engine()


def as_axes_or_array(axes: Axes | Array) -> list[int] | Array:
    """Axes stay on the device, unless they are there only as a NumPy argument of a fused call."""
    if isinstance(axes, Array) and axes._identity not in host_arguments:
        return axes
    return as_list(axes)  # type: ignore[arg-type]


def as_indices_or_array(indices: Axes | ArrayIn) -> list[int] | ArrayIn:
    """Likewise for indices. A NumPy array of several axes goes to the device."""
    if isinstance(indices, Array | np.ndarray) and indices.ndim > 1:
        return indices
    return as_axes_or_array(indices)  # type: ignore[arg-type]


def as_boxes(boxes: ArrayLike | Array) -> list[list[float]] | Array:
    """Likewise for boxes."""
    if isinstance(boxes, Array) and boxes._identity not in host_arguments:
        return boxes
    rows = np.asarray(boxes)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 4):
        raise ValueError(f"crop_resize: the boxes must be [K, 4], not {list(rows.shape)}")
    return as_rows(rows.reshape(-1, 4))


def as_shape(x: Axes | ArrayIn) -> list[int]:
    """A shape, or an image's own."""
    return list(x.shape) if isinstance(x, Array | np.ndarray) and x.ndim > 1 else as_list(x)  # type: ignore[arg-type]


def _call(name: str, arguments: tuple[object, ...], mask: ArrayIn | None, out: Array | None) -> Array:
    """Calls an operation of the catalogue, on the engine of its arrays."""
    engine = engine_of((*arguments, out, mask))
    if out is None:
        result: Array = engine._core.call(name, arguments, mask, None, engine)
        return result
    return write_to(out, engine._core.call, name, arguments, mask, out, engine)


call = _core.Caller(host_arguments, _call).call


def write_to(out: Array, write: Callable[..., object], *arguments: object) -> Array:
    """Runs a call that has an `out`, and returns that."""
    if not isinstance(out, Array):
        raise TypeError(f"out must be a wgpix array, not {type(out).__name__}")
    _write(out, write, *arguments)
    return out


def create(name: str, arguments: tuple[object, ...], engine: Engine | None) -> Array:
    """Calls an operation that makes an array on an engine, or on the current one."""
    engine = engine or get_engine()
    result: Array = engine._core.call(name, arguments, None, None, engine)
    return result


def query(name: str, arguments: tuple[object, ...]) -> Any:
    """Calls an operation that gives host values: a number, a tuple of a record's fields, a list of those, or None."""
    engine = engine_of(arguments)
    return engine._core.call(name, arguments, None, None, engine)


def call_for_several(name: str, arguments: tuple[object, ...]) -> list[Array]:
    """Calls an operation that gives several arrays."""
    results: list[Array] = query(name, arguments)
    return results


def _write(destination: Array, write: Callable[..., object], *arguments: object) -> None:
    """Runs a write, which may be to the copy of a NumPy argument."""
    host = host_arguments.get(destination._identity) if host_arguments else None
    if host is not None:
        host.before_write()
    write(*arguments)
    if host is not None:
        host.after_write()
