"""Filters against OpenCV at tolerance 0, on widths that have no scalar tail, and volumes against NumPy."""

import itertools

import cv2
import numpy as np
import pytest
import wgpix
from numpy.lib.stride_tricks import sliding_window_view
from samples import noise, same
from wgpix import cv

pytestmark = pytest.mark.usefixtures("on_reference")
TYPES = ["u1", "u2", "i2", "f4"]
DEPTHS = {"u1": cv2.CV_8U, "u2": cv2.CV_16U, "i2": cv2.CV_16S, "i4": cv2.CV_32S, "f4": cv2.CV_32F, "f8": cv2.CV_64F}
PAIRS = [*zip(TYPES, TYPES, strict=True), ("u1", "u2"), ("u1", "i2"), ("u1", "f4"), ("u2", "f4"), ("i2", "f4")]
BORDERS = [cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT, cv2.BORDER_REFLECT_101]


class Draw:
    """Seeded images and arguments."""

    def __init__(self):
        self.rng = np.random.default_rng(0)

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def images(self, dtype, count, channels=(1, 1, 2, 3, 4), widths=(64,)):
        for seed in range(count):
            shape = (self.pick(1, 2, 5, 12), self.pick(*widths), self.pick(*channels))
            a = noise(dtype, *shape[: 2 + (shape[2] > 1)], seed=seed)
            yield a + np.float32(0.25) if dtype == "f4" else a - np.int16(16384) if dtype == "i2" else a

    def size(self, most):
        return tuple(self.rng.integers(1, most, 2, endpoint=True).tolist())

    def anchor(self, size):
        return self.pick((-1, -1), tuple(int(self.rng.integers(side)) for side in size))

    def kernel(self):
        n = self.pick(1, 2, 3, 3, 4, 5, 5, 7, 35)
        k = self.rng.standard_normal(n) / n
        k = self.pick(k, k + k[::-1], k - k[::-1] if n > 1 else k)
        return self.pick(k, k, np.rint(k * 3 * n), cv2.getGaussianKernel(min(n | 1, 7), 0).ravel() + self.pick(0, 1e-8))


@pytest.fixture
def draw():
    return Draw()


def agree(name, *arguments, **options):
    same(getattr(cv, name)(*arguments, **options), getattr(cv2, name)(*arguments, **options))


def test_the_constants_are_opencvs():
    names = [name for name in vars(cv) if name.startswith(("MORPH_", "ADAPTIVE_", "FILTER_"))]
    assert len(names) > 12
    assert {name: getattr(cv, name) for name in names} == {name: getattr(cv2, name) for name in names}


def test_kernels_and_elements(draw):
    for size, sigma in itertools.product(range(1, 40), [0, 0.3, 1.5, 20]):
        agree("getGaussianKernel", size, sigma, cv2.CV_32F)
    for shape, width, height in itertools.product(range(4), range(1, 20), range(1, 20)):
        agree("getStructuringElement", shape, (width, height), draw.anchor((width, height)))


@pytest.mark.parametrize("dtype", TYPES)
def test_gaussian_blur(dtype, draw):
    for a in draw.images(dtype, 40, widths=(1, 3, 37) if dtype[0] == "u" else (64,)):
        size = draw.pick((0, 0), *[(draw.pick(1, 3, 5, 7, 21, 41), draw.pick(1, 3, 5, 9, 33))] * 3)
        sigmas = draw.pick(draw.rng.uniform(0.1, 4, 2), (1.3, 0), *[(0, 0)] * (size[0] > 0))
        agree("GaussianBlur", a, size, sigmas[0], sigmaY=sigmas[1], borderType=draw.pick(*BORDERS))


@pytest.mark.parametrize(("source", "result"), [*PAIRS, ("u1", "i4")])
def test_box_filter(source, result, draw):
    for a in draw.images(source, 30):
        size = draw.pick((3, 3), (2, 2), draw.size(16), draw.size(70))
        agree("boxFilter", a, DEPTHS[result], size, None, draw.anchor(size), draw.pick(1, 1, 0), draw.pick(*BORDERS))
    agree("blur", a, (5, 3))


@pytest.mark.parametrize("size", [(51, 1), (256, 3), (257, 1), (272, 35), (1000, 2)])
def test_long_windows(size):
    for a in [noise("u1", 7, 128), noise("i2", 7, 128)]:
        agree("blur", a, size)
        agree("erode", a, np.ones(size[::-1], np.uint8), borderType=cv2.BORDER_REFLECT)
        agree("dilate", a.T.copy(), np.ones(size, np.uint8), anchor=(0, 9))


@pytest.mark.parametrize(("source", "result"), PAIRS)
def test_linear_filters(source, result, draw):
    for a in draw.images(source, 40):
        depth, scale = DEPTHS[result], draw.pick(1, 1, 2, 0.125, 0.37)
        options = {"delta": draw.pick(0, 0, 3, 0.5, 100.3), "borderType": draw.pick(*BORDERS)}
        across, down = draw.kernel(), draw.kernel()
        agree("sepFilter2D", a, depth, across, down, anchor=draw.anchor((len(across), len(down))), **options)
        size = draw.pick(-1, 1, 3, 3, 5, 7, 17, 31)
        orders = draw.pick((1, 0), (0, 1), *[(1, 1), (2, 0), (0, 2), (2, 1)] * (size > 0))
        agree("Sobel", a, depth, *orders, ksize=size, scale=scale, **options)
        agree("Laplacian", a, depth, ksize=draw.pick(1, 3, 5, 7), scale=scale, **options)
        shape = draw.size(7)
        kernel = (draw.rng.standard_normal(shape) * (draw.rng.random(shape) < 0.8) / shape[1]).astype("f4")
        kernel = draw.pick(kernel, kernel, np.rint(9 * kernel))
        agree("filter2D", a, depth, kernel, anchor=draw.anchor(shape[::-1]), **options)


def test_derivatives_in_f64():
    a = noise("u1", 9, 37)
    agree("Sobel", a, cv2.CV_64F, 1, 0, ksize=5)
    agree("Scharr", a, cv2.CV_64F, 0, 1, scale=0.25)
    agree("Laplacian", a, cv2.CV_64F)
    agree("Laplacian", a.astype("f8"), -1, ksize=7)


@pytest.mark.parametrize("dtype", [*TYPES, "f8"])
def test_morphology(dtype, draw):
    for a in draw.images(dtype, 70, widths=(1, 4, 37)):
        size = draw.size(7)
        marks = draw.rng.integers(0, 3, size[::-1]).astype("u1")
        element = draw.pick(cv2.getStructuringElement(draw.pick(0, 0, 1, 2, 3), size), marks, None)
        anchor = (-1, -1) if element is None else draw.anchor(size)
        value = draw.pick({}, {"borderValue": (2.5, 300, -7, 99.5)}, {"borderValue": 40})
        op, iterations = draw.pick(*range(7)), draw.pick(0, 1, 1, 2, 3)
        agree("morphologyEx", a, op, element, None, anchor, iterations, draw.pick(*BORDERS), **value)


def test_an_element_may_be_a_tuple_or_a_vector():
    agree("erode", noise("u1", 9, 11), (5, 5))
    agree("dilate", noise("u1", 9, 11), np.ones(3, np.uint8))


@pytest.mark.parametrize("dtype", TYPES)
def test_median_blur(dtype, draw):
    for a in draw.images(dtype, 12, channels=(1, 3), widths=(1, 4, 23)):
        agree("medianBlur", a, draw.pick(1, 3, 5, *(7, 31) * (dtype == "u1")))


def test_adaptive_threshold(draw):
    for a in draw.images("u1", 60, channels=(1,)):
        size, offset = draw.pick(3, 5, 7, 9, 11, 31, 51), draw.pick(0, 2, 2.5, -3.7)
        agree("adaptiveThreshold", a, draw.pick(255, 300, 100.5, -1), draw.pick(0, 1), draw.pick(0, 1), size, offset)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_bilateral_filter(dtype, draw):
    for a in draw.images(dtype, 24, channels=(1, 3)):
        colour, space = draw.rng.uniform(0.02, 0.6) * float(a.max()), draw.rng.uniform(0.5, 3.5)
        border = draw.pick(*BORDERS, cv2.BORDER_WRAP)
        agree("bilateralFilter", a, draw.pick(-1, 1, 3, 4, 5, 7, 9), colour, space, None, border)
    agree("bilateralFilter", np.full((3, 64), 7, dtype), 5, 10, 10)
    for colour in [0.01, 1e9]:
        agree("bilateralFilter", noise(dtype, 3, 64, 3), 5, colour, 10)


def test_each_image_of_a_batch_and_each_plane_is_filtered_alone():
    batch = noise("f4", 3, 6, 64, 3) * np.float32([1, 9, 0.1])[:, None, None, None]
    same(wgpix.bilateral_filter(batch, 3, 0.5, 2), [cv2.bilateralFilter(a, 3, 0.5, 2) for a in batch])
    stack = noise("u2", 4, 9, 11)
    same(wgpix.gaussian_blur(stack, sigma=1, axes=(1, 2)), [cv2.GaussianBlur(a, (0, 0), 1) for a in stack])
    same(wgpix.sobel(stack, (1, 0), axes=(2, 0))[:, 3], cv2.Sobel(stack[:, 3], -1, 1, 0))


def windows(volume, size, mode="reflect"):
    return sliding_window_view(np.pad(volume, [(side // 2, (side - 1) // 2) for side in size], mode), size)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_volumes_gaussian_sums_exactly_and_rounds_once(dtype):
    volume, taps = noise(dtype, 5, 6, 7), np.array([1, 4, 6, 4, 1])
    sums = np.einsum("zyxijk,i,j,k", windows(volume, (5, 5, 5)).astype(np.int64), taps, taps, taps)
    same(wgpix.gaussian_blur(volume, 5, axes=(0, 1, 2)), ((sums.transpose(2, 1, 0) + 2048) >> 12).astype(dtype))


def test_other_filters_of_volumes():
    volume, axes = noise("u1", 5, 6, 7), (0, 1, 2)
    same(wgpix.erode(volume, (3, 2, 5), axes=axes), windows(volume, (3, 2, 5), "edge").min((3, 4, 5)))
    sums = windows(volume, (40, 2, 3), "wrap").sum((3, 4, 5), np.int32)
    same(wgpix.box_filter(volume, (40, 2, 3), normalize=False, dtype="i32", border="wrap", axes=axes), sums)
    field = volume.astype("f4")
    points = sum(np.roll(field, step, axis) for step in (-1, 1) for axis in axes) - 6 * field
    same(wgpix.laplacian(field, border="wrap", axes=axes), points)
    slope = wgpix.correlate_separable(field, [[-1, 0, 1], [1], np.ones((1, 1))], border="wrap", axes=axes)
    same(slope, np.roll(field, -1, 0) - np.roll(field, 1, 0))


def test_a_constant_border_holds_through_every_pass():
    a = noise("u1", 6, 64, 3)
    for value, size in itertools.product([200, [9, 90, 250]], [3, 33]):
        padded = np.asarray(wgpix.pad(a, [(16, 16), (16, 16), (0, 0)], value))
        for function in [wgpix.gaussian_blur, wgpix.box_filter, wgpix.dilate]:
            same(function(a, size, border="constant", value=value), function(padded, size)[16:-16, 16:-16])


def test_mistakes_are_named():
    a = noise("u1", 6, 8)
    with pytest.raises(ValueError, match="odd, not 4"):
        cv.GaussianBlur(a, (4, 3), 0)
    with pytest.raises(ValueError, match="sigmaX = 0"):
        cv.GaussianBlur(a, (0, 0), 0)
    with pytest.raises(ValueError, match=r"\(x, y\), not 5"):
        cv.blur(a, 5)
    with pytest.raises(ValueError, match="not negative"):
        wgpix.erode(a, -3)
    with pytest.raises(ValueError, match="element="):
        wgpix.erode(a, np.ones((3, 3), np.uint8))
    with pytest.raises(ValueError, match="negative, but is -3"):
        cv.getStructuringElement(cv.MORPH_RECT, (-3, 3))
    with pytest.raises(ValueError, match=r"a row or a column.*\(2, 2\)"):
        cv.sepFilter2D(a, -1, np.ones((2, 2)), [1])
    with pytest.raises(NotImplementedError, match="morphological operation 7"):
        cv.morphologyEx(a, cv2.MORPH_HITMISS, None)
    with pytest.raises(ValueError, match="rank 4"):
        cv.medianBlur(noise("u1", 2, 6, 8, 3), 3)
