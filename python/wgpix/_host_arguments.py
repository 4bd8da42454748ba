"""The NumPy arguments of a fused call, which are uploaded first and get its writes back."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._types import download

if TYPE_CHECKING:
    from ._engine import Engine

#: Those of every call in progress, by the identity of their copies on the device.
host_arguments: dict[int, HostArgument] = {}


class HostArgument:
    """A NumPy array, and its copy on an engine."""

    def __init__(self, host: NDArray[Any], engine: Engine, same_call: dict[int, HostArgument]) -> None:
        self.host = host
        self.array = engine._upload(host)
        self.same_call = same_call
        self.is_ahead_of_host = False

    def before_write(self) -> None:
        if not self.host.flags.writeable:
            raise ValueError("the destination is a read-only NumPy array")

    def after_write(self) -> None:
        self.is_ahead_of_host = True
        others = (other for other in self.same_call.values() if other is not self)
        # Arguments that share memory have to see each other's writes at once.
        for other in [other for other in others if np.may_share_memory(other.host, self.host)]:
            self.copy_back()
            other.array._assign(other.host)

    def copy_back(self) -> None:
        if self.is_ahead_of_host:
            self.host[...] = download(self.array)
            self.is_ahead_of_host = False
