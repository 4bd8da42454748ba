"""Arrays and the vocabulary, against NumPy."""

import gc
import pickle
import warnings
import weakref

import numpy as np
import pytest
import wgpix
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps
from numpy.testing import assert_array_equal

RAMP = np.arange(120, dtype=np.uint16).reshape(4, 10, 3)


def test_any_numpy_array_goes_up_and_comes_back():
    for x in [
        RAMP[::-1, ::3],
        np.asfortranarray(RAMP),
        np.broadcast_to(np.float16(2), (2, 3)),
        RAMP.astype(">f8"),
        np.int8(3),
        RAMP[:0],
    ]:
        a = wgpix.asarray(x)
        assert (a.shape, a.dtype) == (x.shape, x.dtype.newbyteorder("="))
        for back in (a.numpy(), np.asarray(a), np.from_dlpack(a), pickle.loads(pickle.dumps(a)).numpy()):
            assert_array_equal(back, x)
    assert wgpix.asarray(np.array([True, False])).tolist() == [255, 0]
    assert repr(wgpix.asarray([1, 2])).startswith("wgpix.Array([1, 2], shape=(2,), dtype=int32")
    assert [wgpix.zeros(1, t).dtype for t in ("u8", np.uint8, "uint8", np.dtype("B"))] == [np.uint8] * 4


def test_an_array_comes_only_from_a_function():
    with pytest.raises(TypeError, match="asarray"):
        wgpix.Array()


def test_an_array_in_a_cycle_with_its_engine_is_collected():
    engine = wgpix.Engine("cpu")
    engine.kept = wgpix.zeros(4, "u8", engine=engine) + 1
    array = weakref.ref(engine.kept)
    assert array().engine is engine
    del engine
    gc.collect()
    assert array() is None


@settings(max_examples=40)
@given(nps.basic_indices(RAMP.shape, allow_newaxis=True, max_dims=5))
def test_slices_read_and_write_as_in_numpy(key):
    a, expected = wgpix.asarray(RAMP), RAMP.copy()
    assert_array_equal(a[key], RAMP[key])
    a[key] += 1000
    expected[key] += 1000
    assert_array_equal(a, expected)


def test_operators_saturate_and_take_numpy_on_either_side():
    host = np.array([10, 200], np.uint8)
    a = wgpix.asarray(host)
    results = [host + a, a - [20, 1], 255 - a, a * 1.5, 100 / a, ~a, a ^ host, a > 10, host == a, -a]
    assert [x.tolist() for x in results] == [
        [20, 255],
        [0, 199],
        [245, 55],
        [15, 255],
        [10, 0],
        [245, 55],
        [0, 0],
        [0, 255],
        [255, 255],
        [0, 0],
    ]
    view = a[1:]
    a += 100
    assert view.item() == 255


def test_movement_and_reductions_follow_numpy():
    pairs = [
        (wgpix.roll(RAMP, shift=-3, axis=1), np.roll(RAMP, -3, 1)),
        (wgpix.pad(RAMP, (1, 2), 7), np.pad(RAMP, (1, 2), constant_values=7)),
        (wgpix.take(RAMP, [2, 0, -1], 1), np.take(RAMP, [2, 0, -1], 1)),
        (wgpix.stack([RAMP, RAMP[::-1]], 2), np.stack([RAMP, RAMP[::-1]], 2)),
        (wgpix.rot90(RAMP, 3), np.rot90(RAMP, 3)),
        (wgpix.reverse(RAMP, wgpix.asarray([0]), innermost_first=True), RAMP[..., ::-1]),
        (wgpix.shift(RAMP, 0, -1, high=5), np.concatenate([RAMP[1:], np.full_like(RAMP[:1], 5)])),
        (wgpix.reshape(RAMP, (-1, 6)).T, RAMP.reshape(-1, 6).T),
        (wgpix.select(RAMP > 9, RAMP, 0), np.where(RAMP > 9, RAMP, 0)),
        (wgpix.sum(RAMP, axis=(0, 2)), RAMP.sum((0, 2))),
        (wgpix.max(RAMP, 1), RAMP.max(1)),
        (
            wgpix.unpack(wgpix.pack(RAMP.astype("u4"), "RGB", "UNSIGNED_INT8"), "RGB", "UNSIGNED_INT8", "u32")[..., :3],
            RAMP,
        ),
    ]
    for got, expected in pairs:
        assert_array_equal(got, expected)
    assert wgpix.min_max_loc(RAMP) == (0, 119, (0, 0, 0), (3, 9, 2))


@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "f4", "f8"])
@settings(max_examples=25)
@given(st.integers(1, 300), st.floats(-100, 100), st.floats(1, 400))
def test_histograms_equal_numpys_even_on_the_edges(dtype, bins, low, width):
    edges = np.linspace(low, low + width, bins + 1).astype(dtype if dtype[0] == "f" else "f8")
    x = np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)])
    x = x if dtype[0] == "f" else x.astype("i8").astype(dtype)
    assert_array_equal(wgpix.histogram(x, bins, (low, low + width)), np.histogram(x, bins, (low, low + width))[0])


def test_numbers_and_lists_may_be_of_any_type_that_holds_them():
    a = wgpix.asarray(RAMP)
    assert_array_equal(a + np.uint8(1), RAMP + 1)
    assert_array_equal(a + (np.float32(1), True, 1), RAMP + 1)
    assert_array_equal(wgpix.roll(a, np.int64(1), amount=2**60 + 1), np.roll(RAMP, (2**60 + 1) % 10, 1))
    assert_array_equal(wgpix.take(a, range(2), 0), RAMP[:2])
    assert_array_equal(wgpix.stack(row for row in a), RAMP)
    assert wgpix.flip([1, 2], 0).tolist() == [2, 1]
    assert float(wgpix.norm([3, 4])) == 5


def test_errors_are_ordinary_exceptions(reference):
    a = wgpix.asarray(RAMP)
    cases = [
        (ValueError, r"\[4, 10, 3\]", lambda: a + RAMP[..., 0]),
        (TypeError, "u16 and f32", lambda: a + RAMP.astype("f4")),
        (IndexError, "index 4", lambda: a[4]),
        (TypeError, "take", lambda: a[[0, 1]]),
        (TypeError, "complex", lambda: wgpix.asarray(np.zeros(1, complex))),
        (ValueError, "does not fit", lambda: wgpix.asarray([2**40])),
        (ValueError, "negative", lambda: wgpix.zeros(-1, "u8")),
        (ValueError, "negative", lambda: wgpix.pad(a, -1)),
        (ValueError, "range", lambda: wgpix.histogram(a)),
        (TypeError, "`b` cannot be None", lambda: wgpix.add(a, None)),
        (ValueError, r"`axes` must be two whole numbers, not \[-1\]", lambda: wgpix.integral(a, axes=-1)),
        (ValueError, "`bit_shift` is out of range: -1", lambda: wgpix.clahe(a, bit_shift=-1)),
        (TypeError, "integer", lambda: wgpix.roll(a, 0, amount=1.5)),
        (MemoryError, "limit", lambda: wgpix.zeros((2**20, 2**20), "f64")),
        (ValueError, "two engines", lambda: a + wgpix.asarray(RAMP, engine=reference)),
        (RuntimeError, "no such card", lambda: wgpix.Engine(adapter="no such card")),
    ]
    for kind, words, work in cases:
        with pytest.raises(kind, match=words):
            work()


def test_roll_takes_numpys_keywords_and_warns_of_its_own_order():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for rolled in (wgpix.roll(RAMP, shift=1, axis=0), wgpix.roll(RAMP, 1, axis=0), wgpix.roll(RAMP, 0, amount=1)):
            assert_array_equal(rolled, np.roll(RAMP, 1, 0))
    with pytest.warns(UserWarning, match="rolls axis 1 by 2") as caught:
        assert_array_equal(wgpix.roll(RAMP, 1, 2), np.roll(RAMP, 2, 1))
    assert caught[0].filename == __file__
    with pytest.raises(TypeError, match="not both"):
        wgpix.roll(RAMP, 0, amount=1, shift=1)


def test_a_broadcast_is_refused_a_write_only_where_it_repeats():
    a = wgpix.asarray([1, 2], "u8")
    rows = wgpix.broadcast(a, (3, 2))
    with pytest.raises(ValueError, match="overlaps itself"):
        rows[:2] = 9
    rows[1] = 7
    assert (a.tolist(), rows.tolist()) == ([7, 7], [[7, 7]] * 3)


def test_numpy_gives_a_mask_or_another_type():
    host, device = np.zeros(3, np.uint8), wgpix.asarray([10, 60, 300], "u16")
    host[(device > 50).numpy(dtype=bool)] = 1
    assert host.tolist() == [0, 1, 1]
    assert wgpix.asarray([-0.0, 0.4, np.nan]).numpy(dtype=np.bool_).tolist() == [False, True, True]
    assert_array_equal(device.numpy(dtype="u8"), np.uint8([10, 60, 255]), strict=True)
    assert_array_equal(device.numpy(dtype=np.int64), np.int64([10, 60, 300]), strict=True)
    with pytest.raises(TypeError, match="float64"):
        wgpix.asarray([0.5]).numpy(dtype=np.int64)


def test_the_other_traps_in_the_docs_are_as_described():
    host = before = np.uint8([100, 200])
    assert (wgpix.asarray(host) / 255).tolist() == [0, 1]
    host += wgpix.asarray(host)
    assert isinstance(host, wgpix.Array) and before.tolist() == [100, 200]
