"""Sends arrays between the processes of `multiprocessing`.

A pool's worker unpickles its task outside any handler, so an error there kills it, and the pool
waits for ever. An array that cannot be uploaded therefore arrives anyway, and raises when it is used.
"""

from __future__ import annotations

from multiprocessing.reduction import ForkingPickler
from typing import Any

from numpy.typing import NDArray

from ._array import Array, asarray


def _receive(elements: NDArray[Any]) -> Array:
    try:
        return asarray(elements)
    except (RuntimeError, MemoryError) as cause:
        return Array._stranded(cause)


ForkingPickler.register(Array, lambda array: (_receive, (array.numpy(),)))
