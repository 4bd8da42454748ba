"""Colour and compositing against OpenCV and Pillow at tolerance 0, on widths that have no scalar tail."""

import itertools

import cv2
import numpy as np
import pytest
import wgpix
from PIL import Image
from samples import noise, same
from wgpix import cv

pytestmark = pytest.mark.usefixtures("on_reference")
NAMES = sorted(name for name in vars(cv) if name.startswith("COLOR_"))
ONE_NAME_EACH = sorted({getattr(cv, name): name for name in NAMES}.values())


def test_the_constants_are_opencvs():
    names = [name for name in vars(cv) if name.startswith(("COLOR_", "ALPHA_", "ALGO_"))]
    assert len(names) > 200
    assert {name: getattr(cv, name) for name in names} == {name: getattr(cv2, name) for name in names}


@pytest.mark.parametrize("name", ONE_NAME_EACH)
def test_each_code_on_all_that_opencv_accepts(name):
    code, accepted = getattr(cv2, name), 0
    for dtype, channels, result_channels in itertools.product(["u1", "u2", "f4"], [(), (2,), (3,), (4,)], [0, 4]):
        image = noise(dtype, 18, 256, *channels)
        if dtype == "f4" and name.startswith(("COLOR_HSV", "COLOR_HLS")):
            image[..., 0] = image[..., 0] * 1440 - 540
        if dtype == "f4" and name.startswith("COLOR_Lab") and channels == (3,):
            image = image * np.float32([100, 254, 254]) - np.float32([0, 127, 127])
        try:
            expected = cv2.cvtColor(image, code, dstCn=result_channels)
        except cv2.error:
            continue
        # Without an alpha channel to add, OpenCV ignores the count.
        if result_channels == 0 or expected.shape[2:] == (4,):
            same(cv.cvtColor(image, code, dstCn=result_channels), expected)
            accepted += 1
    assert accepted


@pytest.mark.parametrize("code", ["RGB2GRAY", "RGB2XYZ", "RGB2HSV", "RGB2HLS"])
def test_special_floats(code):
    values = np.float32([0, -0.0, 1e-40, 0.3, 1, -2, 3e38, np.inf, -np.inf, np.nan])
    image, code = np.random.default_rng(0).choice(values, (16, 256, 3)), getattr(cv2, f"COLOR_{code}")
    same(cv.cvtColor(image, code), cv2.cvtColor(image, code))


def test_small_mosaics_and_frames():
    for height, width in itertools.product([1, 2, 3, 4, 7], repeat=2):
        raw, rgb = noise("u1", height, width), noise("u1", 2 * height, 2 * width, 3)
        same(cv.demosaicing(raw, cv.COLOR_BayerGB2RGB), cv2.demosaicing(raw, cv2.COLOR_BayerGB2RGB))
        frame = cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_YV12)
        same(cv.cvtColor(rgb, cv.COLOR_RGB2YUV_YV12), frame)
        same(cv.cvtColor(frame, cv.COLOR_YUV2BGR_YV12), cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_YV12))


def test_two_planes_in_both_directions():
    y, uv = noise("u1", 8, 20), noise("u1", 4, 10, 2, seed=1)
    rgb = cv2.cvtColorTwoPlane(y, uv, cv2.COLOR_YUV2RGB_NV21)
    same(cv.cvtColorTwoPlane(y, uv, cv.COLOR_YUV2RGB_NV21), rgb)
    surface = wgpix.zeros((14, 32), "u8")
    wgpix.convert_color(rgb, "rgb", "nv12", out=(surface[:8, :20], surface[10:, :20]))
    expected, planar = np.zeros((14, 32), "u1"), cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420)
    expected[:8, :20], expected[10:, :20] = planar[:8], planar[8:].reshape(2, -1).T.reshape(4, 20)
    same(surface, expected)
    with pytest.raises(ValueError, match=r"shape \(4, 10, 2\)"):
        wgpix.convert_color(255 - rgb, "rgb", "nv12", out=(surface[:8, :20], surface[10:, :8]))
    same(surface, expected)


@pytest.mark.parametrize("matrix", ["bt601", "bt709", "bt2020"])
@pytest.mark.parametrize("span", ["limited", "full"])
@pytest.mark.parametrize(("frame", "bits"), [("nv12", 10), ("nv12", 16), ("p010", 8), ("p010", 10), ("p010", 16)])
def test_other_video_is_the_standards_within_its_stated_error(matrix, span, frame, bits):
    (red, blue), depth = {"bt601": (0.299, 0.114), "bt709": (0.2126, 0.0722), "bt2020": (0.2627, 0.0593)}[matrix], 8
    depth, low_bits, stored = (10, 6, "u2") if frame == "p010" else (8, 0, "u1")
    luma = np.array([red, 1 - red - blue, blue])
    spans = np.full(3, 2**depth - 1) if span == "full" else np.array([219, 224, 224]) << (depth - 8)
    rows = np.array([luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)])
    rows, origin = rows * spans[:, None] / (2**bits - 1), np.array([16 * (span != "full"), 128, 128]) << (depth - 8)
    dtype, options = "u1" if bits == 8 else "u2", {"matrix": matrix, "range": span, "bits": bits}

    rgb = (noise("u2", 32, 64, 3) >> (16 - bits)).astype(dtype)
    real = rgb @ rows.T + origin
    expected = np.vstack([real[..., 0], real[..., 1:].reshape(16, 2, 32, 2, 2).mean((1, 3)).reshape(16, 64)])
    codes = wgpix.convert_color(rgb, "rgb", frame, **options).numpy() >> low_bits
    assert abs(codes - expected.clip(0, 2**depth - 1)).max() <= (0.62 if bits == 16 else 0.503)

    planes = noise(stored, 48, 64)
    codes = np.dstack([planes[:32], planes[32:].reshape(16, 32, 2).repeat(2, 0).repeat(2, 1)]) >> low_bits
    expected = (np.maximum(codes, [origin[0], 0, 0]) - origin) @ np.linalg.inv(rows).T
    decoded = wgpix.convert_color(planes, frame, "rgb", dtype=np.dtype(dtype), **options).numpy()
    assert abs(decoded - expected.clip(0, 2**bits - 1)).max() <= (0.682 if bits == 16 else 0.503)


def layers():
    """Every pair of alphas, with random colours."""
    rows, columns = np.indices((256, 256), np.uint8)
    return np.dstack([noise("u1", 256, 256, 3), rows]), np.dstack([noise("u1", 256, 256, 3, seed=1), columns])


@pytest.mark.parametrize("op", range(13))
def test_porter_and_duffs_operators(op):
    over, under = layers()
    for channels, premultiplied in itertools.product([3, 4], [False, True]):
        arguments = over, under[..., :channels].copy(), None, op, premultiplied
        same(cv.alphaComposite(*arguments), cv2.alphaComposite(*arguments))


def test_pillows_compositing():
    over, under = layers()
    same(wgpix.alpha_composite(under, over, pillow=True), Image.alpha_composite(*map(Image.fromarray, (under, over))))
    same(wgpix.alpha_blend(under, over, over[..., 3]), Image.composite(*map(Image.fromarray, (over, under, over))))
    canvas = Image.fromarray(under[..., :3]).copy()
    canvas.paste((250, 0, 77), mask=Image.fromarray(over[..., 3]))
    same(wgpix.alpha_blend(under[..., :3], [250, 0, 77], over[..., 3]), canvas)


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_linear_blends(dtype):
    for channels in [(), (3,)]:
        arguments = *noise(dtype, 2, 16, 67, *channels), *noise("f4", 2, 16, 67, seed=1)
        same(cv.blendLinear(*arguments), cv2.blendLinear(*arguments))


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4"])
def test_transforms(dtype):
    rng = np.random.default_rng(0)
    for sources, results, kind in itertools.product(range(1, 5), range(1, 5), range(4)):
        # OpenCV's own builds disagree on f32 from four channels to fewer.
        if dtype != "f4" or sources < 4 or results == 4:
            matrix = rng.normal(0.3, 0.5, (results, sources + kind % 2)).round(1 if kind else 9)
            matrix = matrix * np.eye(*matrix.shape) if kind == 2 else matrix * [1, 1, 1, 50][kind]
            image = noise(dtype, 5, 256, sources)
            same(cv.transform(image, matrix)[:-1], cv2.transform(image, matrix)[:-1])


def test_what_is_missing_or_wrong_is_named():
    with pytest.raises(NotImplementedError, match="no colour conversion 50"):
        cv.cvtColor(noise("u1", 4, 4, 3), cv2.COLOR_BGR2Luv)
    with pytest.raises(ValueError, match="unknown colour space"):
        wgpix.convert_color(noise("u1", 4, 4, 3), "rgb", "grey")
