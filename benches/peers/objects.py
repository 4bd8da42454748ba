"""Times edges, components, distances and moments beside the peers, on the worst inputs and as images grow.

    python benches/peers/objects.py [--cpu] [WORK...]

It prints its tables, and checks each result against OpenCV's. Without --cpu it needs PyTorch, CuPy and NPP.
"""

import argparse
import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import scenes
import wgpix as w
from scenes import HIGH, LOW, Image, Sides
from timing import measure

UHD, TENFOLD = (2160, 3840), (6832, 12144)


def same_partition(got: Image, expected: Image) -> bool:
    """Of the foreground, whatever the numbers."""
    own, right = got[expected != 0].astype(np.int64), expected[expected != 0]
    return len(np.unique(own << 32 | right)) == len(np.unique(own)) == len(np.unique(right))


def same_table(got: Image, expected: Image) -> bool:
    return np.array_equal(got, expected, equal_nan=True)


def close(got: Any, expected: Any) -> bool:
    """OpenCV rounds its sums more often: moments past 2⁵³, and distances past 4096."""
    return np.allclose(got, expected, rtol=2e-7 if np.asarray(got).dtype == np.float32 else 1e-13, atol=0)


@dataclass
class Work:
    image: Callable[[str, Sides], Image]
    ours: Callable[[Any], Any]
    #: It gets its own last result too, to write into.
    opencv: Callable[[Image, Any], Any]
    is_right: Callable[[Any, Any], bool] = same_table
    #: The name and the arguments that other peers know it by.
    shared: tuple[Any, ...] = ("",)


def labelling(connectivity: int) -> Work:
    return Work(
        functools.partial(scenes.mask, connectivity=connectivity),
        lambda a: w.connected_components(a, connectivity=connectivity).labels,
        lambda a, out: cv2.connectedComponents(a, out, connectivity)[1],
        shared=("label", connectivity),
    )


def canny(image: Callable[[str, Sides], Image], size: int, l2: bool, shared: tuple[Any, ...] = ("",)) -> Work:
    low, high = (level * {3: 1, 5: 12}[size] for level in (LOW, HIGH))
    return Work(
        image,
        lambda a: w.canny(a, low, high, size=size, l2=l2),
        lambda a, out: cv2.Canny(a, low, high, out, size, l2),
        shared=shared,
    )


def in_colour(name: str, sides: Sides) -> Image:
    return scenes.photograph(sides, colour=True) if name == "photograph" else np.dstack([scenes.grey(name, sides)] * 3)


WORKS = {
    "Canny": canny(scenes.grey, 3, False, ("canny", LOW, HIGH)),
    "Canny, 5 × 5 and L2": canny(scenes.grey, 5, True),
    "Canny of colour": canny(in_colour, 3, False),
    "Labels, 8 neighbours": labelling(8),
    "Labels, 4 neighbours": labelling(4),
    "Labels and their table": Work(
        scenes.mask,
        lambda a: w.component_stats(w.connected_components(a).labels).numpy(),
        lambda a, _: np.hstack(cv2.connectedComponentsWithStats(a, reused_labels(a.shape))[2:]),
    ),
    "Distances": Work(
        scenes.mask,
        w.distance_transform,
        lambda a, out: cv2.distanceTransform(a, cv2.DIST_L2, cv2.DIST_MASK_PRECISE, out),
        close,
        ("distance",),
    ),
    "Moments": Work(scenes.grey, lambda a: w.moments(a)[:10], lambda a, _: list(cv2.moments(a).values())[:10], close),
}


@functools.cache
def reused_labels(sides: Sides) -> Image:
    return np.empty(sides, np.int32)


def microseconds(call: Callable[[], object], wait: Callable[[], object] = lambda: None) -> float:
    return 1e6 * measure(call, wait)["seconds"]


def checked(work: Work, image: Image) -> tuple[float, Any]:
    """Our time, and OpenCV's result. IPP has other bytes than OpenCV's own code."""
    cv2.ipp.setUseIPP(False)
    expected, resident = work.opencv(image, None), w.asarray(image)
    cv2.ipp.setUseIPP(True)
    assert work.is_right(np.asarray(work.ours(resident)), expected), "wgpix is wrong"
    return microseconds(lambda: work.ours(resident), w.synchronize), expected


def of_opencv(work: Work, image: Image) -> float:
    out = work.opencv(image, None)
    return microseconds(lambda: work.opencv(image, out))


def of_gpu_peers(work: Work, image: Image, expected: Any) -> list[str]:
    """The cells of NPP and of CuPy. A dagger marks other edges, another partition or other distances."""
    import cupy
    import npp
    from cupyx.scipy import ndimage

    (name, *arguments), library, on_cupy = work.shared, npp.npp(), cupy.asarray(image)
    on_torch, neighbours = library.upload(image), np.ones((3, 3)) if arguments == [8] else None
    of_cupy = {
        "label": lambda: ndimage.label(on_cupy, neighbours)[0],
        "distance": lambda: ndimage.distance_transform_edt(on_cupy, float64_distances=False),
    }

    def cell(call: Callable[[], Any], download: Callable[[Any], Image]) -> str:
        is_right = (same_partition if name == "label" else work.is_right)(download(call()), expected)
        return f"{microseconds(call, library.wait):,.0f}{'†' * (not is_right)}"

    return [
        cell(lambda: library.works[name](on_torch, *arguments), library.download) if name else "",
        cell(of_cupy[name], cupy.asnumpy) if name in of_cupy else "",
    ]


def temporary_bytes(work: Work, image: Image) -> float:
    """For each pixel: all that a call leaves in the pool, its result included."""
    resident = w.asarray(image)
    w.get_engine().trim()
    work.ours(resident)
    return w.stats()["pooled_bytes"] / (image.shape[0] * image.shape[1])


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="time the CPU engine, beside OpenCV alone")
    parser.add_argument("works", nargs="*")
    options = parser.parse_args()
    engine = w.set_engine(w.Engine("cpu", threads=cv2.getNumThreads()) if options.cpu else "gpu")
    works = {name: own for name, own in WORKS.items() if any(part in name for part in options.works or [""])}
    print(f"{engine.adapter}; OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads.")

    if options.cpu:
        heading("Work", *(cell for scene in scenes.NAMES[:2] for cell in (f"{scene}: wgpix, µs", "OpenCV", "Lead")))
        for name, work in works.items():
            images = [work.image(scene, UHD) for scene in scenes.NAMES[:2]]
            times = [(checked(work, image)[0], of_opencv(work, image)) for image in images]
            row(name, *(f"{ours:,.0f} | {theirs:,.0f} | {theirs / ours:.2f}" for ours, theirs in times))
        return

    heading("Work", "wgpix, µs", "NPP", "CuPy", "OpenCV CPU", "Times OpenCV")
    for name, work in works.items():
        image = work.image("photograph", UHD)
        (ours, expected), theirs = checked(work, image), of_opencv(work, image)
        row(name, f"{ours:,.0f}", *of_gpu_peers(work, image, expected), f"{theirs:,.0f}", f"{theirs / ours:.0f}")

    heading("Work, µs", *scenes.NAMES, "Worst over photograph", "Ten times the pixels", "Bytes a pixel")
    for name, work in works.items():
        each = [checked(work, work.image(scene, UHD))[0] for scene in scenes.NAMES]
        small, large = (work.image("photograph", sides) for sides in (UHD, TENFOLD))
        memory = " and ".join(f"{temporary_bytes(work, image):.1f}" for image in (small, large))
        times = (f"{own:,.0f}" for own in each)
        row(name, *times, f"{max(each) / each[0]:.1f}", f"{checked(work, large)[0]:,.0f}", memory)


if __name__ == "__main__":
    main()
