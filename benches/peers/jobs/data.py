"""What the jobs work on."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
import scenes
from scenes import Image

HD, UHD = (1080, 1920), (2160, 3840)

#: The frames of a batch, the side of a detector's input, the rows of a frame there, and the grey of the margins.
FRAMES, SIDE, ROWS, GREY = 32, 640, 360, 114
MARGIN = (SIDE - ROWS) // 2
MEANS, DEVIATIONS = [123.7, 116.3, 103.5], [58.4, 57.1, 57.4]

#: The share of the first stream, and the overlay's sides and place in a frame.
FADE, OVERLAY = 0.3, (720, 1280)
PLACE = np.s_[200 : 200 + OVERLAY[0], 2400 : 2400 + OVERLAY[1]]

#: The side of the blur, the weight of a new frame, the least change, and the most objects of a frame.
BLUR, RATE, CHANGE, OBJECTS = 21, 2**-20, 25, 256

STACK, GAIN, PERCENTILES = (64, 1024, 1024), 30_000, [1.0, 99.5]

#: The page's sides, the window of the threshold and its offset, and what takes the page to the photograph.
PAGE, WINDOW, OFFSET = (3008, 3968), 31, 10
SLANT = np.array([[0.88, -0.07, 330.0], [0.03, 0.8, 170.0], [0.000005, -0.00003, 1.0]])


@dataclass(frozen=True)
class Job:
    title: str
    #: The arrays that are new in each call, and then those that stay on the device.
    inputs: Callable[[], tuple[list[Image], list[Image]]]
    #: Whether its result goes back to the host, and whether OpenCV has all its steps.
    downloads: bool = True
    is_opencvs: bool = True


def nv12(rgb: Image) -> Image:
    planes, height = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), len(rgb)
    return np.vstack([planes[:height], planes[height:].reshape(2, -1).T.reshape(height // 2, -1)])


def detector() -> tuple[list[Image], list[Image]]:
    scene = scenes.photograph(HD, colour=True)
    return [np.stack([nv12(np.roll(scene, 37 * number, 1)) for number in range(FRAMES)])], []


def compositing() -> tuple[list[Image], list[Image]]:
    scene = scenes.photograph(UHD, colour=True)
    overlay = np.dstack([scene[:360, :640, ::-1], scene[100:460, 200:840, 1]])
    return [nv12(scene), nv12(np.roll(scene, 333, 0))], [overlay]


def motion() -> tuple[list[Image], list[Image]]:
    """The rate is so low that the background keeps its bytes over a benchmark, and each call finds the same objects."""
    frame = scenes.photograph(HD, colour=True)
    background = cv2.GaussianBlur(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), (BLUR, BLUR), 0).astype(np.float32)
    for x, y, radius in np.random.default_rng(0).integers([0, 0, 20], [HD[1], HD[0], 90], (12, 3)).tolist():
        cv2.circle(frame, (x, y), radius, (240, 250, 230), -1)
    return [frame], [background]


def microscopy() -> tuple[list[Image], list[Image]]:
    rng, scene = np.random.default_rng(0), scenes.photograph(STACK[1:])
    y, x = np.indices(STACK[1:], np.float32) / STACK[1] - 0.5
    dark, light = rng.integers(900, 1100, STACK[1:], np.uint16), 1 - x * x - y * y
    planes = [np.roll(scene, 3 * z, 1) * light * (60 + z) + rng.integers(0, 999, STACK[1:]) for z in range(STACK[0])]
    return [np.stack(planes).astype(np.uint16) + dark], [dark, (light * GAIN).astype(np.uint16)]


def document() -> tuple[list[Image], list[Image]]:
    return [scenes.photograph((3000, 4000), colour=True)], []


JOBS = {
    "detector": Job("Detector input", detector, downloads=False),
    "compositing": Job("Compositing", compositing),
    "motion": Job("Motion", motion),
    "microscopy": Job("Microscopy", microscopy, is_opencvs=False),
    "document": Job("Document scan", document),
}
