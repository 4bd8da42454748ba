"""NumPy's methods and habits on wgpix arrays. The functions behind them are held against every engine elsewhere."""

import io
import pickle

import numpy as np
import pytest
import wgpix as w
from dask.sizeof import sizeof
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

pytestmark = pytest.mark.usefixtures("on_reference")

HOST = np.random.default_rng(0).integers(0, 4, (5, 6, 3)).astype(np.uint8) * 60
HOST[1], HOST[2] = 0, 7
REDUCTIONS = ["sum", "mean", "std", "min", "max", "argmin", "argmax", "any", "all"]


@pytest.mark.parametrize("name", REDUCTIONS)
@pytest.mark.parametrize("options", [{}, {"axis": -1}, {"axis": 0, "keepdims": True}, {"axis": (1, 2)}])
def test_a_reduction_stays_on_the_device_with_numpys_values(name, options):
    if name.startswith("arg") and isinstance(options.get("axis"), tuple):
        options = {"keepdims": True}
    got, expected = getattr(w.asarray(HOST), name)(**options), getattr(HOST, name)(**options)
    assert isinstance(got, w.Array) and got.shape == expected.shape
    assert_allclose(got, 255 * expected if expected.dtype == bool else expected, rtol=1e-12)


@pytest.mark.parametrize(
    "use",
    [
        lambda a: a.clip(10, 100),
        lambda a: a.clip(max=100),
        lambda a: a.clip(10),
        lambda a: a.clip(10, 100, out=a),
        lambda a: a.round(),
        lambda a: a.round(2),
        lambda a: a.round(-1),
        lambda a: a.transpose(),
        lambda a: a.transpose(2, 0, 1),
        lambda a: a.transpose((1, 0, -1)),
        lambda a: a[None, :1, :, :1].squeeze(),
        lambda a: a[None, :1, :, :1].squeeze((0, -1)),
        lambda a: a.ravel(),
        lambda a: a[::-1, 1:].ravel(),
        lambda a: a.T.flatten(),
    ],
)
@pytest.mark.parametrize("host", [HOST, (HOST / 7).astype(np.float32)], ids=["u8", "f32"])
def test_a_method_gives_numpys_elements(use, host):
    got = use(w.asarray(host))
    assert isinstance(got, w.Array)
    assert_array_equal(got.numpy(), use(host.copy()), strict=True)


def test_views_are_views_and_copies_are_copies():
    a = w.zeros((1, 2, 3), "u8")
    a.ravel()[0] = 1
    a.squeeze()[0, 1] = 2
    a.transpose()[2, 0] = 3
    a.flatten()[3] = 4
    assert a.tobytes() == bytes([1, 2, 3, 0, 0, 0])
    with pytest.raises(ValueError, match="no axis 1 of one index"):
        a.squeeze(1)


def test_special_cases_follow_numpy():
    assert_allclose(w.asarray(HOST).std(axis=(0, 1), ddof=1), HOST.std(axis=(0, 1), ddof=1), rtol=1e-12)
    empty, nans = w.zeros(0, "u8"), w.full(2, np.nan, "f32")
    assert [bool(own) for own in (empty.any(), empty.all(), nans.any(), nans.all())] == [False, True, True, True]


@pytest.mark.parametrize(
    "use",
    [
        *(getattr(np, name) for name in [*REDUCTIONS, "round", "transpose", "squeeze", "ravel", "ptp", "nanmax"]),
        lambda a: np.sum(a, axis=0, dtype=np.uint8),
        lambda a: np.max(a, initial=250, where=HOST > 9),
        lambda a: np.clip(a, -1.5, 99.5),
        lambda a: np.moveaxis(a, 2, 0),
        lambda a: np.where(a > 9, a, -1),
    ],
)
def test_numpys_functions_give_their_own_values_on_the_host(use):
    got, expected = use(w.asarray(HOST)), use(HOST)
    assert type(got) is type(expected)
    assert_array_equal(got, expected, strict=True)


def test_the_sum_of_a_comparison_warns_that_it_is_no_count():
    a = w.asarray(HOST)
    for mask in [a > 9, ~(a > 9), (a > 9) & (a < 99)]:
        with pytest.warns(RuntimeWarning, match="255 times.*count_nonzero") as caught:
            assert float(mask.sum()) == 255 * int(w.count_nonzero(mask))
        assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_the_sum_of_a_masked_image_does_not_warn():
    a = w.asarray(HOST)
    assert float(((a > 99) & a).sum()) == HOST[HOST > 99].sum()


def test_where_broadcasts_as_numpys_does():
    a = w.asarray(HOST)
    for use in [
        lambda where, x: where(x > 99, x, 1),
        lambda where, x: where(x[..., :1] > 99, x[::-1], x),
        lambda where, x: where(x[0, 0], 3, x),
        lambda where, x: where(HOST[0] > 99, x, HOST[3]),
        lambda where, x: where(x.astype(np.float32), 0.5, 2),
    ]:
        assert_array_equal(use(w.where, a), use(np.where, HOST))
    with pytest.raises(ValueError, match="broadcast"):
        w.where(a[..., 0], a, 0)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        (lambda x: x > 99, 5),
        (lambda x: x[..., 0] > 99, (0, 9, 255)),
        (lambda x: x[..., 0] > 99, np.array([0, 9, 255])),
        (lambda x: x[:, 0, 0] > 99, HOST[0]),
        (lambda x: (x[..., 0] > 99, 1), 5),
        (lambda _: HOST[..., 1] > 99, np.uint8(5)),
    ],
)
def test_a_mask_selects_what_to_write(key, value):
    a, expected = w.asarray(HOST), HOST.copy()
    a[key(a)] = value
    expected[key(HOST)] = value
    assert_array_equal(a, expected)


def test_other_uses_of_a_mask_are_refused():
    a = w.asarray(HOST)
    with pytest.raises(TypeError, match="only to write"):
        a[a > 9]
    with pytest.raises(IndexError, match="leading axes"):
        a[a[0] > 9] = 1
    for value in [a, [1, 2, 3]]:
        with pytest.raises(ValueError, match="mask=mask"):
            a[a > 9] = value
    assert_array_equal(a, HOST)


def test_one_element_formats_and_rounds_as_a_number():
    mean, most = w.asarray([1, 2, 2], "u8").mean(), w.asarray([1, 20], "u8").max()
    assert f"{mean:.2f} {most:03d} {most} {most[None]:x}" == "1.67 020 20 14"
    assert (round(mean), round(mean, 1), str(most)) == (2, 1.7, "20")
    assert f"{w.asarray([1, 2])}".startswith("wgpix.Array(")
    with pytest.raises(ValueError, match="not one value"):
        f"{w.asarray([1, 2]):.1f}"


def test_numpy_fills_an_array_of_the_callers():
    a = w.asarray(HOST)
    for out, dtype in [
        (np.zeros_like(HOST), None),
        (np.zeros_like(HOST, order="F"), None),
        (np.zeros(HOST.shape), "f64"),
    ]:
        assert a.numpy(out=out, dtype=dtype) is out
        assert_array_equal(out, HOST)
    assert_array_equal(a.numpy(out=np.zeros(HOST.shape, bool), dtype=bool), HOST != 0)
    with pytest.raises(TypeError, match="uint8, not float64"):
        a.numpy(out=np.zeros(HOST.shape))
    with pytest.raises(ValueError, match=r"shape \(5, 6, 3\)"):
        a.numpy(out=HOST[0].copy())
    with pytest.raises(ValueError, match="read-only"):
        a.numpy(out=np.broadcast_to(HOST, HOST.shape))


def test_a_notebook_gets_a_picture_of_an_image_alone():
    def shown(host):
        return np.asarray(Image.open(io.BytesIO(w.asarray(host)._repr_png_())))

    for channels in [(), (1,), (3,), (4,)]:
        host = np.random.default_rng(0).integers(0, 256, (9, 12, *channels), np.uint8)
        assert_array_equal(shown(host), host.squeeze())
    assert_array_equal(shown(np.eye(8, dtype=np.float32) - 3), np.eye(8) * 255)
    assert shown(np.zeros((16, 2048), np.uint16)).shape == (8, 1024)
    assert [w.zeros(shape, "u8")._repr_png_() for shape in [(99,), (99, 5), (9, 9, 2), (9, 9, 9, 3)]] == [None] * 4


def test_dask_sees_an_arrays_size():
    assert 10**6 <= sizeof(w.zeros((500, 500), "f32")) < 10**6 + 1000


def test_a_wgsl_function_fuses_and_travels(gpu):
    mix = w.WgslFunction("fn mix3(a: f32, b: f32, n: i32) -> f32 { return a * f32(n) + b; }", "mix3")
    a = w.asarray(HOST, engine=gpu)
    before = gpu.stats()["dispatches"]
    for function, n in [(mix, 2), (pickle.loads(pickle.dumps(mix)), 3)]:
        got = w.fuse(lambda: function(a + 1, [1, 2, 3], n) - 0.5)()  # noqa: B023
        assert_array_equal(got, (HOST + 1.0) * n + [0.5, 1.5, 2.5])
    assert gpu.stats()["dispatches"] == before + 2
    other, out = w.WgslFunction("fn mix3(a: f32, b: f32, n: i32) -> f32 { return b; }", "mix3"), got.copy()
    assert other(a + 1, [1, 2, 3], 3, mask=a[..., 0] > 99, out=out) is out
    assert_array_equal(out, np.where(HOST[..., :1] > 99, [1, 2, 3], got))


def test_a_wgsl_functions_mistakes_are_named():
    with pytest.raises(ValueError, match="wgsl:1:30"):
        w.WgslFunction("fn f(a: f32) -> f32 { return b; }", "f")
    same = w.WgslFunction("fn f(a: f32) -> f32 { return a; }", "f")
    a = w.zeros(2, "u8", engine=w.Engine("cpu"))
    with pytest.raises(ValueError, match="takes 1 operands, not 2"):
        same(a, a)
    with pytest.raises(ValueError, match="needs a GPU engine"):
        same(a)
