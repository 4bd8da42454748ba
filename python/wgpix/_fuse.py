"""The decorator that turns a function's calls into one kernel."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._array import alive, asarray, engine_of, trace

_P = ParamSpec("_P")
_R = TypeVar("_R")


def fuse(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Makes a function's chain of calls run as one kernel, with the same bytes as without it.

    The function runs on every call, so it may branch and loop freely, and NumPy arguments become
    wgpix arrays. New sizes and new scalars of the same class compile nothing.
    """

    # The work is in a function of this module, so that cloudpickle can send the wrapper.
    @functools.wraps(function)
    def fused(*args: _P.args, **keywords: _P.kwargs) -> _R:
        return _run_fused(function, args, keywords)

    return fused


def _run_fused(function: Callable[..., _R], args: Sequence[Any], keywords: dict[str, Any]) -> _R:
    for x in (*args, *keywords.values()):
        if isinstance(x, np.ndarray):
            args, keywords = _on_device(args, keywords)
            break

    outer = trace.pending
    pending = trace.pending = [] if outer is None else outer
    try:
        return function(*args, **keywords)
    finally:
        trace.pending = outer
        # Whatever is still held has outlived the call.
        for array in alive(pending) if outer is None else ():
            array._stored()


def _on_device(args: Sequence[Any], keywords: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    engine = engine_of((*args, *keywords.values()))

    def uploaded(x: Any) -> Any:
        return asarray(x, engine=engine) if isinstance(x, np.ndarray) else x

    return [uploaded(x) for x in args], {name: uploaded(x) for name, x in keywords.items()}
