"""OpenCV's powers and polar coordinates."""

from __future__ import annotations

from . import _functions as ops
from ._cv_arguments import Mat, apply

__all__ = ["cartToPolar", "exp", "log", "magnitude", "phase", "pow", "sqrt"]


def exp(src: Mat, dst: Mat | None = None) -> Mat:
    """The exponential of floats."""
    return apply(ops.exp, (src,), dst)


def log(src: Mat, dst: Mat | None = None) -> Mat:
    """The natural logarithm of floats."""
    return apply(ops.log, (src,), dst)


def sqrt(src: Mat, dst: Mat | None = None) -> Mat:
    """The square root of floats."""
    return apply(ops.sqrt, (src,), dst)


def pow(src: Mat, power: float, dst: Mat | None = None) -> Mat:
    """Each element to a power, saturated."""
    return apply(ops.power, (src,), dst, b=float(power))


def magnitude(x: Mat, y: Mat, magnitude: Mat | None = None) -> Mat:
    """The length of each vector."""
    return apply(ops.magnitude, (x, y), magnitude)


def phase(x: Mat, y: Mat, angle: Mat | None = None, angleInDegrees: bool = False) -> Mat:
    """The angle of each vector, from 0 to a whole turn."""
    return apply(ops.phase, (x, y), angle, degrees=angleInDegrees)


def cartToPolar(
    x: Mat, y: Mat, magnitude: Mat | None = None, angle: Mat | None = None, angleInDegrees: bool = False
) -> tuple[Mat, Mat]:
    """The length and the angle of each vector."""
    # Either destination may be a source, so both results come first.
    length, turn = apply(ops.magnitude, (x, y), None), phase(x, y, None, angleInDegrees)
    return (
        length if magnitude is None else apply(ops.copy, (length,), magnitude),
        turn if angle is None else apply(ops.copy, (turn,), angle),
    )
