"""Reads arguments as OpenCV 5.1 does, and returns results in the form that its callers expect.

An image of three axes has channels on the last. Any other has one channel, and all its axes are spatial.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from enum import Enum, auto
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _functions as ops
from ._array import Array, Operand, asarray, engine_of
from ._cv_flags import BORDER_ISOLATED, CV_32U
from ._fuse import fuse
from ._types import bytes_of

Mat: TypeAlias = "Array | NDArray[Any]"
Shape: TypeAlias = tuple[int, ...]

_P = ParamSpec("_P")
_T = TypeVar("_T")

#: The NumPy arrays that the call in progress reads where they are. It may, if it leaves nothing on the device.
_lent: ContextVar[list[NDArray[Any]] | None] = ContextVar("lent", default=None)

_ARRAY_TYPES = (Array, np.ndarray)
_DEPTHS = dict(enumerate(["u8", "i8", "u16", "i16", "i32", "f32", "f64", "f16"])) | {CV_32U: "u32"}
_BORDERS = dict(enumerate("constant replicate reflect wrap reflect_101 transparent".split()))

#: The values of OpenCV's Scalar.
SCALAR_LENGTH = 4


class Rule(Enum):
    """Which short vectors a function takes for a scalar, rather than broadcasting them."""

    #: Those that do not broadcast.
    BROADCAST = auto()
    #: Also those of one axis: `add`, `subtract`, `multiply`, `divide` and `absdiff`.
    ARITHMETIC = auto()
    #: All of them: the bounds of `inRange`.
    BOUNDS = auto()


def _called(ends_on_host: bool, function: Callable[_P, _T], *args: _P.args, **keywords: _P.kwargs) -> _T:
    token = _lent.set((_lent.get() or []) if ends_on_host else None)
    try:
        return function(*args, **keywords)
    finally:
        _lent.reset(token)


def reads_at_once(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Marks a function whose result is on the host, unless an argument is on the device."""

    @functools.wraps(function)
    def marked(*args: _P.args, **keywords: _P.kwargs) -> _T:
        given = (x for own in (*args, *keywords.values()) for x in (own if isinstance(own, list | tuple) else [own]))
        return _called(not any(isinstance(x, Array) for x in given), function, *args, **keywords)

    return marked


def is_bool(x: object) -> bool:
    return isinstance(x, np.ndarray) and x.dtype == np.bool_


def counted(x: Mat) -> Mat:
    """A NumPy array of bool as 0 and 1, where wgpix would load 0 and 255."""
    return np.asarray(x, np.uint8) if is_bool(x) else x


def image_of(x: Mat, *others: object) -> Array:
    """An image on the device, on the engine of the others. One channel has no axis of its own."""
    if isinstance(x, Array):
        image = x
    elif (lent := _lent.get()) is None:
        image = asarray(x, engine=engine_of(others))
    else:
        image = engine_of(others)._borrow(x)
        lent.append(x)
    return image[..., 0] if image.ndim == 3 and image.shape[2] == 1 else image


def one_image(function: str, image: Array) -> Array:
    """One image, in which a vector is a row."""
    if image.ndim > 3:
        raise ValueError(
            f"{function} takes one image, not an array of rank {image.ndim} with shape {image.shape}; "
            "wgpix's own functions, such as wgpix.flip and wgpix.resize, take batches and any axes"
        )
    return image[(None,) * (2 - image.ndim)]


def channels_of(image: Mat) -> int:
    return image.shape[2] if image.ndim == 3 else 1


def _spatial(image: Mat) -> Shape:
    return image.shape[:2] if image.ndim == 3 else image.shape


def _broadcasts(a: Shape, b: Shape) -> bool:
    """Whether NumPy's rule joins two shapes."""
    return all(m == n or 1 in (m, n) for m, n in zip(reversed(a), reversed(b), strict=False))


def _images_broadcast(a: Mat, b: Mat) -> bool:
    return _broadcasts((*_spatial(a), channels_of(a)), (*_spatial(b), channels_of(b)))


def _is_opencvs_scalar(x: Mat) -> bool:
    """Whether an array has the very form that OpenCV gives a tuple of four."""
    return x.shape == (SCALAR_LENGTH, 1) and x.dtype == np.float64


def _is_scalar(x: Mat, image: Mat, rule: Rule) -> bool:
    """Whether an array beside an image stands for a value per channel."""
    if x.size > max(SCALAR_LENGTH, channels_of(image)) or x.size != max(x.shape, default=1):
        return False
    if rule is Rule.BOUNDS:
        return x.ndim > 0
    if _spatial(x) == _spatial(image):
        return False
    is_listed = x.ndim == 1 and x.size <= SCALAR_LENGTH and rule is Rule.ARITHMETIC
    return is_listed or _is_opencvs_scalar(x) or not _images_broadcast(x, image)


def per_channel(values: Sequence[float], image: Array) -> Operand:
    """Values that are cut, or padded with zeros, to an image's channels."""
    padded = [*values, *[0.0] * channels_of(image)][: channels_of(image)]
    return padded if image.ndim == 3 else padded[0]


def _typed_like(x: Mat, image: Array) -> Mat:
    """A bool array, or a few numbers of any type, in the image's type if that changes no value."""
    if not isinstance(x, np.ndarray) or (x.size > SCALAR_LENGTH and not is_bool(x)):
        return x
    with np.errstate(invalid="ignore", over="ignore"):
        typed = x.astype(image.dtype)
    return typed if np.array_equal(typed, x) else x


def _beside(x: Operand, first: Mat, image: Array, rule: Rule) -> Operand:
    """An operand as wgpix takes it beside the main image, which was given as `first`."""
    if not isinstance(x, _ARRAY_TYPES):
        if not isinstance(x, Sequence):
            return x
        return x[0] if len(x) == 1 and rule is Rule.BROADCAST else per_channel(x, image)
    if x.shape == first.shape and not is_bool(x):
        return image_of(x, image)
    if x.shape != first.shape and _is_scalar(x, first, rule):
        return per_channel(np.ravel(np.asarray(x)).tolist(), image)
    if not _images_broadcast(x, first):
        raise ValueError(f"the images' shapes differ, and do not broadcast: {first.shape} and {x.shape}")
    x = _typed_like(x, image)
    # One pixel can go as numbers, which need not be of the image's type.
    if x.dtype != image.dtype and x.size == channels_of(x) and x.size in (1, channels_of(image)):
        values = np.ravel(np.asarray(x)).tolist()
        return values if x.size > 1 else float(values[0])
    return image_of(x, image)


def operands(given: Sequence[Operand], rule: Rule) -> list[Operand]:
    """Images that broadcast by NumPy's rule, numbers, and lists with a value per channel."""
    arrays = [x for x in given if isinstance(x, _ARRAY_TYPES)]
    if not arrays:
        raise TypeError("at least one operand must be an array")
    if len(arrays) == len(given) and all(x.shape == arrays[0].shape and not is_bool(x) for x in arrays):
        return [image_of(x, *given) for x in arrays]
    # The main image is the first of those least like a scalar. A bool array takes its type.
    first = arrays[0] if rule is Rule.BOUNDS else max(arrays, key=_image_likeness)
    image = image_of(counted(first), *given)
    read = [image if x is first else _beside(x, first, image, rule) for x in given]
    if any(isinstance(x, Array) and x.ndim == 3 for x in read):
        return [x[..., None] if isinstance(x, Array) and x.ndim != 3 else x for x in read]
    return read


def _image_likeness(x: Mat) -> tuple[int, ...]:
    return x.size > SCALAR_LENGTH, not _is_opencvs_scalar(x), not is_bool(x), min(x.ndim, 2)


def mask_for(image: Array, mask: Mat | None) -> Array | None:
    """A mask on an image's engine, over all its pixels if it broadcasts to them."""
    if mask is None:
        return None
    selection, pixels = image_of(mask, image), _spatial(image)
    fits = _broadcasts(selection.shape, pixels) and np.broadcast_shapes(selection.shape, pixels) == pixels
    return ops.broadcast(selection, pixels) if fits and selection.shape != pixels else selection


def _shaped(image: Array, shape: Shape) -> Array:
    return image if image.shape == shape else image.reshape(shape)


@fuse
def _fused(run: Callable[[], Mat]) -> Mat:
    """Decorating a function anew for each call would take longer than a small kernel."""
    return run()


def _on_host(value: Array, dst: Mat | None) -> Mat:
    """A result that the CPU engine has computed straight into a NumPy array: `dst`, if it can. Otherwise the value."""
    if value.engine.backend != "cpu":
        return value
    if isinstance(dst, np.ndarray) and dst.flags.carray:
        if not any(np.may_share_memory(x, dst) for x in _lent.get() or []):
            return dst if value._compute_into(bytes_of(np.asarray(dst))) else value
    host = np.empty(value.shape, value.dtype)
    return host if value._compute_into(bytes_of(host)) else value


def deliver(
    compute: Callable[[], Array],
    given: Sequence[object],
    dst: Mat | None,
    mask: Mat | None = None,
    keeps_type: bool = True,
) -> Mat:
    """Runs a computation as one kernel, into `dst` if that fits, and on the side where the arguments were.

    If it `keeps_type`, NumPy arrays that are all bool give bool.
    """
    arrays = [x for x in given if isinstance(x, _ARRAY_TYPES)]
    on_device = any(isinstance(x, Array) for x in (*arrays, dst, mask))
    gives_bool = keeps_type and all(map(is_bool, arrays))
    filled = False

    def run() -> Mat:
        nonlocal filled
        value = compute()
        if gives_bool:
            # On the device that is a mask of 0 and 255.
            value = value != 0
        dtypes = (value.dtype, np.bool_) if gives_bool else (value.dtype,)
        filled = dst is not None and dst.dtype in dtypes and dst.shape in (value.shape, (*value.shape, 1))
        # Without a mask, a NumPy destination's old values need not travel.
        if dst is not None and filled and (isinstance(dst, Array) or mask is not None):
            return ops.copy(value, mask=mask_for(value, mask), out=_shaped(image_of(dst, value), value.shape))
        value = ops.copy(value, mask=mask_for(value, mask))
        return value if on_device or gives_bool else _on_host(value, dst if filled else None)

    result = _called(not on_device, _fused, run)
    if dst is not None and filled:
        if not isinstance(dst, Array) and result is not dst:
            dst[...] = np.asarray(result).reshape(dst.shape)
        return dst
    return result if on_device or not isinstance(result, Array) else result.numpy(dtype=bool if gives_bool else None)


def flag(what: str, value: int, known: Mapping[int, _T]) -> _T:
    """What one of OpenCV's constants stands for."""
    if value not in known:
        raise NotImplementedError(f"wgpix has no {what} {value}; it has {sorted(known)}")
    return known[value]


def depth_of(dtype: int | None) -> str | None:
    """The type of a depth. The bits above it count channels, which OpenCV ignores here too."""
    return None if dtype is None or dtype < 0 else flag("depth", dtype & 31, _DEPTHS)


def border_of(code: int) -> str:
    """A view is always isolated from what lies around it."""
    return flag("border", code & ~BORDER_ISOLATED, _BORDERS)


def on_image(name: str, function: Callable[[Array], Array], src: Mat, dst: Mat | None, *others: Mat | None) -> Mat:
    """Calls a function on one image, and delivers its result."""
    return deliver(lambda: function(one_image(name, image_of(src, dst, *others))), (src, *others), dst)


def apply(
    function: Callable[..., Array],
    given: Sequence[Operand],
    dst: Mat | None,
    mask: Mat | None = None,
    *,
    rule: Rule = Rule.BROADCAST,
    keeps_type: bool = True,
    **options: Any,
) -> Mat:
    """Calls a function on OpenCV's operands, and delivers its result."""
    return deliver(lambda: function(*operands(given, rule), **options), given, dst, mask, keeps_type)
