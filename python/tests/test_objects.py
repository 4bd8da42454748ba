"""Edges, components, distances and moments against OpenCV, at tolerance 0 but for the moments of floats."""

import itertools
import pickle
from pathlib import Path

import cv2
import numpy as np
import pytest
import wgpix
from numpy.testing import assert_array_equal
from samples import same
from wgpix import cv

pytestmark = pytest.mark.usefixtures("on_reference")
PHOTOGRAPH = cv2.imread(str(Path(__file__).parents[2] / "examples/data/coffee.jpg"))[40:190, 100:301]
SIDES = [(1, 1), (1, 9), (8, 1), (2, 2), (13, 31), (40, 67)]


def masks():
    rng = np.random.default_rng(0)
    for sides, density in itertools.product(SIDES, [0, 0.3, 0.55, 0.97, 1]):
        yield (rng.random(sides) < density) * rng.integers(1, 256, sides, np.uint8)
    yield cv2.inRange(PHOTOGRAPH[..., 1], 100, 255)


def test_the_constants_are_opencvs():
    names = [name for name in vars(cv) if name.startswith(("CCL_", "CC_", "DIST_"))]
    assert len(names) > 12
    assert {name: getattr(cv, name) for name in names} == {name: getattr(cv2, name) for name in names}


@pytest.mark.parametrize("size", [3, 5, 7])
@pytest.mark.parametrize("l2", [False, True])
def test_canny(size, l2):
    rng, gain = np.random.default_rng(size), {3: 1, 5: 12, 7: 150}[size]
    images = [PHOTOGRAPH, PHOTOGRAPH[..., 0], *(rng.integers(0, 256, sides, np.uint8) for sides in SIDES)]
    images += [rng.integers(0, 2, (20, 30, channels), np.uint8) * 255 for channels in (2, 3, 4, 6)]
    for image, (low, high) in itertools.product(images, [(40, 120), (300.7, 90.2), (-5, 0), (100, 1e5)]):
        arguments = (image, low * gain, high * gain, None, size, l2)
        same(cv.Canny(*arguments), cv2.Canny(*arguments))


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("algorithm", range(-1, 6))
def test_components_and_their_stats(connectivity, algorithm):
    for mask in masks():
        arguments = (mask, connectivity, cv2.CV_32S, algorithm)
        ours, theirs = (own.connectedComponentsWithStatsWithAlgorithm(*arguments) for own in (cv, cv2))
        for got, expected in zip(ours, theirs, strict=True):
            assert_array_equal(got, expected, strict=True)


def test_the_forms_of_components():
    mask = PHOTOGRAPH[..., 1] > 100
    count, labels, stats, centroids = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    assert cv.connectedComponents(mask)[0] == count
    same(cv.connectedComponents(mask, ltype=cv.CV_16U)[1], labels.astype(np.uint16))
    given = [np.zeros_like(own) for own in (labels, stats, centroids)]
    for got, own, expected in zip(
        cv.connectedComponentsWithStats(mask, *given)[1:], given, (labels, stats, centroids), strict=True
    ):
        assert got is own
        same(got, expected)
    resident = cv.connectedComponentsWithStats(wgpix.asarray(mask))
    assert [type(own) for own in resident] == [int, wgpix.Array, np.ndarray, np.ndarray]
    with pytest.raises(OverflowError, match="CV_16U"):
        cv.connectedComponents(np.indices((400, 400)).sum(0) % 2 == 0, connectivity=4, ltype=cv.CV_16U)
    with pytest.raises(TypeError, match="uint8"):
        cv.connectedComponents(np.zeros((3, 3), np.float32))


def test_small_objects_are_dropped_with_no_download(gpu):
    host = PHOTOGRAPH[..., 1] > 100
    mask, before = wgpix.asarray(host, engine=gpu), gpu.stats()["downloaded_bytes"]
    labels, count = wgpix.connected_components(mask)
    kept = mask & wgpix.take(wgpix.component_stats(labels, count=1000)[:, 4] >= 20, labels, 0)
    assert gpu.stats()["downloaded_bytes"] == before
    rows, expected, stats, _ = cv2.connectedComponentsWithStats(host.view(np.uint8))
    assert int(count) == rows
    assert_array_equal(kept.numpy(dtype=bool), host & (stats[expected, 4] >= 20))
    assert_array_equal(pickle.loads(pickle.dumps(labels)), expected)


def test_labels_are_arrays_like_any_other():
    @wgpix.fuse
    def changed(stack):
        labels, count = wgpix.connected_components(stack > 0, axes=(2, 0))
        before = labels + 1
        labels += 5
        return before, labels, count

    before, labels, count = changed(wgpix.asarray([[[1, 0, 1], [1, 1, 1]]], "u8"))
    assert (before.tolist(), labels.tolist()) == ([[[2, 1, 3], [2, 2, 2]]], [[[6, 5, 7], [6, 6, 6]]])
    assert count.tolist() == [3, 2]


def test_distances():
    for mask in masks():
        arguments = (mask, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        same(cv.distanceTransform(*arguments), cv2.distanceTransform(*arguments))


def test_the_approximate_distances_go_to_opencv(monkeypatch):
    mask = cv2.inRange(PHOTOGRAPH[..., 1], 100, 255)
    with pytest.raises(NotImplementedError, match="DIST_MASK_PRECISE"):
        cv.distanceTransform(mask, cv.DIST_L2, 3)
    monkeypatch.delenv("WGPIX_CV_STRICT")
    with pytest.warns(RuntimeWarning, match="DIST_MASK_PRECISE"):
        got = cv.distanceTransform(wgpix.asarray(mask), cv.DIST_L2, 5)
    same(got.numpy(), cv2.distanceTransform(mask, cv2.DIST_L2, 5))


@pytest.mark.parametrize("binary", [False, True])
def test_moments(binary):
    grey = PHOTOGRAPH[..., 1]
    for image in [*masks(), grey, grey * np.uint16(31), grey - np.int16(200)]:
        assert cv.moments(image, binary) == cv2.moments(image, binary)
    for image in [grey / 7, grey / np.float32(7)]:
        assert cv.moments(image, binary) == pytest.approx(cv2.moments(image, binary), rel=1e-9)


def test_a_batch_has_a_list_of_moments_and_a_contour_none():
    assert wgpix.moments(PHOTOGRAPH, axes=(1, 0)) == [wgpix.moments(PHOTOGRAPH[..., own].T) for own in range(3)]
    with pytest.raises(NotImplementedError, match="contour"):
        cv.moments(np.array([[[0, 0]], [[4, 0]], [[0, 3]]], np.int32))
