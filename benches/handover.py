"""Times handing 24 MiB between wgpix and PyTorch in a steady loop, and prints the table.

    python benches/handover.py

It needs the wgpix wheel, PyTorch and an NVIDIA GPU.
"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import torch
import wgpix

SAMPLES, CALLS = 9, 50


def milliseconds(call: Callable[[], object]) -> float:
    samples = []
    for _ in range(SAMPLES + 1):
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        wgpix.synchronize()
        torch.cuda.synchronize()
        samples.append(1e3 * (time.perf_counter() - start) / CALLS)
    return statistics.median(samples[1:])


def main() -> None:
    host = np.random.default_rng(0).integers(0, 256, (24, 1024, 1024), np.uint8)
    array, tensor = wgpix.asarray(host), torch.from_numpy(host).cuda()
    # The side that receives the bytes runs a kernel on them, so that the GPU has to change between the two.
    ways: dict[str, Callable[[], object]] = {
        "To PyTorch, by `cuda()`": lambda: torch.from_dlpack(array.cuda()) + 1,
        "To PyTorch, through the host": lambda: torch.from_dlpack(array).cuda() + 1,
        "From PyTorch, by `from_dlpack`": lambda: wgpix.from_dlpack(tensor) + 1,
        "From PyTorch, through the host": lambda: wgpix.asarray(tensor.cpu()) + 1,
    }
    print(f"{wgpix.get_engine().adapter}, PyTorch {torch.__version__}.\n\n| 24 MiB | ms |\n|---|---|")
    for name, call in ways.items():
        print(f"| {name} | {milliseconds(call):.2f} |", flush=True)


if __name__ == "__main__":
    main()
