"""The ways of calling wgpix.cv, live against OpenCV: shapes, ranks, tuples, NumPy scalars, keywords and `dst`.

Whatever OpenCV accepts must give OpenCV's result, or be refused with the cause, unless it falls under a row of the
table of departures in docs/python.md.
Forms are read before any engine sees them, so the grids run on the reference, which compiles nothing.
"""

import itertools
import math
from pathlib import Path

import cv2
import numpy as np
import pytest
import wgpix
from wgpix import cv

ARITHMETIC = {
    "add": lambda cv, a, b: cv.add(a, b),
    "subtract": lambda cv, a, b: cv.subtract(src2=b, src1=a),
    "multiply": lambda cv, a, b: cv.multiply(a, b, scale=0.5),
    "divide": lambda cv, a, b: cv.divide(a, b),
    "absdiff": lambda cv, a, b: cv.absdiff(a, b),
    "add to f32": lambda cv, a, b: cv.add(a, b, dtype=cv.CV_32F),
}
OTHERS = {
    "addWeighted": lambda cv, a, b: cv.addWeighted(a, 0.5, b, 2, 1),
    "scaleAdd": lambda cv, a, b: cv.scaleAdd(a, 2, b),
    "min": lambda cv, a, b: cv.min(a, b),
    "max": lambda cv, a, b: cv.max(a, b),
    "bitwise_and": lambda cv, a, b: cv.bitwise_and(a, b),
    "bitwise_or": lambda cv, a, b: cv.bitwise_or(a, b),
    "bitwise_xor": lambda cv, a, b: cv.bitwise_xor(a, b),
    "compare": lambda cv, a, b: cv.compare(a, b, cmpop=cv.CMP_GT),
    "inRange": lambda cv, a, b: cv.inRange(a, b, b),
}
UNARY = {
    **{f"flip {code}": lambda cv, a, code=code: cv.flip(a, code) for code in (-1, 0, 1)},
    **{f"rotate {code}": lambda cv, a, code=code: cv.rotate(a, code) for code in range(3)},
    "transpose": lambda cv, a: cv.transpose(a),
    "split": lambda cv, a: cv.split(a),
    "merge": lambda cv, a: cv.merge([a, a]),
    "bitwise_not": lambda cv, a: cv.bitwise_not(a),
    "threshold": lambda cv, a: cv.threshold(a, 3, 200, cv.THRESH_BINARY),
    "convertScaleAbs": lambda cv, a: cv.convertScaleAbs(a, alpha=-2),
    "LUT": lambda cv, a: cv.LUT(a, np.arange(256, dtype="u1")[::-1].copy()),
    "copyTo": lambda cv, a: cv.copyTo(a, None),
    "inRange": lambda cv, a: cv.inRange(a, (2,) * 4, (5,) * 4),
    "sumElems": lambda cv, a: cv.sumElems(a),
    "mean": lambda cv, a: cv.mean(a),
    "minMaxLoc": lambda cv, a: cv.minMaxLoc(a),
    "countNonZero": lambda cv, a: cv.countNonZero(a),
    "norm": lambda cv, a: cv.norm(a, normType=cv.NORM_L1),
}
MASKED = {
    "add": lambda cv, a, mask: cv.add(a, a, mask=mask),
    "bitwise_not": lambda cv, a, mask: cv.bitwise_not(a, None, mask),
    "copyTo": lambda cv, a, mask: cv.copyTo(a, mask),
    "mean": lambda cv, a, mask: cv.mean(a, mask=mask),
    "norm": lambda cv, a, mask: cv.norm(a, cv.NORM_L1, mask),
}

DEPARTURES = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
IMAGES = [(6,), (1, 3), (2, 3), (4, 1), (3, 4), (2, 3, 1), (2, 2, 3), (3, 3, 3), (4, 5, 4), (2, 3, 5), (2, 2, 2, 3)]
VECTORS = [(length,) for length in range(1, 7)]
SHAPES = [
    (),
    *VECTORS,
    *[(1, *vector) for vector in VECTORS],
    *[(*vector, 1) for vector in VECTORS[1:]],
    *[
        (2, 2),
        (2, 3),
        (3, 3),
        (1, 1, 1),
        (1, 1, 3),
        (1, 1, 4),
        (1, 2, 3),
        (3, 1, 1),
        (2, 2, 1),
        (2, 1, 3),
        (2, 1, 1, 3),
    ],
]
NUMBERS = [3, 2.0, True, np.float64(3), np.uint8(3), np.float32(2), np.int64(3), np.True_]
SEQUENCES = [(), (3,), (3, 1), (3, 1, 2), (3.0, 1, 2, 4), (3, 1, 2, 4, 5), (True, 2, 3), [3, 1, 2]]


def numbered(shape, dtype="u1", start=1):
    """Small values that differ along every axis."""
    values = (np.arange(math.prod(shape)) * 3 + start) % 7
    return np.asarray(values % 2 if dtype == "?" else values, dtype).reshape(shape)


def described(x):
    return f"{x.dtype}{x.shape}" if isinstance(x, np.ndarray) else repr(x)


def channels(x):
    return x.shape[2] if x.ndim == 3 else 1


def departure(name, image, other, is_swapped):
    """The listed departure that a pair of operands falls under, if any."""
    is_number, is_short = np.ndim(other) == 0 and not isinstance(other, np.ndarray), np.size(other) <= 4
    if image.shape == (4, 1) and is_short and (is_number or np.ndim(other) == 1):
        return "An image of 4 × 1"
    # Beside so small an image, the other operand counts as the image.
    if image.size <= 4 and (is_swapped or not is_short) and isinstance(other, np.ndarray) and other.itemsize > 1:
        return "Operands of two depths"
    if name == "inRange" and np.shape(other)[:-1] == (1, 1):
        return "Bounds of `inRange` that are one pixel"
    if isinstance(other, tuple) and len(other) != 4 and (name not in ARITHMETIC or len(other) > 4):
        rows = 1 if image.ndim == 1 else image.shape[0 if image.ndim == 3 else -2]
        if (rows in (1, len(other)) and len(other) > 1) or image.ndim == 1:
            return "A tuple as long as the image is high"
    if is_number and name not in ARITHMETIC and channels(image) > 1:
        return "One number"
    return None


def agrees_in_one_depth(function, pair, depth):
    """The departure for two depths: OpenCV's result, had the other operand been of the image's depth."""
    got = function(cv, *pair)
    # To OpenCV a tuple is a column of f64.
    arrays = [np.reshape(x, (-1, 1)) if isinstance(x, tuple) else x for x in pair]
    return same(got, function(cv2, *[x.astype(depth) for x in arrays]))


def same(got, expected):
    if isinstance(expected, tuple):
        return len(got) == len(expected) and all(map(same, got, expected))
    if isinstance(expected, np.ndarray):
        return (got.dtype, got.shape) == (expected.dtype, expected.shape) and np.array_equal(got, expected, True)
    return got == expected


def outcome(function, *arguments):
    """How wgpix answers a call: None if OpenCV refuses it, else "agrees", "differs" or a refusal's message."""
    try:
        got = function(cv, *arguments)
    except (ValueError, TypeError, IndexError) as refusal:
        got = refusal
    try:
        expected = function(cv2, *arguments)
    except cv2.error:
        return None
    return str(got) if isinstance(got, Exception) else "agrees" if same(got, expected) else "differs"


@pytest.fixture(autouse=True)
def on_the_reference(gpu, reference):
    wgpix.set_engine(reference)
    yield
    wgpix.set_engine(gpu)


@pytest.mark.parametrize("name", ARITHMETIC | OTHERS)
def test_two_operands(name):
    function = (ARITHMETIC | OTHERS)[name]
    arrays = [numbered(shape, dtype, 2) for shape in SHAPES for dtype in ("u1", "f8", "i8", "?")]
    agreed, wrong = 0, []
    for shape, other, is_swapped in itertools.product(IMAGES, [*arrays, *NUMBERS, *SEQUENCES], (False, True)):
        image = numbered(shape)
        pair = (other, image) if is_swapped else (image, other)
        found = outcome(function, *pair)
        agreed += found == "agrees"
        if found in (None, "agrees"):
            continue
        if row := departure(name, image, other, is_swapped):
            assert row in DEPARTURES
        elif np.asarray(other).dtype == image.dtype or not (
            agrees_in_one_depth(function, pair, image.dtype) if found == "differs" else "the operands are" in found
        ):
            wrong.append((*map(described, pair), found))
    assert not wrong, f"{len(wrong)}: {wrong[:: len(wrong) // 25 + 1]}"
    assert agreed >= 150


@pytest.mark.parametrize("name", UNARY)
def test_one_operand(name):
    found = {
        (shape, dtype): outcome(UNARY[name], numbered(shape, dtype))
        for shape in [*SHAPES, *IMAGES]
        for dtype in ("u1", "i8", "?")
        if not (name == "threshold" and len(shape) == 1 and "`threshold` of one axis" in DEPARTURES)
    }
    assert not {form: answer for form, answer in found.items() if answer not in (None, "agrees")}
    assert "agrees" in found.values()


@pytest.mark.parametrize("name", MASKED)
def test_masks(name):
    found = {
        (shape, mask, dtype): outcome(MASKED[name], numbered(shape), numbered(mask, "?").astype(dtype))
        for shape in IMAGES
        for mask in [*SHAPES, *IMAGES]
        for dtype in ("u1", "?")
    }
    for (shape, mask, _), answer in found.items():
        pixels = shape[:2] if len(shape) == 3 else shape
        # OpenCV also takes some masks that are larger than the image.
        is_larger = (
            answer not in (None, "agrees") and np.broadcast_shapes(mask[: 2 if len(mask) == 3 else 4], pixels) != pixels
        )
        assert answer in (None, "agrees") or (is_larger and "a mask's shape" in answer), (shape, mask, answer)
    assert "agrees" in found.values()


DESTINATIONS = {
    "fits": lambda like: np.full_like(like, 9),
    "with an axis for one channel": lambda like: np.full_like(like, 9).reshape(*like.shape[:2], -1),
    "a region": lambda like: np.full((9, 9, *like.shape[2:]), 9, like.dtype)[1 : 1 + len(like), 2 : 2 + like.shape[1]],
    "too small": lambda like: np.full_like(like[1:], 9),
    "of another depth": lambda like: np.full(like.shape, 9, "f8"),
}
WITH_DESTINATION = {
    "add": lambda cv, a, **options: cv.add(a, (1, 2, 3), **options),
    "masked add": lambda cv, a, **options: cv.add(a, a, mask=numbered(a.shape[:2]), **options),
    "subtract to i16": lambda cv, a, **options: cv.subtract(2, a, dtype=cv.CV_16S, **options),
    "max": lambda cv, a, **options: cv.max(src1=a, src2=a[:1], **options),
    "compare": lambda cv, a, **options: cv.compare(a, a[::-1], cv.CMP_LT, **options),
    "inRange": lambda cv, a, **options: cv.inRange(a, lowerb=(0, 1, 1, 0), upperb=(5, 5, 5, 0), **options),
    "threshold": lambda cv, a, **options: cv.threshold(a, thresh=3, maxval=8, type=cv.THRESH_TRUNC, **options)[1],
    "copyTo": lambda cv, a, **options: cv.copyTo(a, numbered(a.shape[:2]), **options),
    "flip": lambda cv, a, **options: cv.flip(a, flipCode=-1, **options),
    "transpose": lambda cv, a, **options: cv.transpose(src=a, **options),
}


@pytest.mark.parametrize("name", WITH_DESTINATION)
@pytest.mark.parametrize("place", [np.asarray, wgpix.asarray])
def test_destinations(name, place):
    for shape, (kind, make) in itertools.product([(5, 6), (5, 6, 3)], DESTINATIONS.items()):
        function, image = WITH_DESTINATION[name], numbered(shape)
        ours, theirs = place(make(function(cv2, image))), make(function(cv2, image))
        got, expected = function(cv, place(image), dst=ours), function(cv2, image, dst=theirs)
        assert same(np.asarray(got), expected) and same(np.asarray(ours), theirs), (shape, kind)
        assert (got is ours) == (expected is theirs), (shape, kind)


def test_known_answers_on_the_gpu(gpu):
    wgpix.set_engine(gpu)
    for place in (np.asarray, wgpix.asarray):
        row, pixel = place(np.uint8([[1, 2, 3]])), place(np.uint8([[[1, 5, 9]]]))
        assert cv.add(np.zeros((2, 3), np.uint8), row).tolist() == [[1, 2, 3]] * 2
        assert cv.max(pixel, (4,)).tolist() == [[[4, 5, 9]]]
        assert cv.add(np.zeros((1, 2, 3), np.uint8), np.array([[[-1, 2.5, 300]]])).tolist() == [[[0, 2, 255]] * 2]
        assert cv.add(row, np.array([[True, False, True]])).tolist() == [[2, 2, 4]]
        assert [cv.flip(row[0], code).tolist() for code in (0, 1)] == [[1, 2, 3], [[3, 2, 1]]]
        with pytest.raises(ValueError, match="rank 4"):
            cv.flip(place(np.arange(12, dtype=np.uint8).reshape(2, 2, 3, 1)), 1)
