"""Corrects and blurs a chunked uint16 stack on a Dask cluster, with one engine per worker.

Workers on one machine take its GPUs in turn. One that is started by hand can be given its own by
WGPIX_ADAPTER_INDEX instead.
"""

from typing import Any

import dask.array as da
import numpy as np
import wgpix
from dask.distributed import Client, LocalCluster, Worker, WorkerPlugin
from numpy.typing import NDArray

#: The side of the blur's window, along all three axes.
SIZE = 5


class OwnGpu(WorkerPlugin):
    """For workers whose names count from 0, as those of a `LocalCluster` do."""

    def setup(self, worker: Worker) -> None:
        hardware = [adapter for adapter in wgpix.adapters() if not adapter.software]
        # Another back end would list the same cards again.
        cards = [adapter for adapter in hardware if adapter.backend == hardware[0].backend]
        if cards:
            card = cards[int(worker.name) % len(cards)]
            wgpix.set_engine(wgpix.Engine(card.backend, index=card.index))


@wgpix.fuse
def correct(raw: wgpix.Array, dark: wgpix.Array, flat: wgpix.Array) -> wgpix.Array:
    return wgpix.divide(raw - dark, flat - dark, scale=30_000)


def correct_stack(stack: da.Array, dark: wgpix.Array, flat: wgpix.Array) -> da.Array:
    """The two frames are pickled, and arrive on each worker's own engine."""

    def correct_chunk(chunk: NDArray[Any]) -> NDArray[Any]:
        return correct(wgpix.asarray(chunk), dark, flat).numpy()

    return stack.map_blocks(correct_chunk, meta=np.empty((0, 0, 0), np.uint16))


def blur(volume: wgpix.Array) -> wgpix.Array:
    return wgpix.gaussian_blur(volume, SIZE, sigma=1, axes=(0, 1, 2))


def blur_stack(stack: da.Array) -> da.Array:
    """Each chunk comes with the slices that its windows reach. The stack's own ends get wgpix's border."""

    def blur_chunk(chunk: NDArray[Any]) -> NDArray[Any]:
        return blur(wgpix.asarray(chunk)).numpy()

    return stack.map_overlap(blur_chunk, depth=SIZE // 2, boundary="none", meta=np.empty((0, 0, 0), np.uint16))


def main() -> None:
    rng = np.random.default_rng(0)
    raw = rng.integers(0, 65536, (32, 128, 160), dtype=np.uint16)
    dark, flat = (rng.integers(low, low + 2000, raw.shape[1:], dtype=np.uint16) for low in (100, 40_000))
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        client.register_plugin(OwnGpu())
        corrected = correct_stack(da.from_array(raw, chunks=(4, -1, -1)), wgpix.asarray(dark), wgpix.asarray(flat))
        result = blur_stack(corrected).compute()
        dispatches = [stats["dispatches"] for stats in client.run(wgpix.stats).values()]

    reference = wgpix.Engine("reference")
    whole = correct(*(wgpix.asarray(x, engine=reference) for x in (raw, dark, flat)))
    np.testing.assert_array_equal(result, blur(whole))
    print(f"{len(dispatches)} workers ran {sum(dispatches)} kernels, and every byte equals the CPU reference's.")


if __name__ == "__main__":
    main()
