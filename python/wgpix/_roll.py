"""Lets `roll` be called as NumPy's is, although its own arguments are in the other order."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any, Protocol, overload

from ._array import Array, ArrayIn


class Roll(Protocol):
    @overload
    def __call__(
        self, a: ArrayIn, axis: int, amount: int, *, mask: ArrayIn | None = None, out: Array | None = None
    ) -> Array: ...

    @overload
    def __call__(
        self, a: ArrayIn, shift: int, *, axis: int, mask: ArrayIn | None = None, out: Array | None = None
    ) -> Array: ...


def takes_numpy_keywords(roll: Callable[..., Array]) -> Roll:
    """Accepts `shift=` and `roll(a, 5, axis=0)`, and warns where the order cannot be told."""

    @functools.wraps(roll)
    def checked(*args: Any, **keywords: Any) -> Array:
        if "shift" in keywords:
            if "amount" in keywords or len(args) > 2:
                raise TypeError("roll takes `amount` or `shift`, which are the same, but not both")
            keywords["amount"] = keywords.pop("shift")
        elif len(args) == 2 and "axis" in keywords and "amount" not in keywords:
            return roll(args[0], amount=args[1], **keywords)
        elif len(args) == 3:
            warnings.warn(
                f"wgpix.roll(a, {args[1]}, {args[2]}) rolls axis {args[1]} by {args[2]}, and NumPy's takes them in "
                "the other order; write roll(a, shift=..., axis=...)",
                stacklevel=2,
            )
        return roll(*args, **keywords)

    return checked
