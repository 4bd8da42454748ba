"""Lets `convert_color` write the planes of a video frame to arrays of their own."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, Protocol, overload

from ._array import Array, ArrayIn
from ._fuse import fuse

#: The planes of each 4:2:0 format, in its own order.
_PLANES = {
    "nv12": ("y", "uv"),
    "nv21": ("y", "uv"),
    "p010": ("y", "uv"),
    "i420": ("y", "u", "v"),
    "yv12": ("y", "v", "u"),
}


class ConvertColor(Protocol):
    @overload
    def __call__(
        self, a: ArrayIn | tuple[ArrayIn, ...], source: str, target: str, *, out: tuple[Array, ...], **options: Any
    ) -> tuple[Array, ...]: ...

    @overload
    def __call__(
        self, a: ArrayIn | tuple[ArrayIn, ...], source: str, target: str, *, out: Array | None = None, **options: Any
    ) -> Array: ...


def writes_planes(convert: Callable[..., Array]) -> ConvertColor:
    """Accepts `out=(y, uv)` and `out=(y, u, v)`."""

    @functools.wraps(convert)
    def checked(a: Any, source: str, target: str, *, out: Any = None, **options: Any) -> Any:
        if not isinstance(out, tuple):
            return convert(a, source, target, out=out, **options)
        names = _PLANES.get(target.lower(), ())
        if not names or len(out) != len(names):
            raise ValueError(f"{target} has {len(names) or 'no'} separate planes, but `out` has {len(out)}")
        _write(lambda: [convert(a, source, target, plane=name, **options) for name in names], out)
        return out

    return checked


@fuse
def _write(compute: Callable[[], list[Array]], out: tuple[Array, ...]) -> None:
    """Checks every plane before it writes any."""
    planes = compute()
    for plane, array in zip(planes, out, strict=True):
        if not isinstance(array, Array) or array.dtype != plane.dtype:
            raise TypeError(f"each plane of `out` must be a wgpix array of {plane.dtype}")
        # U and V may lie side by side in rows as long as Y's.
        if array.shape not in (plane.shape, (*plane.shape[:-2], plane.shape[-2] * plane.shape[-1])):
            raise ValueError(f"a plane has the shape {plane.shape}, but `out` has {array.shape} for it")
    for array in out:
        array[...] = planes.pop(0).reshape(array.shape)
