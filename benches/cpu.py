"""Times the CPU engine beside OpenCV as its wheel comes, with the same threads, and writes the table.

    python benches/cpu.py [--threads N] [WORK...]

With parts of the names of some work, it only prints those rows. It needs the wgpix wheel and OpenCV.
"""

import argparse
import platform
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import wgpix as w
from peers import report

SIZES = {"1080p": (1080, 1920), "4K": (2160, 3840)}
ROUNDS = 5
SAMPLES = 9
SAMPLE_SECONDS = 0.01
# OpenCV's scalar code may leave its own rule in this many last elements of a row.
TAIL = 64

Work = Callable[[Any], Any]


@dataclass(frozen=True)
class Row:
    """Each side takes images `a`, `b` and `c`, a `mask`, and `out`, which is its own last result."""

    group: str
    name: str
    dtype: str
    channels: int
    ours: Work
    theirs: Work


@w.fuse
def our_chain(x: Any) -> Any:
    product = w.multiply(w.add_weighted(x.a, 0.7, x.b, 0.3, 10) - x.c, x.a, scale=1 / 255)
    return w.maximum(w.absdiff(product, x.b), x.c, out=x.out)


def their_chain(x: Any) -> Any:
    out = cv2.addWeighted(x.a, 0.7, x.b, 0.3, 10, x.out)
    cv2.multiply(cv2.subtract(out, x.c, out), x.a, out, 1 / 255)
    return cv2.max(cv2.absdiff(out, x.b, out), x.c, out)


@w.fuse
def our_preprocessing(x: Any) -> Any:
    rgb = w.convert_color(x.nv12, "nv12", "rgb") if x.a.ndim == 2 else x.a[..., ::-1]
    scaled = w.convert(w.letterbox(rgb, (640, 640), value=114), "f32", alpha=1 / 255)
    return w.copy(w.permute(scaled, (2, 0, 1)), out=x.out)


def their_preprocessing(x: Any) -> Any:
    is_nv12 = x.a.ndim == 2
    small = cv2.resize(cv2.cvtColor(x.nv12, cv2.COLOR_YUV2RGB_NV12, x.rgb) if is_nv12 else x.a, (640, 360))
    boxed = cv2.copyMakeBorder(small, 140, 140, 0, 0, cv2.BORDER_CONSTANT, value=(114, 114, 114))
    return cv2.dnn.blobFromImage(boxed, 1 / 255, swapRB=not is_nv12)[0]


@w.fuse
def our_motion(x: Any) -> Any:
    blurred = w.gaussian_blur(w.convert_color(x.a, "rgb", "gray"), 5)
    return w.count_nonzero(w.dilate(w.threshold(w.absdiff(blurred, x.mask), 200, 255), 3, iterations=2))


def their_motion(x: Any) -> Any:
    first, second = x.planes
    cv2.GaussianBlur(cv2.cvtColor(x.a, cv2.COLOR_RGB2GRAY, first), (5, 5), 0, second)
    cv2.threshold(cv2.absdiff(second, x.mask, second), 200, 255, cv2.THRESH_BINARY, second)
    return cv2.countNonZero(cv2.dilate(second, None, first, iterations=2))


def single_rows(dtype: str, channels: int) -> list[Row]:
    level, other = (0.5, "u8") if dtype == "f32" else (100, "f32")
    depth = cv2.CV_8U if other == "u8" else cv2.CV_32F
    works: dict[str, tuple[Work, Work]] = {
        "add": (lambda x: w.add(x.a, x.b, out=x.out), lambda x: cv2.add(x.a, x.b, x.out)),
        "absdiff": (lambda x: w.absdiff(x.a, x.b, out=x.out), lambda x: cv2.absdiff(x.a, x.b, x.out)),
        "add_weighted": (
            lambda x: w.add_weighted(x.a, 0.7, x.b, 0.3, 10, out=x.out),
            lambda x: cv2.addWeighted(x.a, 0.7, x.b, 0.3, 10, x.out),
        ),
        "multiply": (
            lambda x: w.multiply(x.a, x.b, scale=1 / 256, out=x.out),
            lambda x: cv2.multiply(x.a, x.b, x.out, 1 / 256),
        ),
        "divide": (lambda x: w.divide(x.a, x.b, out=x.out), lambda x: cv2.divide(x.a, x.b, x.out)),
        "xor": (lambda x: w.bitwise_xor(x.a, x.b, out=x.out), lambda x: cv2.bitwise_xor(x.a, x.b, x.out)),
        "greater": (lambda x: w.greater(x.a, x.b, out=x.out), lambda x: cv2.compare(x.a, x.b, cv2.CMP_GT, x.out)),
        "threshold": (
            lambda x: w.threshold(x.a, level, 255, out=x.out),
            lambda x: cv2.threshold(x.a, level, 255, cv2.THRESH_BINARY, x.out)[1],
        ),
        "masked copy": (lambda x: w.copy(x.a, mask=x.half, out=x.b), lambda x: cv2.copyTo(x.a, x.half, x.b)),
        f"add to {other}": (
            lambda x: w.add(x.a, x.b, dtype=other, out=x.out),
            lambda x: cv2.add(x.a, x.b, x.out, dtype=depth),
        ),
        "mirror": (lambda x: w.copy(x.a[:, ::-1], out=x.out), lambda x: cv2.flip(x.a, 1, x.out)),
        "flip": (lambda x: w.copy(x.a[::-1], out=x.out), lambda x: cv2.flip(x.a, 0, x.out)),
        "sum": (lambda x: w.sum(x.a, axis=(0, 1)).numpy(), lambda x: cv2.sumElems(x.a)[:channels]),
        "max": (lambda x: w.max(x.a).numpy(), lambda x: cv2.norm(x.a, cv2.NORM_INF)),
        "count_nonzero": (lambda x: w.count_nonzero(x.a).numpy(), lambda x: cv2.countNonZero(x.a)),
        "min_max_loc": (lambda x: w.min_max_loc(x.a)[:2], lambda x: cv2.minMaxLoc(x.a)[:2]),
    }
    names = works if channels == 1 else ("add", "add_weighted", "masked copy", "mirror", "sum")
    return [Row("single", name, dtype, channels, *works[name]) for name in names]


def vision_rows() -> list[Row]:
    def colour(name: str, source: str, channels: int, code: int) -> Row:
        def image(x: Any) -> Any:
            return x.nv12 if source == "nv12" else x.a

        return Row(
            "vision",
            f"{source} to {name}",
            "u8",
            channels,
            lambda x: w.convert_color(image(x), source, name, out=x.out),
            lambda x: cv2.cvtColor(image(x), code, x.out),
        )

    def resize(method: str, flag: int, above: int, below: int) -> Row:
        def sides(x: Any) -> list[int]:
            return [side * above // below for side in x.a.shape[:2]]

        return Row(
            "vision",
            f"{method} resize by {above}/{below}",
            "u8",
            3,
            lambda x: w.resize(x.a, sides(x), method=method, out=x.out),
            lambda x: cv2.resize(x.a, sides(x)[::-1], x.out, interpolation=flag),
        )

    def gaussian(n: int) -> tuple[Work, Work]:
        return lambda x: w.gaussian_blur(x.a, n, out=x.out), lambda x: cv2.GaussianBlur(x.a, (n, n), 0, x.out)

    def box(n: int) -> tuple[Work, Work]:
        return lambda x: w.box_filter(x.a, n, out=x.out), lambda x: cv2.blur(x.a, (n, n), x.out)

    def erode(n: int) -> tuple[Work, Work]:
        return lambda x: w.erode(x.a, n, out=x.out), lambda x: cv2.erode(x.a, np.ones((n, n), np.uint8), x.out)

    def median(n: int) -> tuple[Work, Work]:
        return lambda x: w.median_blur(x.a, n, out=x.out), lambda x: cv2.medianBlur(x.a, n, x.out)

    others: list[tuple[str, str, int, tuple[Work, Work]]] = [
        (
            "affine warp",
            "u8",
            3,
            (
                lambda x: w.warp_affine(x.a, x.turn, out=x.out),
                lambda x: cv2.warpAffine(x.a, x.turn, x.a.shape[1::-1], x.out),
            ),
        ),
        ("Gaussian 3", "u8", 1, gaussian(3)),
        ("Gaussian 5", "u8", 3, gaussian(5)),
        ("Gaussian 21", "u8", 1, gaussian(21)),
        ("Gaussian 5", "f32", 1, gaussian(5)),
        ("box 5", "u8", 3, box(5)),
        ("box 15", "u8", 1, box(15)),
        (
            "Sobel to i16",
            "u8",
            1,
            (lambda x: w.sobel(x.a, (0, 1), dtype="i16", out=x.out), lambda x: cv2.Sobel(x.a, cv2.CV_16S, 1, 0, x.out)),
        ),
        ("erode 3", "u8", 1, erode(3)),
        ("erode 15", "u8", 1, erode(15)),
        ("median 3", "u8", 1, median(3)),
    ]
    return [
        colour("gray", "rgb", 3, cv2.COLOR_RGB2GRAY),
        colour("rgb", "nv12", 1, cv2.COLOR_YUV2RGB_NV12),
        colour("hsv", "rgb", 3, cv2.COLOR_RGB2HSV),
        resize("linear", cv2.INTER_LINEAR, 2, 3),
        resize("linear", cv2.INTER_LINEAR, 3, 2),
        resize("area", cv2.INTER_AREA, 1, 2),
        resize("area", cv2.INTER_AREA, 2, 3),
        *(Row("vision", name, dtype, channels, *both) for name, dtype, channels, both in others),
        Row("other", "median 5", "u8", 1, *median(5)),
        Row("other", "median 7", "u8", 1, *median(7)),
        Row("other", "box 63", "u8", 1, *box(63)),
        Row("other", "transpose", "u8", 1, lambda x: w.copy(x.a.T, out=x.out), lambda x: cv2.transpose(x.a, x.out)),
        Row("other", "lut", "u8", 3, lambda x: w.lut(x.a, x.table, out=x.out), lambda x: cv2.LUT(x.a, x.table, x.out)),
        Row(
            "other",
            "histogram",
            "u8",
            1,
            lambda x: w.histogram(x.a, 256, (0, 256)),
            lambda x: cv2.calcHist([x.a], [0], None, [256], [0, 256]),
        ),
    ]


ROWS = [
    *(row for kind in [("u8", 1), ("u8", 3), ("u16", 1), ("f32", 1)] for row in single_rows(*kind)),
    Row("chain", "five-step chain", "u8", 3, our_chain, their_chain),
    *vision_rows(),
    Row("job", "BGR to a model's input", "u8", 3, our_preprocessing, their_preprocessing),
    Row("job", "NV12 to a model's input", "u8", 1, our_preprocessing, their_preprocessing),
    Row("job", "motion", "u8", 3, our_motion, their_motion),
]


def operands(row: Row, height: int, width: int) -> dict[str, Any]:
    """No integer is at either end of its range, where a search could stop."""
    rng, shape = np.random.default_rng(0), (height, width, row.channels)[: 2 + (row.channels > 1)]
    dtype = {"u8": np.uint8, "u16": np.uint16}.get(row.dtype)
    images = [
        rng.integers(1, np.iinfo(dtype).max, shape, dtype) if dtype else rng.random(shape, np.float32) for _ in range(3)
    ]
    shapes = {"mask": (height, width), "nv12": (height * 3 // 2, width), "table": (256,)}
    others = {name: rng.integers(0, 256, own, np.uint8) for name, own in shapes.items()}
    return dict(zip("abc", images, strict=True)) | others | {"half": others["mask"] & 1}


def seconds_each(call: Callable[[], object], count: int) -> float:
    call()
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def compare(row: Row, height: int, width: int) -> list[float]:
    """Our median seconds and OpenCV's, whose samples take turns."""
    host = operands(row, height, width)
    shared = {"out": None, "turn": cv2.getRotationMatrix2D((width / 2, height / 2), 15, 1)}
    ours = SimpleNamespace(**{name: w.asarray(array) for name, array in host.items()}, **shared)
    spare = {"rgb": np.empty((height, width, 3), np.uint8), "planes": np.empty((2, height, width), np.uint8)}
    theirs = SimpleNamespace(**host, **shared, **spare)
    # IPP has other bytes than OpenCV's own code.
    cv2.ipp.setUseIPP(False)
    ours.out, theirs.out = row.ours(ours), row.theirs(theirs)
    cv2.ipp.setUseIPP(True)
    got, expected = np.asarray(ours.out), np.asarray(theirs.out)
    if got.ndim > 1:
        assert np.array_equal(got[:, :-TAIL], expected[:, :-TAIL]), f"{row.name} of {row.dtype} is wrong"
    else:
        assert np.allclose(got.ravel(), expected.ravel(), rtol=1e-7, atol=0), f"{row.name} of {row.dtype} is wrong"
    calls = [lambda: row.ours(ours), lambda: row.theirs(theirs)]
    counts = [max(1, round(SAMPLE_SECONDS / seconds_each(call, 1))) for call in calls]
    samples = [[seconds_each(call, count) for call, count in zip(calls, counts, strict=True)] for _ in range(SAMPLES)]
    return [statistics.median(own) for own in zip(*samples, strict=True)]


def middle(rounds: Iterable[list[float]]) -> list[float]:
    """The pair of times with the median lead."""
    return sorted(rounds, key=lambda pair: pair[1] / pair[0])[ROUNDS // 2]


def processor() -> str:
    facts = Path("/proc/cpuinfo")
    names = [line for line in facts.read_text().splitlines() if "model name" in line] if facts.exists() else []
    return names[0].split(": ")[1] if names else platform.processor()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=cv2.getNumThreads())
    parser.add_argument("works", nargs="*")
    arguments = parser.parse_args()
    cv2.setNumThreads(arguments.threads)
    w.set_engine(w.Engine("cpu", threads=arguments.threads))
    lines = [
        f"{processor()}, {arguments.threads} threads, OpenCV {cv2.__version__}.\n",
        "| Work |" + "".join(f" {size}: wgpix, µs | OpenCV | Lead |" for size in SIZES),
        "|---|" + "---|" * 3 * len(SIZES),
    ]
    named = {f"{row.name} {row.dtype}x{row.channels}": row for row in ROWS}
    wanted = {
        name: row
        for name, row in named.items()
        if not arguments.works or any(part in name or part == row.group for part in arguments.works)
    }
    # A machine's load and the places of arrays move a lead, so each round goes through all rows, with new arrays.
    rounds = [
        {name: [compare(row, *sides) for sides in SIZES.values()] for name, row in wanted.items()}
        for _ in range(ROUNDS)
    ]
    singles = []
    for name, row in wanted.items():
        times = [middle(own) for own in zip(*(figures[name] for figures in rounds), strict=True)]
        singles += [theirs / ours for ours, theirs in times if row.group == "single"]
        cells = (f" {1e6 * ours:,.0f} | {1e6 * theirs:,.0f} | {theirs / ours:.2f} |" for ours, theirs in times)
        lines.append(f"| {name} |" + "".join(cells))
        print(lines[-1])
    if singles:
        lines.append(
            f"\nThe geometric mean of the single operations' leads is {statistics.geometric_mean(singles):.2f}."
        )
        print(lines[-1])
    if not arguments.works:
        report.replace("cpu", "\n".join(lines))


if __name__ == "__main__":
    main()
