"""OpenCV's resizes, warps, pyramids and borders. Sizes are (width, height), as there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _functions as ops
from ._array import Array, Operand
from ._cv_arguments import Mat, border_of, flag, image_of, on_image, per_channel
from ._cv_flags import (
    BORDER_CONSTANT,
    BORDER_DEFAULT,
    INTER_LINEAR,
    WARP_FILL_OUTLIERS,
    WARP_INVERSE_MAP,
    WARP_RELATIVE_MAP,
)

__all__ = ["copyMakeBorder", "pyrDown", "pyrUp", "remap", "resize", "warpAffine", "warpPerspective"]

Size: TypeAlias = Sequence[int] | None
Scalar: TypeAlias = ArrayLike | None

METHODS = dict(enumerate("nearest linear cubic area lanczos4 linear_exact nearest_exact".split()))
_WARP_METHODS = {code: METHODS[code] for code in range(4)}


def sides_of(size: Size) -> tuple[int, int] | None:
    """(height, width), or None for OpenCV's empty size."""
    if size is None or len(size) == 0:
        return None
    if len(size) != 2:
        raise ValueError(f"a size is (width, height), not {size}")
    return None if 0 in tuple(size) else (size[1], size[0])


def scalar_for(image: Array, value: Scalar) -> Operand:
    """As in OpenCV, one number is for the first channel, and the others get 0."""
    return per_channel([] if value is None else np.ravel(value).tolist(), image)


def resize(
    src: Mat, dsize: Size, dst: Mat | None = None, fx: float = 0, fy: float = 0, interpolation: int = INTER_LINEAR
) -> Mat:
    """An image at another size, or else scaled by `fx` and `fy`."""
    shape, method = sides_of(dsize), flag("interpolation", interpolation, METHODS)
    if shape is None and not (fx > 0 and fy > 0):
        raise ValueError(f"resize: the size {dsize} is empty, and fx = {fx} and fy = {fy} are not both positive")
    return on_image(
        "resize", lambda a: ops.resize(a, shape, scale=None if shape else (fy, fx), method=method), src, dst
    )


def _backdrop(image: Array, sides: Sequence[int], border: str, value: Scalar, dst: Mat | None) -> Operand:
    """A border's value. A transparent one shows a destination that fits, and else zeros."""
    if border != "transparent":
        return scalar_for(image, value)
    old = None if dst is None else image_of(dst, image)
    return old if old is not None and (old.dtype, old.shape) == (image.dtype, (*sides, *image.shape[2:])) else 0


def _warp(
    function: Callable[..., Array],
    src: Mat,
    M: ArrayLike,
    dsize: Size,
    dst: Mat | None,
    flags: int,
    mode: int,
    value: Scalar,
) -> Mat:
    method = flag("interpolation", flags & ~(WARP_INVERSE_MAP | WARP_FILL_OUTLIERS), _WARP_METHODS)
    border, inverse = border_of(mode), bool(flags & WARP_INVERSE_MAP)

    def warped(image: Array) -> Array:
        sides = sides_of(dsize) or image.shape[:2]
        backdrop = _backdrop(image, sides, border, value, dst)
        return function(image, M, sides, method=method, border=border, value=backdrop, inverse=inverse)

    return on_image("a warp", warped, src, dst)


def warpAffine(
    src: Mat,
    M: ArrayLike,
    dsize: Size,
    dst: Mat | None = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Scalar = None,
    hint: int = 0,
) -> Mat:
    """An image moved by a matrix of two rows. It is exact whatever the `hint`."""
    return _warp(ops.warp_affine, src, M, dsize, dst, flags, borderMode, borderValue)


def warpPerspective(
    src: Mat,
    M: ArrayLike,
    dsize: Size,
    dst: Mat | None = None,
    flags: int = INTER_LINEAR,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Scalar = None,
    hint: int = 0,
) -> Mat:
    """An image moved by a matrix of three rows. It is exact whatever the `hint`."""
    return _warp(ops.warp_perspective, src, M, dsize, dst, flags, borderMode, borderValue)


def remap(
    src: Mat,
    map1: Mat,
    map2: Mat | None,
    interpolation: int,
    dst: Mat | None = None,
    borderMode: int = BORDER_CONSTANT,
    borderValue: Scalar = None,
    hint: int = 0,
) -> Mat:
    """An image at the places in two maps of float32, or in one of pairs. Whole pairs may be int16."""
    method, border = flag("interpolation", interpolation & ~WARP_RELATIVE_MAP, _WARP_METHODS), border_of(borderMode)
    second = None if map2 is None or np.prod(np.shape(map2)) == 0 else map2
    if second is not None and (map1.dtype.kind != "f" or second.dtype.kind != "f"):
        raise NotImplementedError(
            f"wgpix has no maps in fixed point ({map1.dtype} and {second.dtype}); make them CV_32F"
        )

    def remapped(image: Array) -> Array:
        first = image_of(map1, image)
        if (first.ndim, first.shape[2:]) != ((3, (2,)) if second is None else (2, ())):
            raise ValueError(
                f"remap: the maps must be two of [H, W] or one of [H, W, 2], but the first is {first.shape}"
            )
        x, y = (first[..., 0], first[..., 1]) if second is None else (first, image_of(second, image))
        if interpolation & WARP_RELATIVE_MAP:
            own = ops.convert(ops.indices(x.shape, engine=image.engine), "f32")
            x, y = ops.convert(x, "f32") + own[1], ops.convert(y, "f32") + own[0]
        backdrop = _backdrop(image, x.shape, border, borderValue, dst)
        return ops.remap(image, x, y, method=method, border=border, value=backdrop)

    return on_image("remap", remapped, src, dst, map1, second)


def pyrDown(src: Mat, dst: Mat | None = None, dstsize: Size = None, borderType: int = BORDER_DEFAULT) -> Mat:
    """An image blurred and halved."""
    return on_image(
        "pyrDown", lambda a: ops.pyr_down(a, shape=sides_of(dstsize), border=border_of(borderType)), src, dst
    )


def pyrUp(src: Mat, dst: Mat | None = None, dstsize: Size = None, borderType: int = BORDER_DEFAULT) -> Mat:
    """An image doubled and blurred. As in OpenCV, there is only the default border."""
    flag("border for pyrUp", borderType, {BORDER_DEFAULT: None})
    return on_image("pyrUp", lambda a: ops.pyr_up(a, shape=sides_of(dstsize)), src, dst)


def copyMakeBorder(
    src: Mat,
    top: int,
    bottom: int,
    left: int,
    right: int,
    borderType: int,
    dst: Mat | None = None,
    value: Scalar = None,
) -> Mat:
    """An image with a border of any width."""

    def padded(image: Array) -> Array:
        widths = [(top, bottom), (left, right), (0, 0)][: image.ndim]
        return ops.pad(image, widths, scalar_for(image, value), border=border_of(borderType))

    return on_image("copyMakeBorder", padded, src, dst)
