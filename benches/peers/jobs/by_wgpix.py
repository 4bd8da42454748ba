"""The jobs in wgpix."""

from typing import Any

import wgpix as w

from . import data


def model_input(frames: Any) -> Any:
    boxed = w.letterbox(w.convert_color(frames, "nv12", "rgb"), data.SIDE, value=data.GREY)
    return ((boxed.astype("f32") - data.MEANS) / data.DEVIATIONS).astype("f16").transpose(0, 3, 1, 2)


@w.fuse
def detector(frames: Any) -> Any:
    import torch

    return torch.from_dlpack(model_input(frames).cuda())


@w.fuse
def compositing(first: Any, second: Any, overlay: Any) -> Any:
    a, b = (w.convert_color(own, "nv12", "rgb") for own in (first, second))
    picture, scaled = w.add_weighted(a, data.FADE, b, 1 - data.FADE, 0), w.resize(overlay, data.OVERLAY)
    alpha, below = scaled[..., 3].astype("f32"), picture[data.PLACE]
    w.blend_linear(scaled[..., :3], below, alpha, 255 - alpha, out=below)
    return w.convert_color(picture, "rgb", "nv12")


@w.fuse
def changes(frame: Any, background: Any) -> Any:
    blurred = w.gaussian_blur(w.convert_color(frame, "rgb", "gray"), data.BLUR)
    w.accumulate_weighted(blurred, background, data.RATE, out=background)
    moved = w.absdiff(blurred, background.astype("u8")) > data.CHANGE
    return w.dilate(moved, iterations=2)


def motion(frame: Any, background: Any) -> Any:
    labels, _ = w.connected_components(changes(frame, background))
    table = w.component_stats(labels, count=data.OBJECTS).numpy()[1:]
    return table[table[:, 4] > 0, :4]


@w.fuse
def microscopy(stack: Any, dark: Any, flat: Any) -> Any:
    corrected = w.divide(stack - dark, flat, data.GAIN)
    smooth = w.gaussian_blur(w.median_blur(corrected, 3, axes=(1, 2)), 5, axes=(0, 1, 2))
    projection = w.max(smooth, 0)
    low, high = w.percentile(projection, data.PERCENTILES, dtype="f32")
    return w.divide(projection.astype("f32") - low, high - low, 255, "u8")


@w.fuse
def document(photograph: Any) -> Any:
    page = w.warp_perspective(w.convert_color(photograph, "rgb", "gray"), data.SLANT, data.PAGE, inverse=True)
    return w.morphology(w.adaptive_threshold(page, data.WINDOW, offset=data.OFFSET), "open")
