"""Resizes, warps, pyramids and blobs against OpenCV and Pillow at tolerance 0, on widths that have no scalar tail."""

import itertools

import cv2
import numpy as np
import pytest
import wgpix
from PIL import Image
from samples import noise, same
from wgpix import cv

pytestmark = pytest.mark.usefixtures("on_reference")
TYPES = ["u1", "u2", "i2", "f4"]
METHODS = ["NEAREST", "LINEAR", "CUBIC", "AREA", "LANCZOS4", "LINEAR_EXACT", "NEAREST_EXACT"]
FILTERS = {"area": Image.BOX, "linear": Image.BILINEAR, "cubic": Image.BICUBIC, "lanczos3": Image.LANCZOS}
TURN = cv2.getRotationMatrix2D((20.3, 11), 33, 1.2)
SLANT = np.array([[0.9, 0.2, -3], [-0.1, 1.1, 2], [0.003, -0.002, 1]])


def image(dtype, height, width, channels, seed=0):
    """Floats are positive, since OpenCV leaves the rule in the sign of some zeros."""
    own = noise(dtype, height, width, *[channels] * (channels > 1), seed=seed)
    return own + np.float32(0.25) if dtype == "f4" else own - np.int16(16384) if dtype == "i2" else own


def sides(rng, count):
    return [int(side) for side in np.exp(rng.uniform(0, 4.5, count))]


def test_the_constants_are_opencvs():
    names = [name for name in vars(cv) if name.startswith(("INTER_", "BORDER_", "WARP_", "DATA_", "DECOMP_"))]
    assert len(names) > 20
    assert {name: getattr(cv, name) for name in names} == {name: getattr(cv2, name) for name in names}


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("name", METHODS)
def test_resize_from_one_pixel_up(name, dtype):
    rng, method = np.random.default_rng(0), getattr(cv2, f"INTER_{name}")
    for seed, channels in enumerate([1, 3, 4] * 8):
        height, width, rows, columns = sides(rng, 4)
        a, size = image(dtype, height, width, channels, seed), (-(-columns // 8) * 8, rows)
        if (width, height) != (2 * size[0], 2 * size[1]):
            same(cv.resize(a, size, interpolation=method), cv2.resize(a, size, interpolation=method))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("factors", [(0.5, 0.5), (0.25, 0.5), (1 / 3, 0.2), (0.05, 0.05), (0.37, 0.6), (1.7, 0.5)])
def test_resize_by_factors_with_cut_blocks(factors, dtype):
    for spare, method in itertools.product([0, 1], [cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_NEAREST]):
        a = image(dtype, 120 - spare, 240 - spare, 4)
        options = {"fx": factors[0], "fy": factors[1], "interpolation": method}
        same(cv.resize(a, None, **options), cv2.resize(a, None, **options))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "LA", "F"])
@pytest.mark.parametrize("method", [*FILTERS, "nearest"])
def test_antialiasing_gives_pillows_bytes(method, mode):
    rng = np.random.default_rng(1)
    for seed in range(12):
        height, width, *shape = sides(rng, 4)
        a = image("f4" if mode == "F" else "u1", height, width, len(mode), seed)
        expected = Image.fromarray(a).resize(shape[::-1], FILTERS.get(method, Image.NEAREST))
        same(wgpix.resize(a, shape, method=method, antialias=True, alpha="A" in mode), expected)


def test_halves_go_through_f32_and_channels_are_independent():
    a = image("f4", 20, 30, 7).astype(np.float16)
    planes = [cv2.resize(a[..., channel].astype(np.float32), (16, 9)).astype(np.float16) for channel in range(7)]
    same(wgpix.resize(a, (9, 16)), np.stack(planes, -1))
    same(wgpix.resize(a.transpose(2, 0, 1), (9, 16), axes=(1, 2)), np.stack(planes))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
@pytest.mark.parametrize("method", [cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC])
@pytest.mark.parametrize("border", range(6))
def test_warps(border, method, dtype):
    if method == cv2.INTER_CUBIC and border == cv2.BORDER_TRANSPARENT:
        # There OpenCV takes another pixel's old value, so the old picture has just one.
        old = np.full((40, 64, 4), 9, dtype)
    else:
        old = image(dtype, 40, 64, 4, 1)
    maps = np.random.default_rng(2).uniform(-9, 60, (2, 40, 64)).astype(np.float32)
    # OpenCV filters a border of floats, where wgpix copies it; only zero comes through both alike.
    value = (0,) * 4 if (method, dtype) == (cv2.INTER_CUBIC, "f4") else (1, 20.5, 300, -4)
    for channels in [1, 3, 4]:
        a, options = image(dtype, 31, 47, channels), {"borderMode": border, "borderValue": value}
        start = np.squeeze(old[..., :channels]) * (any(value) or border != cv2.BORDER_TRANSPARENT)
        for name, arguments, more in [
            ("warpAffine", (TURN, (64, 40)), {"flags": method}),
            ("warpAffine", (TURN.astype(np.float32), (64, 40)), {"flags": method | cv2.WARP_INVERSE_MAP}),
            ("warpPerspective", (SLANT, (64, 40)), {"flags": method}),
            ("remap", (*maps, method), {}),
            ("remap", (np.stack(maps, -1), None, method), {}),
        ]:
            got, expected = (getattr(x, name)(a, *arguments, dst=start.copy(), **options, **more) for x in (cv, cv2))
            same(got + 0, expected + 0)


def test_relative_and_whole_maps():
    a, maps = image("u1", 31, 47, 3), np.random.default_rng(2).uniform(-9, 9, (2, 40, 64)).astype(np.float32)
    for arguments in [
        (*maps, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP),
        (np.stack(maps * 4, -1).astype("i2"), None, 0),
    ]:
        same(cv.remap(a, *arguments), cv2.remap(a, *arguments))
    with pytest.raises(NotImplementedError, match="fixed point"):
        cv.remap(a, *cv2.convertMaps(*maps, cv2.CV_16SC2), cv2.INTER_LINEAR)


def test_a_transparent_border_is_what_out_held():
    a, old = image("u1", 31, 47, 3), image("u1", 40, 64, 3, 1)
    out = wgpix.asarray(old)
    wgpix.warp_affine(a, TURN, (40, 64), border="transparent", out=out)
    same(out, cv2.warpAffine(a, TURN, (64, 40), old, borderMode=cv2.BORDER_TRANSPARENT))


def test_a_stack_of_matrices_and_a_map_over_indices():
    batch, matrices = noise("u1", 2, 20, 32, 3), [TURN, SLANT[:2]]
    same(wgpix.warp_affine(batch, matrices), [cv2.warpAffine(a, m, None) for a, m in zip(batch, matrices, strict=True)])
    y, x = wgpix.indices((20, 32))
    same(wgpix.remap(batch, 31 - x, y), batch[:, :, ::-1])


def test_the_matrices_have_opencvs_bits():
    rng = np.random.default_rng(3)
    for _ in range(200):
        (source, target), affine = rng.uniform(-500, 500, (2, 4, 2)).astype(np.float32), rng.uniform(-9, 9, (2, 3))
        for name, arguments in [
            ("getRotationMatrix2D", (tuple(affine[0, :2]), affine[0, 2] * 40, affine[1, 0])),
            ("getAffineTransform", (source[:3], target[:3])),
            ("invertAffineTransform", (affine,)),
            ("invertAffineTransform", (affine.astype(np.float32),)),
        ]:
            same(getattr(cv, name)(*arguments), getattr(cv2, name)(*arguments))
        corners = np.float32([[0, 0], [640, 0], [640, 480], [0, 480]])
        same(*(x.getPerspectiveTransform(corners, corners + target / 9) for x in (cv, cv2)))
    with pytest.raises(ValueError, match="singular"):
        cv.getPerspectiveTransform([[0, 0], [1, 1], [2, 2], [3, 3]], corners)


@pytest.mark.parametrize("dtype", TYPES)
def test_pyramids_and_borders(dtype):
    rng = np.random.default_rng(4)
    for seed, (channels, border) in enumerate(itertools.product([1, 2, 3, 4], range(5))):
        height, width, *margins = sides(rng, 6)
        a = image(dtype, height, width + 1, channels, seed)
        same(*(x.copyMakeBorder(a, *margins, border, value=(1, 2.5, 300)) for x in (cv, cv2)))
        same(*(x.pyrUp(a, dstsize=(2 * width + 1 + seed % 3, 2 * height - 1 + seed % 3)) for x in (cv, cv2)))
        # OpenCV adds the floats of the outer columns in another order.
        inner = slice(1, -6) if dtype == "f4" else slice(None)
        same(*(x.pyrDown(a, borderType=border or cv2.BORDER_DEFAULT)[:, inner] for x in (cv, cv2)))


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_blobs(channels, dtype):
    images = [image(dtype, *shape, channels, seed) for seed, shape in enumerate([(37, 61), (90, 45), (32, 40)])]
    for swap, crop in itertools.product([False, channels > 1], [False, True]):
        arguments = (1 / 255, (40, 32), (104, 117, 123, 9), swap, crop)
        same(*(x.dnn.blobFromImages([a.copy() for a in images], *arguments) for x in (cv, cv2)))
        same(*(x.dnn.blobFromImage(images[0].copy(), *arguments) for x in (cv, cv2)))
    same(*(x.dnn.blobFromImages([a.copy() for a in images]) for x in (cv, cv2)))
    options = ((0.5, 2, 3, 4), (64, 64), (1, 2, 3, 4), False, cv2.CV_32F, cv2.DATA_LAYOUT_NCHW, 2, (114, 0, 9, 1))
    same(*(x.dnn.blobFromImageWithParams(images[1].copy(), x.dnn.Image2BlobParams(*options)) for x in (cv, cv2)))


def test_one_mean_serves_every_channel_of_a_blob():
    same(cv.dnn.blobFromImage(np.full((1, 1, 3), 10, "u1"), 0.5, mean=2), np.full((1, 3, 1, 1), 4, "f4"))


def test_letterbox_rounds_centres_and_maps_back():
    a = image("u1", 45, 133, 3)
    expected = cv2.copyMakeBorder(cv2.resize(a, (64, 22)), 20, 21, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)
    same(wgpix.letterbox(a, (63, 64), value=114), expected)
    assert wgpix.letterbox_geometry(a, (63, 64)) == wgpix.letterbox_geometry(a.shape, (63, 64)) == (64 / 133, (0, 20))


def test_crops_of_host_and_device_boxes():
    a, boxes = image("u1", 45, 133, 3), np.array([[0, 0, 133, 45], [7, 3, 39, 21], [100, 44, 101, 45]])
    expected = [cv2.resize(a[y0:y1, x0:x1], (16, 9)) for x0, y0, x1, y1 in boxes]
    same(wgpix.crop_resize(a, boxes, (9, 16)), expected)
    same(wgpix.crop_resize(a, wgpix.asarray(boxes), (9, 16)), expected)
    assert wgpix.crop_resize(a, [], 8).shape == (0, 8, 8, 3)


def test_a_blob_is_one_dispatch_on_the_gpu(gpu):
    a = image("u1", 37, 61, 3)
    on_device, arguments = wgpix.asarray(a, engine=gpu), (1 / 255, (40, 32), (104, 117, 123), True)
    before = gpu.stats()["dispatches"]
    blob = cv.dnn.blobFromImage(on_device, *arguments)
    same(blob, cv2.dnn.blobFromImage(a, *arguments))
    assert gpu.stats()["dispatches"] == before + 1


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda a: wgpix.warp_affine(a, np.eye(3)), "2 × 3, not 3 × 3"),
        (lambda a: wgpix.warp_perspective(a, [1, 2, 3]), "two axes"),
        (lambda a: wgpix.resize(a, (-1, 4)), "a height and a width"),
        (lambda a: wgpix.crop_resize(a, [[0, 0, 2.5, 2]], 4), "whole numbers"),
        (lambda a: wgpix.crop_resize(a, [0, 0, 2, 2], 4), r"\[K, 4\]"),
        (lambda a: cv.resize(a, (0, 0)), "empty"),
        (lambda a: cv.resize(a[None], (4, 4)), "rank 4"),
        (lambda a: cv.dnn.blobFromImage(a, 0.5, ddepth=cv.CV_8U), "no mean or scale"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(image("u1", 6, 8, 3))
