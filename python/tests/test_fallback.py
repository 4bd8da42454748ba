"""What `wgpix.cv` lacks goes to OpenCV. All other tests are strict."""

import pickle
import re
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import wgpix as w
from numpy.testing import assert_array_equal
from wgpix import _cv_fallback, cv

ROOT = Path(__file__).parents[2]
COLOUR = cv2.imread(str(ROOT / "examples/data/cat.jpg"))[:200, :240].copy()
GREY = cv2.cvtColor(COLOUR, cv2.COLOR_BGR2GRAY)
COUNTERS = ["opencv_calls", "opencv_downloaded_bytes", "opencv_uploaded_bytes"]

pytestmark = pytest.mark.filterwarnings("ignore:cv.*ran in OpenCV")


@pytest.fixture(autouse=True)
def lenient(monkeypatch):
    monkeypatch.delenv("WGPIX_CV_STRICT")
    monkeypatch.setattr(_cv_fallback, "_warned", set())
    before = w.get_engine()
    w.set_engine("cpu")
    yield
    w.set_engine(before)


def counters():
    return [w.stats()[name] for name in COUNTERS]


def same(got, expected, on_device):
    assert isinstance(got, w.Array if on_device else np.ndarray)
    assert_array_equal(np.asarray(got), expected, strict=True)


@pytest.mark.parametrize(
    "use",
    [
        lambda cv, a: cv.applyColorMap(a, cv.COLORMAP_JET),
        lambda cv, a: cv.matchTemplate(a, a[20:50, 30:70], cv.TM_SQDIFF),
        lambda cv, a: cv.hconcat([a, a]),
        lambda cv, a: cv.cornerHarris(src=a, blockSize=2, ksize=3, k=0.04),
        lambda cv, a: cv.createBackgroundSubtractorMOG2().apply(a),
        lambda cv, a: cv.cvtColor(cv.merge([a, a, a]), cv.COLOR_BGR2Luv),
        lambda cv, a: cv.morphologyEx(a, cv.MORPH_HITMISS, np.int32([[1, -1]])),
    ],
    ids=["function", "another size", "list", "keywords", "object", "code", "flag"],
)
def test_an_image_comes_back_on_the_side_of_the_arguments(use):
    expected = use(cv2, GREY)
    same(use(cv, GREY), expected, on_device=False)
    assert counters() == [0, 0, 0]
    same(use(cv, w.asarray(GREY)), expected, on_device=True)


def test_what_is_no_image_stays_on_the_host():
    mask = np.uint8(GREY > 128)
    contours, hierarchy = cv.findContours(w.asarray(mask), cv.RETR_LIST, cv.CHAIN_APPROX_SIMPLE)
    expected = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for got, own in zip([*contours, hierarchy], [*expected[0], expected[1]], strict=True):
        same(got, own, on_device=False)
    points, descriptors = cv.ORB.create().detectAndCompute(w.asarray(GREY), None)
    same(descriptors, cv2.ORB.create().detectAndCompute(GREY, None)[1], on_device=False)
    assert cv.drawKeypoints(w.asarray(GREY), points, None).shape == COLOUR.shape
    same(cv.add(w.asarray(GREY), GREY, dtype=cv.CV_64S), cv2.add(GREY, GREY, dtype=cv2.CV_64S), on_device=False)


def test_an_array_that_opencv_draws_on_is_updated():
    a, mask = w.asarray(COLOUR), w.zeros((202, 242), "u8")
    expected, expected_mask = COLOUR.copy(), np.zeros((202, 242), np.uint8)
    for module, image, reached, radius in [(cv, a, mask, w.asarray([3, 9]).max()), (cv2, expected, expected_mask, 9)]:
        assert module.rectangle(image, (5, 5), (90, 60), (0, 255, 0), 2) is image
        module.circle(image[100:], (20, 20), radius, (255, 0, 0), -1)
        module.floodFill(image, reached, (20, 120), (1, 2, 3))
    same(a, expected, on_device=True)
    same(mask, expected_mask, on_device=True)


def test_moving_an_array_warns_once_and_is_counted_each_time():
    a = w.asarray(GREY)
    with pytest.warns(RuntimeWarning) as caught:
        for _ in range(2):
            cv.applyColorMap(a, cv.COLORMAP_JET)
            cv.morphologyEx(a, cv.MORPH_HITMISS, np.int32([[1]]))
            cv.imencode(".png", GREY)
    assert [own.filename for own in caught] == [__file__] * 2
    assert "cv.applyColorMap" in str(caught[0].message) and "wgpix has no" in str(caught[1].message)
    assert counters() == [4, 4 * GREY.size, 8 * GREY.size]


def test_classes_modules_and_constants_act_as_opencvs(tmp_path):
    path = str(tmp_path / "clip.avi")
    writer = cv.VideoWriter(path, cv.VideoWriter.fourcc(*"MJPG"), 25, (240, 200))
    writer.write(w.asarray(COLOUR))
    writer.release()
    capture = cv.VideoCapture(path)
    assert isinstance(capture, cv.VideoCapture) and capture.get(cv.CAP_PROP_FRAME_COUNT) == 1
    assert capture.read()[1].shape == COLOUR.shape
    settings = cv.SimpleBlobDetector_Params()
    settings.minArea = 50
    assert cv.SimpleBlobDetector_create(settings).getParams().minArea == 50
    assert (cv.__version__, cv.error, cv.dnn.DNN_TARGET_CPU) == (cv2.__version__, cv2.error, cv2.dnn.DNN_TARGET_CPU)
    assert list(cv.dnn.NMSBoxes([[0, 0, 9, 9]] * 2, [0.5, 0.9], 0.1, 0.5)) == [1]
    assert pickle.loads(pickle.dumps(cv.imread))(str(ROOT / "examples/data/cat.jpg")).ndim == 3
    assert pickle.loads(pickle.dumps(cv.GaussianBlur)) is cv.GaussianBlur


def test_what_both_refuse_raises_as_wgpix_does():
    a = w.asarray(GREY)
    with pytest.raises(ValueError, match="do not broadcast"):
        cv.add(a, a[:9, :9])
    with pytest.raises(AttributeError, match="no_such"):
        cv.no_such()
    with pytest.raises(cv.error):
        cv.applyColorMap(a.astype("f64"), cv.COLORMAP_JET)
    assert counters() == [0, 0, 0]


@pytest.mark.parametrize("way", ["strict", "no OpenCV"])
def test_without_the_fallback_it_raises(monkeypatch, way):
    monkeypatch.setenv("WGPIX_CV_STRICT", "1") if way == "strict" else monkeypatch.setitem(sys.modules, "cv2", None)
    assert not hasattr(cv, "imread") and not hasattr(cv.dnn, "readNet")
    with pytest.raises(NotImplementedError, match="wgpix has no"):
        cv.cvtColor(COLOUR, cv2.COLOR_BGR2Luv)


def test_the_manuals_ported_script_gives_the_same_picture(tmp_path, monkeypatch, capsys):
    script = re.search(r"```diff\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("coins.png", COLOUR)
    results = []
    for other in "+-":
        exec("\n".join(line[1:] for line in script.splitlines() if not line.startswith(other)), {})
        results.append((capsys.readouterr().out, Path("marked.png").read_bytes()))
    assert results[0] == results[1] and counters()[0] == 3
