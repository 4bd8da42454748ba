"""Calls NPP on PyTorch's memory."""

import ctypes
from collections.abc import Callable
from typing import Any

import torch
from rows import Work

REPLICATED = 2


class Size(ctypes.Structure):
    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))


class Rectangle(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int) for name in ("x", "y", "width", "height"))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        *((name, ctypes.c_int) for name in ("device", "processors", "processor_threads", "block_threads")),
        ("block_memory", ctypes.c_size_t),
        *((name, ctypes.c_int) for name in ("major", "minor", "flags", "reserved")),
    )


libraries = [
    ctypes.CDLL(f"libnpp{part}.so", ctypes.RTLD_GLOBAL)
    for part in ("c", "ial", "icc", "idei", "if", "ig", "im", "ist", "itc", "s")
]
gpu = torch.cuda.get_device_properties(0)
context = StreamContext(
    None, 0, gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, 49152, gpu.major, gpu.minor
)


def address(x: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(x.data_ptr())


def image(x: Any) -> tuple[ctypes.c_void_p, int]:
    return address(x), x.stride(0) * x.element_size()


def size(x: Any) -> Size:
    return Size(x.shape[1], x.shape[0])


def kind(x: Any) -> str:
    return f"{8 * x.element_size()}{'f' if x.is_floating_point() else 'u'}_C{x.shape[2] if x.ndim == 3 else 1}"


def prepared(build: Callable[..., tuple[Any, ...]]) -> Work:
    """`build` gives the result, then each call as its name and arguments."""
    last: list[Any] = [None]

    def work(*operands: Any) -> Any:
        if last[0] is not operands[0]:
            result, *calls = build(*operands)
            found = [
                next(getattr(x, f"{name}_Ctx") for x in libraries if hasattr(x, f"{name}_Ctx")) for name, *_ in calls
            ]
            last[:] = (
                operands[0],
                result,
                [(function, (*args, context)) for function, (_, *args) in zip(found, calls, strict=True)],
            )
        for function, args in last[2]:
            if (status := function(*args)) < 0:
                raise RuntimeError(f"NPP returned {status}")
        return last[1]

    return work


def whole(x: Any) -> Rectangle:
    return Rectangle(0, 0, x.shape[1], x.shape[0])


def bordered(name: str, a: Any, out: Any, *rest: Any) -> tuple[Any, ...]:
    """A point is laid out like a size."""
    return out, (name, *image(a), size(a), Size(0, 0), *image(out), size(a), *rest, REPLICATED)
