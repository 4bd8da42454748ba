"""OpenCV's colour conversions and compositing."""

from __future__ import annotations

import re

from numpy.typing import ArrayLike

from . import _cv_codes
from . import _functions as ops
from ._array import Array
from ._cv_arguments import Mat, apply, channels_of, deliver, flag, image_of
from ._cv_flags import ALPHA_COMPOSITE_OVER

__all__ = ["alphaComposite", "blendLinear", "cvtColor", "cvtColorTwoPlane", "demosaicing", "transform"]

_SPACE = r"(?:RGB|BGR)A?|GRAY|XYZ|YCrCb|YUV|HSV|HLS|Lab|Bayer[RGB]{4}"
#: Each code has a name of this form.
_NAME = re.compile(rf"COLOR_({_SPACE})2({_SPACE})(?:_(FULL)|_(NV12|NV21|I420|YV12|YUYV|UYVY|YVYU))?")
_OPERATORS = dict(enumerate("clear source dest over dest_over in dest_in out dest_out atop dest_atop xor plus".split()))


def _conversion(name: re.Match[str]) -> tuple[str, str, str | None]:
    """The source, the target and the range that a name spells."""
    source, target, full, frame = name.groups()
    spaces = [(frame if frame and own == "YUV" else own).replace("Bayer", "bayer_").lower() for own in (source, target)]
    return spaces[0], spaces[1], full and "full"


_CONVERSIONS = {code: _conversion(name) for text, code in vars(_cv_codes).items() if (name := _NAME.fullmatch(text))}
_ALPHA = {_cv_codes.COLOR_RGBA2mRGBA: ops.premultiply, _cv_codes.COLOR_mRGBA2RGBA: ops.unpremultiply}


def _with_channels(space: str, channels: int) -> str:
    """A code names the order of red and blue, and the channels say whether alpha follows."""
    return space[:3] + "a" * (channels == 4) if space[:3] in ("rgb", "bgr") and channels in (3, 4) else space


def _conversion_of(code: int) -> tuple[str, str, str | None]:
    if code not in _CONVERSIONS:
        raise NotImplementedError(f"wgpix has no colour conversion {code}; it has those that wgpix.cv has a COLOR_ for")
    return _CONVERSIONS[code]


def cvtColor(src: Mat, code: int, dst: Mat | None = None, dstCn: int = 0, hint: int = 0) -> Mat:
    """An image in another colour space. It is exact whatever the `hint`."""
    if code in _ALPHA:
        return apply(_ALPHA[code], (src,), dst)
    source, target, span = _conversion_of(code)
    if channels_of(src) == 1 and {source[:3], target[:3]} <= {"rgb", "bgr"}:
        source = "gray"
    source, target = _with_channels(source, channels_of(src)), _with_channels(target, dstCn)
    return apply(ops.convert_color, (src,), dst, keeps_type=False, source=source, target=target, range=span)


def demosaicing(src: Mat, code: int, dst: Mat | None = None, dstCn: int = 0) -> Mat:
    """A Bayer mosaic in colour or grey, by bilinear interpolation."""
    if not _conversion_of(code)[0].startswith("bayer"):
        raise ValueError(f"{code} is no code of a Bayer mosaic")
    return cvtColor(src, code, dst, dstCn)


def cvtColorTwoPlane(src1: Mat, src2: Mat, code: int, dst: Mat | None = None, hint: int = 0) -> Mat:
    """NV12 or NV21 as RGB, from the plane of Y and that of U and V."""
    source, target, _ = _conversion_of(code)
    if source not in ("nv12", "nv21"):
        raise ValueError(f"{code} is no code of NV12 or NV21")
    return deliver(
        lambda: ops.convert_color((image_of(src1, src2), image_of(src2, src1)), source, target), (src1, src2), dst
    )


def transform(src: Mat, m: ArrayLike, dst: Mat | None = None) -> Mat:
    """A matrix times each pixel, saturated."""
    return apply(ops.transform, (src,), dst, matrix=m)


def alphaComposite(
    overlay: Mat, background: Mat, dst: Mat | None = None, op: int = ALPHA_COMPOSITE_OVER, premultiplied: bool = False
) -> Mat:
    """An overlay with alpha, combined with a background."""
    name = flag("operator", op, _OPERATORS)

    def composite() -> Array:
        under, over = image_of(background, overlay), image_of(overlay, background)
        return ops.alpha_composite(under, over, op=name, premultiplied=premultiplied)

    return deliver(composite, (overlay, background), dst)


def blendLinear(src1: Mat, src2: Mat, weights1: Mat, weights2: Mat, dst: Mat | None = None) -> Mat:
    """The mean of two images, weighted for each pixel."""
    given = (src1, src2, weights1, weights2)
    return deliver(lambda: ops.blend_linear(*(image_of(x, *given) for x in given)), given, dst)
