"""Each library's way of doing the rows of filters. Only the borders of wgpix and OpenCV are the same."""

from typing import Any

import cv2
import numpy as np
import torch
import wgpix
from numpy.typing import NDArray
from rows import SLABS, Work


def volume(a: Any) -> Any:
    """An image's rows as slabs, of which an odd image has an odd number."""
    return a.reshape(SLABS if len(a) % 2 else SLABS + 1, -1, a.shape[1])


def ours() -> dict[str, Work]:
    w = wgpix
    return {
        **{f"gaussian_{n}": lambda a, *_, n=n: w.gaussian_blur(a, n) for n in (3, 5, 21)},
        **{f"erode_{n}": lambda a, *_, n=n: w.erode(a, n) for n in (3, 15)},
        **{f"median_{n}": lambda a, *_, n=n: w.median_blur(a, n) for n in (3, 5)},
        "box_15": lambda a, *_: w.box_filter(a, 15),
        "sobel": lambda a, *_: w.sobel(a, (1, 0), dtype="i16"),
        "laplacian_7": lambda a, *_: w.laplacian(volume(a), axes=(0, 1, 2)),
    }


def opencv(on_gpu: bool) -> dict[str, Work]:
    works: dict[str, Work] = {
        **{f"gaussian_{n}": lambda a, *x, n=n: cv2.GaussianBlur(a, (n, n), 0, x[-1]) for n in (3, 5, 21)},
        **{f"erode_{n}": lambda a, *x, n=n: cv2.erode(a, np.ones((n, n), np.uint8), x[-1]) for n in (3, 15)},
        **{f"median_{n}": lambda a, *x, n=n: cv2.medianBlur(a, n, x[-1]) for n in (3, 5)},
        "box_15": lambda a, *x: cv2.blur(a, (15, 15), x[-1]),
        "sobel": lambda a, *_: cv2.Sobel(a, cv2.CV_16S, 0, 1),
    }
    return works if on_gpu else works | {"laplacian_7": seven_points}


def neighbours(padded: Any) -> list[Any]:
    """The seven taps of a volume with a margin of one, in C order."""
    before, own, after = slice(None, -2), slice(1, -1), slice(2, None)
    ahead = [(before, own, own), (own, before, own), (own, own, before)]
    behind = [(own, own, after), (own, after, own), (after, own, own)]
    return [padded[tap] for tap in [*ahead, (own, own, own), *behind]]


def seven_points(a: NDArray[Any], *_: Any) -> NDArray[Any]:
    """It only gives the right answer. The centre's product is exact in f64, and so rounds with its sum."""
    taps = neighbours(np.pad(volume(a), 1, "reflect"))
    total = (taps[0] + taps[1] + taps[2] - 6 * taps[3].astype(np.float64)).astype(np.float32)
    return np.asarray(total + taps[4] + taps[5] + taps[6])


def pytorch() -> dict[str, Work]:
    """It has no median. Bytes are filtered as halves."""
    functional = torch.nn.functional

    def planes(a: Any) -> Any:
        own = a[None, None] if a.ndim == 2 else a.permute(2, 0, 1)[:, None]
        return own if a.is_floating_point() else own.half()

    def separable(down: Any, across: Any, dtype: Any = None) -> Work:
        kernels = [torch.tensor(np.ravel(weights), device="cuda") for weights in (down, across)]

        def work(a: Any, *_: Any) -> Any:
            x = planes(a)
            rows = functional.conv2d(x, kernels[1].to(x.dtype).view(1, 1, 1, -1), padding="same")
            sums = functional.conv2d(rows, kernels[0].to(x.dtype).view(1, 1, -1, 1), padding="same")
            result = sums if a.is_floating_point() else sums.round().to(dtype or a.dtype)
            return result[:, 0].permute(1, 2, 0).contiguous()

        return work

    def erode(a: Any, n: int) -> Any:
        rows = functional.max_pool2d(-planes(a), (1, n), 1, (0, n // 2))
        return (-functional.max_pool2d(rows, (n, 1), 1, (n // 2, 0))).byte()

    def laplacian(a: Any, *_: Any) -> Any:
        taps = neighbours(functional.pad(volume(a)[None], [1] * 6, "reflect")[0])
        return torch.add(taps[0] + taps[1] + taps[2], taps[3], alpha=-6) + taps[4] + taps[5] + taps[6]

    return {
        **{f"gaussian_{n}": separable(*[cv2.getGaussianKernel(n, 0)] * 2) for n in (3, 5, 21)},
        **{f"erode_{n}": lambda a, *_, n=n: erode(a, n) for n in (3, 15)},
        "box_15": separable(*[np.full(15, 1 / 15)] * 2),
        "sobel": separable([-1, 0, 1], [1, 2, 1], torch.int16),
        "laplacian_7": laplacian,
    }
