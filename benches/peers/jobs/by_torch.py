"""The jobs in PyTorch, under `torch.compile`. It has no labelling, for which CuPy stands in."""

import functools
from typing import Any

import cupy
import cv2
import torch
from torch.nn import functional

from . import by_cupy, data

compiled = functools.partial(torch.compile, dynamic=False)


def _bytes(x: Any) -> Any:
    return x.round().clamp(0, 255)


def _planes(frames: Any) -> Any:
    """NV12 as `[..., 3, H, W]` floats."""
    height = frames.shape[-2] * 2 // 3
    luma = (frames[..., :height, :].float() - 16).clamp(min=0) * 1.164
    u, v = (frames[..., height:, own::2].repeat_interleave(2, -1).repeat_interleave(2, -2) - 128.0 for own in (0, 1))
    gains = torch.tensor([[0, -0.391, 2.018], [1.596, -0.813, 0]], device=frames.device)[..., None, None]
    return _bytes(luma.unsqueeze(-3) + gains[0] * u.unsqueeze(-3) + gains[1] * v.unsqueeze(-3))


def _grey(rgb: Any) -> Any:
    return (0.299 * rgb[..., 0] + 0.587 * rgb[..., 1] + 0.114 * rgb[..., 2]).round()


def _along(x: Any, axis: int, weights: list[float]) -> Any:
    """A sum of shifted views, which fuses where a convolution would not. The border is mirrored."""
    last, places = x.shape[axis] - 1, torch.arange(x.shape[axis], device=x.device) - len(weights) // 2
    return sum(
        weight * x.index_select(axis, last - (last - (places + tap).abs()).abs()) for tap, weight in enumerate(weights)
    )


def _normalised(planes: Any) -> Any:
    means, deviations = (
        torch.tensor(own, device=planes.device)[:, None, None] for own in (data.MEANS, data.DEVIATIONS)
    )
    boxed = functional.pad(planes, (0, 0, data.MARGIN, data.MARGIN), value=data.GREY)
    return ((boxed - means) / deviations).half().contiguous()


normalised = compiled(lambda pixels: _normalised(pixels.permute(0, 3, 1, 2).float()))


@compiled
def detector(frames: Any) -> Any:
    return _normalised(functional.interpolate(_planes(frames), (data.ROWS, data.SIDE), mode="bilinear").round())


@compiled
def compositing(first: Any, second: Any, overlay: Any) -> Any:
    picture = (_planes(first) * data.FADE + _planes(second) * (1 - data.FADE)).round().byte()
    scaled = functional.interpolate(overlay.permute(2, 0, 1)[None].float(), data.OVERLAY, mode="bilinear")[0].round()
    place = (slice(None), *data.PLACE)
    picture[place] = torch.lerp(picture[place].float(), scaled[:3], scaled[3] / 255).round().byte()
    (r, g, b), (red, green, blue) = picture, picture[:, ::2, ::2]
    uv = torch.stack([0.439 * blue - 0.148 * red - 0.291 * green, 0.439 * red - 0.368 * green - 0.071 * blue], 2) + 128
    return torch.cat([(0.257 * r + 0.504 * g + 0.098 * b + 16).round().byte(), uv.flatten(1).round().byte()])


_GAUSSIAN = cv2.getGaussianKernel(data.BLUR, 0).ravel().tolist()


@compiled
def _changes(frame: Any, background: Any) -> Any:
    blurred = _along(_along(_grey(frame), 1, _GAUSSIAN), 0, _GAUSSIAN).round()
    background.lerp_(blurred, data.RATE)
    moved = ((blurred - background.round()).abs() > data.CHANGE).half()
    return functional.max_pool2d(moved[None], 5, 1, 2)[0].byte()


def motion(frame: Any, background: Any) -> Any:
    return by_cupy.boxes(cupy.from_dlpack(_changes(frame, background)))


def _sorted(a: Any, b: Any, c: Any) -> tuple[Any, Any, Any]:
    low, high = torch.minimum(a, b), torch.maximum(a, b)
    return torch.minimum(low, c), torch.maximum(low, torch.minimum(high, c)), torch.maximum(high, c)


@compiled
def microscopy(stack: Any, dark: Any, flat: Any) -> Any:
    corrected = ((stack.float() - dark.float()).clamp(min=0) * data.GAIN / flat.float()).round().clamp(max=65535)
    wide, (_, height, width) = functional.pad(corrected, [1] * 4, "replicate"), data.STACK
    columns = [_sorted(*(wide[:, y : y + height, x : x + width] for y in range(3))) for x in range(3)]
    lows, middles, highs = zip(*columns, strict=True)
    smooth = _sorted(_sorted(*lows)[2], _sorted(*middles)[1], _sorted(*highs)[0])[1]
    for axis in (2, 1, 0):
        smooth = _along(smooth, axis, [1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16])
    projection = smooth.amax(0).round()
    ranks = [round(own / 100 * (height * width - 1)) for own in data.PERCENTILES]
    ordered = projection.flatten().sort().values
    return _bytes((projection - ordered[ranks[0]]) * 255 / (ordered[ranks[1]] - ordered[ranks[0]])).byte()


_SLANT = data.SLANT.tolist()


@compiled
def document(photograph: Any) -> Any:
    y, x = (torch.arange(side, device=photograph.device) for side in data.PAGE)
    (u, v, depth), (height, width) = (a * x + b * y[:, None] + c for a, b, c in _SLANT), photograph.shape[:2]
    grid = torch.stack([2 * u / depth / (width - 1) - 1, 2 * v / depth / (height - 1) - 1], -1)
    page = functional.grid_sample(_grey(photograph)[None, None], grid[None], align_corners=True).round()[0]
    mean = _along(_along(page, 2, [1.0] * data.WINDOW), 1, [1 / data.WINDOW**2] * data.WINDOW)
    ink = (page <= mean.round() - data.OFFSET).half()
    return (functional.max_pool2d(1 - functional.max_pool2d(ink, 3, 1, 1), 3, 1, 1) * 255).byte()[0]
