"""Times wgpix beside its peers on one NVIDIA GPU, then writes the JSON, the tables and the chart.

    python benches/peers/run.py [WORK...]

With names of work, of sizes, or of kinds such as "filters", it times those rows again and keeps the saved others.
It needs the wgpix wheel, PyTorch, CuPy, OpenCV, Pillow and NPP's libraries.
"""

import functools
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import cv2
import npp
import numpy as np
import peers
import report
import settings
import torch
import wgpix
from numpy.typing import NDArray
from rows import MARGIN, ROWS, Row
from timing import measure

CHECKED_ROWS = 96
# OpenCV's filters may leave their own rule in this many last columns, and no window reaches as far.
TAIL = 64
# A call this short may be bound by the host, whose speed varies. So any library's shows the best of some rounds.
SHORT_SECONDS, ROUNDS = 40e-6, 3


@functools.cache
def noise(dtype: str) -> NDArray[Any]:
    if dtype == "float16":
        return np.tile(noise("float32").astype(dtype), 2)
    rng, count = np.random.default_rng(0), (260 << 20) // np.dtype(dtype).itemsize
    return (
        rng.random(count, dtype)
        if dtype.startswith("float")
        else rng.integers(0, np.iinfo(dtype).max, count, dtype, True)
    )


def inputs(row: Row, size: str) -> list[NDArray[Any]]:
    """a, b, c, a half-set mask, and what the destination starts with."""
    shape = row.shape(size, np.dtype(row.dtype).itemsize)
    a, b, c, out = (noise(row.dtype)[1024 * n :][: np.prod(shape)].reshape(shape) for n in range(4))
    if row.filters:
        return [a, b[:1], c[:1], a[:1], out]
    if row.sprinkled is not None:
        b = np.where(c < 0.01, b.dtype.type(row.sprinkled), b)
    return [a, b, c, (noise("uint8")[9999:][: shape[0] * shape[1]] & 1).reshape(shape[:2]), out]


def resident(peer: peers.Peer, row: Row, size: str, host: list[NDArray[Any]]) -> Callable[[], Any]:
    operands = [peer.upload(x) for x in (*host[:4], host[4].copy())]
    height, width = host[0].shape[row.frames :][:2]
    for index, left in [(0, 1), (1, 2), (4, 3)] * row.is_region(size):
        operands[index] = peer.columns(operands[index], height, left, left + width - MARGIN)
    return functools.partial(peer.works[row.work], *operands)


def with_transfers(peer: peers.Peer, row: Row, host: list[NDArray[Any]]) -> Callable[[], Any]:
    kept = [peer.upload(x.copy()) for x in host]

    def job() -> Any:
        fresh = [
            peer.upload(x) if name in row.job_inputs else old for name, x, old in zip("abcmo", host, kept, strict=True)
        ]
        return peer.download(peer.works[row.work](*fresh))

    return job


def same(a: NDArray[Any], b: NDArray[Any]) -> bool:
    return np.array_equal(a.ravel(), b.ravel()) or np.array_equal(a.ravel(), b.ravel(), equal_nan=True)


def same_inside(a: NDArray[Any], b: NDArray[Any]) -> bool:
    """Away from the edges, beyond which each library has its own border."""
    inside = tuple(slice(TAIL, -TAIL) if side > 4 * TAIL else slice(None) for side in b.shape)
    return np.array_equal(a.reshape(b.shape)[inside], b[inside])


def compare(everyone: list[peers.Peer], row: Row, size: str) -> list[dict[str, Any]]:
    """`everyone` starts with OpenCV on the CPU, whose bytes the others are held against."""
    host = inputs(row, size)
    timings, transfers, short, expected = {}, {}, [], np.empty(0)
    rivals = [peer for peer in everyone if peer.name in ("OpenCV CPU", "wgpix", "PyTorch") or not row.everyday]
    if row.geometry and size not in ("256 MiB", "frames"):
        rivals = [peer for peer in rivals if peer.name != "torch.compile"]
    if row.filters and size == "odd":
        rivals = [peer for peer in rivals if peer.name != "PyTorch"]
    # IPP's warps and filters have other bytes than OpenCV's own.
    cv2.ipp.setUseIPP(not (row.geometry or row.filters))
    for peer in (peer for peer in rivals if row.work in peer.works):
        call = resident(peer, row, size, host)
        result = peer.download(call())
        expected = result.copy() if peer is everyone[0] else expected
        exact = same_inside(result, expected) if row.filters else same(result, expected)
        if peer.name == "wgpix" and not exact:
            assert not (row.geometry or row.filters), f"wgpix is wrong on {row.name} at {size}"
            # OpenCV's scalar tails and float counts differ from its own rule; the reference does not.
            reference = peers.ours(wgpix.Engine("reference"))
            # Long formulas take it too long for more than a strip.
            rows = slice(CHECKED_ROWS if row.vision else None)
            right = np.asarray(resident(reference, row, size, [x[rows] for x in host])())
            assert same(result[rows] if row.vision else result, right), f"wgpix is wrong on {row.name} at {size}"
            expected, exact = result, True
            timings.get(everyone[0].name, {})["exact"] = False
        if peer is everyone[0] and (row.everyday or row.geometry or row.filters):
            continue
        timings[peer.name] = measure(call, peer.wait) | {"exact": exact}
        if timings[peer.name]["seconds"] < SHORT_SECONDS:
            short.append((peer, call))
        if row.job_inputs:
            transfers[peer.name] = measure(with_transfers(peer, row, host), peer.wait) | {"exact": exact}
    for peer, call in short * (ROUNDS - 1):
        if (again := measure(call, peer.wait))["seconds"] < timings[peer.name]["seconds"]:
            timings[peer.name] |= again
    moved = host[0].nbytes * row.traffic * (1 - MARGIN * row.is_region(size) / host[0].shape[1 + row.frames])
    found = [(row.name, timings), (f"{row.name}, with transfers", transfers)]
    return [{"name": name, "size": size, "bytes": moved, "kind": row.kind, "peers": x} for name, x in found if x]


def overheads(peer: peers.Peer) -> dict[str, float]:
    """Seconds for one of 10,000 dependent small sums, and for a 4K frame's trip each way."""
    small, frame = (
        [peer.upload(np.ones((64, 64), np.float32))] * 2,
        noise("uint8")[: 2160 * 3840 * 3].reshape(2160, 3840, 3),
    )
    on_device = peer.upload(frame)

    def step() -> None:
        small[0] = small[0] + small[1]

    return {
        "small": measure(step, peer.wait, 10_000)["seconds"],
        "up": measure(lambda: (peer.upload(frame), peer.wait()), peer.wait)["seconds"],
        "down": measure(lambda: peer.download(on_device), peer.wait)["seconds"],
    }


def main(path: Path, works: list[str]) -> None:
    engine = wgpix.Engine("gpu")
    everyone = [
        peers.opencv(False),
        peers.ours(engine),
        npp.npp(),
        peers.opencv(True),
        peers.pytorch(False),
        peers.pytorch(True),
        peers.cupy_peer(),
    ]
    source = torch.from_numpy(noise("uint8")[: 256 << 20]).cuda()
    copy = measure(functools.partial(torch.empty_like(source).copy_, source), torch.cuda.synchronize)
    device = f"{engine.adapter} ({engine.backend})"
    results: dict[str, Any] = json.loads(path.read_text()) if works else {"rows": []}
    results["versions"] = f"PyTorch {torch.__version__}, CuPy {cupy.__version__}, OpenCV {cv2.__version__}"
    if not works:
        seconds = {peer.name: overheads(peer) for peer in everyone if peer.name in ("wgpix", "PyTorch", "CuPy")}
        results["overheads"] = {"device": device, "seconds": seconds}
    of_run = {"device": device, "copy": 2 * source.numel() / copy["seconds"]}
    for row in ROWS:
        for size in (size for size in row.sizes if not works or {size, row.work, row.kind} & set(works)):
            timed = [new | of_run for new in compare(everyone, row, size)]
            results["rows"] = list({(x["name"], x["size"]): x for x in results["rows"] + timed}.values())
            path.write_text(json.dumps(results))
            print(row.name, size, file=sys.stderr)
    report.write(path)


if __name__ == "__main__":
    with settings.for_peers():
        main(report.RESULTS, sys.argv[1:])
