"""OpenCV's edges, components, distances and moments."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _functions as ops
from . import _reductions as reductions
from ._array import Array
from ._cv_arguments import Mat, counted, deliver, flag, image_of, on_image, one_image, reads_at_once
from ._cv_flags import CCL_DEFAULT, CCL_SAUF, CCL_SPAGHETTI, CCL_WU, CV_16U, CV_32F, CV_32S, DIST_L2, DIST_MASK_PRECISE

__all__ = [
    "Canny",
    "connectedComponents",
    "connectedComponentsWithAlgorithm",
    "connectedComponentsWithStats",
    "connectedComponentsWithStatsWithAlgorithm",
    "distanceTransform",
    "moments",
]

#: Whether each algorithm numbers components by their first pixels.
_RASTER_ORDERS = {code: code in (CCL_WU, CCL_SAUF) for code in range(CCL_DEFAULT, CCL_SPAGHETTI + 1)}
_LABEL_TYPES = {CV_32S: "i32", CV_16U: "u16"}

#: The count of labels, the labels, their boxes with their areas, and their centroids.
_WithStats = tuple[int, Mat, Mat, Mat]


def _of_bytes(function: str, image: Array) -> Array:
    if image.dtype.itemsize != 1:
        raise TypeError(f"{function} takes an image of uint8, not {image.dtype}")
    return one_image(function, image)


def Canny(
    image: Mat,
    threshold1: float,
    threshold2: float,
    edges: Mat | None = None,
    apertureSize: int = 3,
    L2gradient: bool = False,
) -> Mat:
    """255 on an image's edges. The form that takes two derivatives is OpenCV's."""

    def found(a: Array) -> Array:
        return ops.canny(a, threshold1, threshold2, size=apertureSize, l2=bool(L2gradient))

    return on_image("Canny", found, image, edges)


def _labelled(image: Mat, dst: Mat | None, connectivity: int, ltype: int, ccltype: int) -> tuple[int, Mat, Array]:
    """The count, the labels as they are delivered, and those on the device."""
    dtype, is_raster = flag("label type", ltype, _LABEL_TYPES), flag("algorithm", ccltype, _RASTER_ORDERS)
    mask = _of_bytes("connectedComponents", image_of(image, dst))
    labels, count = ops.connected_components(mask, connectivity=connectivity, raster_order=is_raster)
    rows = int(count)
    if ltype == CV_16U and rows > 1 << 16:
        raise OverflowError(f"connectedComponents: {rows} labels do not fit CV_16U")
    if isinstance(image, Array) and dst is None and ltype == CV_32S:
        return rows, labels, labels
    return rows, deliver(lambda: labels.astype(dtype), [image], dst, keeps_type=False), labels


@reads_at_once
def connectedComponentsWithAlgorithm(
    image: Mat, connectivity: int, ltype: int, ccltype: int, labels: Mat | None = None
) -> tuple[int, Mat]:
    """The count of labels, and the labels in the order that an algorithm gives them."""
    return _labelled(image, labels, connectivity, ltype, ccltype)[:2]


def connectedComponents(
    image: Mat, labels: Mat | None = None, connectivity: int = 8, ltype: int = CV_32S
) -> tuple[int, Mat]:
    """The count of labels, with the background's, and the labels."""
    return connectedComponentsWithAlgorithm(image, connectivity, ltype, CCL_DEFAULT, labels)


@reads_at_once
def connectedComponentsWithStatsWithAlgorithm(
    image: Mat,
    connectivity: int,
    ltype: int,
    ccltype: int,
    labels: Mat | None = None,
    stats: Mat | None = None,
    centroids: Mat | None = None,
) -> _WithStats:
    """As `connectedComponentsWithStats`, in the order that an algorithm gives."""
    count, delivered, on_device = _labelled(image, labels, connectivity, ltype, ccltype)
    table = ops.component_stats(on_device, count=count).numpy()
    return count, delivered, _filled(stats, table[:, :5].astype(np.int32)), _filled(centroids, table[:, 5:].copy())


def _filled(dst: Mat | None, table: NDArray[Any]) -> Mat:
    if dst is None or (dst.shape, dst.dtype) != (table.shape, table.dtype):
        return table
    dst[...] = table
    return dst


def connectedComponentsWithStats(
    image: Mat,
    labels: Mat | None = None,
    stats: Mat | None = None,
    centroids: Mat | None = None,
    connectivity: int = 8,
    ltype: int = CV_32S,
) -> _WithStats:
    """The count, the labels, and two NumPy tables: each label's box with its area, and its centroid."""
    return connectedComponentsWithStatsWithAlgorithm(image, connectivity, ltype, CCL_DEFAULT, labels, stats, centroids)


def distanceTransform(src: Mat, distanceType: int, maskSize: int, dst: Mat | None = None, dstType: int = CV_32F) -> Mat:
    """The exact Euclidean distance to the nearest zero. As in OpenCV, that is float32 whatever the `dstType`."""
    if (distanceType, maskSize) != (DIST_L2, DIST_MASK_PRECISE):
        raise NotImplementedError(
            "wgpix has only the exact distance, which is DIST_L2 with DIST_MASK_PRECISE, "
            f"not the type {distanceType} with the mask {maskSize}"
        )

    def distances() -> Array:
        return ops.distance_transform(_of_bytes("distanceTransform", image_of(src, dst)))

    return deliver(distances, [src], dst, keeps_type=False)


@reads_at_once
def moments(array: Mat, binaryImage: bool = False) -> dict[str, float]:
    """An image's moments. Those of a contour are OpenCV's."""
    shape = np.shape(array)
    if shape[1:] in ((2,), (1, 2)) and np.asarray(array[:0]).dtype in (np.int32, np.int64, np.float32):
        raise NotImplementedError(f"wgpix has no moments of a contour, which an array of {shape} is to OpenCV")
    found = reductions.moments(one_image("moments", image_of(counted(array))), binary=bool(binaryImage))
    assert not isinstance(found, list)
    return found._asdict()
