"""Arrays on their way to PyTorch, CuPy and others on the same GPU."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core

#: DLPack's numbers for memory that is CUDA's: its own, and managed.
CUDA_KINDS = (2, 13)
#: DLPack's number for CUDA's default stream.
DEFAULT_STREAM = 1


class CudaArray:
    """What `Array.cuda` gives: packed elements in CUDA's memory, for `torch.from_dlpack` or `cupy.from_dlpack`.

    They are complete, so any stream may use them at once. Every consumer gets this same memory, which lasts until the
    last of them lets go.
    """

    __module__ = "wgpix"

    def __init__(self, native: _core.CudaValue, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._native = native
        self.shape = shape
        self.dtype = dtype

    def __dlpack__(
        self, *, stream: object = None, max_version: object = None, dl_device: Any = None, copy: bool | None = None
    ) -> object:
        if copy or (dl_device is not None and tuple(dl_device) != self.__dlpack_device__()):
            raise BufferError("these elements are exported only where they are; `Array.numpy` copies them to the host")
        return self._native.capsule()

    def __dlpack_device__(self) -> tuple[int, int]:
        return (CUDA_KINDS[0], self._native.device)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        address = 0 if 0 in self.shape else self._native.address
        return {"version": 3, "shape": self.shape, "typestr": self.dtype.str, "data": (address, False)}

    def __repr__(self) -> str:
        return f"wgpix.CudaArray(shape={self.shape}, dtype={self.dtype}, device={self._native.device})"


def is_on_cuda(x: Any) -> bool:
    return hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] in CUDA_KINDS
