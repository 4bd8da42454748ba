"""OpenCV's matrices for warps. They are made on the host, in OpenCV's order of operations."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._cv_arguments import flag
from ._cv_flags import DECOMP_LU

__all__ = ["getAffineTransform", "getPerspectiveTransform", "getRotationMatrix2D", "invertAffineTransform"]

_LEAST_PIVOT = 100 * sys.float_info.epsilon


def getRotationMatrix2D(center: Sequence[float], angle: float, scale: float) -> NDArray[np.float64]:
    """The matrix that turns an image anticlockwise by some degrees about a point, and scales it."""
    (x, y), radians = np.asarray(center, np.float32).tolist(), angle * (math.pi / 180)
    along, across = math.cos(radians) * scale, math.sin(radians) * scale
    return np.array([[along, across, (1 - along) * x - across * y], [-across, along, across * x + (1 - along) * y]])


def invertAffineTransform(M: ArrayLike, iM: NDArray[Any] | None = None) -> NDArray[Any]:
    """The matrix that undoes another, in its type. A singular one gives zeros."""
    matrix = np.asarray(M)
    if matrix.shape != (2, 3):
        raise ValueError(f"an affine matrix has the shape (2, 3), not {matrix.shape}")
    matrix = matrix if matrix.dtype == np.float32 else matrix.astype(np.float64)
    (a, b), (d, e) = matrix[:, :2]
    determinant, (shift_x, shift_y) = a * e - b * d, matrix[:, 2].tolist()
    turn = np.array([[e, -b], [-d, a]]) * (1 / determinant if determinant else determinant)
    inverse = np.array([[p, q, -p * shift_x - q * shift_y] for p, q in turn.tolist()], matrix.dtype)
    if iM is None or (iM.shape, iM.dtype) != (inverse.shape, inverse.dtype):
        return inverse
    iM[...] = inverse
    return iM


def _points(points: ArrayLike, count: int) -> NDArray[np.float32]:
    own = np.asarray(points, np.float32)
    if own.size != 2 * count or own.shape[-1] != 2:
        raise ValueError(f"expected {count} points (x, y), not an array of shape {own.shape}")
    return own.reshape(count, 2)


def _solved(equations: list[list[Any]]) -> list[float] | None:
    """Gaussian elimination. A row ends in its right-hand side. NumPy's solver would round differently."""
    rows, size = [[float(term) for term in row] for row in equations], len(equations)
    for step in range(size):
        best = max(range(step, size), key=lambda row: abs(rows[row][step]))
        if not abs(rows[best][step]) >= _LEAST_PIVOT:
            return None
        rows[step], rows[best] = rows[best], rows[step]
        for row in range(step + 1, size):
            factor = rows[row][step] * (-1 / rows[step][step])
            rows[row] = [own + factor * pivot for own, pivot in zip(rows[row], rows[step], strict=True)]
    unknowns = [0.0] * size
    for step in reversed(range(size)):
        rest = rows[step][size]
        for later in range(step + 1, size):
            rest -= rows[step][later] * unknowns[later]
        unknowns[step] = rest / rows[step][step]
    return unknowns


def getAffineTransform(src: ArrayLike, dst: ArrayLike) -> NDArray[np.float64]:
    """The matrix that takes three points to three others; zeros if the first three lie on a line."""
    equations: list[list[Any]] = []
    for (x, y), (u, v) in zip(_points(src, 3), _points(dst, 3), strict=True):
        equations += [[x, y, 1, 0, 0, 0, u], [0, 0, 0, x, y, 1, v]]
    return np.array(_solved(equations) or [0.0] * 6).reshape(2, 3)


def getPerspectiveTransform(src: ArrayLike, dst: ArrayLike, solveMethod: int = DECOMP_LU) -> NDArray[np.float64]:
    """The matrix that takes four points to four others. Refuses points for which there is none."""
    flag("solver", solveMethod, {DECOMP_LU: None})
    pairs = list(zip(_points(src, 4), _points(dst, 4), strict=True))
    across = [[x, y, 1, 0, 0, 0, -x * u, -y * u, u] for (x, y), (u, _) in pairs]
    down = [[0, 0, 0, x, y, 1, -x * v, -y * v, v] for (x, y), (_, v) in pairs]
    entries = _solved(across + down)
    if entries is None:
        raise ValueError("no perspective matrix fits these points: the system is singular, as when three lie on a line")
    return np.array([*entries, 1.0]).reshape(3, 3)
