"""`wgpix.cv.dnn`: images as a model's input. Resizing, padding, scaling and the move to planes are one kernel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _cv_fallback
from . import _functions as ops
from ._array import Array
from ._cv_arguments import Mat, deliver, flag, image_of, one_image
from ._cv_flags import CV_8U, CV_16F, CV_32F, DATA_LAYOUT_NCHW, DATA_LAYOUT_NHWC, INTER_LINEAR
from ._cv_geometry import METHODS, Scalar, Size, scalar_for, sides_of

DNN_PMODE_NULL, DNN_PMODE_CROP_CENTER, DNN_PMODE_LETTERBOX = range(3)

_DEPTHS = {CV_8U: "u8", CV_32F: "f32", CV_16F: "f16"}
_LAYOUTS = {DATA_LAYOUT_NCHW: [0, 3, 1, 2], DATA_LAYOUT_NHWC: [0, 1, 2, 3]}


@dataclass
class Image2BlobParams:
    """How images become a blob. One number for `scalefactor` or `mean` serves every channel."""

    scalefactor: ArrayLike = (1.0, 1.0, 1.0, 1.0)
    size: Size = (0, 0)
    mean: Scalar = (0.0, 0.0, 0.0, 0.0)
    swapRB: bool = False
    ddepth: int = CV_32F
    datalayout: int = DATA_LAYOUT_NCHW
    paddingmode: int = DNN_PMODE_NULL
    borderValue: Scalar = (0.0, 0.0, 0.0, 0.0)
    interpolation: int = INTER_LINEAR


def _stretched(batch: Array, sides: Sequence[int], method: str, _: Scalar) -> Array:
    return ops.resize(batch, sides, method=method)


def _ratios(batch: Array, sides: Sequence[int]) -> list[np.float32]:
    return [np.float32(wanted) / np.float32(own) for wanted, own in zip(sides, batch.shape[1:3], strict=True)]


def _cropped(batch: Array, sides: Sequence[int], method: str, _: Scalar) -> Array:
    large = ops.resize(batch, scale=float(max(_ratios(batch, sides))), method=method)
    top, left = ((own - wanted) // 2 for own, wanted in zip(large.shape[1:3], sides, strict=True))
    return large[:, top : top + sides[0], left : left + sides[1]]


def _letterboxed(batch: Array, sides: Sequence[int], method: str, value: Scalar) -> Array:
    """OpenCV truncates the sides, where `wgpix.letterbox` rounds them."""
    fitted = [int(np.float32(own) * min(_ratios(batch, sides))) for own in batch.shape[1:3]]
    spare = [wanted - own for wanted, own in zip(sides, fitted, strict=True)]
    widths = [(0, 0), *((own // 2, own - own // 2) for own in spare), (0, 0)]
    return ops.pad(ops.resize(batch, fitted, method=method), widths, scalar_for(batch[0], value))


_FITS = {DNN_PMODE_NULL: _stretched, DNN_PMODE_CROP_CENTER: _cropped, DNN_PMODE_LETTERBOX: _letterboxed}


def _channel_values(value: Scalar, batch: Array) -> list[float]:
    values, channels = np.ravel(np.asarray(0 if value is None else value, np.float32)).tolist(), batch.shape[3]
    return [*values, *(values if len(values) == 1 else [0.0]) * channels][:channels]


def _blob(batch: Array, sides: Sequence[int], param: Image2BlobParams) -> Array:
    """The blob of images of one size, which are [N, H, W, C]."""
    depth, order = flag("depth for a blob", param.ddepth, _DEPTHS), flag("layout", param.datalayout, _LAYOUTS)
    fit, method = flag("padding mode", param.paddingmode, _FITS), flag("interpolation", param.interpolation, METHODS)
    mean, scale = _channel_values(param.mean, batch), _channel_values(param.scalefactor, batch)
    if depth == "u8" and (any(mean) or set(scale) != {1}):
        raise ValueError(f"a blob of CV_8U takes no mean or scale, but they are {mean} and {scale}")
    if batch.shape[1:3] != tuple(sides):
        batch = fit(batch, sides, method, param.borderValue)
    if param.swapRB and batch.shape[3] in (3, 4):
        batch = ops.take(batch, [2, 1, 0, 3][: batch.shape[3]], 3)
    if depth != "u8":
        batch = (ops.convert(batch, "f32") - mean) * scale
    return ops.permute(ops.convert(batch, depth), order)


def _batch_of_one(image: Array) -> Array:
    own = one_image("a blob", image)
    return own[None] if own.ndim == 3 else own[None, ..., None]


def blobFromImagesWithParams(
    images: Sequence[Mat] | Mat, blob: Mat | Image2BlobParams | None = None, param: Image2BlobParams | None = None
) -> Mat:
    """Images as one batch, at the first one's size unless `param` has one. They may be one array of [N, H, W, C]."""
    options, target = (blob, None) if isinstance(blob, Image2BlobParams) else (param or Image2BlobParams(), blob)
    given = list(images) if isinstance(images, Sequence) else [images if images.ndim == 4 else images[..., None]]
    if len(images) == 0:
        raise ValueError("a blob needs at least one image")

    def compute() -> Array:
        loaded = [image_of(image, target, *given) for image in given]
        batches = [own if own.ndim == 4 else _batch_of_one(own) for own in loaded]
        if len({(batch.shape[3], batch.dtype) for batch in batches}) > 1:
            kinds = [f"{batch.shape[3]} of {batch.dtype}" for batch in batches]
            raise ValueError(f"the images of a blob must have the same channels and type, not {kinds}")
        parts = [_blob(batch, sides_of(options.size) or batches[0].shape[1:3], options) for batch in batches]
        return parts[0] if len(parts) == 1 else ops.concatenate(parts)

    return deliver(compute, given, target, keeps_type=False)


def blobFromImageWithParams(
    image: Mat, blob: Mat | Image2BlobParams | None = None, param: Image2BlobParams | None = None
) -> Mat:
    """One image as a batch of one. `param` may stand in the place of `blob`."""
    return blobFromImagesWithParams([image], blob, param)


def blobFromImages(
    images: Sequence[Mat] | Mat,
    scalefactor: float = 1.0,
    size: Size = None,
    mean: Scalar = None,
    swapRB: bool = False,
    crop: bool = False,
    ddepth: int = CV_32F,
    interpolation: int = INTER_LINEAR,
) -> Mat:
    """`(images - mean) * scalefactor` as [N, C, H, W], stretched to a size or cropped to it."""
    mode = DNN_PMODE_CROP_CENTER if crop else DNN_PMODE_NULL
    param = Image2BlobParams(scalefactor, size, mean, swapRB, ddepth, DATA_LAYOUT_NCHW, mode, None, interpolation)
    return blobFromImagesWithParams(images, param)


def blobFromImage(
    image: Mat,
    scalefactor: float = 1.0,
    size: Size = None,
    mean: Scalar = None,
    swapRB: bool = False,
    crop: bool = False,
    ddepth: int = CV_32F,
    interpolation: int = INTER_LINEAR,
) -> Mat:
    """Likewise for one image."""
    return blobFromImages([image], scalefactor, size, mean, swapRB, crop, ddepth, interpolation)


def __getattr__(name: str) -> Any:
    return _cv_fallback.missing(__name__, f"dnn.{name}")


_cv_fallback.forward_refusals(globals(), "dnn.")
