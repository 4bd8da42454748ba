"""The decorator that turns a function's calls into one kernel."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from . import _core
from ._array import Array, engine_of
from ._host_arguments import HostArgument, host_arguments

_P = ParamSpec("_P")
_R = TypeVar("_R")


def fuse(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Makes a function's chain of calls run as one kernel, with the same bytes as without it.

    The function runs on every call, so it may branch and loop freely, and it raises what it would
    raise without this. NumPy arguments become wgpix arrays, and writes to those are copied back.
    New sizes and new scalars of the same class compile nothing.

    >>> import wgpix
    >>> @wgpix.fuse
    ... def brighten(x):
    ...     return x * 2 + 1
    >>> brighten(wgpix.asarray([10, 200], "u8")).tolist()
    [21, 255]
    """

    # The work is in a function of this module, so that cloudpickle can send the wrapper.
    @functools.wraps(function)
    def fused(*args: _P.args, **keywords: _P.kwargs) -> _R:
        return _run_fused(function, args, keywords)

    return fused


def _run_fused(function: Callable[..., _R], args: Sequence[Any], keywords: dict[str, Any]) -> _R:
    for x in (*args, *keywords.values()) if keywords else args:
        # A test of the type alone is several times quicker.
        if type(x) is not Array and isinstance(x, np.ndarray):
            return _run_on_uploads(function, args, keywords)

    if not _core.open_scope():
        return function(*args, **keywords)
    try:
        result = function(*args, **keywords)
    except BaseException:
        # What the function did until then still counts, and its exception is the one to report.
        with contextlib.suppress(Exception):
            _core.close_scope()
        raise
    _core.close_scope()
    return result


def _run_on_uploads(function: Callable[..., _R], args: Sequence[Any], keywords: dict[str, Any]) -> _R:
    given = (*args, *keywords.values())
    engine = engine_of(given)
    # By the id of each NumPy array, so that one which is given twice is one array here too.
    hosts = {id(x): x for x in given if isinstance(x, np.ndarray)}
    uploads: dict[int, HostArgument] = {}
    uploads.update({key: HostArgument(host, engine, uploads) for key, host in hosts.items()})
    host_arguments.update({upload.array._identity: upload for upload in uploads.values()})

    def on_device(x: Any) -> Any:
        return uploads[id(x)].array if id(x) in uploads else x

    try:
        result = _run_fused(function, [*map(on_device, args)], {name: on_device(x) for name, x in keywords.items()})
    except BaseException:
        with contextlib.suppress(Exception):
            _release(uploads)
        raise
    _release(uploads)
    return result


def _release(uploads: dict[int, HostArgument]) -> None:
    released = [host_arguments.pop(upload.array._identity) for upload in uploads.values()]
    # Each refers to the dictionary, and that cycle would keep device memory until a collection.
    uploads.clear()
    for upload in released:
        upload.copy_back()
