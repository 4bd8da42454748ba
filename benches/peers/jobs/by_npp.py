"""The jobs in NPP, on PyTorch's memory. Where NPP lacks a step, the quickest of PyTorch and CuPy takes it."""

import ctypes
from typing import Any

import cupy
import cv2
import torch
from npp_calls import Size, address, bordered, image, prepared, size, whole

from . import by_cupy, by_torch, data

LINEAR, GREATER, OVER, MASK_5 = 2, 4, 0, 201


def _twist(matrix: list[list[float]]) -> Any:
    return (ctypes.c_float * 12)(*(weight for row in matrix for weight in row))


#: BT.601 with a limited range, which NPP's plain conversions lack. Towards RGB, the last column is added first.
TO_RGB = _twist([[1.164, 0, 1.596, -16], [1.164, -0.391, -0.813, -128], [1.164, 2.018, 0, -128]])
TO_YUV = _twist([[0.257, 0.504, 0.098, 16], [-0.148, -0.291, 0.439, 128], [0.439, -0.368, -0.071, 128]])


def _planes(frame: Any) -> tuple[Any, Any]:
    starts = (ctypes.c_void_p * 2)(address(frame), address(frame[len(frame) * 2 // 3 :]))
    return starts, (ctypes.c_int * 2)(frame.stride(0), frame.stride(0))


def _to_rgb(frame: Any, rgb: Any) -> tuple[Any, ...]:
    return "nppiNV12ToRGB_8u_ColorTwist32f_P2C3R", *_planes(frame), *image(rgb), size(rgb), TO_RGB


def _resize(a: Any, out: Any) -> tuple[Any, ...]:
    return f"nppiResize_8u_C{a.shape[2]}R", *image(a), size(a), whole(a), *image(out), size(out), whole(out), LINEAR


def _unary(name: str, a: Any, out: Any, *rest: Any) -> tuple[Any, ...]:
    return name, *image(a), *image(out), size(a), *rest


def _binary(name: str, a: Any, b: Any, out: Any, *rest: Any) -> tuple[Any, ...]:
    return name, *image(a), *image(b), *image(out), size(a), *rest


@prepared
def _shrunk(frames: Any) -> tuple[Any, ...]:
    """The frames are resized as one tall image."""
    rgb, small = frames.new_empty(data.FRAMES, *data.HD, 3), frames.new_empty(data.FRAMES, data.ROWS, data.SIDE, 3)
    return (small, rgb), *map(_to_rgb, frames, rgb), _resize(rgb.flatten(0, 1), small.flatten(0, 1))


def detector(frames: Any) -> Any:
    return by_torch.normalised(_shrunk(frames)[0])


@prepared
def _composite(first: Any, second: Any, overlay: Any) -> tuple[Any, ...]:
    frame, (a, b) = torch.empty_like(first), first.new_empty(2, *data.UHD, 3)
    (scaled, below, both), share = first.new_empty(3, *data.OVERLAY, 4), round(255 * data.FADE)
    order = (ctypes.c_int * 4)(0, 1, 2, 3)
    return (
        (frame, a, scaled),
        _to_rgb(first, a),
        _to_rgb(second, b),
        ("nppiAlphaCompC_8u_C3R", *image(a), share, *image(b), 255 - share, *image(a), size(a), 5),
        _resize(overlay, scaled),
        _unary("nppiSwapChannels_8u_C3C4R", a[data.PLACE], below, order, 255),
        _binary("nppiAlphaComp_8u_AC4R", scaled, below, both, OVER),
        _unary("nppiSwapChannels_8u_C4C3R", both, a[data.PLACE], order),
        ("nppiRGBToNV12_8u_ColorTwist32f_C3P2R", *image(a), *_planes(frame), size(a), TO_YUV),
    )


def compositing(first: Any, second: Any, overlay: Any) -> Any:
    return _composite(first, second, overlay)[0]


@prepared
def _changes(frame: Any, background: Any) -> tuple[Any, ...]:
    a, b, c = frame.new_empty(3, *data.HD)
    weights = torch.from_numpy(cv2.getGaussianKernel(data.BLUR, 0, cv2.CV_32F)).cuda()
    return (
        (a, weights),
        _unary("nppiRGBToGray_8u_C3C1R", frame, a),
        bordered("nppiFilterGaussAdvancedBorder_8u_C1R", a, b, data.BLUR, address(weights))[1],
        _unary("nppiAddWeighted_8u32f_C1IR", b, background, ctypes.c_float(data.RATE)),
        _unary("nppiConvert_32f8u_C1R", background, a, 0),
        _binary("nppiAbsDiff_8u_C1R", a, b, c),
        ("nppiCompareC_8u_C1R", *image(c), data.CHANGE, *image(a), size(a), GREATER),
        bordered("nppiDilate3x3Border_8u_C1R", a, b)[1],
        bordered("nppiDilate3x3Border_8u_C1R", b, a)[1],
    )


def motion(frame: Any, background: Any) -> Any:
    """NPP's own labels are of all regions, and can leave a component in parts."""
    return by_cupy.boxes(cupy.from_dlpack(_changes(frame, background)[0]))


@prepared
def _projected(stack: Any, dark: Any, flat: Any) -> tuple[Any, ...]:
    """The planes are filtered as one tall image, and the depth as the columns of a wide one."""
    a, b = torch.empty_like(stack), torch.empty_like(stack)
    gains = (data.GAIN * 2**14 / flat.float()).round().to(torch.uint16)
    weights, spare = torch.tensor([1, 4, 6, 4, 1], dtype=torch.int32).cuda(), stack.new_empty(1 << 24)
    tall, other = a.flatten(0, 1), b.flatten(0, 1)
    median = _unary(
        "nppiFilterMedian_16u_C1R", tall[1:-1, 1:-1], other[1:-1, 1:-1], Size(3, 3), Size(1, 1), address(spare)
    )
    return (
        (b[0], a, gains, weights, spare),
        *(_binary("nppiSub_16u_C1RSfs", dark, plane, out, 0) for plane, out in zip(stack, a, strict=True)),
        *(_unary("nppiMul_16u_C1IRSfs", gains, plane, 14) for plane in a),
        median,
        bordered("nppiFilterGaussBorder_16u_C1R", other, tall, MASK_5)[1],
        bordered("nppiFilterColumnBorder_16u_C1R", a.flatten(1), b.flatten(1), address(weights), 5, 2, 16)[1],
        *(
            _unary("nppiMaxEvery_16u_C1IR", b[n : 2 * n].flatten(0, 1), b[:n].flatten(0, 1))
            for n in (32, 16, 8, 4, 2, 1)
        ),
    )


def microscopy(stack: Any, dark: Any, flat: Any) -> Any:
    return torch.from_dlpack(by_cupy.stretched(cupy.from_dlpack(_projected(stack, dark, flat)[0])))


@prepared
def _scanned(photograph: Any) -> tuple[Any, ...]:
    grey, (a, b) = photograph.new_empty(photograph.shape[:2]), photograph.new_zeros(2, *data.PAGE)
    matrix, (start, step) = (ctypes.c_double * 9)(*data.SLANT.ravel()), image(grey)
    window, offset = Size(data.WINDOW, data.WINDOW), ctypes.c_float(data.OFFSET)
    return (
        (b, grey),
        _unary("nppiRGBToGray_8u_C3C1R", photograph, grey),
        ("nppiWarpPerspectiveBack_8u_C1R", start, size(grey), step, whole(grey), *image(a), whole(a), matrix, LINEAR),
        bordered("nppiFilterThresholdAdaptiveBoxBorder_8u_C1R", a, b, window, offset, 255, 0)[1],
        bordered("nppiErode3x3Border_8u_C1R", b, a)[1],
        bordered("nppiDilate3x3Border_8u_C1R", a, b)[1],
    )


def document(photograph: Any) -> Any:
    return _scanned(photograph)[0]
