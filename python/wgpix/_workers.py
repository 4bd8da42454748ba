"""Sends arrays between the processes of `multiprocessing`.

A pool's worker unpickles its task outside any handler, so an error there kills it, and the pool
waits for ever. An array that cannot be uploaded therefore arrives anyway, and raises when it is used.
"""

from __future__ import annotations

from multiprocessing.reduction import ForkingPickler
from typing import Any, NoReturn

from numpy.typing import NDArray

from ._array import Array, asarray


class _Stranded(Array):
    """An array with no engine and no elements, only the reason why."""

    __slots__ = ("_cause",)

    def __init__(self, cause: Exception) -> None:
        self._cause = cause

    def __getattr__(self, name: str) -> NoReturn:
        raise self._cause


def _receive(elements: NDArray[Any]) -> Array:
    try:
        return asarray(elements)
    except (RuntimeError, MemoryError) as cause:
        return _Stranded(cause)


ForkingPickler.register(Array, lambda array: (_receive, (array.numpy(),)))
