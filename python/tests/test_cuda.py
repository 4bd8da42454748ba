"""Sharing memory with PyTorch and CuPy. These need a real NVIDIA GPU, and so run only with `-m cuda`."""

import gc
import os
import runpy
import threading
from pathlib import Path

import numpy as np
import pytest
import wgpix as w
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.cuda

TYPES = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "float16", "float32", "float64"]
#: A kernel that spins for about a millisecond keeps a stream behind the host.
SPIN = 2_000_000


@pytest.fixture
def torch():
    import torch

    return torch


@pytest.fixture
def cupy():
    import cupy

    return cupy


def noise(shape, dtype="uint8"):
    return np.random.default_rng(1).integers(0, 120, shape).astype(dtype)


def transfers():
    return [w.stats()[name] for name in ("uploaded_bytes", "downloaded_bytes")]


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", [(), (0, 3), (7,), (33, 101, 3)])
def test_each_type_goes_both_ways_without_the_host(torch, cupy, dtype, shape):
    host = noise(shape, dtype)
    a = w.asarray(host)
    before = transfers()
    tensors = [torch.from_dlpack(a.cuda()), cupy.from_dlpack(a.cuda()), cupy.asarray(a.cuda())]
    back = [w.from_dlpack(tensor) for tensor in tensors]
    assert transfers() == before and tensors[0].is_cuda
    for got in [tensors[0].cpu().numpy(), tensors[1].get(), tensors[2].get(), *(own.numpy() for own in back)]:
        assert_array_equal(got, host, strict=True)


def test_views_go_both_ways(torch, cupy):
    host = noise((9, 50, 31), "int16")
    for view in [lambda x: x[1:, 3:, 1], lambda x: x[::-2, :, ::-1], lambda x: x.T, lambda x: x[4:5, 7]]:
        assert_array_equal(cupy.from_dlpack(view(w.asarray(host)).cuda()).get(), view(host))
        assert_array_equal(w.from_dlpack(view(cupy.asarray(host))) + 1, view(host) + 1)
    tensor = torch.from_numpy(host).cuda()
    for view in [tensor[0, :, :1].expand(50, 40), tensor.unfold(2, 5, 2), tensor > 50]:
        expected = view.cpu().numpy() * (255 if view.dtype == torch.bool else 1)
        assert_array_equal(w.asarray(view).copy(), expected)


def test_the_two_sides_keep_their_own_writes(torch):
    a = w.full(1000, 5, "u8")
    shared = a.cuda()
    first, second = torch.from_dlpack(shared), torch.from_dlpack(shared)
    a += 1
    first += 2
    back = w.from_dlpack(first)
    first += 1
    back += 10
    assert (int(a[0]), int(second[0]), int(back[0])) == (6, 8, 17)


def test_a_fused_result_is_computed_into_the_tensor(torch):
    a = w.asarray(noise((64, 64)))
    before = w.stats()
    tensor = w.fuse(lambda: torch.from_dlpack((a + a + 1).T.cuda()))()
    after = w.stats()
    assert after["dispatches"] == before["dispatches"] + 1
    assert sum(after[name] - before[name] for name in ("buffers_created", "buffers_reused")) == 0
    assert_array_equal(tensor.cpu(), (2 * a.numpy() + 1).T)


def test_memory_is_not_reused_while_cuda_still_reads_it(torch):
    """Each tensor is let go while the kernel that reads it is still waiting on its stream."""
    a, stream, extremes = w.zeros(6 << 20, "i32"), torch.cuda.Stream(), []
    for _ in range(300):
        a += 1
        with torch.cuda.stream(stream):
            tensor = torch.from_dlpack(a.cuda())
            torch.cuda._sleep(SPIN)
            extremes.append(torch.stack(tensor.aminmax()))
            del tensor
    torch.cuda.synchronize()
    assert torch.stack(extremes).tolist() == [[n, n] for n in range(1, 301)]


def test_a_copy_follows_the_producers_stream_and_the_kernels_before_it(torch):
    tensor, stream, extremes = torch.zeros(6 << 20, dtype=torch.int32, device="cuda"), torch.cuda.Stream(), []
    torch.cuda.synchronize()
    for _ in range(300):
        with torch.cuda.stream(stream):
            torch.cuda._sleep(SPIN)
            tensor += 1
            a = w.from_dlpack(tensor)
        extremes.append(w.stack([a.min(), a.max()]))
        del a
    assert [own.tolist() for own in extremes] == [[n, n] for n in range(1, 301)]


def test_a_tensor_outlives_its_array_and_its_engine(torch):
    tensor = torch.from_dlpack(w.full(1 << 22, 7, "u8", engine=w.Engine("vulkan")).cuda())
    gc.collect()
    others = [w.full(1 << 22, 9, "u8").cuda() for _ in range(4)]
    assert [int(own) for own in tensor.aminmax()] == [7, 7] and len(others) == 4


def test_a_loop_leaks_nothing(torch, cupy):
    engine = w.Engine("vulkan", pool_bytes=64 << 20)
    a = w.zeros(40 << 20, "u8", engine=engine)

    def used_after(rounds):
        for number in range(rounds):
            part = a[: (1 + number % 40) << 20]
            w.from_dlpack(torch.from_dlpack(part.cuda()), engine=engine) + 1
            cupy.from_dlpack(part.cuda())
            part.cuda().__dlpack__()
            assert engine.stats()["cuda_bytes"] <= 64 << 20
        engine.trim()
        assert engine.stats()["cuda_bytes"] == 0
        return -torch.cuda.mem_get_info()[0], len(os.listdir("/proc/self/fd"))

    (memory, files), (later_memory, later_files) = used_after(40), used_after(400)
    assert later_memory - memory < 64 << 20 and later_files <= files


def test_threads_hand_over_at_once(torch):
    wrong = []

    def work(value):
        for _ in range(100):
            back = w.from_dlpack(torch.from_dlpack(w.full(1 << 20, value, "u8").cuda()) + 1)
            wrong.append(int(w.count_nonzero(back != value + 1)))

    threads = [threading.Thread(target=work, args=(value,)) for value in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert wrong == [0] * 400


def test_mistakes_are_named(torch):
    for dtype, name in [(torch.int64, "int64"), (torch.bfloat16, "bfloat16"), (torch.complex64, "complex64")]:
        with pytest.raises(TypeError, match=name):
            w.from_dlpack(torch.zeros(3, dtype=dtype, device="cuda"))
    with pytest.raises(ValueError, match="7"):
        w.from_dlpack(torch.zeros((1,) * 7, device="cuda"))
    with pytest.raises(RuntimeError, match="cpu engine cannot share memory with CUDA"):
        w.from_dlpack(torch.zeros(3, device="cuda"), engine=w.Engine("cpu"))
    with pytest.raises(BufferError, match="only where they are"):
        w.zeros(3, "u8").cuda().__dlpack__(dl_device=(1, 0))


def test_the_example_runs():
    runpy.run_path(str(Path(__file__).parents[1] / "examples/torch_input.py"), run_name="__main__")
