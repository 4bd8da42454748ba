"""Tone against OpenCV, and scans and order statistics against NumPy, at tolerance 0."""

import itertools

import cv2
import numpy as np
import pytest
import wgpix
from samples import noise, same, scene
from wgpix import cv

pytestmark = pytest.mark.usefixtures("on_reference")


@pytest.mark.parametrize(("dtype", "method", "count"), [("u1", 8, 200), ("u2", 8, 10), ("u1", 16, 200)])
def test_thresholds_from_a_histogram(dtype, method, count):
    for seed in range(count):
        image = scene(dtype, seed)
        # A mirrored histogram has exact ties.
        image = np.hstack([image, ~image]) if seed % 3 == 0 else image
        (level, result), (expected_level, expected) = (x.threshold(image, 0, 255, method | seed % 5) for x in (cv, cv2))
        assert level == expected_level
        same(result, expected)


def test_equalisation():
    for seed in range(100):
        same(cv.equalizeHist(scene("u1", seed)), cv2.equalizeHist(scene("u1", seed)))


@pytest.mark.parametrize(("dtype", "count"), [("u1", 100), ("u2", 10)])
def test_clahe(dtype, count):
    rng = np.random.default_rng(0)
    for seed in range(count):
        limit, grid = rng.choice([0, 0.5, 2, 40, 3000]), tuple(rng.choice([1, 2, 3, 8], 2).tolist())
        ours, theirs = cv.createCLAHE(limit, grid), cv2.createCLAHE(limit, grid)
        for own in (ours, theirs):
            own.setBitShift(2 * (seed % 3 == 0))
        same(ours.apply(scene(dtype, seed)), theirs.apply(scene(dtype, seed)))


@pytest.mark.parametrize("function", [wgpix.equalize_hist, wgpix.clahe, wgpix.integral])
def test_each_channel_of_each_image_is_its_own(function):
    batch = noise("u1", 2, 21, 30, 3) // np.uint8([1, 2, 5])
    planes = np.array([[function(image[..., channel]).numpy() for channel in range(3)] for image in batch])
    same(function(batch), np.moveaxis(planes, 1, -1))
    same(function(np.moveaxis(batch, -1, 1), axes=[2, 3]), planes)


@pytest.mark.parametrize("source", ["u1", "u2", "f4"])
def test_normalisation(source):
    # A sum of floats depends on its order.
    kinds = [cv2.NORM_MINMAX, cv2.NORM_INF] + [cv2.NORM_L1, cv2.NORM_L2] * (source != "f4")
    image, mask = (
        noise(source, 16, 256) // 3 + 7 if source != "f4" else noise("f4", 16, 256) - 0.3,
        noise("u1", 16, 256) & 1,
    )
    for kind, depth, ends in itertools.product(kinds, [-1, cv2.CV_8U, cv2.CV_32F], [(1, 0), (0.1, 255), (1e5, 1)]):
        for selection in (None, mask):
            same(*(x.normalize(image, None, *ends, kind, depth, selection) for x in (cv, cv2)))


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_means_and_deviations(dtype):
    for channels, mask in itertools.product([(), (3,)], [None, noise("u1", 31, 67) & 1]):
        same(*(x.meanStdDev(noise(dtype, 31, 67, *channels), mask=mask) for x in (cv, cv2)))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_running_averages(dtype):
    for channels, alpha in itertools.product([(), (3,)], [0.5, 0.02, 1 / 3]):
        image, start = noise(dtype, 8, 256, *channels), noise("f4", 8, 256, *channels, seed=1) * 200
        average = start.copy()
        assert cv.accumulateWeighted(image, average, alpha) is average
        same(average, cv2.accumulateWeighted(image, start, alpha))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_histograms(dtype):
    top, mask = 1 if dtype == "f4" else np.iinfo(dtype).max + 1, noise("u1", 32, 256) & 1
    for bins, (low, high), selection in itertools.product(
        [1, 100, 4099], [(0, 1), (0.1, 0.7), (-0.3, 2)], [None, mask]
    ):
        same(*(x.calcHist([noise(dtype, 32, 256)], [0], selection, [bins], [low * top, high * top]) for x in (cv, cv2)))
    images = [noise(dtype, 32, 256, 3), noise(dtype, 32, 256, seed=1)]
    for channels, sizes in [([1], [77]), ([2, 0], [30, 7]), ([3, 0, 1], [4, 5, 6])]:
        same(*(x.calcHist(images, channels, None, sizes, [0.1 * top, top] * len(sizes)) for x in (cv, cv2)))


@pytest.mark.parametrize(
    ("dtype", "depth"), [("u1", -1), ("u1", cv2.CV_32F), ("u1", cv2.CV_64F), ("u2", -1), ("f4", -1), ("f4", cv2.CV_32F)]
)
def test_integrals(dtype, depth):
    for channels in [(), (3,)]:
        image = noise(dtype, 90, 67, *channels)
        same(cv.integral(image, sdepth=depth), cv2.integral(image, sdepth=depth))
        same(cv.integral2(image, sdepth=depth)[1], cv2.integral2(image, sdepth=depth)[1])


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
def test_running_sums_and_places(axis):
    floats, integers = noise("f4", 9, 40, 3) - 0.5, noise("i2", 9, 40, 3)
    same(wgpix.cumsum(floats, axis=axis), np.cumsum(floats, axis))
    same(wgpix.cumsum(integers, axis=axis), np.cumsum(integers, axis, np.float64))
    for a, name in itertools.product(
        [floats, floats.astype("f8"), integers, noise("u4", 9, 40, 3)], ["argmin", "argmax"]
    ):
        same(getattr(wgpix, name)(a, axis=axis, keepdims=True), getattr(np, name)(a, axis, keepdims=True).astype("i4"))


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2"])
def test_percentiles(dtype):
    a = (noise("u2", 7, 300, 4) >> (16 - 8 * np.dtype(dtype).itemsize)).astype(dtype)
    for axis, q in itertools.product([None, 0, (0, 1)], [50, [0, 2.5, 31, 77, 99.9, 100]]):
        same(wgpix.percentile(a, q, axis=axis), np.percentile(a.astype("f8"), q, axis))
    mask = a[..., 0] > 9
    same(wgpix.percentile(a, 30, axis=(0, 1), mask=mask), np.percentile(a[mask].astype("f8"), 30, 0))
    same(wgpix.percentile(a, [30, 61], mask=mask), np.percentile(a[mask].astype("f8"), [30, 61]))


def test_every_reduction_keeps_axes_and_converts():
    a = noise("u1", 5, 6, 3)
    for name in ["sum", "mean", "std", "min", "max", "count_nonzero", "norm", "argmin"]:
        function = getattr(wgpix, name)
        same(function(a, axis=1, keepdims=True, dtype="f32"), function(a, axis=1).numpy()[:, None].astype("f4"))
    assert wgpix.histogram(a, 4, (0, 256), axis=(0, 1), keepdims=True, dtype="u8").shape == (1, 1, 3, 4)
