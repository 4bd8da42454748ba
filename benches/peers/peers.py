"""Each library's way of doing the rows. A peer without a row's method is left out of that row."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cupy
import cv2
import filters
import numpy as np
import torch
import wgpix
from numpy.typing import NDArray
from PIL import Image
from rows import SLABS, Work

GAINS = [0.9, 1.1, 1.3]
MEANS, DEVIATIONS = [123.7, 116.3, 103.5], [58.4, 57.1, 57.4]
LOW, HIGH = [10, 20, 30], [200, 210, 220]
GAMMA = 0.45
# The factors of a resize, the side of a classifier's input and of a detector's, and the latter's margins.
SHRINK, ENLARGE, CLASSIFIED, DETECTED, GREY = 2 / 3, 1.5, 224, 640, 114


@dataclass
class Peer:
    name: str
    # Functions of (a, b, c, mask, out) that return the result.
    works: dict[str, Work]
    upload: Callable[[NDArray[Any]], Any]
    download: Callable[[Any], NDArray[Any]]
    wait: Callable[[], object]
    columns: Callable[[Any, int, int, int], Any] = lambda image, height, start, stop: image[..., start:stop, :]


def scaled(shape: Any, factor: float) -> tuple[int, int]:
    """(height, width)"""
    return round(shape[0] * factor), round(shape[1] * factor)


def turn(shape: Any) -> NDArray[Any]:
    """The matrix of 15 degrees about an image's centre."""
    return cv2.getRotationMatrix2D((shape[1] / 2, shape[0] / 2), 15, 1)


def fitted(frames: Any) -> tuple[tuple[int, int], int, int]:
    """A wide frame's sides in a letterbox, and the margins above and below it."""
    sides = scaled(frames.shape[1:], DETECTED / frames.shape[2])
    return sides, (DETECTED - sides[0]) // 2, (DETECTED - sides[0] + 1) // 2


def ours(engine: wgpix.Engine) -> Peer:
    w = wgpix

    def weighted(a: Any, b: Any) -> Any:
        return w.add_weighted(a, 0.7, b, 0.3, 10)

    def planes(a: Any) -> Any:
        return w.permute(a, [*range(a.ndim - 3), -1, -3, -2]).copy()

    works: dict[str, Work] = {
        "add": lambda a, b, c, m, out: w.add(a, b, out=out),
        "xor": lambda a, b, c, m, out: a ^ b,
        "weighted": lambda a, b, c, m, out: w.add_weighted(a, 0.7, b, 0.3, 10, out=out),
        "masked_add": lambda a, b, c, m, out: w.add(a, b, mask=m, out=out),
        "divide": lambda a, b, c, m, out: a / b,
        "threshold": lambda a, *_: w.threshold(a, 100, 255),
        "to_f32": lambda a, *_: w.convert(a, "f32"),
        "chain": w.fuse(lambda a, b, c, *_: w.maximum(w.absdiff(w.multiply(weighted(a, b) - c, a, 1 / 255), b), c)),
        "mirror": lambda a, *_: w.reverse(a, 1),
        "shift": lambda a, *_: w.shift(a, 1, 1),
        "transpose": lambda a, *_: a.T.copy(),
        "pack": lambda a, *_: w.pack(a, "RGBA", "UNORM_INT8"),
        "sum": lambda a, *_: w.sum(a),
        "max": lambda a, *_: w.max(a),
        "histogram": lambda a, *_: w.histogram(a, 256, (0, 256)),
        "composite": w.fuse(lambda a, b, c, m, out: w.select(m, ~c, weighted(a, b))),
        "flat_field": w.fuse(lambda a, b, c, *_: w.divide(a - b, c - b, 200, "u8")),
        "motion": w.fuse(lambda a, b, *_: w.threshold(w.absdiff(a, b), 30, 255)),
        "gray": lambda a, *_: w.convert_color(a, "rgb", "gray"),
        "from_nv12": lambda a, *_: w.convert_color(a, "nv12", "rgb"),
        "to_i420": lambda a, *_: w.convert_color(a, "rgb", "i420"),
        "hsv": lambda a, *_: w.convert_color(a, "rgb", "hsv"),
        "alpha_blend": lambda a, b, c, m, out: w.alpha_blend(a, b, m),
        "exp": lambda a, *_: w.exp(a),
        "log": lambda a, *_: w.log(a),
        "gamma": w.fuse(lambda a, *_: w.convert(w.convert(a, "f32", 1 / 255) ** GAMMA, "u8", 255)),
        "lut": lambda a, b, *_: w.lut(a, b[0, :256]),
        "gains": lambda a, *_: a * GAINS,
        "model_input": w.fuse(
            lambda a, *_: planes(w.convert((w.convert(a[..., ::-1], "f32") - MEANS) / DEVIATIONS, "f16"))
        ),
        "shrink": lambda a, *_: w.resize(a, scaled(a.shape, SHRINK)),
        "enlarge": lambda a, *_: w.resize(a, scaled(a.shape, ENLARGE)),
        "halve": lambda a, *_: w.resize(a, scale=0.5, method="area"),
        "affine": lambda a, b, c, m, out: w.warp_affine(a, turn(a.shape), out=out),
        "antialias": lambda a, *_: w.resize(a, CLASSIFIED, antialias=True),
        "letterbox": w.fuse(
            lambda a, *_: planes(w.convert(w.convert(w.letterbox(a, DETECTED, value=GREY), "f32", 1 / 255), "f16"))
        ),
        "in_range": lambda a, *_: w.in_range(a, LOW, HIGH),
        "pad": lambda a, *_: w.pad(a, [(5, 5), (5, 5), (0, 0)]),
        "stack": lambda a, b, c, *_: w.stack([a, b, c], 2),
        "rot90": lambda a, *_: w.rot90(a).copy(),
        "projection": lambda a, *_: w.max(a.reshape(SLABS, -1), 0),
        "row_sums": lambda a, *_: w.sum(a, 1),
        "column_means": lambda a, *_: w.mean(a, 0),
        "channel_max": lambda a, *_: w.max(a, 2),
        "channel_sum": lambda a, *_: w.sum(a, 2),
        "min_max_loc": lambda a, *_: w.min_max_loc(a)[:2],
    }
    return Peer(
        "wgpix", works | filters.ours(), functools.partial(w.asarray, engine=engine), np.asarray, engine.synchronize
    )


def opencv(on_gpu: bool) -> Peer:
    def weighted(a: Any, b: Any, out: Any) -> Any:
        return cv2.addWeighted(a, 0.7, b, 0.3, 10, out)

    def chain(a: Any, b: Any, c: Any, m: Any, out: Any) -> Any:
        cv2.multiply(cv2.subtract(weighted(a, b, out), c, out), a, out, 1 / 255)
        return cv2.max(cv2.absdiff(out, b, out), c, out)

    def alpha_blend(a: Any, b: Any, c: Any, m: Any, out: Any) -> Any:
        return cv2.blendLinear(a, b, cv2.subtract(255.0, m, dtype=cv2.CV_32F), cv2.add(m, 0.0, dtype=cv2.CV_32F), out)

    # A UMat does not say what shape it has.
    shapes: list[tuple[int, ...]] = []

    def upload(x: NDArray[Any]) -> Any:
        shapes[:] = [x.shape]
        return cv2.UMat(x) if on_gpu else x

    def columns(x: Any, height: int, start: int, stop: int) -> Any:
        shapes[:] = [(height, stop - start)]
        return cv2.UMat(x, (0, height), (start, stop)) if on_gpu else x[..., start:stop, :]

    def affine(a: Any, b: Any, c: Any, m: Any, out: Any) -> Any:
        height, width = shapes[-1][:2]
        if on_gpu:
            return cv2.warpAffine(a, turn(shapes[-1]), (width, height), out)
        # Columns beyond a multiple of 16 would leave OpenCV's own rule.
        return cv2.warpAffine(a, turn(shapes[-1]), (width + -width % 16, height))[:, :width]

    def letterbox(a: Any, *_: Any) -> Any:
        sides, *margins = fitted(a)
        small = np.stack([cv2.resize(frame, sides[::-1]) for frame in a])
        boxed = np.pad(small, [(0, 0), margins, (0, 0), (0, 0)], constant_values=GREY)
        return (boxed * np.float32(1 / 255)).astype(np.float16).transpose(0, 3, 1, 2)

    curve = np.rint(255 * np.linspace(0, 1, 256) ** GAMMA).astype(np.uint8)

    def shift(a: Any, b: Any, c: Any, m: Any, out: Any) -> Any:
        if not isinstance(a, np.ndarray):
            return cv2.warpAffine(a, np.array([[1.0, 0, 1], [0, 1, 0]]), (0, 0), out, cv2.INTER_NEAREST)
        return cv2.copyMakeBorder(a[:, :-1], 0, 0, 1, 0, cv2.BORDER_CONSTANT, out)

    works: dict[str, Work] = {
        "add": lambda a, b, c, m, out: cv2.add(a, b, out),
        "xor": lambda a, b, c, m, out: cv2.bitwise_xor(a, b, out),
        "weighted": lambda a, b, c, m, out: weighted(a, b, out),
        "masked_add": lambda a, b, c, m, out: cv2.add(a, b, out, m),
        "divide": lambda a, b, c, m, out: cv2.divide(a, b, out),
        "threshold": lambda a, b, c, m, out: cv2.threshold(a, 100, 255, cv2.THRESH_BINARY, out)[1],
        "to_f32": lambda a, *_: cv2.add(a, 0.0, dtype=cv2.CV_32F),
        "chain": chain,
        "mirror": lambda a, b, c, m, out: cv2.flip(a, 1, out),
        "shift": shift,
        "transpose": lambda a, *_: cv2.transpose(a),
        "pack": lambda a, *_: cv2.convertScaleAbs(a, alpha=255),
        "sum": lambda a, *_: cv2.sumElems(a)[0],
        "max": lambda a, *_: cv2.minMaxLoc(a)[1],
        "histogram": lambda a, *_: cv2.calcHist([a], [0], None, [256], [0, 256]),
        "composite": lambda a, b, c, m, out: cv2.bitwise_not(c, weighted(a, b, out), m),
        "flat_field": lambda a, b, c, m, out: cv2.divide(
            cv2.subtract(a, b, out), cv2.subtract(c, b), None, 200, cv2.CV_8U
        ),
        "motion": lambda a, b, c, m, out: cv2.threshold(cv2.absdiff(a, b, out), 30, 255, cv2.THRESH_BINARY, out)[1],
        "gray": lambda a, *_: cv2.cvtColor(a, cv2.COLOR_RGB2GRAY),
        "from_nv12": lambda a, *_: cv2.cvtColor(a, cv2.COLOR_YUV2RGB_NV12),
        "to_i420": lambda a, *_: cv2.cvtColor(a, cv2.COLOR_RGB2YUV_I420),
        "hsv": lambda a, b, c, m, out: cv2.cvtColor(a, cv2.COLOR_RGB2HSV, out),
        "alpha_blend": alpha_blend,
        "exp": lambda a, b, c, m, out: cv2.exp(a, out),
        "log": lambda a, b, c, m, out: cv2.log(a, out),
        "gamma": lambda a, b, c, m, out: cv2.LUT(a, curve, out),
        "shrink": lambda a, *_: cv2.resize(a, scaled(shapes[-1], SHRINK)[::-1]),
        "enlarge": lambda a, *_: cv2.resize(a, scaled(shapes[-1], ENLARGE)[::-1]),
        "halve": lambda a, *_: cv2.resize(a, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        "affine": affine,
    }
    works |= filters.opencv(on_gpu)
    # These only give the right answers, so NumPy and Pillow may help.
    everyday: dict[str, Work] = {
        "lut": lambda a, b, *_: cv2.LUT(a, b[0, :256]),
        "gains": lambda a, *_: cv2.multiply(a, (*GAINS, 0)),
        "model_input": lambda a, *_: np.moveaxis(
            ((a[..., ::-1] - np.float32(MEANS)) / np.float32(DEVIATIONS)).astype(np.float16), 2, 0
        ),
        "in_range": lambda a, *_: cv2.inRange(a, tuple(LOW), tuple(HIGH)),
        "pad": lambda a, *_: cv2.copyMakeBorder(a, 5, 5, 5, 5, cv2.BORDER_CONSTANT),
        "stack": lambda a, b, c, *_: cv2.merge([a, b, c]),
        "rot90": lambda a, *_: cv2.rotate(a, cv2.ROTATE_90_COUNTERCLOCKWISE),
        "projection": lambda a, *_: a.reshape(SLABS, -1).max(0),
        "row_sums": lambda a, *_: a.sum(1, np.float64),
        "column_means": lambda a, *_: a.mean(0),
        "channel_max": lambda a, *_: np.maximum(np.maximum(a[..., 0], a[..., 1]), a[..., 2]),
        "channel_sum": lambda a, *_: a[..., 0] + (a[..., 1] + a[..., 2].astype(np.float64)),
        "min_max_loc": lambda a, *_: cv2.minMaxLoc(a)[:2],
        "antialias": lambda a, *_: np.stack(
            [
                np.asarray(Image.fromarray(frame).resize((CLASSIFIED, CLASSIFIED), Image.Resampling.BILINEAR))
                for frame in a
            ]
        ),
        "letterbox": letterbox,
    }
    if not on_gpu:
        return Peer("OpenCV CPU", works | everyday, upload, np.asarray, lambda: None, columns)

    def download(x: Any) -> NDArray[Any]:
        return np.asarray(x.get() if isinstance(x, cv2.UMat) else x)

    return Peer("OpenCV OpenCL", works, upload, download, cv2.ocl.finish, columns)


def torch_peer(name: str, works: dict[str, Work]) -> Peer:
    return Peer(name, works, lambda x: torch.from_numpy(x).cuda(), lambda x: x.cpu().numpy(), torch.cuda.synchronize)


def pytorch(compiled: bool) -> Peer:
    def rounded(x: Any) -> Any:
        return x.round().clamp(0, 255)

    def add(a: Any, b: Any) -> Any:
        return a + b if a.is_floating_point() else (a.int() + b.int()).clamp(max=torch.iinfo(a.dtype).max).to(a.dtype)

    def weighted(a: Any, b: Any) -> Any:
        blend = torch.add(b * 0.3 + 10, a, alpha=0.7)
        return blend if a.is_floating_point() else rounded(blend)

    def into(out: Any, value: Any) -> Any:
        return value.to(out.dtype) if out.is_contiguous() else out.copy_(value)

    def chain(a: Any, b: Any, c: Any, *_: Any) -> Any:
        return torch.maximum((rounded((weighted(a, b) - c).clamp(min=0) * (1 / 255) * a) - b).abs().byte(), c)

    def flat_field(a: Any, b: Any, c: Any, *_: Any) -> Any:
        signal, gain = (a.float() - b.float()).clamp(min=0), (c.float() - b.float()).clamp(min=0)
        return torch.where(gain == 0, 0, rounded(signal * 200 / gain)).byte()

    functional = torch.nn.functional

    def resized(frames: Any, sides: tuple[int, int], antialias: bool = False) -> Any:
        """As planes of floats."""
        return functional.interpolate(frames.permute(0, 3, 1, 2).float(), sides, mode="bilinear", antialias=antialias)

    def pixels(planes: Any) -> Any:
        return planes.round().byte().permute(0, 2, 3, 1).contiguous()

    def affine(a: Any, *_: Any) -> Any:
        (height, width), cosine, sine = a.shape[:2], math.cos(math.radians(15)), math.sin(math.radians(15))
        y, x = (torch.arange(side, device=a.device) - side / 2 for side in (height, width))
        u, v = cosine * x - sine * y[:, None], sine * x + cosine * y[:, None]
        grid = torch.stack([(2 * u + 1) / width, (2 * v + 1) / height], -1)
        return pixels(functional.grid_sample(a[None].permute(0, 3, 1, 2).float(), grid[None], align_corners=False))

    def letterbox(a: Any, *_: Any) -> Any:
        sides, *margins = fitted(a)
        return (functional.pad(resized(a, sides), (0, 0, *margins), value=GREY) / 255).half().contiguous()

    works: dict[str, Work] = {
        "shrink": lambda a, *_: pixels(resized(a[None], scaled(a.shape, SHRINK))),
        "enlarge": lambda a, *_: pixels(resized(a[None], scaled(a.shape, ENLARGE))),
        "halve": lambda a, *_: pixels(functional.avg_pool2d(a[None].permute(0, 3, 1, 2).float(), 2)),
        "affine": affine,
        "letterbox": letterbox,
        "add": lambda a, b, c, m, out: into(out, add(a, b)),
        "xor": lambda a, b, *_: a ^ b,
        "weighted": lambda a, b, c, m, out: into(out, weighted(a, b)),
        "masked_add": lambda a, b, c, m, out: torch.where(m[..., None] != 0, add(a, b), out),
        "divide": lambda a, b, *_: a / b,
        "threshold": lambda a, *_: (a > 100).byte() * 255,
        "to_f32": lambda a, *_: a.float(),
        "chain": chain,
        "mirror": lambda a, *_: a.flip(1),
        "shift": lambda a, *_: torch.nn.functional.pad(a[:, :-1], (1, 0)),
        "transpose": lambda a, *_: a.T.contiguous(),
        "pack": lambda a, *_: rounded(a * 255).byte(),
        "sum": lambda a, *_: a.sum(),
        "max": lambda a, *_: a.amax(),
        "composite": lambda a, b, c, m, out: torch.where(m[..., None] != 0, ~c, weighted(a, b).byte()),
        "flat_field": flat_field,
        "motion": lambda a, b, *_: (torch.maximum(a, b) - torch.minimum(a, b) > 30).byte() * 255,
        "gray": lambda a, *_: (
            (9798 * a[..., 0].int() + 19235 * a[..., 1].int() + 3735 * a[..., 2].int() + 16384) >> 15
        ).byte(),
        "alpha_blend": lambda a, b, c, m, out: (
            (b * m[..., None].int() + a * (255 - m[..., None].int()) + 127) // 255
        ).byte(),
        "exp": lambda a, *_: a.exp(),
        "log": lambda a, *_: a.log(),
        "gamma": lambda a, *_: rounded((a / 255) ** GAMMA * 255).byte(),
    }
    if not compiled:
        works["antialias"] = lambda a, *_: pixels(resized(a, (CLASSIFIED, CLASSIFIED), antialias=True))
        return torch_peer("PyTorch", works | eager_only() | filters.pytorch())
    torch._dynamo.config.recompile_limit = 64
    return torch_peer("torch.compile", {name: torch.compile(work, dynamic=False) for name, work in works.items()})


def eager_only() -> dict[str, Work]:
    gains, means, deviations, low, high = (
        torch.tensor(x, device="cuda") for x in (GAINS, MEANS, DEVIATIONS, np.uint8(LOW), np.uint8(HIGH))
    )

    def min_max_loc(a: Any, *_: Any) -> Any:
        places = torch.stack([a.argmin(), a.argmax()])
        return a.ravel()[places].cpu()

    return {
        "histogram": lambda a, *_: torch.bincount(a.ravel(), minlength=256),
        "lut": lambda a, b, *_: b[0, :256][a.int()],
        "gains": lambda a, *_: (a * gains).round().clamp(0, 255).byte(),
        "model_input": lambda a, *_: ((a.flip(2) - means) / deviations).half().permute(2, 0, 1).contiguous(),
        "in_range": lambda a, *_: ((a >= low) & (a <= high)).all(2).byte() * 255,
        "pad": lambda a, *_: torch.nn.functional.pad(a, (0, 0, 5, 5, 5, 5)),
        "stack": lambda a, b, c, *_: torch.stack([a, b, c], 2),
        "rot90": lambda a, *_: a.rot90().contiguous(),
        "projection": lambda a, *_: a.reshape(SLABS, -1).amax(0),
        "row_sums": lambda a, *_: a.sum(1),
        "column_means": lambda a, *_: a.mean(0, dtype=torch.float32),
        "channel_max": lambda a, *_: a.amax(2),
        "channel_sum": lambda a, *_: a.sum(2),
        "min_max_loc": min_max_loc,
    }


def cupy_peer() -> Peer:
    def kernel(inputs: str, body: str, output: str = "T") -> Work:
        return cupy.ElementwiseKernel(
            inputs, f"{output} z", body, "peer", preamble="#define SAT(x) min(max(__float2int_rn(x), 0), 255)"
        )

    blend = "fmaf(a, 0.7f, fmaf(b, 0.3f, 10.0f))"
    add = kernel("T a, T b", "z = min((int)a + (int)b, (int)(T)65535)")
    weighted = {"u": kernel("T a, T b", f"z = SAT({blend})"), "f": kernel("T a, T b", f"z = {blend}")}
    masked = kernel("T a, T b, T m", "if (m) z = min(a + b, 255)")
    chain = kernel(
        "T a, T b, T c", f"z = max(abs(SAT(__fmul_rn(max(SAT({blend}) - c, 0), 1 / 255.0f) * a) - b), (int)c)"
    )
    threshold, pack = kernel("T a", "z = a > 100 ? 255 : 0"), kernel("T a", "z = SAT(a * 255.0f)", "uint8")
    composite = kernel("T a, T b, T c, T m", f"z = m ? ~c : SAT({blend})")
    flat_field = kernel("T a, T b, T c", "z = c > b ? SAT(max(a - b, 0) * 200.0f / (c - b)) : 0", "uint8")
    motion = kernel("T a, T b", "z = abs(a - b) > 30 ? 255 : 0")

    def shift(a: Any, b: Any, c: Any, m: Any, out: Any) -> Any:
        out[:, 1:], out[:, 0] = a[:, :-1], 0
        return out

    works: dict[str, Work] = {
        "add": lambda a, b, c, m, out: (cupy.add if a.dtype.kind == "f" else add)(a, b, out),
        "xor": lambda a, b, *_: a ^ b,
        "weighted": lambda a, b, c, m, out: weighted[a.dtype.kind](a, b, out),
        "masked_add": lambda a, b, c, m, out: masked(a, b, m[..., None], out),
        "divide": lambda a, b, *_: a / b,
        "threshold": lambda a, *_: threshold(a),
        "to_f32": lambda a, *_: a.astype("f4"),
        "chain": lambda a, b, c, *_: chain(a, b, c),
        "mirror": lambda a, *_: a[:, ::-1].copy(),
        "shift": shift,
        "transpose": lambda a, *_: cupy.ascontiguousarray(a.T),
        "pack": lambda a, *_: pack(a),
        "sum": lambda a, *_: a.sum(),
        "max": lambda a, *_: a.max(),
        "histogram": lambda a, *_: cupy.bincount(a.ravel(), minlength=256),
        "composite": lambda a, b, c, m, out: composite(a, b, c, m[..., None]),
        "flat_field": lambda a, b, c, *_: flat_field(a, b, c),
        "motion": lambda a, b, *_: motion(a, b),
    }
    return Peer("CuPy", works, cupy.asarray, cupy.asnumpy, cupy.cuda.Device().synchronize)
