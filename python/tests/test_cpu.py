"""The CPU engine: when it is the default, its threads and forks, and the NumPy arrays that `wgpix.cv` lends it."""

import cv2
import numpy as np
import pytest
import wgpix
from test_processes import run
from wgpix import cv

FRAME = np.random.default_rng(0).integers(0, 256, (300, 500, 3), np.uint8)


@pytest.fixture
def cpu(gpu):
    yield wgpix.set_engine(wgpix.Engine("cpu", threads=2))
    wgpix.set_engine(gpu)


def test_it_is_the_default_without_hardware_and_says_so_once(monkeypatch, gpu):
    program = """
import warnings, wgpix
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    print(wgpix.zeros(1, "u8").engine.backend, wgpix.Engine().backend, len(caught))
"""
    assert run("-c", program, WGPU_BACKEND=gpu.backend).split() == [gpu.backend, gpu.backend, "0"]
    for name in ("WGPU_BACKEND", "WGPU_ADAPTER_NAME"):
        monkeypatch.delenv(name, raising=False)
    is_software = any(name in gpu.adapter for name in ("llvmpipe", "SwiftShader", "Basic Render"))
    assert (run("-c", program).split() == ["cpu", "cpu", "1"]) == is_software


def test_it_needs_a_thread():
    with pytest.raises(ValueError, match="at least one thread"):
        wgpix.Engine("cpu", threads=0)


def test_other_threads_run_during_a_call():
    """The main thread sees just one mark only if the call lets go of the GIL. A first call might do so anyway."""
    program = """
import sys, threading, wgpix
sys.setswitchinterval(1000)
a, marks = wgpix.zeros((2000, 2000), "u8", engine=wgpix.Engine("cpu", threads=1)), []
wgpix.median_blur(a[:9], 7)
def work():
    marks.append("started")
    wgpix.median_blur(a, 7)
    marks.append("done")
thread = threading.Thread(target=work)
thread.start()
print(marks)
thread.join()
"""
    assert run("-c", program) == "['started']\n"


def test_a_forked_child_starts_threads_of_its_own():
    program = """
import os, wgpix
a = wgpix.full((2000, 2000), 1, "u8", engine=wgpix.Engine("cpu", threads=3))
total = lambda: int(wgpix.sum(wgpix.box_filter(a + 1, 3)))
total()
if os.fork() == 0:
    print(total())
    del a
    raise SystemExit
print(os.wait()[1], total())
"""
    assert run("-c", program).split() == ["8000000", "0", "8000000"]


def test_a_child_forked_during_another_threads_call_gets_an_error():
    program = """
import os, sys, threading, wgpix
sys.setswitchinterval(1000)
a = wgpix.zeros((2000, 2000), "u8", engine=wgpix.Engine("cpu", threads=2))
wgpix.median_blur(a[:9], 7)
thread = threading.Thread(target=wgpix.median_blur, args=(a, 7))
thread.start()
if os.fork() == 0:
    try:
        a + 1
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
print(os.wait()[1])
"""
    child, parent = run("-c", program).splitlines()
    assert "another thread" in child and parent == "0"


CALLS = {
    "add": lambda cv, a, dst: cv.add(a, FRAME, dst),
    "flip": lambda cv, a, dst: cv.flip(a, -1, dst),
    "blur": lambda cv, a, dst: cv.GaussianBlur(a, (5, 5), 0, dst),
    "colour": lambda cv, a, dst: cv.cvtColor(a, cv.COLOR_RGB2BGR, dst),
}


@pytest.mark.parametrize("name", CALLS)
def test_cv_reads_and_writes_numpy_arrays_where_they_are(cpu, name):
    call, dst = CALLS[name], np.empty_like(FRAME)
    assert call(cv, FRAME, dst) is dst
    np.testing.assert_array_equal([dst, call(cv, FRAME, None)], [call(cv2, FRAME, None)] * 2)
    assert cv.sumElems(FRAME) == cv2.sumElems(FRAME)
    assert cpu.stats()["pooled_bytes"] < FRAME.nbytes / 10


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize("rows", [0, 7])
def test_a_destination_may_overlap_its_source(cpu, name, rows):
    both = np.concatenate([FRAME, FRAME[:rows]])
    CALLS[name](cv, both[: len(FRAME)], both[rows:])
    np.testing.assert_array_equal(both[rows:], CALLS[name](cv2, FRAME, None))


def test_a_result_on_the_device_never_sees_later_changes_to_a_numpy_array(cpu):
    @wgpix.fuse
    def work(host):
        total = cv.add(wgpix.asarray(FRAME), host)
        host[...] = 0
        return total

    np.testing.assert_array_equal(work(FRAME.copy()), cv2.add(FRAME, FRAME))


def test_a_mask_leaves_the_source_and_the_rest_of_the_destination(cpu):
    source, mask, (ours, theirs) = FRAME.copy(), FRAME[..., 0] & 1, np.ones((2, *FRAME.shape), np.uint8)
    cv.add(source, source, ours, mask)
    np.testing.assert_array_equal([ours, source], [cv2.add(FRAME, FRAME, theirs, mask), FRAME])
