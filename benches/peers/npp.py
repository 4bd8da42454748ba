"""NPP's way of doing the rows, through its C functions."""

import ctypes
from collections.abc import Callable
from typing import Any

import cv2
import torch
from npp_calls import Size, address, bordered, image, kind, libraries, prepared, size, whole
from peers import ENLARGE, SHRINK, Peer, scaled, torch_peer, turn


def npp() -> Peer:
    """NPP on PyTorch's memory. A call's arguments are built once, so timings are of NPP itself."""
    scratch = torch.empty(64 << 20, dtype=torch.uint8, device="cuda")

    def binary(name: str, a: Any, b: Any, out: Any) -> tuple[Any, ...]:
        if a.dtype == torch.float64:
            return f"npps{name}_64f", address(a), address(b), address(out), ctypes.c_size_t(a.numel())
        scaled = name == "Add" and not a.is_floating_point()
        return f"nppi{name}_{kind(a)}R{'Sfs' * scaled}", *image(a), *image(b), *image(out), size(a), *[0] * scaled

    def weighted(a: Any, b: Any, c: Any, m: Any, out: Any) -> tuple[Any, ...]:
        alpha, beta = map(ctypes.c_float, (0.7, 0.3)) if a.is_floating_point() else (179, 76)
        return out, (f"nppiAlphaCompC_{kind(a)}R", *image(a), alpha, *image(b), beta, *image(out), size(a), 5)

    def unary(name: str, a: Any, out: Any, *rest: Any) -> tuple[Any, ...]:
        return out, (name, *image(a), *image(out), size(a), *rest)

    def reduction(name: str, a: Any, out: Any) -> tuple[Any, ...]:
        return out, (f"nppi{name}_{kind(a)}R", *image(a), size(a), address(scratch), address(out))

    def histogram(a: Any, *_: Any) -> tuple[Any, ...]:
        out = a.new_empty(256, dtype=torch.int32)
        return out, ("nppiHistogramEven_8u_C1R", *image(a), size(a), address(out), 257, 0, 256, address(scratch))

    def from_nv12(a: Any, *_: Any) -> tuple[Any, ...]:
        out = a.new_empty(len(a) * 2 // 3, a.shape[1], 3)
        planes = (ctypes.c_void_p * 2)(address(a), address(a[len(out) :]))
        return out, ("nppiNV12ToRGB_8u_P2C3R", planes, a.stride(0), *image(out), size(out))

    def to_i420(a: Any, *_: Any) -> tuple[Any, ...]:
        (height, width), out = a.shape[:2], a.new_empty(len(a) * 3 // 2, a.shape[1])
        planes = (ctypes.c_void_p * 3)(*(address(out[height * quarters // 4 :]) for quarters in (0, 4, 5)))
        steps = (ctypes.c_int * 3)(width, width // 2, width // 2)
        return out, ("nppiRGBToYCbCr420_8u_C3P3R", *image(a), planes, steps, size(a))

    def resize(a: Any, factor: float, method: int) -> tuple[Any, ...]:
        out = a.new_empty(*scaled(a.shape, factor), 3)
        return out, ("nppiResize_8u_C3R", *image(a), size(a), whole(a), *image(out), size(out), whole(out), method)

    def affine(a: Any, b: Any, c: Any, m: Any, out: Any) -> tuple[Any, ...]:
        """It leaves the pixels outside the image unwritten."""
        matrix, (start, step) = (ctypes.c_double * 6)(*turn(a.shape).ravel()), image(a)
        return out, ("nppiWarpAffine_8u_C3R", start, size(a), step, whole(a), *image(out), whole(out), matrix, linear)

    def gaussian(a: Any, out: Any, n: int) -> tuple[Any, ...]:
        if n in masks:
            return bordered(f"nppiFilterGaussBorder_{kind(a)}R", a, out, masks[n])
        weights = scratch[: 4 * n].view(torch.float32).copy_(torch.from_numpy(cv2.getGaussianKernel(n, 0).ravel()))
        return bordered(f"nppiFilterGaussAdvancedBorder_{kind(a)}R", a, out, n, address(weights))

    def window(n: int) -> tuple[Size, Size]:
        return Size(n, n), Size(n // 2, n // 2)

    def median(a: Any, out: Any, n: int) -> tuple[Any, ...]:
        """It leaves the margins unwritten."""
        inner = (slice(n // 2, -(n // 2)),) * 2
        return out, unary("nppiFilterMedian_8u_C1R", a[inner], out[inner], *window(n), address(scratch))[1]

    def room(name: str, a: Any) -> ctypes.c_void_p:
        """Scratch memory of the size that NPP asks for."""
        needed = ctypes.c_size_t()
        next(getattr(x, name) for x in libraries if hasattr(x, name))(size(a), ctypes.byref(needed))
        return address(scratch.resize_(max(needed.value, len(scratch))))

    def canny(a: Any, low: int, high: int) -> tuple[Any, ...]:
        out, sobel = torch.empty_like(a), 0
        out, call = bordered("nppiFilterCannyBorder_8u_C1R", a, out, sobel, masks[3], low, high, norms[4])
        return out, (*call, room("nppiFilterCannyBorderGetBufferSize", a))

    def label(a: Any, connectivity: int) -> tuple[Any, ...]:
        """It labels the background's regions too, and its labels are not consecutive."""
        out, spare = torch.empty_like(a, dtype=torch.int32), room("nppiLabelMarkersUFGetBufferSize_32u_C1R", a)
        return unary("nppiLabelMarkersUF_8u32u_C1R", a, out, norms[connectivity], spare)

    def distance(a: Any) -> tuple[Any, ...]:
        out, spare = torch.empty_like(a, dtype=torch.float32), room("nppiDistanceTransformPBAGetBufferSize", a)
        return out, ("nppiDistanceTransformPBA_8u32f_C1R", *image(a), 0, 0, *[None, 0] * 3, *image(out), size(a), spare)

    norms = {8: 0, 4: 1}
    linear, supersampled, masks = 2, 8, {3: 200, 5: 201}
    builds: dict[str, Callable[..., tuple[Any, ...]]] = {
        "add": lambda a, b, c, m, out: (out, binary("Add", a, b, out)),
        "xor": lambda a, b, c, m, out: (out, binary("Xor", a, b, out)),
        "weighted": weighted,
        "masked_add": lambda a, b, c, m, out: (
            out,
            binary("Add", a, b, c),
            ("nppiCopy_8u_C3MR", *image(c), *image(out), size(a), *image(m)),
        ),
        "divide": lambda a, b, c, m, out: (out, binary("Div", b, a, out)),
        "threshold": lambda a, b, c, m, out: (out, ("nppiCompareC_8u_C1R", *image(a), 100, *image(out), size(a), 4)),
        "to_f32": lambda a, *_: unary("nppiConvert_8u32f_C1R", a, torch.empty_like(a, dtype=torch.float32)),
        "mirror": lambda a, b, c, m, out: unary("nppiMirror_8u_C3R", a, out, 1),
        "shift": lambda a, b, c, m, out: (
            out,
            ("nppiCopyConstBorder_32f_C1R", *image(a), size(a[:, 1:]), *image(out), size(a), 0, 1, ctypes.c_float()),
        ),
        "transpose": lambda a, *_: unary(f"nppiTranspose_{kind(a)}R", a, a.new_empty(a.shape[::-1])),
        "sum": lambda a, *_: reduction("Sum", a, a.new_empty(1, dtype=torch.float64)),
        "max": lambda a, *_: reduction("Max", a, a.new_empty(1)),
        "histogram": histogram,
        "gray": lambda a, *_: unary("nppiRGBToGray_8u_C3C1R", a, a.new_empty(a.shape[:2])),
        "from_nv12": from_nv12,
        "to_i420": to_i420,
        "hsv": lambda a, b, c, m, out: unary("nppiRGBToHSV_8u_C3R", a, out),
        "exp": lambda a, b, c, m, out: unary("nppiExp_32f_C1R", a, out),
        "log": lambda a, b, c, m, out: unary("nppiLn_32f_C1R", a, out),
        "gamma": lambda a, b, c, m, out: unary("nppiGammaFwd_8u_C3R", a, out),
        "shrink": lambda a, *_: resize(a, SHRINK, linear),
        "enlarge": lambda a, *_: resize(a, ENLARGE, linear),
        "halve": lambda a, *_: resize(a, 0.5, supersampled),
        "affine": affine,
        "canny": canny,
        "label": label,
        "distance": distance,
        **{f"gaussian_{n}": lambda a, *x, n=n: gaussian(a, x[-1], n) for n in (3, 5, 21)},
        **{f"median_{n}": lambda a, *x, n=n: median(a, x[-1], n) for n in (3, 5)},
        "erode_3": lambda a, *x: bordered("nppiErode3x3Border_8u_C1R", a, x[-1]),
        "erode_15": lambda a, *x: bordered("nppiFilterMinBorder_8u_C1R", a, x[-1], *window(15)),
        "box_15": lambda a, *x: bordered("nppiFilterBoxBorder_8u_C1R", a, x[-1], *window(15)),
        "sobel": lambda a, *_: bordered(
            "nppiFilterSobelHorizBorder_8u16s_C1R", a, torch.empty_like(a, dtype=torch.int16), masks[3]
        ),
    }
    return torch_peer("NPP", {name: prepared(build) for name, build in builds.items()})
