"""Times five whole jobs beside the peers on one NVIDIA GPU, with resident data and with transfers.

    python benches/peers/whole_jobs.py [JOB...]

It saves the results, and writes their table and the README's chart. It needs what `run.py` does.
"""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import cupy
import cv2
import numpy as np
import report
import settings
import torch
import wgpix
from jobs import by_cupy, by_npp, by_opencv, by_torch, by_wgpix, data
from scenes import Image
from timing import measure

#: No peer's result may be further than this from ours, as a share of the mean magnitude. NPP's resize is a pixel off.
NEAR = 0.1
#: A long upload goes in pieces, so that the host copies one while the device takes another.
PIECE_BYTES = 16 << 20
#: Each library shows its best. PyTorch's first transfers can take over ten times as long as its later ones.
ROUNDS = 3

Calls = dict[str, Callable[[], object]]


@dataclass
class Library:
    name: str
    jobs: ModuleType
    #: It gives the array on the device, and a call that sends the host's elements again and returns that array.
    upload: Callable[[Image], tuple[Any, Callable[[], Any]]]
    #: It gives a call that brings results like this one to the host.
    downloader: Callable[[Any], Callable[[Any], Image]]
    wait: Callable[[], object]


def through_cuda(name: str, jobs: ModuleType, own: Callable[[Any], Any]) -> Library:
    """Transfers go through pinned memory that is made once. A result stays there."""

    def upload(host: Image) -> tuple[Any, Callable[[], Any]]:
        source = torch.from_numpy(host)
        pinned, on_device = source.pin_memory(), source.cuda()
        parts = list(
            zip(*(x.flatten().chunk(1 + host.nbytes // PIECE_BYTES) for x in (source, pinned, on_device)), strict=True)
        )
        array = own(on_device)

        def send() -> Any:
            for part, stage, target in parts:
                target.copy_(stage.copy_(part), non_blocking=True)
            return array

        return array, send

    def downloader(first: Any) -> Callable[[Any], Image]:
        pinned = torch.from_dlpack(first).cpu().pin_memory()
        return lambda result: pinned.copy_(torch.from_dlpack(result)).numpy()

    return Library(name, jobs, upload, downloader, torch.cuda.synchronize)


def by_copies(send: Callable[[Image], Any]) -> Callable[[Image], tuple[Any, Callable[[], Any]]]:
    return lambda host: (send(host), lambda: send(host))


def our_downloader(first: Any) -> Callable[[Any], Image]:
    if isinstance(first, torch.Tensor):
        return lambda result: result.cpu().numpy()
    host = first.numpy()
    return lambda result: result.numpy(out=host)


def to_opencl(host: Image) -> Any:
    """A batch goes as one tall image."""
    return cv2.UMat(host.reshape(-1, host.shape[-1]) if host.shape[-1] > 4 else host)


LIBRARIES = [
    Library("wgpix", by_wgpix, by_copies(wgpix.asarray), our_downloader, wgpix.synchronize),
    through_cuda("NPP", by_npp, lambda tensor: tensor),
    through_cuda("torch.compile", by_torch, lambda tensor: tensor),
    through_cuda("CuPy", by_cupy, cupy.from_dlpack),
    Library("OpenCV OpenCL", by_opencv, by_copies(to_opencl), lambda _: cv2.UMat.get, cv2.ocl.finish),
    Library("OpenCV CPU", by_opencv, by_copies(np.asarray), lambda _: np.asarray, lambda: None),
]


def comparable(name: str, library: Library, result: Image) -> Image:
    """In one form for all libraries."""
    if name == "motion":
        return np.array(sorted(result.tolist()), np.float32).ravel()
    if library.jobs is by_opencv and name == "compositing":
        luma = data.UHD[0]
        result = np.append(result[:luma], result[luma:].reshape(2, -1).T)
    return (result.view(np.float16) if name == "detector" else result).astype(np.float32).ravel()


def prepared(name: str, library: Library, fresh: list[Image], kept: list[Image]) -> tuple[Calls, Image]:
    """The job without transfers and with them, and its result."""
    work, uploads = getattr(library.jobs, name), [library.upload(host) for host in fresh]
    resident, others = [array for array, _ in uploads], [library.upload(host.copy())[0] for host in kept]
    # IPP has other bytes than OpenCV's own code.
    cv2.ipp.setUseIPP(False)
    first = work(*resident, *others)
    cv2.ipp.setUseIPP(True)
    download = np.asarray if isinstance(first, np.ndarray) else library.downloader(first)
    result = comparable(name, library, download(first))

    def with_transfers() -> None:
        own = work(*(send() for _, send in uploads), *others)
        if data.JOBS[name].downloads:
            download(own)
        elif library.jobs is by_opencv:
            torch.from_numpy(download(own)).cuda()
        else:
            library.wait()

    return {"resident": lambda: work(*resident, *others), "transfers": with_transfers}, result


def timed(name: str, fresh: list[Image], kept: list[Image]) -> dict[str, tuple[dict[str, Any], Image]]:
    """Each library's seconds for both ways, and its result."""
    ready = {library.name: prepared(name, library, fresh, kept) for library in LIBRARIES}
    best = {library: dict.fromkeys(calls, math.inf) for library, (calls, _) in ready.items()}
    for library in LIBRARIES * ROUNDS:
        for way, call in ready[library.name][0].items():
            best[library.name][way] = min(best[library.name][way], measure(call, library.wait)["seconds"])
    return {library: (best[library], result) for library, (_, result) in ready.items()}


def main(names: list[str]) -> None:
    engine, saved = wgpix.set_engine("gpu"), json.loads(report.JOBS.read_text()) if names else {"jobs": {}}
    saved["device"] = f"{engine.adapter}, and {cv2.getNumThreads()} threads for OpenCV"
    for name in names or data.JOBS:
        job, inputs = data.JOBS[name], data.JOBS[name].inputs()
        found = timed(name, *inputs)
        ours = found["wgpix"][1]
        assert not job.is_opencvs or np.array_equal(ours, found["OpenCV CPU"][1]), f"wgpix is wrong on {name}"
        for library, (seconds, result) in found.items():
            seconds["gap"] = float(np.abs(result - ours).mean() / np.abs(ours).mean())
            assert seconds["gap"] <= NEAR, f"{library} is wrong on {name}, by {seconds['gap']:.0%}"
            seconds["exact"] = np.array_equal(result, ours)
        saved["jobs"][job.title] = {library: seconds for library, (seconds, _) in found.items()}
        report.JOBS.write_text(json.dumps(saved, indent=1))
    report.write(report.RESULTS)


if __name__ == "__main__":
    with settings.for_peers():
        main(sys.argv[1:])
