"""Functions and operators against OpenCV and NumPy, at tolerance 0."""

import operator

import cv2
import numpy as np
import pytest
import wgpix
from samples import noise, same
from wgpix import cv

pytestmark = pytest.mark.usefixtures("on_reference")
RAW = np.random.default_rng(0).integers(0, 2**32, (2, 16, 1024), np.uint32).view(np.float32)
PLAIN = np.random.default_rng(1).uniform(-1, 1, (2, 16, 1024)).astype(np.float32)
OPERATORS = [operator.pow, operator.floordiv, operator.mod, operator.lshift, operator.rshift]


def test_exponentials_and_logarithms_in_the_ordinary_range():
    for x in (PLAIN[0] * 87, PLAIN[0] ** 9):
        same(cv.exp(x), cv2.exp(x))
    for x in (np.where(abs(RAW[0]) >= 2**-126, RAW[0], 0), abs(PLAIN[0]) * 4):
        same(cv.log(x), cv2.log(x))


@pytest.mark.parametrize("power", [0, 1, 2, 3, 7, 100, -1, -2, 0.5, -0.5, 2.2, 1 / 2.2, -1.7])
def test_powers(power):
    floats = RAW[0] if power % 0.5 == 0 else abs(PLAIN[0]) * 4 + 1e-6
    same(cv.pow(floats, power), cv2.pow(floats, power))
    # Beyond 32 bits, OpenCV wraps before it saturates.
    integers = noise("u1", 16, 256) if power % 1 else (PLAIN[0] * 2 ** (30 / max(power, 5))).astype("i2")
    same(cv.pow(integers, power), cv2.pow(integers, power))


@pytest.mark.parametrize("degrees", [False, True])
def test_polar_coordinates(degrees):
    for x, y in (np.where(np.isfinite(RAW), RAW, 0), PLAIN, np.rint(PLAIN * 4), PLAIN.astype("f8")):
        same(cv.cartToPolar(x, y, angleInDegrees=degrees), (cv2.magnitude(x, y), cv2.phase(x, y, None, degrees)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "f4", "f8"])
def test_division_and_rounding_are_numpys(dtype):
    rng = np.random.default_rng(0)
    raw = rng.integers(0, 256, (2, 4096 * np.dtype(dtype).itemsize), np.uint8).view(dtype)
    a, b = np.where(rng.random(raw.shape) < 0.5, raw, (rng.integers(-20, 20, raw.shape) / 2).astype(dtype))
    # Only this quotient overflows.
    b[(b == -1) & (a == a.min())] = 1
    for name in ["floor_divide", "remainder"]:
        same(getattr(wgpix, name)(a, b), getattr(np, name)(a, b))
        same(getattr(wgpix, name)(a, 7), getattr(np, name)(a, 7))
    for name in ["floor", "ceil", "round"]:
        same(getattr(wgpix, name)(a), getattr(np, name)(a).astype(dtype))


def test_integers_saturate():
    a = wgpix.asarray([-128, -3, 0, 100], "i8")
    assert (a // -1).tolist() == [127, 3, 0, -100]
    assert (a // 0).tolist() == (a % 0).tolist() == [0] * 4
    assert (a % 256).tolist() == [127, 127, 0, 100]
    assert (a // 2.5).tolist() == [-52, -2, 0, 40]
    assert (a << 1).tolist() == [-128, -6, 0, 127]
    assert (a << 40).tolist() == [-128, -128, 0, 127]
    assert (a >> 40).tolist() == [-1, -1, 0, 0]
    assert (2 ** wgpix.asarray([0, 5, 30, 31])).tolist() == [1, 32, 2**30, 2**31 - 1]
    with pytest.raises(ValueError, match="not negative"):
        a << -1


@pytest.mark.parametrize("function", OPERATORS)
def test_operators_beside_numpy_stay_on_the_host(function):
    a, b = np.uint8([200, 7]), np.uint8([3, 2])
    for result in (function(wgpix.asarray(a), b), function(a, wgpix.asarray(b))):
        assert isinstance(result, np.ndarray)
        same(result, function(a, b))


def test_a_numpy_vector_beside_floats_is_a_list():
    image, means = wgpix.asarray(noise("f4", 4, 5, 3)), np.array([0.485, 0.456, 0.406])
    same(image - means, image.numpy() - means.astype("f4"))
    same(wgpix.fuse(operator.sub)(image, means), image - means)
    for wrong in (wgpix.asarray(means), means[None]):
        with pytest.raises(TypeError, match="f32 and f64"):
            image - wrong


def test_numbers_can_be_selected():
    mask = np.uint8([0, 9])
    same(wgpix.select(mask, 1, -1), np.int32([-1, 1]))
    same(wgpix.select(mask, 0.5, 1), np.float64([1, 0.5]))
    same(wgpix.select(mask, [255, 0], 7, dtype="u8"), np.uint8([[7, 7], [255, 0]]))


def test_nothing_waits_for_a_level_or_for_indices(gpu):
    a = wgpix.asarray([[10, 20], [30, 200]], "u8", engine=gpu)
    before = gpu.stats()["downloaded_bytes"]
    results = [
        a > wgpix.mean(a),
        wgpix.threshold(a, wgpix.percentile(a, 50), 1),
        wgpix.take(a, wgpix.argmax(a, axis=0), 0),
    ]
    assert gpu.stats()["downloaded_bytes"] == before
    assert [x.tolist() for x in results] == [[[0, 0], [0, 255]], [[0, 0], [1, 1]], [[30, 200], [30, 200]]]


def test_coordinates_take_no_memory_until_they_are_written(gpu):
    before = gpu.stats()["live_bytes"]
    y, x = grid = wgpix.indices((2000, 3000), engine=gpu)
    for _ in range(6):
        assert int(wgpix.count_nonzero(x[:9] == y[:9])) == 9
    assert gpu.stats()["live_bytes"] - before < 4096
    grid = wgpix.indices((2, 3), engine=gpu)
    expected = np.indices((2, 3), np.int32)
    grid[1, 0] = expected[1, 0] = 7
    same(grid, expected)


def test_a_star_import_leaves_pythons_round():
    names = {}
    exec("from wgpix import *\nresult = round(2.5)", names)
    assert names["result"] == 2
