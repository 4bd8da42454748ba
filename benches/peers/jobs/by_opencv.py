"""The jobs in OpenCV, on NumPy arrays or through OpenCL. Each step writes to what it gave the last time."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from . import data

_results: dict[tuple[str, type], Any] = {}


def _kept(name: str, function: Callable[..., Any], first: Any, *arguments: Any, **keywords: Any) -> Any:
    key = (name, type(first))
    _results[key] = function(first, *arguments, dst=_results.get(key), **keywords)
    return _results[key]


def _part(image: Any, rows: slice, columns: slice) -> Any:
    if isinstance(image, cv2.UMat):
        return cv2.UMat(image, (rows.start, rows.stop), (columns.start, columns.stop))
    return image[rows, columns]


def _on_host(image: Any) -> Any:
    return image.get() if isinstance(image, cv2.UMat) else image


def _images(tall: Any, count: int, rows: int, width: int) -> list[Any]:
    """A `UMat` has two axes, so a batch is one tall image."""
    whole = tall if isinstance(tall, cv2.UMat) else tall.reshape(-1, width)
    return [_part(whole, slice(rows * number, rows * (number + 1)), slice(0, width)) for number in range(count)]


#: A byte's normalised value, for each channel. A table takes f16 as 16 bits.
_NORMALISED = (np.float32(range(256)) - np.float32(data.MEANS)[:, None]) / np.float32(data.DEVIATIONS)[:, None]
_TABLES = _NORMALISED.astype(np.float16).view(np.uint16)


def detector(frames: Any) -> Any:
    """The planes are in the host's memory or in OpenCL's, and have yet to reach PyTorch."""
    shape, key = (data.FRAMES * 3 * data.SIDE, data.SIDE), ("batch", type(frames))
    if key not in _results:
        margins = np.tile(_TABLES[:, data.GREY].repeat(data.SIDE**2), data.FRAMES).reshape(shape)
        _results[key] = cv2.UMat(margins) if isinstance(frames, cv2.UMat) else margins
    for number, frame in enumerate(_images(frames, data.FRAMES, data.HD[0] * 3 // 2, data.HD[1])):
        small = _kept(
            "small", cv2.resize, _kept("rgb", cv2.cvtColor, frame, cv2.COLOR_YUV2RGB_NV12), (data.SIDE, data.ROWS)
        )
        for channel, plane in enumerate(cv2.split(small)):
            top = (3 * number + channel) * data.SIDE + data.MARGIN
            cv2.LUT(plane, _TABLES[channel], _part(_results[key], slice(top, top + data.ROWS), slice(0, data.SIDE)))
    return _results[key]


def compositing(first: Any, second: Any, overlay: Any) -> Any:
    """It gives I420, since OpenCV writes no NV12."""
    a, b = (
        _kept("a", cv2.cvtColor, first, cv2.COLOR_YUV2RGB_NV12),
        _kept("b", cv2.cvtColor, second, cv2.COLOR_YUV2RGB_NV12),
    )
    picture = cv2.addWeighted(a, data.FADE, b, 1 - data.FADE, 0, a)
    scaled, below = _kept("scaled", cv2.resize, overlay, data.OVERLAY[::-1]), _part(picture, *data.PLACE)
    alpha = _kept("alpha", cv2.add, _kept("bytes", cv2.extractChannel, scaled, 3), 0.0, dtype=cv2.CV_32F)
    colours = _kept("colours", cv2.cvtColor, scaled, cv2.COLOR_RGBA2RGB)
    cv2.blendLinear(colours, below, alpha, _kept("rest", cv2.absdiff, alpha, 255.0), below)
    return _kept("frame", cv2.cvtColor, picture, cv2.COLOR_RGB2YUV_I420)


def motion(frame: Any, background: Any) -> Any:
    blurred = _kept(
        "blurred", cv2.GaussianBlur, _kept("grey", cv2.cvtColor, frame, cv2.COLOR_RGB2GRAY), (data.BLUR,) * 2, 0
    )
    cv2.accumulateWeighted(blurred, background, data.RATE)
    change = _kept("change", cv2.absdiff, blurred, _kept("still", cv2.convertScaleAbs, background))
    moved = _kept(
        "moved", cv2.dilate, cv2.threshold(change, data.CHANGE, 255, cv2.THRESH_BINARY, change)[1], None, iterations=2
    )
    key = ("labels", np.ndarray)
    _, _results[key], table, _ = cv2.connectedComponentsWithStats(_on_host(moved), _results.get(key))
    return table[1:, :4]


def microscopy(stack: Any, dark: Any, flat: Any) -> Any:
    """It blurs each plane, and then adds up five, so it rounds twice."""
    blurred = []
    for z, plane in enumerate(_images(stack, *data.STACK)):
        corrected = _kept("corrected", cv2.divide, _kept("signal", cv2.subtract, plane, dark), flat, scale=data.GAIN)
        blurred.append(_kept(f"plane {z}", cv2.GaussianBlur, _kept("median", cv2.medianBlur, corrected, 3), (5, 5), 0))
    mirrored, projection = [*blurred[2:0:-1], *blurred, *blurred[-2:-4:-1]], None
    for z in range(data.STACK[0]):
        a, b, c, d, e = mirrored[z : z + 5]
        outer, inner = (
            _kept("outer", cv2.addWeighted, a, 0.5, e, 0.5, 0),
            _kept("inner", cv2.addWeighted, b, 0.5, d, 0.5, 0),
        )
        own = cv2.addWeighted(cv2.addWeighted(outer, 0.2, inner, 0.8, 0, outer), 0.625, c, 0.375, 0, outer)
        projection = cv2.max(own, own if projection is None else projection, projection)
    assert projection is not None
    counts = _on_host(cv2.calcHist([projection], [0], None, [1 << 16], [0, 1 << 16])).ravel().cumsum(dtype=np.float64)
    low, high = np.searchsorted(counts, np.divide(data.PERCENTILES, 100) * counts[-1]).tolist()
    # Through OpenCL, `addWeighted` to another type gives wrong values.
    return cv2.convertScaleAbs(cv2.subtract(projection, float(low), projection), alpha=255 / (high - low))


def document(photograph: Any) -> Any:
    grey, flags = _kept("paper", cv2.cvtColor, photograph, cv2.COLOR_RGB2GRAY), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    page = _kept("page", cv2.warpPerspective, grey, data.SLANT, data.PAGE[::-1], flags=flags)
    ink = _kept(
        "ink", cv2.adaptiveThreshold, page, 255, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY, data.WINDOW, data.OFFSET
    )
    return _kept("scan", cv2.morphologyEx, ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
