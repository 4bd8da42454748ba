"""wgpix.cv against OpenCV itself, at tolerance 0, over its own test grid with full value ranges."""

import os

import cv2
import numpy as np
import pytest
import wgpix
from hypothesis import given, settings
from hypothesis import strategies as st
from wgpix import cv

DEPTHS = ["u1", "i1", "u2", "i2", "i4", "f4", "f8"]
sides = st.floats(0, 1).map(lambda x: round(356**x))
grid = given(st.integers(0, 2**32), sides, sides, st.integers(1, 4), st.booleans())
EFFORT = int(os.environ.get("WGPIX_TEST_EFFORT", 1))
few = settings(max_examples=3 * EFFORT)


def noise(rng, dtype, shape):
    if np.dtype(dtype).kind == "f":
        spread = np.where(rng.random(shape) < 0.8, 8, np.finfo(dtype).maxexp - 4)
        return (rng.normal(size=shape) * 2.0 ** np.floor(rng.uniform(-spread - 8, spread))).astype(dtype)
    limits = np.iinfo(dtype)
    return (
        rng.integers(limits.min, limits.max, shape, endpoint=True) >> rng.choice([0, limits.bits - 4], shape)
    ).astype(dtype)


class Images:
    """Operands that are whole images, or regions with margins of their own."""

    def __init__(self, seed, height, width, channels, roi):
        self.rng, self.size, self.channels, self.roi = np.random.default_rng(seed), (height, width), channels, roi

    def make(self, dtype, channels=None):
        top, bottom, left, right = self.rng.integers(0, 40, 4) * self.roi
        (height, width), channels = self.size, channels or self.channels
        shape = (top + height + bottom, left + width + right, channels)[: 2 + (channels > 1)]
        return noise(self.rng, dtype, shape), np.s_[top : top + height, left : left + width]

    def pair(self, dtype, channels=None):
        """The same region on the host and on the device."""
        parent, region = self.make(dtype, channels)
        return parent[region], wgpix.asarray(parent)[region]

    def mask(self):
        parent, region = self.make("u1", 1)
        parent[parent % 2 == 0] = 0
        return parent[region], wgpix.asarray(parent)[region]


def vectorised(function, *images):
    """OpenCV's result from its vector loops: its scalar tails round differently."""
    channels = images[0].shape[2:]
    pixels = images[0].shape[0] * images[0].shape[1]
    padded = [
        np.resize(image.reshape(pixels, *channels), (-(-pixels // 65536) * 256, 256, *channels)) for image in images
    ]
    result = function(*padded)
    return result.reshape(-1, *result.shape[2:])[:pixels].reshape(*images[0].shape[:2], *result.shape[2:])


def assert_same(got, expected):
    got = np.asarray(got)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(got, expected)
    if got.dtype.kind == "f":
        assert (np.signbit(got) == np.signbit(expected))[~np.isnan(expected)].all()


SCALAR = (37, -100, 5, 64)
FRACTIONS = (0.7, -33.3, 2.5, 99.9)
ELEMENT_WISE = {
    "absdiff": lambda cv, a, b: cv.absdiff(a, b),
    "multiply": lambda cv, a, b: cv.multiply(a, b),
    "multiply scaled": lambda cv, a, b: cv.multiply(a, b, scale=-0.013),
    "multiply scalar": lambda cv, a, b: cv.multiply(a, FRACTIONS),
    "divide": lambda cv, a, b: cv.divide(a, b),
    "divide scaled": lambda cv, a, b: cv.divide(a, b, scale=77.7),
    "divide scalar": lambda cv, a, b: cv.divide(SCALAR, b),
    "addWeighted": lambda cv, a, b: cv.addWeighted(a, 0.7, b, 0.3, 10),
    "scaleAdd": lambda cv, a, b: cv.scaleAdd(a, -0.3, b),
    "min": lambda cv, a, b: cv.min(a, b),
    "max scalar": lambda cv, a, b: cv.max(a, FRACTIONS),
    "not": lambda cv, a, b: cv.bitwise_not(a),
    "compare": lambda cv, a, b: cv.compare(a, b, cv.CMP_LE),
    "compare scalar": lambda cv, a, b: cv.compare(a, (7.6,) * 4, cv.CMP_GT),
    "inRange": lambda cv, a, b: cv.inRange(a, (-99, 0, 2.4, -1e5), (1e4, 1e9, 200, 9)),
    "inRange arrays": lambda cv, a, b: cv.inRange(a, b, a),
    "convertScaleAbs": lambda cv, a, b: cv.convertScaleAbs(a, alpha=0.3, beta=-5),
    "mixed depths": lambda cv, a, b: cv.addWeighted(a, 0.25, cv.compare(a, b, cv.CMP_GT), 1.5, 0, dtype=cv.CV_16S),
}


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize("name", ELEMENT_WISE)
@few
@grid
def test_element_wise(name, depth, seed, height, width, channels, roi):
    images, function = Images(seed, height, width, channels, roi), ELEMENT_WISE[name]
    (a, on_a), (b, on_b) = images.pair(depth), images.pair(depth)
    assert_same(function(cv, on_a, on_b), vectorised(lambda a, b: function(cv2, a, b), a, b))


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize("name", ["add", "subtract", "bitwise_and", "bitwise_or", "bitwise_xor"])
@settings(max_examples=4 * EFFORT)
@grid
def test_masks_and_scalars_change_nothing_else_of_the_parent(name, depth, seed, height, width, channels, roi):
    images = Images(seed, height + 1, width + 4, channels, roi)
    (a, on_a), (parent, region) = images.pair(depth), images.make(depth)
    b, on_b = images.pair(depth) if seed % 2 else (SCALAR, SCALAR)
    mask, on_mask = images.mask() if seed % 3 else (None, None)
    on_parent = wgpix.asarray(parent)
    getattr(cv, name)(on_a, on_b, on_parent[region], on_mask)
    parent[region] = getattr(cv2, name)(a, b, parent[region].copy(), mask)
    assert_same(on_parent, parent)


@pytest.mark.parametrize("depth", DEPTHS)
@few
@grid
def test_movement(depth, seed, height, width, channels, roi):
    images = Images(seed, height, width, channels, roi)
    (a, on_a), (table, on_table) = images.pair(depth), Images(seed, 1, 256, [1, channels][seed % 2], False).pair(depth)
    (codes, on_codes), (mask, on_mask) = images.pair("u1"), images.mask()
    assert_same(cv.flip(on_a, seed % 3 - 1), cv2.flip(a, seed % 3 - 1))
    assert_same(cv.rotate(on_a, seed % 3), cv2.rotate(a, seed % 3))
    assert_same(cv.transpose(on_a), cv2.transpose(a))
    assert_same(cv.merge(cv.split(on_a)[::-1]), cv2.merge(cv2.split(a)[::-1]))
    assert_same(cv.LUT(on_codes, on_table), cv2.LUT(codes, table))
    assert_same(cv.copyTo(on_a, on_mask), cv2.copyTo(a, mask))
    if depth not in ("i1", "i4"):
        (level, got), (expected_level, expected) = (
            x.threshold(y, 9.6, 200, seed % 5) for x, y in [(cv, on_a), (cv2, a)]
        )
        assert level == expected_level
        assert_same(got, expected)


@pytest.mark.parametrize("depth", DEPTHS)
@few
@grid
def test_reductions(reference, depth, seed, height, width, channels, roi):
    images = Images(seed, height, width, channels, roi)
    (a, on_a), (b, on_b), (plane, on_plane), (mask, on_mask) = (
        images.pair(depth),
        images.pair(depth),
        images.pair(depth, 1),
        images.mask(),
    )
    assert cv.minMaxLoc(on_plane, on_mask) == cv2.minMaxLoc(plane, mask)
    assert cv.countNonZero(on_plane) == cv2.countNonZero(plane)
    assert cv.norm(on_a, cv.NORM_INF, on_mask) == cv2.norm(a, cv2.NORM_INF, mask)

    # Float sums depend on their order, and OpenCV's signed means are a few ulps off.
    def on_reference(*arrays):
        return [wgpix.asarray(x, engine=reference) for x in arrays]

    other, (x, y, m) = (cv, on_reference(a, b, mask)) if depth[0] == "f" else (cv2, (a, b, mask))
    np.testing.assert_array_equal(cv.sumElems(on_a), other.sumElems(x))
    np.testing.assert_array_equal(cv.norm(on_a, on_b, cv.NORM_L1), other.norm(x, y, cv.NORM_L1))
    other, (x, y, m) = (cv2, (a, b, mask)) if depth[0] == "u" else (cv, on_reference(a, b, mask))
    np.testing.assert_array_equal(cv.mean(on_a, on_mask), other.mean(x, m))
    np.testing.assert_array_equal(
        cv.norm(on_a, on_b, cv.NORM_L2 | cv.NORM_RELATIVE), other.norm(x, y, cv.NORM_L2 | cv.NORM_RELATIVE)
    )


@pytest.mark.parametrize("depth", DEPTHS)
def test_departures_from_opencv_match_the_reference(reference, depth):
    a = noise(np.random.default_rng(1), depth, (9, 7, 3))
    if depth[0] == "f":
        a[0, :3, 0] = np.nan, np.inf, 3e9
    calls = [
        lambda x: cv.absdiff(x, (-200, 300, 5)),
        lambda x: cv.add(x, 0.25, dtype=cv.CV_32S),
        lambda x: cv.divide(2.5, x),
        lambda x: cv.max(x, 7),
    ]
    for call in calls:
        assert_same(call(a), call(wgpix.asarray(a, engine=reference)).numpy())


def test_constants_are_opencvs():
    names = [name for name in dir(cv) if name.startswith(("CV_", "CMP_", "THRESH_", "ROTATE_", "NORM_"))]
    assert len(names) > 30
    assert {name: getattr(cv, name) for name in names} == {name: getattr(cv2, name) for name in names}


def test_numpy_in_gives_numpy_out_and_fills_dst():
    a, parent = np.full((2, 5, 3), 200, np.uint8), np.full((4, 5, 3), 9, np.uint8)
    dst, mask = parent[1:3], np.eye(2, 5, dtype=bool)
    assert cv.add(a, (1, 100), dst, mask) is dst
    assert parent[1, :2].tolist() == [[201, 255, 200], [9, 9, 9]]
    assert isinstance(cv.add(a, a), np.ndarray) and isinstance(cv.add(wgpix.asarray(a), a), wgpix.Array)
    assert cv.inRange(a, np.array([0, 0, 0]), np.array([255, 200, 200])).tolist() == [[255] * 5] * 2
    with pytest.raises(ValueError, match="shapes differ"):
        cv.add(a, a[:, :4])


def test_missing_flags_raise():
    a = np.zeros((2, 2), np.uint8)
    for call in [
        lambda: cv.threshold(a, 0, 255, cv2.THRESH_DRYRUN),
        lambda: cv.norm(a, cv.NORM_MINMAX),
        lambda: cv.add(a, a, dtype=cv2.CV_64S),
    ]:
        with pytest.raises(NotImplementedError):
            call()
