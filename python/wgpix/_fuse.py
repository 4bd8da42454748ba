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
    # By the id of each NumPy array, so that one which is given twice is one array here too.
    uploads: dict[int, HostArgument] = {}
    for x in (*args, *keywords.values()) if keywords else args:
        # A test of the type alone is several times quicker.
        if type(x) is not Array and isinstance(x, np.ndarray):
            args, keywords = _on_device(args, keywords, uploads)
            break

    is_outermost = _core.open_scope()
    try:
        result = function(*args, **keywords)
    except BaseException:
        # What the function did until then still counts, and its exception is the one to report.
        with contextlib.suppress(Exception):
            _finish(is_outermost, uploads)
        raise
    _finish(is_outermost, uploads)
    return result


def _on_device(
    args: Sequence[Any], keywords: dict[str, Any], uploads: dict[int, HostArgument]
) -> tuple[list[Any], dict[str, Any]]:
    given = (*args, *keywords.values())
    engine = engine_of(given)
    hosts = {id(x): x for x in given if isinstance(x, np.ndarray)}
    uploads.update({key: HostArgument(host, engine, uploads) for key, host in hosts.items()})
    host_arguments.update({upload.array._identity: upload for upload in uploads.values()})
    arrays = {key: upload.array for key, upload in uploads.items()}
    return [arrays.get(id(x), x) for x in args], {name: arrays.get(id(x), x) for name, x in keywords.items()}


def _finish(is_outermost: bool, uploads: dict[int, HostArgument]) -> None:
    try:
        if is_outermost:
            _core.close_scope()
    finally:
        if uploads:
            _release(uploads)


def _release(uploads: dict[int, HostArgument]) -> None:
    released = [host_arguments.pop(upload.array._identity) for upload in uploads.values()]
    # Each refers to the dictionary, and that cycle would keep device memory until a collection.
    uploads.clear()
    for upload in released:
        upload.copy_back()
