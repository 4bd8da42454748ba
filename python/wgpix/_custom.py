"""A caller's own WGSL function as a step of a chain."""

from __future__ import annotations

from typing import Any

from . import _core
from ._array import Array, ArrayIn, Operand, engine_of, write_to


class WgslFunction:
    """The function `name` in some WGSL, as a step that fuses like any other.

    It takes one to six parameters, and each of them and its result is f32, i32 or u32. The source may
    hold helpers, structs and constants too. Its arithmetic is the device's own, so the last bits of
    floats can differ between devices. The CPU engine cannot run it.

    Raises ValueError for a mistake in the source, and points to it.

    >>> import wgpix
    >>> gamma = wgpix.WgslFunction("fn gamma(x: f32, g: f32) -> f32 { return 255.0 * pow(x / 255.0, g); }", "gamma")
    >>> gamma(wgpix.asarray([51, 255], "u8"), 2).astype("u8").tolist()
    [10, 255]
    """

    __module__ = "wgpix"

    def __init__(self, source: str, name: str) -> None:
        self._native = _core.WgslFunction(source, name)
        self._source = source
        self._name = name

    def __call__(self, *operands: Operand, mask: ArrayIn | None = None, out: Array | None = None) -> Array:
        """Calls it on each element. Operands broadcast, and are converted to its parameters' types as by `convert`."""
        engine = engine_of((*operands, out, mask))
        if out is None:
            return engine._core.apply(self._native, operands, mask, None, engine)
        return write_to(out, engine._core.apply, self._native, operands, mask, out, engine)

    def __reduce__(self) -> tuple[Any, ...]:
        return WgslFunction, (self._source, self._name)

    def __repr__(self) -> str:
        return f"<wgpix.WgslFunction {self._name}>"
