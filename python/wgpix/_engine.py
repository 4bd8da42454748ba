"""Engines, and the one that new arrays go to."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
import warnings
import weakref
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._host_arguments import host_arguments
from ._types import bytes_of, download, packed, short_name

if TYPE_CHECKING:
    from ._array import Array

_engines: weakref.WeakSet[Engine] = weakref.WeakSet()
_default: Engine | None = None
_opening = threading.Lock()
_has_found_no_gpu = False
_CHOOSING_VARIABLES = {"WGPU_BACKEND", "WGPU_ADAPTER_NAME", "WGPIX_ADAPTER_INDEX"}
_OPENCV_COUNTERS = ("opencv_calls", "opencv_downloaded_bytes", "opencv_uploaded_bytes")


class Adapter(NamedTuple):
    """A device that can run kernels. `Engine(adapter.backend, index=adapter.index)` opens it."""

    name: str
    backend: str
    #: Its place among the adapters of that back end, best first.
    index: int  # type: ignore[assignment]
    #: Whether it runs on the CPU.
    software: bool


class Engine:
    """A device with its caches, or the host's processor.

    `backend` is "vulkan", "metal", "dx12", "gl", "cpu", "gpu" for the best GPU, or "reference" for
    the slow oracle that results are checked against. `adapter` is part of an adapter's name, and
    `index` its place among those of its back end, since two cards of one kind share a name. With
    no argument, or only `threads`, it takes the best GPU that is real hardware, or else the CPU, of
    which it warns once. `portable` forces software floats and WebGPU's default limits, `pool_bytes`
    caps the idle memory that is kept for reuse, and `threads` caps those that compute or copy on the host.
    With 1, a GPU also does without the thread that submits long runs of small calls.
    """

    def __init__(
        self,
        backend: str | None = None,
        *,
        adapter: str | None = None,
        index: int | None = None,
        portable: bool = False,
        pool_bytes: int | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"an engine needs at least one thread, not {threads}")
        if index is not None and index < 0:
            raise ValueError(f"an adapter's index cannot be negative, as {index} is")
        chosen, most = (backend, adapter, index, portable, pool_bytes) != (None, None, None, False, None), threads or 0
        if chosen or (_has_found_no_gpu and not _CHOOSING_VARIABLES & os.environ.keys()):
            self._core = _core.Engine(backend if chosen else "cpu", adapter, index, portable, pool_bytes, most)
        else:
            self._core = _core.Engine.fastest(most)
        self.adapter, self.backend, self.index, _ = self._core.adapter()
        self._counters = dict.fromkeys(_OPENCV_COUNTERS, 0)
        self._counting = threading.Lock()
        if self.backend == "cpu" and not chosen:
            _note_no_gpu(self._core.unreachable_gpu())
        _engines.add(self)

    def synchronize(self) -> None:
        """Waits until all work so far is done."""
        self._core.synchronize()

    def stats(self) -> dict[str, int]:
        """The counters: `dispatches`, `pipelines_compiled`, `live_bytes` and more."""
        return dict(sorted((self._core.stats() | self._counters).items()))

    def trim(self) -> None:
        """Frees idle device memory and the caches."""
        self._core.trim()

    def _count(self, **amounts: int) -> None:
        with self._counting:
            self._counters = {name: total + amounts[name] for name, total in self._counters.items()}

    def _upload(self, x: ArrayLike) -> Array:
        host = packed(x)
        return self._core.upload(bytes_of(host), host.shape, short_name(host.dtype), self)

    def _borrow(self, x: ArrayLike) -> Array:
        """Like `_upload`, for elements that do not change while the array is in use."""
        host = packed(x)
        return self._core.borrow(bytes_of(host), host.shape, short_name(host.dtype), self)

    def _load(self, x: ArrayLike) -> Array | float:
        """The native module calls this for an operand of a type that it does not know."""
        return float(x) if isinstance(x, np.number | np.bool_) else self._upload(x)

    def _as_list(self, x: Any) -> Any:
        """The native module calls this for the numbers of an operand, if that came from NumPy."""
        if not isinstance(x, _core.ArrayBase):
            return packed(x).tolist()
        argument = host_arguments.get(x._identity)
        if argument is None:
            return None
        # The fused function's own argument need not be waited for.
        is_unchanged = x is argument.array and not argument.is_ahead_of_host
        return packed(argument.host).tolist() if is_unchanged else download(x).tolist()

    def __repr__(self) -> str:
        return f"<wgpix.Engine {self.adapter} ({self.backend})>"


def _note_no_gpu(advice: str | None) -> None:
    global _has_found_no_gpu
    is_news, _has_found_no_gpu = not _has_found_no_gpu, True
    if is_news:
        message = "no GPU was found; wgpix is using its CPU engine"
        warnings.warn(f"{message}: {advice}" if advice else message, RuntimeWarning, stacklevel=3)


def adapters() -> list[Adapter]:
    """Every adapter that runs a kernel when it is tried, best first. One card can be listed for several back ends.

    >>> import wgpix
    >>> best = wgpix.adapters()[0]
    >>> wgpix.Engine(best.backend, index=best.index).adapter == best.name
    True
    """
    return [Adapter(*fields) for fields in _core.adapters()]


def get_engine() -> Engine:
    """The engine that new arrays go to. The first call opens it.

    Raises RuntimeError if `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` or `WGPIX_ADAPTER_INDEX` allows no adapter.

    >>> import wgpix
    >>> wgpix.zeros(1, "u8").engine is wgpix.get_engine()
    True
    """
    global _default
    with _opening:
        if _default is None:
            _default = Engine()
        return _default


def set_engine(engine: Engine | str) -> Engine:
    """Sends new arrays to an engine, or to a new one on a back end. Existing arrays stay.

    Refuses an unknown back end, and one that has no adapter.

    >>> import wgpix
    >>> before = wgpix.get_engine()
    >>> wgpix.set_engine("cpu").backend
    'cpu'
    >>> wgpix.set_engine(before) is before
    True
    """
    global _default
    if not isinstance(engine, Engine | str):
        raise TypeError(f"expected an Engine or a back end's name, not {type(engine).__name__}")
    _default = Engine(engine) if isinstance(engine, str) else engine
    return _default


def synchronize() -> None:
    """Waits until all work so far, on every engine, is done.

    Raises RuntimeError if a device was lost.

    >>> import wgpix
    >>> a = wgpix.zeros(4, "u8") + 1
    >>> wgpix.synchronize()
    """
    for engine in list(_engines):
        engine.synchronize()


def stats() -> dict[str, int]:
    """The counters of the current engine: `dispatches`, `pipelines_compiled` and more.

    `opencv_calls` counts the calls of `wgpix.cv` that moved its arrays to OpenCV, and two more counters their bytes.

    >>> import wgpix
    >>> a = wgpix.asarray([1, 2, 3])
    >>> before = wgpix.stats()["dispatches"]
    >>> view = a[::-1]
    >>> wgpix.stats()["dispatches"] - before
    0
    """
    return get_engine().stats()


@atexit.register
def _finish() -> None:
    # A driver that is still working when it is unloaded can crash.
    with contextlib.suppress(RuntimeError):
        synchronize()


def _after_fork() -> None:
    global _opening
    _opening = threading.Lock()
    _core.abandon_devices()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
