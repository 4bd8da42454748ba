"""The jobs in CuPy, with its own fusion of element-wise steps and its `ndimage`."""

import functools
from typing import Any

import cupy
import numpy as np
from cupyx.scipy import ndimage

from . import data


def _bytes(x: Any) -> Any:
    return cupy.clip(cupy.rint(x), 0, 255).astype(np.uint8)


@cupy.fuse
def _colours(y: Any, u: Any, v: Any) -> Any:
    luma, u, v = (own.astype(np.float32) - np.float32(zero) for own, zero in [(y, 16), (u, 128), (v, 128)])
    luma = cupy.maximum(luma, 0) * 1.164
    return _bytes(luma + 1.596 * v), _bytes(luma - 0.813 * v - 0.391 * u), _bytes(luma + 2.018 * u)


def _planes(frames: Any) -> list[Any]:
    """The red, green and blue of NV12."""
    *batch, rows, width = frames.shape
    y = frames[..., : rows * 2 // 3, :].reshape(*batch, rows // 3, 2, width // 2, 2)
    uv = frames[..., rows * 2 // 3 :, :].reshape(*batch, rows // 3, 1, width // 2, 2)
    return [own.reshape(*batch, -1, width) for own in _colours(y, uv[..., :1], uv[..., 1:])]


@cupy.fuse
def _weighted(a: Any, b: Any, c: Any, x: float, y: float, z: float, offset: float) -> Any:
    return _bytes(a.astype(np.float32) * x + b.astype(np.float32) * y + c.astype(np.float32) * z + offset)


def _grey(rgb: Any) -> Any:
    return _weighted(*rgb.transpose(2, 0, 1), *np.float32([0.299, 0.587, 0.114, 0]))


@cupy.fuse
def _normalised(x: Any, mean: float, deviation: float) -> Any:
    return ((x.astype(np.float32) - mean) / deviation).astype(np.float16)


def detector(frames: Any) -> Any:
    """A linear resize by a third takes every third pixel."""
    batch = cupy.empty((data.FRAMES, 3, data.SIDE, data.SIDE), np.float16)
    for channel, plane in enumerate(_planes(frames)):
        mean, deviation = np.float32([data.MEANS[channel], data.DEVIATIONS[channel]])
        batch[:, channel] = (data.GREY - mean) / deviation
        batch[:, channel, data.MARGIN : -data.MARGIN] = _normalised(plane[:, 1::3, 1::3], mean, deviation)
    return batch


@cupy.fuse
def _mixed(a: Any, b: Any, share: Any) -> Any:
    return _bytes(a.astype(np.float32) * share + b.astype(np.float32) * (1 - share))


def compositing(first: Any, second: Any, overlay: Any) -> Any:
    planes = [_mixed(a, b, np.float32(data.FADE)) for a, b in zip(_planes(first), _planes(second), strict=True)]
    *colours, alpha = ndimage.zoom(overlay, (2, 2, 1), order=1, mode="nearest", grid_mode=True).transpose(2, 0, 1)
    share, frame, height = alpha * np.float32(1 / 255), cupy.empty_like(first), data.UHD[0]
    for plane, colour in zip(planes, colours, strict=True):
        plane[data.PLACE] = _mixed(colour, plane[data.PLACE], share)
    corners = [plane[::2, ::2] for plane in planes]
    frame[:height] = _weighted(*planes, *np.float32([0.257, 0.504, 0.098, 16]))
    frame[height:, ::2] = _weighted(*corners, *np.float32([-0.148, -0.291, 0.439, 128]))
    frame[height:, 1::2] = _weighted(*corners, *np.float32([0.439, -0.368, -0.071, 128]))
    return frame


def boxes(mask: Any) -> Any:
    """Left, top, width and height, on the host. Only the ends of runs are looked at."""
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    y, x = cupy.nonzero(labels != cupy.roll(labels, 1, 1))
    rows, ends = cupy.concatenate([labels[y, x], labels[y, x - 1]]), cupy.concatenate([x, (x - 1) % mask.shape[1]])
    places = cupy.stack([ends, cupy.concatenate([y, y])], 1).astype(np.int32)
    table = cupy.full((count + 1, 4), np.iinfo(np.int32).min, np.int32)
    cupy.maximum.at(table, rows, cupy.concatenate([-places, places], 1))
    found = table[1:].get()
    return np.hstack([-found[:, :2], found[:, 2:] + found[:, :2] + 1])


@cupy.fuse
def _changed(blurred: Any, background: Any) -> Any:
    background += (blurred - background) * data.RATE
    return cupy.abs(cupy.rint(blurred) - cupy.rint(background)) > data.CHANGE


def motion(frame: Any, background: Any) -> Any:
    blurred = ndimage.gaussian_filter(
        _grey(frame), 3.5, output=np.float32, mode="mirror", truncate=data.BLUR // 2 / 3.5
    )
    return boxes(ndimage.maximum_filter(_changed(blurred, background).view(np.uint8), 5))


@cupy.fuse
def _corrected(stack: Any, dark: Any, flat: Any) -> Any:
    signal = cupy.maximum(stack.astype(np.float32) - dark.astype(np.float32), 0)
    return cupy.minimum(cupy.rint(signal * data.GAIN / flat.astype(np.float32)), 65535).astype(np.uint16)


@functools.cache
def _binomial() -> Any:
    return cupy.asarray([1, 4, 6, 4, 1], np.float32) / 16


def stretched(projection: Any) -> Any:
    low, high = cupy.percentile(projection.astype(np.float32), data.PERCENTILES).astype(np.float32)
    return _bytes((projection - low) * (255 / (high - low)))


def microscopy(stack: Any, dark: Any, flat: Any) -> Any:
    smooth = ndimage.median_filter(_corrected(stack, dark, flat), (1, 3, 3), mode="nearest")
    for axis in range(3):
        smooth = ndimage.correlate1d(smooth, _binomial(), axis, np.float32, "mirror")
    return stretched(smooth.max(0))


@functools.cache
def _places() -> Any:
    """A scanner finds another slant for each page, so keeping these favours CuPy."""
    x, y, depth = np.tensordot(data.SLANT, [*np.indices(data.PAGE)[::-1], np.ones(data.PAGE)], 1)
    return cupy.asarray([y / depth, x / depth], np.float32)


@cupy.fuse
def _inked(page: Any, mean: Any) -> Any:
    return (page > cupy.rint(mean) - data.OFFSET).astype(np.uint8) * np.uint8(255)


def document(photograph: Any) -> Any:
    page = ndimage.map_coordinates(_grey(photograph), _places(), order=1)
    return ndimage.grey_opening(_inked(page, ndimage.uniform_filter(page, data.WINDOW, np.float32, "nearest")), 3)
