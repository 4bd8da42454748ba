"""Shows an array that is shaped like an image, in a notebook."""

from __future__ import annotations

from typing import TYPE_CHECKING

# The package imports this module before its functions, so they are looked up when they are called.
import wgpix

from . import _core

if TYPE_CHECKING:
    from ._array import Array

#: With a shorter side than this, an array is more likely a table.
_LEAST_SIDE = 8
#: A larger image is shrunk before it is downloaded.
_MOST_SIDE = 1024


def png_of(a: Array) -> bytes | None:
    """Channels show as grey, RGB or RGBA. Types other than uint8 are stretched from their least to their greatest."""
    if a.ndim not in (2, 3) or a.shape[2:] not in ((), (1,), (3,), (4,)) or min(a.shape[:2]) < _LEAST_SIDE:
        return None
    pixels = a if a.dtype == "uint8" else wgpix.normalize(a, type="minmax", alpha=0, beta=255, dtype="u8")
    scale = _MOST_SIDE / max(a.shape[:2])
    if scale < 1:
        pixels = wgpix.resize(pixels, [max(1, round(side * scale)) for side in a.shape[:2]], method="area")
    return _core.encode_png(pixels.numpy().reshape(*pixels.shape[:2], -1))
