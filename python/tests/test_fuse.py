"""A fused function gives what it gives eagerly, errors included, with work that is linear in its length."""

import threading

import numpy as np
import pytest
import wgpix
from numpy.testing import assert_array_equal

RAMP = np.arange(120, dtype=np.uint16).reshape(4, 10, 3)


def counted(name, work):
    before = wgpix.stats()[name]
    return work(), wgpix.stats()[name] - before


def blend(a, b, weight):
    x = wgpix.add_weighted(a, weight, b[:, ::-1], 1 - weight, 0) - [3, 0, 1]
    x *= 2
    return wgpix.maximum(wgpix.absdiff(x, a), b)


def test_fuse_is_one_kernel_with_the_same_bytes_and_compiles_once():
    fused, a = wgpix.fuse(blend), wgpix.asarray(RAMP)
    result, dispatches = counted("dispatches", lambda: fused(a, a, 0.7))
    assert dispatches == 1
    assert_array_equal(result, blend(a, a, 0.7))
    other = wgpix.asarray(np.ones((33, 21, 3), np.uint16))
    result, compiled = counted("pipelines_compiled", lambda: fused(other, other, 0.1))
    assert compiled == 0
    assert_array_equal(result, blend(other, other, 0.1))

    def invert(x):
        x[...] = ~x

    assert counted("dispatches", lambda: wgpix.fuse(invert)(a))[1] == 1
    assert_array_equal(a, ~RAMP)


def test_fuse_keeps_the_order_of_writes():
    def program(a):
        early, view = a + 1, (a * 2)[::-1]
        a[...] = early
        a[0] = 0
        late = early + view
        view[1] += 5
        wgpix.add(a, 9, mask=a > 50, out=a)
        return {"early": early, "view": view, "late": late, "a": a}

    fused, eager = wgpix.fuse(program)(wgpix.asarray(RAMP)), program(wgpix.asarray(RAMP))
    for name in eager:
        assert_array_equal(fused[name], eager[name], name)


def test_a_loop_that_branches_on_its_value_reuses_a_few_kernels():
    @wgpix.fuse
    def count_up(x, limit):
        while int(wgpix.max(x)) < limit:
            x = x + 1
        return x

    count_up(wgpix.zeros(99, "i16"), 10)
    before = wgpix.stats()
    assert count_up(wgpix.zeros(99, "i16"), 200).tolist() == [200] * 99
    after = wgpix.stats()
    assert after["pipelines_compiled"] - before["pipelines_compiled"] <= 2
    assert after["dispatches"] - before["dispatches"] <= 2 * 201 + 2


def test_steps_that_are_all_kept_take_one_short_kernel_each():
    @wgpix.fuse
    def every_step(x):
        steps = [x]
        for _ in range(1000):
            steps.append(steps[-1] + 1)
        return steps

    first = wgpix.zeros(5, "i32")
    first + 1
    (steps, dispatches), compiled = counted(
        "pipelines_compiled", lambda: counted("dispatches", lambda: every_step(first))
    )
    assert (dispatches, compiled) == (1000, 0)
    assert [int(step[0]) for step in steps[::100]] == list(range(0, 1001, 100))


def test_long_runs_of_views_and_of_writes_finish(reference):
    @wgpix.fuse
    def views(x):
        x = x + 1
        for _ in range(50_000):
            x = x[1:]
        return x

    @wgpix.fuse
    def writes(x, y):
        held = [x + n for n in range(20_000)]
        for n in range(20_000):
            y[0] = n
        return held[-1]

    ramp = wgpix.asarray(np.arange(50_002), engine=reference)
    assert views(ramp).tolist() == [50_001, 50_002]
    y = ramp[:1].copy()
    assert (writes(ramp[:1], y).item(), y.item()) == (19_999, 19_999)


@pytest.mark.parametrize(
    ("kind", "words", "mistake"),
    [
        (ValueError, "not packed", lambda x: (x + 1).T.reshape(-1)),
        (ValueError, "overlaps itself", lambda x: wgpix.copy(x, out=wgpix.broadcast(x[0] + 1, x.shape))),
        (TypeError, "u8", lambda x: wgpix.add(x, 1, "u8", out=x + 1)),
        (MemoryError, "limit", lambda x: wgpix.broadcast(x, (2**20, 2**20, *x.shape)) + 1),
        (ValueError, "two engines", lambda x: x + wgpix.asarray(RAMP, engine=wgpix.Engine("cpu"))),
    ],
)
def test_a_mistake_is_raised_at_its_statement(kind, words, mistake):
    def program(x):
        with pytest.raises(kind, match=words):
            mistake(x)

    program(wgpix.asarray(RAMP))
    wgpix.fuse(program)(wgpix.asarray(RAMP))


def test_a_reshape_that_works_eagerly_is_a_view_when_fused():
    def program(x):
        result = x.T + 1
        result.reshape(-1)[0] = 77
        return result, repr(result[0, 0] + 1)

    (fused, shown), (eager, expected) = wgpix.fuse(program)(wgpix.asarray(RAMP)), program(wgpix.asarray(RAMP))
    assert_array_equal(fused, eager)
    assert shown == expected


def test_an_index_is_read_when_the_view_is_made():
    @wgpix.fuse
    def rows(x):
        doubled, index, views = x * 2, np.array(0), []
        while index < 4:
            views.append(doubled[index])
            index += 1
        return wgpix.stack(views)

    assert_array_equal(rows(RAMP), RAMP * 2)


def test_a_write_from_another_thread_comes_after_earlier_calls():
    @wgpix.fuse
    def program(x):
        before = x + 1
        writer = threading.Thread(target=x.__setitem__, args=(..., 0))
        writer.start()
        writer.join()
        return before, x + 1

    before, after = program(wgpix.asarray(RAMP))
    assert_array_equal(before, RAMP + 1)
    assert_array_equal(after, np.ones_like(RAMP))


def test_results_outlive_an_exception_and_follow_no_later_write():
    a, kept = wgpix.asarray(RAMP), []

    @wgpix.fuse
    def program(x):
        kept.append(x + 1)
        raise KeyError("its own")

    with pytest.raises(KeyError, match="its own"):
        program(a)
    a[...] = 0
    assert_array_equal(kept[0], RAMP + 1)


def test_writes_to_numpy_arguments_are_copied_back():
    @wgpix.fuse
    def program(x, flags, *, wide):
        x[0] = 7
        wgpix.add(x[1], 1, out=x[1])
        flags[1] = 1
        wide += 5
        raise KeyError

    host, flags, wide = RAMP.copy(), np.array([True, False, False]), np.array([1, 2])
    with pytest.raises(KeyError):
        program(host[:, ::2], flags, wide=wide)
    expected = RAMP.copy()
    expected[0, ::2] = 7
    expected[1, ::2] += 1
    assert_array_equal(host, expected)
    assert (flags.tolist(), wide.tolist()) == ([True, True, False], [6, 7])


def test_numpy_arguments_that_share_memory_see_each_others_writes():
    def program(x, same, later):
        x[1] = 50
        later[0] += 1
        same[2] = x[1]
        return int(later[1])

    fused, eager = np.arange(4, dtype="u1"), np.arange(4, dtype="u1")
    assert wgpix.fuse(program)(fused, fused, fused[1:]) == program(eager, eager, eager[1:]) == 51
    assert_array_equal(fused, eager)


def test_a_read_only_numpy_argument_can_be_read_but_not_written():
    @wgpix.fuse
    def program(x):
        with pytest.raises(ValueError, match="read-only"):
            x[0] = 1
        return x + 1

    assert program(np.broadcast_to(np.uint8(3), 2)).tolist() == [4, 4]


def test_numpy_arguments_serve_as_indices_axes_and_numbers():
    def program(x, indices, axes, weights):
        x = wgpix.reverse(wgpix.take(x, indices, 1), axes)
        x = wgpix.pad(wgpix.roll(x, 0, amount=indices[0]), indices[:2])
        return wgpix.sum(wgpix.add_weighted(x, weights[0], x[indices[1]], weights[1], 0), axes)

    arguments = (RAMP, np.array([2, 0, -1]), np.array([0, 2], "u1"), np.array([0.5, 0.25]))
    assert_array_equal(wgpix.fuse(program)(*arguments), program(*arguments))


def test_a_proxy_of_a_numpy_array_is_uploaded_like_one():
    host = np.uint8([1, 200])

    class Proxy:
        __class__ = np.ndarray

        def __getattr__(self, name):
            return getattr(host, name)

    assert wgpix.fuse(lambda a: a + 100)(Proxy()).tolist() == [101, 255]
