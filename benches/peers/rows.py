"""The work that every library is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A library's way of doing a row.
Work = Callable[..., Any]

SIZES = ("1080p", "4K", "256 MiB")
# Regions start at pixels 1, 2 and 3 of their parents' rows, and are this much narrower.
MARGIN = 7
# An odd image is also a volume of this many slabs.
SLABS = 63

# A batch of video is this many frames of 1080p.
FRAMES = 32


@dataclass(frozen=True)
class Row:
    # The name of a peer's method, which takes images a, b and c, a mask and a destination.
    work: str
    dtype: str
    channels: int
    # Distinct bytes read and written, per byte of one image.
    traffic: float
    region: bool = False
    # A whole job is timed at 4K only, with and without its transfers, and reads these inputs.
    job_inputs: str = ""
    # Everyday work is timed on large images with odd sides only.
    everyday: bool = False
    # Colour and maths are timed at the two larger sizes. A source of one channel of bytes is a 4:2:0 frame.
    vision: bool = False
    # Resizes and warps are timed on large images, or else on a batch of frames: with round sides, with odd ones,
    # and as regions.
    geometry: bool = False
    frames: bool = False
    # Filters are timed on such large images too, and all but a volume at 4K.
    filters: bool = False
    # What one in a hundred of b's elements is replaced by.
    sprinkled: float | None = None

    @property
    def name(self) -> str:
        short = self.dtype.replace("uint", "u").replace("float", "f")
        holes = "" if self.sprinkled is None else f" with 1% of {self.sprinkled}"
        return f"{'region ' * self.region}{self.work} {short}x{self.channels}{holes}"

    @property
    def kind(self) -> str:
        kinds = {"job": self.job_inputs, "vision": self.vision, "geometry": self.geometry, "filters": self.filters}
        return next((kind for kind, holds in kinds.items() if holds), "plain")

    @property
    def sizes(self) -> tuple[str, ...]:
        if self.filters:
            return ("256 MiB", "odd", "4K")[: 2 if self.work == "laplacian_7" else 3]
        if self.geometry:
            return ("frames", "odd frames", "regions of frames") if self.frames else ("256 MiB", "odd", "region")
        return ("4K",) if self.job_inputs else ("odd",) if self.everyday else SIZES[self.vision :]

    def is_region(self, size: str) -> bool:
        return self.region or "region" in size

    def shape(self, size: str, itemsize: int) -> tuple[int, ...]:
        """That of a region's parent."""
        if self.frames:
            return (FRAMES, 1079, 1917, 3) if size == "odd frames" else (FRAMES, 1080, 1920, 3)
        if self.geometry and size != "odd":
            return (10752, 8064, 3)
        rows = -(-(256 << 20) // (8192 * self.channels * itemsize * 64)) * 64
        odd = ((rows // SLABS - 1 | 1) * SLABS, 8189)
        plane = {"1080p": (1080, 1920), "4K": (2160, 3840), "256 MiB": (rows, 8192), "odd": odd}[size]
        if self.vision and (self.channels, itemsize) == (1, 1):
            return (min(plane[0], rows * 2 // 3) // 2 * 3, plane[1])
        return plane if self.channels == 1 else (*plane, self.channels)


ROWS = [
    *(
        Row("add", *kind, 3)
        for kind in [("uint8", 1), ("uint8", 3), ("uint8", 4), ("uint16", 1), ("float32", 1), ("float64", 1)]
    ),
    Row("xor", "uint8", 3, 3),
    Row("weighted", "uint8", 3, 3),
    Row("weighted", "float32", 1, 3),
    Row("add", "uint8", 3, 3, region=True),
    Row("weighted", "uint8", 3, 3, region=True),
    Row("masked_add", "uint8", 3, 4 + 1 / 3),
    Row("divide", "float32", 1, 3),
    Row("threshold", "uint8", 1, 2),
    Row("to_f32", "uint8", 1, 5),
    Row("chain", "uint8", 3, 4),
    Row("mirror", "uint8", 3, 2),
    Row("shift", "float32", 1, 2),
    Row("transpose", "uint8", 1, 2),
    Row("transpose", "float32", 1, 2),
    Row("pack", "float32", 4, 1.25),
    Row("sum", "uint8", 1, 1),
    Row("max", "float32", 1, 1),
    Row("histogram", "uint8", 1, 1),
    *(
        Row(work, dtype, channels, traffic, vision=True)
        for work, dtype, channels, traffic in [
            ("gray", "uint8", 3, 4 / 3),
            ("from_nv12", "uint8", 1, 3),
            ("to_i420", "uint8", 3, 1.5),
            ("hsv", "uint8", 3, 2),
            ("alpha_blend", "uint8", 3, 10 / 3),
            ("exp", "float32", 1, 2),
            ("log", "float32", 1, 2),
            ("gamma", "uint8", 3, 2),
        ]
    ),
    *(
        Row(work, "uint8", 3, traffic, geometry=True)
        for work, traffic in [("shrink", 1 + 4 / 9), ("enlarge", 1 + 9 / 4), ("halve", 1.25), ("affine", 2)]
    ),
    *(Row(work, "uint8", 3, 1, geometry=True, frames=True) for work in ("antialias", "letterbox")),
    *(
        Row(work, dtype, channels, 3 if work == "sobel" else 2, filters=True)
        for work, dtype, channels in [
            ("gaussian_3", "uint8", 1),
            ("gaussian_5", "uint8", 3),
            ("gaussian_21", "uint8", 1),
            *((work, "uint8", 1) for work in ("sobel", "erode_3", "box_15", "erode_15", "median_3", "median_5")),
            ("gaussian_5", "float32", 1),
            ("laplacian_7", "float32", 1),
        ]
    ),
    Row("composite", "uint8", 3, 4 + 1 / 3, job_inputs="abcm"),
    Row("flat_field", "uint16", 1, 3.5, job_inputs="abc"),
    Row("motion", "uint8", 1, 3, job_inputs="ab"),
    Row("add", "float32", 1, 3, everyday=True, sprinkled=float("nan")),
    Row("divide", "float32", 1, 3, everyday=True, sprinkled=0),
    *(
        Row(work, dtype, channels, traffic, everyday=True)
        for work, dtype, channels, traffic in [
            ("add", "float16", 1, 3),
            ("lut", "uint8", 1, 2),
            ("gains", "uint8", 3, 2),
            ("model_input", "uint8", 3, 3),
            ("in_range", "uint8", 3, 4 / 3),
            ("pad", "uint8", 3, 2),
            ("stack", "uint8", 1, 6),
            ("transpose", "uint8", 1, 2),
            ("rot90", "uint8", 3, 2),
            ("projection", "float32", 1, 1 + 1 / SLABS),
            ("row_sums", "float32", 1, 1),
            ("column_means", "uint8", 1, 1),
            ("channel_max", "uint8", 3, 4 / 3),
            ("channel_sum", "uint8", 3, 11 / 3),
            ("min_max_loc", "float32", 1, 1),
        ]
    ),
]
