"""Pictures to find objects in: a photograph, and the worst cases of a union-find."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Sides = tuple[int, int]

PHOTOGRAPH = Path(__file__).resolve().parents[2] / "examples/data/coffee.jpg"
#: Canny's thresholds, and the contrast and thickness of a path whose edges lie between them.
LOW, HIGH, FAINT, THICK = 50, 200, 20, 4
#: The densities at which noise starts to span an image, by the neighbours of a pixel.
PERCOLATION = {8: 0.407, 4: 0.593}


def photograph(sides: Sides, colour: bool = False) -> Image:
    """Mirrored copies of it at twice its size, so that any size has as much detail in each pixel."""
    tile = cv2.resize(cv2.imread(str(PHOTOGRAPH), int(colour)), None, fx=2, fy=2, interpolation=cv2.INTER_CUBIC)
    return cv2.copyMakeBorder(tile, 0, sides[0] - len(tile), 0, sides[1] - tile.shape[1], cv2.BORDER_REFLECT)


def _spiral(y: Image, x: Image) -> Any:
    depth = np.minimum(np.minimum(y, y[::-1]), np.minimum(x, x[:, ::-1]))
    return (depth % 2 == 0) != ((y == x + 1) & (x == depth))


#: Each takes a column of the rows' numbers and a row of the columns'.
PATTERNS: dict[str, Callable[[Image, Image], Any]] = {
    "spiral": _spiral,
    "snake": lambda y, x: (y % 2 == 0) | (x == np.where(y % 4 == 1, x.max(), 0)),
    "checkerboard": lambda y, x: (x + y) % 2 == 0,
    "empty": lambda y, x: x + y < 0,
    "full": lambda y, x: x + y >= 0,
}
NAMES = ["photograph", "noise", *PATTERNS]


def mask(name: str, sides: Sides, connectivity: int = 8) -> Image:
    if name == "photograph":
        return cv2.threshold(photograph(sides), 0, 255, cv2.THRESH_OTSU)[1]
    if name == "noise":
        return (np.random.default_rng(0).random(sides, np.float32) < PERCOLATION[connectivity]) * np.uint8(255)
    return np.asarray(PATTERNS[name](*np.indices(sides, np.int32, sparse=True)) * np.uint8(255))


def grey(name: str, sides: Sides) -> Image:
    """A pattern is faint, but for one pixel."""
    if name == "photograph":
        return photograph(sides)
    if name == "noise":
        return np.random.default_rng(0).integers(0, 4 * FAINT, sides, np.uint8)
    coarse = np.pad(mask(name, (sides[0] // THICK - 2, sides[1] // THICK - 2)) & np.uint8(FAINT), 1)
    image = coarse.repeat(THICK, 0).repeat(THICK, 1)
    image[2 * THICK - 1, 99] = 255
    return image
