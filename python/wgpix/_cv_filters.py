"""OpenCV's blurs, derivatives and morphology. Sizes and anchors are (x, y), as there."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from . import _functions as ops
from ._array import Array
from ._cv_arguments import Mat, border_of, depth_of, flag, on_image
from ._cv_flags import BORDER_CONSTANT, BORDER_DEFAULT, CV_32F, CV_64F, FILTER_SCHARR, MORPH_DILATE, MORPH_ERODE
from ._cv_geometry import Scalar, Size, scalar_for

__all__ = [
    "GaussianBlur",
    "Laplacian",
    "Scharr",
    "Sobel",
    "adaptiveThreshold",
    "bilateralFilter",
    "blur",
    "boxFilter",
    "dilate",
    "erode",
    "filter2D",
    "getGaussianKernel",
    "getStructuringElement",
    "medianBlur",
    "morphologyEx",
    "sepFilter2D",
]

_CENTRE = (-1, -1)
_OPERATIONS = dict(enumerate("erode dilate open close gradient tophat blackhat".split()))
_SHAPES = dict(enumerate("rect cross ellipse diamond".split()))
_TRUTHS = {0: False, 1: True}


def _swapped(what: str, pair: Sequence[int]) -> tuple[int, int]:
    if np.shape(pair) != (2,):
        raise ValueError(f"{what} is (x, y), not {pair}")
    return pair[1], pair[0]


def _anchor(anchor: Size, sides: Sequence[int]) -> tuple[int, int]:
    """(row, column), where -1 stands for the centre."""
    row, column = _swapped("an anchor", _CENTRE if anchor is None else anchor)
    return sides[0] // 2 if row == -1 else row, sides[1] // 2 if column == -1 else column


def _matrix(kernel: ArrayLike) -> NDArray[Any]:
    """As in OpenCV, an array of one axis is a row, but a tuple is a column."""
    return np.reshape(kernel, (-1, 1)) if isinstance(kernel, tuple) and np.ndim(kernel) == 1 else np.atleast_2d(kernel)


def getGaussianKernel(ksize: int, sigma: float, ktype: int = CV_64F) -> NDArray[Any]:
    """A column of Gaussian weights that add up to 1."""
    dtype = flag("kernel type", ktype, {CV_32F: np.float32, CV_64F: np.float64})
    return np.array(_core.gaussian_kernel(ksize, sigma), dtype)[:, None]


def getStructuringElement(shape: int, ksize: Sequence[int], anchor: Size = _CENTRE) -> NDArray[np.uint8]:
    """Ones where a shape of this size has its taps."""
    sides = _swapped("a size", ksize)
    taps = _core.structuring_element(flag("shape", shape, _SHAPES), sides, _anchor(anchor, sides))
    return np.array(taps, np.uint8).reshape(sides)


def GaussianBlur(
    src: Mat,
    ksize: Size,
    sigmaX: float,
    dst: Mat | None = None,
    sigmaY: float = 0,
    borderType: int = BORDER_DEFAULT,
    hint: int = 0,
) -> Mat:
    """A Gaussian blur. A size or a sigma of 0 follows from the other. It is exact whatever the `hint`."""
    size = [max(side, 0) for side in _swapped("a size", (0, 0) if ksize is None else ksize)]
    sigma = (sigmaY if sigmaY > 0 else sigmaX, sigmaX)
    if any(side == 0 and own <= 0 for side, own in zip(size, sigma, strict=True)):
        raise ValueError(f"GaussianBlur: the size {ksize} is empty, and sigmaX = {sigmaX} is not positive")
    border = border_of(borderType)
    return on_image("GaussianBlur", lambda a: ops.gaussian_blur(a, size, sigma=sigma, border=border), src, dst)


def boxFilter(
    src: Mat,
    ddepth: int,
    ksize: Sequence[int],
    dst: Mat | None = None,
    anchor: Size = _CENTRE,
    normalize: bool = True,
    borderType: int = BORDER_DEFAULT,
) -> Mat:
    """The mean of each window, or its sum."""
    size, dtype, border = _swapped("a size", ksize), depth_of(ddepth), border_of(borderType)

    def filtered(a: Array) -> Array:
        return ops.box_filter(a, size, anchor=_anchor(anchor, size), normalize=normalize, dtype=dtype, border=border)

    return on_image("boxFilter", filtered, src, dst)


def blur(
    src: Mat, ksize: Sequence[int], dst: Mat | None = None, anchor: Size = _CENTRE, borderType: int = BORDER_DEFAULT
) -> Mat:
    """The mean of each window."""
    return boxFilter(src, -1, ksize, dst, anchor, True, borderType)


def _linear(ddepth: int, delta: float, borderType: int) -> dict[str, Any]:
    """The options that all linear filters have."""
    return {"dtype": depth_of(ddepth), "delta": delta, "border": border_of(borderType)}


def filter2D(
    src: Mat,
    ddepth: int,
    kernel: ArrayLike,
    dst: Mat | None = None,
    anchor: Size = _CENTRE,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Mat:
    """The weighted sum of each window. A large kernel is summed like a small one, and not by a Fourier transform."""
    weights, options = _matrix(kernel), _linear(ddepth, delta, borderType)
    place = _anchor(anchor, weights.shape)
    return on_image("filter2D", lambda a: ops.correlate(a, weights, anchor=place, **options), src, dst)


def sepFilter2D(
    src: Mat,
    ddepth: int,
    kernelX: ArrayLike,
    kernelY: ArrayLike,
    dst: Mat | None = None,
    anchor: Size = _CENTRE,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Mat:
    """The weighted sums along the rows, and then down the columns."""
    kernels, options = [np.atleast_1d(kernelY), np.atleast_1d(kernelX)], _linear(ddepth, delta, borderType)
    place = _anchor(anchor, [kernel.size for kernel in kernels])
    return on_image("sepFilter2D", lambda a: ops.correlate_separable(a, kernels, anchor=place, **options), src, dst)


def Sobel(
    src: Mat,
    ddepth: int,
    dx: int,
    dy: int,
    dst: Mat | None = None,
    ksize: int = 3,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Mat:
    """A derivative. A size of -1 gives Scharr's."""
    if ksize == FILTER_SCHARR:
        return Scharr(src, ddepth, dx, dy, dst, scale, delta, borderType)
    options = _linear(ddepth, delta, borderType)
    return on_image("Sobel", lambda a: ops.sobel(a, (dy, dx), size=ksize, scale=scale, **options), src, dst)


def Scharr(
    src: Mat,
    ddepth: int,
    dx: int,
    dy: int,
    dst: Mat | None = None,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Mat:
    """A first derivative, with Scharr's weights."""
    options = _linear(ddepth, delta, borderType)
    return on_image("Scharr", lambda a: ops.scharr(a, (dy, dx), scale=scale, **options), src, dst)


def Laplacian(
    src: Mat,
    ddepth: int,
    dst: Mat | None = None,
    ksize: int = 1,
    scale: float = 1,
    delta: float = 0,
    borderType: int = BORDER_DEFAULT,
) -> Mat:
    """The sum of the second derivatives."""
    options = _linear(ddepth, delta, borderType)
    return on_image("Laplacian", lambda a: ops.laplacian(a, size=ksize, scale=scale, **options), src, dst)


def morphologyEx(
    src: Mat,
    op: int,
    kernel: ArrayLike | None,
    dst: Mat | None = None,
    anchor: Size = _CENTRE,
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: Scalar = None,
) -> Mat:
    """An operation made of erosions and dilations. No kernel means 3 × 3."""
    name, border = flag("morphological operation", op, _OPERATIONS), border_of(borderType)
    element = np.ones((3, 3)) if kernel is None or np.size(kernel) == 0 else _matrix(kernel)
    # OpenCV's default, which stands for no value.
    has_value = borderValue is not None and np.ravel(borderValue).tolist() != [sys.float_info.max] * 4

    def filtered(a: Array) -> Array:
        place, value = _anchor(anchor, element.shape), scalar_for(a, borderValue) if has_value else None
        return ops.morphology(a, name, element=element, anchor=place, iterations=iterations, border=border, value=value)

    return on_image(name, filtered, src, dst)


def erode(
    src: Mat,
    kernel: ArrayLike | None,
    dst: Mat | None = None,
    anchor: Size = _CENTRE,
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: Scalar = None,
) -> Mat:
    """The least of the taps where a kernel is not zero."""
    return morphologyEx(src, MORPH_ERODE, kernel, dst, anchor, iterations, borderType, borderValue)


def dilate(
    src: Mat,
    kernel: ArrayLike | None,
    dst: Mat | None = None,
    anchor: Size = _CENTRE,
    iterations: int = 1,
    borderType: int = BORDER_CONSTANT,
    borderValue: Scalar = None,
) -> Mat:
    """The greatest of the taps where a kernel is not zero."""
    return morphologyEx(src, MORPH_DILATE, kernel, dst, anchor, iterations, borderType, borderValue)


def medianBlur(src: Mat, ksize: int, dst: Mat | None = None) -> Mat:
    """The middle value of each square window."""
    return on_image("medianBlur", lambda a: ops.median_blur(a, ksize), src, dst)


def bilateralFilter(
    src: Mat, d: int, sigmaColor: float, sigmaSpace: float, dst: Mat | None = None, borderType: int = BORDER_DEFAULT
) -> Mat:
    """A blur that keeps edges."""
    size, border = max(d, 0), border_of(borderType)
    return on_image(
        "bilateralFilter", lambda a: ops.bilateral_filter(a, size, sigmaColor, sigmaSpace, border=border), src, dst
    )


def adaptiveThreshold(
    src: Mat, maxValue: float, adaptiveMethod: int, thresholdType: int, blockSize: int, C: float, dst: Mat | None = None
) -> Mat:
    """A threshold at the mean of each window, minus `C`."""
    gaussian, inverse = flag("adaptive method", adaptiveMethod, _TRUTHS), flag("threshold type", thresholdType, _TRUTHS)

    def marked(a: Array) -> Array:
        return ops.adaptive_threshold(a, blockSize, offset=C, max_value=maxValue, gaussian=gaussian, inverse=inverse)

    return on_image("adaptiveThreshold", marked, src, dst)
